// SPDX-License-Identifier: GPL-2.0
#include "output/timeline.h"

#include <math.h>

#include "base/text.h"

/* More curves are followed than are drawn, since the largest are known only at the end. */
enum {
	CURVES_FOLLOWED = 32
};

enum quality quality_combine(enum quality a, enum quality b)
{
	if (a != ABSENT && b != ABSENT && (a == UNAVAILABLE) != (b == UNAVAILABLE))
		return PARTIAL;
	return MAX(a, b);
}

static enum quality quality_of(const struct value *value)
{
	static const enum quality qualities[] = { MEASURED, SCALED, MODELLED, UNAVAILABLE };

	if (value_known(*value) && value->boxes < value->boxes_total)
		return PARTIAL;
	return qualities[value->status];
}

/* A range that is the mean of two is wider than it need be, but never too narrow. */
static struct point merge_points(struct point a, struct point b)
{
	float seconds = a.seconds + b.seconds;
	float of_a = seconds > 0 ? a.seconds / seconds : 0,
	      of_b = seconds > 0 ? b.seconds / seconds : 0;

	return (struct point){ of_a * a.number + of_b * b.number, of_a * a.low + of_b * b.low,
			       of_a * a.high + of_b * b.high, seconds,
			       quality_combine(a.quality, b.quality) };
}

static struct slot merge_slots(struct slot a, struct slot b)
{
	return (struct slot){ a.start_ns, b.end_ns, a.spans + b.spans,
			      a.gapped || b.gapped || b.start_ns > a.end_ns };
}

static void halve(struct chart *chart)
{
	chart->nr_slots /= 2;
	chart->stride *= 2;
	for (size_t s = 0; s < chart->nr_slots; s++)
		chart->slots[s] = merge_slots(chart->slots[2 * s], chart->slots[2 * s + 1]);
	for (size_t c = 0; c < chart->nr_curves; c++) {
		struct point *points = chart->curves[c].points;

		for (size_t s = 0; s < chart->nr_slots; s++)
			points[s] = merge_points(points[2 * s], points[2 * s + 1]);
		memset(points + chart->nr_slots, 0, chart->nr_slots * sizeof(*points));
	}
}

static void close_span(struct chart *chart)
{
	struct slot span = { chart->start_ns, chart->end_ns, 1, false };
	size_t last = chart->nr_slots - 1;
	double seconds = (double)(span.end_ns - span.start_ns) / 1e9;

	if (chart->nr_slots && chart->slots[last].spans < chart->stride) {
		chart->slots[last] = merge_slots(chart->slots[last], span);
	} else {
		if (chart->nr_slots == SLOTS_MAX)
			halve(chart);
		chart->slots[chart->nr_slots++] = span;
	}
	for (struct curve *curve = chart->curves; curve < chart->curves + chart->nr_curves;
	     curve++) {
		struct point *point = &curve->points[chart->nr_slots - 1];
		const struct value *sum = &curve->pending;
		struct point fresh = { (float)sum->number,
				       (float)(sum->ranged ? sum->low : sum->number),
				       (float)(sum->ranged ? sum->high : sum->number), 0,
				       curve->pending_quality };

		/* A sum that has lost one of its terms is not drawn: it would look like a dip. */
		if (fresh.quality == PARTIAL && curve->pending_terms < curve->most_terms)
			fresh = (struct point){ .quality = UNAVAILABLE };
		curve->most_terms = MAX(curve->most_terms, curve->pending_terms);
		if (point_known(&fresh)) {
			fresh.seconds = (float)seconds;
			curve->area += sum->number * seconds;
			curve->seconds += seconds;
		}
		*point = merge_points(*point, fresh);
		curve->pending = value_measured(0);
		curve->pending_terms = 0;
		curve->pending_quality = ABSENT;
	}
	g_hash_table_remove_all(chart->terms);
}

static struct chart *chart_of(struct timeline *timeline, const struct figure *figure,
			      const struct plotting *plotting)
{
	g_autofree char *unit = xasprintf("%s%s", figure->unit ? figure->unit : "",
					  plotting->flags & PLOT_RATE ? "/s" : "");
	size_t of_model = 0;
	struct chart *chart;

	for (size_t i = 0; i < timeline->nr_charts; i++) {
		chart = &timeline->charts[i];
		if (chart->model != figure->model)
			continue;
		if (!strcmp(chart->title, plotting->chart) && !strcmp(chart->unit, unit))
			return chart;
		of_model++;
	}
	if (of_model == CHARTS_MAX) {
		timeline->charts_left_out |= BIT(figure->model);
		return NULL;
	}
	chart = APPEND(timeline->charts, timeline->nr_charts);
	*chart = (struct chart){
		.model = figure->model,
		.title = xstrdup(plotting->chart),
		.unit = xstrdup(unit),
		.flags = plotting->flags,
		.curves = xcalloc(CURVES_FOLLOWED, sizeof(*chart->curves)),
		.slots = xcalloc(SLOTS_MAX, sizeof(*chart->slots)),
		.stride = 1,
		.start_ns = figure->start_ns,
		.end_ns = figure->end_ns,
		.terms = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
	};
	return chart;
}

static double size_of(const struct chart *chart, const struct curve *curve)
{
	return fabs(curve->area +
		    curve->pending.number * (double)(chart->end_ns - chart->start_ns) / 1e9);
}

static struct curve *smallest_curve(struct chart *chart)
{
	struct curve *smallest = chart->curves;

	for (struct curve *curve = chart->curves; curve < chart->curves + chart->nr_curves; curve++)
		if (size_of(chart, curve) <= size_of(chart, smallest))
			smallest = curve;
	return smallest;
}

