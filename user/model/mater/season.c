// SPDX-License-Identifier: GPL-2.0
#include "model/mater/season.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>

#include "base/memory.h"
#include "data/range/interval.h"
#include "model/mater/statistics.h"

#define PEAK_MIN 0.5
/* A ripple smaller than this share of the mean is rounding, or the timer's beat. */
#define RIPPLE_MIN 0.002

enum {
	MULTIPLES_MAX = 16
};

struct line line_fit(const float *points, size_t nr)
{
	double mean_t = 0, mean_y = 0, tt = 0, ty = 0, yy = 0, seen = 0, slope, margin = 0;

	for (size_t i = 0; i < nr; i++) {
		double dt = (double)i - mean_t, dy = points[i] - mean_y;

		if (isnan(points[i]))
			continue;
		seen++;
		mean_t += dt / seen;
		mean_y += dy / seen;
		tt += dt * ((double)i - mean_t);
		ty += dt * (points[i] - mean_y);
		yy += dy * (points[i] - mean_y);
	}
	slope = tt > 0 ? ty / tt : 0;
	if (seen > 2)
		margin = students_t(seen - 2) * sqrt(fmax(yy - slope * ty, 0) / (seen - 2) / tt);
	return (struct line){ mean_y - slope * mean_t, slope, margin };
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

size_t season_length(const float *points, size_t nr)
{
	/* Spikes may be what repeats, or may hide what does: try with and without them. */
	static const double clipped[] = { 0, 0.05 };
	float *r = xcalloc(nr, sizeof(*r));
	size_t season_points = 0;

	for (size_t i = 0; i < ARRAY_SIZE(clipped) && !season_points; i++) {
		if (!detrend(points, nr, clipped[i], r))
			continue;
		autocorrelate(r, nr);
		season_points = length_of(r, nr);
	}
	free(r);
	return season_points;
}
