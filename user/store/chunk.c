// SPDX-License-Identifier: GPL-2.0
#include "store/chunk.h"

#include <glib.h>
#include <string.h>

#include "base/memory.h"
#include "data/samples/sample_place.h"
#include "store/differences.h"
#include "store/job_codec.h"
#include "store/mover_codec.h"
#include "store/scatter_codec.h"

/* A snapshot is a TAG_SNAPSHOT section and those that follow it. Unknown tags are skipped. */
enum {
	TAG_TALLY = 1,
	TAG_SNAPSHOT,
	TAG_FAULTS,
	TAG_CORE,
	TAG_TIERING,
	TAG_SAMPLES,
	TAG_JOBS,
	TAG_SCATTERS
};

enum {
	SNAPSHOT_NUMBERS = 8,
	TASK_NUMBERS = 6,
	SPAN_NUMBERS = 3
};

static size_t core_words(const struct run *run)
{
	return run->layout.rotations[UNIT_CORE].nr_words;
}

static uint8_t *reserve_numbers(struct bytes *bytes, size_t count)
{
	return bytes_reserve(bytes, count * NUMBER_BYTES_MAX);
}

static uint8_t *span_write(uint8_t *at, const struct span *span)
{
	at = number_write(at, span->start_ns);
	at = number_write(at, span->end_ns - span->start_ns);
	return number_write(at, span->end_ns - span->start_ns - span->covered_ns);
}

static void put_snapshot(struct chunk_encoder *encoder, const struct snapshot *snapshot)
{
	size_t start = section_begin(&encoder->content, TAG_SNAPSHOT);
	size_t nr_words = encoder->run->layout.nr_words;
	uint8_t *at = reserve_numbers(&encoder->content, SNAPSHOT_NUMBERS + nr_words);

	at = number_write(at, snapshot->number);
	at = span_write(at, &snapshot->span);
	at = number_write(at, snapshot->cost.busy_ns);
	at = number_write(at, snapshot->cost.longest_ns);
	at = number_write(at, snapshot->cost.ticks);
	at = number_write(at, snapshot->cost.missed_ticks);
	at = differences_write(at, snapshot->words, encoder->last_words, nr_words);
	bytes_extend_to(&encoder->content, at);
	section_end(&encoder->content, start);
}

static void put_faults(struct bytes *bytes, const struct snapshot *snapshot, const struct run *run)
{
	size_t start;

	if (!snapshot_has_faults(snapshot, run))
		return;
	start = section_begin(bytes, TAG_FAULTS);
	bytes_append(bytes, snapshot->faults, run->topology.nr_boxes);
	section_end(bytes, start);
}

static uint8_t *task_write(uint8_t *at, const struct task *task, const uint64_t *words, size_t nr)
{
	size_t length = strnlen(task->name, TASK_NAME_MAX - 1);

	at = number_write(at, task->born_ns);
	at = number_write(at, zigzag((uint64_t)task->cpu));
	at = number_write(at, zigzag((uint64_t)task->pid));
	at = number_write(at, zigzag((uint64_t)task->parent));
	at = number_write(at, task->flags);
	at = number_write(at, length);
	at = mempcpy(at, task->name, length);
	for (size_t i = 0; i < nr; i++)
		at = number_write(at, words[i]);
	return at;
}

static void put_core(struct bytes *bytes, const struct snapshot *snapshot, const struct run *run)
{
	const struct span *span = &snapshot->core_span;
	size_t nr_words = core_words(run), start;

	if (!(span->start_ns || span->end_ns || span->covered_ns || snapshot->nr_tasks))
		return;
	start = section_begin(bytes, TAG_CORE);
	bytes_extend_to(bytes, span_write(reserve_numbers(bytes, SPAN_NUMBERS), span));
	put_number(bytes, snapshot->nr_tasks);
	for (size_t t = 0; t < snapshot->nr_tasks; t++) {
		uint8_t *at = reserve_numbers(bytes, TASK_NUMBERS + TASK_NAME_MAX + nr_words);

		bytes_extend_to(bytes, task_write(at, &snapshot->tasks[t],
						  snapshot_task_words(snapshot, run, t), nr_words));
	}
	section_end(bytes, start);
}

