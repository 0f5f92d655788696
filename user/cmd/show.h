/* SPDX-License-Identifier: GPL-2.0 */
/* Describes a machine and a plan, which are not figures: for people, or as JSON. */
#ifndef PFNL_CMD_SHOW_H
#define PFNL_CMD_SHOW_H

#include <jansson.h>
#include <stdio.h>

#include "data/run.h"

int show_format(const char *format, bool *json, struct error *err);

void show_topology(const struct topology *topology, bool json, FILE *out);

/* As JSON, one event a line. */
void show_plan(const struct run *run, bool json, FILE *out);

/* Prints a JSON array of rising ids as "0-3,8", and frees it. */
void print_ids(json_t *ids, FILE *out);

/* The ids of a socket's boxes of one unit; with a layout, of those that it counts. */
json_t *box_ids(const struct topology *topology, const struct layout *layout, int socket,
		enum unit unit);

#endif
