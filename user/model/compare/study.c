// SPDX-License-Identifier: GPL-2.0
#include "model/compare/study.h"

#include <glib.h>
#include <math.h>

#include "data/disclosure.h"
#include "data/tiering/settings.h"
#include "model/compare/cohort.h"
#include "model/compare/contender.h"

static const char *const columns[] = { "runs",		 "cycles",  "cycles per instruction",
				       "reads from CXL", "latency", "slowdown",
				       "estimated",	 NULL };
static const struct table study_table = { "Each group, and its slowdown against the first",
					  columns };
static const struct table repeat_table = { "Each run, and its slowdown against the first group",
					   columns };

static const struct gist doubt = { .topic = TOPIC_DOUBT };

/* One group's rows. */
struct sheet {
	struct analysis analysis;
	const struct cohort *cohort, *baseline;
	struct figure figure;
	bool per_instruction;
};

void study_begin_group(struct study *study, const char *name)
{
	*APPEND(study->cohorts, study->nr_cohorts) = (struct cohort){ .name = name };
}

void study_add(struct study *study, const struct run *run, const struct snapshot *sum)
{
	struct cohort *cohort = &study->cohorts[study->nr_cohorts - 1];

	/* A run can be asked for by its command line, which may hold a password. */
	if (!g_strcmp0(cohort->name, run->application))
		cohort->name = run->name;
	cohort_add(cohort, cohort == study->cohorts ? NULL : study->cohorts, run, sum, study->by);
}

void study_free(struct study *study)
{
	for (size_t i = 0; i < study->nr_cohorts; i++)
		cohort_free(&study->cohorts[i]);
	free(study->cohorts);
	free(study->heading.name);
	free(study->heading.facts);
}

static struct figure figure_of(const struct sheet *sheet, const struct member *member)
{
	struct figure figure =
		figure_new(member->run, MODEL_COMPARE, member->span.start_ns, member->span.end_ns);

	figure.scope = sheet->cohort->comparison.contenders->scope;
	figure.series = sheet->cohort->name;
	figure.versus = sheet->baseline->name;
	return figure;
}

static struct value mean_with_range(const struct repeats *repeats, double most)
{
	struct value mean = repeats_mean(repeats);
	double number = value_number(mean), margin = repeats_margin(repeats);

	if (repeats->nr < 2)
		return mean;
	return value_with_range(mean, fmax(number - margin, 0), fmin(number + margin, most));
}

static void show_cycles(const struct sheet *sheet, const struct figure *figure, enum metric total,
			enum metric per_instruction, struct value cycles)
{
	if (sheet->per_instruction)
		model_show_in(&sheet->analysis, figure, "cycles per instruction", per_instruction,
			      "cycles/instruction", cycles);
	else
		model_show_in(&sheet->analysis, figure, "cycles", total, "cycles", cycles);
}

/* The reach of an estimate's range, from its method and from its repeats, as a share of the time. */
static struct value doubt_of(const struct estimates *estimates)
{
	struct value method = repeats_mean(&estimates->margin);

	return value_from(hypot(value_number(method), repeats_margin(&estimates->slowdown)) /
				  (1 + value_number(repeats_mean(&estimates->slowdown))),
			  method, method);
}

/* Each estimate is against DRAM alone, where the baseline need not have been. */
static struct value estimated_slowdown(const struct estimates *own, const struct estimates *base)
{
	struct value one = value_measured(1), ours = doubt_of(own), theirs = doubt_of(base);
	struct value ratio = value_divide(value_add(repeats_mean(&own->slowdown), one),
					  value_add(repeats_mean(&base->slowdown), one));
	struct value slowdown = value_subtract(ratio, one);
	double margin = value_number(ratio) * hypot(value_number(ours), value_number(theirs));

	if (!value_known(ours) || !value_known(theirs))
		return slowdown;
	return value_with_range(slowdown, value_number(slowdown) - margin,
				value_number(slowdown) + margin);
}

