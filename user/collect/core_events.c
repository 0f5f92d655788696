// SPDX-License-Identifier: GPL-2.0
#include "collect/core_events.h"

#include <errno.h>
#include <glib.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <uapi/pathfinder.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "data/selection.h"

#define FACT_SHARED "shared_cpus"

bool core_events_trusted(void)
{
	return !access(CORE_PMU "/format/offcore_rsp", F_OK);
}

uint64_t core_events_turn_ns(void)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return roundup(PF_STEP_MS * NS_PER_MS, (uint64_t)tick.tv_nsec);
}

/* The kernel's list may name offline CPUs, and reads "(null)" if there are none. */
struct cpu_list core_events_tickless(const struct topology *topology)
{
	g_autofree char *text = file_read(NULL, "/sys/devices/system/cpu/nohz_full");
	struct cpu_list list = { 0 };
	struct range range = RANGE_ALL;

	for (const char *rest = text; rest && range_take(&rest, &range); rest += *rest == ',')
		for (size_t i = 0; i < topology->nr_cpus; i++)
			if (range_has(&range, ANY, topology->cpus[i].id))
				*APPEND(list.ids, list.nr) = topology->cpus[i].id;
	return list;
}

void core_events_tell_shared(struct run *run, const struct cpu_list *cpus)
{
	g_autofree char *text = cpus->nr ? cpu_list_text(cpus) : NULL;

	if (!text)
		return;
	if (!run_fact(run, FACT_SHARED))
		note("another program uses the core's counters on CPU %s; wherever it does, pfnl "
		     "leaves it half the time, so coverage is at least halved",
		     text);
	run_set_fact(run, FACT_SHARED, "%s", text);
}

void core_events_close(const int *fds, size_t nr)
{
	while (nr)
		close(fds[--nr]);
}

static int open_event(const struct event *event, int cpu, int leader, bool pinned,
		      struct error *err)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = event->config,
		.config1 = event->config1,
		.exclude_user = !!(event->config & CORE_KERNEL),
		.exclude_kernel = !!(event->config & CORE_USER),
		.disabled = leader < 0,
		.pinned = leader < 0 && pinned,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0 && errno == EMFILE)
		return fail(err,
			    "too many open files for one CPU's events; allow 1024 with ulimit -n");
	if (fd < 0)
		return fail(err, "Linux perf will not count %s on CPU %d: %m; %s", event->name, cpu,
			    errno == EACCES ? PERF_DENIED_CURE :
					      "--pmu CHA,MC,PCIe,CXL does without the cores");
	return fd;
}

/* Fills fds with the leader, which counts cycles, and the group's events. Starts it if pinned. */
static int open_group(const struct layout *layout, const struct group *group, int cpu, bool pinned,
		      int *fds, struct error *err)
{
	for (unsigned int i = 0; i <= group->size; i++) {
		int event = i ? group->events[i - 1] : layout_find(layout, EVENT_CYCLES);

		fds[i] = open_event(&layout->events[event], cpu, i ? fds[0] : -1, pinned, err);
		if (fds[i] < 0) {
			core_events_close(fds, i);
			return -1;
		}
	}
	if (pinned && ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0)) {
		error_set(err, false, "cannot start the core's counters on CPU %d: %m", cpu);
		core_events_close(fds, 1 + group->size);
		return -1;
	}
	return 0;
}

/* A pinned group that finds no room falls into an error state, and reads as empty. */
static int open_trial(const struct layout *layout, const struct group *group, int cpu, int *fds,
		      struct error *err)
{
	uint64_t count;

	if (open_group(layout, group, cpu, true, fds, err))
		return -1;
	if (read(fds[0], &count, sizeof(count)) > 0)
		return 0;
	core_events_close(fds, 1 + group->size);
	return fail(
		err,
		"no counter of CPU %d is free for %s; stop the other profiler, or do without the "
		"cores with --pmu CHA,MC,PCIe,CXL",
		cpu, layout->events[group->events[0]].name);
}

int core_events_try(const struct layout *layout, int cpu, struct error *err)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];
	int pinned[1 + GROUP_SIZE_MAX], fds[1 + GROUP_SIZE_MAX], ret = 0;

	if (open_trial(layout, &core->groups[0], cpu, pinned, err))
		return -1;
	for (size_t g = 1; !ret && g < core->nr_groups; g++) {
		ret = open_trial(layout, &core->groups[g], cpu, fds, err);
		if (!ret)
			core_events_close(fds, 1 + core->groups[g].size);
	}
	core_events_close(pinned, 1 + core->groups[0].size);
	return ret;
}

int core_events_open(const struct layout *layout, int cpu, int *fds, struct error *err)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];

	for (size_t g = 0, nr = 0; g < core->nr_groups; nr += 1 + core->groups[g++].size) {
		if (open_group(layout, &core->groups[g], cpu, g == 0, fds + nr, err)) {
			core_events_close(fds, nr);
			return -1;
		}
	}
	return 0;
}
