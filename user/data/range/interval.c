// SPDX-License-Identifier: GPL-2.0
#include "data/range/interval.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static size_t nr_sources(const struct noise *noise)
{
	size_t nr = 0;

	while (nr < NOISE_SOURCES && noise->sources[nr].weight != 0)
		nr++;
	return nr;
}

static struct noise_source take_least(struct noise_source *sources, size_t *nr)
{
	struct noise_source *least = sources, taken;

	for (struct noise_source *source = sources; source < sources + *nr; source++)
		if (fabsf(source->weight) < fabsf(least->weight))
			least = source;
	taken = *least;
	*least = sources[--*nr];
	return taken;
}

/* The merged source is named after its parts, so the same sum has the same one each time. */
static void merge_least(struct noise_source *sources, size_t *nr)
{
	double squares = 0;
	uint32_t id = 0;

	while (*nr >= NOISE_SOURCES) {
		struct noise_source least = take_least(sources, nr);

		squares += (double)least.weight * least.weight;
		id = noise_id(id, 2ULL * least.id + (least.weight < 0));
	}
	sources[(*nr)++] = (struct noise_source){ id, (float)sqrt(squares) };
}

struct noise noise_blend(const struct noise *a, double of_a, const struct noise *b, double of_b)
{
	struct noise_source all[2 * NOISE_SOURCES];
	size_t nr_a = nr_sources(a), nr_b = nr_sources(b), nr = nr_a, kept = 0;
	struct noise sum = { 0 };

	for (size_t i = 0; i < nr_a; i++)
		all[i] = (struct noise_source){ a->sources[i].id,
						(float)(of_a * a->sources[i].weight) };
	for (const struct noise_source *source = b->sources; source < b->sources + nr_b; source++) {
		size_t at = 0;

		while (at < nr && all[at].id != source->id)
			at++;
		if (at == nr)
			all[nr++] = (struct noise_source){ source->id, 0 };
		all[at].weight += (float)(of_b * source->weight);
	}
	for (size_t i = 0; i < nr; i++)
		if (all[i].weight != 0)
			all[kept++] = all[i];
	if (kept > NOISE_SOURCES)
		merge_least(all, &kept);
	memcpy(sum.sources, all, kept * sizeof(*all));
	return sum;
}

double noise_covariance(const struct noise *a, const struct noise *b)
{
	size_t nr_a = nr_sources(a), nr_b = nr_sources(b);
	double sum = 0;

	for (size_t i = 0; i < nr_a; i++)
		for (size_t k = 0; k < nr_b; k++)
			if (a->sources[i].id == b->sources[k].id)
				sum += (double)a->sources[i].weight * b->sources[k].weight;
	return sum;
}

double students_t(double freedom)
{
	static const double few[] = { 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26 };
	double whole, part = modf(fmax(freedom, 1), &whole);
	const size_t listed = ARRAY_SIZE(few);

	if (whole >= (double)listed)
		return NORMAL_95 + 2.7 / freedom;
	return few[(size_t)whole - 1] * (1 - part) + few[(size_t)whole] * part;
}

/* By Wilson and Hilferty's cube root. The range of a count of 0 has only one end to miss. */
void poisson_range(double count, double *low, double *high)
{
	double next = count + 1;

	*low = 0;
	*high = ZERO_MAY_BE;
	if (count <= 0)
		return;
	*low = count * pow(fmax(1 - 1 / (9 * count) - NORMAL_95 / (3 * sqrt(count)), 0), 3);
	*high = next * pow(1 - 1 / (9 * next) + NORMAL_95 / (3 * sqrt(next)), 3);
}

void quantile_ranks(size_t nr, double quantile, size_t *low, size_t *high)
{
	double middle = (double)nr * quantile, last = fmax((double)nr - 1, 0);
	double reach = NORMAL_95 * sqrt(middle * (1 - quantile));

	*low = (size_t)fmax(round(middle - reach) - 1, 0);
	*high = (size_t)fmin(round(middle + reach), last);
}
