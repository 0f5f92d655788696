// SPDX-License-Identifier: GPL-2.0
/*
 * Two guides are known both for a group's turns and for the whole span: the instructions, and an
 * event that every group counts. If the turns had more than their share of a guide, they also had
 * too much of whatever moves with it. A regression over the turns takes that off, and what it
 * cannot explain gives the range. Few turns tell little, so priors make up the rest; tests/unit/
 * coverage.c holds them to the truth.
 */
#include "data/range/estimate.h"

#include <glib.h>
#include <math.h>

#include "base/memory.h"

/* A guide's scale is the change that makes another phase: its mean, but at least this. */
#define READS_A_CYCLE 0.002
#define INSTRUCTIONS_A_CYCLE 0.1
/* A common event comes with this share of the instructions. */
#define COMMON_SHARE 0.01
/* Guides that varied by less than the root of this, in their scales, teach no slope. */
#define RIDGE 0.002
/* The prior of what guides leave unexplained, as a part of their own variation, and its weight. */
#define UNEXPLAINED 0.25
#define PRIOR_FREEDOM 1.0
/* Even a steady program's rates vary so much from turn to turn, and its rare events come in bursts. */
#define UNSTEADY_LEAST 0.01
#define BURST 4
/* The degrees of freedom that the priors add to a range. */
#define FREEDOM_IF_CAUTIOUS 4
#define FREEDOM_OTHERWISE 0.7

enum {
	GUIDE_INSTRUCTIONS,
	GUIDE_ANCHOR,
	GUIDES
};

/* What is known of a pool as a whole. */
struct survey {
	const struct pool_record *pool;
	struct estimate *estimates;
	double *ran; /* for each event */
	int anchor; /* the event that most groups count, or NO_EVENT */
	double means[GUIDES], scales[GUIDES]; /* a guide whose scale is 0 is not used */
	struct noise anchor_noise; /* of its mean */
	double unexplained; /* the part by which rates may vary between turns, beyond the guides */
	bool cautious; /* that was seen in single turns, or is assumed to be much */
};

/* One group's regression. Guides are in their scales. */
struct regression {
	const struct group *group;
	const uint64_t *words;
	const struct scatter *scatter;
	double freedom; /* that the fit has left */
	double leverage; /* what the slopes' errors add, in variances of a turn */
	double missed; /* the square of the guides' shortfall for which no slope was learnt */
	double corrections[GROUP_SIZE_MAX], slopes[GROUP_SIZE_MAX][GUIDES];
	double residuals[GROUP_SIZE_MAX][GROUP_SIZE_MAX]; /* sums of their products */
};

static int place_of(const struct group *group, int event)
{
	for (unsigned int i = 0; event != NO_EVENT && i < group->size; i++)
		if (group->events[i] == event)
			return (int)i;
	return -1;
}

static double dot(const double a[GUIDES], const double b[GUIDES])
{
	return a[0] * b[0] + a[1] * b[1];
}

static void solve(const double matrix[GUIDES][GUIDES], const double right[GUIDES],
		  double solution[GUIDES])
{
	double determinant = matrix[0][0] * matrix[1][1] - matrix[0][1] * matrix[1][0];

	solution[0] = (matrix[1][1] * right[0] - matrix[0][1] * right[1]) / determinant;
	solution[1] = (matrix[0][0] * right[1] - matrix[1][0] * right[0]) / determinant;
}

