// SPDX-License-Identifier: GPL-2.0
/* PFMaterializer's cluster option: windows in which rates hold still, and their phases. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "model/mater/change_points.h"
#include "model/mater/mater.h"
#include "model/mater/statistics.h"

#define CHANGE_POINTS "change-points"
#define CUT_FORMULA "the cuts that minimise the squared error of ln y, plus a penalty for each"

enum {
	COLUMNS_SHOWN = 4, /* besides the gauges */
	ROWS_SHOWN = 12,
	TEXT_MAX = 256
};

struct clustering {
	const struct mater *mater;
	struct pen *pen;
	struct change_points changes;
	size_t nr_windows;
	struct value status; /* the worst of the series' */
	bool *shown; /* for each series, whether it is a column */
	const struct series *lead; /* the one that differs most among the windows */
};

static double window_mean(const struct clustering *c, const struct series *series, size_t window)
{
	struct window points = c->changes.windows[window];

	return history_stretch(c->pen->history, series, points.from, points.to).mean;
}

static uint64_t window_ns(const struct clustering *c, size_t window)
{
	const uint64_t *edges_ns = c->pen->history->edges_ns;

	return edges_ns[c->changes.windows[window].to] - edges_ns[c->changes.windows[window].from];
}

/* Ranks a series by how much its windows differ, and among steady ones by its size. */
static double interest(const struct clustering *c, const struct series *series)
{
	const struct history *history = c->pen->history;
	double mean = summarise(series->rates, history->nr_points).mean, spread = 0;
	double negligible = series_negligible(history, series);

	if (isnan(mean))
		return 0;
	for (size_t w = 0; w < c->nr_windows; w++)
		spread += fmax(fabs(window_mean(c, series, w) - mean), 0) /
			  (mean + 10 * negligible) *
			  (double)(c->changes.edges[w + 1] - c->changes.edges[w]);
	return (spread / (double)history->nr_points + 0.001) * log1p(mean / negligible) + 1e-9;
}

static void choose_columns(struct clustering *c)
{
	const struct track *track = c->pen->track;
	g_autofree double *interests = xcalloc(track->nr_series, sizeof(*interests));

	for (size_t s = 0; s < track->nr_series; s++)
		interests[s] = interest(c, &track->series[s]);
	for (size_t column = 0; column < COLUMNS_SHOWN; column++) {
		size_t best = 0;

		for (size_t s = 0; s < track->nr_series; s++)
			if (interests[s] > interests[best])
				best = s;
		c->lead = column ? c->lead : &track->series[best];
		c->shown[best] = true;
		interests[best] = -1;
	}
	for (size_t s = 0; s < track->nr_series; s++)
		c->shown[s] |= track->series[s].key.gauge && value_known(track->series[s].worst);
}

/* The points of a window that have the same culprit, or that have none. */
struct vote {
	const struct verdict *first;
	size_t nr;
	struct value excess; /* their sum */
};

static bool same_culprit(const struct verdict *a, const struct verdict *b)
{
	return a->component.kind == b->component.kind && a->node == b->node &&
	       a->component.range.socket == b->component.range.socket;
}

/* The commonest verdict on the window's points, with their mean excess. False if it has none. */
static bool verdict_on(const struct mater *mater, const struct figure *window, size_t *next,
		       struct verdict *result)
{
	g_autofree struct vote *votes = NULL;
	size_t nr_votes = 0, best = 0;

	for (; *next < mater->nr_verdicts && mater->verdicts[*next].middle_ns < window->end_ns;
	     ++*next) {
		const struct verdict *verdict = &mater->verdicts[*next];
		size_t v = 0;

		if (verdict->middle_ns < window->start_ns)
			continue;
		while (v < nr_votes && !same_culprit(votes[v].first, verdict))
			v++;
		if (v == nr_votes)
			*APPEND(votes, nr_votes) = (struct vote){ verdict, 0, value_measured(0) };
		votes[v].excess = value_add(votes[v].excess, verdict->excess);
		if (++votes[v].nr > votes[best].nr)
			best = v;
	}
	if (nr_votes) {
		*result = *votes[best].first;
		result->excess = value_times(votes[best].excess, 1 / (double)votes[best].nr);
	}
	return nr_votes;
}

