// SPDX-License-Identifier: GPL-2.0
#include "data/range/scatter.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* Where the turns were not logged: 4 ms at 2 GHz. It cancels out once there are two looks. */
#define USUAL_TURN 8e6
#define ENOUGH_FREEDOM 2.5

/* A size is stored as its logarithm, to 0.3%, and a correlation as its Fisher transform. */
#define STEPS_AN_OCTAVE 256
#define OCTAVES_UNDER_ONE 32
#define OCTAVES 96
#define CORRELATION_STEPS 10
#define CORRELATION_CODE_OF_0 63

void scatter_look(struct scatter *scatter, const struct group *group, const uint64_t *words,
		  double ipc, double turn)
{
	double clock = (double)words[0], turns = clock > turn ? clock / turn : 1, steps[RATES];
	double *product = scatter->products, trust = fmin(clock, scatter->last_clock);

	if (!words[0])
		return;
	for (size_t a = 0; a < RATE_FIRST_PLACE + group->size; a++) {
		double rate = a == RATE_INSTRUCTIONS ? ipc : (double)words[a] / clock;

		steps[a] = rate - scatter->last[a];
		scatter->last[a] = rate;
		for (size_t b = 0; b <= a; b++)
			*product++ += trust * steps[a] * steps[b];
	}
	if (trust > 0) {
		double weight = trust * (1 / turns + 1 / scatter->last_turns);

		scatter->weight += weight;
		scatter->weight_squares += weight * weight;
	}
	scatter->last_clock = clock;
	scatter->last_turns = turns;
	scatter->clock += clock;
	scatter->instructions += ipc * clock;
	scatter->turn_squares += clock * clock / turns;
}

static void merge_differences(struct scatter *sum, const struct scatter *scatter)
{
	for (size_t i = 0; scatter->weight > 0 && i < RATE_PAIRS; i++)
		sum->products[i] += scatter->products[i];
	sum->weight += scatter->weight;
	sum->weight_squares += scatter->weight_squares;
}

double scatter_covariance(const struct scatter *scatter, size_t a, size_t b)
{
	return scatter->weight > 0 ? scatter->products[rate_pair(a, b)] / scatter->weight : 0;
}

double scatter_freedom(const struct scatter *scatter)
{
	return scatter->weight > 0 ? scatter->weight * scatter->weight / scatter->weight_squares :
				     0;
}

double scatter_turn(const struct scatter *scatter, double otherwise)
{
	return scatter->clock > 0 ? scatter->turn_squares / scatter->clock : otherwise;
}

static uint64_t size_code(double size)
{
	return size > 0 ? (uint64_t)fmax(round((log2(size) + OCTAVES_UNDER_ONE) * STEPS_AN_OCTAVE),
					 0) :
			  0;
}

static double size_of_code(uint64_t code)
{
	return code ? exp2(fmin((double)code / STEPS_AN_OCTAVE, OCTAVES) - OCTAVES_UNDER_ONE) : 0;
}

static uint64_t correlation_code(double correlation)
{
	double steps = CORRELATION_STEPS * atanh(fmin(fabs(correlation), 1));

	return (uint64_t)(CORRELATION_CODE_OF_0 +
			  copysign(round(fmin(steps, CORRELATION_CODE_OF_0)), correlation));
}

size_t scatter_pack(const struct scatter *scatter, const struct group *group, uint64_t *codes)
{
	double deviations[RATES];
	size_t nr = 0;

	codes[nr++] = size_code(scatter_turn(scatter, 0));
	codes[nr++] = size_code(scatter->clock > 0 ? scatter->instructions / scatter->clock : 0);
	codes[nr++] = (uint64_t)round(scatter_freedom(scatter));
	for (size_t a = 0; codes[2] && a < RATE_FIRST_PLACE + group->size; a++) {
		deviations[a] = sqrt(scatter_covariance(scatter, a, a));
		for (size_t b = 0; b < a; b++) {
			double both = deviations[a] * deviations[b];

			codes[nr++] = correlation_code(
				both > 0 ? scatter_covariance(scatter, a, b) / both : 0);
		}
		codes[nr++] = size_code(deviations[a]);
	}
	return nr;
}