static void put_tiering(struct bytes *bytes, const struct tiering *tiering)
{
	size_t start;

	if (!tiering->span.end_ns && !tiering->movers_span.end_ns && !tiering->nr_residency)
		return;
	start = section_begin(bytes, TAG_TIERING);
	bytes_extend_to(bytes, span_write(reserve_numbers(bytes, SPAN_NUMBERS), &tiering->span));
	put_number(bytes, tiering->promoted_pages);
	put_number(bytes, tiering->demoted_pages);
	put_number(bytes, tiering->nr_residency);
	for (size_t i = 0; i < tiering->nr_residency; i++) {
		put_number(bytes, zigzag((uint64_t)tiering->residency[i].pid));
		put_number(bytes, zigzag((uint64_t)tiering->residency[i].node));
		put_number(bytes, tiering->residency[i].bytes);
	}
	for (size_t i = 0; i < tiering->nr_residency; i++)
		put_number(bytes, tiering->residency[i].margin);
	bytes_extend_to(bytes,
			span_write(reserve_numbers(bytes, SPAN_NUMBERS), &tiering->movers_span));
	movers_encode(bytes, &tiering->movers);
	section_end(bytes, start);
}

static void put_samples(struct chunk_encoder *encoder, const struct samples *samples)
{
	size_t start;

	if (samples_are_absent(samples))
		return;
	start = section_begin(&encoder->content, TAG_SAMPLES);
	samples_encode(&encoder->samples, &encoder->content, samples);
	section_end(&encoder->content, start);
}

void chunk_encoder_init(struct chunk_encoder *encoder, const struct run *run)
{
	*encoder = (struct chunk_encoder){
		.run = run,
		.last_words = xcalloc(run->layout.nr_words, sizeof(uint64_t)),
	};
}

void chunk_encode(struct chunk_encoder *encoder, const struct snapshot *snapshot)
{
	const struct run *run = encoder->run;

	if (!encoder->content.size) {
		put_number(&encoder->content, RECORDING_FORMAT);
		sample_encoder_free(encoder->samples);
		encoder->samples = NULL;
		memset(encoder->last_words, 0, run->layout.nr_words * sizeof(uint64_t));
	}
	put_snapshot(encoder, snapshot);
	put_faults(&encoder->content, snapshot, run);
	put_core(&encoder->content, snapshot, run);
	jobs_encode(&encoder->content, TAG_JOBS, snapshot);
	scatters_encode(&encoder->content, TAG_SCATTERS, &snapshot->scatters, &run->layout);
	put_tiering(&encoder->content, &snapshot->tiering);
	put_samples(encoder, &snapshot->samples);

	encoder->tally.snapshots++;
	encoder->tally.valid += snapshot_is_valid(snapshot, run);
	if (snapshot->number > encoder->next_number)
		encoder->tally.lost += snapshot->number - encoder->next_number;
	encoder->tally.end_ns = snapshot->span.end_ns;
	encoder->next_number = snapshot->number + 1;
}

void chunk_encoder_take(struct chunk_encoder *encoder, struct bytes *content)
{
	struct bytes spare = { .data = content->data, .capacity = content->capacity };
	size_t start;

	*content = encoder->content;
	encoder->content = spare;
	start = section_begin(content, TAG_TALLY);
	put_number(content, ++encoder->tally.chunks);
	put_number(content, encoder->tally.snapshots);
	put_number(content, encoder->tally.valid);
	put_number(content, encoder->tally.lost);
	put_number(content, encoder->tally.end_ns);
	section_end(content, start);
}

void chunk_encoder_free(struct chunk_encoder *encoder)
{
	bytes_free(&encoder->content);
	free(encoder->last_words);
	sample_encoder_free(encoder->samples);
}

static int get_int(struct cursor *in)
{
	return (int)unzigzag(get_number(in));
}

static void get_span(struct cursor *in, struct span *span)
{
	span->start_ns = get_number(in);
	span->end_ns = span->start_ns + get_number(in);
	span->covered_ns = span->end_ns - span->start_ns - get_number(in);
}

static bool get_snapshot(struct cursor in, struct chunk_decoder *decoder)
{
	struct snapshot *snapshot = &decoder->snapshot;
	size_t nr_words = decoder->run->layout.nr_words;
	uint64_t *last = decoder->last_words;

	snapshot_reuse(snapshot, decoder->run);
	snapshot->number = get_number(&in);
	get_span(&in, &snapshot->span);
	snapshot->cost.busy_ns = get_number(&in);
	snapshot->cost.longest_ns = get_number(&in);
	snapshot->cost.ticks = get_number(&in);
	snapshot->cost.missed_ticks = get_number(&in);
	differences_read(&in, last, nr_words);
	memcpy(snapshot->words, last, nr_words * sizeof(*last));
	return !in.bad;
}

static bool get_faults(struct cursor in, struct snapshot *snapshot, const struct run *run)
{
	for (size_t box = 0; box < run->topology.nr_boxes; box++) {
		uint64_t fault = get_number(&in);

		/* A kind of fault that only a later release knows still counts as a fault. */
		snapshot->faults[box] = fault < FAULTS ? (uint8_t)fault : FAULT_UNREADABLE;
	}
	return !in.bad;
}

