// SPDX-License-Identifier: GPL-2.0
/* The c2c view: the cache lines that cores take from each other. */
#include "model/samples/c2c.h"
#include "model/tier.h"

#include <stdio.h>
#include <string.h>

#define CUTOFF_USUAL 0.0015

enum {
	LINES_WITH_FINDING = 3
};

static const struct table sample_table = { "Sampled accesses", NULL };
static const struct table summary_table = { "Shared lines: those in which a load found another "
					    "core's modified copy (a HITM)",
					    NULL };
static const struct table line_table = { "Lines, by their share of the HITMs", NULL };

static struct value share_of(const struct contention *contention, struct whole part,
			     struct whole hitms)
{
	if (!value_number(hitms.sum))
		return value_unavailable("no HITM was sampled");
	return sampling_covered(whole_share(hitms, part), contention->coverages[SAMPLE_LOAD]);
}

/* Gives how many lines reach the cut-off. */
static size_t emit_summary(const struct contention *contention, struct figure figure,
			   const struct lines *lines, struct whole hitms)
{
	const struct model_options *options = &contention->analysis->options;
	double cutoff = options->has_cutoff ? options->cutoff : CUTOFF_USUAL;
	const struct ranking *ranking = &lines->ranking;
	struct batch shared = { lines->all.list, 0 }, unlisted = lines->all;
	size_t nr_listed = 0;

	for (size_t i = 0; i < ranking->nr; i++) {
		double own = batch_sum(ranking->groups[i], weigh_hitm);

		shared.nr += ranking->groups[i].nr;
		/* Rounding must not drop a share that equals the cut-off. */
		if (own / value_number(hitms.sum) < cutoff * (1 - 1e-12))
			continue;
		unlisted.list += ranking->groups[i].nr;
		unlisted.nr -= ranking->groups[i].nr;
		nr_listed++;
	}
	figure.cell = (struct cell){ &sample_table, .row = "in all lines" };
	c2c_emit_counts(contention, figure, METRIC_LOCAL_HITMS, lines->all);
	figure.cell.row = "in shared lines";
	c2c_emit_counts(contention, figure, METRIC_SHARED_LOCAL_HITMS, shared);

	figure.cell = (struct cell){ &summary_table, .row = "all" };
	model_show_in(contention->analysis, &figure, "lines", METRIC_SHARED_LINES, "lines",
		      value_from((double)ranking->nr, hitms.sum, hitms.sum));
	figure.cell.row = "below the cut-off, and not listed";
	model_show_in(contention->analysis, &figure, "lines", METRIC_UNLISTED_LINES, "lines",
		      value_from((double)(ranking->nr - nr_listed), hitms.sum, hitms.sum));
	model_show_in(contention->analysis, &figure, "of HITMs", METRIC_UNLISTED_SHARE, "fraction",
		      share_of(contention, batch_whole(unlisted, weigh_hitm), hitms));
	model_emit(contention->analysis, &figure, METRIC_CUTOFF, "fraction",
		   value_measured(cutoff));
	return nr_listed;
}

/* All that names a line. */
struct line_names {
	struct locus locus;
	char address[ADDRESS_TEXT_MAX], home[64];
	char row[64], heading[LABEL_TEXT_MAX];
};

static const char *sharing_phrase(const char *verdict)
{
	if (!strcmp(verdict, "unknown"))
		return "sharing of an unknown kind";
	if (!strcmp(verdict, "mixed"))
		return "both true and false sharing";
	return strcmp(verdict, "true") ? "false sharing" : "true sharing";
}

/* If processes map a line at different addresses, its first sample's address names it. */
static void name_line(struct line_names *names, struct figure *figure, const struct sample *first,
		      struct home home, const char *verdict)
{
	const char *mapping = sample_mapping(first)->name;

	names->locus = (struct locus){
		.address = address_text(names->address, first->address / LINE_BYTES * LINE_BYTES),
		.mapping = mapping,
		.sharing = verdict,
	};
	figure->locus = &names->locus;
	snprintf(names->home, sizeof(names->home), "on an unknown node");
	if (home.node) {
		figure->component = node_component(home.node->id);
		figure->place = tier_of_node(home.node);
		if (figure->place == PLACE_CXL)
			figure->node = home.node->id;
		if (figure->place == PLACE_DRAM && tier_is_flat(figure->run))
			figure->place = PLACE_MEMORY;
		snprintf(names->home, sizeof(names->home), "%son %s (node %d)",
			 value_number(home.share) < 1 ? "mostly " : "", place_name(figure->place),
			 home.node->id);
	}
	snprintf(names->row, sizeof(names->row), "%s %s, %s", names->address,
		 place_name(figure->place) ?: "?", verdict);
	snprintf(names->heading, sizeof(names->heading), "%s in %s, %s: %s", names->address,
		 mapping ? last_name(mapping) : "an unknown mapping", names->home,
		 sharing_phrase(verdict));
}

