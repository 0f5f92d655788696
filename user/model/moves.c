// SPDX-License-Identifier: GPL-2.0
#include "model/moves.h"

#include <stdio.h>

#include "data/tiering/pages.h"
#include "model/audit.h"
#include "model/device_lines.h"

/* Migrations are read once a second, so their lack is reported only for a longer span. */
#define UNREAD_SPAN_MIN_NS 2000000000

enum {
	TABLE_ROWS_MAX = 10
};

static const char *const cause_columns[] = { "migrated",   "balancing", "demotion", "syscall",
					     "mbind",	   "DAMON",	"other",    "failed",
					     "compaction", NULL };
static const struct table tier_table = { "Pages that Linux counts as moved between tiers", NULL };
static const struct table cause_table = { "Pages moved between nodes, by mover and cause",
					  cause_columns };

static const struct {
	enum metric metric;
	const char *column;
} kinds[MOVES] = {
	[MOVE_BALANCING] = { METRIC_MIGRATED_BALANCING, "balancing" },
	[MOVE_DEMOTION] = { METRIC_MIGRATED_DEMOTION, "demotion" },
	[MOVE_SYSCALL] = { METRIC_MIGRATED_SYSCALL, "syscall" },
	[MOVE_MBIND] = { METRIC_MIGRATED_MBIND, "mbind" },
	[MOVE_DAMON] = { METRIC_MIGRATED_DAMON, "DAMON" },
	[MOVE_OTHER] = { METRIC_MIGRATED_OTHER, "other" },
	[MOVE_COMPACTION] = { METRIC_COMPACTED, "compaction" },
	[MOVE_FAILED] = { METRIC_NOT_MIGRATED, "failed" },
	[MOVE_OWN_PROMOTED] = { METRIC_PROMOTED, "promoted" },
	[MOVE_OWN_DEMOTED] = { METRIC_DEMOTED, "demoted" },
};

static struct figure figure_over(const struct analysis *analysis, const struct snapshot *snapshot,
				 const struct span *span, const struct table *table)
{
	struct figure figure =
		model_figure(analysis, MODEL_TIERING, span->end_ns ? span : &snapshot->span);

	figure.cell = (struct cell){ table, .row = "the whole machine" };
	return figure;
}

/* Only the machine's row has its zeros: another may have moved the pages of a process. */
static void emit_row(const struct analysis *analysis, const struct figure *figure,
		     const struct span *span, const struct mover *mover, enum move first,
		     enum move end)
{
	uint64_t migrated = mover_pages(mover, first, MOVE_COMPACTION);

	if (migrated || !figure->scope)
		model_show_in(analysis, figure, "migrated", METRIC_MIGRATED, "pages",
			      pages_over(span, migrated));
	for (enum move move = first; move < end; move++)
		if (mover->pages[move] || !figure->scope)
			model_show_in(analysis, figure, kinds[move].column, kinds[move].metric,
				      "pages", pages_over(span, mover->pages[move]));
}

static bool has_watched_task(const struct snapshot *snapshot, const char *cgroup)
{
	for (size_t i = 0; i < snapshot->nr_tasks; i++)
		if (snapshot->tasks[i].flags & TASK_WATCHED &&
		    !g_strcmp0(snapshot->tasks[i].job.cgroup, cgroup))
			return true;
	return false;
}

/* One row for each process or job that has any of these counts. The list is to be freed. */
static struct movers group(const struct snapshot *snapshot, enum by_job by, enum move first,
			   enum move end)
{
	const struct movers *all = &snapshot->tiering.movers;
	struct movers groups = { 0 };

	for (size_t i = 0; i < all->nr; i++) {
		struct mover mover = all->list[i];

		if (!mover_pages(&mover, first, end))
			continue;
		if (by)
			mover.task = (struct task){ .flags = mover.task.flags & TASK_WATCHED };
		mover.task.job.cgroup = by & BY_CGROUP ? all->list[i].task.job.cgroup : NULL;
		mover.task.job.user = by & BY_USER ? all->list[i].task.job.user : NULL;
		*APPEND(groups.list, groups.nr) = mover;
	}
	movers_merge(&groups);
	return groups;
}

static size_t emit_groups(const struct analysis *analysis, const struct snapshot *snapshot,
			  struct figure figure, const struct span *span, enum move first,
			  enum move end)
{
	struct movers groups = group(snapshot, analysis->selection->by_job, first, end);
	char label[JOB_LABEL_MAX];

