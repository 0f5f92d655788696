// SPDX-License-Identifier: GPL-2.0
/* The latency view: where in the code, and on which data, loads wait for CXL. */
#include <stdio.h>

#include "model/samples/areas.h"
#include "model/samples/latency.h"

enum {
	TOP_USUAL = 10
};

/* The loads that waited for CXL: those that it served, and those behind a prefetch from it. */
struct survey {
	const struct waiter *waiter;
	struct batch loads;
	struct whole full, served; /* the waiting of all, and of those that CXL itself served */
	GArray *areas;
	const struct sample *oldest;
	uint32_t *area_numbers; /* of each load, by how far it lies from the oldest */
};

/* Equal texts have one address. */
static int by_function(const struct sample *left, const struct sample *right, const void *context)
{
	const struct code_site *a = sample_site(left), *b = sample_site(right);

	(void)context;
	return ORDER((uintptr_t)a->function, (uintptr_t)b->function) ?:
		       ORDER((uintptr_t)a->object, (uintptr_t)b->object);
}

static int by_source(const struct sample *left, const struct sample *right, const void *context)
{
	const struct code_site *a = sample_site(left), *b = sample_site(right);

	return by_function(left, right, context)		     ?:
		       ORDER((uintptr_t)a->file, (uintptr_t)b->file) ?:
								       ORDER(a->line, b->line);
}

/* A heap that grows is still one mapping. */
static int by_mapping(const struct sample *left, const struct sample *right, const void *context)
{
	const struct mapping *a = sample_mapping(left), *b = sample_mapping(right);

	(void)context;
	return ORDER(a->start, b->start) ?: ORDER((uintptr_t)a->name, (uintptr_t)b->name);
}

static uint32_t area_number(const struct survey *survey, const struct sample *sample)
{
	return survey->area_numbers[sample - survey->oldest];
}

static int by_area(const struct sample *a, const struct sample *b, const void *survey)
{
	return ORDER(area_number(survey, a), area_number(survey, b));
}

static void name_function(struct naming *naming, const struct sample *sample)
{
	const struct code_site *site = sample_site(sample);

	naming->locus.function = site->function ?: NOT_KNOWN;
	naming->locus.object = site->object;
	snprintf(naming->label, sizeof(naming->label), "%s%s%s", naming->locus.function,
		 site->object ? " in " : "", site->object ? last_name(site->object) : "");
}

static void name_source(struct naming *naming, const struct sample *sample)
{
	name_function(naming, sample);
	naming->locus.source = source_text(naming->source, sample_site(sample)) ?: NOT_KNOWN;
	snprintf(naming->label, sizeof(naming->label), "%s in %s", last_name(naming->locus.source),
		 naming->locus.function);
}

static void name_mapping(struct naming *naming, const struct sample *sample)
{
	const struct mapping *mapping = sample->mapping;

	naming->locus.mapping = sample_mapping(sample)->name ?: NOT_KNOWN;
	naming->locus.address = mapping ? address_text(naming->address, mapping->start) : NULL;
	snprintf(naming->label, sizeof(naming->label), "%s%s%s", last_name(naming->locus.mapping),
		 mapping ? " at " : "", mapping ? naming->address : "");
}

#define METRICS_OF(kind)                                                                      \
	METRIC_##kind##_FULL_WAIT_SHARE, METRIC_##kind##_WAIT_SHARE, METRIC_##kind##_SAMPLES, \
		METRIC_##kind##_P50_CYCLES, METRIC_##kind##_P50

static const struct aspect {
	struct table table; /* no title: only for the other formats */
	sample_order *order;
	void (*name)(struct naming *naming, const struct sample *sample); /* NULL for an area */
	struct locus others;
	enum metric full_wait_share, wait_share, samples, p50_cycles, p50;
} aspects[] = {
	{ { "Functions that wait longest on CXL, and on prefetches from it", NULL },
	  by_function,
	  name_function,
	  { .function = THE_OTHERS },
	  METRICS_OF(FUNCTION) },
	{ { "Source lines that wait longest on CXL", NULL },
	  by_source,
	  name_source,
	  { .source = THE_OTHERS },
	  METRICS_OF(SOURCE) },
	{ { NULL, NULL },
	  by_mapping,
	  name_mapping,
	  { .mapping = THE_OTHERS },
	  METRICS_OF(MAPPING) },
	{ { "Data that is waited for longest on CXL", NULL },
	  by_area,
	  NULL,
	  { .mapping = THE_OTHERS },
	  METRICS_OF(AREA) },
};

/* Reorders the loads, and gives those that did not wait for a prefetch. */
static struct batch served_by_cxl(struct batch loads)
{
	size_t nr = 0;

	for (size_t i = 0; i < loads.nr; i++) {
		const struct sample *sample = loads.list[i];

		if (sample_is_late(sample))
			continue;
		loads.list[i] = loads.list[nr];
		loads.list[nr++] = sample;
	}
	return (struct batch){ loads.list, nr };
}

