// SPDX-License-Identifier: GPL-2.0
/*
 * Simulated programs, whose true counts are known, on counters that take turns. Ranges must hold
 * the truth, and not be much wider than the errors. COVERAGE_DETAILS=1 prints every figure.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/fixture.h"

#include "data/counts.h"
#include "data/range/turns.h"
#include "store/chunk.h"

#define STEP_CYCLES 4e6 /* 2 ms */
#define HOLDS_LEAST 0.9
#define WIDER_MOST 5

enum {
	STEPS_A_SECOND = 500,
	STEPS_A_TICK = 2,
	TURNS_LOGGED = 256,
	TRIALS = 200
};

enum counted {
	CXL_READS,
	STALLS,
	DRAM_READS,
	PREFETCHES,
	L2_HITS,
	RARE,
	COUNTED,
	INSTRUCTIONS = COUNTED,
	EVENTS
};

static const char *const names[EVENTS] = { "cxl reads", "stalls", "dram reads",	     "prefetches",
					   "l2 hits",	"rare",	  "INST_RETIRED.ANY" };

/* A program's rates in a cycle. */
static const double behaviours[][EVENTS] = {
	{ 1.2e-3, 0.9, 1e-6, 2e-5, 1e-4, 1e-7, 0.01 }, /* a chase on CXL */
	{ 0, 0.7, 4e-3, 6e-5, 3e-4, 2e-7, 0.03 }, /* and on DRAM */
	{ 2e-3, 0.3, 1e-5, 2e-2, 1e-2, 1e-6, 0.4 }, /* a stream from CXL */
	{ 1e-6, 0.01, 1e-5, 1e-5, 2e-2, 1e-8, 2.2 }, /* computing */
};

enum program {
	STEADY,
	PHASED,
	THROTTLED,
	SHORT_LIVED,
	PROGRAMS
};

enum rotator {
	LOGGED, /* at random and by weight, with the CXL reads in every turn */
	UNLOGGED, /* the same, as the service stores it */
	LINUX /* in a fixed order, as release 0.1.0 had it */
};

struct trial {
	uint64_t seed;
	enum program program;
	enum rotator rotator;
	struct run run;
	struct snapshot snapshot, sum;
	double truth[EVENTS];
	size_t first_behaviour, nr_phases;
	unsigned int step, phase, phase_left, phase_steps, life_steps;
	bool periodic;
	size_t round[128], round_left, group, turn_left, nr_rounds;
	struct turn turns[TURNS_LOGGED];
	size_t nr_turns;
	bool turn_is_open;
};

/* Errors are in shares of the most that a program could have counted. */
struct score {
	double nr, held, error, reach;
};

static double uniform(uint64_t *seed)
{
	return (double)(fixture_random(seed) % 1000000) / 1e6;
}

static double normal(uint64_t *seed)
{
	return 2 * (uniform(seed) + uniform(seed) + uniform(seed) - 1.5);
}

static uint64_t poisson(uint64_t *seed, double mean)
{
	double left = uniform(seed);
	uint64_t count = 0;

	if (mean > 10)
		return (uint64_t)fmax(mean + sqrt(mean) * normal(seed) + 0.5, 0);
	while (left > exp(-mean)) {
		left *= uniform(seed);
		count++;
	}
	return count;
}

/* The stalls have the second group, the DRAM reads the third, and so on; the rest count nothing. */
static unsigned int weight_of(size_t group)
{
	static const unsigned int weights[] = { 0, 14, 14, 6, 2 };

	return group < ARRAY_SIZE(weights) ? weights[group] : 1;
}

