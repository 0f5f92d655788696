// SPDX-License-Identifier: GPL-2.0
#include "model/esti/whatif.h"

#include <string.h>

#include "data/origin.h"
#include "model/esti/fitted.h"
#include "model/tier.h"

/* Code, stacks and the kernel's pages keep a bound program's share from reaching 0 or 1. */
#define STRAY_SHARE 0.05

enum placement placement_from_share(struct value slow_share)
{
	if (!value_known(slow_share))
		return PLACEMENT_UNKNOWN;
	if (value_number(slow_share) < STRAY_SHARE)
		return PLACEMENT_DRAM;
	return value_number(slow_share) > 1 - STRAY_SHARE ? PLACEMENT_CXL : PLACEMENT_MIXED;
}

static enum placement choose_placement(const struct model_options *options,
				       const struct stall_share *stalled)
{
	if (!options->placement)
		return placement_from_share(stalled->slow_share);
	return strcasecmp(options->placement, "dram") ? PLACEMENT_CXL : PLACEMENT_DRAM;
}

static struct value checked(struct value ratio)
{
	if (!value_known(ratio))
		return value_unavailable(
			"the tiers' latencies are not known: give --latency-ratio");
	if (value_number(ratio) < 1)
		return value_unavailable("the slow tier's latency is below DRAM's");
	return value_named(ratio, "R");
}

/* A program on DRAM has not met the slow tier, whose latency in this run is its neighbours' doing. */
static struct headline choose_ratio(const struct scene *scene, const struct subject *subject,
				    enum placement placement)
{
	const struct counts *home = scene_home(scene, subject);
	double given = scene->analysis->options.latency_ratio;
	struct value dram = scene_latency(scene, home, PATH_DRD, PLACE_DRAM);
	struct value idle = value_divide(idle_latency(scene->analysis->run, PLACE_CXL), dram);
	struct value met =
		value_or(value_divide(scene_latency(scene, home, PATH_DRD, PLACE_CXL), dram),
			 value_divide(tor_residency(home, PATH_DRD, PLACE_CXL),
				      tor_residency(home, PATH_DRD, PLACE_DRAM)));

	if (given > 0)
		return (struct headline){ .ratio = checked(value_measured(given)),
					  .ratio_source = "as given" };
	if (placement == PLACEMENT_DRAM && value_known(idle))
		return (struct headline){ .ratio = checked(idle),
					  .ratio_source = "as calibrated when idle" };
	return (struct headline){ .ratio = checked(met),
				  .ratio_source = "as it was under this run's load" };
}

/* By stall share: a share of the run's cycles is in proportion to memory's latency. */
static struct value in_proportion(const struct stall_share *stalled, struct value stalls,
				  struct value ratio, bool on_dram)
{
	struct value one = value_measured(1), longer = value_excess(ratio, one);
	struct value bound = value_named(value_share(stalls, stalled->cycles), "bound");
	struct value saved =
		value_named(value_multiply(bound, value_divide(longer, ratio)), "saved");

	return value_modelled(on_dram ? value_multiply(bound, longer) :
					value_divide(saved, value_excess(one, saved)),
			      STALL_SHARE);
}

/* The stall share leads only in a run that lacks the fit's events. */
static struct value leading_of(struct value fitted, struct value shared, struct value ratio)
{
	return value_known(fitted) ? fitted : fitted_range_of_share(shared, ratio);
}

/* Gives what leads. */
static struct value emit_both(const struct analysis *analysis, const struct figure *about,
			      enum metric metric, struct value fitted, struct value shared,
			      struct value ratio)
{
	struct figure figure = *about;
	struct value leading = leading_of(fitted, shared, ratio);
	unsigned int caveats = tier_caveats(analysis->run);

	figure.headline = true;
	model_show_in(analysis, &figure, metric == METRIC_SLOWDOWN ? "slowdown" : "if all on CXL",
		      metric, "fraction", value_with_caveats(leading, caveats));
	if (value_known(leading))
		model_emit(analysis, about, metric, "fraction",
			   value_with_caveats(value_known(fitted) ? shared : fitted, caveats));
	return leading;
}

