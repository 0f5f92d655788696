// SPDX-License-Identifier: GPL-2.0
/*
 * An input is a program or library, read here without the sandbox. The seeds are tiny libraries
 * from gcc and clang, with plain and compressed DWARF and with names to demangle.
 */
#include <sanitizer/lsan_interface.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collect/names/binary.h"

enum {
	LOOKUPS = 256
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libdw leaks a little on damaged files. That is no fault here: a reader ends with its binary. */
int __lsan_is_turned_off(void) /* NOLINT: the sanitizer's name */
{
	return 1;
}

static int file_of(const uint8_t *data, size_t size)
{
	int fd = memfd_create("binary", 0);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct binary *binary =
		binary_open("/nonexistent/binary", file_of(data, size), file_of(data, size));
	struct code_name name;

	for (uint64_t offset = 0; offset < size; offset += 1 + size / LOOKUPS) {
		binary_describe(binary, offset, &name);
		if (!memchr(name.function, 0, sizeof(name.function)) ||
		    !memchr(name.file, 0, sizeof(name.file)))
			abort();
	}
	binary_close(binary);
	return 0;
}