static void lay_out(struct run *run, enum rotator rotator)
{
	struct rotation *core = &run->layout.rotations[UNIT_CORE];

	for (size_t e = 0; e < EVENTS; e++) {
		struct event event = { .unit = UNIT_CORE };

		g_strlcpy(event.name, names[e], sizeof(event.name));
		layout_add_event(&run->layout, &event);
	}
	core->nr_groups = rotator == LINUX ? 18 : 32;
	core->groups = xcalloc(core->nr_groups, sizeof(*core->groups));
	core->groups[0] = (struct group){ .size = 1, .events = { INSTRUCTIONS } };
	for (size_t g = 1; g < core->nr_groups; g++) {
		struct group *group = &core->groups[g];

		if (rotator != LINUX || g == 1)
			group->events[group->size++] = CXL_READS;
		if (g > 1 && g <= COUNTED)
			group->events[group->size++] = (int)g - 1;
	}
	layout_finish(&run->layout, &run->topology);
}

static void shuffle_round(struct trial *t)
{
	for (size_t g = 1; g < t->run.layout.rotations[UNIT_CORE].nr_groups; g++) {
		for (unsigned int i = 0; i < (t->nr_rounds ? weight_of(g) : 1); i++) {
			size_t at = fixture_random(&t->seed) % ++t->round_left;

			t->round[t->round_left - 1] = t->round[at];
			t->round[at] = g;
		}
	}
	t->nr_rounds++;
}

/* A snapshot opens with an even round of short turns. Later ones grow with the run's age. */
static void next_turn(struct trial *t)
{
	t->turn_is_open = false;
	t->turn_left = STEPS_A_TICK;
	if (t->rotator == LINUX) {
		t->group = 1 + t->group % (t->run.layout.rotations[UNIT_CORE].nr_groups - 1);
		return;
	}
	if (!t->round_left)
		shuffle_round(t);
	t->group = t->round[--t->round_left];
	if (t->nr_rounds > 1)
		t->turn_left *= MIN(1 + 2 * t->step / STEPS_A_SECOND, 4);
}

static void next_phase(struct trial *t)
{
	t->phase = (t->phase + 1) % t->nr_phases;
	t->phase_left = t->phase_steps;
	if (!t->periodic)
		t->phase_left = 1 + (unsigned int)(t->phase_steps * (0.5 + uniform(&t->seed)));
}

static uint64_t *words_of_group(const struct trial *t)
{
	uint64_t *words = snapshot_task_words(&t->snapshot, &t->run, t->snapshot.nr_tasks - 1);

	for (size_t g = 0; g < t->group; g++)
		words += 1 + t->run.layout.rotations[UNIT_CORE].groups[g].size;
	return words;
}

static void run_a_step(struct trial *t)
{
	const struct group *group = &t->run.layout.rotations[UNIT_CORE].groups[t->group];
	struct task task = { .pid = 100 + (int)(t->step / t->life_steps), .flags = TASK_WATCHED };
	const double *rates = behaviours[(t->first_behaviour + t->phase) % ARRAY_SIZE(behaviours)];
	double pace = 1 + 0.03 * normal(&t->seed);
	uint64_t counts[EVENTS], *pinned, *words;
	struct turn *turn, unlogged = { 0 };

	if (!t->snapshot.nr_tasks || t->snapshot.tasks[t->snapshot.nr_tasks - 1].pid != task.pid) {
		snapshot_add_task(&t->snapshot, &t->run, &task);
		t->turn_is_open = false;
	}
	if (!t->turn_is_open && t->nr_turns++ < TURNS_LOGGED)
		t->turns[t->nr_turns - 1] =
			(struct turn){ .task = t->snapshot.nr_tasks - 1, .group = t->group };
	t->turn_is_open = true;
	turn = t->nr_turns <= TURNS_LOGGED ? &t->turns[t->nr_turns - 1] : &unlogged;
	for (size_t e = 0; e < EVENTS; e++) {
		counts[e] = poisson(&t->seed,
				    STEP_CYCLES * rates[e] * pace * (1 + 0.02 * normal(&t->seed)));
		t->truth[e] += (double)counts[e];
	}
	pinned = snapshot_task_words(&t->snapshot, &t->run, t->snapshot.nr_tasks - 1);
	words = words_of_group(t);
	pinned[0] += STEP_CYCLES;
	pinned[1] += counts[INSTRUCTIONS];
	turn->cycles += STEP_CYCLES;
	turn->instructions += counts[INSTRUCTIONS];
	for (unsigned int i = 0; i <= group->size; i++) {
		uint64_t count = i ? counts[group->events[i - 1]] : (uint64_t)STEP_CYCLES;

		words[i] += count;
		turn->words[i] += count;
	}
	if (!--t->phase_left)
		next_phase(t);
}

