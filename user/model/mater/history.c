// SPDX-License-Identifier: GPL-2.0
#include "model/mater/history.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "model/audit.h"
#include "model/scene.h"

enum {
	FIRST_CAPACITY = 256,
	MISSED_SLOTS = 1 << 16,
	SERIES_PER_PROCESS = 2 + GAUGES
};

static float *rates_new(size_t capacity)
{
	float *rates = xreallocarray(NULL, capacity, sizeof(*rates));

	for (size_t i = 0; i < capacity; i++)
		rates[i] = NAN;
	return rates;
}

void history_init(struct history *history, const struct analysis *analysis)
{
	const struct layout *layout = &analysis->run->layout;

	*history = (struct history){
		.analysis = analysis,
		.capacity = FIRST_CAPACITY,
		.stride = 1,
		.edges_ns = xcalloc(FIRST_CAPACITY + 1, sizeof(uint64_t)),
		.absent = rates_new(FIRST_CAPACITY),
		.missed_until_ns = xcalloc(MISSED_SLOTS, sizeof(uint64_t)),
		.follows_cores = stages_chosen(analysis, CORE_STAGES) &&
				 layout->rotations[UNIT_CORE].nr_groups,
	};
	snapshot_init(&history->pending, analysis->run);
}

static void track_free(struct track *track)
{
	for (size_t s = 0; s < track->nr_series; s++)
		free(track->series[s].rates);
	free(track->series);
}

void history_free(struct history *history)
{
	for (size_t t = 0; t < history->nr_tracks; t++)
		track_free(&history->tracks[t]);
	free(history->tracks);
	free(history->edges_ns);
	free(history->absent);
	free(history->missed_until_ns);
	snapshot_free(&history->pending);
}

/* Makes room for as many points again: by growing, or else by averaging each two. */
static void make_room_in(float **rates, const uint64_t *edges_ns, size_t nr, bool grow)
{
	float *r = *rates = grow ? xreallocarray(*rates, 2 * nr, sizeof(**rates)) : *rates;

	for (size_t i = 0; !grow && i < nr / 2; i++) {
		float a = r[2 * i], b = r[2 * i + 1];
		const uint64_t *edge = edges_ns + 2 * i;
		float of_b = (float)(edge[2] - edge[1]) / (float)MAX(edge[2] - edge[0], 1);

		r[i] = isnan(a) ? b : isnan(b) ? a : a + (b - a) * of_b;
	}
	for (size_t i = grow ? nr : nr / 2; i < (grow ? 2 * nr : nr); i++)
		r[i] = NAN;
}

static void make_room(struct history *h)
{
	bool more_may_come = h->follows_cores && run_knows_processes(h->analysis->run);
	size_t to_come = SERIES_PER_PROCESS * (HISTORY_PROCESSES_MAX - h->nr_processes);
	size_t nr_series = h->nr_series + (more_may_come ? to_come : 0), nr = h->capacity;
	bool grow = 2 * nr <= HISTORY_POINTS_MAX && 2 * nr * nr_series <= HISTORY_RATES_MAX;

	make_room_in(&h->absent, h->edges_ns, nr, grow);
	for (struct track *track = h->tracks; track < h->tracks + h->nr_tracks; track++)
		for (size_t s = 0; s < track->nr_series; s++)
			make_room_in(&track->series[s].rates, h->edges_ns, nr, grow);
	if (grow) {
		h->capacity *= 2;
		h->edges_ns = xreallocarray(h->edges_ns, h->capacity + 1, sizeof(*h->edges_ns));
		return;
	}
	for (size_t i = 0; i <= nr / 2; i++)
		h->edges_ns[i] = h->edges_ns[2 * i];
	h->nr_points /= 2;
	h->stride *= 2;
	h->snapshots_per_point *= 2;
}

static bool is_track_of(const struct track *track, const struct subject *subject, enum unit unit)
{
	const struct subject *ours = &track->subject;

	return track->unit == unit && ours->scope == subject->scope &&
	       !process_id_compare(ours->id, subject->id) &&
	       !memcmp(&ours->cpus, &subject->cpus, sizeof(ours->cpus));
}

static struct track *track_find(struct history *h, const struct subject *subject, enum unit unit)
{
	for (size_t tried = 0; tried < h->nr_tracks; tried++) {
		h->cursor = (h->cursor + 1) % h->nr_tracks;
		if (is_track_of(&h->tracks[h->cursor], subject, unit))
			return &h->tracks[h->cursor];
	}
	return NULL;
}

/* Processes may share a slot. That only leaves more points missing. */
static uint64_t *missed_slot(const struct history *h, const struct subject *subject)
{
	return &h->missed_until_ns[noise_id((uint32_t)subject->id.pid, subject->id.born_ns) %
				   MISSED_SLOTS];
}

static void note_missed(struct history *h, const struct subject *subject, uint64_t until_ns)
{
	*missed_slot(h, subject) = until_ns;
}

