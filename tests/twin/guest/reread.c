// SPDX-License-Identifier: GPL-2.0-only
/* Reads one file in order until killed. Two of them, on two sockets, find lines in each other's LLC. */
#include <fcntl.h>
#include <unistd.h>

#include "workload.h"

enum {
	LINE = 64,
	BYTES = 4 << 20 /* twice the twin's LLC */
};

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDWR | O_CREAT, 0600) : -1;
	const volatile char *bytes = mmap(NULL, BYTES, PROT_READ, MAP_SHARED, fd, 0);

	if (bytes == MAP_FAILED || ftruncate(fd, BYTES)) {
		fputs("usage: reread FILE\n", stderr);
		return 2;
	}
	puts("ready");
	fflush(stdout);
	for (size_t at = 0;; at = (at + LINE) % BYTES)
		(void)bytes[at];
}
