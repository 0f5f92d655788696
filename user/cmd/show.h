/* SPDX-License-Identifier: GPL-2.0 */
/* Describes a machine, a plan and a calibration: for people, or as JSON. */
#ifndef PFNL_CMD_SHOW_H
#define PFNL_CMD_SHOW_H

#include <jansson.h>
#include <stdio.h>

#include "data/figure.h"
#include "machine/calibration.h"
#include "machine/devices.h"

int show_format(const char *format, bool *json, struct error *err);

json_t *topology_json(const struct topology *topology, const struct devices *devices);
void show_topology(const struct topology *topology, const struct devices *devices, bool json,
		   FILE *out);

/* As JSON, one event a line. */
void show_plan(const struct run *run, bool json, FILE *out);

/* What a calibration or the settings gave, in the words of a settings file, by its sections. */
json_t *calibration_json(const struct topology *topology);

/* If judged, the run's topology has the verdict. */
void show_calibration(const struct run *run, const struct probe *probes, size_t nr, bool judged,
		      struct sink *sink);

/* Prints a JSON array of rising ids as "0-3,8", and frees it. */
void print_ids(json_t *ids, FILE *out);

/* The ids of a socket's boxes of one unit; with a layout, of those that it counts. */
json_t *box_ids(const struct topology *topology, const struct layout *layout, int socket,
		enum unit unit);

#endif
