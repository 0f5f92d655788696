/* SPDX-License-Identifier: GPL-2.0 */
/* Lengths of time, clock times and dates, as people type them. */
#ifndef PFNL_BASE_MOMENT_H
#define PFNL_BASE_MOMENT_H

#include <stdint.h>

#include "base/error.h"

/* Seconds, or a sum such as 200ms, "10 min" or 1h30m. Its range is not checked. */
bool seconds_parse(const char *text, double *ns);

/* What is needed to tell which 14:00, or which Monday, is meant. Times are since the epoch. */
struct occasion {
	int64_t first_ns, last_ns; /* a match between these wins, or else the nearest */
	int64_t now_ns;
	bool earliest; /* of several such matches; else the latest */
	bool ending; /* a date alone means the end of that day, and not its start */
};

/* Gives 1 and the time since the epoch; 0 if the text is no time or date; -1 if it is unclear. */
int moment_parse(const char *text, const struct occasion *occasion, int64_t *ns, struct error *err);

enum {
	MOMENT_TEXT_MAX = 48
};

/* In the local zone, as moment_parse() takes it back: "2026-03-01 14:00:05 CET". */
const char *moment_text(char text[MOMENT_TEXT_MAX], int64_t ns);

#endif
