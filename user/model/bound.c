// SPDX-License-Identifier: GPL-2.0
/*
 * On-core or off-core. The L1D and the L2 run on the core's clock, so only the stalls behind an L2
 * miss, or behind a prefetch that has not arrived, take the same time whatever that clock is.
 */
#include <stdio.h>

#include "base/memory.h"
#include "model/audit.h"
#include "model/stalls.h"
#include "model/subjects.h"

/* Shares of the cycles. Intel's top-down method flags memory stalls from the first on. */
#define MIXED_FROM 0.2
#define OFF_CORE_FROM 0.5
#define NEGLIGIBLE_SHARE 0.02
#define LOWER_CLOCK 0.8
#define BY_CLOCK "on-core time follows the clock"

enum {
	FINDINGS_MAX = 6
};

static const char *const verdict_columns[] = {
	"off-core", "on-core", "IPC", "divider", "at a 20% lower clock", NULL
};
static const char *const stall_columns[] = { "L1D", "L2", "LLC", "memory", "SB", "other", NULL };
static const char *const hit_columns[] = { "L1D", "L2", "LLC", NULL };
static const struct table verdict_table = {
	"Shares of the cycles, and the slowdown that a lower clock would bring", verdict_columns
};
static const struct table stall_table = { "Share of the cycles stalled, by what was awaited",
					  stall_columns };
static const struct table hit_table = { "Hit rates of loads", hit_columns };

struct judge {
	const struct analysis *analysis;
	unsigned int nr_findings;
};

/* One subject's figures. */
struct sheet {
	const struct analysis *analysis;
	const struct subject *subject;
	struct stalls stalls;
	struct figure figure;
};

static struct figure figure_in(const struct sheet *sheet, const struct table *table)
{
	struct figure figure = sheet->figure;

	if (!sheet->subject->minor)
		figure.cell = (struct cell){ table, .row = sheet->subject->label };
	return figure;
}

static struct value share_of(const struct sheet *sheet, struct value cycles)
{
	return value_share(cycles, sheet->stalls.cycles);
}

static enum place verdict_of(double off_core)
{
	if (off_core >= OFF_CORE_FROM)
		return PLACE_OFF_CORE;
	return off_core >= MIXED_FROM ? PLACE_MIXED : PLACE_ON_CORE;
}

static struct value off_core_of(const struct sheet *sheet)
{
	const struct stalls *stalls = &sheet->stalls;
	struct value late = stalls_on_late_prefetches(sheet->subject->counts, stalls, STALL_L2);
	struct value missed = share_of(sheet, stalls->l2_miss);

	if (value_known(late))
		return share_of(sheet, value_add(stalls->l2_miss, late));
	if (value_below(share_of(sheet, stalls_at(stalls, STALL_L2)), NEGLIGIBLE_SHARE))
		return missed;
	return value_with_caveats(missed, CAVEAT_PREFETCHES_ON_CORE);
}

static struct value on_core(struct value off_core)
{
	return value_excess(value_measured(1), off_core);
}

/* No counter tells how far a store went, so waits for stores are all taken to follow the clock. */
static struct value clock_slowdown(const struct sheet *sheet, struct value off_core)
{
	struct value slowdown =
		value_modelled(value_times(on_core(off_core), 1 / LOWER_CLOCK - 1), BY_CLOCK);

	if (value_reaches(share_of(sheet, sheet->stalls.stores), MIXED_FROM))
		return value_with_caveats(slowdown, CAVEAT_WAITS_ON_STORES);
	return slowdown;
}

static void emit_verdict(const struct sheet *sheet, struct value off_core)
{
	const struct analysis *analysis = sheet->analysis;
	const struct counts *core = sheet->subject->counts;
	struct figure figure = figure_in(sheet, &verdict_table);
	char row[sizeof(sheet->subject->label) + sizeof(": off-core")];

	if (value_known(off_core)) {
		snprintf(row, sizeof(row), "%s: %s", sheet->subject->label,
			 place_name(verdict_of(value_number(off_core))));
		figure.cell.row = row;
	}
	model_show_in(analysis, &figure, "off-core", METRIC_OFF_CORE_SHARE, "fraction", off_core);
	model_show_in(analysis, &figure, "on-core", METRIC_ON_CORE_SHARE, "fraction",
		      on_core(off_core));
	model_show_in(analysis, &figure, "IPC", METRIC_IPC, "ratio",
		      value_divide(sheet->stalls.instructions, sheet->stalls.cycles));
	model_show_in(analysis, &figure, "divider", METRIC_DIVIDER_SHARE, "fraction",
		      share_of(sheet, counts_quantity(core, Q_DIVIDER_CYCLES)));
	model_show_in(analysis, &figure, "at a 20% lower clock", METRIC_SLOWDOWN_AT_LOWER_CLOCK,
		      "fraction", clock_slowdown(sheet, off_core));
	figure.place = value_known(off_core) ? verdict_of(value_number(off_core)) : PLACE_NONE;
	model_emit(analysis, &figure, METRIC_VERDICT, "fraction", off_core);
}

