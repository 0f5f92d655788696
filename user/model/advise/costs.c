// SPDX-License-Identifier: GPL-2.0
#include "model/advise/costs.h"

#include <math.h>

#include "data/origin.h"
#include "model/places.h"

#define BY_SAMPLES "counted stalls, shared out by the samples"

enum {
	OVERLAP_PARTS = 1000, /* the table holds whole numbers */
	LOCATING_SAMPLES_MIN = 10,
	PAGE_BYTES = 4096,
	CACHE_BYTES_MIN = 2 << 20 /* that a core has, in its L2 and the LLC */
};

static void *overlap_key(int pid, uint64_t time_ns)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return GSIZE_TO_POINTER(time_ns + (uint64_t)pid * 0x9e3779b97f4a7c15ULL);
}

/* The demand reads under way while any is; 0 if that was not counted. */
static double overlap_of(const struct counts *core)
{
	struct value reads = value_divide(counts_quantity(core, Q_CORE_OCCUPANCY(PATH_DRD)),
					  counts_quantity(core, Q_READ_PAST_L2_CYCLES));

	return value_known(reads) ? CLAMP(value_number(reads), 1, OVERLAP_PARTS) : 0;
}

void overlaps_note(GHashTable *overlaps, const struct run *run, const struct snapshot *snapshot)
{
	struct processes processes;
	struct counts counts;

	if (!snapshot->samples.nr)
		return;
	counts_init(&counts, run);
	processes_sum(&processes, snapshot, run, &RANGE_ALL);
	for (size_t i = 0; i < processes.nr; i++) {
		const struct task *task = &processes.list[i].task;

		if (!task->sampled.from_cxl)
			continue;
		counts_of_processes(&counts, &processes, i, 1);
		g_hash_table_insert(overlaps, overlap_key(task->pid, snapshot->core_span.end_ns),
				    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
				    GINT_TO_POINTER((int)(overlap_of(&counts) * OVERLAP_PARTS)));
	}
	processes_free(&processes);
	counts_free(&counts);
}

const char *wait_name(enum wait wait)
{
	static const char *const names[WAITS] = { "misses", "prefetches", "stores" };

	return names[wait];
}

/* Of a sum that leaves this wait out. */
static enum caveat caveat_of(enum wait wait)
{
	return wait == WAIT_STORE ? CAVEAT_NO_STORE_STALLS : CAVEAT_NO_PREFETCH_STALLS;
}

enum wait sample_waits_for(const struct sample *sample)
{
	if (sample->kind == SAMPLE_STORE)
		return sample->level == LEVEL_L1 ? WAITS : WAIT_STORE;
	if (sample_is_late(sample))
		return WAIT_PREFETCH;
	return sample->level == LEVEL_MEMORY ? WAIT_MISS : WAITS;
}

static void *page_key(const struct sample *sample)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return GSIZE_TO_POINTER(sample->address / PAGE_BYTES);
}

static double stores_of(const struct sample *sample)
{
	return sample->kind == SAMPLE_STORE ? sample_weight(sample) : 0;
}

/*
 * A store's sample does not say how far it went, and those to a stack or a small buffer stop at the
 * L2. A line can go to memory only once each time that the caches have been filled with others, so
 * that caps a page's stores, beyond the one that chance may have sampled.
 */
static void cap_stores(struct costs *costs, double far_reads)
{
	double fills = (far_reads + batch_sum(costs->samples, stores_of)) / CACHE_BYTES_MIN;

	for (struct batch rest = costs->samples; rest.nr;) {
		struct batch page = batch_take(&rest, by_page, NULL);
		double all = batch_sum(page, stores_of), most = 0, *part;

		for (size_t i = 0; i < page.nr; i++)
			most = MAX(most, stores_of(page.list[i]));
		most += PAGE_BYTES * fills + (double)PAGE_BYTES / LINE_BYTES;
		if (all <= most)
			continue;
		part = xcalloc(1, sizeof(*part));
		*part = most / all;
		g_hash_table_insert(costs->far_parts, page_key(page.list[0]), part);
	}
}

static double far_stores(const struct costs *costs, const struct sample *sample)
{
	const double *part = g_hash_table_lookup(costs->far_parts, page_key(sample));

	return stores_of(sample) * (part ? *part : 1);
}

