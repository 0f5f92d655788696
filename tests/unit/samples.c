// SPDX-License-Identifier: GPL-2.0
/* Samples come out of a chunk as they went in, and a sum of any number keeps their proportions. */
#include <glib.h>
#include <math.h>

#include "support/sampled.h"
#include "support/stage.h"

#include "store/chunk.h"
#include "store/description.h"

static uint64_t of_any_size(uint64_t *seed)
{
	uint64_t bits = fixture_random(seed) << 32 ^ fixture_random(seed);

	return bits >> fixture_random(seed) % 64;
}

static struct sample odd_sample(struct symbols *symbols, uint64_t *seed)
{
	static const char *const texts[] = { NULL, "main", "a b,c=\"d\"\n\xff", "/lib/libc.so.6" };
	struct code_site site = { 0 };
	struct mapping mapping = { .name = texts[fixture_random(seed) % 4], .end = UINT64_MAX };
	struct sample sample = { .instruction = of_any_size(seed) };

	site.object = texts[fixture_random(seed) % 4];
	site.function = texts[fixture_random(seed) % 4];
	site.file = texts[fixture_random(seed) % 4];
	site.line = (unsigned int)(fixture_random(seed) % 3) * INT32_MAX;
	mapping.start = fixture_random(seed) % 3 << 62;
	sample.site = fixture_random(seed) % 5 ? symbols_site(symbols, &site) : NULL;
	sample.mapping = fixture_random(seed) % 5 ? symbols_mapping(symbols, &mapping) : NULL;
	sample.address = of_any_size(seed);
	sample.physical = of_any_size(seed);
	sample.pid = (int32_t)of_any_size(seed);
	sample.tid = (int32_t)of_any_size(seed);
	sample.period = (uint32_t)of_any_size(seed);
	sample.latency = (uint32_t)of_any_size(seed);
	sample.cpu = (int16_t)of_any_size(seed);
	sample.node = (int16_t)of_any_size(seed);
	sample.level = (uint8_t)(fixture_random(seed) % LEVELS);
	sample.kind = fixture_random(seed) % SAMPLE_KINDS;
	sample.snoop = fixture_random(seed) % SNOOPS;
	sample.flags = fixture_random(seed) % 8;
	sample.halvings = (uint8_t)(fixture_random(seed) % 3);
	return sample;
}

static void odd_snapshot(struct symbols *symbols, uint64_t number)
{
	uint64_t seed = number + 1;

	fixture_snapshot(&snapshot, &run, number);
	if (number % 4 == 3)
		return;
	snapshot.samples.lost = number;
	snapshot.samples.loss_untold = number % 3 == 1;
	snapshot.samples.throttles = 3 * number;
	snapshot.samples.exposures[SAMPLE_LOAD] = (struct exposure){ number + 4, number + 3 };
	snapshot.samples.exposures[SAMPLE_STORE] = (struct exposure){ number + 2, number + 1 };
	for (uint64_t i = 0; i < number * 50; i++) {
		struct sample sample = odd_sample(symbols, &seed);

		samples_append(&snapshot.samples, &sample);
	}
}

/* The two tables give equal symbols one address. */
static void assert_same_samples(struct symbols *symbols, const struct samples *want,
				const struct samples *got)
{
	assert_true(want->nr == got->nr && want->lost == got->lost);
	assert_int_equal(want->loss_untold, got->loss_untold);
	assert_int_equal(want->throttles, got->throttles);
	assert_memory_equal(want->exposures, got->exposures, sizeof(want->exposures));
	for (size_t i = 0; i < got->nr; i++) {
		struct sample sample = got->list[i];

		sample.site = sample.site ? symbols_site(symbols, sample.site) : NULL;
		sample.mapping = sample.mapping ? symbols_mapping(symbols, sample.mapping) : NULL;
		assert_memory_equal(&want->list[i], &sample, offsetof(struct sample, halvings) + 1);
	}
}

