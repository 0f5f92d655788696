// SPDX-License-Identifier: GPL-2.0
#include "data/counts.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "data/pooling.h"
#include "data/prescaled.h"
#include "data/range/drift.h"
#include "data/range/peers.h"

/* Two cycle counters that run together still differ by the time between their reads. */
#define WHOLE_COVERAGE 0.995
/* The share of the cycles that may be left unseen by a group and take the others' rate. */
#define UNSEEN_SHARE_MAX 0.05
/* Where an event in every turn shows how they differ, a process may be this share of a pool. */
#define POOLED_SHARE_MAX 0.25
/* A group that got less than this part of its fair share may have seen only a context switch. */
#define GLIMPSE 0.1
/* Where a rotation is long, a turn of this many cycles is enough: its range tells the rest. */
#define GLIMPSE_CYCLES 1e6
#define USUAL_GHZ 2
/* Three turns of 4 ms. With fewer, a group may have seen only one phase of a program. */
#define FEW_TURNS_CYCLES (12e6 * USUAL_GHZ)
/* Turns are many, or all alike, if the least that a group saw is this share of the most. */
#define EVEN_TURNS 0.75

/* A process's turns on all its CPUs stand for those on some, if the cycles differ by less. */
#define SAME_CYCLES 0.1

#define NO_TURN "had no turn on a counter, or too short a one, in this span"

/* What was counted of one event, and for how long by its groups' clocks. */
struct seen {
	double count, ran;
};

/* Boxes or processes that are taken to count at one rate, and so are scaled together. */
struct pool {
	struct seen *seen; /* one for each event */
	double time;
	uint64_t *words; /* of processes: their sum */
	struct process_scatter scatter; /* among them */
	uint32_t id;
};

/* An event's sum over pools. */
struct total {
	double count, raw, ran;
	double unseen; /* the time of the pools that never counted it */
	const char *fault; /* to blame for that, if any */
};

struct scaler {
	const struct layout *layout;
	enum unit unit;
	struct total *totals; /* one for each event */
	struct estimate *estimates; /* likewise; NULL if nothing tells of ranges */
	double time, compared; /* of all the pools, and of those that had looks to compare */
	double glimpse; /* a share of a pool's time that is too little to scale from */
	bool anchored; /* the turns have an event in common */
};

void counts_init(struct counts *counts, const struct run *run)
{
	*counts = (struct counts){ .run = run, .socket = ANY };
	counts->values = xcalloc(run->layout.nr_events, sizeof(struct value));
	counts->raw = xcalloc(2 * run->layout.nr_events, sizeof(double));
	counts->box_ns = counts->raw + run->layout.nr_events;
	for (size_t e = 0; e < run->layout.nr_events; e++)
		counts->values[e] = value_unavailable_event(run->layout.events[e].name,
							    "is counted by another component");
}

void counts_free(struct counts *counts)
{
	free(counts->values);
	free(counts->raw);
}

struct value counts_get(const struct counts *counts, const char *event)
{
	int index = layout_find(&counts->run->layout, event);

	if (index == NO_EVENT)
		return value_unavailable_event(event, NOT_IN_RUN);
	if (*counts->run->layout.events[index].measure)
		return value_unavailable_event(event, NOT_A_COUNT);
	return counts->values[index];
}

/* The fair share of a group of weight 1. */
static double least_share(const struct rotation *core)
{
	double weights = 0;

	for (size_t g = 0; g < core->nr_groups; g++)
		weights += group_weight(&core->groups[g]);
	return 1 / weights;
}

static struct scaler scaler_new(const struct layout *layout, enum unit unit)
{
	const struct rotation *rotation = &layout->rotations[unit];
	struct scaler scaler = { layout, unit,
				 .totals = xcalloc(layout->nr_events, sizeof(struct total)) };

	if (unit == UNIT_CORE && rotation->nr_groups) {
		scaler.glimpse = GLIMPSE * least_share(rotation);
		scaler.anchored = rotation_anchor(rotation) != NO_EVENT;
	}
	return scaler;
}

/* A pool that an event saw for no longer than this has not been seen. */
static double glimpse_of(const struct scaler *scaler, double time)
{
	bool by_share = !scaler->anchored || scaler->glimpse > GLIMPSE;

	return fmin(scaler->glimpse * time, by_share ? INFINITY : GLIMPSE_CYCLES);
}

