// SPDX-License-Identifier: GPL-2.0-only
/*
 * Forks children, one after another. Each computes for a while, then reads so many lines of 32 MB.
 * usage: brood CHILDREN READS
 */
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

enum {
	STEPS_PER_READ = 20
};

static void live(const volatile uint64_t *table, long reads)
{
	uint64_t state = (uint64_t)getpid();

	for (long i = 0; i < reads * STEPS_PER_READ; i++)
		next_random(&state);
	for (long i = 0; i < reads; i++)
		(void)table[next_random(&state) % TABLE_WORDS];
}

int main(int argc, char **argv)
{
	uint64_t *table = mmap(NULL, TABLE_WORDS * sizeof(*table), PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long reads = argc == 3 ? strtol(argv[2], NULL, 10) : -1;

	if (reads < 0) {
		fputs("usage: brood CHILDREN READS\n", stderr);
		return 2;
	}
	for (long word = 0; reads && word < TABLE_WORDS; word += 512)
		table[word] = 1;
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		if (!fork()) {
			live(table, reads);
			_exit(0);
		}
		wait(NULL);
	}
	return 0;
}
