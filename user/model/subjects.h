/* SPDX-License-Identifier: GPL-2.0 */
/* Walks over whom and what the selection asks a model to report on. */
#ifndef PFNL_MODEL_SUBJECTS_H
#define PFNL_MODEL_SUBJECTS_H

#include "data/counts.h"
#include "model/model.h"

enum {
	NEIGHBOURS_MAX = 10
};

/* The application, a process or the rest, on a range of CPUs. A job takes a process's place. */
struct subject {
	enum scope scope;
	const char *process; /* NULL for a total; of a job, its label */
	struct process_id
		id; /* all 0 for a total; a job has no pid, and its scope and key for a birth */
	struct job job; /* all 0 unless it is one; its text lasts */
	char label[128]; /* for a table or a sentence: "gups-r (pid 412)" */
	struct range cpus;
	unsigned int stages; /* the core stages chosen on these CPUs */
	bool minor; /* did too little to earn a place in a table */
	size_t nr_crowded_out; /* as in struct figure */
	const struct counts *counts;
	const struct walk *walk;
};

/* False for the rest of the machine and for the neighbours. */
static inline bool subject_is_watched(const struct subject *subject)
{
	return subject->scope != SCOPE_REST && subject->scope != SCOPE_NEIGHBOUR;
}

/* During its visit: whether it ran for about a hundredth of the span, or more. */
bool subject_is_busy(const struct subject *subject);

/* Whether a task or a sample is of this process or job. A total has all. */
bool subject_has_task(const struct subject *subject, const struct task *task);
bool subject_has_sample(const struct subject *subject, int pid, GQuark job);

/*
 * Steps, from *at = 0, through the CPUs that the run counted: all together, each unbroken range
 * if it counted only some, or each one with --by core.
 */
bool next_counted_cpus(const struct analysis *analysis, size_t *at, struct range *cpus);

typedef void subject_visitor(const struct subject *subject, void *context);

/*
 * Visits, for each chosen range of CPUs: the application, its processes, the rest and the
 * busiest neighbours; or the machine and its busiest processes. With --by core, only the
 * totals, on each CPU; with --by cgroup or user, all jobs and no processes. A snapshot in which
 * core counts did not close has no subjects. To the models, wrappers are a part of the rest.
 */
void subjects_visit(const struct analysis *analysis, const struct snapshot *snapshot,
		    subject_visitor *visit, void *context);

/* The same, but with the processes even if --by asks for jobs. */
void subjects_visit_processes(const struct analysis *analysis, const struct snapshot *snapshot,
			      subject_visitor *visit, void *context);

/*
 * During the visit of a total or a job: counts those of its processes that would have a place in a
 * table, and visits them, unless one is nearly all of it.
 */
size_t total_visit_processes(const struct subject *total, subject_visitor *visit, void *context);

/* Sets a figure's scope, process, pid, job and span. */
void subject_claim(const struct subject *subject, struct figure *figure);

/* A range of boxes that makes one row. */
struct site {
	enum unit unit;
	struct range boxes;
	struct component_id component;
	char name[COMPONENT_NAME_MAX]; /* the component's */
	bool whole_machine; /* the sum of the sites that follow */
	const struct counts *counts;
};

typedef void site_visitor(const struct site *site, void *context);

/* Visits the chosen boxes of a unit: a sum for each socket, unless boxes were named. */
void sites_visit(const struct analysis *analysis, const struct snapshot *snapshot, enum unit unit,
		 site_visitor *visit, void *context);

/* The same, after the sum over the sockets if there are several and all are chosen. */
void sites_visit_with_total(const struct analysis *analysis, const struct snapshot *snapshot,
			    enum unit unit, site_visitor *visit, void *context);

#endif
