// SPDX-License-Identifier: GPL-2.0
/* PFMaterializer: how rates change over a run, and which change together. */
#include "model/mater/mater.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "model/analy/culprit.h"
#include "model/mater/statistics.h"

#define CORRELATED_MIN 0.5
/* A process with less of the busiest one's traffic is in no pair. */
#define PAIRED_SHARE_MIN 0.01

enum {
	VERDICTS_MAX = 4096,
	TRACKS_SHOWN = 4,
	PAIRS_SHOWN = 6,
	RAW_CORRELATED_MAX = 12
};

static const struct table pair_table = { "Correlation (Pearson's r)", NULL };

static void take_verdict(struct history *history)
{
	const struct snapshot *point = history->point;
	struct mater *mater = container_of(history, struct mater, history);
	struct verdict *verdict;
	struct culprit culprit;

	if ((history->nr_closed - 1) % mater->verdict_stride)
		return;
	if (mater->nr_verdicts == VERDICTS_MAX) {
		for (size_t i = 0; i < VERDICTS_MAX / 2; i++)
			mater->verdicts[i] = mater->verdicts[2 * i];
		mater->nr_verdicts /= 2;
		mater->verdict_stride *= 2;
	}
	culprit = culprit_find(history_scene(history));
	verdict = &mater->verdicts[mater->nr_verdicts++];
	*verdict = (struct verdict){ (point->span.start_ns + point->span.end_ns) / 2, NO_COMPONENT,
				     culprit.path, culprit.excess, culprit.node };
	if (value_known(culprit.excess))
		verdict->component = culprit.component;
}

struct pair {
	const struct track *tracks[2];
	const struct series *series[2];
	double levels, changes;
};

static void correlate(const struct history *history, struct pair **pairs, size_t *nr,
		      struct pair pair)
{
	const float *a = pair.series[0]->rates, *b = pair.series[1]->rates;

	pair.levels = correlation(a, b, history->nr_points, 0);
	pair.changes = correlation(a, b, history->nr_points, 1);
	*APPEND(*pairs, *nr) = pair;
}

/* The busiest pairs come first, since a nearly idle process may correlate by chance. */
static int by_weight(const void *left, const void *right)
{
	const struct pair *pairs[] = { left, right };
	double weights[2];

	for (int i = 0; i < 2; i++) {
		const struct pair *p = pairs[i];

		weights[i] = p->tracks[0] == p->tracks[1] ?
				     fabs(p->levels) :
				     fmin(p->tracks[0]->volume, p->tracks[1]->volume);
		if (isnan(p->levels))
			weights[i] = -1;
	}
	return (weights[0] < weights[1]) - (weights[0] > weights[1]);
}

static bool is_paired(const struct history *h, const struct track *track)
{
	for (const struct track *other = h->tracks; other < h->tracks + h->nr_tracks; other++)
		if (other->subject.process && track->volume < PAIRED_SHARE_MIN * other->volume)
			return false;
	return track->subject.process && track->nr_series;
}

/* Pairs all the processes; or, if the run has none, its first few series. */
static size_t find_pairs(const struct history *h, struct pair **pairs)
{
	const struct track *end = h->tracks + h->nr_tracks, *first = h->tracks;
	size_t nr = 0, nr_raw = (size_t)fmin((double)first->nr_series, RAW_CORRELATED_MAX);

	for (const struct track *a = first; a < end; a++)
		for (const struct track *b = a + 1; a->subject.process && b < end; b++)
			if (b->subject.process &&
			    process_id_compare(a->subject.id, b->subject.id) && is_paired(h, a) &&
			    is_paired(h, b))
				correlate(h, pairs, &nr,
					  (struct pair){ { a, b },
							 .series = { a->series, b->series } });
	if (!nr && !run_knows_processes(h->analysis->run))
		for (size_t a = 0; a < nr_raw; a++)
			for (size_t b = a + 1; b < nr_raw; b++)
				correlate(h, pairs, &nr,
					  (struct pair){ { first, first },
							 .series = { first->series + a,
								     first->series + b } });
	if (nr)
		qsort(*pairs, nr, sizeof(**pairs), by_weight);
	return nr;
}

static struct value r_value(const struct pair *pair, double r)
{
	if (isnan(r))
		return value_unavailable("it takes 8 snapshots in common, and series that vary");
	return value_from(r, pair->series[0]->worst, pair->series[1]->worst);
}

/* One extreme snapshot can decide r, and so can chance in a short run. */
static const char *relation_of(const struct history *history, const struct pair *pair)
{
	if (fabs(pair->levels) < CORRELATED_MIN)
		return "are not closely related";
	if (!mostly_agree(pair->series[0]->rates, pair->series[1]->rates, history->nr_points,
			  pair->levels < 0))
		return "may be unrelated, as too few snapshots show a relation";
	return pair->levels > 0 ? "rise and fall together" : "move in opposite ways";
}

