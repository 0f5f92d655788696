// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chases pointers through a ring on each of two nodes, in turn, with a function for each.
 * usage: chase NEAR_NODE FAR_NODE [ROUNDS]     Without ROUNDS it runs until killed.
 */
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

enum {
	LINKS = 1 << 17, /* four times the twin's LLC */
	/* Unequal, so that nothing passes by mixing the two functions up. */
	NEAR_STEPS = 2000,
	FAR_STEPS = 1000
};

struct link {
	_Alignas(64) struct link *next;
};

static struct link *ring_on(const char *node)
{
	unsigned long nodes = 1UL << strtol(node, NULL, 10);
	struct link *ring = mmap(NULL, LINKS * sizeof(*ring), PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (syscall(SYS_mbind, ring, LINKS * sizeof(*ring), MPOL_BIND, &nodes, 64, 0)) {
		perror("mbind");
		exit(1);
	}
	/* A generator of full period visits every link. */
	for (uint64_t i = 0; i < LINKS; i++)
		ring[i].next = &ring[(i * 1664525 + 1013904223) % LINKS];
	return ring;
}

__attribute__((noinline)) static struct link *chase_near(struct link *at)
{
	for (int i = 0; i < NEAR_STEPS; i++)
		at = at->next; /* the near load */
	return at;
}

__attribute__((noinline)) static struct link *chase_far(struct link *at)
{
	for (int i = 0; i < FAR_STEPS; i++)
		at = at->next; /* the far load */
	return at;
}

int main(int argc, char **argv)
{
	long rounds = argc > 3 ? strtol(argv[3], NULL, 10) : -1;
	struct link *near, *far;

	if (argc < 3) {
		fputs("usage: chase NEAR_NODE FAR_NODE [ROUNDS]\n", stderr);
		return 2;
	}
	near = ring_on(argv[1]);
	far = ring_on(argv[2]);
	puts("ready");
	fflush(stdout);
	while (rounds--) {
		near = chase_near(near);
		far = chase_far(far);
	}
	return !near || !far; /* or the compiler would drop the loads */
}
