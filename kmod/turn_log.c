// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "turn_log.h"

#define ENTRIES_MAX 256U
#define ROWS_IN_A_TURN 8
/* Less is a passing visit, such as that of the worker that ends the turn. */
#define CYCLES_LEAST BIT(17)

static unsigned int entry_limit(const struct pf_plan *plan)
{
	return plan->core_group_count > 1 ? min(2 * plan->timing.task_slots, ENTRIES_MAX) : 0;
}

size_t pf_turn_log_bytes(const struct pf_plan *plan)
{
	return sizeof(struct pf_turn_log) + entry_limit(plan) * sizeof(struct pf_logged_turn);
}

struct pf_turn_log *pf_turn_log_new(const struct pf_plan *plan, unsigned int cpu)
{
	struct pf_turn_log *log = kvzalloc_node(pf_turn_log_bytes(plan), GFP_KERNEL,
						cpu_to_node(cpu));

	if (log) {
		log->limit = entry_limit(plan);
		pf_turn_log_clear(log);
	}
	return log;
}

/* A new row's number is 0, which must not be taken for the open turn's. */
void pf_turn_log_clear(struct pf_turn_log *log)
{
	log->number = 1;
	log->count = 0;
	log->noted = 0;
}

/* Replaces each of a turn's counts by the row's excess over it. */
static void take_differences(struct pf_turn *turn, const struct pf_row *row,
			     const struct pf_events *events)
{
	const struct pf_event *leader = events->leaders[turn->group];
	unsigned int i;

	turn->cycles = row->counts[0] - turn->cycles;
	turn->instructions = row->counts[1] - turn->instructions;
	for (i = 0; i < min_t(unsigned int, leader->group_size, PF_TURN_COUNTS); i++)
		turn->counts[i] = row->counts[leader->index + i] - turn->counts[i];
}

void pf_turn_log_note(struct pf_turn_log *log, struct pf_row *row, const struct pf_events *events)
{
	struct pf_logged_turn *entry;

	row->turn = log->number;
	if (events->turn == PF_REST || !row->tgid || log->noted == ROWS_IN_A_TURN ||
	    log->count + log->noted == log->limit)
		return;
	entry = &log->entries[log->count + log->noted++];
	*entry = (struct pf_logged_turn) { .row = row, .turn.group = events->turn };
	take_differences(&entry->turn, row, events);
}

void pf_turn_log_end_turn(struct pf_turn_log *log, const struct pf_events *events)
{
	struct pf_logged_turn *entry = &log->entries[log->count];

	for (; log->noted; log->noted--, entry++) {
		take_differences(&entry->turn, entry->row, events);
		if (entry->turn.cycles >= CYCLES_LEAST)
			log->entries[log->count++] = *entry;
	}
	log->number++;
}
