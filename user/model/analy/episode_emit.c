// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "data/origin.h"
#include "model/analy/episode.h"
#include "model/analy/flow.h"

/* A process that added this share of the reads has the stage to itself. */
#define ALONE_SHARE 0.9

enum {
	EPISODES_SHOWN = 10,
	EPISODES_SAID = 3,
	VICTIMS_NAMED = 3
};

static const char *const columns[] = { "added latency", "added reads", "slowdown", NULL };
static const struct table episode_table = { "Episodes of contention, the costliest first",
					    columns };

struct sheet {
	const struct analysis *analysis;
	const struct episode *episode;
	struct origins origins;
	char when[64], where[COMPONENT_NAME_MAX + 16];
	struct figure figure;
};

/* Under --explain, a formula starts from what was kept of the episode. */
static struct value kept(struct sheet *sheet, struct value value, const char *name)
{
	if (sheet->analysis->options.explain && value_known(value))
		value.origin = origin_of_count(&sheet->origins, name, sheet->when,
					       value_number(value), value);
	return value;
}

static struct value added_share(struct sheet *sheet)
{
	const struct episode *episode = sheet->episode;
	struct value added =
		value_subtract(kept(sheet, episode->aggressor.inside, "its_reads_inside"),
			       kept(sheet, episode->aggressor.calm, "its_reads_in_the_calm"));

	return value_modelled(
		value_divide(added, kept(sheet, episode->bandwidth, "all_reads_inside")),
		BY_REQUESTS);
}

static struct value slowdown_of(struct sheet *sheet, const struct party *victim)
{
	return value_subtract(value_divide(kept(sheet, victim->inside, "CPI_inside"),
					   kept(sheet, victim->calm, "CPI_in_the_calm")),
			      value_measured(1));
}

static char *label_of(const struct party *party)
{
	return party->id.pid ? xasprintf("%s (pid %d)", party->name, party->id.pid) :
			       xstrdup(party->name);
}

static void emit_party(const struct sheet *sheet, const struct party *party, const char *role,
		       const char *column, enum metric metric, struct value value)
{
	g_autofree char *label = label_of(party), *row = xasprintf("%s, %s", label, role);
	struct figure figure = sheet->figure;

	figure.scope = party->scope;
	figure.process = party->name;
	figure.pid = party->id.pid;
	figure.job = party->job;
	figure.cell.row = row;
	model_show_in(sheet->analysis, &figure, column, metric, "fraction", value);
}

static void emit_figures(struct sheet *sheet)
{
	const struct episode *episode = sheet->episode;
	struct value added = value_excess(kept(sheet, episode->culprit.latency, "latency_inside"),
					  kept(sheet, episode->usual_latency, "usual_latency"));

	sheet->figure.cell.row = "all requests";
	model_show_in(sheet->analysis, &sheet->figure, "added latency", METRIC_EPISODE, "ns",
		      added);
	if (*episode->aggressor.name)
		emit_party(sheet, &episode->aggressor, "aggressor", "added reads",
			   METRIC_EPISODE_AGGRESSOR, added_share(sheet));
	for (size_t i = 0; i < episode->nr_victims; i++)
		emit_party(sheet, &episode->victims[i], "victim", "slowdown", METRIC_EPISODE_VICTIM,
			   slowdown_of(sheet, &episode->victims[i]));
}

/* Those that were not timed in the calm come last. */
static void say_victims(struct sheet *sheet, GString *text)
{
	const struct episode *episode = sheet->episode;
	bool sure = false;

	for (size_t i = 0; i < MIN(episode->nr_victims, VICTIMS_NAMED); i++) {
		g_autofree char *label = label_of(&episode->victims[i]);
		struct value slowdown = slowdown_of(sheet, &episode->victims[i]);

		if (i)
			g_string_append(text,
					sure && !value_known(slowdown) ? ", and perhaps " : ", ");
		else
			g_string_append(text,
					value_known(slowdown) ? " slowed " : " may have slowed ");
		g_string_append(text, label);
		sure = value_known(slowdown);
		if (sure)
			g_string_append_printf(text, " by %.0f%%", 100 * value_number(slowdown));
	}
	if (episode->nr_victims > VICTIMS_NAMED)
		g_string_append_printf(text, " and %zu more", episode->nr_victims - VICTIMS_NAMED);
}

/* Only of the costliest episode. */
static void advise(struct sheet *sheet, double cost)
{
	const struct episode *episode = sheet->episode;
	g_autofree char *aggressor = label_of(&episode->aggressor);
	g_autofree char *victim = label_of(episode->victims);

	model_say(
		sheet->analysis, &sheet->figure, (struct gist){ TOPIC_ADVICE, .cost = cost },
		"Keep %s apart from %s: run it at another time, bind its memory to another node, or limit its bandwidth.",
		aggressor, victim);
}

/* The sentence quotes both numbers, so it is only as sure as the less sure of them. */
static struct value quoted_together(struct value harm, struct value latency)
{
	if (!value_known(harm))
		return latency;
	harm.status = MAX(harm.status, latency.status);
	return value_with_caveats(harm, latency.caveats);
}