static void regress(struct regression *r, const struct survey *survey)
{
	const struct scatter *scatter = r->scatter;
	int anchor = place_of(r->group, survey->anchor);
	size_t rate[GUIDES] = { RATE_INSTRUCTIONS, RATE_FIRST_PLACE + (size_t)MAX(anchor, 0) };
	double freedom = scatter_freedom(scatter), per[GUIDES] = { 0 }, shortfall[GUIDES] = { 0 };
	double guides[GUIDES][GUIDES], with[GROUP_SIZE_MAX][GUIDES], reach[GUIDES], unit[GUIDES];

	if (survey->scales[GUIDE_INSTRUCTIONS] > 0 && scatter->clock > 0) {
		per[0] = 1 / survey->scales[GUIDE_INSTRUCTIONS];
		shortfall[0] = per[0] * (survey->means[0] - scatter->instructions / scatter->clock);
	}
	if (survey->scales[GUIDE_ANCHOR] > 0 && anchor >= 0) {
		per[1] = 1 / survey->scales[GUIDE_ANCHOR];
		shortfall[1] = per[1] * (survey->means[1] -
					 (double)r->words[1 + anchor] / (double)r->words[0]);
	}
	for (size_t a = 0; a < GUIDES; a++)
		for (size_t b = 0; b < GUIDES; b++)
			guides[a][b] = freedom * per[a] * per[b] *
					       scatter_covariance(scatter, rate[a], rate[b]) +
				       (a == b ? RIDGE : 0);
	solve(guides, shortfall, reach);
	r->missed = RIDGE * RIDGE * dot(reach, reach);
	r->leverage = dot(shortfall, reach) - RIDGE * dot(reach, reach);
	r->freedom = freedom;
	for (size_t a = 0; a < GUIDES; a++) {
		solve(guides, (double[GUIDES]){ a == 0, a == 1 }, unit);
		r->freedom = fmax(r->freedom - 1 + RIDGE * unit[a], 0);
	}
	for (size_t i = 0; i < r->group->size; i++) {
		for (size_t a = 0; a < GUIDES; a++)
			with[i][a] = freedom * per[a] *
				     scatter_covariance(scatter, rate[a], RATE_FIRST_PLACE + i);
		solve(guides, with[i], r->slopes[i]);
		r->corrections[i] = dot(r->slopes[i], shortfall);
		for (size_t k = 0; k <= i; k++)
			r->residuals[i][k] =
				freedom * scatter_covariance(scatter, RATE_FIRST_PLACE + i,
							     RATE_FIRST_PLACE + k) -
				dot(with[i], r->slopes[k]) -
				RIDGE * dot(r->slopes[i], r->slopes[k]);
	}
}

/* Turns a row of covariances into the weights of independent sources, as Cholesky does. */
static void factor_row(double rows[GROUP_SIZE_MAX][GROUP_SIZE_MAX], size_t i, double own)
{
	double left = fmax(rows[i][i], 0) + own;

	for (size_t k = 0; k < i; k++) {
		double shared = rows[i][k];

		for (size_t earlier = 0; earlier < k; earlier++)
			shared -= rows[i][earlier] * rows[k][earlier];
		shared = rows[k][k] > 0 ? shared / rows[k][k] : 0;
		/* Rounding may have made the correlations impossible. */
		rows[i][k] = copysign(fmin(fabs(shared), sqrt(left)), shared);
		left = fmax(left - rows[i][k] * rows[i][k], 0);
	}
	rows[i][i] = sqrt(left);
}

/* Adds the group's part of each of its events, unless that is the anchor and already done. */
static void estimate_group(const struct survey *survey, const struct group *group,
			   const uint64_t *words, const struct scatter *scatter, uint32_t id)
{
	const struct pool_record *pool = survey->pool;
	struct regression r = { group, words, .scatter = scatter };
	double clock = (double)words[0], turns = fmax(clock / scatter_turn(scatter, clock), 1);
	double assumed = pool->uneven * pool->uneven / turns, t;

	regress(&r, survey);
	t = students_t(r.freedom + (survey->cautious ? FREEDOM_IF_CAUTIOUS : FREEDOM_OTHERWISE));
	for (size_t i = 0; i < group->size; i++) {
		int event = group->events[i];
		double ran = event == NO_EVENT ? pool->time : survey->ran[event];
		double unseen = fmax(1 - ran / pool->time, 0),
		       stands_for = pool->time * clock / ran;
		double seen = (double)words[1 + i] / clock;
		double shift = fmax(r.corrections[i], -seen * unseen);
		/* Without a log or an anchor, the count stays as it was, and only its range allows for it. */
		double rate = pool->logged || survey->anchor != NO_EVENT ? seen + shift : seen;
		double size = fmax(rate, seen), above;
		double prior = pow(size * fmax(survey->unexplained, UNSTEADY_LEAST), 2) +
			       BURST * size * turns / clock;
		double scale = t * t * (unseen / turns + r.leverage) / (r.freedom + PRIOR_FREEDOM);
		struct estimate *estimate = &survey->estimates[MAX(event, 0)];
		struct noise own = { 0 };

		for (size_t k = 0; k <= i; k++)
			r.residuals[i][k] *= scale;
		factor_row(r.residuals, i,
			   scale * PRIOR_FREEDOM * prior +
				   pow(NORMAL_95 * size, 2) * (r.missed + assumed) +
				   pow(seen + shift - rate, 2));
		if (event == NO_EVENT || ran <= pool->glimpse || unseen == 0 ||
		    (event == survey->anchor && survey->scales[GUIDE_ANCHOR] > 0))
			continue;
		for (size_t k = 0, nr = 0; k <= i; k++)
			if ((float)(stands_for * r.residuals[i][k]) != 0)
				own.sources[nr++] = (struct noise_source){
					noise_id(id, k), (float)(stands_for * r.residuals[i][k])
				};
		if (r.slopes[i][GUIDE_ANCHOR] != 0)
			own = noise_blend(&own, 1, &survey->anchor_noise,
					  stands_for * r.slopes[i][GUIDE_ANCHOR] /
						  survey->scales[GUIDE_ANCHOR]);
		/* A phase that the turns missed may be full of an event that they never saw. */
		above = ZERO_MAY_BE * unseen / ran +
			NORMAL_95 * fmin(r.missed, 1) *
				fmax(READS_A_CYCLE, COMMON_SHARE * pool->ipc);
		estimate->correction += stands_for * (rate - seen);
		estimate->noise = noise_blend(&estimate->noise, 1, &own, 1);
		estimate->above_squares += above * above * stands_for * pool->time;
		estimate->unknown |= pool->unit != UNIT_CORE && scatter->weight == 0;
	}
}

