// SPDX-License-Identifier: GPL-2.0
#include "model/mesh_clock.h"

#include <math.h>

#include "model/audit.h"
#include "model/tor.h"

/* No read gets from a core to its CHA and back in less. */
#define MESH_NS_MIN 10
/* What two clocks' counts, from different turns on the counters, may differ by. */
#define NOISE 1.05

/* A steady clock is a multiple of the bus's 100 MHz, which is up to a quarter percent slow. */
static bool may_be_steady(struct value ghz)
{
	return value_known(ghz) &&
	       fabs(remainder(value_number(ghz), 0.1)) < 0.003 * value_number(ghz);
}

static struct value mean_residency(const struct counts *cha)
{
	struct value cycles = value_measured(0), reads = cycles;

	for (enum place place = PLACE_LLC; place <= PLACE_CXL; place++) {
		if (!tor_can_time(cha->run, PATH_DRD, place))
			continue;
		cycles = value_add(cycles, counts_quantity(cha, Q_CHA_OCCUPANCY(PATH_DRD, place)));
		reads = value_add(reads, counts_quantity(cha, Q_CHA_TIMED(PATH_DRD, place)));
	}
	return mean_stay(cycles, reads);
}

struct value mesh_busy_ghz(const struct analysis *analysis, const struct snapshot *snapshot,
			   const struct counts *cha)
{
	struct counts cores FREED_BY(counts_free) = counts_new(cha->run);
	struct processes processes FREED_BY(processes_free) = { 0 };
	struct value mean = box_ghz(cha, Q_CHA_CLOCK), least;

	if (!run_was_planned(cha->run))
		return value_with_caveats(mean, CAVEAT_MEAN_CLOCK);
	processes_sum(&processes, snapshot, cha->run, &(struct range){ cha->socket, ANY, ANY });
	audit_processes(analysis, &cores, &processes, 0, processes.nr, "the socket's processes");
	least = value_divide(mean_residency(cha),
			     value_excess(core_read_latency(&cores), value_measured(MESH_NS_MIN)));
	if (!value_above(least, 0) || value_above(least, BOX_GHZ_MAX))
		return value_with_caveats(mean, CAVEAT_MEAN_CLOCK);
	if (value_reaches(mean, value_number(least) / NOISE))
		return mean;
	/* The cores' turn on a counter may just have come when reads were fast. */
	if (may_be_steady(mean))
		return value_with_caveats(mean, CAVEAT_MEAN_CLOCK);
	least.caveats = CAVEAT_CLOCK_VARIED;
	return value_named(value_modelled(least, "the uncore's clock, from the cores' wait"),
			   "f_cha");
}

double mesh_cycles(const struct counts *cha)
{
	double cycles = 0;

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		for (enum place place = PLACE_LLC; place <= PLACE_CXL; place++)
			cycles += value_number(counts_quantity(cha, Q_CHA_OCCUPANCY(path, place)));
	return cycles;
}
