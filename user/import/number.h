/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as perf prints them in any locale. */
#ifndef PFNL_IMPORT_NUMBER_H
#define PFNL_IMPORT_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The decimal marks that a file was seen to use. */
enum {
	MARK_POINT = 1,
	MARK_COMMA = 2
};

enum {
	PERF_DECIMALS_MAX = 9
};

/* digits / 10^decimals, exactly. */
struct perf_number {
	uint64_t digits;
	unsigned int decimals;
	bool rounded; /* perhaps: a spreadsheet wrote it with an exponent */
};

/* How many bytes at the start of the text are digits and the separators between them. */
size_t perf_number_length(const char *text);

/* The decimal mark that the spelling of a count proves, or 0. */
unsigned int perf_count_marks(const char *text);

/* Gives NULL, or why the text cannot be read. One with no unit counts whole events. */
const char *perf_count_read(struct perf_number *number, const char *text, unsigned int marks,
			    bool has_unit);

/*
 * Reads a time or a percentage, whose digits perf never groups, in billionths. Gives its
 * length, or 0. Adds its decimal mark to *marks.
 */
size_t perf_decimal_read(const char *text, uint64_t *billionths, unsigned int *marks);

/* Multiplies by 10^power. False if the result would not fit. */
bool perf_shift(uint64_t *digits, unsigned int power);

#endif
