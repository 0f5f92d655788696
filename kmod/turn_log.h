/* SPDX-License-Identifier: GPL-2.0 */
/* What processes counted in each turn of one CPU and core span. Its user does the locking. */
#ifndef PF_TURN_LOG_H
#define PF_TURN_LOG_H

#include "events.h"
#include "tasks.h"

struct pf_logged_turn {
	const struct pf_row *row;
	struct pf_turn turn;
};

struct pf_turn_log {
	u16 number;		/* of the open turn; a row that has it has been noted */
	unsigned int count;	/* of the entries whose turn has ended */
	unsigned int noted;	/* of those after them, which still hold their rows' first counts */
	unsigned int limit;
	struct pf_logged_turn entries[];
};

size_t pf_turn_log_bytes(const struct pf_plan *plan);
struct pf_turn_log *pf_turn_log_new(const struct pf_plan *plan, unsigned int cpu);
void pf_turn_log_clear(struct pf_turn_log *log);

/* Call it before a row is first booked in a turn. */
void pf_turn_log_note(struct pf_turn_log *log, struct pf_row *row, const struct pf_events *events);

/* Call it once all is booked, and before the events' turn changes. */
void pf_turn_log_end_turn(struct pf_turn_log *log, const struct pf_events *events);

#endif