static struct pool pool_new(const struct layout *layout)
{
	return (struct pool){ .seen = xcalloc(layout->nr_events, sizeof(struct seen)) };
}

/* Gives the sum of the groups' clocks. */
static double pool_observe(struct pool *pool, const struct rotation *rotation,
			   const uint64_t *words)
{
	double clocks = 0;

	for (const struct group *g = rotation->groups; g < rotation->groups + rotation->nr_groups;
	     words += 1 + g->size, g++) {
		clocks += (double)words[0];
		for (unsigned int i = 0; i < g->size; i++) {
			if (g->events[i] == NO_EVENT)
				continue;
			pool->seen[g->events[i]].count += (double)words[1 + i];
			pool->seen[g->events[i]].ran += (double)words[0];
		}
	}
	return clocks;
}

/* Scales the pool's counts up to its whole time, adds them to the totals and empties it. */
static void pool_settle(struct pool *pool, struct scaler *scaler, const char *fault)
{
	for (size_t e = 0; e < scaler->layout->nr_events; e++) {
		const struct seen *seen = &pool->seen[e];
		struct total *total = &scaler->totals[e];

		if (seen->ran > glimpse_of(scaler, pool->time)) {
			total->count += seen->count * (pool->time / seen->ran);
			total->raw += seen->count;
			total->ran += fmin(seen->ran, pool->time);
		} else if (pool->time > 0) {
			total->unseen += pool->time;
			total->fault = total->fault ? total->fault : fault;
		}
	}
	scaler->time += pool->time;
	pool->time = 0;
	memset(pool->seen, 0, scaler->layout->nr_events * sizeof(struct seen));
}

static struct value total_value(const struct scaler *scaler, size_t e, const struct span *span)
{
	const struct event *event = &scaler->layout->events[e];
	const struct total *total = &scaler->totals[e];
	bool core = scaler->unit == UNIT_CORE;
	double length = (double)(span->end_ns - span->start_ns);
	double covered = span->covered_ns ? (double)span->covered_ns / length : 1;
	double coverage = scaler->time > 0 ? total->ran / scaler->time : 1;
	double count = total->count + (scaler->estimates ? scaler->estimates[e].correction : 0);
	double looked_at = count;
	struct value value;

	if (total->unseen > (core ? UNSEEN_SHARE_MAX * scaler->time : 0))
		return total->fault ? value_unavailable(total->fault) :
				      value_unavailable_event(event->name, NO_TURN);
	if (total->unseen > 0)
		count *= scaler->time / (scaler->time - total->unseen);
	else if (core && coverage > WHOLE_COVERAGE)
		coverage = 1;
	value = value_scaled(count / covered, coverage * covered);
	if (!scaler->estimates)
		return value;
	return estimate_range(&scaler->estimates[e], value, total->raw, value.number - looked_at);
}

static void counts_fill(struct counts *counts, const struct scaler *scaler, const char *missing,
			unsigned int boxes, unsigned int boxes_total)
{
	for (size_t e = 0; e < scaler->layout->nr_events; e++) {
		struct value *value = &counts->values[e];

		if (scaler->layout->events[e].unit != scaler->unit)
			continue;
		counts->raw[e] = scaler->totals[e].raw;
		*value = missing ? value_unavailable(missing) :
				   total_value(scaler, e, &counts->span);
		if (boxes_total > 1 && value_known(*value)) {
			value->boxes = boxes;
			value->boxes_total = boxes_total;
		}
	}
}

static bool share_a_pool(const struct box *a, const struct box *b)
{
	return a->unit == UNIT_CHA && a->socket == b->socket && a->cluster == b->cluster;
}

/*
 * A box's own clocks are truer than the span, as it is read a little earlier or later. But a
 * rotating box gives up a tick in which it stalled, and then has missed a part of the span.
 */
static double box_time(const struct rotation *rotation, double ran, const struct span *span)
{
	double length = fmax((double)span->covered_ns, 1);

	if (ran > 0 && (rotation->nr_groups == 1 || fabs(ran / length - 1) < 1 - WHOLE_COVERAGE))
		return ran;
	return length;
}

