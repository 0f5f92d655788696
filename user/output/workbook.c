// SPDX-License-Identifier: GPL-2.0
#include "output/workbook.h"

#include <errno.h>
#include <sys/statvfs.h>

enum {
	ROWS_MAX = LXW_ROW_MAX - 1, /* below the header */
	CELL_CHARACTERS_MAX = 32000
};

#define NO_TEMPORARY_ROOM "its sheets find no room in $TMPDIR or /tmp (--every makes them shorter)"

static void set_failure(struct workbook *book, const char *failure)
{
	if (!book->failure)
		book->failure = failure;
}

void workbook_check(struct workbook *book, lxw_error error)
{
	bool in_errno = error == LXW_ERROR_CREATING_XLSX_FILE ||
			error == LXW_ERROR_CREATING_TMPFILE ||
			error == LXW_ERROR_ZIP_FILE_OPERATION || error == LXW_ERROR_ZIP_FILE_ADD ||
			error == LXW_ERROR_ZIP_CLOSE;

	if (error)
		set_failure(book, in_errno && errno ? strerror(errno) : lxw_strerror(error));
}

lxw_worksheet *workbook_add_sheet(struct workbook *book, const char *name)
{
	lxw_worksheet *sheet = book->failure ? NULL : workbook_add_worksheet(book->workbook, name);

	if (!sheet)
		set_failure(book, NO_TEMPORARY_ROOM);
	return sheet;
}