static void emit_stalls(const struct sheet *sheet)
{
	static const enum place awaited[STALL_LEVELS] = {
		[STALL_SB] = PLACE_SB,	 [STALL_L1D] = PLACE_L1D,	[STALL_L2] = PLACE_L2,
		[STALL_LLC] = PLACE_LLC, [STALL_MEMORY] = PLACE_MEMORY,
	};
	const struct analysis *analysis = sheet->analysis;
	const struct counts *core = sheet->subject->counts;
	struct figure figure = figure_in(sheet, &stall_table);
	struct value memory = value_add(sheet->stalls.loads, sheet->stalls.stores);
	struct value all = counts_quantity(core, Q_STALLS);

	model_emit(analysis, &figure, METRIC_MEMORY_STALL_SHARE, "fraction",
		   share_of(sheet, memory));
	model_show_in(analysis, &figure, "other", METRIC_OTHER_STALL_SHARE, "fraction",
		      share_of(sheet, value_excess(all, memory)));
	for (enum stall_level level = 0; level < STALL_LEVELS; level++) {
		figure.place = awaited[level];
		model_show_in(analysis, &figure, place_name(figure.place), METRIC_STALL_SHARE,
			      "fraction", share_of(sheet, stalls_at(&sheet->stalls, level)));
	}
	figure.place = PLACE_L1D;
	model_emit(analysis, &figure, METRIC_MISS_PENDING_SHARE, "fraction",
		   share_of(sheet, counts_quantity(core, Q_L1D_MISS_CYCLES)));
	figure.place = PLACE_L2;
	model_emit(analysis, &figure, METRIC_MISS_PENDING_SHARE, "fraction",
		   share_of(sheet, counts_quantity(core, Q_L2_MISS_CYCLES)));
}

static void emit_hit_rate(const struct sheet *sheet, enum place place, enum quantity hit,
			  enum quantity miss)
{
	struct value hits = counts_quantity(sheet->subject->counts, hit);
	struct value misses = counts_quantity(sheet->subject->counts, miss);
	struct figure figure = figure_in(sheet, &hit_table);

	figure.place = place;
	model_show_in(sheet->analysis, &figure, place_name(figure.place), METRIC_HIT_RATE,
		      "fraction", value_share(hits, value_add(hits, misses)));
}

static void emit_hit_rates(const struct sheet *sheet)
{
	emit_hit_rate(sheet, PLACE_L1D, Q_CORE_SERVED(PATH_DRD, PLACE_L1D), Q_LOADS_MISSING_L1D);
	emit_hit_rate(sheet, PLACE_L2, Q_CORE_SERVED(PATH_DRD, PLACE_L2), Q_LOADS_MISSING_L2);
	emit_hit_rate(sheet, PLACE_LLC, Q_LOADS_HITTING_LLC, Q_LOADS_MISSING_LLC);
}

static void find_verdict(const struct sheet *sheet, struct value off_core)
{
	struct value stores = share_of(sheet, sheet->stalls.stores);
	struct value slowdown = clock_slowdown(sheet, off_core);
	const char *who = sheet->subject->label;
	enum place least = verdict_of(value_least(off_core)),
		   most = verdict_of(value_most(off_core));
	g_autofree char *verdict =
		least == most ? xstrdup(place_name(most)) :
				xasprintf("between %s and %s", place_name(least), place_name(most));
	char reason[REASON_MAX], caveat[128] = "";

	if (!value_known(off_core)) {
		model_finding(
			sheet->analysis, &sheet->figure, "What bounds %s is not known: %s.", who,
			value_is_zero(sheet->stalls.cycles) ? "it did not run" :
							      value_reason(&off_core, reason));
		return;
	}
	if (slowdown.caveats & CAVEAT_WAITS_ON_STORES)
		snprintf(caveat, sizeof(caveat),
			 ", or less: it also waits on stores for %.0f%% of its cycles",
			 100 * value_number(stores));
	model_say(
		sheet->analysis, &sheet->figure,
		(struct gist){ .value = &off_core, .unit = "fraction" },
		"The verdict on %s is %s: it waits for lines from beyond the L2 for %.1f%% of its cycles. "
		"At a 20%% lower clock it would take about %.0f%% longer%s.",
		who, verdict, 100 * value_number(off_core), 100 * value_number(slowdown), caveat);
}

static void judge_subject(const struct subject *subject, void *context)
{
	struct judge *judge = context;
	struct sheet sheet = { judge->analysis, subject, stalls_of(subject->counts),
			       model_figure(judge->analysis, MODEL_BOUND, &subject->counts->span) };
	struct value off_core = value_named(off_core_of(&sheet), "b");

	subject_claim(subject, &sheet.figure);
	sheet.figure.component = core_component(COMPONENT_CORE, &subject->cpus);
	emit_verdict(&sheet, off_core);
	emit_stalls(&sheet);
	emit_hit_rates(&sheet);
	if (subject_is_watched(subject) && !subject->minor &&
	    (value_known(off_core) || !judge->nr_findings) && judge->nr_findings++ < FINDINGS_MAX)
		find_verdict(&sheet, off_core);
}

static void bound_analyse(const struct analysis *unaudited, const struct snapshot *snapshot)
{
	struct audit audit FREED_BY(audit_end);
	struct judge judge = { .analysis = audit_begin(&audit, unaudited, snapshot) };
	struct figure about = model_figure(unaudited, MODEL_BOUND, &snapshot->span);

	subjects_visit(judge.analysis, snapshot, judge_subject, &judge);
	if (!stages_chosen(unaudited, CORE_STAGES))
		model_finding(unaudited, &about,
			      "Stalls are counted on the cores, which --pmu leaves out.");
}

static bool bound_recorded(const struct run *run)
{
	return quantity_reach(run, Q_STALLS_L2_MISS) == REACH_COUNTED;
}

static const struct view view = {
	.summary = "Say whether the core or what lies beyond it holds each process back",
	.example = "pfnl bound --app gups --every 10",
	.recorded = bound_recorded,
};

const struct model model_bound = { .id = MODEL_BOUND, .view = &view, .analyse = bound_analyse };
