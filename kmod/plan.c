// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>
#include <net/genetlink.h>

#include "plan.h"
#include "refusal.h"

static const struct nla_policy rotation_policy[PF_ROTATION_A_MAX + 1] = {
	[PF_ROTATION_A_WIDTH] = NLA_POLICY_EXACT_LEN(sizeof(u32)),
	[PF_ROTATION_A_CONTROLS] = { .type = NLA_BINARY },
	[PF_ROTATION_A_MEMBERS] = { .type = NLA_BINARY },
	[PF_ROTATION_A_FILTERS] = { .type = NLA_BINARY },
};

static int take_timing(struct pf_plan *plan, const struct nlattr *attribute,
		       struct netlink_ext_ack *extack)
{
	struct pf_timing *timing = &plan->timing;

	if (!attribute)
		return pf_refuse(extack, -EINVAL, "the plan has no timing");
	nla_memcpy(timing, attribute, sizeof(*timing));

	if (timing->tick_ns < PF_TICK_MIN_NS || timing->tick_ns > PF_TICK_MAX_NS)
		return pf_refuse(extack, -ERANGE, "a tick must last from 1 ms to 60 s");
	if (timing->first_tick_parts > timing->tick_ns / PF_TICK_MIN_NS)
		return pf_refuse(extack, -ERANGE, "a part of a tick must last at least 1 ms");
	if (!timing->ticks_per_snapshot ||
	    timing->ticks_per_snapshot > PF_SNAPSHOT_MAX_NS / timing->tick_ns)
		return pf_refuse(extack, -ERANGE, "a snapshot must last from one tick to a day");
	if (!timing->snapshots_per_core_span)
		return pf_refuse(extack, -ERANGE, "a core span must last at least one snapshot");
	if (timing->task_slots > PF_TASK_SLOTS_MAX)
		return pf_refuse(extack, -ERANGE, "a CPU can tell at most %u processes apart",
				 PF_TASK_SLOTS_MAX);
	return 0;
}

static int take_busy_policy(struct pf_plan *plan, const struct nlattr *attribute,
			    struct netlink_ext_ack *extack)
{
	u32 policy = attribute ? nla_get_u32(attribute) : PF_BUSY_REFUSE;

	if (policy > PF_BUSY_FORCE)
		return pf_refuse(extack, -EINVAL, "there is no busy policy %u", policy);
	plan->busy_policy = policy;
	return 0;
}

static int take_core_groups(struct pf_plan *plan, const struct nlattr *attribute,
			    struct netlink_ext_ack *extack)
{
	const u8 *sizes;
	int i;

	if (!attribute)
		return 0;
	sizes = nla_data(attribute);
	for (i = 0; i < nla_len(attribute); i++) {
		if (!sizes[i])
			return pf_refuse(extack, -EINVAL, "core group %d is empty", i);
		plan->core_event_count += sizes[i];
		if (plan->core_event_count > PF_CORE_EVENTS_MAX)
			return pf_refuse(extack, -E2BIG, "a CPU can have at most %u core events",
					 PF_CORE_EVENTS_MAX);
		plan->core_group_sizes[plan->core_group_count++] = sizes[i];
	}
	return 0;
}

static int take_core_shares(struct pf_plan *plan, const struct nlattr *attribute,
			    struct netlink_ext_ack *extack)
{
	const struct pf_core_share *shares = attribute ? nla_data(attribute) : NULL;
	unsigned int i;

	if (shares && nla_len(attribute) != plan->core_group_count * sizeof(*shares))
		return pf_refuse(extack, -EINVAL, "the plan needs a share for each core group");
	for (i = 0; i < plan->core_group_count; i++) {
		plan->core_shares[i] = shares ? shares[i] : (struct pf_core_share) { .weight = 1 };
		if (!plan->core_shares[i].weight)
			return pf_refuse(extack, -ERANGE, "core group %u has no weight", i);
	}
	return 0;
}

