/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers, spans, subjects and findings, as text for people. */
#ifndef PFNL_OUTPUT_HUMAN_H
#define PFNL_OUTPUT_HUMAN_H

#include "data/figure.h"

enum {
	HUMAN_MAX = 64,
	HUMAN_RANGE_MAX = 2 * HUMAN_MAX + 4,
	HUMAN_READING_MAX = HUMAN_MAX + HUMAN_RANGE_MAX + 3
};

/* Three digits: "12.3M", "1.20 GB/s", "23.4%". Only 0 prints as 0. The unit may be NULL. */
const char *human_number(char text[HUMAN_MAX], double number, const char *unit);

/* The same without trailing zeros, for an axis: "1.2 GB/s", "20%". */
const char *human_round(char text[HUMAN_MAX], double number, const char *unit);

/* "11.0M to 14.0M", of a value that has a range. */
const char *human_range(char text[HUMAN_RANGE_MAX], const struct value *value, const char *unit);

/* As value_range_matters(), but that of a fraction must also be over a point wide. */
bool human_range_matters(const struct value *value, const char *unit);

/* The number, and after it the range in brackets if that matters. */
const char *human_reading(char text[HUMAN_READING_MAX], const struct value *value,
			  const char *unit);

/* "0 to 5 s", with as many decimals as tell the ends apart. */
const char *human_span(char text[HUMAN_MAX], uint64_t start_ns, uint64_t end_ns);

/* "gups (pid 412)" or "the application on core3", printable. Free the result. */
char *subject_name(const struct figure *figure);

/* The sentence and what qualifies it, printable. Free the result. */
char *finding_text(const struct finding *finding);

/* "scaled; 95% range 120% to 134%", to be freed; NULL if it quotes no number. */
char *finding_grounds(const struct finding *finding);

/* The two as plain text gives them, to be freed. */
char *finding_line(const char *text, const char *grounds);

#endif
