// SPDX-License-Identifier: GPL-2.0
#include <net/genetlink.h>

#include "datagram.h"
#include "netlink.h"

/* With the buffer's own bookkeeping, this takes no more than PF_DATAGRAM_MAX of memory. */
#define ROOM_MAX ((size_t)SKB_WITH_OVERHEAD(PF_DATAGRAM_MAX))

/* The size of a message that holds a whole snapshot, apart from core counts. */
static size_t uncore_size(const struct pf_plan *plan)
{
	return nlmsg_total_size(genlmsg_msg_size(nla_total_size(sizeof(struct pf_part)) +
			nla_total_size(0) + plan->word_count * sizeof(u64) +
			nla_total_size(plan->box_count * sizeof(struct pf_fault)) +
			nla_total_size(sizeof(struct pf_cost))));
}

struct sk_buff *pf_datagram_new(const struct pf_plan *plan, u64 snapshots, bool with_cores)
{
	size_t room = with_cores ? ROOM_MAX : min_t(u64, snapshots * uncore_size(plan), ROOM_MAX);

	return alloc_skb(room, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
}

/* Each put_ function returns whether its share of the snapshot is now complete. */
static bool put_words(struct sk_buff *datagram, struct pf_writer *writer)
{
	size_t left = writer->plan->word_count - writer->word, count;
	const u64 *words = &writer->snapshot->words[writer->word];
	int room = skb_tailroom(datagram) - NLA_HDRLEN;

	count = min_t(size_t, left, max(room, 0) / sizeof(u64));
	if (count)
		__nla_put(datagram, PF_A_WORDS, count * sizeof(u64), words);
	writer->word += count;
	return count == left;
}

static bool put_faults(struct sk_buff *datagram, struct pf_writer *writer)
{
	const u8 *reasons = pf_snapshot_faults(writer->ring, writer->snapshot);
	unsigned int count = 0, i;
	struct nlattr *attribute;
	struct pf_fault *fault;

	if (!writer->snapshot->any_fault || writer->faults_written)
		return true;
	for (i = 0; i < writer->plan->box_count; i++)
		count += reasons[i] != PF_FAULT_NONE;
	attribute = nla_reserve(datagram, PF_A_FAULTS, count * sizeof(*fault));
	if (!attribute)
		return false;

	fault = nla_data(attribute);
	for (i = 0; i < writer->plan->box_count; i++)
		if (reasons[i])
			*fault++ = (struct pf_fault) { writer->plan->boxes[i].box->info.index,
						       reasons[i] };
	writer->faults_written = true;
	return true;
}

static size_t cpus_size(const struct cpumask *cpus)
{
	return cpumask_weight(cpus) * sizeof(u32);
}

static void put_cpus(struct sk_buff *datagram, enum pf_attribute type, const struct cpumask *cpus)
{
	unsigned int cpu, i = 0;
	u32 *list;

	if (cpumask_empty(cpus))
		return;
	list = nla_data(__nla_reserve(datagram, type, cpus_size(cpus)));
	for_each_cpu(cpu, cpus)
		list[i++] = cpu;
}

static bool put_core_span(struct sk_buff *datagram, struct pf_writer *writer)
{
	const struct pf_core_span *closed = &writer->cores->closed;
	size_t size = nla_total_size(sizeof(closed->span)) +
		      nla_total_size(cpus_size(&closed->lost)) +
		      nla_total_size(cpus_size(&closed->uncounted)) +
		      nla_total_size(cpus_size(&closed->shared));

	if (writer->core_span_written)
		return true;
	if (skb_tailroom(datagram) < size)
		return false;

	__nla_put(datagram, PF_A_CORE_SPAN, sizeof(closed->span), &closed->span);
	put_cpus(datagram, PF_A_LOST_CPUS, &closed->lost);
	put_cpus(datagram, PF_A_UNCOUNTED_CPUS, &closed->uncounted);
	put_cpus(datagram, PF_A_SHARED_CPUS, &closed->shared);
	writer->core_span_written = true;
	return true;
}

/* A task and its job go in one part. */
static bool put_task(struct sk_buff *datagram, const struct pf_writer *writer,
		     const struct pf_row *row)
{
	size_t size = sizeof(struct pf_task) + writer->plan->core_event_count * sizeof(u64);

	if (skb_tailroom(datagram) < nla_total_size(PF_JOB_BYTES_MAX) + nla_total_size(size))
		return false;
	if (row->tgid)
		pf_job_put(datagram, row->job, writer->cores->root);
	__nla_put(datagram, PF_A_TASK, size, &row->task);
	return true;
}

/* Every row from a process's on has been sent, so its place can be counted from the last. */
static bool put_turns(struct sk_buff *datagram, struct pf_writer *writer,
		      const struct pf_core *core)
{
	const void *last = pf_tasks_row(&core->closed, core->closed.row_count - 1);

	for (; writer->turn < core->closed_log->count; writer->turn++) {
		struct pf_logged_turn *entry = &core->closed_log->entries[writer->turn];

		entry->turn.tasks_after = (last - (const void *)entry->row) / core->closed.row_size;
		if (nla_put(datagram, PF_A_TURN, sizeof(entry->turn), &entry->turn))
			return false;
	}
	writer->turn = 0;
	return true;
}

static bool put_tasks(struct sk_buff *datagram, struct pf_writer *writer)
{
	for (; writer->cpu < nr_cpu_ids; writer->cpu++, writer->row = 0) {
		const struct pf_core *core = pf_cores_at(writer->cores, writer->cpu);

		for (; core && writer->row < core->closed.row_count; writer->row++) {
			const struct pf_row *row = pf_tasks_row(&core->closed, writer->row);

			if (row->used && !put_task(datagram, writer, row))
				return false;
		}
		if (core && !put_turns(datagram, writer, core))
			return false;
	}
	return true;
}

static bool put_contents(struct sk_buff *datagram, struct pf_writer *writer)
{
	if (!put_words(datagram, writer) || !put_faults(datagram, writer))
		return false;
	if (writer->cores && (!put_core_span(datagram, writer) || !put_tasks(datagram, writer)))
		return false;
	return !nla_put(datagram, PF_A_COST, sizeof(struct pf_cost), &writer->snapshot->cost);
}

/*
 * Appends the snapshot's next part, and returns whether that was its last.
 * If not, the datagram is as full as it should get.
 */
bool pf_datagram_append(struct sk_buff *datagram, struct pf_writer *writer)
{
	const struct pf_snapshot *snapshot = writer->snapshot;
	struct pf_part part = { .snapshot = snapshot->number, .span = snapshot->span };
	struct nlattr *attribute;
	void *header;
	bool last;

	if (datagram->len && skb_tailroom(datagram) < uncore_size(writer->plan))
		return false;

	header = genlmsg_put(datagram, 0, 0, &pf_family, 0, PF_CMD_SNAPSHOT);
	attribute = __nla_reserve(datagram, PF_A_PART, sizeof(part));
	last = put_contents(datagram, writer);
	part.number = writer->part++;
	part.flags = (last ? PF_PART_LAST : 0) | (snapshot->final ? PF_PART_FINAL : 0);
	memcpy(nla_data(attribute), &part, sizeof(part));
	genlmsg_end(datagram, header);
	return last;
}
