// SPDX-License-Identifier: GPL-2.0
#include "influx/points.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/line_protocol.h"
#include "base/memory.h"
#include "base/text.h"
#include "data/disclosure.h"
#include "data/figure.h"
#include "data/tiering/pages.h"
#include "data/pooling.h"

/* A string field holds 64 KB, so a frame goes in parts, a nanosecond apart. */
enum {
	FRAME_PART_BYTES = 45000,
	COMMAND_SHOWN_MAX = 8000
};

static char *escaped_tags(const char *first_key, const char *first, const char *second_key,
			  const char *second)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	line_protocol_tag(out, first_key, first);
	line_protocol_tag(out, second_key, second);
	fclose(out);
	return text;
}

void points_init(struct points *points, const struct source *source, bool with_arguments, FILE *out)
{
	const struct run *run = &source->run;

	*points = (struct points){
		.out = out,
		.source = source,
		.with_arguments = with_arguments,
		.tags = escaped_tags("app", run->name, "host", run->host),
		.keys = xcalloc(run->layout.nr_events + 1, sizeof(char *)),
	};
	/* A field's key is escaped as a tag's value is. */
	for (size_t i = 0; i < run->layout.nr_events; i++) {
		g_autofree char *tag = escaped_tags("", run->layout.events[i].name, "", NULL);

		points->keys[i] = xstrdup(*tag ? tag + strlen(",=") : "");
	}
	counts_init(&points->counts, run);
}

void points_free(struct points *points)
{
	g_strfreev(points->keys);
	free(points->tags);
	counts_free(&points->counts);
}

static void begin(struct points *points, const char *measurement)
{
	fprintf(points->out, "pfnl_%s%s", measurement, points->tags);
}

static void put_id(struct points *points, const char *key, int id)
{
	if (id == ANY)
		fprintf(points->out, ",%s=all", key);
	else
		fprintf(points->out, ",%s=%d", key, id);
}

static void put_seconds(struct points *points, const struct span *span)
{
	char text[NUMBER_TEXT_MAX];

	fprintf(points->out, " seconds=%s", text_seconds(text, span->end_ns - span->start_ns));
}

static void end(struct points *points, uint64_t time_ns)
{
	fprintf(points->out, " %" PRId64 "\n",
		(int64_t)((uint64_t)source_epoch_ns(points->source) + time_ns));
	points->lines++;
}

static void put_field(struct points *points, size_t event, const char *ending, double number)
{
	char text[NUMBER_TEXT_MAX];

	fputc(',', points->out);
	fputs(points->keys[event], points->out);
	fputs(ending, points->out);
	fputs(text_number(text, number), points->out);
}

/* An unavailable count is left out. */
static void put_counts(struct points *points, enum unit unit)
{
	const struct layout *layout = &points->source->run.layout;

	put_seconds(points, &points->counts.span);
	for (size_t i = 0; i < layout->nr_events; i++) {
		const struct value *value = &points->counts.values[i];

		if (layout->events[i].unit != unit || !value_known(*value))
			continue;
		put_field(points, i, ":count=",
			  layout->events[i].decimals ? value->number : round(value->number));
		if (value->status != STATUS_MEASURED)
			put_field(points, i, ":coverage=", round(value->coverage * 1e4) / 1e4);
	}
	end(points, points->counts.span.end_ns);
}

static void put_boxes(struct points *points, const struct snapshot *snapshot)
{
	const struct run *run = &points->source->run;

	for (size_t b = 0; b < run->topology.nr_boxes; b++) {
		const struct box *box = &run->topology.boxes[b];
		struct range range;

		if (!pooling_box_range(run, box, &range) || !run->layout.seats[b].counted ||
		    (snapshot->faults[b] && range.first != ANY))
			continue;
		counts_of_boxes(&points->counts, snapshot, box->unit, &range);
		begin(points, unit_name(box->unit));
		put_id(points, "box", range.first);
		put_id(points, "socket", box->socket);
		put_counts(points, box->unit);
	}
}

static void put_scope(struct points *points, const struct processes *processes, int cpu,
		      enum scope scope)
{
	size_t first = scope == SCOPE_REST ? processes->nr_watched : 0;
	size_t nr = (scope == SCOPE_APPLICATION ? processes->nr_watched : processes->nr) - first;

	if (!nr || processes->missing)
		return;
	counts_of_processes(&points->counts, processes, first, nr);
	begin(points, unit_name(UNIT_CORE));
	put_id(points, "cpu", cpu);
	fprintf(points->out, ",scope=%s", scope_name(scope));
	put_counts(points, UNIT_CORE);
}

static void put_cores(struct points *points, const struct snapshot *snapshot)
{
	const struct run *run = &points->source->run;
	bool pooled = run_is_pooled(run);
	size_t nr = pooled ? MIN(run->layout.nr_cpus, 1) : run->layout.nr_cpus;

	for (size_t i = 0; snapshot->core_span.end_ns && i < nr; i++) {
		int cpu = pooled ? ANY : run->layout.cpus[i];
		struct processes processes = { 0 };

		processes_sum(&processes, snapshot, run, &(struct range){ ANY, cpu, cpu });
		if (run->application) {
			put_scope(points, &processes, cpu, SCOPE_APPLICATION);
			put_scope(points, &processes, cpu, SCOPE_REST);
		} else {
			put_scope(points, &processes, cpu, SCOPE_MACHINE);
		}
		processes_free(&processes);
	}
}

