/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The statistics of 95% ranges. An error is a sum of independent sources, so two values that share
 * sources err together, and their difference or ratio may be far surer than either.
 */
#ifndef PFNL_DATA_RANGE_INTERVAL_H
#define PFNL_DATA_RANGE_INTERVAL_H

#include <stddef.h>
#include <stdint.h>

#define NORMAL_95 1.96
#define ZERO_MAY_BE 3 /* the greatest mean that a count of 0 allows */

enum {
	NOISE_SOURCES = 8
};

/* An error's largest sources. Those in use come first, and have a weight. */
struct noise {
	struct noise_source {
		uint32_t id;
		float weight;
	} sources[NOISE_SOURCES];
};

/* Gives a name to a source: start from any number, and mix in all that tells it from others. */
static inline uint32_t noise_id(uint32_t id, uint64_t more)
{
	uint64_t mixed = (more + id) * 0x9e3779b97f4a7c15ULL;

	return (uint32_t)((mixed ^ mixed >> 29 ^ id) * 0xbf58476d1ce4e5b9ULL >> 32);
}

/* A weighted sum of two errors. Its least sources are merged into one. */
struct noise noise_blend(const struct noise *a, double of_a, const struct noise *b, double of_b);
double noise_covariance(const struct noise *a, const struct noise *b);

/* How many standard errors a range reaches, if they are known with this many degrees of freedom. */
double students_t(double freedom);

/* The range of the mean of a count of independent events. */
void poisson_range(double count, double *low, double *high);

/* The ranks, from 0, of two among nr sorted samples that have their quantile between them. */
void quantile_ranks(size_t nr, double quantile, size_t *low, size_t *high);

#endif
