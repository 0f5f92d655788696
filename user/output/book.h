/* SPDX-License-Identifier: GPL-2.0 */
/* Lays out the sheets of a workbook. Each sheet is written once, from the top down. */
#ifndef PFNL_OUTPUT_BOOK_H
#define PFNL_OUTPUT_BOOK_H

#include <xlsxwriter.h>

#include "output/about.h"
#include "output/pivot.h"
#include "output/timeline.h"

struct book {
	lxw_workbook *workbook;
	lxw_format *header, *bold, *modelled;
	const char *failure; /* the first */

	lxw_worksheet *about, *charts, *chart_data;
	lxw_row_t about_row, chart_data_row;
	unsigned int nr_charts;
};

void book_open(struct book *book, const char *path);

/* Gives the cause of any failure since it was opened, or NULL. */
const char *book_close(struct book *book);

void book_add_about(struct book *book, const struct about *about);
void book_add_charts(struct book *book, const char *run, const struct timeline *timeline);

/* Takes as many sheets as its rows need. */
void book_add_pivot(struct book *book, struct pivot *pivot);

/* For the files that lay out sheets. */
lxw_worksheet *book_add_sheet(struct book *book, const char *name);
void book_check(struct book *book, lxw_error error);
void book_put_text(struct book *book, lxw_worksheet *sheet, lxw_row_t row, lxw_col_t column,
		   const char *bytes, lxw_format *format);

#endif