/* The sum is of what a recording gives back. */
static void close_snapshot(struct trial *t, unsigned int steps)
{
	uint64_t step_ns = 1000000000 / STEPS_A_SECOND;
	struct chunk_encoder encoder;
	struct chunk_decoder decoder;
	struct bytes content = { 0 };

	t->snapshot.span = t->snapshot.core_span =
		(struct span){ (t->step - steps) * step_ns, t->step * step_ns, steps * step_ns };
	if (t->rotator == LOGGED)
		snapshot_digest_turns(&t->snapshot, &t->run, t->turns,
				      MIN(t->nr_turns, TURNS_LOGGED));
	chunk_encoder_init(&encoder, &t->run);
	chunk_decoder_init(&decoder, &t->run);
	chunk_encode(&encoder, &t->snapshot);
	chunk_encoder_take(&encoder, &content);
	assert_true(chunk_decoder_begin(
		&decoder, (struct cursor){ content.data, .end = content.data + content.size }));
	assert_int_equal(chunk_decode(&decoder), 1);
	assert_int_equal(decoder.snapshot.scatters.nr, t->snapshot.scatters.nr);
	snapshot_add(&t->sum, &decoder.snapshot, &t->run);
	chunk_encoder_free(&encoder);
	chunk_decoder_free(&decoder);
	bytes_free(&content);
	snapshot_clear(&t->snapshot, &t->run);
	t->nr_turns = t->nr_rounds = t->round_left = 0;
	t->turn_is_open = false;
}

/* Gives the run's steps. Phases last from 4 ms to 1 s, and children from 10 to 100 ms. */
static unsigned int choose_program(struct trial *t)
{
	bool coin = fixture_random(&t->seed) % 2;
	unsigned int seconds = (t->rotator == LOGGED ? 1 : 3) + 2 * (fixture_random(&t->seed) % 2);

	t->first_behaviour = fixture_random(&t->seed) % ARRAY_SIZE(behaviours);
	t->nr_phases = 2 + fixture_random(&t->seed) % 2;
	if (t->program == STEADY || (t->program == THROTTLED && coin))
		t->nr_phases = 1;
	t->phase_steps = (unsigned int)(2 * pow(250, uniform(&t->seed)));
	t->periodic = t->rotator != LINUX && fixture_random(&t->seed) % 2;
	t->life_steps = UINT_MAX;
	if (t->program == SHORT_LIVED) {
		t->phase_steps = 2 + fixture_random(&t->seed) % 25;
		if (coin && t->rotator == LOGGED)
			return 3 * STEPS_A_SECOND / 10;
		t->life_steps = 2 * t->phase_steps + 1;
	}
	return seconds * STEPS_A_SECOND;
}

static void score_figure(struct score *score, struct value value, double truth, double size)
{
	assert_true(value_known(value));
	if (value.status == STATUS_MEASURED)
		return;
	assert_true(value.ranged);
	assert_true(0 <= value.low && value.low <= value.number && value.number <= value.high);
	score->nr++;
	score->held += value.low <= truth && truth <= value.high;
	score->error += fabs(value.number - truth) / size;
	score->reach += (value.high - value.low) / 2 / size;
}

static double top_rate(size_t event)
{
	double top = 0;

	for (size_t b = 0; b < ARRAY_SIZE(behaviours); b++)
		top = fmax(top, behaviours[b][event]);
	return top;
}