/*
 * For a channel or port that stood still in a part of a sum. While others of its socket ran, it
 * carried nothing. While none did they were frozen, and only that time is scaled over.
 */
static double time_in_use(const struct snapshot *sum, const struct run *run, size_t box)
{
	const struct box *boxes = run->topology.boxes;
	double longest = 0;

	for (size_t b = 0; b < run->topology.nr_boxes; b++)
		if (boxes[b].unit == boxes[box].unit && boxes[b].socket == boxes[box].socket)
			longest = fmax(longest, snapshot_box_ns(sum, run, b));
	return snapshot_box_ns(sum, run, box) * fmax((double)sum->span.covered_ns / longest, 1);
}

/* Boxes that count throughout are read every few milliseconds, and should cost nothing more. */
static bool needs_ranges(const struct scaler *scaler, const struct span *span)
{
	for (size_t e = 0; e < scaler->layout->nr_events; e++)
		if (scaler->totals[e].ran > 0 && scaler->totals[e].ran < scaler->time)
			return true;
	return scaler->time > 0 && span->covered_ns < span->end_ns - span->start_ns;
}

static void scale_boxes(struct counts *counts, const struct snapshot *snapshot, enum unit unit,
			const struct range *range)
{
	const struct topology *topology = &counts->run->topology;
	const struct layout *layout = &counts->run->layout;
	const char *missing = "this machine has no such box", *fault = NULL;
	struct scaler scaler = scaler_new(layout, unit);
	struct pool pool = pool_new(layout);
	const struct box *previous = NULL;
	unsigned int boxes = 0, boxes_total = 0;

	for (size_t b = 0; b < topology->nr_boxes; b++) {
		const struct box *box = &topology->boxes[b];
		const struct seat *seat = &layout->seats[b];
		bool whole = seat->counted && !snapshot->faults[b];
		double ran = 0;

		if (box->unit != unit || !range_has(range, box->socket, box->id))
			continue;
		if (previous && (counts->chas_apart || !share_a_pool(previous, box))) {
			pool_settle(&pool, &scaler, fault);
			fault = NULL;
		}
		previous = box;
		if (seat->counted)
			ran = pool_observe(&pool, &layout->rotations[unit],
					   snapshot->words + seat->offset);
		if (!whole)
			missing = fault = fault_reason(snapshot->faults[b]);
		boxes += ran > 0;
		boxes_total++;

		/* A port or channel that has no clock carries nothing: the sum leaves it out. */
		if (snapshot->faults[b] == FAULT_STANDS_STILL && unit != UNIT_CHA)
			pool.time += ran > 0 ? time_in_use(snapshot, counts->run, b) : 0;
		else
			pool.time += box_time(&layout->rotations[unit], whole ? ran : 0,
					      &snapshot->span);
	}
	pool_settle(&pool, &scaler, fault);

	if (unit == UNIT_CHA && pooling_hides_chas(counts->run, range)) {
		missing = POOLED_REASON;
		scaler.time = 0;
	} else if (needs_ranges(&scaler, &snapshot->span)) {
		scaler.estimates = xcalloc(layout->nr_events, sizeof(struct estimate));
		estimate_boxes(scaler.estimates, snapshot, counts->run, unit, range);
	}
	counts->span = snapshot->span;
	counts->nr_boxes = boxes_total;
	counts_fill(counts, &scaler, scaler.time > 0 ? NULL : missing, boxes, boxes_total);
	for (size_t e = 0; scaler.estimates && e < layout->nr_events; e++)
		if (scaler.estimates[e].unknown)
			counts->values[e] = drift_range(snapshot, e, counts->values[e],
							counts->values[e].number);
	free(scaler.totals);
	free(scaler.estimates);
	free(pool.seen);
}

void counts_of_boxes(struct counts *counts, const struct snapshot *snapshot, enum unit unit,
		     const struct range *range)
{
	counts->socket = range->socket;
	if (counts->run->layout.prescaled)
		prescaled_of_boxes(counts, snapshot, unit, range);
	else
		scale_boxes(counts, snapshot, unit, range);
}

