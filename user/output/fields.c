// SPDX-License-Identifier: GPL-2.0
#include "output/fields.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct {
	const char *name;
	bool number;
} kinds[FIELDS] = {
	[FIELD_RUN] = { "run", false },
	[FIELD_MODEL] = { "model", false },
	[FIELD_TIME] = { "time", true },
	[FIELD_SECONDS] = { "seconds", true },
	[FIELD_SCOPE] = { "scope", false },
	[FIELD_PROCESS] = { "process", false },
	[FIELD_PID] = { "pid", true },
	[FIELD_COMPONENT] = { "component", false },
	[FIELD_PATH] = { "path", false },
	[FIELD_PLACE] = { "place", false },
	[FIELD_METRIC] = { "metric", false },
	[FIELD_VALUE] = { "value", true },
	[FIELD_UNIT] = { "unit", false },
	[FIELD_STATUS] = { "status", false },
	[FIELD_COVERAGE] = { "coverage", true },
	[FIELD_BOXES] = { "boxes", true },
	[FIELD_BOXES_TOTAL] = { "boxes_total", true },
	[FIELD_METHOD] = { "method", false },
	[FIELD_REASON] = { "reason", false },
	[FIELD_SERIES] = { "series", false },
	[FIELD_VERSUS] = { "versus", false },
	[FIELD_TID] = { "tid", true },
	[FIELD_ADDRESS] = { "address", false },
	[FIELD_OFFSET] = { "offset", false },
	[FIELD_INSTRUCTION] = { "instruction", false },
	[FIELD_FUNCTION] = { "function", false },
	[FIELD_SOURCE] = { "source", false },
	[FIELD_OBJECT] = { "object", false },
	[FIELD_MAPPING] = { "mapping", false },
	[FIELD_SHARING] = { "sharing", false },
	[FIELD_CPUS] = { "cpus", false },
	[FIELD_NODES] = { "nodes", false },
	[FIELD_CAVEAT] = { "caveat", false },
	[FIELD_LOW] = { "low", true },
	[FIELD_HIGH] = { "high", true },
	[FIELD_HEADLINE] = { "headline", false },
	[FIELD_NODE] = { "node", true },
	[FIELD_CGROUP] = { "cgroup", false },
	[FIELD_USER] = { "user", false },
	[FIELD_ADDRESS_END] = { "address_end", false },
	[FIELD_DRAM_BYTES] = { "dram_bytes", true },
};

const char *field_name(enum field field)
{
	return kinds[field].name;
}

bool field_is_number(enum field field)
{
	return kinds[field].number;
}

static void set_number(struct fields *fields, enum field field, double number)
{
	fields->text[field] = text_number(fields->numbers[field], number);
}

static void set_seconds(struct fields *fields, enum field field, uint64_t ns)
{
	fields->text[field] = text_seconds(fields->numbers[field], ns);
}

void fields_of_value(struct fields *fields, const struct value *value)
{
	fields->text[FIELD_STATUS] = status_name(value->status);
	if (!value_known(*value)) {
		fields->text[FIELD_REASON] = value_reason(value, fields->reason);
		return;
	}
	set_number(fields, FIELD_VALUE, value->number);
	if (value->ranged) {
		set_number(fields, FIELD_LOW, value->low);
		set_number(fields, FIELD_HIGH, value->high);
	}
	if (value->coverage < 1) {
		/* Rounding must not make it look whole. */
		snprintf(fields->numbers[FIELD_COVERAGE], NUMBER_TEXT_MAX, "%.6g",
			 fmin(value->coverage, 0.999999));
		fields->text[FIELD_COVERAGE] = fields->numbers[FIELD_COVERAGE];
	}
	if (value->boxes_total) {
		set_number(fields, FIELD_BOXES, value->boxes);
		set_number(fields, FIELD_BOXES_TOTAL, value->boxes_total);
	}
	fields->text[FIELD_METHOD] = value->method;
	fields->text[FIELD_CAVEAT] = caveats_text(value->caveats, fields->caveat);
}

static void set_locus(struct fields *fields, const struct locus *locus)
{
	if (locus->tid)
		set_number(fields, FIELD_TID, locus->tid);
	fields->text[FIELD_ADDRESS] = locus->address;
	fields->text[FIELD_ADDRESS_END] = locus->address_end;
	if (locus->dram_bytes)
		set_number(fields, FIELD_DRAM_BYTES, (double)locus->dram_bytes);
	fields->text[FIELD_OFFSET] = locus->offset;
	fields->text[FIELD_INSTRUCTION] = locus->instruction;
	fields->text[FIELD_FUNCTION] = locus->function;
	fields->text[FIELD_SOURCE] = locus->source;
	fields->text[FIELD_OBJECT] = locus->object;
	fields->text[FIELD_MAPPING] = locus->mapping;
	fields->text[FIELD_SHARING] = locus->sharing;
	fields->text[FIELD_CPUS] = locus->cpus;
	fields->text[FIELD_NODES] = locus->nodes;
}

void fields_of_figure(struct fields *fields, const struct figure *figure)
{
	memset((void *)fields->text, 0, sizeof(fields->text));
	fields->text[FIELD_RUN] = figure->run->name;
	fields->text[FIELD_MODEL] = model_name(figure->model);
	/* An imported file may give no time. */
	if (figure->end_ns || !figure->run->layout.prescaled) {
		set_seconds(fields, FIELD_TIME, figure->end_ns);
		set_seconds(fields, FIELD_SECONDS, figure->end_ns - figure->start_ns);
	}
	fields->text[FIELD_SCOPE] = scope_name(figure->scope);
	if (figure->scope == SCOPE_PROCESS && job_kind(&figure->job) && !figure->pid)
		fields->text[FIELD_SCOPE] = figure->job.cgroup ? "cgroup" : "user";
	if (figure->pid || !job_kind(&figure->job))
		fields->text[FIELD_PROCESS] = figure->process;
	fields->text[FIELD_CGROUP] = figure->job.cgroup;
	fields->text[FIELD_USER] = figure->job.user;
	if (figure->pid)
		set_number(fields, FIELD_PID, figure->pid);
	fields->text[FIELD_COMPONENT] = component_name(&figure->component, fields->component);
	if (figure->node != ANY)
		set_number(fields, FIELD_NODE, figure->node);
	fields->text[FIELD_PATH] = path_name(figure->path);
	fields->text[FIELD_PLACE] = place_name(figure->place);
	fields->text[FIELD_SERIES] = figure->series;
	fields->text[FIELD_VERSUS] = figure->versus;
	if (figure->locus)
		set_locus(fields, figure->locus);
	fields->text[FIELD_METRIC] = figure_metric_name(figure);
	fields->text[FIELD_UNIT] = figure->unit;
	fields->text[FIELD_HEADLINE] = figure->headline ? "true" : NULL;
	fields_of_value(fields, &figure->value);
}
