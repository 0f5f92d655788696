// SPDX-License-Identifier: GPL-2.0
/*
 * The cuts minimise the squared error of the windows' means, in units of each signal's
 * noise, plus a penalty for each cut. Dynamic programming does that exactly but in quadratic
 * time, so it runs on short blocks, and then over the cuts and ends of all the blocks.
 */
#include "model/mater/change_points.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "model/mater/statistics.h"

enum {
	BLOCK_POINTS = 256,
	POWER_ITERATIONS = 6,
	PHASES_MAX = 256
};

#define NOISE_MIN 0.02
#define SPIKE_SIGMAS 4.0
#define PHASE_RATIO 1.1

struct problem {
	float *z; /* point by point, each signal's logarithm over its noise */
	double *noises;
	bool *in_step; /* for each point, whether it straddles a step in any signal */
	size_t nr_points, width;
	double penalty;
};

/* Of one signal over some points. */
struct tally {
	double sum, nr;
};

/* How far each point lies from the median of the five around it. At a step, that is nothing. */
static size_t list_blips(const float *x, size_t nr, float *blips)
{
	size_t nr_seen = 0, nr_blips = 0;
	float last[5] = { 0 }, sorted[5];

	for (size_t i = 0; i < nr; i++) {
		if (isnan(x[i]))
			continue;
		last[nr_seen++ % 5] = x[i];
		if (nr_seen < 5)
			continue;
		memcpy(sorted, last, sizeof(last));
		blips[nr_blips++] = fabsf(last[(nr_seen - 3) % 5] - quantile(sorted, 5, 0.5));
	}
	return nr_blips;
}

/*
 * The median change between neighbouring points suits normal noise, as few changes are real steps.
 * A flat signal with frequent blips needs the size of those.
 * For normal noise, either factor gives its standard deviation.
 */
static double noise_of(const float *x, size_t nr, float *scratch)
{
	size_t nr_changes = 0;
	double noise = NOISE_MIN;
	float last = NAN;

	for (size_t i = 0; i < nr; i++) {
		if (isnan(x[i]))
			continue;
		if (!isnan(last))
			scratch[nr_changes++] = fabsf(x[i] - last);
		last = x[i];
	}
	noise = fmax(noise, 1.048 * quantile(scratch, nr_changes, 0.5));
	if (nr_changes >= 100)
		noise = fmax(noise, 0.43 * quantile(scratch, list_blips(x, nr, scratch), 0.975));
	return noise;
}

/* Whether the points from `first` to `last` lie well between two steady levels. */
static bool between_levels(const float *x, size_t first, size_t last, double far)
{
	float before = x[first - 1], after = x[last + 1];

	for (size_t i = first; i <= last; i++)
		if (!(x[i] > fminf(before, after) + far && x[i] < fmaxf(before, after) - far))
			return false;
	return fabsf(before - x[first - 2]) <= far && fabsf(after - x[last + 2]) <= far;
}

/* Whether the point is part of a change of level that is too short to be a window. */
static bool straddles_a_step(const float *x, size_t nr, size_t i, double far)
{
	for (size_t first = i; first >= 2 && i - first + 1 < WINDOW_MIN; first--)
		for (size_t last = i; last + 2 < nr && last - first + 1 < WINDOW_MIN; last++)
			if (between_levels(x, first, last, far))
				return true;
	return false;
}

/* A lone spike is an anomaly and not a phase: it takes its nearer neighbour's value. */
static double without_spike(const float *x, size_t nr, size_t i, double noise)
{
	double before, after, nearest;

	if (nr < WINDOW_MIN || isnan(x[i]))
		return x[i];
	before = x[i ? i - 1 : 2];
	after = x[i + 1 < nr ? i + 1 : nr - 3];
	nearest = fmin(fmax(x[i], fmin(before, after)), fmax(before, after));
	return fabs(x[i] - nearest) > SPIKE_SIGMAS * noise ? nearest : x[i];
}

static void standardise(struct problem *p, size_t column, const struct signal *signal)
{
	g_autofree float *x = xcalloc(2 * p->nr_points, sizeof(*x));
	double mean, noise;

	for (size_t i = 0; i < p->nr_points; i++)
		x[i] = (float)log(signal->negligible + signal->rates[i]);
	mean = summarise(x, p->nr_points).mean;
	noise = p->noises[column] = noise_of(x, p->nr_points, x + p->nr_points);
	for (size_t i = 0; i < p->nr_points; i++) {
		bool in_step = straddles_a_step(x, p->nr_points, i, SPIKE_SIGMAS * noise);
		double level = in_step ? NAN : without_spike(x, p->nr_points, i, noise);

		p->z[i * p->width + column] = (float)((level - mean) / noise);
		p->in_step[i] |= in_step;
	}
}

