// SPDX-License-Identifier: GPL-2.0
/* What both of PFMaterializer's options write their figures with. */
#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "data/origin.h"
#include "model/mater/mater.h"

#define NEGLIGIBLE_COUNT 100

static const char *measure_of(const struct history *history, const struct series *series)
{
	const struct event *events = history->analysis->run->layout.events;

	if (series->key.event == NO_EVENT)
		return "requests";
	return *events[series->key.event].measure ? events[series->key.event].measure : "events";
}

double series_negligible(const struct history *history, const struct series *series)
{
	const struct event *events = history->analysis->run->layout.events;
	double seconds =
		(double)(history->edges_ns[history->nr_points] - history->edges_ns[0]) / 1e9;
	double count = NEGLIGIBLE_COUNT;

	if (series->key.gauge)
		return series->key.gauge->negligible;
	if (series->key.event != NO_EVENT)
		count = 10 / pow(10, events[series->key.event].decimals);
	return count * (double)history->nr_points / fmax(seconds, 1e-9);
}

void pen_aim(struct pen *pen, const struct series *series, size_t first, size_t end)
{
	const struct subject *subject = &pen->track->subject;
	struct span span = { pen->history->edges_ns[first], pen->history->edges_ns[end], 0 };
	const struct series_key *key = series ? &series->key : NULL;
	struct cell cell = pen->figure.cell;
	struct figure *figure = &pen->figure;

	pen->series = series;
	*figure = model_figure(pen->history->analysis, MODEL_MATER, &span);
	figure->cell = cell;
	figure->scope = subject->scope;
	figure->process = subject->process;
	figure->pid = subject->id.pid;
	figure->job = subject->job;
	figure->component = unit_component(pen->track->unit, &subject->cpus);
	if (!key)
		return;
	pen->coverage = history_stretch(pen->history, series, first, end).coverage;
	figure->series = key->name;
	figure->path = key->path;
	figure->place = key->place;
	if (pen->track->unit == UNIT_CORE && key->place != PLACE_NONE)
		figure->component.kind = stage_component(place_stage(key->place, subject->stages));
	snprintf(pen->unit, sizeof(pen->unit), "%s/s", measure_of(pen->history, series));
}

/* Free the result. */
static char *y_of(const struct pen *pen)
{
	g_autofree char *count = NULL;

	if (!pen->series)
		return xstrdup("(each series' count) / seconds");
	if (pen->series->key.gauge)
		return xasprintf("esti's %s", pen->series->key.name);
	count = series_key_formula(&pen->series->key, pen->history->analysis->run);
	return xasprintf("(%s) / seconds", count);
}

void pen_write(struct pen *pen, const char *column, enum metric metric, const char *unit,
	       struct value value, const char *formula)
{
	const struct analysis *analysis = pen->history->analysis;
	struct origins origins = { 0 };

	if (analysis->options.explain && value_known(value)) {
		g_autofree char *y = y_of(pen);
		g_autofree char *text = xasprintf("%s, where y = %s in each snapshot", formula, y);

		value.origin = origin_of_text(&origins, text);
	}
	model_show_in(analysis, &pen->figure, pen->shown ? column : NULL, metric, unit ?: pen->unit,
		      value);
	origins_free(&origins);
}

struct value pen_value(const struct pen *pen, double number, const char *method)
{
	struct value value = pen->series ? pen->series->worst : value_measured(0);

	if (!value_known(value))
		return value;
	if (isnan(number))
		return value_unavailable("it was not counted in this span");
	value = value_from(number, value, value);
	if (pen->series && pen->coverage > 0 && pen->coverage < 1)
		value = value_from(number, value, value_scaled(0, value.coverage * pen->coverage));
	return method ? value_modelled(value, method) : value;
}
