// SPDX-License-Identifier: GPL-2.0
/* Never linked. Each section that compiles defines PF_HAVE_<its name> for compat.h. */
#include <linux/hrtimer.h>
#include <linux/migrate.h>
#include <linux/sched/isolation.h>
#include <linux/timer.h>
#include <trace/events/migrate.h>
#include <trace/events/sched.h>

#ifdef PROBE_HRTIMER_SETUP
static void __maybe_unused probe(struct hrtimer *timer)
{
	hrtimer_setup(timer, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}
#endif

#ifdef PROBE_TIMER_DELETE
static void __maybe_unused probe(struct timer_list *timer)
{
	timer_delete(timer);
}
#endif

#ifdef PROBE_TIMER_DELETE_SYNC
static void __maybe_unused probe(struct timer_list *timer)
{
	timer_delete_sync(timer);
}
#endif

#ifdef PROBE_PERF_CONTEXT_ARRAY
static __maybe_unused struct perf_event_context *probe(struct task_struct *task)
{
	return task->perf_event_ctxp[perf_hw_context];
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

#ifdef PROBE_MIGRATE_LARGE_SPLIT
static void __maybe_unused probe(void (*hook)(void *, ulong, ulong, ulong, ulong, ulong, ulong,
					      enum migrate_mode, int))
{
	check_trace_callback_type_mm_migrate_pages(hook);
}
#endif

#ifdef PROBE_MIGRATE_REASON_TYPE
static void __maybe_unused probe(void (*hook)(void *, ulong, ulong, ulong, ulong, ulong, ulong,
					      enum migrate_mode, enum migrate_reason))
{
	check_trace_callback_type_mm_migrate_pages(hook);
}
#endif

#ifdef PROBE_EXIT_GROUP
static void __maybe_unused probe(void (*hook)(void *, struct task_struct *, bool))
{
	check_trace_callback_type_sched_process_exit(hook);
}
#endif