/* Stores are not timed. Misses that overlap stall the core only once. */
static double waiting_of(const struct costs *costs, const struct sample *sample, enum wait wait)
{
	double overlap;

	if (wait != WAIT_MISS)
		return wait == WAIT_STORE ? far_stores(costs, sample) : sample_wait(sample);
	overlap = GPOINTER_TO_INT(
		g_hash_table_lookup(costs->overlaps, overlap_key(costs->pid, sample->time_ns)));
	return sample_wait(sample) / (overlap ? overlap / OVERLAP_PARTS : costs->usual_overlap);
}

struct bill costs_bill(const struct costs *costs, struct batch samples)
{
	struct bill bill = { .samples = (double)samples.nr };

	for (size_t i = 0; i < samples.nr; i++) {
		const struct sample *sample = samples.list[i];
		enum wait wait = sample_waits_for(sample);
		double novelty = habits_novelty(costs->habits, sample), waiting;

		if (wait == WAIT_MISS) {
			bill.loads += sample_weight(sample);
			bill.load_squares += pow(sample_weight(sample), 2) / novelty;
		}
		if (sample_home(costs->topology, sample) != PLACE_CXL)
			continue;
		waiting = waiting_of(costs, sample, wait);
		bill.waits[wait] += waiting;
		bill.wait_squares[wait] += waiting * waiting / novelty;
		bill.slow_samples++;
	}
	return bill;
}

void bill_add(struct bill *sum, const struct bill *bill, double factor)
{
	for (enum wait wait = 0; wait < WAITS; wait++) {
		sum->waits[wait] += factor * bill->waits[wait];
		sum->wait_squares[wait] += factor * bill->wait_squares[wait];
	}
	sum->loads += factor * bill->loads;
	sum->load_squares += factor * bill->load_squares;
	sum->samples += factor * bill->samples;
	sum->slow_samples += factor * bill->slow_samples;
}

static void sum_up(struct costs *costs)
{
	double nr[WAITS] = { 0 };

	for (size_t i = 0; i < costs->samples.nr; i++) {
		const struct sample *sample = costs->samples.list[i];
		struct bill own = costs_bill(costs, (struct batch){ &sample, 1 });
		enum wait wait = sample_waits_for(sample);

		bill_add(&costs->all, &own, 1);
		if (!own.slow_samples)
			bill_add(&costs->on_dram, &own, 1);
		nr[wait] += own.waits[wait] > 0;
	}
	for (enum wait wait = 0; wait < WAITS; wait++)
		costs->located[wait] =
			nr[wait] >= LOCATING_SAMPLES_MIN && value_known(costs->shares[wait]);
}

/* Rounding may leave a part a little larger than its whole. */
static struct value sampled_share(double part, double part_squares, double all, double all_squares)
{
	return whole_share((struct whole){ value_measured(all), all_squares },
			   (struct whole){ value_measured(CLAMP(part, 0, all)), part_squares });
}

/* The slow tier's share of the time that the sampled stores would take if each went to memory. */
static struct value slow_share_of_stores(const struct costs *costs,
					 const struct stall_share *stalled)
{
	double slow = 0, slow_squares = 0, all = 0, squares = 0, nr = 0;

	for (size_t i = 0; i < costs->samples.nr; i++) {
		const struct sample *sample = costs->samples.list[i];
		bool is_slow = sample_home(costs->topology, sample) == PLACE_CXL;
		double time = far_stores(costs, sample) *
			      value_number(is_slow ? stalled->slow_ns : stalled->dram_ns);

		if (sample->kind != SAMPLE_STORE)
			continue;
		slow += is_slow ? time : 0;
		slow_squares += is_slow ? time * time : 0;
		all += time;
		squares += time * time;
		nr++;
	}
	return nr >= LOCATING_SAMPLES_MIN && all > 0 ?
		       sampled_share(slow, slow_squares, all, squares) :
		       value_unavailable("too few stores were sampled");
}

/*
 * A store of a whole line reads nothing, so no counter tells its tier. The stalls that the counted
 * reads for ownership are too few to have caused are therefore divided by the samples.
 */
