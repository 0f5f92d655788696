// SPDX-License-Identifier: GPL-2.0
#include "model/esti/stall_share.h"

#include <math.h>

#include "data/origin.h"
#include "model/stalls.h"

/* Only ratios of latencies matter here, so residencies serve when no clock was recorded. */
#define NOMINAL_CHA_GHZ 2.0
/* A guessed latency is worth a warning from this share of a path's misses on. */
#define GUESS_SHARE_MIN 0.05
/* Less of a total is what remains of subtracting all its parts. */
#define ROUNDING_ERROR 1e-6
/* Stalls whose tier nothing tells spoil an estimate from this share of the cycles on. */
#define UNPLACED_SHARE_MIN 0.05

static const char *const part_names[STALL_PARTS] = { "X_mem", "X_llc",	  "X_l2",    "X_sb",
						     "X_lfb", "X_far_pf", "X_far_sb" };

static const enum path part_paths[STALL_PARTS] = {
	[STALL_PART_MEMORY] = PATH_DRD,
	[STALL_PART_LLC] = PATH_HWPF,
	[STALL_PART_L2] = PATH_HWPF,
	[STALL_PART_STORES] = PATH_RFO,
	[STALL_PART_FAR_PREFETCHES] = PATH_HWPF,
	[STALL_PART_FAR_STORES] = PATH_RFO,
};

struct weigher {
	const struct scene *scene;
	const struct counts *core, *home;
};

/* A path's requests times their latencies. */
struct weight {
	struct value slow, far, all; /* all includes LLC hits */
	struct value slow_reads, far_reads;
};

/* A product with a factor of 0 is 0, even if the other factor was not counted. */
static struct value part_of(struct value share, struct value whole)
{
	return value_unless_zero(share, value_multiply(share, whole));
}

static struct value share_of(struct value part, struct value whole)
{
	return value_unless_zero(part, value_share(part, whole));
}

static struct value latency_of(const struct weigher *w, enum path path, enum place place,
			       bool matters)
{
	struct value ns = scene_latency(w->scene, w->home, path, place);

	if (!value_known(ns))
		ns = value_times(tor_residency(w->home, PATH_DRD, place), 1 / NOMINAL_CHA_GHZ);
	if (value_known(ns))
		return ns;
	return value_with_caveats(typical_latency(w->home->run, place),
				  matters ? CAVEAT_TYPICAL_LATENCY : 0);
}

static struct weight weigh(const struct weigher *w, enum path path)
{
	const struct run *run = w->core->run;
	struct value misses = core_llc_misses(w->core, path), hits;
	struct weight weight = { .far = value_measured(0), .far_reads = value_measured(0) };
	bool gaps = false;

	if (!tier_exists(run))
		weight.slow = weight.slow_reads = core_served(w->core, path, PLACE_CXL);
	for (enum place place = PLACE_SNC_LLC; place <= PLACE_CXL; place++) {
		struct value served = scene_served(w->scene, w->core, path, place), time;
		bool matters = place >= PLACE_DRAM &&
			       value_above(served, GUESS_SHARE_MIN * value_number(misses));

		if (!core_has_place(run, path, place))
			continue;
		time = value_multiply(served, latency_of(w, path, tor_place(place), matters));
		if (place == PLACE_CXL) {
			weight.slow = time;
			weight.slow_reads = served;
		} else if (!value_known(served) && (place != PLACE_DRAM || value_known(misses))) {
			gaps = true;
			continue;
		}
		weight.far = value_add(weight.far, time);
		weight.far_reads = value_add(weight.far_reads, served);
	}
	/* Misses that no recorded supplier accounts for are taken to be DRAM's. */
	if (gaps && value_known(misses)) {
		struct value rest = value_excess(misses, weight.far_reads);

		weight.far = value_add(
			weight.far, value_multiply(rest, latency_of(w, path, PLACE_DRAM, false)));
		weight.far_reads = value_add(weight.far_reads, rest);
	}
	weight.far = value_named(weight.far, "NL[%s,far]", path_name(path));
	hits = scene_served(w->scene, w->core, path, PLACE_LLC);
	weight.all = value_add(weight.far, part_of(hits, latency_of(w, path, PLACE_LLC, false)));
	return weight;
}

