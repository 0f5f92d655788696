/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the place of kmod/stopwatch.h: time passes only when a test says so. */
#ifndef PF_STOPWATCH_H
#define PF_STOPWATCH_H

#include <linux/ktime.h>

struct pf_stopwatch {
};

u64 pf_stopwatch_read(const struct pf_stopwatch *stopwatch);

static inline u64 pf_stopwatch_start(struct pf_stopwatch *stopwatch, u64 last_ns)
{
	return pf_stopwatch_read(stopwatch);
}

#endif
