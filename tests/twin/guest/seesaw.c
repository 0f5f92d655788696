// SPDX-License-Identifier: GPL-2.0-only
/* Reads random words on one node, then on another, changing every 40 to 60 ms or twice a period. */
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

static volatile uint64_t *table_on(const char *node)
{
	unsigned long nodes = 1UL << strtol(node, NULL, 10);

	if (syscall(SYS_set_mempolicy, MPOL_BIND, &nodes, 8 * sizeof(nodes)))
		return MAP_FAILED;
	return mmap(NULL, TABLE_WORDS * sizeof(uint64_t), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

int main(int argc, char **argv)
{
	volatile uint64_t *tables[2];
	long half_ns = argc == 4 ? strtol(argv[3], NULL, 10) * 500000 : 0;
	uint64_t state = 1;

	for (int i = 0; i < 2; i++) {
		tables[i] = argc == 3 || half_ns > 0 ? table_on(argv[1 + i]) : MAP_FAILED;
		if (tables[i] == MAP_FAILED) {
			fprintf(stderr, "usage: %s NODE NODE [PERIOD_MS]\n", argv[0]);
			return 2;
		}
	}
	puts("ready");
	fflush(stdout);
	for (int side = 0;; side = !side) {
		long now = now_ns(), end = now + 40000000 + (long)(next_random(&state) % 20000000);

		/* A period keeps to the clock, so that it can stay in step with a rotation. */
		if (half_ns) {
			side = (int)(now / half_ns % 2);
			end = (now / half_ns + 1) * half_ns;
		}
		while (now_ns() < end)
			for (int i = 0; i < 256; i++)
				(void)tables[side][next_random(&state) % TABLE_WORDS];
	}
}
