// SPDX-License-Identifier: GPL-2.0-only
/* Giga-updates per second: read, change and write back random words of a large table. */
#include "workload.h"

static void step(uint64_t *table, uint64_t *seed)
{
	uint64_t state = *seed;

	for (int i = 0; i < 1024; i++)
		table[next_random(&state) % TABLE_WORDS] ^= i;
	*seed = state;
}

int main(int argc, char **argv)
{
	return workload_run(argc, argv, &(struct workload){ .step = step });
}