static void emit_group(const struct sheet *sheet)
{
	const struct cohort *cohort = sheet->cohort;
	const struct analysis *analysis = &sheet->analysis;
	struct repeats cycles = contender_repeats(cohort->comparison.contenders, cohort->side,
						  READING_CYCLES, sheet->per_instruction);
	struct figure figure = sheet->figure;

	figure.cell = (struct cell){ &study_table, .row = cohort->name };
	model_show_in(analysis, &figure, "runs", METRIC_RUNS, "runs",
		      value_measured((double)cohort->nr_members));
	show_cycles(sheet, &figure, METRIC_CYCLES, METRIC_CPI, mean_with_range(&cycles, INFINITY));
	model_show_in(analysis, &figure, "reads from CXL", METRIC_CXL_SHARE, "fraction",
		      mean_with_range(&cohort->estimates.cxl_share, 1));
	model_show_in(analysis, &figure, "latency", METRIC_CORE_LATENCY, "ns",
		      mean_with_range(&cohort->estimates.latency, INFINITY));
	if (cohort == sheet->baseline)
		return;
	model_show_in(analysis, &figure, "slowdown", METRIC_SLOWDOWN, "fraction",
		      comparison_slowdown(&cohort->comparison, sheet->per_instruction));
	model_show_in(analysis, &figure, "estimated", METRIC_ESTIMATED_SLOWDOWN, "fraction",
		      estimated_slowdown(&cohort->estimates, &sheet->baseline->estimates));
}

static void emit_repeats(const struct sheet *sheet)
{
	const struct cohort *cohort = sheet->cohort;
	const struct contender *total = cohort->comparison.contenders;
	struct value usual = contender_mean(total, SIDE_A, READING_CYCLES, sheet->per_instruction);

	/* A run has a slowdown only if its group has: they are compared on the same terms. */
	if (cohort != sheet->baseline)
		usual = value_from(
			value_number(usual), usual,
			comparison_slowdown(&cohort->comparison, sheet->per_instruction));
	for (size_t i = 0; i < cohort->nr_members; i++) {
		struct figure figure = figure_of(sheet, &cohort->members[i]);
		struct value cycles = contender_observed(&total->samples[cohort->side][i],
							 READING_CYCLES, sheet->per_instruction);

		figure.cell = (struct cell){ &repeat_table, cohort->name, figure.run->name, NULL };
		show_cycles(sheet, &figure, METRIC_RUN_CYCLES, METRIC_RUN_CPI, cycles);
		model_show_in(&sheet->analysis, &figure, "slowdown", METRIC_RUN_SLOWDOWN,
			      "fraction",
			      value_subtract(value_divide(cycles, usual), value_measured(1)));
	}
}

/* Free the result. */
static char *how_it_ended(const struct run *run)
{
	if (run_outcome(run) == OUTCOME_CUT_OFF)
		return xstrdup("it was cut off");
	return xasprintf("its command %s, with exit status %d",
			 run_outcome(run) == OUTCOME_FAILED ? "failed" : "was interrupted",
			 run_exit_status(run));
}

static void find_failures(const struct sheet *sheet)
{
	const struct cohort *cohort = sheet->cohort;
	const struct run *first = cohort->members->run;
	g_autofree char *of_first = how_it_ended(first);

	for (const struct member *m = cohort->left_out; m < cohort->left_out + cohort->nr_left_out;
	     m++) {
		g_autofree char *how = how_it_ended(m->run);

		model_say(&sheet->analysis, &sheet->figure, doubt, "Run %s is left out of %s: %s.",
			  m->run->name, cohort->name, how);
	}
	if (run_outcome(first) != OUTCOME_FINISHED)
		model_say(&sheet->analysis, &sheet->figure, doubt,
			  "No run of %s finished. %s is used, though %s.", cohort->name,
			  first->name, of_first);
}

static char *program_of(const struct run *run)
{
	struct run bare = *run;
	g_autofree char *program = NULL;

	bare.with_arguments = false;
	program = disclosed_application(&bare);
	/* A process's number says nothing of its program. */
	if (!program || strstr(program, "pid ") || strstr(program, " id '"))
		return NULL;
	return g_path_get_basename(program);
}

static void find_differences(const struct sheet *sheet)
{
	const struct run *first = sheet->baseline->members->run;
	const struct cohort *cohort = sheet->cohort;
	g_autofree char *usual = program_of(first);

	for (const struct member *m = cohort->members; m < cohort->members + cohort->nr_members;
	     m++) {
		g_autofree char *program = program_of(m->run);

		if (usual && program && strcmp(usual, program) != 0)
			model_say(
				&sheet->analysis, &sheet->figure, doubt,
				"These may be different programs: run %s of %s watched %s, but run %s watched %s.",
				m->run->name, cohort->name, program, first->name, usual);
		if (runs_differ_in_processor(m->run, first))
			model_say(&sheet->analysis, &sheet->figure, doubt,
				  "The processors differ: run %s is from %s, but run %s from %s.",
				  m->run->name, run_processor(m->run), first->name,
				  run_processor(first));
		if (!first->application && strcmp(run_extent(m->run), run_extent(first)) != 0)
			model_say(&sheet->analysis, &sheet->figure, doubt,
				  "Run %s counted %s, but run %s counted %s.", m->run->name,
				  run_extent(m->run), first->name, run_extent(first));
		if (run_counted_part(m->run))
			model_say(&sheet->analysis, &sheet->figure, doubt, "Run %s was counted %s.",
				  m->run->name, run_counted_part(m->run));
	}
}

