// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves a process's pages with move_pages(). Each line of input starts with a range, as those of
 * /proc/PID/maps do.
 * usage: move PID NODE [ONE_IN]     With ONE_IN, only a random part of the pages.
 */
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

enum {
	PAGE_BYTES = 4096,
	BATCH = 4096
};

static uint64_t pages[BATCH];
static int nodes[BATCH], statuses[BATCH];

static void move(long pid, size_t nr)
{
	if (syscall(SYS_move_pages, pid, nr, pages, nodes, statuses, MPOL_MF_MOVE) < 0) {
		perror("move_pages");
		exit(1);
	}
}

int main(int argc, char **argv)
{
	uint64_t one_in = argc > 3 ? strtoull(argv[3], NULL, 10) : 1, state = 1;
	char line[4096], *rest;
	size_t nr = 0;
	long pid;

	if (argc < 3 || !one_in) {
		fputs("usage: move PID NODE [ONE_IN]\n", stderr);
		return 2;
	}
	pid = strtol(argv[1], NULL, 10);
	for (size_t i = 0; i < BATCH; i++)
		nodes[i] = (int)strtol(argv[2], NULL, 10);
	while (fgets(line, sizeof(line), stdin)) {
		uint64_t at = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);

		for (; at < end; at += PAGE_BYTES) {
			pages[nr] = at;
			nr += next_random(&state) % one_in == 0;
			if (nr == BATCH) {
				move(pid, nr);
				nr = 0;
			}
		}
	}
	move(pid, nr);
	return 0;
}