static void emit_line(const struct contention *contention, struct figure figure, struct batch line,
		      const struct value shares[2], bool with_finding)
{
	const struct analysis *analysis = contention->analysis;
	struct home home = line_home(&analysis->run->topology, line);
	struct sharing sharing = line_sharing(line);
	struct line_names names;

	name_line(&names, &figure, line.list[0], home, sharing.verdict);
	figure.cell = (struct cell){ &line_table, .row = names.row };
	model_show_in(analysis, &figure, "share", METRIC_LINE_SHARE, "fraction", shares[0]);
	model_show_in(analysis, &figure, "so far", METRIC_LINE_CUMULATIVE_SHARE, "fraction",
		      shares[1]);
	c2c_emit_counts(contention, figure, METRIC_LINE_LOCAL_HITMS, line);
	model_show_in(analysis, &figure, "false sharing", METRIC_LINE_FALSE_SHARE, "fraction",
		      sharing.false_share);
	model_emit(analysis, &figure, METRIC_LINE_HOME_SHARE, "fraction", home.share);
	if (with_finding)
		model_say(
			analysis, &figure,
			(struct gist){ .place = figure.place, .value = shares, .unit = "fraction" },
			"Line %s, %s, has %.3g%% of the HITMs: %s%s.", names.address, names.home,
			100 * value_number(shares[0]), sharing_phrase(sharing.verdict),
			strcmp(sharing.verdict, "false") ?
				"" :
				"; give each thread's data a line of its own");
	figure.cell.heading = names.heading;
	c2c_emit_offsets(contention, &figure, line);
}

static void analyse_lines(const struct contention *contention, const struct snapshot *snapshot)
{
	const struct analysis *analysis = contention->analysis;
	struct figure figure = model_figure(analysis, MODEL_C2C, &snapshot->span);
	struct whole hitms, so_far = { value_measured(0), 0 };
	struct lines lines;
	char remedy[REMEDY_TEXT_MAX];
	size_t nr_listed;

	figure.scope = analysis->run->application ? SCOPE_APPLICATION : SCOPE_MACHINE;
	lines_init(&lines, analysis->run, &snapshot->samples);
	hitms = batch_whole(lines.all, weigh_hitm);
	nr_listed = emit_summary(contention, figure, &lines, hitms);
	for (size_t i = 0; i < nr_listed; i++) {
		struct whole own = batch_whole(lines.ranking.groups[i], weigh_hitm);
		struct value shares[2];

		so_far = (struct whole){ value_add(so_far.sum, own.sum),
					 so_far.squares + own.squares };
		shares[0] = share_of(contention, own, hitms);
		shares[1] = share_of(contention, so_far, hitms);
		emit_line(contention, figure, lines.ranking.groups[i], shares,
			  i < LINES_WITH_FINDING);
	}
	if (!batch_sum(lines.all, count_load))
		model_finding(analysis, &figure, "No load was sampled; %s.",
			      sampling_remedy(remedy, analysis->run));
	else if (!lines.ranking.nr)
		model_finding(
			analysis, &figure,
			"None of the %.0f sampled loads found its line modified by another core.",
			batch_sum(lines.all, count_load));
	else if (!nr_listed)
		model_finding(
			analysis, &figure,
			"No line reaches the cut-off; lower --cutoff to see the %zu that have HITMs.",
			lines.ranking.nr);
	lines_free(&lines);
}

static void c2c_analyse(const struct analysis *analysis, const struct snapshot *snapshot)
{
	struct contention contention = { .analysis = analysis };

	for (enum sample_kind kind = 0; kind < SAMPLE_KINDS; kind++)
		contention.coverages[kind] = sampling_coverage(analysis->run, snapshot, kind);
	if (value_known(contention.coverages[SAMPLE_LOAD]))
		analyse_lines(&contention, snapshot);
	sampling_emit(analysis, MODEL_C2C, snapshot, SAMPLE_KINDS);
}

static const struct view view = {
	.summary = "Find contended cache lines, and tell true sharing from false",
	.example = "pfnl c2c --app server --coalesce symbol",
	.options = "top cutoff coalesce",
	.recorded = sampling_recorded,
};

const struct model model_c2c = {
	.id = MODEL_C2C, .reads_samples = true, .view = &view, .analyse = c2c_analyse
};
