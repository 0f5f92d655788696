// SPDX-License-Identifier: GPL-2.0-only
/* Reads random words on one node, then on another, changing every 40 to 60 ms. */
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
	uint64_t state = 1;

	for (int i = 0; i < 2; i++) {
		tables[i] = argc == 3 ? table_on(argv[1 + i]) : MAP_FAILED;
		if (tables[i] == MAP_FAILED) {
			fprintf(stderr, "usage: %s NODE NODE\n", argv[0]);
			return 2;
		}
	}
	puts("ready");
	fflush(stdout);
	for (int side = 0;; side = !side) {
		long end = now_ns() + 40000000 + (long)(next_random(&state) % 20000000);

		while (now_ns() < end)
			for (int i = 0; i < 1024; i++)
				(void)tables[side][next_random(&state) % TABLE_WORDS];
	}
}
