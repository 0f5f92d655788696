// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for a PARSEC benchmark: arithmetic on scattered inputs, with results stored in order. */
#include "workload.h"

static void step(uint64_t *table, uint64_t *seed)
{
	static __thread uint64_t results;
	uint64_t state = *seed, next = results;

	for (int i = 0; i < 1024; i++) {
		uint64_t value = table[next_random(&state) % TABLE_WORDS];

		for (int round = 0; round < 8; round++)
			value += next_random(&value);
		table[next++ % TABLE_WORDS] = value;
	}
	*seed = state;
	results = next;
}

int main(int argc, char **argv)
{
	return workload_run(argc, argv, &(struct workload){ .step = step });
}
