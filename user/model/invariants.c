// SPDX-License-Identifier: GPL-2.0
#include "model/invariants.h"

#include <math.h>

#include "model/inequality.h"
#include "model/model.h"
#include "model/tor.h"

/* Of a link of 16 lanes at 32 GT/s, each way; a socket has at most four. */
#define LINK_BYTES_PER_SECOND 64e9
#define LINKS_PER_SOCKET 4

static const struct leeway loosely = LEEWAY_ACROSS_UNITS;

static void run_check(const struct invariant *check, const struct counts *counts, double all_cycles,
		      const char **failed)
{
	struct side left = side_of_sum(counts, &check->left);
	struct side right = side_of_sum(counts, &check->right);
	struct leeway leeway = check->leeway;

	leeway.least = fmax(leeway.cycles_share * fmax(all_cycles, left.sum), leeway.least);
	if (!side_exceeds(&left, &right, leeway) &&
	    !(check->relation == EQUALS && side_exceeds(&right, &left, leeway)))
		return;
	side_blame(&left, failed, check->reason);
	if (check->relation != WITHIN_CLOCK)
		side_blame(&right, failed, check->reason);
}

static void check_link_rate(const struct side *lines, double links, const char **failed)
{
	double most = links * LINK_BYTES_PER_SECOND * span_seconds(&lines->counts->span);

	if (most > 0 && lines->sum * LINE_BYTES > (1 + loosely.share) * most)
		side_blame(lines, failed,
			   FAILED_CHECK(12, "more bytes than the CXL links can carry"));
}

/* Far beyond any Xeon. The memory's is for a whole machine. */
#define CORE_GHZ_MAX 10
#define MEMORY_BYTES_PER_SECOND_MAX 2e13

/* A file may come from a virtual machine whose counters are dead, or have lost a unit. */
static void check_possible(const struct counts *counts, enum unit unit, const char **failed)
{
	static const char dead[] = FAILED_CHECK(13, "only one of cycles and instructions counted");
	static const char fast[] = FAILED_CHECK(13, "no machine is that fast");
	struct side cycles = SIDE_OF(counts, Q_CYCLES), work = SIDE_OF(counts, Q_INSTRUCTIONS);
	double seconds = span_seconds(&counts->span);

	if (cycles.sum == 0 && work.raw > CHECK_COUNT_LEAST)
		side_blame(&cycles, failed, dead);
	if (work.sum == 0 && cycles.raw > 100 * CHECK_COUNT_LEAST)
		side_blame(&work, failed, dead);
	/* perf rounds the time to 10 microseconds. */
	if (value_below(counts_quantity(counts, Q_TASK_NS), cycles.sum / CORE_GHZ_MAX - 1e4))
		side_blame(&cycles, failed, fast);
	for (enum path path = PATH_LD; unit == UNIT_IMC && path <= PATH_ST; path++) {
		struct side lines = SIDE_OF(counts, Q_MC_LINES(path));

		if (seconds > 0 && lines.sum * LINE_BYTES > MEMORY_BYTES_PER_SECOND_MAX * seconds)
			side_blame(&lines, failed, fast);
	}
}

void invariants_within(const struct counts *counts, enum unit unit, const char **failed)
{
	const struct run *run = counts->run;
	const struct bindings *bindings = run->bindings;
	double all_cycles = value_number(counts_quantity(counts, Q_CYCLES));

	for (size_t c = 0; c < bindings->nr_checks; c++)
		if (bindings->checks[c].unit == unit)
			run_check(&bindings->checks[c], counts, all_cycles, failed);
	if (!run_was_planned(run))
		check_possible(counts, unit, failed);
	/* In an imported run, one box may stand for any number of links. */
	if (unit == quantity_unit(run, Q_LINK_LINES(PATH_ST)) && run_was_planned(run)) {
		struct side written = SIDE_OF(counts, Q_LINK_LINES(PATH_ST));

		check_link_rate(&written, counts->nr_boxes, failed);
	}
}

static struct side reads_at_chas(const struct counts *chas, enum place place)
{
	return SIDE_OF(chas, Q_CHA_SERVED(PATH_DRD, place), Q_CHA_SERVED(PATH_RFO, place),
		       Q_CHA_SERVED(PATH_HWPF, place));
}

/* A wrong filter counts nothing. blindness.c deals with cores that count less than the CHAs. */
static void check_cxl_filters(const struct counts *cores, const struct counts *chas,
			      const char **failed)
{
	static const char reason[] = FAILED_CHECK(
		7, "the cores and the CHAs disagree on CXL traffic; run pfnl calibrate");
	struct side at_cores =
		SIDE_OF(cores, Q_CORE_SERVED(PATH_DRD, PLACE_CXL),
			Q_CORE_SERVED(PATH_RFO, PLACE_CXL), Q_CORE_SERVED(PATH_HWPF, PLACE_CXL));
	struct side at_chas = reads_at_chas(chas, PLACE_CXL);
	struct side reads = SIDE_OF(cores, Q_CORE_SERVED(PATH_DRD, PLACE_CXL));
	struct side timed = SIDE_OF(chas, Q_CHA_SERVED(PATH_DRD, PLACE_CXL));

	if (counts_quantity(chas, Q_CHA_SERVED(PATH_DRD, PLACE_CXL)).caveats &
	    CAVEAT_FAR_CXL_LEFT_OUT)
		return;
	/* A CHA may take prefetches for demand reads, but not the other way round. */
	if (side_exceeds(&at_cores, &at_chas, loosely) ||
	    (!at_chas.whole && side_exceeds(&reads, &timed, loosely)))
		side_blame(&at_chas, failed, reason);
}

