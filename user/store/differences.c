// SPDX-License-Identifier: GPL-2.0
#include "store/differences.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

enum {
	BLOCK = 16,
	WORD_BYTES = sizeof(uint64_t)
};

/* Inlined, so that a whole block's loops have a fixed length, and are vectorised and unrolled. */
static inline __attribute__((always_inline)) uint8_t *block_write(uint8_t *restrict at,
								  const uint64_t *restrict words,
								  uint64_t *restrict last,
								  size_t nr)
{
	uint64_t differences[BLOCK], flips = 0;
	size_t width;

#pragma GCC unroll 8
	for (size_t i = 0; i < nr; i++) {
		differences[i] = words[i] - last[i];
		last[i] = words[i];
		flips |= differences[i] ^ differences[i] << 1; /* its top bit sets the width */
	}
	width = flips ? WORD_BYTES - (size_t)__builtin_clzll(flips) / 8 : 0;
	*at++ = (uint8_t)width;
#pragma GCC unroll 16
	for (size_t i = 0; i < nr; i++, at += width)
		memcpy(at, &(uint64_t){ htole64(differences[i]) }, WORD_BYTES);
	return at;
}

/* Short snapshots spend more here than anywhere else in the tool, and AVX2 saves a third. */
__attribute__((target_clones("avx2", "default"))) static uint8_t *
blocks_write(uint8_t *at, const uint64_t *words, uint64_t *last, size_t nr)
{
	for (; nr >= BLOCK; nr -= BLOCK, words += BLOCK, last += BLOCK)
		at = block_write(at, words, last, BLOCK);
	return nr ? block_write(at, words, last, nr) : at;
}

/* Clang 14 does not give a cloned function its plain name. */
uint8_t *differences_write(uint8_t *at, const uint64_t *words, uint64_t *last, size_t nr)
{
	return blocks_write(at, words, last, nr);
}

void differences_read(struct cursor *in, uint64_t *words, size_t nr)
{
	for (size_t first = 0; first < nr; first += BLOCK) {
		size_t count = MIN(BLOCK, nr - first), width = get_below(in, WORD_BYTES + 1);
		struct cursor block = get_bytes(in, count * width);
		uint8_t padded[BLOCK * WORD_BYTES] = { 0 };
		size_t spare_bits = 8 * (WORD_BYTES - width);

		if (block.bad || !width)
			continue;
		memcpy(padded, block.at, count * width);
		for (size_t i = 0; i < count; i++) {
			uint64_t bytes;

			memcpy(&bytes, padded + i * width, WORD_BYTES);
			words[first + i] +=
				(uint64_t)((int64_t)(le64toh(bytes) << spare_bits) >> spare_bits);
		}
	}
}