int rotation_anchor(const struct rotation *core)
{
	for (unsigned int i = 0; core->nr_groups > 2 && i < core->groups[1].size; i++) {
		size_t groups = 0;

		for (size_t g = 1; g < core->nr_groups; g++)
			groups += place_of(&core->groups[g], core->groups[1].events[i]) >= 0;
		if (2 * groups > core->nr_groups)
			return core->groups[1].events[i];
	}
	return NO_EVENT;
}

/* All the turns that count the anchor, as if they were one group's. */
static struct scatter pool_guides(const struct survey *survey, uint64_t words[2])
{
	const struct rotation *core = &survey->pool->layout->rotations[UNIT_CORE];
	const uint64_t *own = survey->pool->words;
	struct scatter all = { 0 };

	for (size_t g = 1; g < core->nr_groups; g++) {
		const struct scatter *scatter = &survey->pool->scatters[g];
		int place = place_of(&core->groups[g], survey->anchor);
		size_t rate = RATE_FIRST_PLACE + (size_t)place;

		own += 1 + core->groups[g - 1].size;
		if (place < 0 && survey->anchor != NO_EVENT)
			continue;
		words[0] += own[0];
		all.clock += (double)own[0];
		all.instructions += (double)own[0] *
				    (scatter->clock > 0 ? scatter->instructions / scatter->clock :
							  survey->pool->ipc);
		all.turn_squares += (double)own[0] * scatter_turn(scatter, (double)own[0]);
		all.weight += scatter->weight;
		all.weight_squares += scatter->weight_squares;
		all.products[0] += scatter->products[0];
		if (place < 0)
			continue;
		words[1] += own[1 + place];
		all.products[rate_pair(1, 0)] += scatter->products[rate_pair(rate, 0)];
		all.products[rate_pair(1, 1)] += scatter->products[rate_pair(rate, rate)];
	}
	return all;
}

/* How far the groups' own rates of the guides differ tells how unsteady those are, with no log. */
static double variance_between_groups(const struct survey *survey, size_t guide)
{
	const struct rotation *core = &survey->pool->layout->rotations[UNIT_CORE];
	const uint64_t *words = survey->pool->words;
	double squares = 0, nr = 0;

	for (size_t g = 1; g < core->nr_groups; g++) {
		const struct scatter *scatter = &survey->pool->scatters[g];
		int place = place_of(&core->groups[g], survey->anchor);
		double clock, rate;

		words += 1 + core->groups[g - 1].size;
		clock = (double)words[0];
		if (!words[0] || scatter->clock == 0 || (guide == GUIDE_ANCHOR && place < 0))
			continue;
		rate = guide == GUIDE_ANCHOR ? (double)words[1 + place] / clock :
					       scatter->instructions / scatter->clock;
		squares +=
			pow(rate - survey->means[guide], 2) * clock / scatter_turn(scatter, clock);
		nr++;
	}
	return nr > 0 ? squares / nr : 0;
}

