/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rates over a whole run, in bounded memory. A point is one snapshot until the points no
 * longer fit; then neighbours are averaged, and later points sum twice as many snapshots.
 */
#ifndef PFNL_MODEL_MATER_HISTORY_H
#define PFNL_MODEL_MATER_HISTORY_H

#include "model/mater/series.h"

enum {
	HISTORY_RATES_MAX = 1 << 23,
	HISTORY_POINTS_MAX = 1 << 20,
	HISTORY_SERIES_MAX = 1 << 14,
	HISTORY_PROCESSES_MAX = 16,
};

struct series {
	struct series_key key;
	float *rates; /* for each point: a rate, or a gauge's reading; NAN where not known */
	struct value worst; /* has the status of the known points; else why there are none */
};

/* The series of one subject or site. */
struct track {
	struct subject subject; /* a site's scope is SCOPE_NONE, and its label its name */
	char process[JOB_LABEL_MAX];
	enum unit unit;
	struct series *series;
	size_t nr_series;
	double volume; /* the sum of its first series */
	uint64_t last_seen;
};

struct history {
	const struct analysis *analysis;
	struct track *tracks;
	size_t nr_tracks, nr_series, nr_processes;
	bool overflowed; /* some tracks were left out */

	uint64_t *edges_ns; /* point i lies between edges i and i + 1 */
	size_t nr_points, capacity;
	uint64_t stride; /* the snapshots, or the core spans, in a point */
	uint64_t nr_snapshots, snapshots_per_point;

	/* Called as each point is closed. May be NULL. */
	void (*on_point)(struct history *history);
	/* Set these before the first snapshot. */
	bool follows_gauges;
	bool joins_parts; /* of a snapshot that a mark has split, so that a season keeps its step */

	/* Of the point that is being closed; ask history_scene() for the latter. */
	const struct analysis *audited;
	const struct snapshot *point;
	struct scene *scene;

	struct snapshot pending;
	uint64_t nr_pending, nr_pending_spans, nr_closed;
	uint64_t part_ns; /* of an unfinished snapshot, which is in pending too */
	bool follows_cores;
	float *absent; /* for each point, the rate of a process that it did not list: 0 or NAN */
	/* By a hash of a process: when it was last busy but not followed. */
	uint64_t *missed_until_ns;
	size_t cursor; /* the last track found */
};

void history_init(struct history *history, const struct analysis *analysis);
void history_add(struct history *history, const struct snapshot *snapshot);
const struct scene *history_scene(struct history *history);
void history_finish(struct history *history); /* then read it */
void history_free(struct history *history);

/* Of a series from point first up to end. Each point counts by its length. */
struct stretch {
	double mean; /* NAN if no point is known */
	double coverage; /* the share of the time that is known */
};

struct stretch history_stretch(const struct history *history, const struct series *series,
			       size_t first, size_t end);

#endif