static void say(struct sheet *sheet, const struct span *span, bool costliest)
{
	const struct episode *episode = sheet->episode;
	g_autofree char *aggressor = label_of(&episode->aggressor);
	g_autoptr(GString) text = g_string_new(NULL);
	bool alone = *aggressor && value_reaches(added_share(sheet), ALONE_SHARE);
	struct value harm = episode->nr_victims ? slowdown_of(sheet, episode->victims) :
						  value_unavailable("nobody suffered");
	struct value quoted = quoted_together(harm, episode->culprit.latency);
	struct gist gist = {
		.topic = TOPIC_DISTURBANCE,
		.cost = fmax(value_number(harm), 0) * span_seconds(&episode->span) /
			span_seconds(span),
		.place = episode->culprit.place,
		.value = &quoted,
		.unit = value_known(harm) ? "fraction" : "ns",
	};

	g_string_printf(text, "From %s, ", sheet->when);
	if (episode->unattributed)
		g_string_append(text, episode->nr_victims ? "a load of unknown source" :
							    "the load had an unknown source");
	else if (!*aggressor)
		g_string_append(text, episode->nr_victims ? "a load that no one process added" :
							    "no one process added the load");
	else if (episode->nr_victims)
		g_string_append_printf(text, "the aggressor %s", aggressor);
	else
		g_string_append_printf(text, "%s %s, and no other process is seen to suffer",
				       aggressor,
				       alone ? "queued behind itself" : "added most load");
	say_victims(sheet, text);
	g_string_append_printf(
		text, ". Reads of all kinds that reached %s took %.0f ns each, against %s%.0f ns.",
		sheet->where, value_number(episode->culprit.latency),
		episode->usual_latency.caveats & CAVEAT_ASSUMED_IDLE ? "an assumed " : "the usual ",
		value_number(episode->usual_latency));
	if (episode->unattributed)
		g_string_append(
			text, " A busy process missed some events' turns; look at a longer span.");
	if (*aggressor && !alone && !episode->has_calm)
		g_string_append(
			text, " With no calm time to compare with, the heaviest reader is blamed.");
	model_say(sheet->analysis, &sheet->figure, gist, "%s", text->str);
	if (costliest && *aggressor && value_known(harm))
		advise(sheet, gist.cost);
}

static int by_cost(const void *a, const void *b)
{
	double difference = episode_cost(*(const struct episode *const *)b) -
			    episode_cost(*(const struct episode *const *)a);

	return (difference > 0) - (difference < 0);
}

static void describe(struct sheet *sheet)
{
	const struct culprit *culprit = &sheet->episode->culprit;
	const struct span *span = &sheet->episode->span;
	/* As many decimals as tell the ends apart, and one more. */
	int decimals = (int)fmax(0, ceil(1 - log10(span_seconds(span))));
	char component[COMPONENT_NAME_MAX];

	snprintf(sheet->when, sizeof(sheet->when), "%.*f to %.*f s", decimals,
		 (double)span->start_ns / 1e9, decimals, (double)span->end_ns / 1e9);
	component_name(&culprit->component, component);
	if (culprit->node != ANY && sheet->analysis->run->topology.nr_devices > 1)
		snprintf(sheet->where, sizeof(sheet->where), "%s of node %d", component,
			 culprit->node);
	else
		snprintf(sheet->where, sizeof(sheet->where), "%s", component);
	sheet->figure = model_figure(sheet->analysis, MODEL_ANALY, span);
	sheet->figure.component = culprit->component;
	sheet->figure.place = culprit->place;
	sheet->figure.node = culprit->node;
}

void episodes_emit(const struct analysis *analysis, const struct episode *episodes, size_t nr,
		   const struct span *span)
{
	g_autoptr(GPtrArray) ranked = g_ptr_array_new();
	struct figure about = model_figure(analysis, MODEL_ANALY, span);

	for (size_t i = 0; i < nr; i++)
		g_ptr_array_add(ranked, (void *)&episodes[i]);
	g_ptr_array_sort(ranked, by_cost);
	for (size_t i = 0; i < nr; i++) {
		struct sheet sheet = { .analysis = analysis, .episode = ranked->pdata[i] };
		g_autofree char *heading = NULL;

		describe(&sheet);
		heading = xasprintf("%s, at %s", sheet.when, sheet.where);
		if (i < EPISODES_SHOWN)
			sheet.figure.cell = (struct cell){ &episode_table, .heading = heading };
		emit_figures(&sheet);
		if (i < EPISODES_SAID)
			say(&sheet, span, !i);
		origins_free(&sheet.origins);
	}
	if (nr > EPISODES_SAID)
		model_say(analysis, &about, (struct gist){ .topic = TOPIC_DISTURBANCE },
			  "There are %zu episodes in all%s.", nr,
			  nr > EPISODES_SHOWN ? "; JSON, CSV and workbooks list each" : "");
}
