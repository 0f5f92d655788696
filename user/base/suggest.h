/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a mistyped word was meant to be. */
#ifndef PFNL_BASE_SUGGEST_H
#define PFNL_BASE_SUGGEST_H

#include <stddef.h>

struct suggestion {
	const char *typed;
	size_t distance;
	char hint[160]; /* " (did you mean X?)", or empty while nothing is close */
};

/* Start with { .typed = word } and offer every candidate. The prefix is printed before it. */
void suggestion_offer(struct suggestion *s, const char *prefix, const char *candidate);

#endif
