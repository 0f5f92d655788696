// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thread on each CPU adds to a counter until killed. The counters are neighbours in one line
 * (false), each in its own line (padded), or all the same (true). Prints the first's address.
 * usage: share false|padded|true CPU...
 */
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

enum {
	THREADS_MAX = 4,
	NEIGHBOUR_WORDS = 2,
	PADDED_WORDS = 32
};

static void *count_up(void *counter)
{
	for (volatile uint64_t *word = counter;;)
		++*word; /* the shared access */
	return NULL;
}

static int start_on(const char *cpu, uint64_t *counter)
{
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(strtol(cpu, NULL, 10), &cpus);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	return pthread_create(&thread, &attributes, count_up, counter);
}

int main(int argc, char **argv)
{
	uint64_t *counters =
		mmap(NULL, THREADS_MAX * PADDED_WORDS * sizeof(*counters), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	size_t stride = NEIGHBOUR_WORDS;

	if (argc < 3 || argc > 2 + THREADS_MAX) {
		fputs("usage: share false|padded|true CPU...\n", stderr);
		return 2;
	}
	if (strcmp(argv[1], "false") != 0)
		stride = strcmp(argv[1], "padded") ? 0 : PADDED_WORDS;
	for (int i = 2; i < argc; i++)
		if (start_on(argv[i], counters + (size_t)(i - 2) * stride))
			return 1;
	printf("%p\n", (void *)counters);
	fflush(stdout);
	return pause();
}
