// SPDX-License-Identifier: GPL-2.0
#include "model/compare/contender.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "model/audit.h"
#include "model/subjects.h"

struct intake {
	struct comparison *comparison;
	enum side side;
};

static struct observation sample_of(const struct counts *core, size_t run)
{
	struct stalls stalls = stalls_of(core);
	double seconds = span_seconds(&core->span);
	struct observation sample = {
		{
			[READING_ONE_PORT] = counts_quantity(core, Q_ONE_PORT_CYCLES),
			[READING_TWO_PORTS] = counts_quantity(core, Q_TWO_PORTS_CYCLES),
			[READING_SCOREBOARD] = counts_quantity(core, Q_STALLS_SCOREBOARD),
			[READING_LOADS] = stalls.loads,
			[READING_L1D_MISS] = stalls.l1d_miss,
			[READING_L2_MISS] = stalls.l2_miss,
			[READING_CYCLES] = stalls.cycles,
			[READING_INSTRUCTIONS] = stalls.instructions,
			[READING_SECONDS] =
				seconds > 0 ? value_measured(seconds) :
					      value_unavailable("the run has no elapsed time"),
		},
		run,
		core->run
	};

	for (enum stall_level level = 0; level < STALL_LEVELS; level++)
		sample.of[level] = stalls_at(&stalls, level);
	return sample;
}

static struct contender *contender_named(struct comparison *comparison, enum scope scope,
					 const char *name, struct job job)
{
	struct contender *c;

	for (size_t i = 0; i < comparison->nr_contenders; i++)
		if (!strcmp(comparison->contenders[i].name, name) &&
		    !job_compare(&comparison->contenders[i].job, &job, BY_WHOLE_JOB))
			return &comparison->contenders[i];
	c = APPEND(comparison->contenders, comparison->nr_contenders);
	*c = (struct contender){ .scope = scope, .job = job };
	snprintf(c->name, sizeof(c->name), "%s", name);
	return c;
}

static const char *why_unlike(const struct run *a, const struct run *b)
{
	if (g_strcmp0(run_counted_part(a), run_counted_part(b)) != 0)
		return "the counts are not alike; give perf the same modifiers, such as :u, in every run";
	if (!a->application && !run_fact(a, FACT_CPUS) != !run_fact(b, FACT_CPUS))
		return "the counts are not alike; give perf -C in every run, or in none";
	return NULL;
}

static void hold_against(struct observation *sample, const struct run *first)
{
	const char *unlike = why_unlike(sample->from, first);
	unsigned int caveats =
		runs_differ_in_processor(sample->from, first) ? CAVEAT_OTHER_PROCESSOR : 0;

	for (enum reading r = 0; r < READINGS; r++)
		sample->of[r] = !unlike || r == READING_SECONDS ?
					value_with_caveats(sample->of[r], caveats) :
					value_unavailable(unlike);
}

/* Processes of one name, and CPUs that were counted apart, add up within a run. */
static void add_sample(struct contender *c, enum side side, struct observation sample)
{
	struct observation *last =
		c->nr_samples[side] ? &c->samples[side][c->nr_samples[side] - 1] : NULL;

	if (c->nr_samples[SIDE_A])
		hold_against(&sample, c->samples[SIDE_A]->from);
	if (!last || last->run != sample.run) {
		*APPEND(c->samples[side], c->nr_samples[side]) = sample;
		return;
	}
	for (enum reading r = 0; r < READING_SECONDS; r++)
		last->of[r] = value_add(last->of[r], sample.of[r]);
}

static void take_subject(const struct subject *subject, void *context)
{
	const struct intake *intake = context;
	struct contender *c;

	if (!subject_is_watched(subject))
		return;
	c = contender_named(intake->comparison, subject->scope, subject->process ?: "",
			    subject->job);
	c->major |= !subject->minor;
	add_sample(c, intake->side,
		   sample_of(subject->counts, intake->comparison->nr_runs[intake->side]));
}

void comparison_add(struct comparison *comparison, enum side side, const struct run *run,
		    const struct snapshot *sum, enum by_job by)
{
	struct component cores = { CORE_STAGES, RANGE_ALL };
	struct selection all = {
		.paths = ALL_PATHS, .components = &cores, .nr_components = 1, .by_job = by
	};
	struct intake intake = { comparison, side };
	struct contender *total;
	struct audit audit FREED_BY(audit_end);

	contender_named(comparison, run->application ? SCOPE_APPLICATION : SCOPE_MACHINE, "",
			(struct job){ 0 });
	subjects_visit(
		audit_begin(&audit, &(struct analysis){ .run = run, .selection = &all }, sum), sum,
		take_subject, &intake);
	total = comparison->contenders;
	if (total->nr_samples[side] == comparison->nr_runs[side]) {
		struct counts none FREED_BY(counts_free) = counts_new(run);

		none.span = sum->span;
		add_sample(total, side, sample_of(&none, comparison->nr_runs[side]));
	}
	comparison->nr_runs[side]++;
}

struct comparison comparison_copy(const struct comparison *comparison)
{
	struct comparison copy = { .nr_runs = { comparison->nr_runs[SIDE_A],
						comparison->nr_runs[SIDE_B] } };

	for (size_t i = 0; i < comparison->nr_contenders; i++) {
		const struct contender *from = &comparison->contenders[i];
		struct contender *to = contender_named(&copy, from->scope, from->name, from->job);

		to->major = from->major;
		for (enum side side = 0; side < SIDES; side++)
			for (size_t s = 0; s < from->nr_samples[side]; s++)
				add_sample(to, side, from->samples[side][s]);
	}
	return copy;
}

void comparison_free(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_contenders; i++)
		for (enum side side = 0; side < SIDES; side++)
			free(comparison->contenders[i].samples[side]);
	free(comparison->contenders);
}

struct value contender_observed(const struct observation *sample, enum reading reading,
				bool per_instruction)
{
	return per_instruction ?
		       value_divide(sample->of[reading], sample->of[READING_INSTRUCTIONS]) :
		       sample->of[reading];
}

struct repeats contender_repeats(const struct contender *c, enum side side, enum reading reading,
				 bool per_instruction)
{
	struct repeats repeats = { 0 };

	for (size_t i = 0; i < c->nr_samples[side]; i++)
		repeats_add(&repeats,
			    contender_observed(&c->samples[side][i], reading, per_instruction));
	return repeats;
}

struct value contender_mean(const struct contender *c, enum side side, enum reading reading,
			    bool per_instruction)
{
	struct repeats repeats = contender_repeats(c, side, reading, per_instruction);

	return repeats_mean(&repeats);
}

/* As a share of the count; 0 if perf gave none. */
static double own_spread(const struct observation *sample, enum reading reading)
{
	const char *percent =
		reading == READING_CYCLES	? run_fact(sample->from, FACT_CYCLES_SPREAD) :
		reading == READING_INSTRUCTIONS ? run_fact(sample->from, FACT_INSTRUCTIONS_SPREAD) :
						  NULL;

	return percent ? g_ascii_strtod(percent, NULL) / 100 : 0;
}

struct value contender_spread(const struct contender *c, enum side side, enum reading reading,
			      bool per_instruction)
{
	struct repeats repeats = contender_repeats(c, side, reading, per_instruction);
	const struct observation *only = c->nr_samples[side] == 1 ? c->samples[side] : NULL;

	if (only && own_spread(only, reading) > 0)
		return value_times(
			repeats_mean(&repeats),
			hypot(own_spread(only, reading),
			      per_instruction ? own_spread(only, READING_INSTRUCTIONS) : 0));
	return repeats_deviation(&repeats);
}
