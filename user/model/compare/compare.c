// SPDX-License-Identifier: GPL-2.0
/* The split of the slowdown is Spa's, from Liu et al., ASPLOS 2025. */
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "model/compare/contender.h"

/* Groups whose mean instruction counts differ by more did not do the same work. */
#define SAME_WORK 0.05
/* Runs of a fixed length have the same cycles, and show a slowdown only as less work. */
#define SAME_CYCLES 0.0025
#define OTHER_WORK 0.01

static const struct table slowdown_table = { "The slowdown in detail", NULL };
static const struct table part_table = { "The slowdown, by what the core waited for", NULL };
static const struct table run_table = { "Means over the runs, and their standard deviations",
					NULL };

struct sheet {
	const struct analysis *analysis;
	const struct contender *contender;
	struct figure figure;
	const char *label;
	bool per_instruction;
	bool among_others; /* the application has several busy programs */
};

static void emit(const struct sheet *sheet, const struct table *table, const char *column,
		 enum metric metric, const char *unit, struct value value)
{
	struct figure figure = sheet->figure;

	figure.cell.table = sheet->contender->major || !figure.process ? table : NULL;
	figure.cell.column = column;
	if (value_known(value))
		value.method = "measured";
	model_show(sheet->analysis, &figure, metric, unit, value);
}

/* How much a reading grew from A to B, as a share of another of A's. */
static struct value growth(const struct contender *c, enum reading reading, enum reading base,
			   bool per_instruction)
{
	struct value a = contender_mean(c, SIDE_A, reading, per_instruction);
	struct value b = contender_mean(c, SIDE_B, reading, per_instruction);

	return value_divide(value_subtract(b, a), contender_mean(c, SIDE_A, base, per_instruction));
}

static struct value part(const struct contender *c, enum reading reading, bool per_instruction)
{
	return growth(c, reading, READING_CYCLES, per_instruction);
}

static struct value add_if_known(struct value sum, struct value term)
{
	return value_known(term) ? value_add(sum, term) : sum;
}

/* Cycles in which only a port or two had work, or a serialising instruction held up the rest. */
static struct value core_part(const struct contender *c, bool per_instruction)
{
	return add_if_known(value_add(part(c, READING_ONE_PORT, per_instruction),
				      part(c, READING_TWO_PORTS, per_instruction)),
			    part(c, READING_SCOREBOARD, per_instruction));
}

/* The slowdown that stalls explain: the widest count of load stalls known, plus the other parts. */
static struct value explained(const struct contender *c, bool per_instruction)
{
	struct value sum = part(c, READING_LOADS, per_instruction);

	sum = value_or(sum, part(c, READING_L1D_MISS, per_instruction));
	sum = value_or(sum, part(c, READING_L2_MISS, per_instruction));
	sum = value_or(sum, part(c, (enum reading)STALL_MEMORY, per_instruction));
	sum = add_if_known(sum, part(c, (enum reading)STALL_SB, per_instruction));
	return add_if_known(sum, core_part(c, per_instruction));
}

/* A program that some run lacks has nothing to be paired with. */
static bool is_in_every_run(const struct comparison *comparison, const struct contender *c)
{
	return c->nr_samples[SIDE_A] == comparison->nr_runs[SIDE_A] &&
	       c->nr_samples[SIDE_B] == comparison->nr_runs[SIDE_B];
}

bool comparison_has_fixed_time(const struct comparison *comparison)
{
	const struct contender *total = comparison->contenders;
	struct value work = growth(total, READING_INSTRUCTIONS, READING_INSTRUCTIONS, false);

	return fabs(value_number(work)) > OTHER_WORK &&
	       fabs(value_number(part(total, READING_CYCLES, false))) < SAME_CYCLES;
}

