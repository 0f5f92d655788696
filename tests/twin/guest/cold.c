// SPDX-License-Identifier: GPL-2.0-only
/*
 * Flushes one line and loads it, so many times, with CLFLUSH and CLFLUSHOPT by turns.
 * usage: cold LOADS
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	static _Alignas(4096) volatile char line[4096];

	if (argc != 2) {
		fputs("usage: cold LOADS\n", stderr);
		return 2;
	}
	line[0] = 1;
	for (long loads = strtol(argv[1], NULL, 10); loads > 0; loads--) {
		if (loads % 2)
			asm volatile("clflush %0; mfence" : "+m"(line[0]));
		else
			asm volatile("clflushopt %0; mfence" : "+m"(line[0]));
		(void)line[0];
	}
	return 0;
}
