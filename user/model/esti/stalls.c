// SPDX-License-Identifier: GPL-2.0
/* PFEstimator's second view: the core's stall cycles that the slow tier causes. */
#include <glib.h>
#include <stdio.h>

#include "base/memory.h"
#include "model/esti/stall_share.h"
#include "model/esti/esti.h"
#include "model/esti/whatif.h"

/* A subject with less of its cycles stalled by the slow tier gets no rows of its own. */
#define SHOWN_SHARE_MIN 0.001

/* A smaller slowdown is not worth moving memory for. */
#define ADVISED_SLOWDOWN_MIN 0.05

static const char *const stage_columns[] = { "in all", "SB",	    "L2",    "LLC",
					     "CHA",    DEVICE_NAME, "(LFB)", NULL };
static const struct table slowdown_table = { "Slowdown against a run on DRAM alone", NULL };
static const struct table stall_table = {
	"Share of cycles stalled by CXL, by the stage that was awaited; brackets overlap the rest",
	stage_columns
};

struct estimator {
	const struct scene *scene;
	size_t nr_visited, nr_processes; /* totals so far; the major processes of the latest */
	size_t nr_findings;

	double slowdown, lost_cycles; /* of the latest total that has a finding */
	double most_lost;
	char loser[sizeof(((struct subject *)0)->label)]; /* who is best moved to DRAM */
};

/* One subject's rows. */
struct sheet {
	const struct analysis *analysis;
	const struct subject *subject;
	struct stall_share stalled;
	struct figure figure;
	bool shown;
};

/* A stage beyond the LLC is chosen with it. A NULL column is for the other formats only. */
static void emit_stall(const struct sheet *sheet, enum stage stage, enum component_kind kind,
		       const char *column, enum metric metric, struct value cycles)
{
	static const enum metric shares[METRICS] = {
		[METRIC_STALL] = METRIC_STALL_SHARE,
		[METRIC_STALL_OVERLAPPING] = METRIC_STALL_OVERLAPPING_SHARE,
		[METRIC_STALL_WITHIN] = METRIC_STALL_WITHIN_SHARE,
		[METRIC_STALL_CAUSED] = METRIC_STALL_CAUSED_SHARE,
	};
	struct figure figure = sheet->figure;

	if (stage != STAGES && !(sheet->subject->stages & BIT(stage)))
		return;
	cycles = value_modelled(value_within(cycles, sheet->stalled.cycles), STALL_SHARE);
	figure.component = core_component(kind, &sheet->subject->cpus);
	model_emit(sheet->analysis, &figure, metric, "cycles", cycles);
	figure.cell.table = sheet->shown ? &stall_table : NULL;
	model_show_in(sheet->analysis, &figure, column, shares[metric], "fraction",
		      value_share(cycles, sheet->stalled.cycles));
}

static bool begin_row(struct sheet *sheet, enum path path, const char *row)
{
	sheet->figure.path = path;
	sheet->figure.place = PLACE_CXL;
	sheet->figure.cell = (struct cell){ .heading = sheet->subject->label, .row = row };
	return path_chosen(sheet->analysis, path);
}

/* The stalls on a read are divided among its stages as its time is. */
static struct value stalls_during(const struct sheet *sheet, struct value ns, struct value total_ns)
{
	struct value stalls = sheet->stalled.caused[STALL_PART_MEMORY];

	return value_unless_zero(stalls, value_multiply(stalls, value_share(ns, total_ns)));
}

/* The paper's nested figures: all the stalls on loads that missed a stage. */
static void emit_nested(const struct sheet *sheet, enum stage stage, struct value cycles,
			struct value reads)
{
	struct figure figure = sheet->figure;

	if (!(sheet->subject->stages & BIT(stage)))
		return;
	figure.component = core_component(stage_component(stage), &sheet->subject->cpus);
	model_emit(sheet->analysis, &figure, METRIC_STALL_NESTED, "cycles", cycles);
	model_emit(sheet->analysis, &figure, METRIC_STALL_PER_REQUEST, "ns",
		   value_divide(mean_stay(cycles, reads), core_ghz(sheet->subject->counts)));
}

