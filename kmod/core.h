/* SPDX-License-Identifier: GPL-2.0 */
/* Splits one CPU's core counts by process. */
#ifndef PF_CORE_H
#define PF_CORE_H

#include "turn_log.h"
#include "turns.h"
#include "watch.h"

struct pf_core {
	const struct pf_watch *watch;
	struct pid_namespace *namespace;	/* the owner's */

	/* While row is set, only the core's own CPU touches these, with interrupts off. */
	struct pf_row *row;		/* the running process's; NULL when not counting */
	struct pf_events *events;	/* NULL once the CPU has gone offline */
	struct pf_tasks open;
	struct pf_turn_log *open_log;
	struct pf_turns turns;

	/* The delivery worker's. */
	struct pf_tasks closed;
	struct pf_turn_log *closed_log;
};

/* These run on the core's own CPU, with interrupts off. */
void pf_core_start(struct pf_core *core);
void pf_core_stop(struct pf_core *core);
void pf_core_switch(struct pf_core *core, struct task_struct *prev, struct task_struct *next);
void pf_core_change_turn(struct pf_core *core, unsigned int next);
void pf_core_close_span(struct pf_core *core);

#endif
