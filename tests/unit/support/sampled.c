// SPDX-License-Identifier: GPL-2.0
#include "support/sampled.h"

void sampled_run(struct run *run, bool stores)
{
	run->sampling =
		(struct sampling){ .periods = { SAMPLED_PERIOD, stores ? SAMPLED_PERIOD : 0 },
				   .threshold = SAMPLED_THRESHOLD };
}

void sampled_expose(struct snapshot *snapshot, const struct run *run)
{
	for (size_t kind = 0; kind < SAMPLE_KINDS; kind++)
		if (run->sampling.periods[kind])
			snapshot->samples.exposures[kind] =
				(struct exposure){ 4 * snapshot->span.covered_ns,
						   snapshot->span.covered_ns };
}

void sampled_add(struct snapshot *snapshot, size_t nr, struct sample sample)
{
	sample.period = sample.period ?: SAMPLED_PERIOD;
	sample.tid = sample.tid ?: sample.pid;
	sample.flags |= SAMPLE_WATCHED;
	while (nr--)
		samples_append(&snapshot->samples, &sample);
}

int sampled_slow_node(const struct run *run)
{
	for (size_t i = 0; i < run->topology.nr_nodes; i++)
		if (run->topology.nodes[i].slow)
			return run->topology.nodes[i].id;
	return ANY;
}