bool comparison_has_same_work(const struct comparison *comparison)
{
	const struct contender *total = comparison->contenders;
	double all = value_number(contender_mean(total, SIDE_A, READING_CYCLES, false));

	for (const struct contender *c = total; c < total + comparison->nr_contenders; c++) {
		struct value change;

		if (!is_in_every_run(comparison, c) ||
		    value_below(contender_mean(c, SIDE_A, READING_CYCLES, false), SAME_WORK * all))
			continue;
		change = growth(c, READING_INSTRUCTIONS, READING_INSTRUCTIONS, false);
		if (!value_known(change) || fabs(value_number(change)) > SAME_WORK)
			return false;
	}
	return true;
}

static struct value slowdown_of(const struct contender *c, bool per_instruction)
{
	struct repeats a = contender_repeats(c, SIDE_A, READING_CYCLES, per_instruction);
	struct repeats b = contender_repeats(c, SIDE_B, READING_CYCLES, per_instruction);
	struct value slowdown = part(c, READING_CYCLES, per_instruction);
	double ratio = 1 + value_number(slowdown), margin = repeats_ratio_margin(&a, &b);

	if (value_known(slowdown))
		slowdown.method = "measured";
	if (a.nr + b.nr == SIDES)
		return slowdown;
	return value_with_range(slowdown, ratio * exp(-margin) - 1, ratio * exp(margin) - 1);
}

struct value comparison_slowdown(const struct comparison *comparison, bool per_instruction)
{
	return slowdown_of(comparison->contenders, per_instruction);
}

/* The slowdown's standard deviation, to first order. A side with only one run is left out. */
static struct value slowdown_spread(const struct sheet *sheet, struct value slowdown)
{
	struct value relative[SIDES];

	for (enum side side = 0; side < SIDES; side++)
		relative[side] =
			value_divide(contender_spread(sheet->contender, side, READING_CYCLES,
						      sheet->per_instruction),
				     contender_mean(sheet->contender, side, READING_CYCLES,
						    sheet->per_instruction));
	if (!value_known(relative[SIDE_A]) || !value_known(relative[SIDE_B]))
		return value_multiply(value_add(slowdown, value_measured(1)),
				      value_or(relative[SIDE_A], relative[SIDE_B]));
	return value_from((1 + value_number(slowdown)) * hypot(value_number(relative[SIDE_A]),
							       value_number(relative[SIDE_B])),
			  relative[SIDE_A], relative[SIDE_B]);
}

static bool has_repeats(const struct contender *c)
{
	return c->nr_samples[SIDE_A] > 1 || c->nr_samples[SIDE_B] > 1 ||
	       value_known(value_or(contender_spread(c, SIDE_A, READING_CYCLES, false),
				    contender_spread(c, SIDE_B, READING_CYCLES, false)));
}

static void find_slowdown(const struct sheet *sheet)
{
	const struct figure *about = &sheet->figure;
	struct value slowdown = slowdown_of(sheet->contender, sheet->per_instruction);
	struct value stalls = explained(sheet->contender, sheet->per_instruction);
	struct gist gist = { about->process ? TOPIC_DETAIL : TOPIC_COST, value_number(slowdown),
			     .value = &slowdown };
	char reason[REASON_MAX], range[64] = "", explanation[64] = "";

	if (!value_known(slowdown)) {
		model_say(sheet->analysis, about, gist,
			  "The slowdown of %s in %s is not known: %s.", sheet->label, about->series,
			  value_reason(&slowdown, reason));
		return;
	}
	if (slowdown.ranged)
		snprintf(range, sizeof(range), " (%+.1f%% to %+.1f%%)", 100 * slowdown.low,
			 100 * slowdown.high);
	else if (value_known(slowdown_spread(sheet, slowdown)))
		snprintf(range, sizeof(range), " (+- %.1f points, by perf's repeats)",
			 100 * value_number(slowdown_spread(sheet, slowdown)));
	if (value_known(stalls))
		snprintf(explanation, sizeof(explanation), "; stalls explain %+.1f%%",
			 100 * value_number(stalls));
	model_say(sheet->analysis, about, gist, "In %s, %s took %.1f%% %s cycles%s than in %s%s%s.",
		  about->series, sheet->label, 100 * fabs(value_number(slowdown)),
		  value_number(slowdown) < 0 ? "fewer" : "more",
		  sheet->per_instruction ? " per instruction" : "", about->versus, range,
		  explanation);
}

