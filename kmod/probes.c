// SPDX-License-Identifier: GPL-2.0
/* Never linked. Each section that compiles defines PF_HAVE_<its name> for compat.h. */
#include <linux/hrtimer.h>
#include <linux/sched/isolation.h>
#include <trace/events/sched.h>

#ifdef PROBE_HRTIMER_SETUP
static void __maybe_unused probe(struct hrtimer *timer)
{
	hrtimer_setup(timer, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}
#endif

#ifdef PROBE_HOUSEKEEPING_TYPES
static const int probe __maybe_unused = HK_TYPE_DOMAIN;
#endif

#ifdef PROBE_SWITCH_STATE
static void __maybe_unused probe(void (*hook)(void *, bool, struct task_struct *,
					      struct task_struct *, unsigned int))
{
	check_trace_callback_type_sched_switch(hook);
}
#endif
