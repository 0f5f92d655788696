// SPDX-License-Identifier: GPL-2.0
#include "data/range/drift.h"

#include <math.h>

#include "base/memory.h"
#include "data/range/estimate.h"

/* An event's count over all its places. */
struct drift {
	double now, ran, wanted; /* in the snapshot that is being added */
	double last_rate, last_ns;
	double count; /* of all the snapshots */
	double variance, nr; /* of that count, by so many differences */
};

void drift_note(struct snapshot *sum, const struct layout *layout, int event, double count,
		double ran, double wanted)
{
	if (!sum->drifts)
		sum->drifts = xcalloc(layout->nr_events, sizeof(*sum->drifts));
	sum->drifts[event].now += count;
	sum->drifts[event].ran += ran;
	sum->drifts[event].wanted += wanted;
}

void drift_note_boxes(struct snapshot *sum, const struct snapshot *snapshot, const struct run *run)
{
	const struct layout *layout = &run->layout;
	double ns = (double)snapshot->span.covered_ns;

	for (size_t b = 0; b < run->topology.nr_boxes; b++) {
		enum unit unit = run->topology.boxes[b].unit;
		const struct rotation *r = &layout->rotations[unit];
		const uint64_t *words = snapshot->words + layout->seats[b].offset;

		if (unit == UNIT_CHA || r->nr_groups < 2 || !layout->seats[b].counted)
			continue;
		for (const struct group *g = r->groups; g < r->groups + r->nr_groups;
		     words += 1 + g->size, g++)
			for (unsigned int i = 0; words[0] && i < g->size; i++)
				if (g->events[i] != NO_EVENT)
					drift_note(sum, layout, g->events[i],
						   (double)words[1 + i] * ns / (double)words[0],
						   (double)words[0], ns);
	}
}

void drift_step(struct snapshot *sum, const struct layout *layout, const struct span *span)
{
	double ns = (double)(span->end_ns - span->start_ns);

	for (size_t e = 0; sum->drifts && e < layout->nr_events; e++) {
		struct drift *d = &sum->drifts[e];

		if (ns > 0 && d->wanted > 0) {
			double step = (d->now / ns - d->last_rate) * fmin(ns, d->last_ns);

			d->variance += step * step / 2 * fmax(1 - d->ran / d->wanted, 0);
			d->nr += d->last_ns > 0;
			d->count += d->now;
			d->last_rate = d->now / ns;
			d->last_ns = ns;
		}
		d->now = d->ran = d->wanted = 0;
	}
}

/* Some of the places have their share of the variance of all. A missed snapshot adds its own. */
struct value drift_range(const struct snapshot *sum, size_t event, struct value value, double count)
{
	const struct drift *drift = sum->drifts ? &sum->drifts[event] : NULL;
	double share, variance, unit = count > 0 ? value.number / count : 1;
	struct estimate estimate = { 0 };

	if (!drift || drift->nr == 0 || value.status != STATUS_SCALED)
		return value;
	share = count / fmax(drift->count, 1);
	variance = drift->variance * (drift->nr + 1) / drift->nr * share * fmax(share, 1);
	estimate.noise.sources[0] =
		(struct noise_source){ noise_id((uint32_t)event, (uint64_t)fmod(count, 1e18)),
				       (float)(students_t(drift->nr) * sqrt(variance) * unit) };
	estimate.above_squares = pow(ZERO_MAY_BE * unit * (1 / value.coverage - 1), 2);
	return estimate_range(&estimate, value, 0, 0);
}
