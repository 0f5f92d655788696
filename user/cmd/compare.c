// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "base/memory.h"
#include "cmd/commands.h"
#include "cmd/offline.h"
#include "model/compare/study.h"
#include "output/output.h"

enum {
	GROUPS_MAX = 32
};

/* A run, and the word that named it. */
struct taken {
	struct run run;
	const char *word;
	bool in_part;
};

struct gathering {
	struct study study;
	GPtrArray *taken;
	const char *word; /* the one that is being read */
	bool in_part;
};

static void free_taken(void *taken)
{
	run_free(&((struct taken *)taken)->run);
	free(taken);
}

static void gather(struct run *run, const struct snapshot *sum, void *context)
{
	struct gathering *g = context;
	struct taken *taken = xcalloc(1, sizeof(*taken));

	g_ptr_array_add(g->taken, taken);
	*taken = (struct taken){ *run, g->word, g->in_part };
	*run = (struct run){ 0 };
	study_add(&g->study, &taken->run, sum);
}

/* RUN@FROM..TO is a part of a run, unless that is some run's name. Either end may be left out. */
static int gather_group(struct gathering *g, const struct options *options, const char *word,
			struct error *err)
{
	g_auto(GStrv) parts = g_regex_split_simple("^(.+)@(.*?)\\.\\.(.*)$", word, G_REGEX_RAW, 0);
	struct options part = *options;
	size_t before = g->taken->len;
	int ret;

	g->word = word;
	g->in_part = false;
	study_begin_group(&g->study, word);
	ret = offline_sums(options, word, gather, g, err);
	if (!ret || g->taken->len > before || g_strv_length(parts) < 4)
		return ret;
	g->in_part = true;
	part.from = *parts[2] ? parts[2] : options->from;
	part.last_ns = *parts[2] ? 0 : options->last_ns;
	part.to = *parts[3] ? parts[3] : options->to;
	return offline_sums(&part, parts[1], gather, g, err);
}

/* One run can match two words: a glob can overlap another, or a name. */
static bool is_taken_twice(const struct taken *a, const struct taken *b)
{
	return strcmp(a->word, b->word) != 0 && !(a->in_part || b->in_part) &&
	       !strcmp(a->run.name, b->run.name) && a->run.started_ns == b->run.started_ns &&
	       !g_strcmp0(run_fact(&a->run, "imported from"), run_fact(&b->run, "imported from"));
}

static int check_runs(const struct gathering *g, struct error *err)
{
	const struct taken *first = g->taken->pdata[0];

	for (size_t i = 1; i < g->taken->len; i++) {
		const struct taken *taken = g->taken->pdata[i];

		/* A run of the whole machine counts every program's cycles. */
		if (!taken->run.application != !first->run.application)
			return fail(
				err,
				"of runs %s and %s, one watched an application and the other the whole machine; compare runs of one kind",
				first->run.name, taken->run.name);
		for (size_t j = 0; j < i; j++)
			if (is_taken_twice(g->taken->pdata[j], taken))
				return fail_usage(
					err,
					"run %s would be on both sides; name the runs more narrowly, or by their paths",
					taken->run.name);
	}
	return 0;
}

static int write_study(struct gathering *g, enum basis basis, const struct options *options,
		       struct error *err)
{
	struct output *output = output_open(options->format, options->file, err);
	struct error later;
	int ret;

	if (!output)
		return -1;
	study_emit(&g->study, basis, output_sink(output));
	ret = output_end_span(output, err);
	return output_close(output, ret ? &later : err) ? -1 : ret;
}

static int compare_main(const struct options *options, struct error *err)
{
	g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(free_taken);
	const struct words *words = &options->arguments;
	struct gathering g = { .study.by = options->selection.by_job, .taken = taken };
	enum basis basis = BASIS_AUTOMATIC;
	int ret = 0;

	if (words->nr < 2)
		return fail_usage(err,
				  "compare takes two runs or more, or globs in quotes, as in: %s",
				  options->command->example);
	if (words->nr > GROUPS_MAX)
		return fail_usage(
			err,
			"compare takes at most %d groups; put a glob in quotes to make its runs one",
			GROUPS_MAX);
	if (options->selection.by_core)
		return fail_usage(
			err,
			"compare has no rows for each CPU; --by takes process, cgroup or user");
	if (options->per && !strcasecmp(options->per, "total"))
		basis = BASIS_TOTAL;
	else if (options->per && !strcasecmp(options->per, "instruction"))
		basis = BASIS_INSTRUCTION;
	else if (options->per)
		return fail_usage(err, "--per takes total or instruction, not '%s'", options->per);
	for (size_t i = 0; !ret && i < words->nr; i++)
		ret = gather_group(&g, options, words->list[i], err);
	ret = ret || check_runs(&g, err) || write_study(&g, basis, options, err);
	study_free(&g.study);
	return ret ? -1 : 0;
}

const struct command command_compare = {
	.name = "compare",
	.summary = "Measure how much slower runs were than a baseline, and which stalls explain it",
	.arguments = "BASELINE RUN[@FROM..TO]...",
	.options = "cgroup pid by per from to last file format influx config with-arguments",
	.example = "pfnl compare 'dram*' 'half*' 'cxl*'",
	.run = compare_main,
};