	for (size_t i = 0; i < groups.nr; i++) {
		const struct task *task = &groups.list[i].task;
		bool is_job = task->job.cgroup || task->job.user;
		bool watched = task->flags & TASK_WATCHED || !analysis->run->application ||
			       (first == MOVE_OWN_PROMOTED &&
				has_watched_task(snapshot, task->job.cgroup));

		figure.scope = watched ? SCOPE_PROCESS : SCOPE_NEIGHBOUR;
		figure.job = task->job;
		figure.pid = task->pid;
		figure.process = is_job ? NULL : *task->name ? task->name : "(other)";
		snprintf(label, sizeof(label), "%s (pid %d)", task->name, task->pid);
		figure.cell.row = is_job    ? job_label(&task->job, label) :
				  task->pid ? label :
					      figure.process;
		if (i == TABLE_ROWS_MAX)
			figure.cell.table = NULL;
		emit_row(analysis, &figure, span, &groups.list[i], first, end);
	}
	free(groups.list);
	return groups.nr;
}

static void emit_tiers(const struct analysis *analysis, const struct snapshot *snapshot)
{
	const struct tiering *tiering = &snapshot->tiering;
	struct figure figure = figure_over(analysis, snapshot, &tiering->span, &tier_table);

	for (enum move move = MOVE_OWN_PROMOTED; move < MOVES; move++)
		model_show_in(analysis, &figure, kinds[move].column, kinds[move].metric, "pages",
			      tiering_pages(tiering, move));
	if (analysis->selection->by_job == BY_CGROUP &&
	    !emit_groups(analysis, snapshot, figure, &tiering->span, MOVE_OWN_PROMOTED, MOVES) &&
	    tiering->promoted_pages + tiering->demoted_pages)
		model_finding(
			analysis, &figure,
			"Whose pages changed tier is not known: that takes Linux 6.12 and the "
			"memory controller of cgroup v2.");
}

static void emit_share(const struct analysis *unaudited, const struct snapshot *snapshot,
		       const struct figure *figure, struct value pages)
{
	struct audit audit FREED_BY(audit_end);
	const struct analysis *analysis = audit_begin(&audit, unaudited, snapshot);
	struct counts chas FREED_BY(counts_free) = counts_new(analysis->run);
	struct port_survey survey = { analysis, snapshot, &chas };
	struct figure counted = model_figure(analysis, MODEL_TIERING, &snapshot->span);
	struct value lines, share;

	audit_boxes(analysis, &chas, snapshot, UNIT_CHA, &RANGE_ALL);
	lines = value_add(tier_lines(&survey, &RANGE_ALL, PATH_LD),
			  tier_lines(&survey, &RANGE_ALL, PATH_ST));
	share = value_divide(model_rate(figure, value_times(pages, SMALL_PAGE_BYTES)),
			     model_bandwidth(&counted, lines));
	share = value_modelled(value_min(share, value_measured(1)),
			       "every page that moved is taken to have crossed CXL");
	model_emit(analysis, figure, METRIC_MIGRATION_SHARE, "fraction", share);
	if (value_known(share) && !value_reaches(share, 1))
		model_say(analysis, figure, (struct gist){ .place = PLACE_CXL, .value = &share },
			  "Moving pages made at most %.3g%% of CXL's traffic.",
			  100 * value_number(share));
}

static void emit_causes(const struct analysis *analysis, const struct snapshot *snapshot)
{
	const struct span *span = &snapshot->tiering.movers_span;
	struct figure figure = figure_over(analysis, snapshot, span, &cause_table);
	struct mover total = movers_total(&snapshot->tiering.movers);
	uint64_t migrated = mover_pages(&total, 0, MOVE_COMPACTION);

	if (!span->covered_ns) {
		model_show_in(analysis, &figure, "migrated", METRIC_MIGRATED, "pages",
			      value_unavailable("moves by cause were not read"));
		return;
	}
	emit_row(analysis, &figure, span, &total, 0, MOVE_OWN_PROMOTED);
	emit_groups(analysis, snapshot, figure, span, 0, MOVE_OWN_PROMOTED);
	/* A short snapshot's traffic says little of the second in which the pages moved. */
	if (migrated && 2 * snapshot->span.covered_ns >= span->covered_ns)
		emit_share(analysis, snapshot, &figure, pages_over(span, migrated));
}

void moves_emit(const struct analysis *analysis, const struct snapshot *snapshot)
{
	if (!snapshot->tiering.span.end_ns && !snapshot->tiering.movers_span.end_ns &&
	    (snapshot->span.covered_ns < UNREAD_SPAN_MIN_NS || !run_was_planned(analysis->run)))
		return;
	emit_tiers(analysis, snapshot);
	emit_causes(analysis, snapshot);
}
