// SPDX-License-Identifier: GPL-2.0
/* PFMaterializer's trend option: each series' range, drift, season and anomalies. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "model/mater/forecast.h"
#include "model/mater/mater.h"
#include "model/mater/statistics.h"

#define HOLT_WINTERS "holt-winters"
#define AUTOCORRELATION "autocorrelation"
#define LEAST_SQUARES "least-squares"

/* A series that changes by less than this share of its mean over the run is steady. */
#define DRIFT_MIN 0.1

enum {
	CURVE_POINTS_MAX = 200,
	ANOMALIES_MAX = 1000,
	TEXT_MAX = 256
};

static const char *const columns[] = { "minimum", "mean",      "maximum", "drift",
				       "period",  "anomalies", NULL };

/* What is said of a track's most telling series. */
struct headline {
	const struct series *series;
	double merit;
	struct forecast forecast;
	struct value drift;
};

/* 0 if the noise could have made it. */
static double sure_drift(const struct headline *h)
{
	return fabs(h->forecast.slope) > h->forecast.slope_margin ? value_number(h->drift) : 0;
}

static double point_seconds(const struct history *history)
{
	return (double)(history->edges_ns[history->nr_points] - history->edges_ns[0]) / 1e9 /
	       (double)history->nr_points;
}

static struct value smoothed(struct pen *pen, const struct forecast *forecast, double number)
{
	if (forecast->season.slips)
		return value_unavailable(
			"its period is no whole number of snapshots; record with a --time that divides it");
	return pen_value(pen, number, HOLT_WINTERS);
}

static void write_anomalies(struct pen *pen, const struct forecast *forecast)
{
	const struct series *series = pen->series;

	pen_write(pen, "anomalies", METRIC_ANOMALIES, "anomalies",
		  smoothed(pen, forecast, (double)forecast->nr_anomalies),
		  "the points at which y is far from its forecast");
	for (size_t i = 0; i < forecast->nr_anomalies && i < ANOMALIES_MAX; i++) {
		const struct anomaly *anomaly = &forecast->anomalies[i];

		pen_aim(pen, series, anomaly->point, anomaly->point + 1);
		pen_write(pen, NULL, METRIC_ANOMALY, NULL,
			  pen_value(pen, anomaly->excess, HOLT_WINTERS), "y less its forecast");
	}
}

static void write_season(struct pen *pen, const struct forecast *forecast)
{
	static const char formula[] = "the lag of the first high peak in y's autocorrelation";
	const struct history *history = pen->history;
	struct value points = pen_value(pen, forecast->season.period, AUTOCORRELATION);

	if (!forecast->season.points)
		points = value_unavailable("it does not repeat three times");
	pen_write(pen, forecast->season.points ? "period" : NULL, METRIC_PERIOD, "s",
		  value_times(points, point_seconds(history)), formula);
	pen_write(pen, NULL, METRIC_PERIOD_SNAPSHOTS, "snapshots",
		  value_times(points, (double)history->snapshots_per_point), formula);
	if (forecast->season.points)
		pen_write(pen, NULL, METRIC_AMPLITUDE, NULL,
			  smoothed(pen, forecast, forecast->amplitude),
			  "the peak of y's season less its trough");
}

static void write_series(struct pen *pen, const struct series *series, struct headline *best)
{
	const struct history *history = pen->history;
	struct summary summary = summarise(series->rates, history->nr_points);
	double negligible = series_negligible(history, series);
	struct headline h = { .series = series };
	char slope_unit[sizeof(pen->unit) + 2];
	struct value slope;

	summary.mean = history_stretch(history, series, 0, history->nr_points).mean;
	pen_aim(pen, series, 0, history->nr_points);
	pen_write(pen, "minimum", METRIC_MINIMUM, NULL, pen_value(pen, summary.minimum, NULL),
		  "the least y");
	pen_write(pen, "mean", METRIC_MEAN, NULL, pen_value(pen, summary.mean, NULL),
		  "the mean of y");
	pen_write(pen, "maximum", METRIC_MAXIMUM, NULL, pen_value(pen, summary.maximum, NULL),
		  "the largest y");
	if (summary.nr < FORECAST_POINTS_MIN || summary.maximum == 0)
		return;

	forecast_fit(&h.forecast, series->rates, history->nr_points, negligible);
	slope = value_with_range(pen_value(pen, h.forecast.slope, LEAST_SQUARES),
				 h.forecast.slope - h.forecast.slope_margin,
				 h.forecast.slope + h.forecast.slope_margin);
	h.drift = value_times(slope, (double)(history->nr_points - 1) / summary.mean);
	snprintf(slope_unit, sizeof(slope_unit), "%s/s", pen->unit);
	pen_write(pen, NULL, METRIC_SLOPE, slope_unit,
		  value_times(slope, 1 / point_seconds(history)),
		  "the slope of the line through y");
	pen_write(pen, "drift", METRIC_DRIFT, "fraction", h.drift,
		  "the rise of the line through y over the run, over the mean of y");
	pen_write(pen, NULL, METRIC_FORECAST, NULL, smoothed(pen, &h.forecast, h.forecast.next),
		  "the level, slope and season of y after the last snapshot");
	write_season(pen, &h.forecast);
	write_anomalies(pen, &h.forecast);

	h.merit = log1p(summary.mean / negligible) *
		  (0.1 + !!h.forecast.season.points + fmin(fabs(sure_drift(&h)), 1) +
		   0.1 * !!h.forecast.nr_anomalies);
	if (h.merit > best->merit) {
		forecast_free(&best->forecast);
		*best = h;
	} else {
		forecast_free(&h.forecast);
	}
}

