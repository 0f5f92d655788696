/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels. The build writes features.h from probes.c. */
#ifndef PF_COMPAT_H
#define PF_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/sched/isolation.h>

#include "features.h"

#ifndef PF_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef PF_HAVE_HOUSEKEEPING_TYPES
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_TIMER HK_FLAG_TIMER
#endif

#ifdef PF_HAVE_SWITCH_STATE
#define PF_SWITCH_TASKS struct task_struct *prev, struct task_struct *next, unsigned int state
#else
#define PF_SWITCH_TASKS struct task_struct *prev, struct task_struct *next
#endif

#endif