static bool seen_by_every_group(const struct scaler *scaler, const uint64_t *words)
{
	const struct rotation *rotation = &scaler->layout->rotations[UNIT_CORE];
	double least = glimpse_of(scaler, (double)words[0]);

	for (size_t g = 0; g < rotation->nr_groups; words += 1 + rotation->groups[g++].size)
		if ((double)words[0] <= least)
			return false;
	return true;
}

/* Of what one busy CPU runs in the span, and also of what all processes ran. */
static bool is_small_part(const struct processes *processes, double cycles)
{
	double whole = cycles / UNSEEN_SHARE_MAX, all = 0;

	for (size_t i = 0; i < processes->nr && all <= whole; i++)
		all += processes_cycles(processes, i, 1);
	return whole < all && whole < USUAL_GHZ * (double)processes->span.covered_ns;
}

static bool has_logged_turns(const struct processes *processes, size_t process)
{
	const struct process_scatter *scatter =
		scatters_find(&processes->snapshot->scatters, &processes->list[process].task);

	return scatter && scatter->logged;
}

/*
 * Whether these processes together ran too briefly to be scaled: for less than a rotation, or for
 * a small part of the span in few and uneven turns, with no log of them to give a range.
 */
static bool ran_briefly(const struct scaler *scaler, const struct processes *processes,
			size_t first, size_t nr)
{
	const struct rotation *rotation = &scaler->layout->rotations[UNIT_CORE];
	double cycles = processes_cycles(processes, first, nr), least = INFINITY, most = 0;
	size_t missed = 0, word = 0;

	if (cycles >= FEW_TURNS_CYCLES * (double)rotation->nr_groups)
		return false;
	for (size_t g = 1; g < rotation->nr_groups; g++) {
		double seen = 0;

		word += 1 + rotation->groups[g - 1].size;
		for (size_t i = first; i < first + nr; i++)
			seen += (double)processes->list[i].words[word];
		missed += seen <= glimpse_of(scaler, cycles);
		least = fmin(least, seen);
		most = fmax(most, seen);
	}
	/* Most groups of an anchored rotation have few turns, so even a long process may miss some. */
	return missed > rotation->nr_groups / (scaler->anchored ? 3 : 8) ||
	       (least < EVEN_TURNS * most && is_small_part(processes, cycles) &&
		!(nr == 1 && has_logged_turns(processes, first)));
}

/* The cycles up to which a process may be pooled: a small part of all, or one of many that are alike. */
static double poolable(const struct scaler *scaler, const struct processes *processes, size_t first,
		       size_t nr)
{
	double all = processes_cycles(processes, first, nr), lesser = 0;

	for (size_t i = first; scaler->anchored && i < first + nr; i++)
		if (processes_cycles(processes, i, 1) <= POOLED_SHARE_MAX * all)
			lesser += processes_cycles(processes, i, 1);
	return fmax(UNSEEN_SHARE_MAX * all, POOLED_SHARE_MAX * lesser);
}

static struct pool pool_of_processes(const struct layout *layout)
{
	const struct rotation *rotation = &layout->rotations[UNIT_CORE];
	struct pool pool = pool_new(layout);

	pool.words = xcalloc(rotation->nr_words, sizeof(uint64_t));
	pool.scatter.groups = xcalloc(rotation->nr_groups, sizeof(struct scatter));
	return pool;
}

static void pool_free(struct pool *pool)
{
	free(pool->seen);
	free(pool->words);
	free(pool->scatter.groups);
}

static void pool_add_process(struct pool *pool, const struct layout *layout,
			     const struct process *process)
{
	const struct rotation *rotation = &layout->rotations[UNIT_CORE];
	int cycles = layout_find(layout, EVENT_CYCLES);

	pool_observe(pool, rotation, process->words);
	pool->time += (double)process->words[0];
	if (cycles != NO_EVENT)
		pool->seen[cycles] = (struct seen){ pool->time, pool->time };
	for (size_t i = 0; i < rotation->nr_words; i++)
		pool->words[i] += process->words[i];
	process_scatter_look(&pool->scatter, layout, process->words, NULL);
	pool->id = noise_id(noise_id(pool->id, (uint64_t)process->task.pid), process->words[0]);
}