/* The change from the point before, scaled to variance 1; or 0 if it is a real step. */
static double jitter(const struct problem *p, size_t point, size_t column)
{
	const float *z = p->z + point * p->width + column;
	double change = (z[0] - *(z - p->width)) * M_SQRT1_2;

	return fabs(change) < SPIKE_SIGMAS ? change : 0;
}

/*
 * How many of the signals jitter as one: the largest eigenvalue of their covariance. Counts
 * of one program rise and fall together, and must not count as independent evidence of a change.
 */
static double echoes(const struct problem *p)
{
	g_autofree double *v = xcalloc(2 * p->width, sizeof(*v));
	double *next = v + p->width, norm = 1;

	for (size_t j = 0; j < p->width; j++)
		v[j] = 1 / (1 + (double)j);
	for (int round = 0; round < POWER_ITERATIONS && norm > 0; round++) {
		memset(next, 0, p->width * sizeof(*next));
		for (size_t i = 1; i < p->nr_points; i++) {
			double along = 0;

			for (size_t j = 0; j < p->width; j++)
				along += v[j] * jitter(p, i, j);
			for (size_t j = 0; j < p->width; j++)
				next[j] += along * jitter(p, i, j) / (double)p->nr_points;
		}
		norm = 0;
		for (size_t j = 0; j < p->width; j++)
			norm = hypot(norm, next[j]);
		for (size_t j = 0; j < p->width && norm > 0; j++)
			v[j] = next[j] / norm;
	}
	return fmin(norm, (double)p->width);
}

static void tally_points(const struct problem *p, struct tally *tallies, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++) {
		for (size_t j = 0; j < p->width; j++) {
			float z = p->z[i * p->width + j];

			if (!isnan(z)) {
				tallies[j].sum += z;
				tallies[j].nr++;
			}
		}
	}
}

/* The squared error of the points between two running tallies, less their sum of squares. */
static double cost(const struct problem *p, const struct tally *from, const struct tally *to)
{
	double error = 0;

	for (size_t j = 0; j < p->width; j++) {
		double sum = to[j].sum - from[j].sum, nr = to[j].nr - from[j].nr;

		if (nr > 0)
			error -= sum * sum / nr;
	}
	return error;
}

/* An edge that the last window may start at. */
struct start {
	size_t edge;
	size_t beaten_at; /* the point at which a cut did better, or 0 */
	double total;
};

/* Keeps the best subset of the edges, with the first and the last. Gives their number. */
static size_t choose(const struct problem *p, size_t *edges, size_t nr)
{
	g_autofree struct tally *tallies = xcalloc(nr * p->width, sizeof(*tallies));
	g_autofree struct start *starts = xcalloc(nr, sizeof(*starts));
	g_autofree double *best = xcalloc(nr, sizeof(*best));
	g_autofree size_t *previous = xcalloc(nr, sizeof(*previous));
	size_t nr_starts = 1, first = nr;

	for (size_t e = 1; e < nr; e++) {
		struct tally *here = tallies + e * p->width;
		size_t kept = 0;

		memcpy(here, here - p->width, p->width * sizeof(*here));
		tally_points(p, here, edges[e - 1], edges[e]);
		best[e] = INFINITY;
		for (struct start *s = starts; s < starts + nr_starts; s++) {
			s->total = best[s->edge] + cost(p, tallies + s->edge * p->width, here);
			if (edges[e] - edges[s->edge] >= WINDOW_MIN &&
			    s->total + p->penalty < best[e]) {
				best[e] = s->total + p->penalty;
				previous[e] = s->edge;
			}
		}
		/* A start that costs more than a cut here is dropped after WINDOW_MIN more points. */
		for (struct start *s = starts; s < starts + nr_starts; s++) {
			if (!s->beaten_at && s->total > best[e])
				s->beaten_at = edges[e];
			if (!s->beaten_at || edges[e] < s->beaten_at + WINDOW_MIN)
				starts[kept++] = *s;
		}
		starts[kept] = (struct start){ .edge = e };
		nr_starts = kept + 1;
	}
	for (size_t e = nr - 1; e; e = previous[e])
		edges[--first] = edges[e];
	memmove(edges + 1, edges + first, (nr - first) * sizeof(*edges));
	return 1 + nr - first;
}

/* The best point for the one cut between two others. */
static size_t place_cut(const struct problem *p, size_t from, size_t to)
{
	g_autofree struct tally *none = xcalloc(3 * p->width, sizeof(*none));
	struct tally *left = none + p->width, *all = left + p->width;
	double least = INFINITY;
	size_t cut = from + WINDOW_MIN;

	tally_points(p, all, from, to);
	tally_points(p, left, from, cut);
	for (size_t i = cut; i + WINDOW_MIN <= to; i++) {
		double error = cost(p, none, left) + cost(p, left, all);

		if (error < least) {
			least = error;
			cut = i;
		}
		tally_points(p, left, i, i + 1);
	}
	return cut;
}