/* Before it was followed a process was idle, unless there was no room to follow it. */
static void fill_past(const struct history *h, const struct subject *subject, float *rates)
{
	uint64_t missed_until_ns = *missed_slot(h, subject);

	for (size_t i = 0; i < h->nr_points; i++)
		rates[i] = h->edges_ns[i] < missed_until_ns ? NAN : h->absent[i];
}

/* A new process replaces one whose total so far is below the newcomer's in this point. */
static bool evict_for(struct history *h, const struct subject *subject)
{
	struct track *least = NULL;
	struct value count;

	for (struct track *track = h->tracks; track < h->tracks + h->nr_tracks; track++)
		if (track->subject.process && (!least || track->volume < least->volume))
			least = track;
	if (!least || !least->nr_series)
		return false;
	count = series_key_count(&least->series[0].key, subject->counts);
	if (!value_above(count, least->volume))
		return false;
	note_missed(h, &least->subject, h->point->span.end_ns);
	h->nr_series -= least->nr_series;
	h->nr_processes--;
	track_free(least);
	memmove(least, least + 1, (size_t)(h->tracks + --h->nr_tracks - least) * sizeof(*least));
	return true;
}

static struct track *track_new(struct history *h, const struct subject *subject, enum unit unit)
{
	struct series_keys keys;
	struct track *track;

	if (h->nr_series >= HISTORY_SERIES_MAX) {
		h->overflowed = true;
		return NULL;
	}
	if (subject->process && h->nr_processes == HISTORY_PROCESSES_MAX && !evict_for(h, subject))
		return NULL;
	keys = series_keys_choose(h->analysis, unit, subject->stages, subject->process);
	if (h->follows_gauges && unit == UNIT_CORE && keys.nr)
		series_keys_add_gauges(&keys);
	keys.nr = MIN(keys.nr, HISTORY_SERIES_MAX);
	track = APPEND(h->tracks, h->nr_tracks);
	*track = (struct track){ .subject = *subject, .unit = unit, .nr_series = keys.nr };
	track->series = xcalloc(keys.nr, sizeof(*track->series));
	for (size_t s = 0; s < keys.nr; s++) {
		track->series[s] = (struct series){ keys.list[s], rates_new(h->capacity),
						    value_unavailable("it was never counted") };
		if (subject->process && !keys.list[s].gauge)
			fill_past(h, subject, track->series[s].rates);
	}
	h->nr_series += keys.nr;
	h->nr_processes += !!subject->process;
	free(keys.list);
	return track;
}

/* It is made only for the points that need it, as it sums every CHA. */
const struct scene *history_scene(struct history *h)
{
	if (!h->scene) {
		h->scene = xcalloc(1, sizeof(*h->scene));
		scene_init(h->scene, h->audited, h->point);
	}
	return h->scene;
}

/* The latency and slowdown of a process that hardly ran are mostly chance. */
static struct value reading_of(struct history *h, const struct series_key *key,
			       const struct subject *subject)
{
	if (!key->gauge)
		return series_key_count(key, subject->counts);
	if (subject->minor)
		return value_unavailable("it hardly ran");
	return key->gauge->of(history_scene(h), subject);
}

static void record(struct history *h, const struct subject *subject, enum unit unit)
{
	struct track *track = track_find(h, subject, unit);
	double seconds = span_seconds(&subject->counts->span);

	if (!track)
		track = track_new(h, subject, unit);
	if (!track) {
		if (subject->process && subject_is_busy(subject))
			note_missed(h, subject, h->point->span.end_ns);
		return;
	}
	if (subject->process) { /* its name may have changed */
		snprintf(track->process, sizeof(track->process), "%s", subject->process);
		memcpy(track->subject.label, subject->label, sizeof(subject->label));
	}
	track->last_seen = h->nr_closed;
	for (struct series *s = track->series; s < track->series + track->nr_series; s++) {
		struct value count = reading_of(h, &s->key, subject);

		if (seconds <= 0)
			count = value_unavailable("the run has no elapsed time, and so no rates");
		if (!value_known(s->worst))
			s->worst = count;
		if (!value_known(count))
			continue;
		s->rates[h->nr_points] =
			(float)(value_number(count) / (s->key.gauge ? 1 : seconds));
		s->worst = value_from(0, s->worst, count);
		if (s == track->series)
			track->volume += value_number(count);
	}
}

static void record_subject(const struct subject *subject, void *history)
{
	if (subject->scope != SCOPE_REST)
		record(history, subject, UNIT_CORE);
}

static void record_site(const struct site *site, void *history)
{
	struct subject subject = { .cpus = site->boxes, .counts = site->counts };

	memcpy(subject.label, site->name, sizeof(site->name));
	record(history, &subject, site->unit);
}