static const char *control_flaw(const struct pf_box *box, unsigned int counter, u64 control)
{
	if (control & ~box->legal_bits)
		return "it sets bits that the box does not allow";
	/* Other programs would take such a counter for a free one. */
	if (control && !(control & box->kind->live_bits))
		return box->kind->live_bits == PF_CONTROL_ENABLE ? "it lacks the enable bit" :
								   "it has no event code";
	if (!pf_kind_can_count(box->kind, counter, control))
		return "that event needs another counter";
	return NULL;
}

static int check_filters(const struct pf_box *box, const char *name,
			 const struct pf_rotation *rotation, struct netlink_ext_ack *extack)
{
	unsigned int group;

	if (!rotation->filters != !box->kind->filter_bits)
		return pf_refuse(extack, -EINVAL, "%s %s", name,
				 rotation->filters ? "has no filters" : "needs filters");
	for (group = 0; rotation->filters && group < rotation->groups; group++)
		if (rotation->filters[group] & ~box->kind->filter_bits)
			return pf_refuse(extack, -EINVAL, "%s cannot take the filter %#llx", name,
					 rotation->filters[group]);
	return 0;
}

static int check_box(const struct pf_plan *plan, const struct pf_box *box,
		     const struct pf_rotation *rotation, struct netlink_ext_ack *extack)
{
	char name[PF_BOX_NAME_SIZE];
	const char *flaw;
	unsigned int i;

	pf_box_name(box, name);
	if (rotation->width > box->info.counters)
		return pf_refuse(extack, -EINVAL, "%s has only %u counters", name,
				 box->info.counters);
	if (fls64(plan->timing.tick_ns) + PF_COUNT_RATE_SHIFT >= box->info.bits)
		return pf_refuse(extack, -ERANGE, "the %u-bit counters of %s could wrap in a tick",
				 box->info.bits, name);

	for (i = 0; i < rotation->groups * rotation->width; i++) {
		flaw = control_flaw(box, i % rotation->width, rotation->controls[i]);
		if (flaw)
			return pf_refuse(extack, -EINVAL, "%s counter %u cannot take %#llx: %s",
					 name, i % rotation->width, rotation->controls[i], flaw);
	}
	return check_filters(box, name, rotation, extack);
}

/* Until pack_boxes(), plan->boxes has a place for every box of the machine. */
static int take_members(struct pf_plan *plan, const struct pf_uncore *uncore,
			const struct pf_rotation *rotation, const struct nlattr *attribute,
			struct netlink_ext_ack *extack)
{
	const struct pf_member *member = nla_data(attribute);
	unsigned int count = nla_len(attribute) / sizeof(*member);
	int error;

	if (!count || nla_len(attribute) % sizeof(*member))
		return pf_refuse(extack, -EINVAL, "a rotation needs a whole list of members");

	for (; count--; member++) {
		if (member->box >= uncore->box_count)
			return pf_refuse(extack, -ENODEV, "there is no box %u", member->box);
		if (plan->boxes[member->box].box)
			return pf_refuse(extack, -EINVAL, "box %u is planned twice", member->box);
		error = check_box(plan, &uncore->boxes[member->box], rotation, extack);
		if (error)
			return error;
		plan->boxes[member->box] = (struct pf_planned_box) {
			.box = &uncore->boxes[member->box],
			.rotation = rotation,
			.phase = member->phase % rotation->groups,
		};
	}
	return 0;
}

