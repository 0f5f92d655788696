// SPDX-License-Identifier: GPL-2.0
#include "import/fill.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "data/prescaled.h"
#include "import/layout.h"

#define CHANGED "the file changed while it was read"

/* A run on its way into snapshots. */
struct filler {
	struct perf_survey *survey;
	const struct run *run;
	size_t nr_rows, nr_places; /* when it was surveyed */
	size_t *offsets; /* of each event's group, in a box's or a task's words */
	bool *is_cpu; /* for each place; see find_cpus() */
	struct snapshot snapshot;
	uint64_t number, start_ns; /* of the interval that is being read, in the file's time */
	uint64_t lag_ns; /* of the run's time behind the file's, which pauses are cut out of */
	uint64_t left_out_ns;
	bool untimed;
	struct {
		double enabled_ns; /* of the timing's gauge */
		bool counted, paused, switched;
	} seen; /* in that interval */
	snapshot_taker *take;
	void *context;
	struct error *err;
	bool take_failed;
};

/* Without intervals, a run is one snapshot, which ends at the elapsed time, or at 0. */
static uint64_t end_ns(const struct perf_survey *survey)
{
	if (survey->time_ns)
		return survey->time_ns;
	return survey->about.elapsed_ns ? survey->about.elapsed_ns : survey->duration_ns;
}

static uint64_t length_ns(const struct filler *f)
{
	return !f->untimed ? end_ns(f->survey) - f->start_ns : PRESCALED_UNTIMED_NS;
}

/* Where a snapshot keeps an event's counts for one of perf's places, or NULL if nowhere. */
static uint64_t *cell_words(struct filler *f, const struct perf_row *row, size_t p, int event)
{
	const struct perf_place *place = &f->survey->places[p];
	size_t box;

	if (row->event.unit == UNIT_CORE)
		return snapshot_task_words(&f->snapshot, f->run, p) + f->offsets[event];
	if (perf_survey_only_lists(f->survey, row, p))
		return NULL;
	box = perf_layout_box(f->run, row, place);
	if (box == f->run->topology.nr_boxes)
		return NULL;
	return f->snapshot.words + f->run->layout.seats[box].offset + f->offsets[event];
}

/* Its counter was never enabled, as opposed to enabled and never given a turn. */
static bool is_idle(const struct perf_line *line)
{
	return line->state == PERF_NOT_COUNTED && line->share >= 1;
}

static void add_count(const struct filler *f, uint64_t *words, const struct perf_line *line,
		      uint64_t count)
{
	uint64_t ns = length_ns(f);
	uint64_t ran = line->share < 1 ? (uint64_t)(line->share * (double)ns) : ns;

	if (!words)
		return;
	if (is_idle(line)) {
		words[PRESCALED_IDLE] = ns;
		return;
	}
	/* A socket's dies, or an event's modes, add up. The sum is known only as well as each part. */
	if (line->state != PERF_COUNTED || words[PRESCALED_MISSED]) {
		memset(words, 0, PRESCALED_WORDS * sizeof(*words));
		words[PRESCALED_MISSED] = ns;
		return;
	}
	words[PRESCALED_COUNT] += count;
	words[PRESCALED_RAN] = words[PRESCALED_COUNTED] ? MIN(words[PRESCALED_RAN], ran) : ran;
	words[PRESCALED_COUNTED] = ns;
	words[PRESCALED_ENABLED] += (uint64_t)perf_enabled_ns(line);
}

static uint64_t as_word(const struct filler *f, int event, struct perf_number count)
{
	perf_shift(&count.digits, f->run->layout.events[event].decimals - count.decimals);
	return count.digits;
}

static void add_line(struct filler *f, const struct perf_row *row, size_t place,
		     const struct perf_line *line, struct perf_number count)
{
	const int events[] = { row->index, row->alias_index };

	for (size_t i = 0; i < ARRAY_SIZE(events) && events[i] != NO_EVENT; i++) {
		uint64_t *words = cell_words(f, row, place, events[i]);

		add_count(f, words, line, as_word(f, events[i], count));
		if (is_idle(line) && row->event.unit == UNIT_CORE && row->cells[place].counted)
			words[PRESCALED_ENABLED] += PRESCALED_ASLEEP;
	}
}

