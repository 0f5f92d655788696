// SPDX-License-Identifier: GPL-2.0
/*
 * usage: hotspots RUN SNAPSHOTS SAMPLES [VARIANT [FUNCTION]]
 *
 * Records seconds of a made-up program, with so many samples in each. Of every ten, three chase
 * pointers on CXL (in FUNCTION, at 300 to 400 ns; twice that in the run's second half) and two on
 * DRAM, one hits the L2, and four are loads and stores of counters that two threads keep in a line.
 *
 *   padded     the counters have a line each
 *   loads      stores are not sampled
 *   none       nothing is, for a reason
 *   full       Linux has not told what the third second lost
 *   scattered  each sample is a HITM in a line of its own
 *   skewed     each is a load from CXL, of a page that is drawn by Zipf's law
 *   endless    the recording is live, and waits to be killed after the last snapshot
 */
#include <string.h>
#include <unistd.h>

#include "support/sampled.h"
#include "support/traffic.h"

#include "store/recorder.h"

#define PROGRAM "/opt/bench/bin/server"

enum {
	PID = 412,
	COUNTERS = 0x404040
};

static struct run run;
static struct snapshot snapshot;
static struct symbols *symbols;
static const char *variant = "", *function = "chase_far";
static uint64_t seed = 1;

static bool is(const char *name)
{
	return !strcmp(variant, name);
}

static void locate(struct sample *sample, const char *name, unsigned int line,
		   struct mapping mapping)
{
	char *file = xasprintf("/src/%s.c", name);

	sample->instruction = 0x401000 + 4 * line;
	sample->site = symbols_site(symbols, &(struct code_site){ PROGRAM, name, file, line });
	sample->mapping = symbols_mapping(symbols, &mapping);
	sample->physical = sample->address + (1ULL << 36);
	free(file);
}

static struct sample chase(bool far, unsigned int slowdown)
{
	uint64_t start = far ? 0x7f0000000000 : 0x550000000000;
	uint32_t noise = (uint32_t)(fixture_random(&seed) % 201);
	struct sample sample = { .address = start + fixture_random(&seed) % (1 << 27) * 8,
				 .latency = far ? (600 + noise) * slowdown : 200 + noise / 5,
				 .node = (int16_t)(far ? sampled_slow_node(&run) : 0),
				 .level = LEVEL_MEMORY };

	locate(&sample, far ? function : "chase_near", far ? 42 + !(noise % 8) : 17,
	       (struct mapping){ far ? "[anon]" : "[heap]", start, start + (1 << 30) });
	return sample;
}

static struct sample count(unsigned int thread, bool store)
{
	struct sample sample = { .address = COUNTERS + thread * (is("padded") ? 64 : 8),
				 .tid = PID + 1 + (int)thread,
				 .cpu = (int16_t)(2 * thread),
				 .node = (int16_t)sampled_slow_node(&run),
				 .kind = store,
				 .level = LEVEL_L1,
				 .latency = store ? 0 : 35 };

	if (!store && !is("padded")) {
		sample.level = thread ? LEVEL_REMOTE_CACHE : LEVEL_LLC;
		sample.snoop = SNOOP_HITM;
		sample.latency = 150 + 200 * thread + (uint32_t)(fixture_random(&seed) % 100);
	}
	locate(&sample, "count", 70 + store, (struct mapping){ PROGRAM, 0x404000, 0x405000 });
	return sample;
}

static void add_sample(uint64_t n, unsigned int slowdown)
{
	unsigned int turn = is("scattered") || is("skewed") ? 0 : n % 10;
	struct sample sample = turn < 6 ? chase(turn < 3, slowdown) : count(turn & 1, turn > 7);

	if (turn == 5) {
		sample.level = LEVEL_L2;
		sample.latency = 32;
	}
	if (is("scattered")) {
		sample.address = sample.mapping->start + n * 2654435761 % (1ULL << 32) * 64;
		sample.snoop = SNOOP_HITM;
	}
	if (is("skewed")) {
		uint64_t first = 1ULL << fixture_random(&seed) % 18;
		uint64_t page = (first + fixture_random(&seed) % first) * 2654435761 % (1 << 18);

		sample.address = sample.mapping->start + page * 4096 + sample.address % 4096;
	}
	sample.pid = PID;
	sampled_add(&snapshot, !!run.sampling.periods[sample.kind], sample);
}

static int record(struct recorder *recorder, uint64_t nr, uint64_t samples, struct error *err)
{
	const struct program programs[] = { { "server", 0, PID, .cycles = 2e9, .l1_hits = 1e8,
					      .reads = { 1e5, 2e6, 3e6 }, .on_memory = 1e9 },
					    { 0 } };

	for (uint64_t n = 0; n < nr; n++) {
		fixture_snapshot(&snapshot, &run, n);
		traffic_fill(&snapshot, &run, paper_timing, programs);
		sampled_expose(&snapshot, &run);
		for (uint64_t i = 0; i < samples; i++)
			add_sample(n * samples + i, 1 + (2 * n >= nr));
		snapshot.samples.lost = n == 1 ? 7 : 0;
		snapshot.samples.loss_untold = n == 2 && is("full");
		if (recorder_add(recorder, &snapshot, err))
			return -1;
	}
	while (is("endless"))
		pause();
	return 0;
}

int main(int argc, char **argv)
{
	struct error err = { "usage: hotspots RUN SNAPSHOTS SAMPLES [VARIANT [FUNCTION]]", true };
	struct recorder *recorder = NULL;
	bool failed;

	variant = argc > 4 ? argv[4] : variant;
	function = argc > 5 ? argv[5] : function;
	fixture_run(&run, (struct fixture){ .cores = 2, .chas = 4, .seconds = 1 });
	run.started_ns = 1700000000000000000;
	if (is("none"))
		strcpy(run.sampling.missing, "the processor has no PEBS");
	else
		sampled_run(&run, !is("loads"));
	snapshot_init(&snapshot, &run);
	symbols = symbols_new();
	if (argc > 3)
		recorder = recorder_open(&run, argv[1], true,
					 is("endless") ? RECORDER_LIVE : RECORDER_WHOLE, &err);
	failed = !recorder || recorder_start(recorder, &err) ||
		 record(recorder, strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10), &err);
	if (failed && recorder)
		recorder_discard(recorder);
	failed = failed || recorder_close(recorder, 0, &err);
	if (failed)
		note("%s", err.text);
	symbols_free(symbols);
	snapshot_free(&snapshot);
	run_free(&run);
	return failed;
}
