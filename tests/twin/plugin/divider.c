// SPDX-License-Identifier: GPL-2.0-only
#include "divider.h"

enum {
	DIVISION_CYCLES = 12
};

/* DIV and IDIV, and SSE's divisions and square roots. */
bool divider_takes(const uint8_t *instruction, size_t size)
{
	const uint8_t *at = instruction, *end = instruction + size;

	while (at < end && (*at == 0x66 || *at == 0xf2 || *at == 0xf3 || *at >> 4 == 4))
		at++;
	if (end - at < 2)
		return false;
	if (at[0] == 0x0f)
		return at[1] == 0x5e || at[1] == 0x51;
	return (at[0] == 0xf6 || at[0] == 0xf7) && (at[1] >> 3 & 7) >= 6;
}

void divider_run(int cpu)
{
	traffic[cpu].tally.stalls[ON_DIVIDER] += DIVISION_CYCLES;
	traffic[cpu].stalled += DIVISION_CYCLES;
}
