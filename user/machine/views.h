/* The events of the views, which only --view schedules. */
#ifndef PFNL_MACHINE_VIEWS_H
#define PFNL_MACHINE_VIEWS_H

#include "machine/processor.h"

struct view_bundle {
	const char *view;
	const char *processors; /* the names of those that count it so: "SPR EMR" */
	struct bundle bundle; /* it has no rows */
};

/* A processor's bundles in turn, starting after NULL and ending with it. */
const struct view_bundle *view_bundle_next(const struct processor *processor,
					   const struct view_bundle *previous);

#define for_each_view_bundle(each, processor)                                          \
	for (const struct view_bundle *each = view_bundle_next(processor, NULL); each; \
	     each = view_bundle_next(processor, each))

/* False for a view that rests on samples, or on the path map's events. */
bool view_has_events(const char *view);

#endif
