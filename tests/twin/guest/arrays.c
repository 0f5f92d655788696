// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps four arrays in one mapping: a cold, a chased, a streamed and a written one. Prints their
 * five bounds, and runs until killed.
 * usage: arrays [STRIDE]     The words from one store to the next; 1 by default.
 */
#include "workload.h"

enum {
	WORDS = 1 << 20, /* of each array: four times the twin's LLC */
	LINE_WORDS = 8,
	HUGE_PAGE_BYTES = 2 << 20,
	CHASED_LINES = 1000,
	STREAMED_LINES = 1500,
	WRITTEN_LINES = 1500
};

enum array {
	COLD,
	CHASED,
	STREAMED,
	WRITTEN,
	ARRAYS
};

__attribute__((noinline)) static uint64_t chase(const volatile uint64_t *words, uint64_t at)
{
	for (int i = 0; i < CHASED_LINES; i++)
		at = words[at]; /* the chased load */
	return at;
}

__attribute__((noinline)) static uint64_t stream(const volatile uint64_t *words, uint64_t at)
{
	for (int i = 0; i < STREAMED_LINES * LINE_WORDS; i++)
		(void)words[at++ % WORDS]; /* the streamed load */
	return at;
}

__attribute__((noinline)) static uint64_t scribble(volatile uint64_t *words, uint64_t at,
						   uint64_t stride)
{
	for (uint64_t i = 0; i < WRITTEN_LINES * LINE_WORDS; i++, at += stride) {
		words[at % WORDS] = i; /* the store */
		i += (stride < LINE_WORDS ? stride : LINE_WORDS) - 1;
	}
	return at;
}

int main(int argc, char **argv)
{
	uint64_t stride = argc > 1 ? strtoull(argv[1], NULL, 10) : 1, at[ARRAYS] = { 0 };
	uint64_t(*arrays)[WORDS] = aligned_alloc(HUGE_PAGE_BYTES, ARRAYS * sizeof(*arrays));

	if (!arrays || !stride) {
		fputs("usage: arrays [STRIDE]\n", stderr);
		exit(2);
	}
	for (enum array array = 0; array < ARRAYS; array++)
		for (uint64_t i = 0; i < WORDS; i += 512)
			arrays[array][i] = 1;
	/* A generator of full period visits every line. */
	for (uint64_t i = 0; i < WORDS / LINE_WORDS; i++)
		arrays[CHASED][i * LINE_WORDS] = (i * 1664525 + 1013904223) * LINE_WORDS % WORDS;
	for (enum array array = 0; array <= ARRAYS; array++)
		printf("%p%c", (void *)(arrays + array), array < ARRAYS ? ' ' : '\n');
	fflush(stdout);
	for (;;) {
		at[CHASED] = chase(arrays[CHASED], at[CHASED]);
		at[STREAMED] = stream(arrays[STREAMED], at[STREAMED]);
		at[WRITTEN] = scribble(arrays[WRITTEN], at[WRITTEN], stride);
	}
}
