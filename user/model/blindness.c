// SPDX-License-Identifier: GPL-2.0
#include "model/blindness.h"

#include <math.h>

#include "data/origin.h"
#include "model/places.h"
#include "model/tier.h"

#define BY_SAMPLES "shared out by samples"
#define TOO_FEW                                                                                     \
	"the cores do not tell CXL from DRAM, and too few loads were sampled to share their reads " \
	"out; sample for longer"
#define NO_SAMPLES \
	"the cores do not tell CXL from DRAM, and the run has no samples to share their reads out by"
#define REFUTED FAILED_CHECK(7, "the CHAs saw these requests go elsewhere than the sampled loads")

/* The cores and the CHAs agree if neither counts this many times what the other does. */
#define AGREEMENT 1.25
/* A part of a subject's reads that may take the others' shares, or be off without refuting them. */
#define SMALL_PART 0.1
/* Unseen requests to CXL cast no doubt on a count of DRAM that is this many times as large. */
#define DWARFS 20

enum {
	SAMPLES_TO_PROVE = 5, /* from CXL */
	SAMPLES_TO_SHARE = 30,
	SAMPLES_TO_CLEAR = 300 /* with none from CXL, it serves under 1% of the loads */
};

/* How a subject's reads divide among the memories. */
struct division {
	double reads[MEMORIES], all;
};

static struct value counted(const struct counts *core, enum path path, enum place place)
{
	return counts_quantity(core, Q_CORE_SERVED(path, place));
}

/* A blind core may count CXL under any supplier or under none, but it is a miss in any case. */
static struct value memory_reads(const struct counts *core, enum path path)
{
	struct value reads = core_llc_misses(core, path);

	for (enum place place = PLACE_SNC_LLC; place < PLACE_DRAM; place++)
		if (core_has_place(core->run, path, place))
			reads = value_excess(reads, counted(core, path, place));
	return reads;
}

/* Over the span of the cores' counts, which may close less often. */
static struct value at_chas(const struct counts *chas, const struct counts *cores,
			    enum quantity quantity)
{
	return value_times(counts_quantity(chas, quantity),
			   span_seconds(&cores->span) / span_seconds(&chas->span));
}

/* Whether the cores claim more from DRAM than it served, which holds with any CPUs counted. */
static bool overdraws_dram(const struct counts *cores, const struct counts *chas, enum path path,
			   struct value from_cxl)
{
	struct value reads = memory_reads(cores, path);
	struct value served = at_chas(chas, cores, Q_CHA_SERVED(path, PLACE_DRAM));

	if (cha_has_place(chas->run, path, PLACE_REMOTE_DRAM))
		served = value_add(served,
				   at_chas(chas, cores, Q_CHA_SERVED(path, PLACE_REMOTE_DRAM)));
	return value_above(
		value_subtract(value_subtract(reads, from_cxl), value_times(served, AGREEMENT)),
		SMALL_PART * value_number(reads) + CHECK_COUNT_LEAST);
}

static double unseen_by_cores(const struct counts *cores, const struct counts *chas, enum path path)
{
	const struct run *run = cores->run;
	/* Of the CHAs' prefetches, a core sees the timed kind, but not the LLC's own. */
	struct value asked = at_chas(chas, cores,
				     path == PATH_HWPF ? Q_CHA_TIMED(path, PLACE_CXL) :
							 Q_CHA_SERVED(path, PLACE_CXL));
	double seen = value_number(counted(cores, path, PLACE_CXL));

	if (!value_known(asked) || tier_is_flat(run))
		return value_reaches(counted(cores, PATH_DRD, PLACE_CXL), CHECK_COUNT_LEAST) ?
			       0 :
			       INFINITY;
	/* If some CPUs were counted, and do see CXL, the difference is the other CPUs'. */
	if (run->layout.nr_cpus < run->topology.nr_cpus && seen >= CHECK_COUNT_LEAST)
		return 0;
	if (!value_above(asked, AGREEMENT * value_most(counted(cores, path, PLACE_CXL)) +
					CHECK_COUNT_LEAST))
		return 0;
	return value_number(asked) - seen;
}