size_t scatter_nr_codes(const struct group *group, const uint64_t *codes)
{
	return SCATTER_HEAD_CODES + (codes[2] ? rate_pair(RATE_FIRST_PLACE + group->size, 0) : 0);
}

void scatter_unpack(struct scatter *scatter, const struct group *group, const uint64_t *codes)
{
	double turn = size_of_code(codes[0]), freedom = (double)codes[2], deviations[RATES];
	size_t rates = codes[2] ? RATE_FIRST_PLACE + group->size : 0;
	const uint64_t *pairs = codes + SCATTER_HEAD_CODES;

	*scatter = (struct scatter){ .clock = turn * (freedom + 1),
				     .weight = 2 * turn * freedom,
				     .weight_squares = 4 * turn * turn * freedom };
	scatter->instructions = scatter->clock * size_of_code(codes[1]);
	scatter->turn_squares = scatter->clock * turn;
	for (size_t a = 0; a < rates; a++) {
		deviations[a] = size_of_code(pairs[rate_pair(a, a)]);
		for (size_t b = 0; b <= a; b++) {
			double steps = (double)pairs[rate_pair(a, b)] - CORRELATION_CODE_OF_0;

			scatter->products[rate_pair(a, b)] =
				scatter->weight * deviations[a] * deviations[b] *
				(a == b ? 1 : tanh(steps / CORRELATION_STEPS));
		}
	}
}

struct process_scatter *scatters_find(const struct scatters *scatters, const struct task *task)
{
	for (size_t i = 0; i < scatters->nr; i++)
		if (scatters->list[i].task.pid == task->pid &&
		    !task_compare_process(&scatters->list[i].task, task))
			return &scatters->list[i];
	return NULL;
}

struct process_scatter *scatters_append(struct scatters *scatters, const struct layout *layout,
					const struct task *task)
{
	struct process_scatter *added = APPEND(scatters->list, scatters->nr);

	*added = (struct process_scatter){
		.task = { .born_ns = task->born_ns, .pid = task->pid, .flags = task->flags },
		.groups = xcalloc(layout->rotations[UNIT_CORE].nr_groups, sizeof(struct scatter))
	};
	return added;
}

void scatters_free(struct scatters *scatters)
{
	for (size_t i = 0; i < scatters->nr; i++)
		free(scatters->list[i].groups);
	free(scatters->list);
	*scatters = (struct scatters){ 0 };
}

double words_instructions(const struct layout *layout, const uint64_t *words)
{
	const struct group *pinned = layout->rotations[UNIT_CORE].groups;

	for (unsigned int i = 0; i < pinned->size; i++)
		if (pinned->events[i] != NO_EVENT &&
		    !strcmp(layout->events[pinned->events[i]].name, "INST_RETIRED.ANY"))
			return (double)words[1 + i];
	return 0;
}

void process_scatter_look(struct process_scatter *scatter, const struct layout *layout,
			  const uint64_t *words, const struct process_scatter *within)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];
	double cycles = (double)words[0], ipc = words_instructions(layout, words) / fmax(cycles, 1);

	if (within)
		ipc = within->instructions / fmax(within->cycles, 1);
	scatter->logged |= within && within->logged;
	scatter->cycles += cycles;
	scatter->instructions += cycles * ipc;
	for (size_t g = 1; g < core->nr_groups; g++) {
		const struct scatter *turns = within ? &within->groups[g] : &(struct scatter){ 0 };

		words += 1 + core->groups[g - 1].size;
		merge_differences(&scatter->groups[g], turns);
		/* A change of phase between snapshots would drown what the turns tell. */
		if (scatter_freedom(turns) >= ENOUGH_FREEDOM)
			scatter->groups[g].last_clock = 0;
		scatter_look(&scatter->groups[g], &core->groups[g], words,
			     turns->clock > 0 ? turns->instructions / turns->clock : ipc,
			     scatter_turn(turns, USUAL_TURN));
	}
}