static struct value store_stalls(const struct costs *costs, const struct counts *core,
				 const struct stall_share *stalled)
{
	struct value all = stalled->stalls[STALL_PART_STORES];
	struct value reads =
		value_add(core_llc_misses(core, PATH_RFO), core_served(core, PATH_RFO, PLACE_LLC));
	struct value longest =
		value_multiply(reads, value_multiply(stalled->slow_ns, core_ghz(core)));
	struct value counted = stalled->caused[STALL_PART_STORES];
	struct value sampled = value_multiply(all, slow_share_of_stores(costs, stalled));
	struct value part = value_share(longest, all);

	if (!value_known(sampled) || !value_below(part, 1))
		return value_or(counted, sampled);
	return value_or(value_add(sampled, value_multiply(part, value_subtract(counted, sampled))),
			sampled);
}

/* Counts with no range leave the costs none, unless one wait has nearly all of the stalls. */
static struct value wait_share(struct value stalls, struct value all)
{
	struct value share = value_share(stalls, all);
	double number = value_number(share);

	return !share.ranged && MIN(number, 1 - number) < UNLOCATED_SHARE_MIN ?
		       value_with_range(share, number, number) :
		       share;
}

void costs_init(struct costs *costs, const struct subject *subject,
		const struct stall_share *stalled, GHashTable *overlaps, struct batch samples,
		double coverage)
{
	const struct value *caused = stalled->caused;
	struct value late = value_add(caused[STALL_PART_LLC], caused[STALL_PART_L2]);
	struct value stalls[WAITS] = {
		caused[STALL_PART_MEMORY],
		value_or(late, value_or(caused[STALL_PART_L2], caused[STALL_PART_LLC])),
	};

	*costs = (struct costs){ .topology = &subject->counts->run->topology,
				 .overlaps = overlaps,
				 .habits = habits_learn(samples),
				 .far_parts = g_hash_table_new_full(NULL, NULL, NULL, free),
				 .pid = subject->id.pid,
				 .usual_overlap = overlap_of(subject->counts) ?: 1,
				 .samples = samples,
				 .oldest = samples.nr ? samples.list[0] : NULL,
				 .newest = samples.nr ? samples.list[samples.nr - 1] : NULL,
				 .stalls = stalls[WAIT_MISS] };
	batch_sort(samples, by_page, NULL);
	cap_stores(costs, coverage * value_number(stalled->far_reads));
	stalls[WAIT_STORE] = store_stalls(costs, subject->counts, stalled);
	for (enum wait wait = WAIT_PREFETCH; wait < WAITS; wait++)
		costs->stalls = value_known(stalls[wait]) ?
					value_add(costs->stalls, stalls[wait]) :
					value_with_caveats(costs->stalls, caveat_of(wait));
	for (enum wait wait = 0; wait < WAITS; wait++)
		costs->shares[wait] = value_named(wait_share(stalls[wait], costs->stalls), "on_%s",
						  wait_name(wait));
	sum_up(costs);
}

void costs_free(struct costs *costs)
{
	g_hash_table_destroy(costs->habits);
	g_hash_table_destroy(costs->far_parts);
}

double costs_rough(const struct costs *costs, const struct bill *bill)
{
	double cost = 0;

	for (enum wait wait = 0; wait < WAITS; wait++)
		if (costs->located[wait])
			cost += value_number(costs->shares[wait]) * bill->waits[wait] /
				costs->all.waits[wait];
	return cost;
}

struct value bill_share_of_loads(const struct bill *part, const struct bill *whole)
{
	if (!whole->loads)
		return value_unavailable("no load from memory was sampled");
	return sampled_share(part->loads, part->load_squares, whole->loads, whole->load_squares);
}

struct value costs_share(const struct costs *costs, const struct bill *part,
			 const struct bill *whole)
{
	struct value sum = value_measured(0);

	for (enum wait wait = 0; wait < WAITS; wait++) {
		struct value share;

		if (!costs->located[wait] && wait != WAIT_MISS &&
		    value_reaches(costs->shares[wait], UNLOCATED_SHARE_MIN))
			sum = value_with_caveats(sum, caveat_of(wait));
		if (!costs->located[wait] || whole->waits[wait] <= 0)
			continue;
		share = sampled_share(part->waits[wait], part->wait_squares[wait],
				      whole->waits[wait], whole->wait_squares[wait]);
		sum = value_add(sum, value_multiply(costs->shares[wait], share));
	}
	return value_modelled(value_within(sum, value_measured(1)), BY_SAMPLES);
}
