// SPDX-License-Identifier: GPL-2.0
#include "store/source.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "data/pooling.h"
#include "data/shift.h"
#include "machine/bind.h"

static struct cursor decompress(struct source *source, const struct bytes *frame)
{
	return frame_decompress(&source->decompressor, frame->data, frame->size);
}

int source_describe(struct source *source, struct error *err)
{
	source->ending.exit_status = -1;
	if (!opening_decode(decompress(source, &source->opening), &source->run, &source->identity))
		return fail(
			err,
			"%s is damaged where it describes the run, so none of it can be read; look for another copy",
			source->origin);
	run_bind(&source->run);
	if (source->closing.size &&
	    !closing_decode(decompress(source, &source->closing), &source->run, &source->ending))
		source_note_damage(source, "how the run ended cannot be read");
	chunk_decoder_init(&source->decoder, &source->run);
	return 0;
}

void source_tally_last_chunk(struct source *source, bool fetched)
{
	const struct ending *ending = &source->ending;

	if (fetched && source->chunk.size)
		fetched = chunk_decoder_begin(&source->decoder, decompress(source, &source->chunk));
	source->tally = source->decoder.tally;
	source->end_unknown =
		!fetched || (ending->closed && source->tally.chunks != ending->chunks);
	if (source->end_unknown)
		source->tally =
			(struct tally){ .chunks = ending->closed ? ending->chunks : INT64_MAX };
	source_skip_chunks(source, 0);
}

int source_tally_sound_chunks(struct source *source, bool past_holes, struct error *err)
{
	struct tally sound = { 0 };
	int ret;

	source->tally.chunks = INT64_MAX;
	source->nr_damaged = 0;
	while ((ret = source_next_chunk(source, err)) > 0 && (past_holes || !source->nr_damaged))
		sound = source->decoder.tally;
	source->tally = sound;
	source->end_unknown = false;
	source->nr_damaged = 0;
	source_skip_chunks(source, 0);
	return ret < 0 ? -1 : 0;
}

void source_add_mark(struct source *source, uint64_t time_ns, const char *text)
{
	*APPEND(source->run.marks, source->run.nr_marks) = (struct mark){ time_ns, xstrdup(text) };
}

void source_note_damage(struct source *source, const char *format, ...)
{
	va_list args;

	if (source->nr_damaged++)
		return;
	va_start(args, format);
	vsnprintf(source->damage.text, sizeof(source->damage.text), format, args);
	va_end(args);
}

static void note_missing_snapshots(struct source *source)
{
	uint64_t end_ns = source->decoder.snapshot.span.end_ns;

	if (end_ns)
		source_note_damage(source, "snapshots after %.3f s cannot be read",
				   (double)end_ns / 1e9);
	else
		source_note_damage(source, "the first snapshots cannot be read");
}

int source_next_chunk(struct source *source, struct error *err)
{
	struct chunk_decoder *decoder = &source->decoder;

	while (source->fetched < source->tally.chunks) {
		uint64_t number = source->fetched;
		int ret = source->ops->fetch(source, &number, &source->chunk, err);

		if (ret < 0)
			return -1;
		if (!ret || number <= source->fetched || number > source->tally.chunks)
			break;
		source->fetched = number;
		if (!chunk_decoder_begin(decoder, decompress(source, &source->chunk)) ||
		    source->before.chunks + decoder->tally.chunks != number)
			continue;
		if (number != source->decoded + 1)
			note_missing_snapshots(source);
		source->decoded = number;
		return 1;
	}
	if (source->decoded < source->tally.chunks)
		note_missing_snapshots(source);
	source_skip_chunks(source, source->tally.chunks);
	return 0;
}

bool source_next_in_chunk(struct source *source)
{
	struct snapshot *snapshot = &source->decoder.snapshot;
	const struct tally *before = &source->before;
	int ret = chunk_decode(&source->decoder);

	if (ret < 0)
		note_missing_snapshots(source);
	if (ret <= 0)
		return false;
	snapshot_shift(snapshot, before->snapshots + before->lost, before->end_ns);
	if (run_is_pooled(&source->run))
		pooling_spread(snapshot, &source->run);
	return true;
}

int source_next(struct source *source, const struct snapshot **snapshot, struct error *err)
{
	int ret = 1;

	while (ret > 0 && !source_next_in_chunk(source))
		ret = source_next_chunk(source, err);
	*snapshot = &source->decoder.snapshot;
	return ret;
}

void source_skip_chunks(struct source *source, uint64_t chunks)
{
	source->fetched = source->decoded = chunks;
	source->decoder.rest = (struct cursor){ 0 };
}

void source_skip_to(struct source *source, uint64_t time_ns)
{
	source_skip_chunks(source, time_ns ? source->ops->chunks_before(source, time_ns) : 0);
}

int source_verify(struct source *source, struct error *err)
{
	struct tally *tally = &source->tally;
	uint64_t written = source->end_unknown ? source->ending.snapshots : tally->snapshots;
	uint64_t read = 0, valid = 0;
	const struct snapshot *snapshot;
	int ret;

	if (source->verified)
		return 0;
	source->verified = true;
	source->nr_unreadable = -1;
	if (source->remote)
		return 0;
	source_skip_chunks(source, 0);
	for (; (ret = source_next(source, &snapshot, err)) > 0; read++)
		valid += snapshot_is_valid(snapshot, &source->run);
	if (ret || !source->nr_damaged)
		return ret;
	if (written < read || source->lost_uncounted || (source->end_unknown && !written)) {
		error_set(&source->damage, false, "%s; only %" PRIu64 " snapshots are left",
			  source->damage.text, read);
		return 0;
	}
	source->nr_unreadable = (int64_t)(written - read);
	error_set(&source->damage, false, "%s; %" PRIu64 " of its %" PRIu64 " snapshots are lost",
		  source->damage.text, written - read, written);
	tally->lost += written - read;
	tally->snapshots = read;
	tally->valid = valid;
	return 0;
}

int64_t source_epoch_ns(const struct source *source)
{
	return source->run.started_ns ? source->run.started_ns : source->identity.created_ns;
}

void source_close(struct source *source)
{
	if (!source)
		return;
	source->ops->close(source);
	chunk_decoder_free(&source->decoder);
	decompressor_free(&source->decompressor);
	bytes_free(&source->opening);
	bytes_free(&source->closing);
	bytes_free(&source->chunk);
	run_free(&source->run);
	while (source->nr_gaps)
		free(source->gaps[--source->nr_gaps].why);
	free(source->gaps);
	free(source->identity.asked_name);
	free(source->origin);
	free(source);
}
