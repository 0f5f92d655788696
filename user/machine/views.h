/* SPDX-License-Identifier: GPL-2.0 */
/* The events of the views, which only --view schedules. */
#ifndef PFNL_MACHINE_VIEWS_H
#define PFNL_MACHINE_VIEWS_H

#include "machine/processor.h"

/* The part of bundle_next() that comes after the path map's bundles. */
const struct bundle *view_bundle_next(const struct processor *processor,
				      const struct bundle *previous);

/* False for a view that rests on samples, or on the path map's events. */
bool view_has_events(const char *view);

#endif