static void emit_group(const struct survey *survey, const struct aspect *aspect,
		       const struct naming *naming, struct batch loads)
{
	const struct waiter *waiter = survey->waiter;
	const struct analysis *analysis = waiter->analysis;
	bool tabled = aspect->table.title && survey->loads.nr >= TELLING_SAMPLES_MIN;
	struct batch served = served_by_cxl(loads);
	struct value median = latency_percentile(waiter, batch_timed(served), 50);
	struct figure figure = waiter->figure;

	figure.place = PLACE_CXL;
	figure.locus = &naming->locus;
	figure.cell = (struct cell){ tabled ? &aspect->table : NULL, waiter->label, naming->label,
				     "of waiting" };
	model_show(analysis, &figure, aspect->full_wait_share, "fraction",
		   latency_wait_share(waiter, loads, survey->full));
	if (!served.nr)
		return;
	model_emit(analysis, &figure, aspect->wait_share, "fraction",
		   latency_wait_share(waiter, served, survey->served));
	model_show_in(analysis, &figure, "sampled misses", aspect->samples, "samples",
		      batch_value(served, batch_sum(served, sample_copies)));
	model_emit(analysis, &figure, aspect->p50_cycles, "cycles", median);
	model_show_in(analysis, &figure, "p50 time", aspect->p50, "ns",
		      value_divide(median, waiter->ghz));
}

static void emit_ranking(const struct survey *survey, const struct aspect *aspect)
{
	struct ranking ranking = batch_rank(survey->loads, aspect->order, survey, sample_wait,
					    survey->waiter->analysis->options.top ?: TOP_USUAL);
	struct naming naming;

	for (size_t i = 0; i < ranking.nr; i++) {
		const struct sample *first = ranking.groups[i].list[0];
		const struct area *area =
			&g_array_index(survey->areas, struct area, area_number(survey, first));

		naming.locus = (struct locus){ 0 };
		if (aspect->name)
			aspect->name(&naming, first);
		else
			name_range(&naming, area->start, area->end, area->sample);
		emit_group(survey, aspect, &naming, ranking.groups[i]);
	}
	naming.locus = aspect->others;
	snprintf(naming.label, sizeof(naming.label), "%zu more, past --top", ranking.nr_others);
	if (ranking.nr_others)
		emit_group(survey, aspect, &naming, ranking.others);
	free(ranking.groups);
}

static void find_worst(const struct survey *survey)
{
	const struct waiter *waiter = survey->waiter;
	struct ranking ranking = batch_rank(survey->loads, by_source, NULL, sample_wait, 1);
	const struct code_site *site = sample_site(ranking.groups[0].list[0]);
	struct value share = latency_wait_share(waiter, ranking.groups[0], survey->full);
	struct gist gist = { .place = PLACE_CXL, .value = &share, .unit = "fraction" };
	char source[SOURCE_TEXT_MAX], remedy[REMEDY_TEXT_MAX];

	free(ranking.groups);
	if (survey->loads.nr < TELLING_SAMPLES_MIN) {
		model_finding_on(
			waiter->analysis, &waiter->figure, PLACE_CXL,
			"There are too few samples to say which code waits on CXL: %zu, and it takes %d; %s.",
			survey->loads.nr, TELLING_SAMPLES_MIN,
			sampling_remedy(remedy, waiter->analysis->run));
		return;
	}
	if (!value_known(share))
		return;
	if (source_text(source, site))
		model_say(waiter->analysis, &waiter->figure, gist,
			  "%.3g%% of the waiting on CXL is at %.300s, in %.300s.",
			  100 * value_number(share), last_name(source),
			  site->function ?: NOT_KNOWN);
	else
		model_say(
			waiter->analysis, &waiter->figure, gist,
			"%.3g%% of the waiting on CXL is in %.300s, at no known line; build %.300s with -g.",
			100 * value_number(share), site->function ?: "code with no name",
			site->object ? last_name(site->object) : "the program");
	model_finding(
		waiter->analysis, &waiter->figure,
		"Loads overlap and stores are not timed, so waiting is not cost: pfnl advise says what moving data would save.");
}

static int all_alike(const struct sample *a, const struct sample *b, const void *context)
{
	(void)a, (void)b, (void)context;
	return 0;
}

static void number_areas(struct survey *survey)
{
	struct batch loads = survey->loads;
	g_autoptr(GHashTable) habits = NULL;

	batch_sort(loads, all_alike, NULL);
	habits = habits_learn(loads);
	survey->oldest = loads.list[0];
	survey->area_numbers =
		xcalloc((size_t)(loads.list[loads.nr - 1] - survey->oldest) + 1, sizeof(uint32_t));
	batch_sort(loads, by_page, NULL);
	survey->areas = areas_cut(habits, loads);
	for (guint n = 0; n < survey->areas->len; n++) {
		struct batch own = g_array_index(survey->areas, struct area, n).samples;

		for (size_t i = 0; i < own.nr; i++)
			survey->area_numbers[own.list[i] - survey->oldest] = n;
	}
}

void latency_rank(const struct waiter *waiter, struct batch loads, bool with_finding)
{
	const struct topology *topology = &waiter->analysis->run->topology;
	g_autofree const struct sample **list = xcalloc(loads.nr, sizeof(const struct sample *));
	struct survey survey = { waiter, .loads = { list, 0 } };

	for (size_t i = 0; i < loads.nr; i++)
		if ((loads.list[i]->level == LEVEL_MEMORY || sample_is_late(loads.list[i])) &&
		    sample_home(topology, loads.list[i]) == PLACE_CXL)
			list[survey.loads.nr++] = loads.list[i];
	if (!survey.loads.nr)
		return;
	survey.full = batch_whole(survey.loads, sample_wait);
	survey.served = batch_whole(served_by_cxl(survey.loads), sample_wait);
	number_areas(&survey);
	for (size_t i = 0; i < ARRAY_SIZE(aspects); i++)
		emit_ranking(&survey, &aspects[i]);
	if (with_finding)
		find_worst(&survey);
	g_array_unref(survey.areas);
	free(survey.area_numbers);
}