static struct change_points cut_blocks(const struct problem *p)
{
	struct change_points changes = { 0 };

	*APPEND(changes.edges, changes.nr_edges) = 0;
	for (size_t from = 0; from < p->nr_points; from += BLOCK_POINTS) {
		size_t edges[BLOCK_POINTS + 1], nr = 0;

		for (; nr <= BLOCK_POINTS && from + nr <= p->nr_points; nr++)
			edges[nr] = from + nr;
		nr = choose(p, edges, nr);
		for (size_t e = 1; e < nr; e++) {
			/* A window of the least length at a block's end may hide a step at any of its points. */
			bool cramped =
				(e == 1 || e == nr - 1) && edges[e] - edges[e - 1] == WINDOW_MIN;

			for (size_t at = cramped ? edges[e - 1] + 1 : edges[e]; at <= edges[e];
			     at++)
				*APPEND(changes.edges, changes.nr_edges) = at;
		}
	}
	return changes;
}

/* The largest gap between two sets of means, in units of what one phase allows. */
static double distance(const struct problem *p, const struct tally *a, const struct tally *b)
{
	double largest = 0;

	for (size_t j = 0; j < p->width; j++) {
		double allowed = log(PHASE_RATIO) / p->noises[j];

		if (a[j].nr == 0 || b[j].nr == 0)
			continue;
		allowed = fmax(allowed, 3 * sqrt(1 / a[j].nr + 1 / b[j].nr));
		largest = fmax(largest, fabs(a[j].sum / a[j].nr - b[j].sum / b[j].nr) / allowed);
	}
	return largest;
}

/* Each window joins the nearest phase so far, or starts one. */
static void label_phases(const struct problem *p, struct change_points *changes)
{
	g_autofree struct tally *phases = xcalloc((PHASES_MAX + 1) * p->width, sizeof(*phases));
	struct tally *window = phases + PHASES_MAX * p->width;

	changes->phases = xcalloc(changes->nr_edges - 1, sizeof(*changes->phases));
	for (size_t w = 0; w + 1 < changes->nr_edges; w++) {
		double least = changes->nr_phases < PHASES_MAX ? 1 : INFINITY;
		size_t nearest = changes->nr_phases;

		memset(window, 0, p->width * sizeof(*window));
		tally_points(p, window, changes->edges[w], changes->edges[w + 1]);
		for (size_t phase = 0; phase < changes->nr_phases; phase++) {
			double gap = distance(p, window, phases + phase * p->width);

			if (gap <= least) {
				least = gap;
				nearest = phase;
			}
		}
		changes->nr_phases += nearest == changes->nr_phases;
		changes->phases[w] = nearest;
		tally_points(p, phases + nearest * p->width, changes->edges[w],
			     changes->edges[w + 1]);
	}
}

/* A point in a step holds some of the other window's level, which would spoil this one's mean. */
static struct window without_steps(const struct problem *p, size_t from, size_t to)
{
	while (to - from > 1 && p->in_step[from])
		from++;
	while (to - from > 1 && p->in_step[to - 1])
		to--;
	return (struct window){ from, to };
}

void change_points_free(struct change_points *changes)
{
	free(changes->windows);
	free(changes->edges);
	free(changes->phases);
}

struct change_points change_points_find(const struct signal *signals, size_t nr_signals,
					size_t nr_points)
{
	struct problem p = { .nr_points = nr_points, .width = nr_signals };
	struct change_points changes;

	p.z = xcalloc(nr_points * nr_signals, sizeof(*p.z));
	p.noises = xcalloc(nr_signals, sizeof(*p.noises));
	p.in_step = xcalloc(nr_points, sizeof(*p.in_step));
	for (size_t j = 0; j < nr_signals; j++)
		standardise(&p, j, &signals[j]);
	/* A short series gives a poor estimate of its noise, so its penalty is not lowered. */
	p.penalty =
		((double)nr_signals + 3 * fmax(echoes(&p), 1)) * log(fmax((double)nr_points, 120));
	changes = cut_blocks(&p);
	changes.nr_edges = choose(&p, changes.edges, changes.nr_edges);
	for (int round = 0; round < 2 && nr_points > BLOCK_POINTS; round++) {
		for (size_t e = 1; e + 1 < changes.nr_edges; e++)
			changes.edges[e] =
				place_cut(&p, changes.edges[e - 1], changes.edges[e + 1]);
		changes.nr_edges = choose(&p, changes.edges, changes.nr_edges);
	}
	label_phases(&p, &changes);
	changes.windows = xcalloc(changes.nr_edges - 1, sizeof(*changes.windows));
	for (size_t w = 0; w + 1 < changes.nr_edges; w++)
		changes.windows[w] = without_steps(&p, changes.edges[w], changes.edges[w + 1]);
	free(p.in_step);
	free(p.noises);
	free(p.z);
	return changes;
}