static void emit_slowdown(struct sheet *sheet)
{
	const struct contender *c = sheet->contender;
	const struct table *table = &slowdown_table;
	struct value slowdown = slowdown_of(c, sheet->per_instruction);
	struct value stalls = explained(c, sheet->per_instruction);

	/* The application's is in the study's own table. */
	if (sheet->figure.process)
		emit(sheet, table, "slowdown", METRIC_SLOWDOWN, "fraction", slowdown);
	if (has_repeats(c))
		emit(sheet, table, "spread", METRIC_SLOWDOWN_SPREAD, "fraction",
		     slowdown_spread(sheet, slowdown));
	emit(sheet, table, "explained by stalls", METRIC_EXPLAINED_SLOWDOWN, "fraction", stalls);
	emit(sheet, NULL, NULL, METRIC_PER_INSTRUCTION, "flag",
	     value_from(sheet->per_instruction, slowdown, slowdown));
	if (!sheet->figure.process)
		emit(sheet, table, "elapsed time", METRIC_SECONDS_CHANGE, "fraction",
		     growth(c, READING_SECONDS, READING_SECONDS, false));
	emit(sheet, table, "total cycles", METRIC_CYCLES_CHANGE, "fraction",
	     part(c, READING_CYCLES, false));
	emit(sheet, NULL, NULL, METRIC_EXPLAINED_CYCLES_CHANGE, "fraction", explained(c, false));
	emit(sheet, table, "instructions", METRIC_INSTRUCTIONS_CHANGE, "fraction",
	     growth(c, READING_INSTRUCTIONS, READING_INSTRUCTIONS, false));
	if (c->major && sheet->figure.process && sheet->among_others)
		find_slowdown(sheet);
}

static void emit_parts(struct sheet *sheet)
{
	static const enum component_kind awaited[STALL_LEVELS] = {
		[STALL_SB] = COMPONENT_SB,	   [STALL_L1D] = COMPONENT_L1D,
		[STALL_L2] = COMPONENT_L2,	   [STALL_LLC] = COMPONENT_LLC,
		[STALL_MEMORY] = COMPONENT_MEMORY,
	};
	const struct contender *c = sheet->contender;
	struct value slowdown = part(c, READING_CYCLES, sheet->per_instruction);
	struct value stalls = explained(c, sheet->per_instruction);
	struct value largest = value_measured(0), missing = largest;
	bool gain = value_below(slowdown, 0);
	const char *culprit = NULL;
	char reason[REASON_MAX];

	for (enum stall_level level = 0; level <= STALL_LEVELS; level++) {
		bool core = level == STALL_LEVELS;
		struct value value = core ? core_part(c, sheet->per_instruction) :
					    part(c, (enum reading)level, sheet->per_instruction);
		enum component_kind kind = core ? COMPONENT_CORE : awaited[level];

		sheet->figure.component = core_component(kind, &RANGE_ALL);
		emit(sheet, &part_table, component_kind_name(kind), METRIC_SLOWDOWN_PART,
		     "fraction", value);
		if (!value_known(value) && value_known(missing))
			missing = value;
		if (gain ? value_below(value, value_number(largest)) :
			   value_above(value, value_number(largest))) {
			largest = value;
			culprit = component_kind_name(kind);
		}
	}
	sheet->figure.component = NO_COMPONENT;
	emit(sheet, &part_table, "unexplained", METRIC_UNEXPLAINED_SLOWDOWN, "fraction",
	     value_subtract(slowdown, stalls));
	if (sheet->figure.process)
		return;
	if (culprit)
		model_say(sheet->analysis, &sheet->figure,
			  (struct gist){ .cost = value_number(largest),
					 .value = &largest,
					 .unit = "fraction" },
			  "In %s, the largest part is %s, with %.1f points.", sheet->figure.series,
			  culprit, 100 * value_number(largest));
	else if (value_known(stalls))
		model_finding(sheet->analysis, &sheet->figure, "In %s, no stalls %s.",
			      sheet->figure.series, gain ? "shrank" : "grew");
	if (!value_known(missing))
		model_finding(sheet->analysis, &sheet->figure, "In %s, parts are missing: %s.",
			      sheet->figure.series, value_reason(&missing, reason));
}