/* A stage whose own stalls were not counted still hands on what it inherits. */
static struct value handed_on(const struct hop *hop)
{
	return value_or(hop_total(hop),
			value_with_caveats(hop->inherited, CAVEAT_NO_PREFETCH_STALLS));
}

static void emit_reads(const struct sheet *sheet, const struct scene *scene)
{
	const struct counts *core = sheet->subject->counts;
	const struct value *caused = sheet->stalled.caused;
	struct transit t = scene_transit(scene, scene_home(scene, sheet->subject), core, PATH_DRD);
	struct value reads = scene_served(scene, core, PATH_DRD, PLACE_CXL);
	struct hop llc = hop_new(caused[STALL_PART_MEMORY]),
		   l2 = hop_after(&llc, caused[STALL_PART_LLC]);
	struct hop l1d = { caused[STALL_PART_L2], handed_on(&l2) };
	struct hop mesh = { caused[STALL_PART_LLC], stalls_during(sheet, t.mesh, t.total) };

	emit_stall(sheet, STAGES, COMPONENT_CORE, "in all", METRIC_STALL, handed_on(&l1d));
	emit_stall(sheet, STAGE_LFB, COMPONENT_LFB, "(LFB)", METRIC_STALL_OVERLAPPING,
		   caused[STALL_PART_LFB]);
	emit_stall(sheet, STAGE_L2, COMPONENT_L2, "L2", METRIC_STALL, caused[STALL_PART_L2]);
	emit_stall(sheet, STAGE_LLC, COMPONENT_CORE_LLC, "LLC", METRIC_STALL, handed_on(&mesh));
	emit_stall(sheet, STAGE_LLC, COMPONENT_CHA, "CHA", METRIC_STALL,
		   stalls_during(sheet, t.cha, t.total));
	emit_stall(sheet, STAGE_LLC, COMPONENT_DEVICE, DEVICE_NAME, METRIC_STALL,
		   stalls_during(sheet, t.beyond, t.total));
	emit_stall(sheet, STAGE_LLC, COMPONENT_FLEXBUS, NULL, METRIC_STALL_WITHIN,
		   stalls_during(sheet, t.flexbus, t.total));
	emit_stall(sheet, STAGE_LLC, COMPONENT_DIMM, NULL, METRIC_STALL_WITHIN,
		   stalls_during(sheet, t.dimm, t.total));
	emit_nested(sheet, STAGE_LLC, hop_total(&llc), reads);
	emit_nested(sheet, STAGE_L2, handed_on(&l2), reads);
	emit_nested(sheet, STAGE_L1D, handed_on(&l1d), reads);
}

/* Only loads and stores stall. The rows of prefetches and RFOs repeat some of those stalls. */
static void emit_paths(struct sheet *sheet, const struct scene *scene)
{
	const struct value *caused = sheet->stalled.caused;

	if (begin_row(sheet, PATH_DRD, "DRd"))
		emit_reads(sheet, scene);
	if (begin_row(sheet, PATH_HWPF, "(HWPF, when late)")) {
		emit_stall(sheet, STAGES, COMPONENT_CORE, "in all", METRIC_STALL_CAUSED,
			   value_add(caused[STALL_PART_LLC], caused[STALL_PART_L2]));
		emit_stall(sheet, STAGE_L2, COMPONENT_L2, "L2", METRIC_STALL_CAUSED,
			   caused[STALL_PART_L2]);
		emit_stall(sheet, STAGE_LLC, COMPONENT_CORE_LLC, "LLC", METRIC_STALL_CAUSED,
			   caused[STALL_PART_LLC]);
	}
	if (begin_row(sheet, PATH_DWR, "DWr")) {
		emit_stall(sheet, STAGES, COMPONENT_CORE, "in all", METRIC_STALL,
			   caused[STALL_PART_STORES]);
		emit_stall(sheet, STAGE_SB, COMPONENT_SB, "SB", METRIC_STALL,
			   caused[STALL_PART_STORES]);
	}
	if (begin_row(sheet, PATH_RFO, "(RFO, for stores)")) {
		emit_stall(sheet, STAGES, COMPONENT_CORE, "in all", METRIC_STALL_CAUSED,
			   caused[STALL_PART_STORES]);
		emit_stall(sheet, STAGE_SB, COMPONENT_SB, "SB", METRIC_STALL_CAUSED,
			   caused[STALL_PART_STORES]);
	}
}

