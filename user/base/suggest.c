// SPDX-License-Identifier: GPL-2.0
#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
	LONGEST_WORD = 128
};

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Two letters that have changed places count as one slip. */
static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
	size_t rows[3][LONGEST_WORD + 1], i;

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (i = 1; a[i - 1]; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(above[j - 1] + !alike(a[i - 1], b[j - 1]),
				     MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[(i - 1) % 3][b_length];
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