/* Each sample stands for at least its weight in loads, and each retired load was a read. */
static bool loads_prove_blindness(const struct counts *core)
{
	struct value seen = counted(core, PATH_DRD, PLACE_CXL);
	double retired = value_number(counts_quantity(core, Q_LOADS_FROM_CXL));

	return (core->sampled.from_cxl >= SAMPLES_TO_PROVE &&
		value_below(seen, core->sampled.weights[MEMORY_CXL])) ||
	       (retired >= CHECK_COUNT_LEAST && value_below(seen, retired / DWARFS));
}

void blindness_judge(struct blindness *blindness, const struct counts *cores,
		     const struct counts *chas)
{
	const struct run *run = cores->run;
	/* The CHAs may know of CXL memory that sysfs does not show. */
	bool has_cxl = run->topology.nr_devices ||
		       value_above(cha_served(chas, PATH_DRD, PLACE_CXL), CHECK_COUNT_LEAST);

	blindness->possible =
		has_cxl && run_was_planned(run) && !tier_is_stand_in(run) && tier_exists(run);
	for (enum path path = PATH_DRD; blindness->possible && path <= PATH_HWPF; path++) {
		struct blind_path *p = &blindness->paths[path];
		struct value seen = counted(cores, path, PLACE_CXL);
		enum core_sight sight = core_sight(&run->topology, path);

		p->trusted = sight == SIGHT_SEES;
		p->unseen = unseen_by_cores(cores, chas, path);
		p->blind = sight == SIGHT_BLIND ||
			   (p->unseen > SMALL_PART * value_number(memory_reads(cores, path)) &&
			    isfinite(p->unseen) && value_below(seen, p->unseen / DWARFS) &&
			    overdraws_dram(cores, chas, path, seen));
		blindness->found |= p->blind;
		/* A proof casts doubt on other processes and paths, whatever the CHAs saw of them. */
		if (!p->unseen && (loads_prove_blindness(cores) || (blindness->found && !p->blind)))
			p->unseen = INFINITY;
	}
	blindness->found |= blindness->possible && loads_prove_blindness(cores);
}

/* A far socket's CHAs may not know CXL, so their count of it refutes only what was not sampled. */
void blindness_check_shares(struct blindness *blindness, const struct counts *cores,
			    const struct counts *chas)
{
	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		struct value shared = core_served(cores, path, PLACE_CXL);
		struct value asked = at_chas(chas, cores, Q_CHA_SERVED(path, PLACE_CXL));
		double small = SMALL_PART * value_number(memory_reads(cores, path));

		blindness->paths[path].refuted =
			shared.caveats & CAVEAT_SHARED_BY_SAMPLES &&
			(overdraws_dram(cores, chas, path, shared) ||
			 (path != PATH_DRD &&
			  value_above(value_subtract(shared, value_times(asked, AGREEMENT)),
				      small + CHECK_COUNT_LEAST)));
	}
}

static void divide(struct division *division, const struct sampled_loads *loads, double reads)
{
	for (unsigned int memory = 0; memory < MEMORIES; memory++)
		division->reads[memory] += reads * loads->weights[memory] / loads->placed;
	division->all += reads;
}