static bool has_lines(const struct perf_row *row, size_t place)
{
	return place < row->nr_cells && row->cells[place].interval;
}

/* Unlike, say, a socket's energy, which perf reads on one CPU for all. */
static bool is_on_every_cpu(const struct perf_row *row)
{
	return row->event.unit == UNIT_CORE && *row->event.alias && !row->event.software &&
	       !row->event.small_core && !perf_row_is_timer(row);
}

/* For each place, whether it is a CPU or the like, and has some event that is on every CPU. */
static bool *find_cpus(const struct perf_survey *survey)
{
	bool *cpus = xcalloc(survey->nr_places, sizeof(*cpus));

	for_each_row(row, survey)
		for (size_t p = 0; is_on_every_cpu(row) && p < row->nr_cells; p++)
			cpus[p] |= has_lines(row, p) && *survey->places[p].label != 'T';
	return cpus;
}

/* A line that other intervals or CPUs have and this one lacks was lost; but perf omits idle threads. */
static void mark_missing(struct filler *f, bool all)
{
	const struct perf_survey *survey = f->survey;
	static const struct perf_line missing = { .state = PERF_NOT_SUPPORTED },
				      asleep = { .state = PERF_NOT_COUNTED, .share = 1 };

	for (const struct perf_row *row = survey->rows; row < survey->rows + f->nr_rows; row++) {
		bool everywhere = is_on_every_cpu(row);

		for (size_t p = 0; p < (everywhere ? f->nr_places : row->nr_cells); p++) {
			bool thread = *survey->places[p].label == 'T';

			if (has_lines(row, p) ? all || row->cells[p].interval != survey->interval :
						everywhere && f->is_cpu[p])
				add_line(f, row, p, thread && !all ? &asleep : &missing,
					 (struct perf_number){ 0 });
		}
	}
}

static void begin_snapshot(struct filler *f)
{
	snapshot_clear(&f->snapshot, f->run);
	for (size_t p = 0; f->run->layout.rotations[UNIT_CORE].nr_groups && p < f->nr_places; p++) {
		struct task task = perf_layout_task(f->survey, p);

		snapshot_add_task(&f->snapshot, f->run, &task);
	}
}

/* The words were filled in for the length that the file states. */
static void shorten(uint64_t *words, size_t nr, double factor)
{
	for (size_t i = 0; factor < 1 && i < nr; i++)
		if (i % PRESCALED_WORDS != PRESCALED_COUNT &&
		    i % PRESCALED_WORDS != PRESCALED_ENABLED)
			words[i] = (uint64_t)ceil((double)words[i] * factor);
}

static int hand_on(struct filler *f, uint64_t length)
{
	struct snapshot *snapshot = &f->snapshot;
	uint64_t end = end_ns(f->survey) - f->lag_ns;
	double factor = (double)length / (double)length_ns(f);

	snapshot->number = f->number++;
	if (!f->untimed)
		snapshot->span = (struct span){ end - length, end, length };
	if (snapshot->nr_tasks)
		snapshot->core_span = snapshot->span;
	shorten(snapshot->words, f->run->layout.nr_words, factor);
	for (size_t t = 0; t < snapshot->nr_tasks; t++) {
		uint64_t *words = snapshot_task_words(snapshot, f->run, t);

		*words = length;
		shorten(words + 1, f->run->layout.rotations[UNIT_CORE].nr_words - 1, factor);
	}
	return f->take(snapshot, f->context, f->err);
}

