// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "model/scene.h"

#define STAND_IN "remote DRAM stands in for CXL"

static const struct model *const models[] = {
	&model_build,	&model_esti,	&model_analy, &model_mater,   &model_counter,
	&model_tiering, &model_sampler, &model_marks, &model_latency, &model_c2c,
	&model_ddio,	&model_dir,	&model_bound,
};

_Static_assert(ARRAY_SIZE(models) <= MODELS_MAX, "raise MODELS_MAX");

const struct model *model_at(size_t index)
{
	return index < ARRAY_SIZE(models) ? models[index] : NULL;
}

const struct model *model_find(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	char names[256] = "";

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		const struct model *model = models[i];
		size_t used = strlen(names);

		if (!strcasecmp(name, model->name) ||
		    (model->alias && !strcasecmp(name, model->alias)))
			return model;
		suggestion_offer(&suggestion, "", model->name);
		snprintf(names + used, sizeof(names) - used, "%s%s", i ? ", " : "", model->name);
	}
	error_set(err, true, "unknown model or view '%s'%s; choose among %s", name, suggestion.hint,
		  names);
	return NULL;
}

bool model_applies(const struct model *model, const struct run *run)
{
	return !model->view || model->view->recorded(run);
}

struct figure model_figure(const struct analysis *analysis, const struct model *model,
			   const struct span *span)
{
	return (struct figure){ .run = analysis->run,
				.model = model->name,
				.start_ns = span->start_ns,
				.end_ns = span->end_ns };
}

static bool has_stand_in(const struct analysis *analysis)
{
	return analysis->run && analysis->run->topology.tier.filter == CXL_FILTER_REMOTE;
}

static bool is_a_cost_of_cxl(const struct figure *figure)
{
	return !g_strcmp0(figure->model, model_esti.name) &&
	       (g_str_has_prefix(figure->metric, "slowdown") ||
		g_str_has_prefix(figure->metric, "stall") || !strcmp(figure->metric, "excess"));
}

static bool is_about_cxl(const struct figure *figure)
{
	return !g_strcmp0(figure->place, place_name(PLACE_CXL)) ||
	       !g_strcmp0(figure->component, DEVICE_COMPONENT) ||
	       g_str_has_prefix(figure->metric, "cxl_") || is_a_cost_of_cxl(figure);
}

/* A figure about "CXL" must not pass for a device's when it is the other socket's DRAM's. */
static struct value marked_as_stand_in(struct value value)
{
	g_autofree char *both = NULL;

	if (value.status != STATUS_MODELLED)
		return value_modelled(value, STAND_IN);
	both = xasprintf("%s (" STAND_IN ")", value.method);
	return value_modelled(value, g_intern_string(both));
}

void model_show(const struct analysis *analysis, const struct figure *figure, const char *metric,
		const char *unit, struct value value)
{
	struct figure copy = *figure;

	copy.metric = metric;
	copy.unit = unit;
	copy.value =
		has_stand_in(analysis) && is_about_cxl(&copy) ? marked_as_stand_in(value) : value;
	analysis->sink->figure(analysis->sink, &copy);
}

void model_emit(const struct analysis *analysis, const struct figure *figure, const char *metric,
		const char *unit, struct value value)
{
	struct figure copy = *figure;

	copy.cell = (struct cell){ 0 };
	model_show(analysis, &copy, metric, unit, value);
}

void model_show_in(const struct analysis *analysis, const struct figure *figure, const char *column,
		   const char *metric, const char *unit, struct value value)
{
	struct figure copy = *figure;

	copy.cell.column = column;
	(column && copy.cell.table ? model_show : model_emit)(analysis, &copy, metric, unit, value);
}

struct value model_rate(const struct figure *figure, struct value count)
{
	if (value_known(count) && figure->end_ns == figure->start_ns)
		return value_unavailable("the run's length is not known");
	return value_divide(count,
			    value_measured((double)(figure->end_ns - figure->start_ns) / 1e9));
}

struct value model_bandwidth(const struct figure *figure, struct value lines)
{
	return model_rate(figure, value_times(lines, LINE_BYTES));
}

void model_finding(const struct analysis *analysis, const struct figure *about, const char *format,
		   ...)
{
	char sentence[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(sentence, sizeof(sentence), format, args);
	va_end(args);
	if (has_stand_in(analysis) && strstr(sentence, "CXL"))
		g_strlcat(sentence, " Here " STAND_IN ".", sizeof(sentence));
	analysis->sink->finding(analysis->sink, about, sentence);
}