/* Programs give unequal numbers of samples for their reads, so each that can is divided alone. */
static struct division division_of(const struct run *run, enum path path, double reads,
				   const struct processes *processes, size_t first, size_t nr)
{
	struct counts own FREED_BY(counts_free) = counts_new(run);
	struct sampled_loads pooled = { 0 };
	struct division division = { 0 };

	for (size_t i = first; i < first + nr; i++) {
		const struct sampled_loads *loads = &processes->list[i].task.sampled;
		bool alone = sampled_loads_size(loads) >= SAMPLES_TO_SHARE;

		if (alone)
			counts_of_processes(&own, processes, i, 1);
		if (alone && value_known(memory_reads(&own, path)))
			divide(&division, loads, value_number(memory_reads(&own, path)));
		else
			sampled_loads_add(&pooled, loads);
	}
	if (sampled_loads_size(&pooled) >= SAMPLES_TO_SHARE)
		divide(&division, &pooled, fmax(reads - division.all, 0));
	return division;
}

static struct value share_of(struct value reads, const struct division *division,
			     unsigned int memory, const struct counts *core)
{
	const struct run *run = core->run;
	double samples = fmax(sampled_loads_size(&core->sampled), 1);

	if (!value_above(reads, 0))
		return reads;
	if (division->all < (1 - SMALL_PART) * value_number(reads))
		return value_unavailable(run->sampling.periods[SAMPLE_LOAD] ? TOO_FEW : NO_SAMPLES);
	reads = value_multiply(
		value_named(reads, "memory_reads"),
		value_sampled_share(samples * division->reads[memory] / division->all, samples));
	return value_with_caveats(value_modelled(reads, BY_SAMPLES), CAVEAT_SHARED_BY_SAMPLES);
}

/* How many of a subject's requests to CXL its counts may have missed, short of any proof. */
static double doubted(const struct blind_path *p, const struct counts *core, enum path path)
{
	const struct sampled_loads *loads = &core->sampled;
	double reads = value_number(memory_reads(core, path));
	double seen = value_number(counted(core, path, PLACE_CXL));

	if (p->trusted)
		return 0;
	if (path == PATH_DRD && loads->from_cxl) {
		double sampled = reads * loads->weights[MEMORY_CXL] / loads->placed;

		/* A seeing core's count is within three standard errors, and a blind one's is 0. */
		if (!seen || sampled * (1 - 3 / sqrt(loads->from_cxl)) > AGREEMENT * seen)
			return sampled - seen;
	}
	if ((path == PATH_DRD || isinf(p->unseen)) && !p->blind &&
	    sampled_loads_size(loads) >= SAMPLES_TO_CLEAR)
		return 0;
	return p->blind ? INFINITY : p->unseen;
}

static void mend_path(const struct blind_path *p, bool proven, struct counts *core, enum path path,
		      const struct processes *processes, size_t first, size_t nr)
{
	struct value reads = memory_reads(core, path);
	double doubt = doubted(p, core, path);
	bool blind = p->blind || (proven && (path == PATH_DRD || !p->trusted));
	/* Where nothing went to CXL, blind counts are better than none. */
	bool harmless = !proven && !p->unseen && !core->sampled.from_cxl;
	struct division division = { 0 };

	if (blind)
		division = division_of(core->run, path, value_number(reads), processes, first, nr);
	for (unsigned int memory = 0; memory < MEMORIES; memory++) {
		struct value count = counted(core, path, PLACE_DRAM + memory);
		struct value *served = &core->from_memory[path][memory];

		if (doubt > (memory == MEMORY_CXL ? 0 : value_number(count) / DWARFS))
			count = value_with_caveats(count, CAVEAT_CORES_MAY_BE_BLIND);
		*served = blind ? share_of(reads, &division, memory, core) : count;
		if (blind && p->refuted)
			*served = value_unavailable(REFUTED);
		if (harmless)
			*served = value_or(*served, count);
	}
}

void blindness_mend(const struct blindness *blindness, struct counts *core,
		    const struct processes *processes, size_t first, size_t nr)
{
	bool proven = blindness->possible && loads_prove_blindness(core);

	for (enum path path = PATH_DRD; blindness->possible && path <= PATH_HWPF; path++)
		mend_path(&blindness->paths[path], proven, core, path, processes, first, nr);
	core->mended = blindness->possible;
}