static struct headline emit_slowdown(const struct sheet *sheet, const struct scene *scene)
{
	const struct subject *subject = sheet->subject;
	const struct stall_share *stalled = &sheet->stalled;
	struct value total = stall_share_total(stalled);
	struct figure figure = sheet->figure;
	struct headline headline;

	figure.component = core_component(COMPONENT_CORE, &subject->cpus);
	figure.cell =
		(struct cell){ subject->minor ? NULL : &slowdown_table, .row = subject->label };
	headline = whatif_emit(scene, &figure, subject, stalled);
	model_show_in(sheet->analysis, &figure, "cycles stalled by CXL", METRIC_CXL_STALL_SHARE,
		      "fraction", value_share(total, stalled->cycles));
	model_show_in(sheet->analysis, &figure, "reads from CXL", METRIC_CXL_SHARE, "fraction",
		      stalled->slow_share);
	model_emit(sheet->analysis, &figure, METRIC_CORE_LATENCY, "ns",
		   core_read_latency(subject->counts));
	model_emit(sheet->analysis, &figure, METRIC_CXL_STALL, "cycles", total);
	model_emit(sheet->analysis, &figure, METRIC_EXCESS, "cycles", stall_share_excess(stalled));
	model_emit(sheet->analysis, &figure, METRIC_CXL_WEIGHT, "fraction",
		   value_modelled(stalled->shares[STALL_PART_MEMORY], STALL_SHARE));
	return headline;
}

/* A what-if rests on all the stalls that wait for memory, and not on the slow tier's share. */
static void find_caveats(const struct sheet *sheet, struct gist gist, unsigned int caveats,
			 bool what_if)
{
	const struct stall_share *stalled = &sheet->stalled;
	const struct value *parts = what_if ? stalled->stalls : stalled->caused;
	char reason[REASON_MAX];

	if (caveats & CAVEAT_TYPICAL_LATENCY)
		model_say(sheet->analysis, &sheet->figure, gist,
			  "That rests on Intel's typical latency for a tier that was not timed; "
			  "pfnl calibrate measures it.");
	for (enum stall_part part = STALL_PART_LLC; part < STALL_PART_LFB; part++) {
		if (value_known(parts[part]) || !(caveats & stall_part_caveat(part)))
			continue;
		model_say(sheet->analysis, &sheet->figure, gist,
			  "That is a low estimate, without the stalls on %s: %s.",
			  part == STALL_PART_STORES ? "stores" : "late prefetches",
			  value_reason(&parts[part], reason));
		return;
	}
}

/* Free the result. */
static char *sentence_on(const char *who, const struct headline *headline)
{
	struct value slowdown = headline->value;
	bool at_least = slowdown.caveats & CAVEAT_MAY_SATURATE;
	double percent = 100 * value_number(slowdown);
	char reason[REASON_MAX], range[64] = "";

	if (slowdown.ranged && !at_least)
		snprintf(range, sizeof(range), " (%.0f%% to %.0f%%)", 100 * slowdown.low,
			 100 * slowdown.high);
	if (!value_known(slowdown))
		return xasprintf("The slowdown of %s is not known: %s.", who,
				 value_reason(&slowdown, reason));
	if (headline->metric != METRIC_SLOWDOWN)
		return xasprintf(
			"On CXL alone, %s would take %s %.0f%% longer than on DRAM%s, at %.2g times DRAM's latency, %s.",
			who, at_least ? "at least" : "about", percent, range,
			value_number(headline->ratio), headline->ratio_source);
	if (value_below(slowdown, 0.005) &&
	    !(slowdown.caveats & (CAVEAT_NO_PREFETCH_STALLS | CAVEAT_NO_STORE_STALLS)))
		return xasprintf("CXL does not slow %s.", who);
	return xasprintf("CXL makes %s take %s %.0f%% longer than it would on DRAM alone%s.", who,
			 at_least ? "at least" : "about", percent, range);
}

