// SPDX-License-Identifier: GPL-2.0
/* Reads quantities. This is the only code that chooses among events by a snapshot's values. */
#include "data/binding.h"

#include <string.h>

static const struct binding_set *set_of(const struct counts *counts)
{
	const struct run *run = counts->run;
	bool known = (unsigned int)counts->socket < run->topology.nr_sockets;

	return &run->bindings->sets[known ? run->bindings->set_of_socket[counts->socket] : 0];
}

const struct binding *counts_binding(const struct counts *counts, enum quantity quantity)
{
	return &set_of(counts)->of[quantity];
}

unsigned int counts_conditions(const struct counts *counts)
{
	return set_of(counts)->conditions;
}

enum reach quantity_reach(const struct run *run, enum quantity quantity)
{
	return run->bindings->sets->of[quantity].reach;
}

enum unit quantity_unit(const struct run *run, enum quantity quantity)
{
	const struct binding *binding = &run->bindings->sets->of[quantity];

	if (binding->reach != REACH_COUNTED)
		return UNITS;
	return run->layout.events[*binding->sums->addends->events].unit;
}

/* A device answers to only one of the CHA's CXL filters, so the largest count is the true one. */
int counts_addend(const struct counts *counts, const struct addend *addend)
{
	int best = addend->nr_events ? addend->events[0] : NO_EVENT;

	for (unsigned int i = 1; i < addend->nr_events; i++) {
		struct value value = counts->values[addend->events[i]],
			     so_far = counts->values[best];

		if (value_known(value) && (!value_known(so_far) || value.number > so_far.number))
			best = addend->events[i];
	}
	return best;
}

struct value counts_addend_value(const struct counts *counts, const struct event_sum *sum,
				 const struct addend *addend)
{
	int event = counts_addend(counts, addend);

	if (event == NO_EVENT)
		return value_unavailable_event(addend->name, sum->missing);
	if (strcmp(counts->run->layout.events[event].measure, sum->measure) != 0)
		return value_unavailable_event(addend->name, NOT_A_COUNT);
	return counts->values[event];
}

static struct value read_sum(const struct counts *counts, enum quantity quantity,
			     const struct event_sum *sum)
{
	struct value total = value_measured(0);

	for (size_t i = 0; i < sum->nr; i++) {
		struct value part = counts_addend_value(counts, sum, &sum->addends[i]);

		while (i + 1 < sum->nr && sum->addends[i + 1].subtracted)
			part = value_excess(part,
					    counts_addend_value(counts, sum, &sum->addends[++i]));
		total = value_add(total, part);
	}
	total = value_with_caveats(value_times(total, sum->factor), sum->caveats);
	return sum->guard ? sum->guard(counts, quantity, total) : total;
}

/* A better recipe may have had no turn on a counter in this span, so the next is tried. */
struct value counts_quantity(const struct counts *counts, enum quantity quantity)
{
	const struct binding *binding = counts_binding(counts, quantity);
	struct value value = value_unavailable(binding->reason);

	for (size_t i = 0; i < binding->nr_sums && !value_known(value); i++)
		value = read_sum(counts, quantity, &binding->sums[i]);
	return value;
}

/* The time for which a clock ran, summed over the boxes. */
static double clock_ns(const struct counts *boxes, int clock, struct value ticks)
{
	/* A sum leaves out a port whose clock stands still, but is scaled up for such a CHA. */
	double nr =
		boxes->run->layout.events[clock].unit == UNIT_CHA ? ticks.boxes_total : ticks.boxes;

	if (boxes->box_ns[clock] > 0)
		return boxes->box_ns[clock];
	return (nr > 0 ? nr : 1) * span_seconds(&boxes->span) * 1e9;
}

struct value counts_ghz(const struct counts *boxes, enum quantity clock)
{
	struct value ticks = counts_quantity(boxes, clock), ghz;
	const struct addend *addend;

	if (!value_known(ticks))
		return ticks;
	addend = counts_binding(boxes, clock)->sums->addends;
	ghz = value_divide(ticks, value_measured(clock_ns(boxes, *addend->events, ticks)));
	if (ghz.number >= BOX_GHZ_MIN && ghz.number <= BOX_GHZ_MAX)
		return ghz;
	return value_unavailable_event(
		addend->name,
		boxes->run->layout.prescaled ?
			"gives no frequency without its running time: use perf stat -x or -j" :
			"gives an impossible frequency");
}
