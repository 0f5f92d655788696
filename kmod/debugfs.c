// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/vmalloc.h>

#include "debugfs.h"
#include "session.h"

struct view {
	const char *name;
	int (*show)(struct seq_file *out, struct pf_session *session);
	bool needs_session;
};

static struct dentry *folder;

static int show_boxes(struct seq_file *out, struct pf_session *session)
{
	static const char *const accesses[] = {
		[PF_ACCESS_MSR] = "msr", [PF_ACCESS_MMIO] = "mmio", [PF_ACCESS_PCI] = "pci",
		[PF_ACCESS_NONE] = "none",
	};
	char name[PF_BOX_NAME_SIZE];
	unsigned int i;

	if (pf_uncore.problem)
		seq_printf(out, "none: %s\n", pf_problem_text(pf_uncore.problem));
	for (i = 0; i < pf_uncore.box_count; i++) {
		const struct pf_box *box = &pf_uncore.boxes[i];

		seq_printf(out, "%s %s=%#llx control=+%#x count=+%#x counters=%u bits=%u\n",
			   pf_box_name(box, name), accesses[box->info.access], box->address,
			   box->control_offset, box->count_offset, box->info.counters,
			   box->info.bits);
	}
	return 0;
}

static int show_discovery(struct seq_file *out, struct pf_session *session)
{
	const struct pf_table_row *row;

	for (row = pf_uncore.rows; row < pf_uncore.rows + pf_uncore.row_count; row++)
		seq_printf(out, "socket%u row %u %016llx %016llx %016llx\n", row->socket,
			   row->number, row->words[0], row->words[1], row->words[2]);
	return 0;
}

static int show_owner(struct seq_file *out, struct pf_session *session)
{
	static const char *const states[] = {
		[PF_STATE_OPEN] = "open",
		[PF_STATE_RUNNING] = "running",
		[PF_STATE_STOPPED] = "stopped",
	};
	struct pf_owner owner = pf_session_owner(session);

	seq_printf(out, "pid %d\nuid %u\nsince %lld\nstate %s\n", owner.pid, owner.uid,
		   owner.since, states[session->state]);
	return 0;
}

static void show_rotation(struct seq_file *out, const struct pf_plan *plan,
			  const struct pf_rotation *rotation)
{
	char name[PF_BOX_NAME_SIZE];
	unsigned int i;

	seq_puts(out, "rotation");
	for (i = 0; i < rotation->groups * rotation->width; i++)
		seq_printf(out, "%s %#llx", i % rotation->width ? "" : "\n  group",
			   rotation->controls[i]);
	for (i = 0; rotation->filters && i < rotation->groups; i++)
		seq_printf(out, "%s %#llx", i ? "" : "\n  filters", rotation->filters[i]);
	seq_putc(out, '\n');
	for (i = 0; i < plan->box_count; i++)
		if (plan->boxes[i].rotation == rotation)
			seq_printf(out, "  %s phase %u\n", pf_box_name(plan->boxes[i].box, name),
				   plan->boxes[i].phase);
}

static int show_plan(struct seq_file *out, struct pf_session *session)
{
	const struct pf_plan *plan = &session->plan;
	const struct pf_rotation *rotation;
	unsigned int i;

	seq_printf(out, "tick_ns %llu\n", plan->timing.tick_ns);
	seq_printf(out, "ticks_per_snapshot %u\n", plan->timing.ticks_per_snapshot);
	seq_printf(out, "snapshots_per_core_span %u\n", plan->timing.snapshots_per_core_span);
	seq_printf(out, "task_slots %u\n", plan->timing.task_slots);
	seq_puts(out, "core_groups");
	for (i = 0; i < plan->core_group_count; i++)
		seq_printf(out, " %u", plan->core_group_sizes[i]);
	seq_printf(out, "\ncore_cpus %*pbl\nreader_cpus", cpumask_pr_args(&session->cores.live));
	for (i = 0; i < session->readers.count; i++)
		seq_printf(out, " %d", READ_ONCE(session->readers.each[i].cpu));
	seq_putc(out, '\n');
	list_for_each_entry(rotation, &plan->rotations, link)
		show_rotation(out, plan, rotation);
	return 0;
}