/* A brief program keeps its figures in a run that others make long. */
static void go_on_without_it(struct trial *t)
{
	struct task neighbour = { .pid = 7 };
	uint64_t from_ns = t->sum.span.end_ns, length_ns = 100000000000;

	*snapshot_add_task(&t->snapshot, &t->run, &neighbour) = 2 * length_ns;
	t->snapshot.span = t->snapshot.core_span =
		(struct span){ from_ns, from_ns + length_ns, length_ns };
	snapshot_add(&t->sum, &t->snapshot, &t->run);
}

static void run_trial(struct score scores[COUNTED], enum program program, enum rotator rotator,
		      uint64_t seed)
{
	g_autofree struct trial *t = xcalloc(1, sizeof(*t));
	struct processes processes;
	struct counts counts;
	unsigned int steps;

	*t = (struct trial){ seed, program, .rotator = rotator };
	lay_out(&t->run, rotator);
	snapshot_init(&t->snapshot, &t->run);
	snapshot_init(&t->sum, &t->run);
	steps = choose_program(t);
	next_phase(t);
	while (t->step < steps) {
		/* A throttled program has 30 ms of each 100. Only Linux gives turns meanwhile. */
		bool runs = program != THROTTLED || t->step % 50 < 15;

		if ((runs || rotator == LINUX) && !t->turn_left--) {
			next_turn(t);
			t->turn_left--;
		}
		if (runs)
			run_a_step(t);
		if (++t->step % STEPS_A_SECOND == 0 || t->step == steps)
			close_snapshot(t, MIN(steps, STEPS_A_SECOND));
	}
	if (steps < STEPS_A_SECOND)
		go_on_without_it(t);
	counts_init(&counts, &t->run);
	processes_sum_counted(&processes, &t->sum, &t->run);
	counts_of_processes(&counts, &processes, 0, processes.nr_watched);
	for (size_t e = 0; e < COUNTED; e++)
		score_figure(&scores[e], counts.values[e], t->truth[e],
			     top_rate(e) * processes_cycles(&processes, 0, processes.nr_watched));
	counts_free(&counts);
	processes_free(&processes);
	snapshot_free(&t->snapshot);
	snapshot_free(&t->sum);
	run_free(&t->run);
}

static void show(const char *what, const struct score *score)
{
	print_message(
		"%-12s %4.0f figures: %5.1f%% hold; error %6.2f%%, reach %6.2f%%: %.1f times\n",
		what, score->nr, 100 * score->held / score->nr, 100 * score->error / score->nr,
		100 * score->reach / score->nr, score->reach / score->error);
}

static bool is_good(const struct score *score)
{
	return score->held >= HOLDS_LEAST * score->nr && score->reach <= WIDER_MOST * score->error;
}

static void try_programs(enum rotator rotator)
{
	static const char *const programs[] = { "steady", "phased", "throttled", "short-lived" };
	bool good = true;

	for (enum program program = 0; program < PROGRAMS; program++) {
		struct score scores[COUNTED] = { 0 }, all = { 0 };

		for (uint64_t i = 0; i < TRIALS; i++)
			run_trial(scores, program, rotator, 1000ULL * program + i);
		for (size_t e = 0; e < COUNTED; e++) {
			if (e != RARE)
				all = (struct score){ all.nr + scores[e].nr,
						      all.held + scores[e].held,
						      all.error + scores[e].error,
						      all.reach + scores[e].reach };
			if (getenv("COVERAGE_DETAILS") && scores[e].nr > 0)
				show(names[e], &scores[e]);
		}
		show(programs[program], &all);
		/* A rare event's range must allow for a phase full of it, so it may be wide. */
		good &= is_good(&all) && scores[RARE].held >= HOLDS_LEAST * scores[RARE].nr;
	}
	assert_true(good);
}

static void with_a_log_of_turns(void **state)
{
	(void)state;
	try_programs(LOGGED);
}

static void without_the_log(void **state)
{
	(void)state;
	try_programs(UNLOGGED);
}

static void in_the_fixed_order_of_linux(void **state)
{
	(void)state;
	try_programs(LINUX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(with_a_log_of_turns),
		cmocka_unit_test(without_the_log),
		cmocka_unit_test(in_the_fixed_order_of_linux),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
