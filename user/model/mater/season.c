// SPDX-License-Identifier: GPL-2.0
#include "model/mater/season.h"

#include <complex.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "data/range/interval.h"
#include "model/mater/statistics.h"

#define PEAK_MIN 0.5
/* A ripple smaller than this share of the mean is rounding, or the timer's beat. */
#define RIPPLE_MIN 0.002
/* A period that slips by less in the whole run is in step with the points. */
#define SLIP_POINTS_MIN 0.5
/* A period that slips must leave less than this share of a whole lag's error. */
#define BETTER_FIT 0.7
/* It must also explain this much more of all the variance. */
#define GAINED_FIT 0.003
/* A whole lag holds several periods if they explain nearly as much: within this share of all. */
#define LOST_FIT 0.1

enum {
	FREEDOM_MIN = 4, /* or a rise that curves could never be sure */
	MULTIPLES_MAX = 16
};

/* Residuals that follow each other, as in a warm-up or a slow cycle, count as fewer. */
static double slope_margin(const float *points, size_t nr, struct line line, double seen, double tt)
{
	double squares = 0, products = 0, last = 0, follows, freedom;

	for (size_t i = 0; i < nr; i++) {
		double residual = points[i] - line.start - line.slope * (double)i;

		if (isnan(residual))
			continue;
		squares += residual * residual;
		products += residual * last;
		last = residual;
	}
	if (seen <= 2 || squares == 0)
		return 0;
	follows = fmax(products / squares, 0);
	freedom = fmax(seen * (1 - follows) / (1 + follows) - 2, fmin(FREEDOM_MIN, seen - 2));
	return students_t(freedom) * sqrt(squares / freedom / tt);
}

struct line line_fit(const float *points, size_t nr)
{
	double mean_t = 0, mean_y = 0, tt = 0, ty = 0, seen = 0;
	struct line line;

	for (size_t i = 0; i < nr; i++) {
		double dt = (double)i - mean_t, dy = points[i] - mean_y;

		if (isnan(points[i]))
			continue;
		seen++;
		mean_t += dt / seen;
		mean_y += dy / seen;
		tt += dt * ((double)i - mean_t);
		ty += dt * (points[i] - mean_y);
	}
	line.slope = tt > 0 ? ty / tt : 0;
	line.start = mean_y - line.slope * mean_t;
	line.margin = slope_margin(points, nr, line, seen, tt);
	return line;
}

/* The discrete Fourier transform, in place. The size is a power of two. */
static void transform(float complex *x, size_t size)
{
	for (size_t i = 1, j = 0; i < size; i++) {
		size_t bit = size / 2;

		for (; j & bit; bit /= 2)
			j ^= bit;
		j ^= bit;
		if (i < j) {
			float complex swapped = x[i];

			x[i] = x[j];
			x[j] = swapped;
		}
	}
	for (size_t half = 1; half < size; half *= 2) {
		double complex turn = cexp(-I * M_PI / (double)half);

		for (size_t block = 0; block < size; block += 2 * half) {
			double complex twiddle = 1;

			for (size_t i = block; i < block + half; i++, twiddle *= turn) {
				float complex odd = x[i + half] * (float complex)twiddle;

				x[i + half] = x[i] - odd;
				x[i] += odd;
			}
		}
	}
}

/* Replaces residuals, of about unit size, by their autocorrelation at each lag. */
static void autocorrelate(float *residuals, size_t nr)
{
	size_t size = 1;
	float complex *x;

	while (size < 2 * nr)
		size *= 2;
	x = xcalloc(size, sizeof(*x));
	for (size_t i = 0; i < nr; i++)
		x[i] = residuals[i];
	transform(x, size);
	for (size_t i = 0; i < size; i++)
		x[i] *= conjf(x[i]);
	transform(x, size);
	for (size_t i = 0; i < nr; i++)
		residuals[i] = crealf(x[i]) / crealf(x[0]);
	free(x);
}

/*
 * The first peak that comes up to a height. The curve must have been below 0 before it:
 * a step or a drift also correlates well at short lags, but does not repeat.
 */
static size_t first_peak(const float *r, size_t last, double height)
{
	size_t lag = 1, peak;

	while (lag <= last && r[lag] > 0)
		lag++;
	while (lag <= last && r[lag] < height)
		lag++;
	if (lag > last)
		return 0;
	for (peak = lag; lag <= last && r[lag] > height - PEAK_MIN / 2; lag++)
		if (r[lag] > r[peak])
			peak = lag;
	return peak;
}

/* A long season has a broad peak. Takes the nearby lag whose multiples are highest. */
static size_t sharpen(const float *r, size_t nr, size_t peak)
{
	size_t reach = peak / 16, best = peak;
	size_t multiples = (size_t)fmin(MULTIPLES_MAX, 0.75 * (double)nr / (double)(peak + reach));
	double highest = -INFINITY;

	for (size_t season_points = peak - reach; season_points <= peak + reach; season_points++) {
		double sum = 0;

		for (size_t k = 1; k <= multiples; k++)
			sum += r[k * season_points] / (double)(nr - k * season_points);
		if (sum > highest) {
			highest = sum;
			best = season_points;
		}
	}
	return best;
}