/* A process costs its part of the total's slowdown, so the total stays ahead, with its caveats. */
static double cost_of(struct estimator *e, const struct sheet *sheet, double slowdown)
{
	double lost = value_number(sheet->stalled.cycles) * slowdown / (1 + slowdown);
	bool is_total = !sheet->subject->process;

	if (is_total) {
		e->slowdown = slowdown;
		e->lost_cycles = lost;
	}
	if (slowdown >= ADVISED_SLOWDOWN_MIN && (is_total ? !*e->loser : lost > e->most_lost)) {
		e->most_lost = is_total ? 0 : lost;
		g_strlcpy(e->loser, sheet->subject->label, sizeof(e->loser));
	}
	return lost < e->lost_cycles ? e->slowdown * lost / e->lost_cycles : e->slowdown;
}

static void find_slowdown(struct estimator *e, const struct sheet *sheet,
			  const struct headline *headline)
{
	g_autofree char *sentence = sentence_on(sheet->subject->label, headline);
	struct value slowdown = headline->value;
	bool what_if = headline->metric != METRIC_SLOWDOWN;
	struct gist gist = { TOPIC_COST,
			     .cost = cost_of(e, sheet, what_if ? 0 : value_number(slowdown)) };

	model_say(sheet->analysis, &sheet->figure,
		  (struct gist){ TOPIC_COST, gist.cost,
				 value_known(slowdown) ? PLACE_CXL : PLACE_NONE,
				 .value = &slowdown },
		  "%s", sentence);
	if (!sheet->subject->process && value_above(slowdown, 0))
		find_caveats(sheet, gist, slowdown.caveats,
			     sheet->analysis->options.placement || what_if);
}

static void estimate_subject(const struct subject *subject, void *context)
{
	enum {
		FINDINGS_MAX = 7
	};
	struct estimator *e = context;
	const struct analysis *analysis = e->scene->analysis;
	struct sheet sheet = { analysis, subject, whatif_stalls(e->scene, subject),
			       model_figure(analysis, MODEL_ESTI, &subject->counts->span), false };
	bool first = !e->nr_visited, ours = subject_is_watched(subject);
	struct headline headline;
	struct value share;
	bool only_process;

	if (!subject->process) {
		e->nr_visited++;
		e->nr_processes = sheet.stalled.nr_processes;
	}
	only_process = subject->process && ours && e->nr_processes == 1;
	share = value_divide(stall_share_total(&sheet.stalled), sheet.stalled.cycles);
	sheet.shown = !subject->minor && !only_process && value_known(share) &&
		      (first || value_reaches(share, SHOWN_SHARE_MIN));
	subject_claim(subject, &sheet.figure);
	headline = emit_slowdown(&sheet, e->scene);
	emit_paths(&sheet, e->scene);
	if ((first || (sheet.shown && ours)) && e->nr_findings++ < FINDINGS_MAX)
		find_slowdown(e, &sheet, &headline);
}

void esti_stalls(const struct scene *scene)
{
	struct estimator estimator = { .scene = scene };
	struct figure about = model_figure(scene->analysis, MODEL_ESTI, &scene->snapshot->span);

	subjects_visit(scene->analysis, scene->snapshot, estimate_subject, &estimator);
	if (!estimator.nr_visited && !scene->analysis->run->layout.rotations[UNIT_CORE].nr_groups &&
	    stages_chosen(scene->analysis, CORE_STAGES)) {
		model_say(scene->analysis, &about, (struct gist){ .topic = TOPIC_COST },
			  "Stalls and slowdown are not known: the run has no counts of the cores.");
	}
	if (*estimator.loser)
		model_say(
			scene->analysis, &about, (struct gist){ .topic = TOPIC_ADVICE },
			"Put the memory of %s on DRAM (numactl --membind), and measure the gain with pfnl compare.",
			estimator.loser);
}