/* Each is told once for a group, by the first run that differs from the baseline's first. */
static void find_settings(const struct sheet *sheet)
{
	const struct run *first = sheet->baseline->members->run;
	const struct cohort *cohort = sheet->cohort;

	for (const struct tiering_setting *setting = tiering_settings; setting->key; setting++) {
		const char *usual = run_fact(first, setting->key);

		for (size_t i = 0; usual && i < cohort->nr_members; i++) {
			const struct run *run = cohort->members[i].run;
			const char *own = run_fact(run, setting->key);

			if (!own || !strcmp(own, usual))
				continue;
			/* Between groups it may be what is studied. Within one it is a mistake. */
			model_say(&sheet->analysis, &sheet->figure,
				  (struct gist){ .topic = i ? TOPIC_DOUBT : TOPIC_COST },
				  "The setting %s is %s in run %s, but %s in run %s.", setting->key,
				  own, run->name, usual, first->name);
			break;
		}
	}
}

static void emit_details(const struct sheet *sheet)
{
	if (sheet->cohort != sheet->baseline)
		comparison_emit(&sheet->cohort->comparison, &sheet->analysis, &sheet->figure,
				sheet->per_instruction);
}

static void find_answer(const struct sheet *sheet)
{
	if (sheet->cohort != sheet->baseline)
		comparison_find(&sheet->cohort->comparison, &sheet->analysis, &sheet->figure,
				sheet->per_instruction);
}

static bool did_the_same_work(const struct study *study)
{
	bool fixed_time = study->nr_cohorts > 1;

	for (size_t i = 1; i < study->nr_cohorts; i++) {
		if (!comparison_has_same_work(&study->cohorts[i].comparison))
			return false;
		fixed_time &= comparison_has_fixed_time(&study->cohorts[i].comparison);
	}
	return !fixed_time;
}

/* Outputs are headed by a run: this one is the baseline's first, under the study's name. */
static void make_heading(struct study *study)
{
	const struct run *first = study->cohorts->members->run;
	GString *name = g_string_new(NULL);
	struct run *heading = &study->heading;

	for (size_t i = 1; i < study->nr_cohorts; i++)
		g_string_append_printf(name, "%s%s", i > 1 ? ", " : "", study->cohorts[i].name);
	g_string_append_printf(name, " against %s", study->cohorts->name);
	*heading = *first;
	heading->name = g_string_free(name, false);
	heading->facts = NULL;
	heading->nr_facts = 0;
	*APPEND(heading->facts, heading->nr_facts) =
		(struct fact){ "these facts are of", first->name };
	for (size_t i = 0; i < first->nr_facts; i++)
		*APPEND(heading->facts, heading->nr_facts) = first->facts[i];
}

/* Findings are the study's, and figures are those of their group's first run. */
static void for_each_group(const struct study *study, struct sheet *sheet,
			   void (*step)(const struct sheet *), bool findings)
{
	for (size_t i = 0; i < study->nr_cohorts; i++) {
		sheet->cohort = &study->cohorts[i];
		sheet->analysis.run = sheet->cohort->members->run;
		sheet->figure = figure_of(sheet, sheet->cohort->members);
		if (findings)
			sheet->figure.run = &study->heading;
		step(sheet);
	}
}

void study_emit(struct study *study, enum basis basis, struct sink *sink)
{
	struct sheet sheet = {
		.analysis.sink = sink,
		.baseline = study->cohorts,
		.per_instruction = basis ? basis == BASIS_INSTRUCTION : !did_the_same_work(study),
	};

	make_heading(study);
	for_each_group(study, &sheet, find_failures, true);
	for_each_group(study, &sheet, find_differences, true);
	for_each_group(study, &sheet, find_answer, true);
	for_each_group(study, &sheet, find_settings, true);
	for_each_group(study, &sheet, emit_group, false);
	for_each_group(study, &sheet, emit_repeats, false);
	for_each_group(study, &sheet, emit_details, false);
	sheet.figure.run = &study->heading;
	model_finding(
		&sheet.analysis, &sheet.figure, "Every slowdown is in %s%s.",
		sheet.per_instruction ? "cycles per instruction" : "total cycles",
		!basis && sheet.per_instruction ?
			", since the groups may not have done the same work; --per total overrides that" :
			"");
}
