// SPDX-License-Identifier: GPL-2.0
#include "store/sample_codec.h"

#include <glib.h>
#include <string.h>

enum dictionary {
	TEXTS,
	SITES,
	MAPPINGS,
	DICTIONARIES
};

enum {
	SAMPLE_NUMBERS = 14, /* before its site and mapping */
	HALVINGS_LIMIT = 48
};

struct sample_encoder {
	GHashTable *numbers[DICTIONARIES]; /* from 1, by address */
};

struct sample_decoder {
	struct symbols *symbols;
	GPtrArray *members[DICTIONARIES];
};

/* Writes 0 for NULL, or the member's number. True if that is new, and must be spelt out. */
static bool put_reference(struct bytes *out, GHashTable *numbers, const void *member)
{
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, member));
	bool is_new = member && !number;

	if (is_new) {
		number = g_hash_table_size(numbers) + 1;
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		g_hash_table_insert(numbers, (void *)member, GSIZE_TO_POINTER(number));
	}
	put_number(out, number);
	return is_new;
}

static void put_text(struct sample_encoder *encoder, struct bytes *out, const char *text)
{
	if (!put_reference(out, encoder->numbers[TEXTS], text))
		return;
	put_number(out, strlen(text));
	bytes_append(out, text, strlen(text));
}

static void put_symbols(struct sample_encoder *encoder, struct bytes *out,
			const struct sample *sample)
{
	if (put_reference(out, encoder->numbers[SITES], sample->site)) {
		put_text(encoder, out, sample->site->object);
		put_text(encoder, out, sample->site->function);
		put_text(encoder, out, sample->site->file);
		put_number(out, sample->site->line);
	}
	if (put_reference(out, encoder->numbers[MAPPINGS], sample->mapping)) {
		put_text(encoder, out, sample->mapping->name);
		put_number(out, sample->mapping->start);
		put_number(out, sample->mapping->end - sample->mapping->start);
	}
}

static uint8_t *difference_write(uint8_t *at, uint64_t number, uint64_t last)
{
	return number_write(at, zigzag(number - last));
}

static void put_sample(struct bytes *out, const struct sample *sample, const struct sample *last)
{
	uint8_t *at = bytes_reserve(out, (size_t)SAMPLE_NUMBERS * NUMBER_BYTES_MAX);

	at = number_write(at, sample->kind);
	at = number_write(at, sample->flags);
	at = number_write(at, sample->halvings);
	at = difference_write(at, (uint64_t)sample->pid, (uint64_t)last->pid);
	at = difference_write(at, (uint64_t)sample->tid, (uint64_t)last->tid);
	at = difference_write(at, (uint64_t)sample->cpu, (uint64_t)last->cpu);
	at = difference_write(at, sample->period, last->period);
	at = number_write(at, sample->level);
	at = number_write(at, sample->snoop);
	at = number_write(at, zigzag((uint64_t)sample->node));
	at = number_write(at, sample->latency);
	at = difference_write(at, sample->instruction, last->instruction);
	at = difference_write(at, sample->address, last->address);
	/* The virtual and physical address share their offset in the page. */
	at = difference_write(at, sample->physical - sample->address,
			      last->physical - last->address);
	bytes_extend_to(out, at);
}

void samples_encode(struct sample_encoder **encoder, struct bytes *out,
		    const struct samples *samples)
{
	const struct sample none = { 0 };

	if (!*encoder) {
		*encoder = xcalloc(1, sizeof(**encoder));
		for (size_t d = 0; d < DICTIONARIES; d++)
			(*encoder)->numbers[d] = g_hash_table_new(NULL, NULL);
	}
	put_number(out, samples->lost);
	put_number(out, samples->throttles);
	for (size_t kind = 0; kind < SAMPLE_KINDS; kind++) {
		put_number(out, samples->exposures[kind].enabled_ns);
		put_number(out, samples->exposures[kind].running_ns);
	}
	put_number(out, samples->nr);
	for (size_t i = 0; i < samples->nr; i++) {
		put_sample(out, &samples->list[i], i ? &samples->list[i - 1] : &none);
		put_symbols(*encoder, out, &samples->list[i]);
	}
	if (samples->loss_untold)
		put_number(out, true);
}

/* True if the member is new, and is spelt out next. Otherwise sets it. */
static bool get_reference(struct cursor *in, const GPtrArray *members, const void **member)
{
	uint64_t number = get_below(in, (uint64_t)members->len + 2);

	*member = number && number <= members->len ? members->pdata[number - 1] : NULL;
	return number > members->len;
}

static const void *remember(GPtrArray *members, const void *member)
{
	g_ptr_array_add(members, (void *)member);
	return member;
}