static void record_absent(struct history *h, const struct snapshot *point)
{
	if (!point->core_span.end_ns || !point->nr_tasks)
		return;
	h->absent[h->nr_points] = 0;
	for (struct track *track = h->tracks; track < h->tracks + h->nr_tracks; track++)
		if (track->subject.process && track->last_seen != h->nr_closed)
			for (size_t s = 0; s < track->nr_series; s++)
				track->series[s].rates[h->nr_points] =
					track->series[s].key.gauge ? NAN : 0;
}

static void advance(struct history *h, uint64_t end_ns)
{
	h->edges_ns[++h->nr_points] = end_ns;
	if (h->nr_points == h->capacity)
		make_room(h);
}

static uint64_t last_length(const struct history *h)
{
	return h->nr_points ? h->edges_ns[h->nr_points] - h->edges_ns[h->nr_points - 1] : 0;
}

/* Lost snapshots leave missing points, so that a season keeps its step. */
static void skip_to(struct history *h, const struct span *span)
{
	if (!h->nr_points)
		h->edges_ns[0] = span->start_ns;
	for (;;) {
		uint64_t length = MAX(last_length(h), span->end_ns - span->start_ns);
		uint64_t reached = h->edges_ns[h->nr_points];

		if (!length || reached + length / 2 >= span->start_ns)
			return;
		advance(h, MIN(reached + length, span->start_ns));
	}
}

static void close_point(struct history *h, const struct snapshot *point)
{
	const struct layout *layout = &h->analysis->run->layout;
	struct selection everyone = *h->analysis->selection;
	struct analysis plain = *h->analysis;
	const struct analysis *analysis;
	struct audit audit FREED_BY(audit_end);

	everyone.all_busy = true;
	plain.selection = &everyone;
	plain.options.explain = false;
	analysis = audit_begin(&audit, &plain, point);
	h->audited = analysis;
	h->point = point;
	if (!h->snapshots_per_point)
		h->snapshots_per_point = MAX(h->nr_pending, 1);
	skip_to(h, &point->span);
	h->nr_closed++;
	if (h->follows_cores)
		subjects_visit(analysis, point, record_subject, h);
	record_absent(h, point);
	for (enum unit unit = 0; unit < UNIT_CORE; unit++)
		if (layout->rotations[unit].nr_groups)
			sites_visit(analysis, point, unit, record_site, h);
	if (h->on_point)
		h->on_point(h);
	if (h->scene)
		scene_free(h->scene);
	free(g_steal_pointer(&h->scene));
	h->nr_pending = h->nr_pending_spans = 0;
	advance(h, MAX(point->span.end_ns, h->edges_ns[h->nr_points]));
}

void history_add(struct history *h, const struct snapshot *snapshot)
{
	const struct run *run = h->analysis->run;
	uint64_t overdue = 2 * h->stride * MAX(run->layout.snapshots_per_core_span, 1);
	bool first = !h->nr_pending && !h->part_ns, full = false;

	h->nr_snapshots++;
	h->part_ns += snapshot->span.end_ns - snapshot->span.start_ns;
	if (!h->joins_parts || h->part_ns >= layout_snapshot_ns(&run->layout) / 100 * 99) {
		h->part_ns = 0;
		h->nr_pending++;
		/* Core counts close at their own pace, which the other series then keep too. */
		h->nr_pending_spans += !h->follows_cores || snapshot->core_span.end_ns;
		full = h->nr_pending_spans >= h->stride || h->nr_pending >= overdue;
	}
	if (full && first) {
		close_point(h, snapshot);
		return;
	}
	if (first)
		snapshot_clear(&h->pending, run);
	snapshot_add(&h->pending, snapshot, run);
	if (full)
		close_point(h, &h->pending);
}

struct stretch history_stretch(const struct history *h, const struct series *series, size_t first,
			       size_t end)
{
	double sum = 0, known_ns = 0, all_ns = (double)(h->edges_ns[end] - h->edges_ns[first]);

	for (size_t i = first; i < end; i++) {
		double ns = (double)(h->edges_ns[i + 1] - h->edges_ns[i]);

		if (isnan(series->rates[i]))
			continue;
		sum += series->rates[i] * ns;
		known_ns += ns;
	}
	return known_ns ? (struct stretch){ sum / known_ns, known_ns / all_ns } :
			  (struct stretch){ NAN, 0 };
}

void history_finish(struct history *h)
{
	uint64_t length;

	if (h->nr_pending || h->part_ns)
		close_point(h, &h->pending);
	/* The last point is dropped if it is under half as long as the one before: it is noisy. */
	length = last_length(h);
	if (h->nr_points > 2) {
		h->nr_points--;
		h->nr_points += 2 * length >= last_length(h);
	}
	for (struct track *track = h->tracks; track < h->tracks + h->nr_tracks; track++) {
		track->subject.counts = NULL;
		if (track->subject.process)
			track->subject.process = track->process;
	}
}
