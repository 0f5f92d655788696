// SPDX-License-Identifier: GPL-2.0
#include "data/pooling.h"

#include <string.h>

#include "base/memory.h"

/* A thousandth of a CPU at 2 GHz. A process that ran for less is too brief to be scaled alone. */
#define LEAST_CYCLES_PER_NS 0.002
#define LEAST_PAGES_MOVED 256

bool run_is_pooled(const struct run *run)
{
	return run_fact(run, FACT_POOLED);
}

/* The first counted CPU of this one's node. */
static int first_cpu(const struct run *run, int id)
{
	const struct cpu *cpu = topology_cpu(&run->topology, id), *first = run->topology.cpus;

	for (; cpu && first < cpu; first++)
		if (first->node == cpu->node && first->socket == cpu->socket &&
		    layout_has_cpu(&run->layout, first->id))
			return first->id;
	return id;
}

bool pooling_hides_cpus(const struct run *run, const struct range *cpus)
{
	if (cpus->first == ANY || !run_is_pooled(run))
		return false;
	for (size_t i = 0; i < run->layout.nr_cpus; i++)
		if (range_has(cpus, cpus->socket, run->layout.cpus[i]) !=
		    range_has(cpus, cpus->socket, first_cpu(run, run->layout.cpus[i])))
			return true;
	return false;
}

static bool share_a_cluster(const struct box *a, const struct box *b)
{
	return a->unit == UNIT_CHA && b->unit == UNIT_CHA && a->socket == b->socket &&
	       a->cluster == b->cluster;
}

bool pooling_hides_chas(const struct run *run, const struct range *chas)
{
	if (chas->first == ANY || !run_is_pooled(run))
		return false;
	for (size_t b = 1; b < run->topology.nr_boxes; b++) {
		const struct box *box = &run->topology.boxes[b], *before = box - 1;

		if (share_a_cluster(before, box) &&
		    range_has(chas, box->socket, box->id) !=
			    range_has(chas, box->socket, before->id))
			return true;
	}
	return false;
}

bool pooling_box_range(const struct run *run, const struct box *box, struct range *range)
{
	bool pooled = box->unit == UNIT_CHA && run_is_pooled(run);
	int id = pooled ? ANY : box->id;

	*range = (struct range){ box->socket, id, id };
	return !pooled || box == run->topology.boxes || box[-1].unit != UNIT_CHA ||
	       box[-1].socket != box->socket;
}

typedef void cluster_visitor(uint64_t **chas, size_t nr_chas, size_t nr_words);

/* Gives the visitor the words of each cluster's working CHAs. */
static void visit_clusters(struct snapshot *snapshot, const struct run *run, cluster_visitor *visit)
{
	const struct topology *topology = &run->topology;
	uint64_t **chas = xcalloc(topology->nr_boxes, sizeof(*chas));
	size_t nr = 0;

	for (size_t b = 0; b < topology->nr_boxes; b++) {
		const struct box *box = &topology->boxes[b];

		if (box->unit == UNIT_CHA && run->layout.seats[b].counted && !snapshot->faults[b])
			chas[nr++] = snapshot->words + run->layout.seats[b].offset;
		if (!nr || (b + 1 < topology->nr_boxes && share_a_cluster(box, box + 1)))
			continue;
		visit(chas, nr, run->layout.rotations[UNIT_CHA].nr_words);
		nr = 0;
	}
	free(chas);
}

static void gather(uint64_t **chas, size_t nr_chas, size_t nr_words)
{
	for (size_t i = 1; i < nr_chas; i++) {
		for (size_t w = 0; w < nr_words; w++)
			chas[0][w] += chas[i][w];
		memset(chas[i], 0, nr_words * sizeof(uint64_t));
	}
}

/* The first keeps what does not divide, so the sum is exact. */
static void spread(uint64_t **chas, size_t nr_chas, size_t nr_words)
{
	for (size_t w = 0; nr_chas > 1 && w < nr_words; w++) {
		chas[1][w] = chas[0][w] / nr_chas;
		chas[0][w] -= (nr_chas - 1) * chas[1][w];
	}
	for (size_t i = 2; i < nr_chas; i++)
		memcpy(chas[i], chas[1], nr_words * sizeof(uint64_t));
}

void pooling_sum(struct snapshot *pooled, struct snapshot *scratch, struct snapshot *snapshot,
		 const struct run *run)
{
	double least = LEAST_CYCLES_PER_NS * (double)snapshot->core_span.covered_ns;

	for (size_t t = 0; t < snapshot->nr_tasks; t++)
		snapshot->tasks[t].cpu = first_cpu(run, snapshot->tasks[t].cpu);
	snapshot_clear(scratch, run);
	snapshot_add(scratch, snapshot, run);
	for (size_t t = 0; t < scratch->nr_tasks; t++)
		if ((double)*snapshot_task_words(scratch, run, t) < least &&
		    !(scratch->tasks[t].flags & (TASK_IDLE | TASK_OTHER)))
			scratch->tasks[t] = task_folded(&scratch->tasks[t]);
	movers_thin(&scratch->tiering.movers, LEAST_PAGES_MOVED);
	snapshot_clear(pooled, run);
	snapshot_add(pooled, scratch, run);
	visit_clusters(pooled, run, gather);
	/* They would double its size. Ranges then come from the differences between snapshots. */
	scatters_free(&pooled->scatters);
}

void pooling_spread(struct snapshot *snapshot, const struct run *run)
{
	visit_clusters(snapshot, run, spread);
}