static void write_culprit(struct pen *pen, const struct verdict *verdict)
{
	char owner[COMPONENT_NAME_MAX];

	pen->figure.series = component_name(&pen->figure.component, owner); /* whose window it is */
	pen->figure.component = verdict->component;
	pen->figure.node = verdict->node;
	pen->figure.path = verdict->component.kind ? verdict->path : PATH_NONE;
	pen_write(pen, NULL, METRIC_CULPRIT, "requests", verdict->excess,
		  "the mean excess of analy's commonest culprit in the window");
	pen->figure.node = ANY;
	pen->figure.series = NULL;
}

static struct value of_windows(const struct clustering *c, size_t number)
{
	return value_modelled(value_of_any_place(value_from((double)number, c->status, c->status)),
			      CHANGE_POINTS);
}

/* A window shorter than this has no row in the table. */
static uint64_t shortest_shown(const struct clustering *c)
{
	g_autofree float *lengths = xcalloc(c->nr_windows, sizeof(*lengths));

	if (c->nr_windows <= ROWS_SHOWN)
		return 0;
	for (size_t w = 0; w < c->nr_windows; w++)
		lengths[w] = (float)window_ns(c, w);
	return (uint64_t)(quantile(lengths, c->nr_windows,
				   1 - (ROWS_SHOWN - 1.0) / (double)(c->nr_windows - 1)) *
			  0.999999);
}

static void write_windows(const struct clustering *c)
{
	struct pen *pen = c->pen;
	const struct track *track = pen->track;
	char title[TEXT_MAX], row[TEXT_MAX], culprit[COMPONENT_NAME_MAX];
	struct table table = { title, NULL };
	uint64_t shortest = shortest_shown(c);
	size_t next_verdict = 0, nr_rows = 0;

	snprintf(title, sizeof(title), "%s of %s",
		 c->nr_windows > ROWS_SHOWN ? "The longest windows" : "Windows",
		 track->subject.label);
	for (size_t w = 0; w < c->nr_windows; w++) {
		struct window points = c->changes.windows[w];
		bool shown = window_ns(c, w) >= shortest && nr_rows++ < ROWS_SHOWN;
		struct verdict verdict = { 0 };
		bool judged;

		pen_aim(pen, NULL, points.from, points.to);
		judged = verdict_on(c->mater, &pen->figure, &next_verdict, &verdict);
		snprintf(row, sizeof(row), "%.3f to %.3f s%s%s", (double)pen->figure.start_ns / 1e9,
			 (double)pen->figure.end_ns / 1e9,
			 verdict.component.kind ? ", culprit " : "",
			 component_name(&verdict.component, culprit) ?: "");
		pen->figure.cell = (struct cell){ shown ? &table : NULL, NULL, row, NULL };
		pen_write(pen, "phase", METRIC_PHASE, "number",
			  of_windows(c, c->changes.phases[w] + 1), CUT_FORMULA);
		if (judged)
			write_culprit(pen, &verdict);
		for (size_t s = 0; s < track->nr_series; s++) {
			const struct series *series = &track->series[s];
			const struct gauge *gauge = series->key.gauge;

			pen_aim(pen, series, points.from, points.to);
			pen_write(pen, c->shown[s] ? series->key.name : NULL,
				  gauge ? gauge->metric : METRIC_WINDOW_MEAN,
				  gauge ? gauge->unit : NULL,
				  pen_value(pen, window_mean(c, series, w), NULL),
				  "the mean of y in the window");
		}
	}
}

static size_t largest_step(const struct clustering *c)
{
	size_t largest = 1;
	double most = 0;

	for (size_t w = 1; w < c->nr_windows; w++) {
		double step = fabs(window_mean(c, c->lead, w) - window_mean(c, c->lead, w - 1));

		if (step > most) {
			most = step;
			largest = w;
		}
	}
	return largest;
}

