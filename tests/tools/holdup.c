// SPDX-License-Identifier: GPL-2.0
/*
 * usage: holdup GIB...
 *
 * A benchmark. For each size, fills so much memory in small pages, and prints how long a change
 * to that mapping was held up while another thread read where the pages lie: by a walk of
 * numa_maps, and as pfnl does it. A hold-up is the CPU time that the reader took while the call
 * slept, so other work on the machine does not count.
 */
#include <err.h>
#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "collect/pages/residency.h"

enum {
	READINGS = 10
};

struct reader {
	bool walks;
	atomic_bool done;
	struct tiering found;
	uint64_t spent_ns;
};

static void *read_again_and_again(void *context)
{
	struct reader *reader = context;

	for (int i = 0; i < READINGS; i++) {
		FILE *numa_maps = fopen("/proc/self/numa_maps", "re");

		reader->found.nr_residency = 0;
		if (reader->walks)
			numa_maps_read(numa_maps, getpid(), &reader->found);
		else
			residency_read(getpid(), proc_memory(getpid()), &(struct node_map){ 0 },
				       &reader->found);
		fclose(numa_maps);
	}
	reader->spent_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	reader->done = true;
	return NULL;
}

static long times_slept(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* The process's CPU time, less this thread's. */
static int64_t others_ns(void)
{
	return (int64_t)clock_ns(CLOCK_PROCESS_CPUTIME_ID) -
	       (int64_t)clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void measure(char *memory, bool walks)
{
	struct reader reader = { .walks = walks };
	int64_t longest_ns = 0;
	pthread_t thread;
	double gib = 0;

	pthread_create(&thread, NULL, read_again_and_again, &reader);
	while (!reader.done) {
		long slept = times_slept();
		int64_t before_ns = others_ns();

		mprotect(memory, 1, PROT_READ);
		mprotect(memory, 1, PROT_READ | PROT_WRITE);
		if (times_slept() > slept)
			longest_ns = MAX(longest_ns, others_ns() - before_ns);
	}
	pthread_join(thread, NULL);
	for (size_t i = 0; i < reader.found.nr_residency; i++)
		gib += (double)reader.found.residency[i].bytes / (1 << 30);
	printf("  %-10s found %6.2f GiB in %6.1f ms, and held up a call for at most %6.2f ms\n",
	       walks ? "numa_maps" : "pfnl", gib, (double)reader.spent_ns / READINGS / NS_PER_MS,
	       (double)longest_ns / NS_PER_MS);
	free(reader.found.residency);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		size_t size = (size_t)(strtod(argv[i], NULL) * (1 << 30));
		char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				    -1, 0);

		if (memory == MAP_FAILED)
			err(1, "%s GiB", argv[i]);
		madvise(memory, size, MADV_NOHUGEPAGE);
		for (size_t at = 0; at < size; at += SMALL_PAGE_BYTES)
			memory[at] = 1;
		printf("%s GiB\n", argv[i]);
		measure(memory, true);
		measure(memory, false);
		munmap(memory, size);
	}
	return 0;
}
