// SPDX-License-Identifier: GPL-2.0
#include "model/esti/weights.h"

#include <string.h>

#include "base/memory.h"

/* As scripts/fit-weights prints them. */
static const struct fit fits[] = {
	{ "SKX", "fitted:SKX", 0.65, 1.03, 1.42, 0.26, 0.22 },
};

const struct fit *fit_for(const struct run *run)
{
	for (size_t i = 0; i < ARRAY_SIZE(fits); i++)
		if (!strcmp(fits[i].processor, run->topology.processor))
			return &fits[i];
	return &fits[0];
}
