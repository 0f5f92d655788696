/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files of PFMaterializer. */
#ifndef PFNL_MODEL_MATER_MATER_H
#define PFNL_MODEL_MATER_MATER_H

#include "model/mater/history.h"

/* What PFAnalyser said of one point. */
struct verdict {
	uint64_t middle_ns;
	struct component_id component; /* none if there was no culprit */
	enum path path;
	struct value excess;
	int node; /* of the slow device that was the culprit, or ANY */
};

struct mater {
	struct history history;
	struct verdict *verdicts; /* of some of the points, evenly spread */
	size_t nr_verdicts;
	uint64_t verdict_stride;
};

/* A figure in the making, of a track or of one of its series. */
struct pen {
	const struct history *history;
	const struct track *track;
	const struct series *series; /* or NULL */
	struct figure figure;
	double coverage; /* of the series, in the figure's span */
	char unit[32];
	bool shown; /* the track has a place in the tables */
};

/* The next figures are of this series (with NULL, the whole track), from point first up to end. */
void pen_aim(struct pen *pen, const struct series *series, size_t first, size_t end);

/* Emits a figure in this column; with NULL, in no table. A NULL unit means the series' own. */
void pen_write(struct pen *pen, const char *column, enum metric metric, const char *unit,
	       struct value value, const char *formula);

/* Gives a number the status of the pen's series. NAN is unavailable; a method makes it modelled. */
struct value pen_value(const struct pen *pen, double number, const char *method);

/* Changes among rates below this are chance. */
double series_negligible(const struct history *history, const struct series *series);

/* Each writes one track's figures and finding. */
void mater_cluster(const struct mater *mater, struct pen *pen);
void mater_trend(struct pen *pen);

#endif
