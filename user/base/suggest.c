// SPDX-License-Identifier: GPL-2.0
#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 128 };

static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
	size_t row[LONGEST_WORD + 1];

	for (size_t j = 0; j <= b_length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= b_length; j++) {
			size_t replace = diagonal + (tolower((unsigned char)*a) !=
						     tolower((unsigned char)b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[b_length];
}

void suggestion_offer(struct suggestion *s, const char *prefix, const char *candidate)
{
	size_t length = strlen(candidate);
	size_t distance;

	if (length > LONGEST_WORD)
		return;
	distance = edit_distance(s->typed, candidate, length);
	if (distance > 1 + length / 4 || (*s->hint && distance >= s->distance))
		return;
	s->distance = distance;
	snprintf(s->hint, sizeof(s->hint), " (did you mean %s%s?)", prefix, candidate);
}
