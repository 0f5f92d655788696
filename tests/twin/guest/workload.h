/* SPDX-License-Identifier: GPL-2.0-only */
/* What the guest's steady programs share: usage is NAME [PERCENT_BUSY], and they run until killed. */
#ifndef TWIN_WORKLOAD_H
#define TWIN_WORKLOAD_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum {
	TABLE_WORDS = 1 << 22,
	PERIOD_NS = 100000000
}; /* 16 times the twin's LLC */

static inline uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

static inline long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* Prints "ready" once the table is in memory, then repeats step for its share of each period. */
static inline int workload_run(int argc, char **argv, void (*step)(uint64_t *table))
{
	long percent = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
	uint64_t *table = mmap(NULL, TABLE_WORDS * sizeof(*table), PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (table == MAP_FAILED || percent < 1 || percent > 100) {
		fprintf(stderr, "usage: %s [PERCENT_BUSY]\n", argv[0]);
		return 2;
	}
	puts("ready");
	fflush(stdout);
	for (;;) {
		long rest = PERIOD_NS / 100 * (100 - percent), end = now_ns() + PERIOD_NS - rest;

		while (now_ns() < end)
			step(table);
		if (rest)
			nanosleep(&(struct timespec){ .tv_nsec = rest }, NULL);
	}
}

#endif