/* Like the stall share, the fit makes do with a typical latency for a tier that was not timed. */
static struct value ratio_as_placed(const struct scene *scene, const struct subject *subject,
				    const struct stall_share *stalled)
{
	return value_or(choose_ratio(scene, subject, PLACEMENT_MIXED).ratio,
			checked(value_divide(stalled->slow_ns, stalled->dram_ns)));
}

struct summing {
	const struct scene *scene;
	struct stall_share_sum sum;
};

static void add_process(const struct subject *process, void *context)
{
	struct summing *summing = context;
	struct stall_share stalled = stall_share_of(summing->scene, process);
	struct fitted_parts own = { stalled.cycles, fitted_stalls(stalled.caused),
				    fitted_excess(
					    process->counts, &stalled,
					    ratio_as_placed(summing->scene, process, &stalled)) };

	stall_share_sum_add(&summing->sum, &stalled, &own, process->label);
}

struct stall_share whatif_stalls(const struct scene *scene, const struct subject *subject)
{
	struct stall_share stalled = stall_share_of(scene, subject);
	struct summing summing = { .scene = scene };

	if (subject->process && !job_kind(&subject->job))
		return stalled;
	stalled.nr_processes = total_visit_processes(subject, add_process, &summing);
	if (summing.sum.nr)
		stall_share_refine(&stalled, subject->counts->run, &summing.sum);
	return stalled;
}

static struct value emit_as_placed(const struct analysis *analysis, const struct figure *about,
				   const struct counts *core, const struct stall_share *stalled,
				   struct value ratio)
{
	struct value shared = stall_share_slowdown(stalled);

	if (analysis->options.latency_ratio > 0 && value_above(shared, 0))
		shared = in_proportion(stalled, stall_share_total(stalled), ratio, false);
	if (!value_known(stalled->slow_share) && !value_known(shared) &&
	    !run_was_planned(analysis->run))
		shared = value_unavailable("the run does not say where its memory was: "
					   "give --placement and --latency-ratio");
	return emit_both(analysis, about, METRIC_SLOWDOWN, fitted_as_placed(core, stalled, ratio),
			 shared, ratio);
}

struct value whatif_slowdown(const struct scene *scene, const struct subject *subject)
{
	struct stall_share stalled = whatif_stalls(scene, subject);
	struct value ratio = ratio_as_placed(scene, subject, &stalled);

	return leading_of(fitted_as_placed(subject->counts, &stalled, ratio),
			  stall_share_slowdown(&stalled), ratio);
}

/* Both methods know only latency. A process may have run for a part of the span, or on many CPUs. */
static unsigned int saturation(const struct counts *core, const struct stall_share *stalled)
{
	struct value running = value_times(value_divide(stalled->cycles, core_ghz(core)), 1e-9);
	struct value span = value_measured(span_seconds(&core->span));
	struct value lines =
		value_divide(stalled->far_reads, value_or(value_min(running, span), span));

	return value_above(lines, tier_bandwidth(core->run) / LINE_BYTES) ? CAVEAT_MAY_SATURATE : 0;
}

struct headline whatif_emit(const struct scene *scene, const struct figure *about,
			    const struct subject *subject, const struct stall_share *stalled)
{
	const struct analysis *analysis = scene->analysis;
	enum placement placement = choose_placement(&analysis->options, stalled);
	struct headline headline = choose_ratio(scene, subject, placement);
	const struct counts *core = subject->counts;
	struct value exposed = stall_share_exposed(stalled), ratio = headline.ratio;

	headline.metric = placement == PLACEMENT_DRAM ? METRIC_SLOWDOWN_IF_CXL : METRIC_SLOWDOWN;
	if (!analysis->options.placement)
		headline.value = emit_as_placed(analysis, about, core, stalled,
						ratio_as_placed(scene, subject, stalled));
	else if (placement == PLACEMENT_CXL)
		headline.value = emit_both(analysis, about, METRIC_SLOWDOWN,
					   fitted_all_slow(core, stalled, ratio),
					   in_proportion(stalled, exposed, ratio, false), ratio);
	if (placement == PLACEMENT_DRAM) {
		unsigned int caveats = saturation(core, stalled);

		headline.value = emit_both(
			analysis, about, METRIC_SLOWDOWN_IF_CXL,
			value_with_caveats(fitted_if_slow(core, stalled, ratio), caveats),
			value_with_caveats(in_proportion(stalled, exposed, ratio, true), caveats),
			ratio);
	}
	return headline;
}