static void count_stalls(struct stall_share *stalled, const struct counts *core)
{
	struct stalls stalls = stalls_of(core);

	stalled->cycles = stalls.cycles;
	stalled->stalls[STALL_PART_MEMORY] = stalls.l3_miss;
	stalled->stalls[STALL_PART_LLC] = stalls_on_late_prefetches(core, &stalls, STALL_LLC);
	stalled->stalls[STALL_PART_L2] = stalls_on_late_prefetches(core, &stalls, STALL_L2);
	stalled->stalls[STALL_PART_STORES] = stalls.stores;
	stalled->stalls[STALL_PART_LFB] = counts_quantity(core, Q_LFB_FULL_CYCLES);
}

/* Hits stall a core too, but memory cannot stall it for longer than its requests took. */
static struct value within_time(const struct counts *core, struct value stalls, struct value ns)
{
	return value_or(value_min(stalls, value_multiply(ns, core_ghz(core))), stalls);
}

static void count_far_stalls(struct stall_share *stalled, const struct counts *core,
			     const struct weight *prefetches, const struct weight *rfos)
{
	struct stalls stalls = stalls_of(core);

	stalled->stalls[STALL_PART_FAR_PREFETCHES] =
		within_time(core, stalls_at(&stalls, STALL_L2), prefetches->far);
	stalled->shares[STALL_PART_FAR_PREFETCHES] =
		value_named(share_of(prefetches->slow, prefetches->far), "w[HWPF]");
	/* A store may wait for a line that a prefetch asked for. */
	stalled->stalls[STALL_PART_FAR_STORES] =
		within_time(core, stalls.stores, value_add(rfos->far, prefetches->far));
	stalled->shares[STALL_PART_FAR_STORES] =
		value_named(share_of(rfos->slow, rfos->far), "w[RFO]");
}

/* Where they have no count of their own, they are the requests to own a line that none answered. */
static double whole_lines_stored(const struct counts *core)
{
	struct value answered =
		value_add(core_llc_misses(core, PATH_RFO), core_served(core, PATH_RFO, PLACE_LLC));
	struct value rest = value_excess(counts_quantity(core, Q_CORE_LEAVING(PATH_RFO)), answered);

	return value_number(value_or(counts_quantity(core, Q_FULL_LINE_STORES), rest)) +
	       value_number(counts_quantity(core, Q_STREAMING_STORES));
}

/*
 * A store of a whole line reads nothing, so no counter tells its tier. Gives the stalls on such
 * stores, if they are most of those on stores: the few counted requests cannot speak for them.
 */
static double unplaced_stalls(const struct weigher *w, struct value all,
			      const struct weight *prefetches, const struct weight *rfos)
{
	struct value counted = within_time(w->core, all, value_add(rfos->all, prefetches->far));
	struct value ns = value_times(latency_of(w, PATH_DRD, PLACE_DRAM, false),
				      whole_lines_stored(w->core));
	struct value unplaced = within_time(w->core, value_excess(all, counted), ns);

	return value_above(unplaced, value_number(counted)) ? value_number(unplaced) : 0;
}

static void withhold_unplaced(struct stall_share *stalled, const struct run *run, double stalls)
{
	struct value unknown = value_unavailable(
		"it stores whole lines, as memset does, and no counter tells their tier");

	if (stalls <= UNPLACED_SHARE_MIN * value_number(stalled->cycles))
		return;
	stalled->unplaced = stalls;
	stalled->stalls[STALL_PART_FAR_STORES] = unknown;
	if (!tier_exists(run))
		return;
	stalled->shares[STALL_PART_STORES] = stalled->shares[STALL_PART_FAR_STORES] = unknown;
	stalled->caused[STALL_PART_STORES] = stalled->caused[STALL_PART_FAR_STORES] = unknown;
}

