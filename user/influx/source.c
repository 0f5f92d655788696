// SPDX-License-Identifier: GPL-2.0
#include "influx/source.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"

enum {
	PAGE_ROWS = 64,
	PARTS_SPAN_NS = 1000000 /* a frame's parts are a nanosecond apart */
};

#define END_OF_TIME_NS (INT64_MAX - 2)

/* Reads one measurement's frames in time order, a page of parts at a time. */
struct pager {
	const char *measurement;
	int64_t after_ns, last_ns;
	json_t *rows;
	size_t row;
};

struct remote {
	struct source source; /* first, as source_close() frees it */
	struct influx *influx;
	int64_t id;
	struct pager chunks;
};

struct part {
	int64_t chunk, part, parts;
	const char *base64;
};

static struct remote *remote_of(struct source *source)
{
	return container_of(source, struct remote, source);
}

static const char *text_at(const json_t *row, size_t column)
{
	return json_string_value(json_array_get(row, column)) ?: "";
}

static int64_t number_at(const json_t *row, size_t column)
{
	return json_integer_value(json_array_get(row, column));
}

static int64_t created_at(const json_t *row)
{
	return strtoll(text_at(row, 5), NULL, 10);
}

/* Maps each pair of name and host to its newest row. A name holds no slash. */
static json_t *newest_rows(const json_t *rows)
{
	json_t *newest = json_object(), *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		g_autofree char *key = xasprintf("%s/%s", text_at(row, 1), text_at(row, 4));

		if (created_at(row) >= created_at(json_object_get(newest, key)))
			json_object_set(newest, key, row);
	}
	return newest;
}

int influx_list_runs(struct influx *influx, struct entry **entries, size_t *nr, struct error *err)
{
	struct influx_query query = { "run_name, asked_name, application, host, recording", "run",
				      .last_ns = END_OF_TIME_NS };
	json_auto_t *rows = influx_query(influx, query, err);
	json_auto_t *newest = newest_rows(rows);
	json_t *row;
	const char *key;

	if (!rows)
		return -1;
	json_object_foreach(newest, key, row)
		*APPEND(*entries, *nr) = (struct entry){
			.described = true,
			.name = xstrdup(text_at(row, 1)),
			.asked_name = xstrdup(text_at(row, 2)),
			.application = xstrdup(text_at(row, 3)),
			.host = xstrdup(text_at(row, 4)),
			.created_ns = created_at(row),
			.epoch_ns = number_at(row, 0),
		};
	return 0;
}

/* Release 0.1.0 stored a run once for each name that it was sent under. */
static bool is_copy(const json_t *rows, size_t index)
{
	return index && index < json_array_size(rows) &&
	       number_at(json_array_get(rows, index), 0) ==
		       number_at(json_array_get(rows, index - 1), 0);
}

static int next_part(struct remote *remote, struct pager *pager, struct part *part,
		     struct error *err)
{
	const json_t *row;

	if (pager->row == json_array_size(pager->rows)) {
		struct influx_query query = { .fields = "chunk, part, parts, frame",
					      .measurement = pager->measurement,
					      .recording = remote->id,
					      .first_ns = pager->after_ns + 1,
					      .last_ns = pager->last_ns,
					      .limit = PAGE_ROWS };

		if (query.first_ns > query.last_ns)
			return 0;
		json_decref(pager->rows);
		pager->row = 0;
		pager->rows = influx_query(remote->influx, query, err);
		if (!pager->rows)
			return -1;
	}
	row = json_array_get(pager->rows, pager->row);
	if (!row || number_at(row, 0) <= pager->after_ns)
		return 0;
	pager->after_ns = number_at(row, 0);
	do
		pager->row++;
	while (is_copy(pager->rows, pager->row));
	*part = (struct part){ number_at(row, 1), number_at(row, 2), number_at(row, 3),
			       text_at(row, 4) };
	return 1;
}

/* A frame that lacks a part fails its checksum. At the end, gives 0 and an empty frame. */
static int next_frame(struct remote *remote, struct pager *pager, uint64_t *chunk,
		      struct bytes *frame, struct error *err)
{
	struct part part;
	int ret;

	frame->size = 0;
	while ((ret = next_part(remote, pager, &part, err)) > 0) {
		gsize size;
		g_autofree guchar *piece = g_base64_decode(part.base64, &size);

		if (!part.part || frame->size > FRAME_CONTENT_MAX)
			frame->size = 0;
		bytes_append(frame, piece, size);
		*chunk = (uint64_t)part.chunk;
		if (part.part == part.parts - 1)
			return 1;
	}
	frame->size = 0;
	return ret;
}

