// SPDX-License-Identifier: GPL-2.0
#include "model/compare/cohort.h"

#include <stdlib.h>

#include "base/shell.h"
#include "model/subjects.h"

struct listener {
	struct sink sink;
	struct value cxl_share, latency, slowdown;
};

static void take_figure(struct sink *sink, const struct figure *figure)
{
	struct listener *listener = container_of(sink, struct listener, sink);

	if (figure->scope != SCOPE_APPLICATION && figure->scope != SCOPE_MACHINE)
		return;
	if (figure->metric == METRIC_CXL_SHARE)
		listener->cxl_share = figure->value;
	if (figure->metric == METRIC_CORE_LATENCY)
		listener->latency = figure->value;
	if (figure->metric == METRIC_SLOWDOWN && figure->headline)
		listener->slowdown = figure->value;
}

static void ignore_finding(struct sink *sink, const struct finding *finding)
{
	(void)sink;
	(void)finding;
}

static bool counted_in_one_range(const struct analysis *analysis)
{
	struct range cpus;
	size_t at = 0;

	next_counted_cpus(analysis, &at, &cpus);
	return !next_counted_cpus(analysis, &at, &cpus);
}

static void add_estimates(struct estimates *estimates, const struct run *run,
			  const struct snapshot *sum)
{
	struct component cores = { CORE_STAGES, RANGE_ALL };
	struct selection all = { .paths = ALL_PATHS, .components = &cores, .nr_components = 1 };
	struct value none = value_unavailable("the run has no counts of the cores");
	struct listener heard = { { take_figure, ignore_finding }, none, none, none };
	struct analysis analysis = { run, &all, .sink = &heard.sink };

	if (counted_in_one_range(&analysis))
		model_esti.analyse(&analysis, sum);
	else
		heard.cxl_share = heard.latency = heard.slowdown = value_unavailable(
			"the run counted several ranges of CPUs; pfnl esti gives each one's");
	repeats_add(&estimates->cxl_share, heard.cxl_share);
	repeats_add(&estimates->latency, heard.latency);
	repeats_add(&estimates->slowdown, heard.slowdown);
	repeats_add(&estimates->margin,
		    heard.slowdown.ranged ?
			    value_measured(heard.slowdown.high - value_number(heard.slowdown)) :
			    value_unavailable("its method has no range"));
}

int run_exit_status(const struct run *run)
{
	return (int)strtol(run_fact(run, "exit_status") ?: "0", NULL, 10);
}

enum outcome run_outcome(const struct run *run)
{
	if (exit_status_is_failure(run_exit_status(run)))
		return OUTCOME_FAILED;
	if (!g_strcmp0(run_fact(run, FACT_STATE), STATE_CUT_OFF))
		return OUTCOME_CUT_OFF;
	return run_exit_status(run) > 0 ? OUTCOME_INTERRUPTED : OUTCOME_FINISHED;
}

static void start_again(struct cohort *cohort, const struct cohort *baseline)
{
	for (size_t i = 0; i < cohort->nr_members; i++)
		*APPEND(cohort->left_out, cohort->nr_left_out) = cohort->members[i];
	cohort->nr_members = 0;
	cohort->estimates = (struct estimates){ 0 };
	cohort->side = baseline ? SIDE_B : SIDE_A;
	comparison_free(&cohort->comparison);
	cohort->comparison =
		baseline ? comparison_copy(&baseline->comparison) : (struct comparison){ 0 };
}

/* Only the runs with the best outcome are kept: a user may have ended each with Ctrl-C. */
void cohort_add(struct cohort *cohort, const struct cohort *baseline, const struct run *run,
		const struct snapshot *sum, enum by_job by)
{
	struct member member = { run, sum->span };
	enum outcome best = cohort->nr_members ? run_outcome(cohort->members->run) : OUTCOMES;

	if (run_outcome(run) > best) {
		*APPEND(cohort->left_out, cohort->nr_left_out) = member;
		return;
	}
	if (run_outcome(run) < best)
		start_again(cohort, baseline);
	*APPEND(cohort->members, cohort->nr_members) = member;
	comparison_add(&cohort->comparison, cohort->side, run, sum, by);
	add_estimates(&cohort->estimates, run, sum);
}

void cohort_free(struct cohort *cohort)
{
	comparison_free(&cohort->comparison);
	free(cohort->members);
	free(cohort->left_out);
}
