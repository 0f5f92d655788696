// SPDX-License-Identifier: GPL-2.0
#include "collect/session.h"

#include <errno.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "machine/processor.h"
#include "collect/core_events.h"
#include "collect/examine.h"

/* The module's tables hold about this many tasks in all, within bounds for each CPU. */
enum {
	TASK_SLOTS_IN_ALL = 8192,
	TASK_SLOTS_FEWEST = 64,
	TASK_SLOTS_MOST = 256
};
enum {
	PIDS_IN_A_REQUEST = 4096
};

static void put_rotation(struct nl_msg *request, const struct run *run, enum unit unit)
{
	const struct rotation *rotation = &run->layout.rotations[unit];
	struct pf_member *members = xcalloc(run->topology.nr_boxes, sizeof(*members));
	const struct processor *processor = processor_by_name(run->topology.processor);
	uint64_t controls[PF_GROUPS_MAX * PF_COUNTERS_MAX], filters[PF_GROUPS_MAX] = { 0 };
	size_t nr_controls = 0, nr_members = 0;
	struct nlattr *nest = nla_nest_start(request, PF_A_ROTATION | NLA_F_NESTED);

	for (size_t g = 0; g < rotation->nr_groups; g++) {
		for (unsigned int i = 0; i < rotation->groups[g].size; i++) {
			int index = rotation->groups[g].events[i];
			const struct event *event =
				index == NO_EVENT ? NULL : &run->layout.events[index];

			controls[nr_controls++] = event ? event->config | processor->enable_bit : 0;
			filters[g] |= event ? event->config1 : 0;
		}
	}
	for (size_t b = 0; b < run->topology.nr_boxes; b++)
		if (run->topology.boxes[b].unit == unit && run->layout.seats[b].counted)
			members[nr_members++] =
				(struct pf_member){ .box = (uint16_t)b,
						    .phase = (uint16_t)run->layout.seats[b].phase };
	nla_put_u32(request, PF_ROTATION_A_WIDTH, rotation->groups[0].size);
	nla_put(request, PF_ROTATION_A_CONTROLS, (int)(nr_controls * sizeof(*controls)), controls);
	if (unit == UNIT_CHA && processor->cha_filter)
		nla_put(request, PF_ROTATION_A_FILTERS,
			(int)(rotation->nr_groups * sizeof(*filters)), filters);
	nla_put(request, PF_ROTATION_A_MEMBERS, (int)(nr_members * sizeof(*members)), members);
	nla_nest_end(request, nest);
	free(members);
}

static void put_core_groups(struct nl_msg *request, const struct rotation *core)
{
	struct pf_core_share shares[PF_GROUPS_MAX];
	uint8_t sizes[PF_GROUPS_MAX];

	for (size_t g = 0; g < core->nr_groups; g++) {
		sizes[g] = (uint8_t)(1 + core->groups[g].size);
		shares[g] =
			(struct pf_core_share){ (uint8_t)group_weight(&core->groups[g]),
						core->groups[g].samples ? PF_SHARE_SAMPLES : 0 };
	}
	nla_put(request, PF_A_CORE_GROUPS, (int)core->nr_groups, sizes);
	nla_put(request, PF_A_CORE_SHARES, (int)(core->nr_groups * sizeof(*shares)), shares);
}

static struct nl_msg *open_request(const struct module *module, const struct run *run,
				   enum pf_busy_policy policy)
{
	const struct layout *layout = &run->layout;
	size_t slots = TASK_SLOTS_IN_ALL / MAX(layout->nr_cpus, 1);
	/* Such snapshots fill the ring's whole budget, and their core spans meet few processes. */
	size_t most = layout->tick_ns < 10 * NS_PER_MS ? TASK_SLOTS_FEWEST : TASK_SLOTS_MOST;
	struct pf_timing timing = {
		.tick_ns = layout->tick_ns,
		.ticks_per_snapshot = layout->ticks_per_snapshot,
		.snapshots_per_core_span = layout->snapshots_per_core_span,
		.task_slots = (uint32_t)MAX(MIN(slots, most), TASK_SLOTS_FEWEST),
		/* Long ticks save register accesses, but a brief program needs short ones. */
		.first_tick_parts = layout->tick_ns > 100 * NS_PER_MS ? 2 : 1,
	};
	/* The core has no controls here, so its share of this holds the small attributes. */
	size_t room = sizeof(uint64_t) * PF_GROUPS_MAX * PF_COUNTERS_MAX * UNITS +
		      sizeof(struct pf_member) * run->topology.nr_boxes;
	struct nl_msg *request = module_request(module, PF_CMD_OPEN, room);

