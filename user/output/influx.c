// SPDX-License-Identifier: GPL-2.0
/* InfluxDB's line protocol: a point for each figure, in a measurement for each model. */
#include <glib.h>
#include <inttypes.h>

#include "base/line_protocol.h"
#include "output/fields.h"
#include "output/writer.h"

struct influx {
	FILE *out;
	GHashTable *points; /* how often each series and time has come in this span */
	const char *span_name;
};

static void *start(FILE *out, const char *path)
{
	struct influx *influx = xcalloc(1, sizeof(*influx));

	(void)path;
	influx->out = out;
	influx->points = g_hash_table_new_full(g_str_hash, g_str_equal, free, free);
	return influx;
}

static void name_spans(void *state, const char *name)
{
	((struct influx *)state)->span_name = name;
}

/* The measurement and its tags, which servers like sorted. Free the result. */
static char *series_of(const struct figure *figure, const struct fields *fields)
{
	static const enum field tags[] = {
		FIELD_INSTRUCTION, FIELD_MAPPING, FIELD_METHOD, FIELD_METRIC, FIELD_NODE,
		FIELD_NODES,	   FIELD_OBJECT,  FIELD_OFFSET, FIELD_PATH,   FIELD_PID,
		FIELD_PLACE,	   FIELD_PROCESS, FIELD_SCOPE,	FIELD_SERIES, FIELD_SHARING,
		FIELD_SOURCE,	   FIELD_TID,	  FIELD_UNIT,	FIELD_USER,   FIELD_VERSUS
	};
	char *series = NULL;
	size_t size;
	FILE *out = open_memstream(&series, &size);

	fprintf(out, "pfnl_%s", fields->text[FIELD_MODEL]);
	line_protocol_tag(out, "address", fields->text[FIELD_ADDRESS]);
	line_protocol_tag(out, "address_end", fields->text[FIELD_ADDRESS_END]);
	line_protocol_tag(out, "app", figure->run->name);
	line_protocol_tag(out, "cgroup", fields->text[FIELD_CGROUP]);
	line_protocol_tag(out, "component", fields->text[FIELD_COMPONENT]);
	line_protocol_tag(out, "cpus", fields->text[FIELD_CPUS]);
	line_protocol_tag(out, "dram_bytes", fields->text[FIELD_DRAM_BYTES]);
	line_protocol_tag(out, "function", fields->text[FIELD_FUNCTION]);
	line_protocol_tag(out, "host", figure->run->host);
	for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
		line_protocol_tag(out, field_name(tags[i]), fields->text[tags[i]]);
	fclose(out);
	return series;
}

/* A server would merge two figures with the same tags and time, as when a pid is reused. */
static void write_series(struct influx *influx, const char *series, uint64_t time_ns)
{
	g_autofree char *point = xasprintf("%s %" PRIu64, series, time_ns);
	unsigned int *count = g_hash_table_lookup(influx->points, point);

	if (!count) {
		count = xcalloc(1, sizeof(*count));
		g_hash_table_insert(influx->points, g_steal_pointer(&point), count);
	}
	fputs(series, influx->out);
	line_protocol_tag(influx->out, "span", influx->span_name);
	if (++*count > 1)
		fprintf(influx->out, ",variant=%u", *count);
}

static void write_figure(void *state, const struct figure *figure)
{
	uint64_t time_ns = (uint64_t)figure->run->started_ns + figure->end_ns;
	struct influx *influx = state;
	FILE *out = influx->out;
	struct fields fields;
	g_autofree char *series = NULL;

	fields_of_figure(&fields, figure);
	series = series_of(figure, &fields);
	write_series(influx, series, time_ns);
	fputc(' ', out);
	if (fields.text[FIELD_VALUE])
		fprintf(out, "value=%s,", fields.text[FIELD_VALUE]);
	if (fields.text[FIELD_SECONDS])
		fprintf(out, "seconds=%s,", fields.text[FIELD_SECONDS]);
	fprintf(out, "status=\"%s\"", fields.text[FIELD_STATUS]);
	if (fields.text[FIELD_LOW])
		fprintf(out, ",low=%s,high=%s", fields.text[FIELD_LOW], fields.text[FIELD_HIGH]);
	if (figure->headline)
		fputs(",headline=true", out);
	if (fields.text[FIELD_COVERAGE])
		fprintf(out, ",coverage=%s", fields.text[FIELD_COVERAGE]);
	if (fields.text[FIELD_BOXES])
		fprintf(out, ",boxes=%si,boxes_total=%si", fields.text[FIELD_BOXES],
			fields.text[FIELD_BOXES_TOTAL]);
	if (fields.text[FIELD_REASON]) {
		fputs(",reason=", out);
		line_protocol_string(out, fields.text[FIELD_REASON]);
	}
	if (fields.text[FIELD_CAVEAT]) {
		fputs(",caveat=", out);
		line_protocol_string(out, fields.text[FIELD_CAVEAT]);
	}
	fprintf(out, " %" PRIu64 "\n", time_ns);
}

static void end_span(void *state)
{
	g_hash_table_remove_all(((struct influx *)state)->points);
}

static const char *finish(void *state)
{
	g_hash_table_destroy(((struct influx *)state)->points);
	return NULL;
}

const struct writer writer_influx = {
	.name = "influx",
	.endings = { "lp", "influx" },
	.for_programs = true,
	.start = start,
	.name_spans = name_spans,
	.figure = write_figure,
	.end_span = end_span,
	.finish = finish,
};
