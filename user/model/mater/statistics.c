// SPDX-License-Identifier: GPL-2.0
#include "model/mater/statistics.h"

#include <glib.h>
#include <math.h>

#include "base/memory.h"

struct summary summarise(const float *points, size_t nr)
{
	struct summary summary = { .minimum = NAN, .maximum = NAN };
	double sum = 0;

	for (size_t i = 0; i < nr; i++) {
		if (isnan(points[i]))
			continue;
		summary.minimum = fmin(summary.minimum, points[i]);
		summary.maximum = fmax(summary.maximum, points[i]);
		sum += points[i];
		summary.nr++;
	}
	summary.mean = summary.nr ? sum / (double)summary.nr : NAN;
	return summary;
}

/* Hoare's selection. The pivot's place is scrambled, since periodic input is the rule here. */
float quantile(float *numbers, size_t nr, double share)
{
	ptrdiff_t low = 0, high = (ptrdiff_t)nr - 1, rank = lround(share * (double)high);
	size_t scramble = 1;

	if (!nr)
		return NAN;
	while (low < high) {
		ptrdiff_t i = low, j = high;
		float pivot;

		scramble = scramble * 1103515245 + 12345;
		pivot = numbers[(size_t)low + (scramble >> 16) % (size_t)(high - low + 1)];
		while (i <= j) {
			while (numbers[i] < pivot)
				i++;
			while (numbers[j] > pivot)
				j--;
			if (i <= j) {
				float swapped = numbers[i];

				numbers[i++] = numbers[j];
				numbers[j--] = swapped;
			}
		}
		if (j < rank)
			low = i;
		if (rank < i)
			high = j;
	}
	return numbers[rank];
}

double correlation(const float *a, const float *b, size_t nr, size_t lag)
{
	double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0, pairs = 0;

	for (size_t i = lag; i < nr; i++) {
		double x = lag ? (double)a[i] - a[i - lag] : a[i];
		double y = lag ? (double)b[i] - b[i - lag] : b[i];
		double dx = x - mean_x, dy = y - mean_y;

		if (isnan(x) || isnan(y))
			continue;
		pairs++;
		mean_x += dx / pairs;
		mean_y += dy / pairs;
		xx += dx * (x - mean_x);
		yy += dy * (y - mean_y);
		xy += dx * (y - mean_y);
	}
	if (pairs + (double)lag < CORRELATION_POINTS_MIN || xx <= 0 || yy <= 0)
		return NAN;
	return fmax(-1, fmin(1, xy / sqrt(xx * yy)));
}

/* A series' median, and its mean distance from that. */
struct middle {
	double median, reach;
};

static struct middle middle_where_both(const float *points, const float *others, size_t nr)
{
	g_autofree float *known = xcalloc(nr, sizeof(*known));
	struct middle middle = { 0 };
	size_t nr_known = 0;

	for (size_t i = 0; i < nr; i++)
		if (!isnan(points[i]) && !isnan(others[i]))
			known[nr_known++] = points[i];
	middle.median = quantile(known, nr_known, 0.5);
	for (size_t i = 0; i < nr_known; i++)
		middle.reach += fabs(known[i] - middle.median) / (double)nr_known;
	return middle;
}

bool mostly_agree(const float *a, const float *b, size_t nr, bool opposite)
{
	struct middle of_a = middle_where_both(a, b, nr), of_b = middle_where_both(b, a, nr);
	double alike = 0, unlike = 0;

	for (size_t i = 0; i < nr; i++) {
		double x = a[i] - of_a.median, y = b[i] - of_b.median;

		/* The quiet between bursts falls on either side by chance, and would drown them. */
		if (fabs(x) < of_a.reach / 2 && fabs(y) < of_b.reach / 2)
			continue;
		alike += x * y > 0;
		unlike += x * y < 0;
	}
	return (opposite ? unlike - alike : alike - unlike) > 1.96 * sqrt(alike + unlike);
}