static int end_snapshot(struct filler *f)
{
	const struct perf_survey *survey = f->survey;
	uint64_t stated = length_ns(f), length = stated;
	bool in_doubt;

	if (f->seen.paused && !f->seen.counted && survey->timing.nr)
		length = 0;
	else if (survey->time_ns && !f->untimed)
		length = perf_timing_length(&survey->timing, stated, f->seen.enabled_ns, !f->number,
					    f->seen.switched && f->seen.counted);
	in_doubt = length == PERF_IN_DOUBT;
	if (in_doubt) {
		begin_snapshot(f);
		length = stated;
	}
	mark_missing(f, in_doubt);
	f->left_out_ns += in_doubt ? stated : stated - length;
	f->lag_ns += f->number ? stated - length : 0;
	f->take_failed = length && hand_on(f, length);
	f->start_ns = end_ns(survey);
	memset(&f->seen, 0, sizeof(f->seen));
	begin_snapshot(f);
	return f->take_failed ? -1 : 0;
}

static void watch_time(struct filler *f, const struct perf_line *line, size_t row, size_t place)
{
	const struct perf_gauge *gauge = &f->survey->timing.gauge;

	if (row == gauge->row && place == gauge->place)
		f->seen.enabled_ns = perf_gauge_ns(line);
	f->seen.switched = line->switched;
	f->seen.counted |= line->state == PERF_COUNTED && !perf_row_is_timer(&f->survey->rows[row]);
	/* A program may sleep, but a box or a whole machine is idle only when it is not counted. */
	f->seen.paused |= is_idle(line) && (line->paused || gauge->steady || !f->run->application);
}

static const char *fill(const struct perf_line *line, struct perf_number count, void *context)
{
	struct filler *f = context;
	struct perf_survey *survey = f->survey;
	size_t row, place;

	if (survey->time_ns && line->time_ns != survey->time_ns && end_snapshot(f))
		return "it could not be stored";
	if (perf_survey_locate(survey, line, &row, &place) || row >= f->nr_rows ||
	    place >= f->nr_places || count.decimals > survey->rows[row].decimals)
		return CHANGED;
	watch_time(f, line, row, place);
	add_line(f, &survey->rows[row], place, line, count);
	return NULL;
}

static size_t *group_offsets(const struct layout *layout)
{
	size_t *offsets = xcalloc(layout->nr_events, sizeof(*offsets));

	for (const struct rotation *r = layout->rotations; r < layout->rotations + UNITS; r++)
		for (size_t g = 0, at = 0; g < r->nr_groups; at += 1 + r->groups[g++].size)
			if (r->groups[g].size)
				offsets[r->groups[g].events[0]] = at;
	return offsets;
}

int perf_fill(struct perf_scanner scanner, struct perf_survey *survey, struct run *run,
	      snapshot_taker *take, void *context, struct error *err)
{
	struct error unread;
	struct perf_about about;
	struct filler f = { .survey = survey,
			    .run = run,
			    .nr_rows = survey->nr_rows,
			    .nr_places = survey->nr_places,
			    .offsets = group_offsets(&run->layout),
			    .is_cpu = find_cpus(survey),
			    .take = take,
			    .context = context,
			    .err = err };
	bool one_span = survey->interval == 1;
	int ret;

	f.untimed = !end_ns(survey);
	if (!f.untimed && one_span &&
	    ((survey->about.switched && !survey->time_ns) ||
	     !perf_timing_fills(&survey->timing, end_ns(survey)))) {
		run_set_fact(
			run, FACT_TIMES,
			"the counters were off for a part of the elapsed time; -I would tell which");
		f.untimed = true;
	}
	scanner.strands = NULL;
	survey->interval++;
	survey->time_ns = 0;
	snapshot_init(&f.snapshot, run);
	begin_snapshot(&f);
	ret = perf_scan_run(&scanner, &about, fill, &f, &unread);
	if (!ret)
		ret = end_snapshot(&f);
	else if (!f.take_failed)
		*err = unread;
	if (f.left_out_ns)
		run_set_fact(
			run, FACT_TIMES,
			"%.3f s are left out, as lines were removed, perf was held up or its counters were paused",
			(double)f.left_out_ns / 1e9);
	if (f.lag_ns)
		run_set_fact(run, FACT_OFF_THE_CLOCK, "%.3f s", (double)f.lag_ns / 1e9);
	free(about.target);
	free(f.offsets);
	free(f.is_cpu);
	snapshot_free(&f.snapshot);
	return ret;
}