static void drop_curve(struct chart *chart, struct curve *curve)
{
	chart->curves_left_out |= size_of(chart, curve) > 0;
	free(curve->name);
	free(curve->reason);
	free(curve->points);
	memmove(curve, curve + 1, (chart->curves + --chart->nr_curves - curve) * sizeof(*curve));
}

struct curve *chart_curve(const struct chart *chart, const char *name)
{
	for (size_t i = 0; i < chart->nr_curves; i++)
		if (!strcmp(chart->curves[i].name, name))
			return &chart->curves[i];
	return NULL;
}

static struct curve *curve_of(struct chart *chart, const struct plotting *plotting)
{
	struct curve *known = chart_curve(chart, plotting->curve);

	if (known)
		return known;
	if (chart->nr_curves == CURVES_FOLLOWED)
		drop_curve(chart, smallest_curve(chart));
	chart->curves[chart->nr_curves] = (struct curve){
		.name = xstrdup(plotting->curve),
		.place = plotting->place,
		.points = xcalloc(SLOTS_MAX, sizeof(struct point)),
	};
	return &chart->curves[chart->nr_curves++];
}

static bool is_new_term(struct chart *chart, const struct figure *figure,
			const struct plotting *plotting)
{
	bool summed = plotting->flags & PLOT_SUMMED;
	char name[COMPONENT_NAME_MAX];
	const char *component = summed ? component_name(&figure->component, name) : NULL;
	const char *path = summed ? path_name(figure->path) : NULL;

	return g_hash_table_add(
		chart->terms, g_strjoin("\n", plotting->curve, component ?: "", path ?: "", NULL));
}

static void add_total(struct chart *chart, const struct figure *figure, const char *name)
{
	struct curve *curve = chart_curve(chart, name);

	if (!curve || curve->has_total || !figure->cell.table || !value_known(figure->value) ||
	    chart->flags & (PLOT_SUMMED | PLOT_RATE | PLOT_WINDOWS))
		return;
	curve->has_total = true;
	curve->total = figure->value.number;
}

static void add_term(struct curve *curve, struct value term, double divisor)
{
	/* What it was worked out from does not outlast the figure. */
	term.origin = NULL;
	term = value_times(term, 1 / divisor);
	curve->pending = curve->pending_terms++ ? value_add(curve->pending, term) : term;
}

static void add_plotted(const struct figure *figure, const struct plotting *plotting,
			void *timeline)
{
	struct chart *chart = chart_of(timeline, figure, plotting);
	double seconds = (double)(figure->end_ns - figure->start_ns) / 1e9;
	char reason[REASON_MAX];
	struct curve *curve;

	if (!chart)
		return;
	if (figure->start_ns >= chart->end_ns) {
		if (chart->flags & PLOT_HELD)
			chart->end_ns = figure->start_ns;
		close_span(chart);
		chart->start_ns = figure->start_ns;
		chart->end_ns = figure->end_ns;
	}
	if (chart->nr_slots && figure->start_ns <= chart->slots[0].start_ns &&
	    figure->end_ns >= chart->end_ns)
		add_total(chart, figure, plotting->curve);
	if (figure->start_ns != chart->start_ns || figure->end_ns != chart->end_ns ||
	    !is_new_term(chart, figure, plotting))
		return;
	curve = curve_of(chart, plotting);
	curve->pending_quality =
		quality_combine(curve->pending_quality, quality_of(&figure->value));
	chart->caveats |= value_known(figure->value) ? figure->value.caveats : 0;
	if (value_known(figure->value))
		add_term(curve, figure->value, plotting->flags & PLOT_RATE ? seconds : 1);
	else if (!curve->reason && figure->value.reason)
		curve->reason = text_printable(value_reason(&figure->value, reason));
}

void timeline_add(struct timeline *timeline, const struct figure *figure)
{
	if (figure->model == MODEL_COMPARE)
		bars_add(&timeline->bars, figure);
	else if (figure->end_ns > figure->start_ns)
		plots_visit(figure, add_plotted, timeline);
}

/* A crowded chart drops all small curves. Another drops zeros, and keeps unknown ones as n/a. */
static void drop_negligible(struct chart *chart)
{
	bool crowded = chart->flags & PLOT_CROWDED;
	double largest = 0;

	for (size_t c = 0; c < chart->nr_curves; c++)
		largest = fmax(largest, size_of(chart, &chart->curves[c]));
	for (size_t c = chart->nr_curves; c--;) {
		struct curve *curve = &chart->curves[c];

		if (size_of(chart, curve) <= (crowded ? largest / 100 : 0) &&
		    (crowded || curve->seconds > 0 || largest == 0))
			drop_curve(chart, curve);
	}
}

void timeline_finish(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_charts; i++) {
		struct chart *chart = &timeline->charts[i];

		close_span(chart);
		drop_negligible(chart);
		while (chart->nr_curves > CURVES_MAX)
			drop_curve(chart, smallest_curve(chart));
	}
}

bool timeline_has_before(const struct timeline *timeline, enum model_id model, uint64_t ns)
{
	for (size_t i = 0; i < timeline->nr_charts; i++)
		if (timeline->charts[i].model == model && timeline->charts[i].slots[0].end_ns <= ns)
			return true;
	return false;
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_charts; i++) {
		struct chart *chart = &timeline->charts[i];

		while (chart->nr_curves)
			drop_curve(chart, chart->curves);
		g_hash_table_destroy(chart->terms);
		free(chart->curves);
		free(chart->slots);
		free(chart->title);
		free(chart->unit);
	}
	free(timeline->charts);
	bars_free(&timeline->bars);
	*timeline = (struct timeline){ 0 };
}
