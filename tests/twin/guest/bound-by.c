// SPDX-License-Identifier: GPL-2.0-only
/* bound-by divider|memory: a loop of arithmetic, or a chain of dependent reads. */
#include <string.h>

#include "workload.h"

static void divide(uint64_t *table, uint64_t *seed)
{
	uint64_t state = *seed, sum = 0;

	for (int i = 0; i < 1024; i++)
		sum += UINT64_MAX / (next_random(&state) | 1);
	table[0] = sum;
	*seed = state;
}

/* The table is all zeros, but the next address waits for each word all the same. */
static void chase(uint64_t *table, uint64_t *seed)
{
	uint64_t state = *seed;

	for (int i = 0; i < 1024; i++) {
		uint64_t next = next_random(&state) % TABLE_WORDS;

		state += table[next];
	}
	*seed = state;
}

int main(int argc, char **argv)
{
	if (argc != 2 || (strcmp(argv[1], "divider") != 0 && strcmp(argv[1], "memory") != 0)) {
		fprintf(stderr, "usage: %s divider|memory\n", argv[0]);
		return 2;
	}
	return workload_run(1, argv,
			    &(struct workload){ .step = *argv[1] == 'd' ? divide : chase });
}
