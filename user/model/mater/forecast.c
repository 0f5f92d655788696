// SPDX-License-Identifier: GPL-2.0
#include "model/mater/forecast.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/memory.h"
#include "model/mater/statistics.h"

enum {
	ALPHA,
	BETA,
	GAMMA,
	WEIGHTS
};
enum {
	GRID_STEPS = 10,
	START_SEASONS = 9,
	FIT_POINTS = 16384
};

/* A departure within this share of the level is never an anomaly, however clean the series. */
#define DEPARTURE_MIN 0.05

struct smoother {
	const float *points;
	size_t nr, season_points; /* with no season, there is one of 1 point that adds 0 */
	double weights[WEIGHTS];
	double first_level, first_slope, *first_season;
	double level, slope, *season;
};

/* Fits the means of whole seasons, so that the season itself adds no slope. */
static void fit_slope(struct forecast *forecast, const float *points, size_t nr,
		      size_t season_points)
{
	size_t nr_seasons = nr / season_points;
	g_autofree float *means = xcalloc(nr_seasons, sizeof(*means));
	struct line line;

	for (size_t i = 0; i < nr_seasons; i++)
		means[i] = (float)summarise(points + i * season_points, season_points).mean;
	line = line_fit(means, nr_seasons);
	forecast->slope = line.slope / (double)season_points;
	forecast->slope_margin = line.margin / (double)season_points;
}

/* Starts from the medians of the first few seasons, so that an early spike is not expected again. */
static void estimate_start(struct smoother *s)
{
	double sum = 0, known = 0;

	for (size_t phase = 0; phase < s->season_points; phase++) {
		float samples[START_SEASONS];
		size_t nr = 0;

		for (size_t i = phase; i < s->nr && nr < START_SEASONS; i += s->season_points)
			if (!isnan(s->points[i]))
				samples[nr++] =
					(float)(s->points[i] - s->first_slope * (double)(i + 1));
		s->first_season[phase] = quantile(samples, nr, 0.5);
		sum += nr ? s->first_season[phase] : 0;
		known += nr > 0;
	}
	s->first_level = sum / known;
	for (double *season = s->first_season; season < s->first_season + s->season_points;
	     season++)
		*season = isnan(*season) ? 0 : *season - s->first_level;
}

static void restart(struct smoother *s)
{
	s->level = s->first_level;
	s->slope = s->first_slope;
	memcpy(s->season, s->first_season, s->season_points * sizeof(*s->season));
}

static double expected(const struct smoother *s, size_t i)
{
	return s->level + s->slope + s->season[i % s->season_points];
}

/* Holt-Winters' three recurrences, written as corrections by the one-step error. */
static void advance(struct smoother *s, size_t i, double error)
{
	const double *w = s->weights;

	s->level += s->slope + w[ALPHA] * error;
	s->slope += w[ALPHA] * w[BETA] * error;
	s->season[i % s->season_points] += w[GAMMA] * (1 - w[ALPHA]) * error;
}

/* Gives the squared one-step error of the first points, and each one's size if asked. */
static double rehearse(struct smoother *s, size_t nr, float *sizes)
{
	double squares = 0;

	restart(s);
	for (size_t i = 0; i < nr; i++) {
		bool missing = isnan(s->points[i]);
		double error = missing ? 0 : s->points[i] - expected(s, i);

		squares += error * error;
		if (sizes)
			sizes[i] = missing ? NAN : (float)fabs(error);
		advance(s, i, error);
	}
	return squares;
}

/* Tries each step of one weight at a time, until the error stops falling. */
static void fit_weights(struct smoother *s)
{
	size_t nr = (size_t)fmin((double)s->nr, fmax(FIT_POINTS, 4 * (double)s->season_points));
	double least = INFINITY, before;

	do {
		before = least;
		for (int w = 0; w < (s->season_points > 1 ? WEIGHTS : GAMMA); w++) {
			double best = s->weights[w];

			/* The level needs some weight, or it would never catch up with a step. */
			for (int step = w == ALPHA; step <= GRID_STEPS; step++) {
				double squares;

				s->weights[w] = (double)step / GRID_STEPS;
				squares = rehearse(s, nr, NULL);
				if (squares < least) {
					least = squares;
					best = s->weights[w];
				}
			}
			s->weights[w] = best;
		}
	} while (least < before);
}

static bool is_busy(const struct smoother *s, size_t i)
{
	return s->first_season[i % s->season_points] > 0;
}

/* Noise alone reaches sqrt(2 ln n) deviations in n points, so long series need a higher bar. */
static double anomaly_threshold(struct smoother *s, bool only_busy, float *scratch)
{
	size_t nr = 0;

	rehearse(s, s->nr, scratch);
	for (size_t i = 0; i < s->nr; i++)
		if (!isnan(scratch[i]) && (!only_busy || is_busy(s, i)))
			scratch[nr++] = scratch[i];
	return fmax(3.5, 0.5 + sqrt(2 * log((double)s->nr))) * 1.4826 * quantile(scratch, nr, 0.5);
}

/* The smoother ignores a lone spike, but takes two alike in a row for a step, and follows it. */
static void smooth(struct smoother *s, struct forecast *forecast, double negligible)
{
	double usual = fmax(negligible, anomaly_threshold(s, false, forecast->levels));
	/* Noise grows with the rate, so the busy part of a season has more. */
	double busy = fmax(usual, anomaly_threshold(s, true, forecast->levels));
	double pending = 0;

	restart(s);
	for (size_t i = 0; i < s->nr; i++) {
		double error = s->points[i] - expected(s, i);
		double least = DEPARTURE_MIN * fmax(fabs(s->level), expected(s, i));

		if (isnan(error)) {
			advance(s, i, 0);
		} else if (fabs(error) <= fmax(is_busy(s, i) ? busy : usual, least)) {
			advance(s, i, error);
			pending = 0;
		} else if (error * pending > 0) {
			s->level += s->slope + error;
			pending = 0;
		} else {
			*APPEND(forecast->anomalies, forecast->nr_anomalies) =
				(struct anomaly){ i, error };
			advance(s, i, 0);
			pending = error;
		}
		forecast->levels[i] = (float)fmax(s->level, 0);
	}
	forecast->next = fmax(expected(s, s->nr), 0);
}

void forecast_fit(struct forecast *forecast, const float *points, size_t nr, double negligible)
{
	struct season season = season_find(points, nr);
	struct smoother s = { .points = points, .nr = nr, .season_points = season.points ?: 1 };
	double trough = 0, peak = 0;

	*forecast = (struct forecast){ .season = season };
	fit_slope(forecast, points, nr, s.season_points);
	forecast->levels = xcalloc(nr, sizeof(*forecast->levels));
	s.first_slope = forecast->slope;
	s.first_season = xcalloc(2 * s.season_points, sizeof(*s.season));
	s.season = s.first_season + s.season_points;
	estimate_start(&s);
	fit_weights(&s);
	smooth(&s, forecast, negligible);
	for (size_t i = 0; i < s.season_points; i++) {
		trough = fmin(trough, s.season[i]);
		peak = fmax(peak, s.season[i]);
	}
	forecast->amplitude = peak - trough;
	if (season.slips)
		forecast->nr_anomalies = 0;
	free(s.first_season);
}

void forecast_free(struct forecast *forecast)
{
	free(forecast->levels);
	free(forecast->anomalies);
}