struct stall_share stall_share_of(const struct scene *scene, const struct subject *subject)
{
	struct weigher w = { scene, subject->counts, scene_home(scene, subject) };
	struct weight paths[PATH_HWPF + 1], sum;
	struct stall_share stalled = { 0 };

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		paths[path] = weigh(&w, path);
	sum = paths[PATH_DRD];
	for (const struct weight *p = &paths[PATH_RFO]; p <= &paths[PATH_HWPF]; p++) {
		if (!value_known(p->far))
			continue;
		sum.slow = value_add(sum.slow, p->slow);
		sum.all = value_add(sum.all, value_or(p->all, p->far));
		sum.slow_reads = value_add(sum.slow_reads, p->slow_reads);
		sum.far_reads = value_add(sum.far_reads, p->far_reads);
	}
	count_stalls(&stalled, subject->counts);
	count_far_stalls(&stalled, subject->counts, &paths[PATH_HWPF], &paths[PATH_RFO]);
	stalled.shares[STALL_PART_MEMORY] =
		value_named(share_of(paths[PATH_DRD].slow, paths[PATH_DRD].far), "w[DRd]");
	stalled.shares[STALL_PART_LLC] = stalled.shares[STALL_PART_L2] =
		value_named(share_of(paths[PATH_HWPF].slow, paths[PATH_HWPF].all), "u[HWPF]");
	stalled.shares[STALL_PART_STORES] =
		value_named(share_of(paths[PATH_RFO].slow, paths[PATH_RFO].all), "u[RFO]");
	stalled.shares[STALL_PART_LFB] = value_named(share_of(sum.slow, sum.all), "u[all]");
	for (enum stall_part part = 0; part < STALL_PARTS; part++) {
		struct value caused = part_of(stalled.shares[part], stalled.stalls[part]);
		const struct weight *by = part == STALL_PART_LFB ? &sum : &paths[part_paths[part]];

		stalled.reads[part] = (struct far_reads){ by->slow_reads, by->far_reads };
		stalled.caused[part] =
			value_named(value_modelled(caused, STALL_SHARE), "%s", part_names[part]);
	}
	withhold_unplaced(&stalled, subject->counts->run,
			  unplaced_stalls(&w, stalled.stalls[STALL_PART_STORES], &paths[PATH_HWPF],
					  &paths[PATH_RFO]));
	stalled.far_reads = sum.far_reads;
	stalled.slow_share = value_share(sum.slow_reads, sum.far_reads);
	stalled.dram_ns = latency_of(&w, PATH_DRD, PLACE_DRAM, value_above(sum.slow_reads, 0));
	stalled.slow_ns = latency_of(&w, PATH_DRD, PLACE_CXL, value_above(sum.slow_reads, 0));
	return stalled;
}

/* --explain gives the formula under the process's own figure, not here. */
static void add_cited(struct value *sum, struct value own, const char *what, const char *name,
		      const char *label)
{
	*sum = value_add(*sum, value_cited(own, "%s%s of %s", what, name, label));
}

void stall_share_sum_add(struct stall_share_sum *sum, const struct stall_share *process,
			 const struct fitted_parts *fitted, const char *label)
{
	struct value zero = value_measured(0);

	if (!sum->nr)
		sum->fitted = (struct fitted_parts){ zero, zero, zero };
	if (value_known(fitted->excess) && value_known(fitted->cycles)) {
		add_cited(&sum->fitted.cycles, fitted->cycles, "", "C", label);
		add_cited(&sum->fitted.caused, fitted->caused, "", "X_fit", label);
		add_cited(&sum->fitted.excess, fitted->excess, "", "cycles saved", label);
	}
	for (enum stall_part part = 0; part < STALL_PARTS; part++) {
		struct far_reads *reads = &sum->reads[part];
		const char *name = part_names[part];

		if (!sum->nr)
			sum->stalls[part] = sum->caused[part] = reads->slow = reads->all = zero;
		if (!value_known(process->caused[part]) || !value_known(process->stalls[part]))
			continue;
		add_cited(&sum->caused[part], process->caused[part], "", name, label);
		add_cited(&sum->stalls[part], process->stalls[part], "stalls behind ", name, label);
		add_cited(&reads->slow, process->reads[part].slow, "slow reads behind ", name,
			  label);
		add_cited(&reads->all, process->reads[part].all, "far reads behind ", name, label);
	}
	sum->unplaced += process->unplaced;
	sum->nr++;
}