	nla_put(request, PF_A_TIMING, sizeof(timing), &timing);
	nla_put_u32(request, PF_A_BUSY_POLICY, policy);
	for (enum unit unit = 0; unit < UNIT_CORE; unit++)
		if (layout->rotations[unit].nr_groups)
			put_rotation(request, run, unit);
	if (layout->rotations[UNIT_CORE].nr_groups)
		put_core_groups(request, &layout->rotations[UNIT_CORE]);
	return request;
}

int session_claim(const struct module *module, const struct run *run, enum pf_busy_policy policy,
		  struct error *err)
{
	return module_call(module, open_request(module, run, policy), NULL, NULL, err);
}

static int explain_busy(const struct module *module, const char *refusal, struct error *err)
{
	struct health health = { .claim = { .tried = true, .busy = true } };

	snprintf(health.claim.refusal, sizeof(health.claim.refusal), "%s", refusal);
	examine_rivals(&health, module);
	health_require(&health, CHECK_COUNTERS, CHECK_COUNTERS, err);
	return -1;
}

int session_check_free(const struct module *module, struct error *err)
{
	return module_is_owned(module) ? explain_busy(module, "", err) : 0;
}

int session_open(const struct module *module, const struct run *run, enum pf_busy_policy policy,
		 struct error *err)
{
	const struct layout *layout = &run->layout;
	int ret = session_claim(module, run, policy, err);

	if (ret)
		return ret == -EBUSY ? explain_busy(module, err->text, err) : -1;
	/* One CPU at a time, so that a large machine fits a small limit on open files. */
	for (size_t i = 0; i < layout->nr_cpus; i++)
		if (session_add_cpu(module, layout, layout->cpus[i], err))
			return -1;
	return 0;
}

int session_add_cpu(const struct module *module, const struct layout *layout, int cpu,
		    struct error *err)
{
	size_t nr = layout->rotations[UNIT_CORE].nr_words;
	int *fds = xcalloc(nr, sizeof(*fds));
	int ret = core_events_open(layout, cpu, fds, err);

	if (!ret) {
		struct nl_msg *request = module_request(module, PF_CMD_ADD_CPU, nr * sizeof(*fds));

		nla_put_u32(request, PF_A_CPU, (uint32_t)cpu);
		nla_put(request, PF_A_FDS, (int)(nr * sizeof(*fds)), fds);
		ret = module_call(module, request, NULL, NULL, err);
		core_events_close(fds, nr);
	}
	free(fds);
	return ret ? -1 : 0;
}

int session_add_sampler(const struct module *module, int cpu, int leader, struct error *err)
{
	struct nl_msg *request = module_request(module, PF_CMD_ADD_SAMPLER, 0);

	nla_put_u32(request, PF_A_CPU, (uint32_t)cpu);
	nla_put(request, PF_A_FDS, sizeof(leader), &leader);
	return module_call(module, request, NULL, NULL, err) ? -1 : 0;
}

int session_watch(const struct module *module, const int *pids, size_t nr, struct error *err)
{
	for (size_t sent = 0; sent < nr; sent += PIDS_IN_A_REQUEST) {
		size_t bytes = MIN(nr - sent, PIDS_IN_A_REQUEST) * sizeof(*pids);
		struct nl_msg *request = module_request(module, PF_CMD_WATCH, bytes);

		nla_put(request, PF_A_PIDS, (int)bytes, pids + sent);
		if (module_call(module, request, NULL, NULL, err))
			return -1;
	}
	return 0;
}

static void take_start_time(struct nlattr **attributes, void *start)
{
	nla_memcpy(start, attributes[PF_A_START_TIME], sizeof(struct pf_start_time));
}

int session_start(const struct module *module, struct pf_start_time *start, struct error *err)
{
	struct nl_msg *request = module_request(module, PF_CMD_START, 0);

	return module_call(module, request, take_start_time, start, err) ? -1 : 0;
}

int session_stop(const struct module *module, struct error *err)
{
	return module_call(module, module_request(module, PF_CMD_STOP, 0), NULL, NULL, err) ? -1 :
											      0;
}

void session_cut(void)
{
	struct module module;
	struct error ignored; /* the session has stopped, and so has no snapshot to end */

	if (module_connect(&module, &ignored))
		return;
	module_call(&module, module_request(&module, PF_CMD_CUT, 0), NULL, NULL, &ignored);
	module_disconnect(&module);
}