static const char *get_text(struct sample_decoder *decoder, struct cursor *in)
{
	char text[SYMBOL_TEXT_MAX];
	struct cursor bytes;
	const void *known;

	if (!get_reference(in, decoder->members[TEXTS], &known))
		return known;
	bytes = get_bytes(in, get_below(in, sizeof(text)));
	*(char *)mempcpy(text, bytes.at, (size_t)(bytes.end - bytes.at)) = '\0';
	return remember(decoder->members[TEXTS], symbols_text(decoder->symbols, text));
}

static const struct code_site *get_site(struct sample_decoder *decoder, struct cursor *in)
{
	struct code_site site;
	const void *known;

	if (!get_reference(in, decoder->members[SITES], &known))
		return known;
	site.object = get_text(decoder, in);
	site.function = get_text(decoder, in);
	site.file = get_text(decoder, in);
	site.line = (unsigned int)get_number(in);
	return remember(decoder->members[SITES], symbols_site(decoder->symbols, &site));
}

static const struct mapping *get_mapping(struct sample_decoder *decoder, struct cursor *in)
{
	struct mapping mapping;
	const void *known;

	if (!get_reference(in, decoder->members[MAPPINGS], &known))
		return known;
	mapping.name = get_text(decoder, in);
	mapping.start = get_number(in);
	mapping.end = mapping.start + get_number(in);
	return remember(decoder->members[MAPPINGS], symbols_mapping(decoder->symbols, &mapping));
}

static uint64_t get_difference(struct cursor *in, uint64_t last)
{
	return last + unzigzag(get_number(in));
}

/* Turns the last sample into this one. */
static void get_sample(struct cursor *in, struct sample *sample)
{
	uint64_t displacement = sample->physical - sample->address, level;

	sample->kind = get_below(in, SAMPLE_KINDS);
	sample->flags = get_number(in) & (SAMPLE_WATCHED | SAMPLE_LOCKED | SAMPLE_LABELLED_SLOW);
	sample->halvings = (uint8_t)get_below(in, HALVINGS_LIMIT);
	sample->pid = (int32_t)get_difference(in, (uint64_t)sample->pid);
	sample->tid = (int32_t)get_difference(in, (uint64_t)sample->tid);
	sample->cpu = (int16_t)get_difference(in, (uint64_t)sample->cpu);
	sample->period = (uint32_t)get_difference(in, sample->period);
	level = get_number(in); /* a later release may know more of them */
	sample->level = level < LEVELS ? (uint8_t)level : LEVEL_UNKNOWN;
	sample->snoop = get_below(in, SNOOPS);
	sample->node = (int16_t)get_difference(in, 0);
	sample->latency = (uint32_t)get_number(in);
	sample->instruction = get_difference(in, sample->instruction);
	sample->address = get_difference(in, sample->address);
	sample->physical = sample->address + get_difference(in, displacement);
}

bool samples_decode(struct sample_decoder **decoder, struct cursor in, struct samples *samples)
{
	struct sample sample = { 0 };

	if (!*decoder) {
		*decoder = xcalloc(1, sizeof(**decoder));
		(*decoder)->symbols = symbols_new();
		for (size_t d = 0; d < DICTIONARIES; d++)
			(*decoder)->members[d] = g_ptr_array_new();
	}
	samples->lost = get_number(&in);
	samples->throttles = get_number(&in);
	for (size_t kind = 0; kind < SAMPLE_KINDS; kind++) {
		samples->exposures[kind].enabled_ns = get_number(&in);
		samples->exposures[kind].running_ns = get_number(&in);
	}
	for (size_t nr = get_count(&in, SAMPLE_NUMBERS); nr && !in.bad; nr--) {
		get_sample(&in, &sample);
		sample.site = get_site(*decoder, &in);
		sample.mapping = get_mapping(*decoder, &in);
		samples_append(samples, &sample);
	}
	samples->loss_untold = in.at < in.end && get_number(&in);
	return !in.bad;
}

void sample_decoder_begin_chunk(struct sample_decoder *decoder)
{
	for (size_t d = 0; decoder && d < DICTIONARIES; d++)
		g_ptr_array_set_size(decoder->members[d], 0);
}

void sample_encoder_free(struct sample_encoder *encoder)
{
	for (size_t d = 0; encoder && d < DICTIONARIES; d++)
		g_hash_table_destroy(encoder->numbers[d]);
	free(encoder);
}

void sample_decoder_free(struct sample_decoder *decoder)
{
	if (!decoder)
		return;
	for (size_t d = 0; d < DICTIONARIES; d++)
		g_ptr_array_unref(decoder->members[d]);
	symbols_free(decoder->symbols);
	free(decoder);
}