/* What each control word read back as, on the first box of a socket that runs it. */
static int show_readback(struct seq_file *out, struct pf_session *session)
{
	const struct pf_reader *reader = session->readers.each;
	char name[PF_BOX_NAME_SIZE];
	const struct pf_rotor *rotor;
	unsigned int i;

	for (; reader < session->readers.each + session->readers.count; reader++) {
		for (rotor = reader->rotors; rotor < reader->rotors + reader->rotor_count;
		     rotor++) {
			const struct pf_rotation *rotation = rotor->rotation;

			if (session->state == PF_STATE_OPEN ||
			    (rotor > reader->rotors && rotor[-1].rotation == rotation))
				continue;
			pf_box_name(rotor->box, name);
			for (i = 0; i < rotation->groups * rotation->width; i++) {
				u64 echo = READ_ONCE(rotor->echoes[i]);

				if (rotation->controls[i] && echo != PF_UNREADABLE)
					seq_printf(out, "%s wrote %#llx read %#llx\n", name,
						   rotation->controls[i], echo);
			}
		}
	}
	return 0;
}

static void show_counts(struct seq_file *out, const struct pf_planned_box *planned,
			const u64 *word, enum pf_fault_reason fault)
{
	static const char *const faults[] = {
		[PF_FAULT_BUSY] = "busy",
		[PF_FAULT_OVERWRITTEN] = "overwritten",
		[PF_FAULT_UNREADABLE] = "unreadable",
		[PF_FAULT_JUMPED] = "jumped",
		[PF_FAULT_NO_READER] = "no-reader",
		[PF_FAULT_FROZEN] = "frozen",
		[PF_FAULT_DEAF] = "deaf",
	};
	char name[PF_BOX_NAME_SIZE];
	unsigned int group, i;

	pf_box_name(planned->box, name);
	if (fault) {
		seq_printf(out, "%s fault %s\n", name, faults[fault]);
		return;
	}
	for (group = 0; group < planned->rotation->groups; group++) {
		seq_printf(out, "%s group %u ran_ns %llu counts", name, group, *word++);
		for (i = 0; i < planned->rotation->width; i++)
			seq_printf(out, " %llu", *word++);
		seq_putc(out, '\n');
	}
}

static int show_snapshot(struct seq_file *out, struct pf_session *session)
{
	const struct pf_ring *ring = &session->timeline.ring;
	const struct pf_planned_box *boxes = session->plan.boxes;
	struct pf_snapshot *copy = vmalloc(ring->slot_size);
	unsigned int i;

	if (!copy)
		return -ENOMEM;
	if (pf_ring_copy_newest(ring, copy)) {
		seq_printf(out, "number %llu\nstart_ns %llu\nend_ns %llu\n", copy->number,
			   copy->span.start_ns, copy->span.end_ns);
		for (i = 0; i < session->plan.box_count; i++)
			show_counts(out, &boxes[i], &copy->words[boxes[i].first_word],
				    copy->any_fault ? pf_snapshot_faults(ring, copy)[i] : 0);
	} else {
		seq_puts(out, "none\n");
	}
	vfree(copy);
	return 0;
}

static int show_cost(struct seq_file *out, struct pf_session *session)
{
	struct pf_timeline *timeline = &session->timeline;
	struct pf_cost cost;
	u64 lost;

	raw_spin_lock_irq(&timeline->lock);
	cost = timeline->total_cost;
	lost = timeline->lost_count;
	raw_spin_unlock_irq(&timeline->lock);

	seq_printf(out, "busy_ns %llu\nlongest_ns %llu\nticks %u\nmissed_ticks %u\n",
		   cost.busy_ns, cost.longest_ns, cost.ticks, cost.missed_ticks);
	seq_printf(out, "lost_snapshots %llu\nring_slots %u\nbytes %zu\n", lost,
		   timeline->ring.slot_count, session->bytes);
	return 0;
}

static const struct view views[] = {
	{ "boxes", show_boxes },
	{ "discovery", show_discovery },
	{ "owner", show_owner, true },
	{ "plan", show_plan, true },
	{ "readback", show_readback, true },
	{ "snapshot", show_snapshot, true },
	{ "cost", show_cost, true },
};

static int show_view(struct seq_file *out, void *unused)
{
	const struct view *view = out->private;
	int error = 0;

	mutex_lock(&pf_session_lock);
	if (pf_session || !view->needs_session)
		error = view->show(out, pf_session);
	else
		seq_puts(out, "none\n");
	mutex_unlock(&pf_session_lock);
	return error;
}

/* The mode alone would admit a root that has given up its capabilities. */
static int open_view(struct inode *inode, struct file *file)
{
	return perfmon_capable() ? single_open(file, show_view, inode->i_private) : -EPERM;
}

static const struct file_operations view_operations = {
	.owner = THIS_MODULE,
	.open = open_view,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};

void pf_debugfs_init(void)
{
	unsigned int i;

	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < ARRAY_SIZE(views); i++)
		debugfs_create_file(views[i].name, 0400, folder, (void *)&views[i],
				    &view_operations);
}

void pf_debugfs_uninit(void)
{
	debugfs_remove_recursive(folder);
}