static void any_chunk_gives_its_samples_back_alone(void **state)
{
	struct symbols *symbols = symbols_new();
	struct bytes chunks[3] = { 0 };
	struct chunk_encoder encoder;
	struct chunk_decoder decoder;

	(void)state;
	chunk_encoder_init(&encoder, &run);
	for (uint64_t n = 0; n < 4 * ARRAY_SIZE(chunks); n++) {
		odd_snapshot(symbols, n);
		chunk_encode(&encoder, &snapshot);
		if (n % 4 == 3)
			chunk_encoder_take(&encoder, &chunks[n / 4]);
	}
	chunk_decoder_init(&decoder, &run);
	for (size_t c = ARRAY_SIZE(chunks); c--;) {
		assert_true(chunk_decoder_begin(
			&decoder,
			(struct cursor){ chunks[c].data, chunks[c].data + chunks[c].size, false }));
		for (uint64_t n = 4 * c; n < 4 * c + 4; n++) {
			assert_int_equal(chunk_decode(&decoder), 1);
			odd_snapshot(symbols, n);
			assert_same_samples(symbols, &snapshot.samples, &decoder.snapshot.samples);
		}
		bytes_free(&chunks[c]);
	}
	chunk_decoder_free(&decoder);
	chunk_encoder_free(&encoder);
	symbols_free(symbols);
}

static void a_name_is_spelt_once_and_a_section_cut_short_is_refused(void **state)
{
	g_autofree char *name = g_strnfill(5000, 'x');
	struct symbols *symbols = symbols_new();
	struct sample_encoder *encoder = NULL;
	struct sample_decoder *decoder = NULL;
	struct samples read = { 0 };
	struct bytes bytes = { 0 };

	(void)state;
	for (unsigned int line = 0; line < 10; line++)
		sampled_add(&snapshot, 1,
			    (struct sample){ .site = symbols_site(
						     symbols, &(struct code_site){ name, name, name,
										   line }) });
	samples_encode(&encoder, &bytes, &snapshot.samples);
	assert_in_range(bytes.size, SYMBOL_TEXT_MAX, SYMBOL_TEXT_MAX + 300);
	for (size_t size = 0; size <= bytes.size; size++) {
		struct cursor in = { bytes.data, bytes.data + size, false };

		samples_clear(&read);
		sample_decoder_begin_chunk(decoder);
		assert_int_equal(samples_decode(&decoder, in, &read), size == bytes.size);
	}
	assert_true(g_str_has_suffix(read.list[9].site->function, "xx..."));
	samples_free(&read);
	bytes_free(&bytes);
	sample_encoder_free(encoder);
	sample_decoder_free(decoder);
	symbols_free(symbols);
}

static void the_settings_come_back(void **state)
{
	struct identity identity = { .asked_name = "r" }, read_identity = { 0 };
	struct bytes bytes = { 0 };
	struct run read = { 0 };

	(void)state;
	run.sampling = (struct sampling){ { 1ULL << 40, 7 }, 30, 250, "no \xff", false };
	opening_encode(&bytes, &run, &identity);
	assert_true(opening_decode((struct cursor){ bytes.data, bytes.data + bytes.size, false },
				   &read, &read_identity));
	assert_true(read.sampling.periods[0] == 1ULL << 40 && read.sampling.periods[1] == 7 &&
		    read.sampling.threshold == 30 && read.sampling.rate == 250);
	assert_string_equal(read.sampling.missing, "no \xff");
	free(read_identity.asked_name);
	run_free(&read);
	bytes_free(&bytes);
}

static void thinning_keeps_totals_and_spares_the_rare(void **state)
{
	const uint32_t nr = 3 * SAMPLES_MAX;
	double copies[2][2] = { 0 };
	size_t rare = 0;

	(void)state;
	for (uint32_t i = 0; i < nr; i++)
		sampled_add(&snapshot, 1,
			    (struct sample){ .level = i % 1024 ? LEVEL_L2 : LEVEL_MEMORY,
					     .latency = i });
	assert_in_range(snapshot.samples.nr, SAMPLES_MAX / 2, SAMPLES_MAX);
	assert_int_equal(snapshot.samples.capacity, SAMPLES_MAX);
	for (size_t i = 0; i < snapshot.samples.nr; i++) {
		const struct sample *sample = &snapshot.samples.list[i];

		copies[sample->latency < nr / 2][sample->latency % 2] += ldexp(1, sample->halvings);
		rare += sample->level == LEVEL_MEMORY;
	}
	assert_int_equal(rare, nr / 1024);
	/* Neither the early nor every other one is preferred. */
	for (int i = 0; i < 4; i++)
		assert_near(copies[i / 2][i % 2], nr / 4.0, 0.01);

	fixture_snapshot(&snapshot, &run, 1);
	sampled_add(&snapshot, 100, (struct sample){ .level = LEVEL_L2 });
	assert_int_equal(snapshot.samples.nr, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(any_chunk_gives_its_samples_back_alone),
		STAGED(a_name_is_spelt_once_and_a_section_cut_short_is_refused),
		STAGED(the_settings_come_back),
		STAGED(thinning_keeps_totals_and_spares_the_rare),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
