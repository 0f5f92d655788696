// SPDX-License-Identifier: GPL-2.0-only
/* Goes through a large table in order, by turns with loads, stores and streaming stores. */
#include <emmintrin.h>

#include "workload.h"

enum {
	LINE_WORDS = 8,
	STEP_WORDS = 1 << 13
};

static void step(uint64_t *table, uint64_t *turn)
{
	uint64_t *word = table + *turn % (TABLE_WORDS / STEP_WORDS) * STEP_WORDS;
	uint64_t kind = (*turn)++ % 3;

	for (const uint64_t *end = word + STEP_WORDS; word < end; word += LINE_WORDS) {
		if (kind == 0)
			(void)*(volatile uint64_t *)word;
		else if (kind == 1)
			*(volatile uint64_t *)word = 1;
		else
			_mm_stream_si64((long long *)word, 1);
	}
}

int main(int argc, char **argv)
{
	return workload_run(argc, argv, &(struct workload){ .step = step });
}