static void write_curves(struct pen *pen, const struct headline *h)
{
	size_t nr = pen->history->nr_points, step = (nr + CURVE_POINTS_MAX - 1) / CURVE_POINTS_MAX;
	size_t reach = MAX(step, h->forecast.season.points ? h->forecast.season.points : 5);

	for (size_t first = 0; first < nr; first += step) {
		size_t end = MIN(first + step, nr);
		size_t from = end > reach ? end - reach : 0;

		pen_aim(pen, h->series, first, end);
		pen_write(pen, NULL, METRIC_MOVING_AVERAGE, NULL,
			  pen_value(pen, history_stretch(pen->history, h->series, from, end).mean,
				    NULL),
			  "the mean of y over the last period, or the last 5 points");
		pen_write(pen, NULL, METRIC_TREND, NULL,
			  pen_value(pen, h->forecast.levels[end - 1], HOLT_WINTERS),
			  "the level of y without its season");
	}
}

static void find_trend(const struct pen *pen, const struct headline *h)
{
	const struct history *history = pen->history;
	const struct forecast *f = &h->forecast;
	char drift[TEXT_MAX] = "has no trend", season[TEXT_MAX];
	char anomalies[TEXT_MAX] = "has no anomalies";
	const struct anomaly *largest = f->anomalies;
	struct value status = value_modelled(h->series->worst, LEAST_SQUARES);

	if (fabs(sure_drift(h)) >= DRIFT_MIN)
		snprintf(drift, sizeof(drift), "%s by %.0f%% of its mean over the run",
			 sure_drift(h) > 0 ? "rises" : "falls", 100 * fabs(sure_drift(h)));
	else if (fabs(value_number(h->drift)) >= DRIFT_MIN)
		g_strlcpy(drift, "has no steady trend", sizeof(drift));
	if (f->season.points)
		snprintf(season, sizeof(season), "repeats every %.4g s",
			 f->season.period * point_seconds(history));
	else
		snprintf(season, sizeof(season), "has no period of up to %.4g s",
			 (double)history->nr_points * point_seconds(history) / 3);
	if (f->season.slips)
		g_strlcpy(anomalies, "is out of step with the snapshots", sizeof(anomalies));
	for (size_t i = 0; i < f->nr_anomalies; i++)
		if (fabs(f->anomalies[i].excess) > fabs(largest->excess))
			largest = &f->anomalies[i];
	if (f->nr_anomalies)
		snprintf(anomalies, sizeof(anomalies), "has %zu anomal%s at %.6g s",
			 f->nr_anomalies, f->nr_anomalies > 1 ? "ies, the largest" : "y,",
			 (double)history->edges_ns[largest->point + 1] / 1e9);
	model_say(history->analysis, &pen->figure,
		  (struct gist){ .place = h->series->key.place, .value = &status },
		  "For %s, %s %s, %s, and %s.", pen->track->subject.label, h->series->key.name,
		  drift, season, anomalies);
}

void mater_trend(struct pen *pen)
{
	static const struct table table = { "Rates over the run", columns };
	const struct history *history = pen->history;
	const struct track *track = pen->track;
	struct headline best = { 0 };

	for (const struct series *s = track->series; s < track->series + track->nr_series; s++) {
		bool idle = summarise(s->rates, history->nr_points).mean <
			    series_negligible(history, s) / 10;

		pen->figure.cell = (struct cell){ idle && s != track->series ? NULL : &table,
						  track->subject.label, s->key.name, NULL };
		write_series(pen, s, &best);
	}
	if (best.series && !track->subject.process)
		write_curves(pen, &best);
	pen_aim(pen, NULL, 0, history->nr_points);
	if (pen->shown && best.series)
		find_trend(pen, &best);
	else if (pen->shown)
		model_finding(
			history->analysis, &pen->figure,
			"There is no trend to tell for %s: it takes 8 snapshots with some traffic.",
			track->subject.label);
	forecast_free(&best.forecast);
}