static int take_rotation(struct pf_plan *plan, const struct pf_uncore *uncore,
			 const struct nlattr *nest, struct netlink_ext_ack *extack)
{
	struct nlattr *parts[PF_ROTATION_A_MAX + 1], *filters;
	unsigned int width, groups, size;
	struct pf_rotation *rotation;
	int error;

	error = nla_parse_nested(parts, PF_ROTATION_A_MAX, nest, rotation_policy, extack);
	if (error)
		return error;
	if (!parts[PF_ROTATION_A_WIDTH] || !parts[PF_ROTATION_A_CONTROLS] ||
	    !parts[PF_ROTATION_A_MEMBERS])
		return pf_refuse(extack, -EINVAL, "a rotation needs a width, controls and members");

	width = nla_get_u32(parts[PF_ROTATION_A_WIDTH]);
	if (!width || width > PF_COUNTERS_MAX)
		return pf_refuse(extack, -ERANGE, "a rotation must use from 1 to %u counters",
				 PF_COUNTERS_MAX);
	size = nla_len(parts[PF_ROTATION_A_CONTROLS]);
	groups = size / (width * sizeof(u64));
	if (!groups || groups > PF_GROUPS_MAX || size % (width * sizeof(u64)))
		return pf_refuse(extack, -ERANGE, "a rotation must have from 1 to %u whole groups",
				 PF_GROUPS_MAX);

	filters = parts[PF_ROTATION_A_FILTERS];
	if (filters && nla_len(filters) != groups * sizeof(u64))
		return pf_refuse(extack, -EINVAL, "a rotation needs one filter for each group");

	rotation = kzalloc(struct_size(rotation, controls, groups * (width + 1)), GFP_KERNEL);
	if (!rotation)
		return pf_refuse(extack, -ENOMEM, "no memory for the plan");
	rotation->width = width;
	rotation->groups = groups;
	nla_memcpy(rotation->controls, parts[PF_ROTATION_A_CONTROLS], size);
	if (filters)
		rotation->filters = memcpy(&rotation->controls[groups * width], nla_data(filters),
					   nla_len(filters));
	list_add_tail(&rotation->link, &plan->rotations);
	return take_members(plan, uncore, rotation, parts[PF_ROTATION_A_MEMBERS], extack);
}

static void pack_boxes(struct pf_plan *plan, unsigned int places)
{
	unsigned int i;

	for (i = 0; i < places; i++) {
		if (!plan->boxes[i].box)
			continue;
		plan->boxes[i].first_word = plan->word_count;
		plan->word_count += pf_rotation_words(plan->boxes[i].rotation);
		plan->boxes[plan->box_count++] = plan->boxes[i];
	}
}

static int take_rotations(struct pf_plan *plan, const struct pf_uncore *uncore,
			  const struct nlmsghdr *request, struct netlink_ext_ack *extack)
{
	const struct nlattr *attribute;
	int left, error;

	plan->boxes = kvcalloc(uncore->box_count, sizeof(*plan->boxes), GFP_KERNEL);
	if (!plan->boxes)
		return pf_refuse(extack, -ENOMEM, "no memory for the plan");

	nlmsg_for_each_attr(attribute, request, GENL_HDRLEN, left) {
		if (nla_type(attribute) != PF_A_ROTATION)
			continue;
		error = take_rotation(plan, uncore, attribute, extack);
		if (error)
			return error;
	}
	pack_boxes(plan, uncore->box_count);
	return 0;
}

int pf_plan_init(struct pf_plan *plan, const struct pf_uncore *uncore,
		 const struct nlmsghdr *request, struct nlattr **attributes,
		 struct netlink_ext_ack *extack)
{
	int error;

	memset(plan, 0, sizeof(*plan));
	INIT_LIST_HEAD(&plan->rotations);

	error = take_timing(plan, attributes[PF_A_TIMING], extack) ?:
		take_busy_policy(plan, attributes[PF_A_BUSY_POLICY], extack) ?:
		take_core_groups(plan, attributes[PF_A_CORE_GROUPS], extack) ?:
		take_core_shares(plan, attributes[PF_A_CORE_SHARES], extack) ?:
		take_rotations(plan, uncore, request, extack);
	if (!error && !plan->box_count && !plan->core_event_count)
		error = pf_refuse(extack, -EINVAL, "the plan counts nothing");
	if (error)
		pf_plan_uninit(plan);
	return error;
}

void pf_plan_uninit(struct pf_plan *plan)
{
	struct pf_rotation *rotation, *next;

	list_for_each_entry_safe(rotation, next, &plan->rotations, link)
		kfree(rotation);
	kvfree(plan->boxes);
}
