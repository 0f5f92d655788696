// SPDX-License-Identifier: GPL-2.0-only
/* Overwrites a large table in order: three pieces with the C library's memset, then one with REP. */
#include <string.h>

#include "workload.h"

enum {
	STEP_WORDS = 1 << 13
};

static void step(uint64_t *table, uint64_t *turn)
{
	uint64_t *word = table + *turn % (TABLE_WORDS / STEP_WORDS) * STEP_WORDS;
	size_t count = STEP_WORDS;

	if ((*turn)++ % 4)
		memset(word, 1, *(volatile size_t *)&count * sizeof(*word)); /* never inlined */
	else
		asm volatile("rep stosq" : "+D"(word), "+c"(count) : "a"(1UL) : "memory");
}

int main(int argc, char **argv)
{
	return workload_run(argc, argv, &(struct workload){ .step = step });
}
