/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run as InfluxDB's points, which docs/influxdb.md lists: counts to plot, and the recording's
 * own frames, to read it back from. The same run always gives the same points.
 */
#ifndef PFNL_INFLUX_POINTS_H
#define PFNL_INFLUX_POINTS_H

#include <stdio.h>

#include "data/counts.h"
#include "store/source.h"

struct points {
	FILE *out;
	size_t lines; /* written; the owner may reset it */
	const struct source *source;
	bool with_arguments;
	char *tags; /* that every point has */
	char **keys; /* each event's name, escaped; then NULL */
	struct counts counts;
};

void points_init(struct points *points, const struct source *source, bool with_arguments,
		 FILE *out);
void points_free(struct points *points);

void points_of_opening(struct points *points, const char *listed_name);
void points_of_snapshot(struct points *points, const struct snapshot *snapshot);
void points_of_chunk(struct points *points); /* the one that the source read last */
void points_of_mark(struct points *points, const struct mark *mark);
void points_of_closing(struct points *points);

#endif
