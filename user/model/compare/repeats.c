// SPDX-License-Identifier: GPL-2.0
#include "model/compare/repeats.h"

#include <math.h>

void repeats_add(struct repeats *repeats, struct value value)
{
	double before = repeats->nr ? value_number(repeats_mean(repeats)) : 0;

	repeats->sum = repeats->nr++ ? value_add(repeats->sum, value) : value;
	repeats->squares += (value_number(value) - before) *
			    (value_number(value) - value_number(repeats_mean(repeats)));
}

struct value repeats_mean(const struct repeats *repeats)
{
	return value_divide(repeats->sum, value_measured((double)repeats->nr));
}

static double variance(const struct repeats *repeats)
{
	return repeats->nr > 1 ? fmax(repeats->squares, 0) / (double)(repeats->nr - 1) : 0;
}

struct value repeats_deviation(const struct repeats *repeats)
{
	if (repeats->nr < 2)
		return value_unavailable("a spread takes two runs or more");
	return value_from(sqrt(variance(repeats)), repeats->sum, repeats->sum);
}

double repeats_margin(const struct repeats *repeats)
{
	if (repeats->nr < 2)
		return 0;
	return students_t((double)repeats->nr - 1) * sqrt(variance(repeats) / (double)repeats->nr);
}

double repeats_ratio_margin(const struct repeats *a, const struct repeats *b)
{
	size_t freedom = a->nr + b->nr - 2;
	double squares = a->squares / pow(value_number(repeats_mean(a)), 2) +
			 b->squares / pow(value_number(repeats_mean(b)), 2);

	if (!freedom)
		return 0;
	return students_t((double)freedom) *
	       sqrt(fmax(squares, 0) / (double)freedom * (1 / (double)a->nr + 1 / (double)b->nr));
}
