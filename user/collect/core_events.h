/* SPDX-License-Identifier: GPL-2.0 */
/* The core's counters stay with Linux perf. pfnl opens them, and the module rotates them. */
#ifndef PFNL_COLLECT_CORE_EVENTS_H
#define PFNL_COLLECT_CORE_EVENTS_H

#include "base/error.h"
#include "data/cpu_list.h"
#include "data/run.h"

#define CORE_PMU "/sys/bus/event_source/devices/cpu"

/* Debian's and Ubuntu's kernels have levels above 2, at which perf wants CAP_SYS_ADMIN. */
#define PERF_DENIED_CURE \
	"run pfnl with sudo, as CAP_PERFMON is enough only if kernel.perf_event_paranoid is at most 2"

/* Whether the kernel knows this processor's counter limits and offcore registers. */
bool core_events_trusted(void);

/* The shortest turn that the module can give a group on this kernel. */
uint64_t core_events_turn_ns(void);

/* The nohz_full CPUs, which Linux leaves alone while one task runs there. */
struct cpu_list core_events_tickless(const struct topology *topology);

/* Records the CPUs on which the module has rested for someone else. Says so the first time. */
void core_events_tell_shared(struct run *run, const struct cpu_list *cpus);

/* Runs each group once beside the pinned one, as perf opens even a group that can never run. */
int core_events_try(const struct layout *layout, int cpu, struct error *err);

/* Opens a CPU's groups, and starts the pinned one: a descriptor for each of the core's words. */
int core_events_open(const struct layout *layout, int cpu, int *fds, struct error *err);
void core_events_close(const int *fds, size_t nr);

#endif