static size_t length_of(const float *r, size_t nr)
{
	size_t last = nr / 3, peak = first_peak(r, last, PEAK_MIN);
	double highest = 0, chance;

	if (!peak)
		return 0;
	for (size_t lag = peak; lag <= last; lag++)
		highest = fmax(highest, r[lag]);
	/* Noise alone reaches this in a short series. */
	if (highest < 3.5 / sqrt((double)nr) && highest < 0.65)
		return 0;
	/* Every multiple of the season peaks as high, give or take the noise. */
	chance = 0.02 + 4 * (1 - highest) / sqrt((double)nr);
	return sharpen(r, nr, first_peak(r, last, fmax(PEAK_MIN, highest - chance)));
}

/* Takes out the trend, once this share of the points is clipped at each end. */
static bool detrend(const float *points, size_t nr, double clipped, float *residuals)
{
	double low, high, mean, squares = 0;
	struct line line;
	size_t known = 0;

	for (size_t i = 0; i < nr; i++)
		if (!isnan(points[i]))
			residuals[known++] = points[i];
	low = quantile(residuals, known, clipped);
	high = quantile(residuals, known, 1 - clipped);
	for (size_t i = 0; i < nr; i++)
		residuals[i] = isnan(points[i]) ? NAN : (float)fmin(fmax(points[i], low), high);
	line = line_fit(residuals, nr);
	mean = summarise(residuals, nr).mean;
	if (!(mean > 0))
		return false;
	for (size_t i = 0; i < nr; i++) {
		double residual = (residuals[i] - line.start - line.slope * (double)i) / mean;

		residuals[i] = isnan(residual) ? 0 : (float)residual;
		squares += residuals[i] * residuals[i];
	}
	return sqrt(squares / (double)known) > RIPPLE_MIN;
}

/* The top of the highest peak within reach of a lag, between whole lags. */
static double peak_near(const float *r, size_t nr, double lag, double reach)
{
	size_t best = (size_t)lround(lag - reach);
	double heights[3], bend;

	for (size_t at = best; at <= (size_t)lround(lag + reach); at++)
		if (r[at] / (double)(nr - at) > r[best] / (double)(nr - best))
			best = at;
	for (size_t i = 0; i < 3; i++)
		heights[i] = r[best + i - 1] / (double)(nr - (best + i - 1));
	bend = 2 * heights[1] - heights[0] - heights[2];
	if (bend <= 0)
		return (double)best;
	return (double)best + CLAMP((heights[2] - heights[0]) / (2 * bend), -0.5, 0.5);
}

/* Follows the first peak to ever farther multiples, each of which places it twice as finely. */
static double period_of(const float *r, size_t nr)
{
	double period = peak_near(r, nr, (double)first_peak(r, nr / 3, PEAK_MIN), 0);

	for (size_t k = 2; ((double)k + 0.5) * period < 0.85 * (double)nr; k *= 2)
		period = peak_near(r, nr, (double)k * period, period / 4) / (double)k;
	return period;
}

/* The variance that is left if the period's phases, in so many bins, each have their own mean. */
static double folded_error(const float *residuals, size_t nr, double period, size_t nr_bins)
{
	g_autofree double *sums = xcalloc(2 * nr_bins, sizeof(*sums));
	double *counts = sums + nr_bins, squares = 0, freedom = (double)nr;

	for (size_t i = 0; i < nr; i++) {
		size_t bin = (size_t)lround((double)i * (double)nr_bins / period) % nr_bins;

		sums[bin] += residuals[i];
		counts[bin]++;
		squares += residuals[i] * residuals[i];
	}
	for (size_t bin = 0; bin < nr_bins; bin++) {
		if (counts[bin]) {
			squares -= sums[bin] * sums[bin] / counts[bin];
			freedom--;
		}
	}
	return squares / freedom;
}

/* Whether the period parts from a whole number of points within the run. */
static bool slips_against(double period, double whole, size_t nr)
{
	return fabs(period - whole) * (double)nr / whole > SLIP_POINTS_MIN;
}

/*
 * The best whole lag may only be near the period, or near a multiple of it. They are judged by the
 * changes between points, in which what is left of a trend or a step does not favour either.
 */
static struct season settle(float *residuals, const float *r, size_t nr, size_t whole)
{
	struct season season = { whole, (double)whole, false };
	double period = period_of(r, nr), times = round(season.period / period);
	double all, error, of_whole;

	if (times < 1 || !slips_against(period, round(period), nr))
		return season;
	nr--;
	for (size_t i = 0; i < nr; i++)
		residuals[i] -= residuals[i + 1];
	all = folded_error(residuals, nr, 1, 1);
	error = folded_error(residuals, nr, period, 2 * (size_t)ceil(period));
	of_whole = folded_error(residuals, nr, season.period, whole);
	if (slips_against(times * period, season.period, nr)) {
		if (error < fmin(BETTER_FIT * of_whole, of_whole - GAINED_FIT * all))
			return (struct season){ whole, period, true };
	} else if (error < of_whole + LOST_FIT * all) {
		season.period /= times;
	}
	return season;
}

struct season season_find(const float *points, size_t nr)
{
	/* Spikes may be what repeats, or may hide what does: try with and without them. */
	static const double clipped[] = { 0, 0.05 };
	g_autofree float *residuals = xcalloc(2 * nr, sizeof(*residuals));
	float *r = residuals + nr;

	for (size_t i = 0; i < ARRAY_SIZE(clipped); i++) {
		size_t whole;

		if (!detrend(points, nr, clipped[i], residuals))
			continue;
		memcpy(r, residuals, nr * sizeof(*r));
		autocorrelate(r, nr);
		whole = length_of(r, nr);
		if (whole)
			return settle(residuals, r, nr, whole);
	}
	return (struct season){ 0 };
}
