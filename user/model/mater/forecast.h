/* SPDX-License-Identifier: GPL-2.0 */
/* Splits a series into trend, season and anomalies, by additive Holt-Winters smoothing. */
#ifndef PFNL_MODEL_MATER_FORECAST_H
#define PFNL_MODEL_MATER_FORECAST_H

#include "model/mater/season.h"

enum {
	FORECAST_POINTS_MIN = 8
};

struct anomaly {
	size_t point;
	double excess; /* over what was expected; below 0 for a dip */
};

struct forecast {
	/* If it slips, amplitude and next mean nothing, and no anomaly is listed. */
	struct season season;
	double amplitude; /* of the season, from trough to peak */
	double slope; /* for each point, over the whole series */
	double slope_margin; /* half its 95% range */
	double next; /* the point after the last */
	float *levels; /* the trend at each point */
	struct anomaly *anomalies; /* in the order of time */
	size_t nr_anomalies;
};

/*
 * Missing points are NAN; at least FORECAST_POINTS_MIN must be there. A departure of no
 * more than negligible is never an anomaly.
 */
void forecast_fit(struct forecast *forecast, const float *points, size_t nr, double negligible);
void forecast_free(struct forecast *forecast);

#endif
