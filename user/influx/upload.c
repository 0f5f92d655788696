// SPDX-License-Identifier: GPL-2.0
#include "influx/upload.h"

#include <glib.h>
#include <stdio_ext.h>

#include "base/clock.h"
#include "base/memory.h"
#include "influx/points.h"

enum {
	BATCH_BYTES = 6 << 20, /* with the snapshot that fills it, most fit one request */
	HURRIED_MAX = 63 /* batches in a row, all of which an outage may cost */
};

struct batch {
	struct upload *upload;
	struct points points;
	char *text;
	size_t size;
	uint64_t chunks; /* those that are sent, or wholly in this batch */
	uint64_t summed_chunks;
	struct snapshot sum; /* since the last summary */
	unsigned int hurried; /* batches that the server has taken, and may yet lose */
};

static enum delivery send_batch(struct batch *batch, bool more_follow, struct error *err)
{
	struct upload *upload = batch->upload;
	bool hurried = more_follow && !upload->careful && batch->hurried < HURRIED_MAX &&
		       (batch->hurried || influx_can_hurry(upload->influx));
	enum delivery delivery;

	if (fflush(batch->points.out)) {
		error_set(err, false, "out of memory");
		return DELIVERY_REFUSED;
	}
	for (unsigned int retry = 0;; retry++) {
		delivery = influx_write(upload->influx, batch->text, batch->size, hurried, err);
		if (delivery != DELIVERY_POSTPONED || retry == upload->retries || batch->hurried)
			break;
		if (!retry)
			note("%s; trying again", err->text);
		g_usleep(influx_pause_ns(upload->influx) / 1000);
	}
	if (delivery > DELIVERED_IN_PART)
		return delivery;
	if (delivery == DELIVERED_IN_PART && !upload->partial) {
		upload->partial = true;
		upload->why_partial = *err;
	}
	rewind(batch->points.out);
	batch->hurried = hurried ? batch->hurried + 1 : 0;
	if (hurried)
		return DELIVERED;
	upload->opened = true;
	upload->chunks = batch->chunks;
	upload->summed_chunks = batch->summed_chunks;
	upload->points += batch->points.lines;
	batch->points.lines = 0;
	return DELIVERED;
}

/*
 * Where core counts close, but at most about once a second. It depends on no earlier snapshot.
 * One of --time 1 is whole ticks long, which may be a little less than a second.
 */
static bool ends_summary(const struct snapshot *snapshot, const struct run *run)
{
	const struct span *span =
		run->layout.rotations[UNIT_CORE].nr_groups ? &snapshot->core_span : &snapshot->span;

	return span->end_ns - span->start_ns > NS_PER_SECOND - NS_PER_MS ||
	       span->start_ns / NS_PER_SECOND != span->end_ns / NS_PER_SECOND;
}

/* An imported file may have counts but no times. */
static bool is_empty(const struct snapshot *sum)
{
	return !sum->span.end_ns && !sum->nr_tasks;
}

static void summarise(struct batch *batch, const struct source *source)
{
	batch->points.lines += batch->upload->summarise(source, &batch->sum, batch->points.out);
}

/* A chunk that was sent is read again only for the start of a summary that is still open. */
static enum delivery send_chunk(struct batch *batch, struct source *source, struct error *err)
{
	const struct snapshot *snapshot = &source->decoder.snapshot;
	uint64_t summed_chunks = batch->summed_chunks;
	bool sent = source->decoded <= batch->chunks;

	while (source_next_in_chunk(source)) {
		if (ftell(batch->points.out) >= BATCH_BYTES) {
			enum delivery delivery = send_batch(batch, true, err);

			if (delivery != DELIVERED)
				return delivery;
		}
		if (!sent)
			points_of_snapshot(&batch->points, snapshot);
		snapshot_add(&batch->sum, snapshot, &source->run);
		if (ends_summary(snapshot, &source->run)) {
			if (!sent)
				summarise(batch, source);
			snapshot_clear(&batch->sum, &source->run);
			summed_chunks = source->decoded - 1;
		}
		if (batch->upload->progress)
			batch->upload->progress(source, snapshot->span.end_ns);
	}
	if (!sent)
		points_of_chunk(&batch->points);
	batch->chunks = MAX(batch->chunks, source->decoded);
	batch->summed_chunks = is_empty(&batch->sum) ? source->decoded : summed_chunks;
	return DELIVERED;
}

static enum delivery send_all(struct batch *batch, struct source *source, struct error *err)
{
	struct upload *upload = batch->upload;
	enum delivery delivery;
	int ret;

	if (!upload->opened) {
		points_of_opening(&batch->points, upload->name ?: source->run.name);
		delivery = send_batch(batch, false, err);
		if (delivery != DELIVERED)
			return delivery;
	}
	source_skip_chunks(source, upload->summed_chunks);
	while ((ret = source_next_chunk(source, err)) > 0) {
		delivery = send_chunk(batch, source, err);
		if (delivery != DELIVERED)
			return delivery;
	}
	if (ret < 0)
		return DELIVERY_REFUSED;
	/* A new mark may sort before one that was already sent, so all are sent again. */
	for (size_t i = 0; upload->marks != source->run.nr_marks && i < source->run.nr_marks; i++)
		points_of_mark(&batch->points, &source->run.marks[i]);
	if (source->ending.closed && !is_empty(&batch->sum))
		summarise(batch, source);
	if (source->ending.closed)
		points_of_closing(&batch->points);
	delivery = batch->points.lines ? send_batch(batch, false, err) : DELIVERED;
	if (delivery == DELIVERED)
		upload->marks = source->run.nr_marks;
	return delivery;
}

/* NOLINTNEXTLINE(misc-no-recursion): once, as nothing is hurried the second time */
enum delivery upload_send(struct upload *upload, struct source *source, struct error *err)
{
	struct batch batch = { .upload = upload,
			       .chunks = upload->chunks,
			       .summed_chunks = upload->summed_chunks };
	FILE *out = open_memstream(&batch.text, &batch.size);
	enum delivery delivery;

	__fsetlocking(out, FSETLOCKING_BYCALLER);
	points_init(&batch.points, source, upload->with_arguments, out);
	snapshot_init(&batch.sum, &source->run);
	delivery = send_all(&batch, source, err);
	snapshot_free(&batch.sum);
	points_free(&batch.points);
	fclose(out);
	free(batch.text);
	if (delivery != DELIVERY_POSTPONED || !batch.hurried)
		return delivery;
	upload->careful = true;
	return upload_send(upload, source, err);
}