static void write_pair(const struct history *history, const struct pair *pair, size_t rank)
{
	struct pen pen = { history, pair->tracks[0],
			   .shown = rank < PAIRS_SHOWN && !isnan(pair->levels) };
	bool processes = pair->tracks[0] != pair->tracks[1];
	const char *names[2];
	g_autofree char *row = NULL;

	for (int i = 0; i < 2; i++)
		names[i] = processes ? pair->tracks[i]->subject.label : pair->series[i]->key.name;
	row = xasprintf("%s and %s", names[0], names[1]);
	pen_aim(&pen, pair->series[0], 0, history->nr_points);
	pen.figure.versus = names[1];
	pen.figure.cell =
		(struct cell){ &pair_table, processes ? pen.figure.series : NULL, row, NULL };
	pen_write(&pen, "of rates", METRIC_CORRELATION, "ratio", r_value(pair, pair->levels),
		  "Pearson's r of y and the other's y");
	pen_write(&pen, "of their changes", METRIC_CORRELATION_OF_CHANGES, "ratio",
		  r_value(pair, pair->changes), "Pearson's r of y[i] - y[i-1] and the other's");
	if (!rank && processes && !isnan(pair->levels))
		model_say(history->analysis, &pen.figure,
			  (struct gist){ .place = pair->series[0]->key.place,
					 .value = &pair->series[0]->worst },
			  "The %s of %s %s (r = %.2f).", pen.figure.series, row,
			  relation_of(history, pair), pair->levels);
}

static void write_correlations(const struct history *history)
{
	g_autofree struct pair *pairs = NULL;
	size_t nr = find_pairs(history, &pairs);

	for (size_t i = 0; i < nr; i++)
		write_pair(history, &pairs[i], i);
}

static bool wants_trend(const struct analysis *analysis)
{
	return analysis->options.option && !strcasecmp(analysis->options.option, "trend");
}

static void *mater_begin(const struct analysis *analysis)
{
	struct mater *mater = xcalloc(1, sizeof(*mater));

	history_init(&mater->history, analysis);
	mater->history.joins_parts = wants_trend(analysis) && run_was_planned(analysis->run);
	mater->history.follows_gauges = !wants_trend(analysis) && run_was_planned(analysis->run);
	if (!wants_trend(analysis) && analysis->run->layout.rotations[UNIT_CHA].nr_groups) {
		mater->history.on_point = take_verdict;
		mater->verdicts = xcalloc(VERDICTS_MAX, sizeof(*mater->verdicts));
		mater->verdict_stride = 1;
	}
	return mater;
}

static void mater_add(void *mater, const struct snapshot *snapshot)
{
	history_add(&((struct mater *)mater)->history, snapshot);
}

/* Its busiest series' mean, in units of what is negligible; NAN if nothing was counted. */
static double activity(const struct history *history, const struct track *track)
{
	double most = NAN;

	for (const struct series *s = track->series; s < track->series + track->nr_series; s++)
		if (!s->key.gauge)
			most = fmax(most, summarise(s->rates, history->nr_points).mean /
						  series_negligible(history, s));
	return most;
}

/* A socket that does a twentieth of another's work has only noise to tell of. */
static bool is_idle(const struct history *h, const struct track *track)
{
	double least = 1;

	for (const struct track *other = h->tracks; other < h->tracks + h->nr_tracks; other++)
		if (!track->subject.scope && !other->subject.scope && other->unit == track->unit)
			least = fmax(least, activity(h, other) / 20);
	return !(activity(h, track) > least);
}

/* A table for each of hundreds of tracks would bury the first. Gives the number written. */
static size_t write_tracks(const struct mater *mater, bool processes, size_t nr_shown)
{
	const struct history *h = &mater->history;

	for (const struct track *track = h->tracks; track < h->tracks + h->nr_tracks; track++) {
		struct pen pen = { h, track, .shown = false };

		if (!track->nr_series || !!track->subject.process != processes)
			continue;
		pen.shown =
			!nr_shown || (nr_shown < TRACKS_SHOWN && !processes && !is_idle(h, track));
		nr_shown += pen.shown;
		if (wants_trend(h->analysis))
			mater_trend(&pen);
		else
			mater_cluster(mater, &pen);
	}
	return nr_shown;
}

static void mater_end(void *state)
{
	struct mater *mater = state;
	struct history *h = &mater->history;
	struct figure about;

	history_finish(h);
	about = model_figure(h->analysis, MODEL_MATER,
			     &(struct span){ h->edges_ns[0], h->edges_ns[h->nr_points], 0 });
	if (!h->nr_points || !write_tracks(mater, true, write_tracks(mater, false, 0))) {
		model_emit(h->analysis, &about, METRIC_WINDOWS, "windows",
			   value_unavailable("the run has no counts for the chosen rows"));
		model_finding(h->analysis, &about, "The run has no counts for the chosen rows.");
	} else {
		model_emit(h->analysis, &about, METRIC_RESOLUTION, "snapshots",
			   value_measured((double)h->snapshots_per_point));
		write_correlations(h);
	}
	if (h->stride > 1)
		model_finding(
			h->analysis, &about,
			"Each point is the mean of %" PRIu64
			" snapshots, to bound memory; a narrower --path, --pmu, --from or --to gives finer ones.",
			h->snapshots_per_point);
	if (h->overflowed)
		model_finding(h->analysis, &about,
			      "Only the first %d series were followed; narrow --path or --pmu.",
			      HISTORY_SERIES_MAX);
	history_free(h);
	free(mater->verdicts);
	free(mater);
}

const struct model model_mater = {
	.id = MODEL_MATER,
	.series_begin = mater_begin,
	.series_add = mater_add,
	.series_end = mater_end,
};