/* Excel reads _x0041_ as the letter A. */
static char *escape_codes(const char *text)
{
	g_autoptr(GRegex) code = g_regex_new("_(?=x[0-9A-Fa-f]{4}_)", G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(code, text, -1, 0, "_x005F_", 0, NULL);
}

void workbook_put_text(struct workbook *book, lxw_worksheet *sheet, lxw_row_t row, lxw_col_t column,
		       const char *bytes, lxw_format *format)
{
	g_autofree char *text = text_printable(bytes);
	g_autofree char *escaped = strstr(text, "_x") ? escape_codes(text) : NULL;

	workbook_check(book, worksheet_write_string(sheet, row, column, escaped ?: text, format));
}

void workbook_start(struct workbook *book, const char *path)
{
	lxw_workbook_options options = { .constant_memory = true,
					 .tmpdir = (char *)g_get_tmp_dir() };

	*book = (struct workbook){ .workbook = workbook_new_opt(path, &options) };
	book->header = workbook_add_format(book->workbook);
	format_set_bold(book->header);
	format_set_bg_color(book->header, 0xe8edf3);
	format_set_bottom(book->header, LXW_BORDER_THIN);
	book->bold = workbook_add_format(book->workbook);
	format_set_bold(book->bold);
	book->modelled = workbook_add_format(book->workbook);
	format_set_italic(book->modelled);
	book->about = workbook_add_sheet(book, "Run");
	if (!book->about)
		return;
	worksheet_set_column(book->about, 0, 0, 24, NULL);
	worksheet_set_column(book->about, 1, 1, 110, NULL);
}

/* The library ignores failed writes to its temporary files, and copies each when it closes. */
static void check_temporary_file(struct workbook *book, FILE *file)
{
	struct statvfs disk;
	uint64_t bytes = (uint64_t)ftello(file) + (1 << 20);

	if (fflush(file) || ferror(file) ||
	    (!fstatvfs(fileno(file), &disk) && disk.f_blocks &&
	     disk.f_bavail * disk.f_frsize < bytes))
		set_failure(book, NO_TEMPORARY_ROOM);
	/* Not every reader knows ZIP64, so it is only for a sheet that needs it. */
	if (bytes > INT32_MAX)
		book->workbook->options.use_zip64 = true;
}

const char *workbook_finish(struct workbook *book)
{
	lxw_worksheet *sheet;

	LXW_FOREACH_WORKSHEET(sheet, book->workbook)
	check_temporary_file(book, sheet->optimize_tmpfile);
	if (book->failure)
		lxw_workbook_free(book->workbook);
	else
		workbook_check(book, workbook_close(book->workbook));
	return book->failure;
}

/* A text too long for one cell goes on in those below. */
static void add_fact(struct workbook *book, const char *key, const char *text)
{
	workbook_put_text(book, book->about, book->about_row, 0, key, book->bold);
	do {
		long length = MIN(g_utf8_strlen(text, -1), CELL_CHARACTERS_MAX / 2);
		g_autofree char *part = g_utf8_substring(text, 0, length);

		workbook_put_text(book, book->about, book->about_row++, 1, part, NULL);
		text += strlen(part);
	} while (*text);
}

void workbook_add_about(struct workbook *book, const struct about *about)
{
	if (book->failure)
		return;
	for (size_t i = 0; i < about->nr_facts; i++)
		add_fact(book, about->facts[i].key, about->facts[i].text);
	for (size_t i = 0; i < about->nr_marks; i++) {
		char seconds[NUMBER_TEXT_MAX];
		g_autofree char *key =
			xasprintf("mark at %s s", text_seconds(seconds, about->marks[i].time_ns));

		add_fact(book, key, about->marks[i].text);
	}
	book->about_row++;
}

/* Time comes first, for plotting. The metrics stand in the place of the value. */
static const struct heading {
	enum field field;
	double width;
	const char *label; /* if not the field's name */
} headings[] = {
	{ FIELD_TIME, 12, "time (s)" },	 { FIELD_SECONDS, 12, "span (s)" },
	{ FIELD_RUN, 14, NULL },	 { FIELD_MODEL, 10, NULL },
	{ FIELD_SCOPE, 12, NULL },	 { FIELD_PROCESS, 16, NULL },
	{ FIELD_PID, 9, NULL },		 { FIELD_CGROUP, 32, NULL },
	{ FIELD_USER, 12, NULL },	 { FIELD_COMPONENT, 18, NULL },
	{ FIELD_NODE, 8, NULL },	 { FIELD_PATH, 8, NULL },
	{ FIELD_PLACE, 14, NULL },	 { FIELD_SERIES, 24, NULL },
	{ FIELD_VERSUS, 24, NULL },	 { FIELD_TID, 9, NULL },
	{ FIELD_DRAM_BYTES, 14, NULL },	 { FIELD_ADDRESS, 18, NULL },
	{ FIELD_ADDRESS_END, 18, NULL }, { FIELD_OFFSET, 9, NULL },
	{ FIELD_INSTRUCTION, 18, NULL }, { FIELD_FUNCTION, 24, NULL },
	{ FIELD_SOURCE, 32, NULL },	 { FIELD_OBJECT, 24, NULL },
	{ FIELD_MAPPING, 24, NULL },	 { FIELD_SHARING, 10, NULL },
	{ FIELD_CPUS, 10, NULL },	 { FIELD_NODES, 9, NULL },
	{ FIELD_VALUE, 0, NULL },	 { FIELD_STATUS, 12, NULL },
	{ FIELD_COVERAGE, 12, NULL },	 { FIELD_BOXES, 9, NULL },
	{ FIELD_BOXES_TOTAL, 14, NULL }, { FIELD_METHOD, 16, NULL },
	{ FIELD_HEADLINE, 10, NULL },	 { FIELD_CAVEAT, 32, NULL },
	{ FIELD_REASON, 110, NULL },
};

static void put_heading(struct workbook *book, lxw_worksheet *sheet, lxw_col_t column,
			const char *label, double width)
{
	worksheet_set_column(sheet, column, column, width, NULL);
	workbook_put_text(book, sheet, 0, column, label, book->header);
}

static void put_header(struct workbook *book, lxw_worksheet *sheet, const struct pivot *pivot,
		       lxw_row_t nr_rows)
{
	lxw_col_t column = 0;

	for (const struct heading *at = headings; at < headings + ARRAY_SIZE(headings); at++) {
		const char *label = at->label ? at->label : field_name(at->field);

		if (at->field == FIELD_REASON && !pivot->columns->len)
			label = "finding";
		if (pivot->has_field[at->field])
			put_heading(book, sheet, column++, label, at->width);
		for (size_t i = 0; at->field == FIELD_VALUE && i < pivot->columns->len; i++) {
			label = pivot->columns->pdata[i];
			put_heading(book, sheet, column++, label, 1.15 * (double)strlen(label) + 3);
		}
	}
	worksheet_freeze_panes(sheet, 1, 1);
	worksheet_autofilter(sheet, 0, 0, nr_rows, column - 1);
}

static void put_row(struct workbook *book, lxw_worksheet *sheet, lxw_row_t number,
		    const struct pivot *pivot, const struct pivot_row *row)
{
	lxw_format *format = row->text[FIELD_METHOD] ? book->modelled : NULL;
	lxw_col_t column = 0;

	for (const struct heading *at = headings; at < headings + ARRAY_SIZE(headings); at++) {
		const char *text = row->text[at->field];

		if (text && field_is_number(at->field))
			worksheet_write_number(sheet, number, column, strtod(text, NULL), NULL);
		else if (text)
			workbook_put_text(book, sheet, number, column, text, NULL);
		column += pivot->has_field[at->field];
		if (at->field != FIELD_VALUE)
			continue;
		for (size_t i = 0; i < row->nr_cells; i++)
			worksheet_write_number(sheet, number, column + row->cells[i].column,
					       row->cells[i].number, format);
		column += pivot->columns->len;
	}
}

void workbook_add_pivot(struct workbook *book, struct pivot *pivot)
{
	struct pivot_row row = { 0 };

	if (pivot->columns->len > LXW_COL_MAX - FIELDS)
		set_failure(book,
			    "there are more metrics than a sheet has columns (CSV has no limit)");
	pivot_rewind(pivot);
	for (size_t done = 0; done < pivot->nr_rows && !pivot->error; done += ROWS_MAX) {
		g_autofree char *name =
			done ? xasprintf("%s (%zu)", pivot->name, done / ROWS_MAX + 1) :
			       xstrdup(pivot->name);
		lxw_worksheet *sheet = workbook_add_sheet(book, name);
		lxw_row_t nr_rows = MIN(pivot->nr_rows - done, ROWS_MAX);

		if (!sheet)
			break;
		if (done)
			note("sheet %s is full and continues on %s; --every makes it shorter",
			     pivot->name, name);
		put_header(book, sheet, pivot, nr_rows);
		for (lxw_row_t number = 1; number <= nr_rows && pivot_read(pivot, &row); number++)
			put_row(book, sheet, number, pivot, &row);
	}
	pivot_row_clear(&row);
	if (pivot->error)
		set_failure(book, NO_TEMPORARY_ROOM);
}