static void put_migration(struct points *points, const struct tiering *tiering)
{
	const struct span *span = tiering->span.end_ns ? &tiering->span : &tiering->movers_span;
	struct mover all = movers_total(&tiering->movers);

	if (!span->end_ns)
		return;
	begin(points, "migration");
	put_seconds(points, span);
	if (value_known(tiering_pages(tiering, MOVE_OWN_PROMOTED)))
		fprintf(points->out, ",promoted_pages=%" PRIu64 "i", tiering->promoted_pages);
	if (value_known(tiering_pages(tiering, MOVE_OWN_DEMOTED)))
		fprintf(points->out, ",demoted_pages=%" PRIu64 "i", tiering->demoted_pages);
	if (tiering->movers_span.end_ns)
		fprintf(points->out, ",migrated_pages=%" PRIu64 "i",
			mover_pages(&all, 0, MOVE_COMPACTION));
	end(points, span->end_ns);
}

static void put_tiering(struct points *points, const struct snapshot *snapshot)
{
	const struct topology *topology = &points->source->run.topology;
	const struct tiering *tiering = &snapshot->tiering;

	put_migration(points, tiering);
	for (size_t n = 0; tiering->nr_residency && n < topology->nr_nodes; n++) {
		uint64_t bytes = 0;

		for (size_t i = 0; i < tiering->nr_residency; i++)
			if (tiering->residency[i].node == topology->nodes[n].id)
				bytes += tiering->residency[i].bytes;
		begin(points, "residency");
		put_id(points, "node", topology->nodes[n].id);
		fprintf(points->out, " bytes=%" PRIu64 "i", bytes);
		end(points, snapshot->span.end_ns);
	}
}

void points_of_snapshot(struct points *points, const struct snapshot *snapshot)
{
	begin(points, "snapshot");
	put_seconds(points, &snapshot->span);
	fprintf(points->out, ",number=%" PRIu64 "i,valid=%di", snapshot->number,
		snapshot_is_valid(snapshot, &points->source->run));
	if (snapshot->cost.ticks)
		fprintf(points->out, ",sampler_ns=%" PRIu64 "i,missed_ticks=%" PRIu64 "i",
			snapshot->cost.busy_ns, snapshot->cost.missed_ticks);
	end(points, snapshot->span.end_ns);
	put_boxes(points, snapshot);
	put_cores(points, snapshot);
	put_tiering(points, snapshot);
}

static void begin_recorded(struct points *points, const char *measurement)
{
	begin(points, measurement);
	fprintf(points->out, ",recording=%" PRId64 " ", points->source->identity.created_ns);
}

static void put_frame(struct points *points, const char *measurement, const struct bytes *frame,
		      const struct tally *tally)
{
	size_t parts = (frame->size + FRAME_PART_BYTES - 1) / FRAME_PART_BYTES;

	for (size_t part = 0; part < parts; part++) {
		size_t start = part * FRAME_PART_BYTES;
		g_autofree char *base64 = g_base64_encode(
			frame->data + start, MIN(FRAME_PART_BYTES, frame->size - start));

		begin_recorded(points, measurement);
		fprintf(points->out, "chunk=%" PRIu64 "i,part=%zui,parts=%zui,frame=\"%s\"",
			tally->chunks, part, parts, base64);
		end(points, tally->end_ns + part);
	}
}

static void put_text(struct points *points, const char *key, const char *bytes)
{
	g_autofree char *shortened = xasprintf("%.*s", COMMAND_SHOWN_MAX, bytes ? bytes : "");

	fprintf(points->out, "%s=", key);
	line_protocol_string(points->out, shortened);
}

/*
 * The opening and the closing hold the command line, so they are encoded anew without it. They
 * are decoded anew too: source->run has gained facts since, and each upload must send the same.
 */
static void put_description(struct points *points, bool closing)
{
	const struct source *source = points->source;
	const struct bytes *frame = closing ? &source->closing : &source->opening;
	struct run run = { .with_arguments = points->with_arguments };
	struct decompressor decompressor = { 0 };
	struct compressor compressor = { 0 };
	struct identity identity = { 0 };
	struct bytes content = { 0 };
	struct ending ending;

	opening_decode(frame_decompress(&decompressor, source->opening.data, source->opening.size),
		       &run, &identity);
	if (closing)
		closing_decode(frame_decompress(&decompressor, frame->data, frame->size), &run,
			       &ending);
	if (disclosure_apply(&run)) {
		if (closing)
			closing_encode(&content, &run, &source->ending);
		else
			opening_encode(&content, &run, &identity);
		frame = frame_compress(&compressor, &content);
	}
	put_frame(points, closing ? "closing" : "opening", frame, &(struct tally){ 0 });
	bytes_free(&content);
	free(identity.asked_name);
	compressor_free(&compressor);
	decompressor_free(&decompressor);
	run_free(&run);
}

/* pfnl_run comes after the frame, so that every run that is listed can be opened. */
void points_of_opening(struct points *points, const char *listed_name)
{
	const struct source *source = points->source;
	g_autofree char *program = disclosed_application(&source->run);

	put_description(points, false);
	begin_recorded(points, "run");
	put_text(points, "run_name", listed_name);
	put_text(points, ",asked_name", source->identity.asked_name);
	put_text(points, ",application",
		 points->with_arguments ? source->run.application : program);
	end(points, 0);
}

void points_of_chunk(struct points *points)
{
	put_frame(points, "chunk", &points->source->chunk, &points->source->decoder.tally);
}

void points_of_mark(struct points *points, const struct mark *mark)
{
	begin_recorded(points, "mark");
	put_text(points, "text", mark->text);
	end(points, mark->time_ns);
}

void points_of_closing(struct points *points)
{
	put_description(points, true);
}
