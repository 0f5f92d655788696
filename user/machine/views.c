// SPDX-License-Identifier: GPL-2.0
/*
 * Encodings are those of Intel's event lists (intel/perfmon: SKX 1.37, ICX 1.30, SPR 1.39,
 * EMR 1.24, GNR 1.20), or are marked as derived: put together from the fields of listed ones.
 */
#include "machine/views.h"

#include <string.h>

#include "base/memory.h"

/* clang-format off */
#define CODE(event, umask)		((event) | (umask) << 8)
#define EVENT(name, event, umask)	{ name, CODE(event, umask), 0, 0 }
#define CYCLES_WITH(name, event, umask, at_least) \
	{ name, CODE(event, umask) | (at_least) << 24, 0, 0 }

#define BUNDLE(view, processors, on, ...) \
	{ view, processors, { .unit = UNIT_##on, .events = { __VA_ARGS__ } } }

#define FROM_SPR	"SPR EMR GNR"

static const struct view_bundle bundles[] = {
	BUNDLE("bound", FROM_SPR, CORE, CYCLES_WITH("MEMORY_ACTIVITY.STALLS_L1D_MISS", 0x47, 0x03, 3),
	       CYCLES_WITH("MEMORY_ACTIVITY.STALLS_L2_MISS", 0x47, 0x05, 5),
	       CYCLES_WITH("MEMORY_ACTIVITY.STALLS_L3_MISS", 0x47, 0x09, 9),
	       CYCLES_WITH("EXE_ACTIVITY.BOUND_ON_LOADS", 0xa6, 0x21, 5),
	       CYCLES_WITH("EXE_ACTIVITY.BOUND_ON_STORES", 0xa6, 0x40, 2),
	       CYCLES_WITH("CYCLE_ACTIVITY.STALLS_TOTAL", 0xa3, 0x04, 4)),
};
/* clang-format on */

const struct view_bundle *view_bundle_next(const struct processor *processor,
					   const struct view_bundle *previous)
{
	for (const struct view_bundle *next = previous ? previous + 1 : bundles;
	     next < bundles + ARRAY_SIZE(bundles); next++)
		if (strstr(next->processors, processor->name))
			return next;
	return NULL;
}

bool view_has_events(const char *view)
{
	for (size_t i = 0; i < ARRAY_SIZE(bundles); i++)
		if (!strcmp(bundles[i].view, view))
			return true;
	return false;
}