/* When the window took over from the one before. The caller frees the text. */
static char *time_of_step(const struct clustering *c, size_t window)
{
	const uint64_t *edges_ns = c->pen->history->edges_ns;
	size_t left = c->changes.windows[window - 1].to, reached = c->changes.windows[window].from;

	if (left == reached)
		return g_strdup_printf("at %.6g s", (double)edges_ns[left] / 1e9);
	return g_strdup_printf("between %.6g and %.6g s", (double)edges_ns[left] / 1e9,
			       (double)edges_ns[reached] / 1e9);
}

static void find_phases(const struct clustering *c)
{
	const struct history *history = c->pen->history;
	const struct figure *about = &c->pen->figure;
	const char *who = c->pen->track->subject.label;
	g_autofree uint64_t *phase_ns = xcalloc(c->changes.nr_phases, sizeof(*phase_ns));
	struct value phases = of_windows(c, c->changes.nr_phases);
	g_autofree char *when = NULL;
	size_t main_phase = 0, step;

	if (c->nr_windows == 1) {
		model_finding(
			history->analysis, about,
			"There is one phase for %s: no lasting change stands out from the noise.",
			who);
		return;
	}
	for (size_t w = 0; w < c->nr_windows; w++)
		phase_ns[c->changes.phases[w]] += window_ns(c, w);
	for (size_t p = 0; p < c->changes.nr_phases; p++)
		if (phase_ns[p] > phase_ns[main_phase])
			main_phase = p;
	step = largest_step(c);
	when = time_of_step(c, step);
	model_say(
		history->analysis, about,
		(struct gist){ .place = c->lead->key.place, .value = &phases },
		"There %s %zu phase%s in %zu windows for %s; phase %zu takes %.0f%% of the time. The largest %s in %s is %s.",
		c->changes.nr_phases > 1 ? "are" : "is", c->changes.nr_phases,
		c->changes.nr_phases > 1 ? "s" : "", c->nr_windows, who, main_phase + 1,
		100 * (double)phase_ns[main_phase] / (double)(about->end_ns - about->start_ns),
		window_mean(c, c->lead, step) > window_mean(c, c->lead, step - 1) ? "rise" : "fall",
		c->lead->key.name, when);
}

static void cut_track(struct clustering *c)
{
	const struct history *history = c->pen->history;
	const struct track *track = c->pen->track;
	g_autofree struct signal *signals = xcalloc(track->nr_series, sizeof(*signals));
	size_t nr = 0;

	c->status = track->series[0].worst;
	for (const struct series *s = track->series; s < track->series + track->nr_series; s++) {
		if (!value_known(s->worst))
			continue;
		if (!s->key.gauge)
			c->status = value_or(value_from(0, c->status, s->worst), s->worst);
		/* A series that is always 0 is left out, since each series raises the penalty. */
		if (summarise(s->rates, history->nr_points).maximum > 0)
			signals[nr++] = (struct signal){ s->rates, series_negligible(history, s) };
	}
	if (value_known(c->status) && history->nr_points < 2 * WINDOW_MIN)
		c->status = value_unavailable("it takes 6 snapshots to tell two phases apart");
	c->changes = change_points_find(signals, nr, history->nr_points);
	c->nr_windows = c->changes.nr_edges - 1;
}

void mater_cluster(const struct mater *mater, struct pen *pen)
{
	struct clustering c = { mater, pen, .shown = xcalloc(pen->track->nr_series, sizeof(bool)) };
	size_t nr_points = pen->history->nr_points;
	char reason[REASON_MAX];

	cut_track(&c);
	choose_columns(&c);
	pen_aim(pen, NULL, 0, nr_points);
	pen_write(pen, NULL, METRIC_WINDOWS, "windows", of_windows(&c, c.nr_windows), CUT_FORMULA);
	pen_write(pen, NULL, METRIC_PHASES, "phases", of_windows(&c, c.changes.nr_phases),
		  "windows whose means of y are within 10% share a phase");
	if (pen->shown && value_known(c.status))
		find_phases(&c);
	else if (pen->shown)
		model_finding(pen->history->analysis, &pen->figure,
			      "The phases of %s are not known: %s.", pen->track->subject.label,
			      value_reason(&c.status, reason));
	write_windows(&c);
	change_points_free(&c.changes);
	free(c.shown);
}