static struct value part_left(struct value all, struct value taken)
{
	struct value part = share_of(value_excess(all, taken), all);

	return value_below(part, ROUNDING_ERROR) ? value_measured(0) : part;
}

/*
 * The slow tier's share of the stalls of those who are not in the sum. The total's share would
 * charge a crowd on DRAM for its neighbour's reads from CXL, so it is weighed by whose reads are left.
 */
static struct value share_of_rest(struct value share, const struct far_reads *total,
				  const struct far_reads *summed)
{
	struct value slow = part_of(part_left(total->slow, summed->slow), share);
	struct value fast = part_of(part_left(value_excess(total->all, total->slow),
					      value_excess(summed->all, summed->slow)),
				    value_excess(value_measured(1), share));

	return value_or(share_of(slow, value_add(slow, fast)), share);
}

void stall_share_refine(struct stall_share *total, const struct run *run,
			const struct stall_share_sum *processes)
{
	withhold_unplaced(total, run, processes->unplaced);
	total->parts = processes->fitted;
	for (enum stall_part part = 0; part < STALL_PARTS; part++) {
		struct value rest = value_excess(total->stalls[part], processes->stalls[part]);
		struct value share =
			value_named(share_of_rest(total->shares[part], &total->reads[part],
						  &processes->reads[part]),
				    "share of the rest in %s", part_names[part]);
		struct value caused = value_add(processes->caused[part], part_of(share, rest));

		if (value_known(total->caused[part]) && value_known(caused))
			total->caused[part] = value_named(
				value_modelled(value_within(caused, total->cycles), STALL_SHARE),
				"%s", part_names[part]);
	}
}

enum caveat stall_part_caveat(enum stall_part part)
{
	return part == STALL_PART_STORES ? CAVEAT_NO_STORE_STALLS : CAVEAT_NO_PREFETCH_STALLS;
}

static struct value sum_of_parts(const struct value parts[STALL_PARTS])
{
	struct value total = parts[STALL_PART_MEMORY];
	const struct value *missing = NULL;

	for (enum stall_part part = STALL_PART_LLC; part < STALL_PART_LFB; part++) {
		if (value_known(parts[part])) {
			total = value_add(total, parts[part]);
		} else {
			total = value_with_caveats(total, stall_part_caveat(part));
			missing = &parts[part];
		}
	}
	/* A low estimate of 0 says nothing. */
	return missing && value_is_zero(total) ? *missing : total;
}

struct value stall_share_exposed(const struct stall_share *stalled)
{
	return value_named(sum_of_parts(stalled->stalls), "X_all");
}

struct value stall_share_total(const struct stall_share *stalled)
{
	struct value total = sum_of_parts(stalled->caused),
		     stores = stalled->caused[STALL_PART_STORES];
	double stakes =
		fmax(value_number(total), UNPLACED_SHARE_MIN * value_number(stalled->cycles));

	/* A low estimate that may lack more than it has says nothing. */
	if (value_known(total) && !value_known(stores) &&
	    value_above(stalled->stalls[STALL_PART_STORES], stakes))
		total = stores;
	return value_named(value_within(total, stalled->cycles), "X");
}

struct value stall_share_excess(const struct stall_share *stalled)
{
	struct value saved =
		value_excess(value_measured(1), value_divide(stalled->dram_ns, stalled->slow_ns));

	return value_named(part_of(stall_share_total(stalled), saved), "excess");
}

struct value stall_share_slowdown(const struct stall_share *stalled)
{
	struct value excess = stall_share_excess(stalled);

	if (value_is_zero(stalled->cycles))
		return value_unavailable("it did not run in this span");
	return value_modelled(value_divide(excess, value_excess(stalled->cycles, excess)),
			      STALL_SHARE);
}
