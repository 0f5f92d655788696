/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers for people: three digits and a unit. */
#ifndef PFNL_OUTPUT_HUMAN_H
#define PFNL_OUTPUT_HUMAN_H

#include <stdint.h>

enum {
	HUMAN_MAX = 64
};

/* "12.3M", "1.20 GB/s", "355 ns", "23.4%". Only 0 prints as 0. The unit may be NULL. */
const char *human_number(char text[HUMAN_MAX], double number, const char *unit);

/* The same without trailing zeros, for an axis: "1.2 GB/s", "20%". */
const char *human_round(char text[HUMAN_MAX], double number, const char *unit);

/* "0 to 5 s", with as many decimals as tell the ends apart. */
const char *human_span(char text[HUMAN_MAX], uint64_t start_ns, uint64_t end_ns);

#endif
