// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a CPU busy as Linux sees it, but runs almost no instructions: the witness halts it. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

int main(int argc, char **argv)
{
	int witness = open("/proc/twin", O_RDONLY);
	cpu_set_t cpus;

	if (argc != 2) {
		fprintf(stderr, "usage: %s CPU\n", argv[0]);
		return 2;
	}
	CPU_ZERO(&cpus);
	CPU_SET(strtoul(argv[1], NULL, 10), &cpus);
	if (!sched_setaffinity(0, sizeof(cpus), &cpus))
		while (!ioctl(witness, 0))
			;
	perror(argv[0]);
	return 1;
}