/* Turns are what the snapshot knows of a lone process's turns, or NULL. */
static void pool_settle_processes(struct pool *pool, struct scaler *scaler,
				  const struct process_scatter *turns)
{
	const struct rotation *rotation = &scaler->layout->rotations[UNIT_CORE];
	const struct process_scatter *scatter = turns ?: &pool->scatter;
	bool same_cycles = fabs(scatter->cycles - pool->time) < SAME_CYCLES * pool->time;

	if (scatter->logged || (rotation->nr_groups > 1 && scatter->groups[1].weight > 0))
		scaler->compared += pool->time;
	if (pool->time > 0)
		estimate_pool(
			scaler->estimates,
			&(struct pool_record){
				scaler->layout, UNIT_CORE, pool->id, pool->words, pool->time,
				glimpse_of(scaler, pool->time), scatter->groups,
				.ipc = same_cycles ? scatter->instructions / scatter->cycles : 0,
				.logged = scatter->logged });
	pool_settle(pool, scaler, NULL);
	memset(pool->words, 0, rotation->nr_words * sizeof(uint64_t));
	memset(pool->scatter.groups, 0, rotation->nr_groups * sizeof(struct scatter));
	pool->scatter.cycles = pool->scatter.instructions = pool->id = 0;
}

/*
 * Unlike programs get unequal shares of a group's turns, so each is scaled alone. Only small
 * ones that ran too briefly for every group to see them well are scaled together.
 */
static void scale_processes(struct counts *counts, const struct processes *processes, size_t first,
			    size_t nr)
{
	const struct layout *layout = &counts->run->layout;
	const struct rotation *rotation = &layout->rotations[UNIT_CORE];
	struct pool alone FREED_BY(pool_free) = pool_of_processes(layout);
	struct pool brief FREED_BY(pool_free) = pool_of_processes(layout);
	struct scaler scaler = scaler_new(layout, UNIT_CORE);
	double small = poolable(&scaler, processes, first, nr);
	bool too_brief = ran_briefly(&scaler, processes, first, nr);

	scaler.estimates = xcalloc(layout->nr_events, sizeof(struct estimate));
	/* Then only what was counted throughout is known. */
	if (too_brief && !counts->keeps_brief)
		scaler.glimpse = WHOLE_COVERAGE;
	for (size_t i = first; i < first + nr; i++) {
		const uint64_t *words = processes->list[i].words;
		bool scale_alone =
			(double)words[0] > small ||
			(seen_by_every_group(&scaler, words) &&
			 (counts->keeps_brief || !ran_briefly(&scaler, processes, i, 1)));

		pool_add_process(scale_alone ? &alone : &brief, layout, &processes->list[i]);
		if (scale_alone)
			pool_settle_processes(&alone, &scaler,
					      scatters_find(&processes->snapshot->scatters,
							    &processes->list[i].task));
	}
	pool_settle_processes(&brief, &scaler, NULL);
	/* One snapshot of turns that have no event in common tells nothing of its errors. */
	if (!scaler.anchored && rotation->nr_groups > 2 && 2 * scaler.compared < scaler.time) {
		free(scaler.estimates);
		scaler.estimates = NULL;
	}

	counts->span = processes->span;
	counts->nr_boxes = 0;
	counts_fill(counts, &scaler, processes->missing, 0, 0);
	for (size_t e = 0; too_brief && e < layout->nr_events; e++)
		if (counts->values[e].status == STATUS_SCALED)
			counts->values[e] = value_with_caveats(counts->values[e], CAVEAT_BRIEF);
	free(scaler.totals);
	free(scaler.estimates);
}

void counts_of_processes(struct counts *counts, const struct processes *processes, size_t first,
			 size_t nr)
{
	counts->socket = ANY;
	counts->mended = false;
	counts->sampled = (struct sampled_loads){ 0 };
	for (size_t i = first; i < first + nr; i++)
		sampled_loads_add(&counts->sampled, &processes->list[i].task.sampled);
	if (counts->run->layout.prescaled)
		prescaled_of_processes(counts, processes, first, nr);
	else
		scale_processes(counts, processes, first, nr);
}

bool counts_lists(const struct counts *counts, size_t event)
{
	return !run_event_is_alias(counts->run, event) &&
	       prescaled_is_listed(&counts->values[event]);
}