static bool get_core(struct cursor in, struct snapshot *snapshot, const struct run *run)
{
	size_t nr_words = core_words(run);

	get_span(&in, &snapshot->core_span);
	for (size_t nr = get_count(&in, TASK_NUMBERS + nr_words); nr && !in.bad; nr--) {
		struct task task = { .born_ns = get_number(&in) };
		struct cursor name;
		uint64_t *words;

		task.cpu = get_int(&in);
		task.pid = get_int(&in);
		task.parent = get_int(&in);
		task.flags = (unsigned int)get_number(&in);
		name = get_bytes(&in, get_below(&in, TASK_NAME_MAX));
		memcpy(task.name, name.at, (size_t)(name.end - name.at));
		words = snapshot_add_task(snapshot, run, &task);
		for (size_t i = 0; i < nr_words; i++)
			words[i] = get_number(&in);
	}
	return !in.bad;
}

static bool get_tiering(struct cursor in, struct snapshot *snapshot)
{
	struct tiering *tiering = &snapshot->tiering;

	get_span(&in, &tiering->span);
	tiering->promoted_pages = get_number(&in);
	tiering->demoted_pages = get_number(&in);
	tiering->nr_residency = get_count(&in, 3);
	tiering->residency = xreallocarray(tiering->residency, tiering->nr_residency,
					   sizeof(*tiering->residency));
	for (size_t i = 0; i < tiering->nr_residency; i++) {
		tiering->residency[i].pid = get_int(&in);
		tiering->residency[i].node = get_int(&in);
		tiering->residency[i].bytes = get_number(&in);
		tiering->residency[i].margin = 0;
	}
	/* Release 0.1.0 wrote no more. */
	if (in.at == in.end)
		return !in.bad;
	for (size_t i = 0; i < tiering->nr_residency; i++)
		tiering->residency[i].margin = get_number(&in);
	get_span(&in, &tiering->movers_span);
	movers_decode(&in, snapshot);
	return !in.bad;
}

static bool get_tally(struct cursor in, struct tally *tally)
{
	tally->chunks = get_number(&in);
	tally->snapshots = get_number(&in);
	tally->valid = get_number(&in);
	tally->lost = get_number(&in);
	tally->end_ns = get_number(&in);
	return !in.bad;
}

void chunk_decoder_init(struct chunk_decoder *decoder, const struct run *run)
{
	*decoder = (struct chunk_decoder){
		.run = run,
		.last_words = xcalloc(run->layout.nr_words, sizeof(uint64_t)),
	};
	snapshot_init(&decoder->snapshot, run);
}

bool chunk_decoder_begin(struct chunk_decoder *decoder, struct cursor content)
{
	struct cursor all, section;
	bool tallied = false;
	uint8_t tag;

	decoder->rest = (struct cursor){ 0 };
	if (get_number(&content) != RECORDING_FORMAT)
		return false;
	for (all = content; get_section(&all, &tag, &section);)
		if (tag == TAG_TALLY)
			tallied = get_tally(section, &decoder->tally);
	if (all.bad || !tallied)
		return false;
	memset(decoder->last_words, 0, decoder->run->layout.nr_words * sizeof(uint64_t));
	sample_decoder_begin_chunk(decoder->samples);
	decoder->rest = content;
	return true;
}

int chunk_decode(struct chunk_decoder *decoder)
{
	struct cursor ahead = decoder->rest, section;
	bool begun = false, sound = true;
	uint8_t tag;

	while (sound && get_section(&ahead, &tag, &section) && !(begun && tag == TAG_SNAPSHOT)) {
		decoder->rest = ahead;
		begun |= tag == TAG_SNAPSHOT;
		if (tag == TAG_SNAPSHOT)
			sound = get_snapshot(section, decoder);
		else if (tag == TAG_FAULTS)
			sound = get_faults(section, &decoder->snapshot, decoder->run);
		else if (tag == TAG_CORE)
			sound = get_core(section, &decoder->snapshot, decoder->run);
		else if (tag == TAG_JOBS)
			sound = jobs_decode(section, &decoder->snapshot);
		else if (tag == TAG_SCATTERS)
			sound = scatters_decode(section, &decoder->snapshot.scatters,
						&decoder->run->layout);
		else if (tag == TAG_TIERING)
			sound = get_tiering(section, &decoder->snapshot);
		else if (tag == TAG_SAMPLES)
			sound = samples_decode(&decoder->samples, section,
					       &decoder->snapshot.samples);
	}
	if (sound && begun)
		snapshot_tally_samples(&decoder->snapshot, &decoder->run->topology);
	if (sound)
		return begun;
	decoder->rest = (struct cursor){ 0 };
	return -1;
}

void chunk_decoder_free(struct chunk_decoder *decoder)
{
	snapshot_free(&decoder->snapshot);
	free(decoder->last_words);
	sample_decoder_free(decoder->samples);
}