/* The nearer place must be the faster, but only while hardly anything is queued there. */
static void check_order(const struct counts *chas, enum place nearer, enum place farther,
			const char **failed)
{
	struct value ratio = value_divide(tor_residency(chas, PATH_DRD, nearer),
					  tor_residency(chas, PATH_DRD, farther));
	struct value ns;
	struct side side;

	if (!value_reaches(ratio, 1 + loosely.share))
		return;
	ns = tor_time(chas, PATH_DRD, nearer);
	for (enum path path = PATH_RFO; path <= PATH_HWPF; path++)
		ns = value_or(value_add(ns, tor_time(chas, path, nearer)), ns);
	if (!value_known(ns) || value_above(ns, span_seconds(&chas->span) * 1e9) ||
	    !value_reaches(tor_requests(chas, PATH_DRD, nearer), 100 * CHECK_COUNT_LEAST))
		return;
	side = SIDE_OF(chas, Q_CHA_OCCUPANCY(PATH_DRD, nearer), Q_CHA_OCCUPANCY(PATH_DRD, farther));
	side_blame(&side, failed,
		   FAILED_CHECK(11, "an unloaded nearer place is slower than a farther one"));
}

/* The cores' misses take at least as long as the fastest kind takes at the CHAs. */
static void check_core_latency(const struct counts *cores, const struct counts *chas,
			       const char **failed)
{
	struct side waited = SIDE_OF(cores, Q_CORE_OCCUPANCY(PATH_DRD));
	struct side missed = SIDE_OF(cores, Q_CORE_LLC_MISSES(PATH_DRD));
	struct value misses = core_llc_misses(cores, PATH_DRD);
	struct value ns =
		value_divide(mean_stay(counts_quantity(cores, Q_CORE_OCCUPANCY(PATH_DRD)), misses),
			     core_ghz(cores));
	struct value fastest = tor_latency(chas, PATH_DRD, PLACE_DRAM), part;

	fastest = value_or(value_min(fastest, tor_latency(chas, PATH_DRD, PLACE_CXL)), fastest);
	fastest = value_min(fastest, typical_latency(cores->run, PLACE_DRAM));
	/* Half, since a miss that another cache serves is faster still. */
	part = value_divide(ns, value_times(fastest, 0.5));
	if (!run_was_planned(cores->run) || !value_below(part, 1))
		return;
	/* The two may have had different turns, so weigh the misses against those that it explains. */
	missed.sum = value_number(misses);
	missed.raw = missed.sum * misses.coverage;
	waited.sum = missed.sum * value_number(part);
	waited.raw = missed.raw * value_number(part);
	if (side_exceeds(&missed, &waited, loosely))
		side_blame(&waited, failed,
			   FAILED_CHECK(11, "reads took less time at the core than at the CHA"));
}

/* CHAs that have missed the requests to CXL may have taken them for DRAM's. */
static void check_dram(const struct counts *chas, const struct counts *controllers, bool missed_cxl,
		       const char **failed)
{
	struct side local = reads_at_chas(chas, PLACE_DRAM);
	struct side cas = SIDE_OF(controllers, Q_MC_LINES(PATH_LD));

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		if (cha_served(chas, path, PLACE_DRAM).caveats & CAVEAT_CXL_AS_DRAM)
			return;
	if (side_exceeds(&local, &cas, loosely))
		side_blame(missed_cxl ? &local : &cas, failed,
			   FAILED_CHECK(9, "DRAM gave fewer lines than the CHAs asked it for"));
}

void invariants_across(const struct counts *cores, const struct counts *chas,
		       const struct counts *controllers, const char **failed)
{
	const struct run *run = cores->run;
	double unshared = fabs((double)cores->span.start_ns - (double)chas->span.start_ns) +
			  fabs((double)cores->span.end_ns - (double)chas->span.end_ns);
	struct side slow = reads_at_chas(chas, PLACE_CXL);

	if (unshared <= 0.01 * (double)chas->span.covered_ns) {
		if (!tier_is_stand_in(run))
			check_cxl_filters(cores, chas, failed);
		check_core_latency(cores, chas, failed);
	}
	/* An imported run may have only some of the channels. */
	if (run_was_planned(run))
		check_dram(chas, controllers, slow.nr && failed[*slow.events], failed);
	check_order(chas, PLACE_LLC, PLACE_DRAM, failed);
	check_order(chas, PLACE_DRAM, PLACE_REMOTE_DRAM, failed);
	check_order(chas, PLACE_DRAM, PLACE_CXL, failed);
	if (!tier_is_stand_in(run))
		check_link_rate(&slow, LINKS_PER_SOCKET * run->topology.nr_sockets, failed);
}