static int frame_at(struct remote *remote, const char *measurement, int64_t time_ns,
		    struct bytes *frame, struct error *err)
{
	struct pager pager = { measurement, time_ns - 1, .last_ns = time_ns + PARTS_SPAN_NS };
	uint64_t chunk;
	int ret = next_frame(remote, &pager, &chunk, frame, err);

	json_decref(pager.rows);
	return ret < 0 ? -1 : 0;
}

static int fetch(struct source *source, uint64_t *number, struct bytes *frame, struct error *err)
{
	struct remote *remote = remote_of(source);
	uint64_t after = *number;
	int ret;

	do
		ret = next_frame(remote, &remote->chunks, number, frame, err);
	while (ret > 0 && *number <= after);
	return ret;
}

/* Finds the last whole chunk up to a time: its number, and the time just before its parts. */
static int find_last_chunk(struct remote *remote, int64_t until_ns, uint64_t *chunk,
			   int64_t *before_ns, struct error *err)
{
	struct influx_query query = { .fields = "chunk, part, parts",
				      .measurement = "chunk",
				      .recording = remote->id,
				      .first_ns = source_epoch_ns(&remote->source),
				      .last_ns = until_ns,
				      .limit = 1000,
				      .newest_first = true };
	json_auto_t *rows = influx_query(remote->influx, query, err);
	json_t *row;
	size_t i;

	if (!rows)
		return -1;
	*chunk = 0;
	json_array_foreach(rows, i, row) {
		if (number_at(row, 2) == number_at(row, 3) - 1) {
			*chunk = (uint64_t)number_at(row, 1);
			*before_ns = number_at(row, 0) - number_at(row, 3);
			break;
		}
	}
	return 0;
}

static uint64_t chunks_before(struct source *source, uint64_t time_ns)
{
	struct remote *remote = remote_of(source);
	struct error err;
	uint64_t chunk;

	if (time_ns > source->tally.end_ns ||
	    find_last_chunk(remote, source_epoch_ns(source) + (int64_t)time_ns - 1, &chunk,
			    &remote->chunks.after_ns, &err))
		return 0;
	return chunk;
}

static void close_remote(struct source *source)
{
	json_decref(remote_of(source)->chunks.rows);
}

static const struct source_ops remote_ops = { fetch, chunks_before, close_remote };

static int read_tally(struct remote *remote, struct error *err)
{
	struct source *source = &remote->source;
	int64_t before_ns = 0;
	uint64_t chunk;

	if (find_last_chunk(remote, END_OF_TIME_NS, &chunk, &before_ns, err) ||
	    (chunk && frame_at(remote, "chunk", before_ns + 1, &source->chunk, err)))
		return -1;
	if (chunk)
		remote->chunks.last_ns = before_ns + PARTS_SPAN_NS;
	source_tally_last_chunk(source, true);
	return 0;
}

static int read_marks(struct remote *remote, struct error *err)
{
	struct influx_query query = { "text", "mark", remote->id, source_epoch_ns(&remote->source),
				      .last_ns = END_OF_TIME_NS };
	json_auto_t *rows = influx_query(remote->influx, query, err);
	json_t *row;
	size_t i;

	if (!rows)
		return -1;
	json_array_foreach(rows, i, row) {
		int64_t time_ns = number_at(row, 0) - source_epoch_ns(&remote->source);

		if (!is_copy(rows, i))
			source_add_mark(&remote->source, (uint64_t)time_ns, text_at(row, 1));
	}
	return 0;
}

struct source *influx_open_run(struct influx *influx, const struct entry *entry, struct error *err)
{
	struct remote *remote = xcalloc(1, sizeof(*remote));
	struct source *source = &remote->source;

	remote->influx = influx;
	remote->id = entry->created_ns;
	remote->chunks = (struct pager){ "chunk", entry->epoch_ns - 1, .last_ns = END_OF_TIME_NS };
	source->ops = &remote_ops;
	source->remote = true;
	source->origin = xasprintf("run %s at %s", entry->name, influx_name(influx));
	if (frame_at(remote, "opening", entry->epoch_ns, &source->opening, err) ||
	    frame_at(remote, "closing", entry->epoch_ns, &source->closing, err) ||
	    source_describe(source, err) || read_tally(remote, err) || read_marks(remote, err)) {
		source_close(source);
		return NULL;
	}
	return source;
}
