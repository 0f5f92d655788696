// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the small pages of its table by Zipf's law, with the popular ones scattered.
 * usage: zipf [PERCENT_BUSY [THREADS]]
 *        zipf redis SOCKET     Asks redis for key:1 to key:65535 by that law instead.
 */
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "workload.h"

enum {
	PAGE_WORDS = 512,
	PAGE_BITS = 13,
	KEY_BITS = 16,
	PIPELINED = 32
};

/* Each doubling of the rank is as likely as the one before. */
static uint64_t draw(unsigned int bits, uint64_t *state)
{
	uint64_t first = 1ULL << next_random(state) % bits;

	return first + next_random(state) % first;
}

static void step(uint64_t *table, uint64_t *state)
{
	for (int i = 0; i < 1000; i++) {
		uint64_t index = draw(PAGE_BITS, state) * 2654435761 % (1 << PAGE_BITS);
		const volatile uint64_t *page = table + index * PAGE_WORDS;

		(void)page[next_random(state) % PAGE_WORDS];
	}
}

/* Waits for the replies, of two lines each, or redis would keep allocating buffers for them. */
static int ask_redis(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	static char text[1 << 16];
	uint64_t state = 1;

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return 1;
	for (;;) {
		ssize_t size = 0;

		for (int i = 0; i < PIPELINED; i++)
			size += snprintf(text + size, 32, "GET key:%d\r\n",
					 (int)draw(KEY_BITS, &state));
		if (write(fd, text, size) != size)
			return 1;
		for (int lines = 0; lines < 2 * PIPELINED;) {
			size = read(fd, text, sizeof(text));
			if (size <= 0)
				return 1;
			for (char *at = text; (at = memchr(at, '\n', text + size - at)); at++)
				lines++;
		}
	}
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "redis"))
		return ask_redis(argv[2]);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	return workload_run(argc, argv, &(struct workload){ .step = step });
}