static void emit_runs(struct sheet *sheet)
{
	static const struct {
		enum reading reading;
		const char *name, *unit;
		enum metric mean[SIDES], spread[SIDES];
	} columns[] = { { READING_SECONDS,
			  "seconds",
			  "s",
			  { METRIC_SECONDS_A, METRIC_SECONDS_B },
			  { METRIC_SECONDS_A_SPREAD, METRIC_SECONDS_B_SPREAD } },
			{ READING_CYCLES,
			  "cycles",
			  "cycles",
			  { METRIC_CYCLES_A, METRIC_CYCLES_B },
			  { METRIC_CYCLES_A_SPREAD, METRIC_CYCLES_B_SPREAD } },
			{ READING_INSTRUCTIONS,
			  "instructions",
			  "instructions",
			  { METRIC_INSTRUCTIONS_A, METRIC_INSTRUCTIONS_B },
			  { METRIC_INSTRUCTIONS_A_SPREAD, METRIC_INSTRUCTIONS_B_SPREAD } } };
	const struct contender *c = sheet->contender;
	char column[48];

	if (sheet->figure.process)
		return;
	for (enum side side = 0; side < SIDES; side++) {
		sheet->figure.cell.row =
			side == SIDE_A ? sheet->figure.versus : sheet->figure.series;
		emit(sheet, &run_table, "runs", side == SIDE_A ? METRIC_RUNS_A : METRIC_RUNS_B,
		     "runs", value_measured((double)c->nr_samples[side]));
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
			emit(sheet, &run_table, columns[i].name, columns[i].mean[side],
			     columns[i].unit, contender_mean(c, side, columns[i].reading, false));
			if (!has_repeats(c))
				continue;
			snprintf(column, sizeof(column), "spread of %s", columns[i].name);
			emit(sheet, &run_table, column, columns[i].spread[side], columns[i].unit,
			     contender_spread(c, side, columns[i].reading, false));
		}
	}
}

static struct sheet sheet_of(const struct contender *c, const struct analysis *analysis,
			     const struct figure *about, bool per_instruction)
{
	struct sheet sheet = { analysis, c, *about, c->name, per_instruction, false };

	if (!*c->name)
		sheet.label =
			c->scope == SCOPE_MACHINE ? run_extent(analysis->run) : "the application";
	sheet.figure.scope = c->scope;
	sheet.figure.process = *c->name ? c->name : NULL;
	sheet.figure.job = c->job;
	sheet.figure.cell = (struct cell){ .heading = about->series, .row = sheet.label };
	return sheet;
}

void comparison_find(const struct comparison *comparison, const struct analysis *analysis,
		     const struct figure *about, bool per_instruction)
{
	struct sheet sheet = sheet_of(comparison->contenders, analysis, about, per_instruction);

	find_slowdown(&sheet);
}

void comparison_emit(const struct comparison *comparison, const struct analysis *analysis,
		     const struct figure *about, bool per_instruction)
{
	static void (*const tables[])(struct sheet *) = { emit_slowdown, emit_parts, emit_runs };
	const struct contender *first = comparison->contenders,
			       *end = first + comparison->nr_contenders;
	size_t nr_busy = 0;

	for (const struct contender *c = first + 1; c < end; c++)
		nr_busy += c->major;
	for (size_t t = 0; t < ARRAY_SIZE(tables); t++) {
		for (const struct contender *c = first; c < end; c++) {
			struct sheet sheet = sheet_of(c, analysis, about, per_instruction);

			sheet.among_others = nr_busy > 1;
			if (is_in_every_run(comparison, c))
				tables[t](&sheet);
		}
	}
}