/* The anchor comes first, by the instructions alone, since the other events go by its estimate. */
static void survey_guides(struct survey *survey)
{
	const struct pool_record *pool = survey->pool;
	uint64_t words[2] = { 0 };
	struct scatter all = pool_guides(survey, words);
	struct estimate before, *anchor;
	double variance = 0, scale = READS_A_CYCLE;
	bool blind = !pool->logged && all.weight == 0;

	if (pool->ipc > 0) {
		survey->means[GUIDE_INSTRUCTIONS] = pool->ipc;
		survey->scales[GUIDE_INSTRUCTIONS] = fmax(pool->ipc, INSTRUCTIONS_A_CYCLE);
		variance = variance_between_groups(survey, GUIDE_INSTRUCTIONS) /
			   pow(survey->scales[GUIDE_INSTRUCTIONS], 2);
	}
	if (words[1]) {
		survey->means[GUIDE_ANCHOR] = (double)words[1] / (double)words[0];
		scale = fmax(survey->means[GUIDE_ANCHOR], READS_A_CYCLE);
		variance = fmax(variance,
				variance_between_groups(survey, GUIDE_ANCHOR) / pow(scale, 2));
		blind &= survey->means[GUIDE_ANCHOR] < READS_A_CYCLE / 4;
	}
	survey->unexplained = blind ? 1 : fmin(sqrt(variance), 1);
	if (pool->logged || all.weight > 0)
		survey->unexplained *= UNEXPLAINED;
	survey->cautious = pool->logged || all.weight == 0;
	if (survey->anchor == NO_EVENT || (double)words[0] <= pool->glimpse)
		return;

	anchor = &survey->estimates[survey->anchor];
	before = *anchor;
	*anchor = (struct estimate){ 0, .above_squares = before.above_squares };
	estimate_group(survey, &(struct group){ .size = 1, .events = { survey->anchor } }, words,
		       &all, noise_id(pool->id, 0));
	survey->means[GUIDE_ANCHOR] += anchor->correction / pool->time;
	survey->scales[GUIDE_ANCHOR] = scale;
	survey->anchor_noise = noise_blend(&anchor->noise, 1 / pool->time, &before.noise, 0);
	anchor->correction += before.correction;
	anchor->noise = noise_blend(&anchor->noise, 1, &before.noise, 1);
}

void estimate_pool(struct estimate *estimates, const struct pool_record *pool)
{
	const struct rotation *rotation = &pool->layout->rotations[pool->unit];
	g_autofree double *ran = xcalloc(pool->layout->nr_events, sizeof(*ran));
	struct survey survey = { pool, estimates, ran, NO_EVENT, .cautious = pool->uneven > 0 };
	const uint64_t *words = pool->words;

	for (const struct group *g = rotation->groups; g < rotation->groups + rotation->nr_groups;
	     words += 1 + g->size, g++)
		for (unsigned int i = 0; i < g->size; i++)
			if (g->events[i] != NO_EVENT)
				ran[g->events[i]] += (double)words[0];
	if (pool->unit == UNIT_CORE) {
		survey.anchor = rotation_anchor(rotation);
		survey_guides(&survey);
	}
	words = pool->words;
	for (size_t g = 0; g < rotation->nr_groups; words += 1 + rotation->groups[g++].size)
		if (words[0])
			estimate_group(&survey, &rotation->groups[g], words, &pool->scatters[g],
				       noise_id(pool->id, 1 + g));
}

struct value estimate_range(const struct estimate *estimate, struct value count, double raw,
			    double guessed)
{
	double margin =
		sqrt(noise_covariance(&estimate->noise, &estimate->noise) + guessed * guessed);

	if (count.status != STATUS_SCALED || estimate->unknown)
		return count;
	count = value_with_range(count, count.number - margin,
				 count.number + sqrt(margin * margin + estimate->above_squares));
	if (margin > 0)
		count.noise = noise_blend(&estimate->noise, 1 / margin, &count.noise, 0);
	return value_range_cut(count, raw, INFINITY);
}
