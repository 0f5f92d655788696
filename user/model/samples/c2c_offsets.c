// SPDX-License-Identifier: GPL-2.0
/* The c2c view: who uses which part of a line. */
#include <glib.h>

#include "model/samples/c2c.h"

enum {
	TOP_USUAL = 32,
	COALESCE_USUAL = COALESCE_PID | COALESCE_TID | COALESCE_IP
};

static const struct table offset_table = { "Offsets in each line, with the latency of their loads",
					   NULL };

static int by_keys(const struct sample *a, const struct sample *b, const void *context)
{
	const struct code_site *site = sample_site(a), *other = sample_site(b);
	unsigned int keys = *(const unsigned int *)context;
	int order =
		ORDER(a->address % LINE_BYTES, b->address % LINE_BYTES) ?: ORDER(a->job, b->job);

	if (!order && keys & COALESCE_PID)
		order = ORDER(a->pid, b->pid);
	if (!order && keys & COALESCE_TID)
		order = ORDER(a->tid, b->tid);
	if (!order && keys & COALESCE_IP)
		order = ORDER(a->instruction, b->instruction);
	if (!order && keys & COALESCE_SYMBOL)
		order = ORDER((uintptr_t)site->function, (uintptr_t)other->function) ?:
				ORDER((uintptr_t)site->object, (uintptr_t)other->object);
	return order;
}

/* The weights of loads and stores do not compare, so stores only break ties. */
static double weigh_contending(const struct sample *sample)
{
	return sample->kind == SAMPLE_STORE ? 1e-12 * sample_weight(sample) : weigh_hitm(sample);
}

static int by_place_in_line(const void *left, const void *right)
{
	const struct sample *a = ((const struct batch *)left)->list[0];
	const struct sample *b = ((const struct batch *)right)->list[0];

	return by_keys(a, b, &(unsigned int){ COALESCE_USUAL }) ?: ORDER(a, b);
}

static int by_number(const void *a, const void *b)
{
	return ORDER(*(const int *)a, *(const int *)b);
}

/* Such as "0-3,8". Frees the numbers; gives NULL for none. */
static char *list_text(GArray *numbers)
{
	GString *text = g_string_new(NULL);
	const int *list = &g_array_index(numbers, int, 0);

	g_array_sort(numbers, by_number);
	for (size_t first = 0, end = 1; first < numbers->len; first = end++) {
		while (end < numbers->len && list[end] - list[end - 1] <= 1)
			end++;
		g_string_append_printf(text, "%s%d", first ? "," : "", list[first]);
		if (list[end - 1] != list[first])
			g_string_append_printf(text, "-%d", list[end - 1]);
	}
	g_array_unref(numbers);
	return g_string_free(text, !text->len);
}

static char *cpus_text(const struct topology *topology, struct batch row, bool as_nodes)
{
	GArray *numbers = g_array_sized_new(false, false, sizeof(int), 1);

	for (size_t i = 0; i < row.nr; i++) {
		const struct cpu *cpu = topology_cpu(topology, row.list[i]->cpu);
		int number = !as_nodes ? row.list[i]->cpu : cpu ? cpu->node : ANY;

		if (number >= 0)
			g_array_append_val(numbers, number);
	}
	return list_text(numbers);
}

/* What all of a row's samples agree on; the rest is 0 or NULL. */
struct agreement {
	int pid, tid;
	uint64_t instruction;
	struct code_site site;
};

static struct agreement agreement_of(struct batch row)
{
	const struct sample *first = row.list[0];
	struct agreement all = { first->pid, first->tid, first->instruction, *sample_site(first) };

	for (size_t i = 1; i < row.nr; i++) {
		const struct sample *sample = row.list[i];
		const struct code_site *site = sample_site(sample);

		all.pid = sample->pid == all.pid ? all.pid : 0;
		all.tid = sample->tid == all.tid ? all.tid : 0;
		all.instruction = sample->instruction == all.instruction ? all.instruction : 0;
		all.site.object = site->object == all.site.object ? site->object : NULL;
		all.site.function = site->function == all.site.function ? site->function : NULL;
		if (site->file != all.site.file || site->line != all.site.line)
			all.site.file = NULL;
	}
	return all;
}

static char *row_label(const struct figure *figure)
{
	const struct locus *locus = figure->locus;
	GString *label = g_string_new(locus->offset);
	char job[JOB_LABEL_MAX];

	if (job_kind(&figure->job))
		g_string_append_printf(label, " %s", job_label(&figure->job, job));
	if (figure->pid)
		g_string_append_printf(label, " pid %d", figure->pid);
	if (locus->tid)
		g_string_append_printf(label, " tid %d", locus->tid);
	if (locus->instruction)
		g_string_append_printf(label, " ip %s", locus->instruction);
	if (locus->function)
		g_string_append_printf(label, " %s", locus->function);
	if (locus->source)
		g_string_append_printf(label, " %s", last_name(locus->source));
	if (locus->cpus)
		g_string_append_printf(label, " CPU %s", locus->cpus);
	if (locus->nodes)
		g_string_append_printf(label, " node %s", locus->nodes);
	return g_string_free(label, false);
}

static int by_kind(const struct sample *a, const struct sample *b, const void *context)
{
	(void)context;
	return ORDER(a->kind, b->kind);
}

static void emit_numbers(const struct contention *contention, struct figure figure,
			 struct batch row)
{
	const struct analysis *analysis = contention->analysis;
	struct value coverage = contention->coverages[SAMPLE_LOAD];
	struct batch loads;

	c2c_emit_counts(contention, figure, METRIC_OFFSET_LOCAL_HITMS, row);
	batch_sort(row, by_kind, NULL);
	if (row.list[0]->kind != SAMPLE_LOAD)
		return;
	loads = batch_timed(batch_take(&row, by_kind, NULL));
	model_show_in(analysis, &figure, "median", METRIC_OFFSET_MEDIAN_CYCLES, "cycles",
		      sampling_covered(batch_percentile(loads, 50), coverage));
	model_show_in(analysis, &figure, "mean", METRIC_OFFSET_MEAN_CYCLES, "cycles",
		      sampling_covered(batch_mean(loads), coverage));
	model_show_in(analysis, &figure, "CV", METRIC_OFFSET_CV, "fraction",
		      value_multiply(batch_variation(loads), coverage));
}

static void emit_row(const struct contention *contention, struct figure figure, struct batch row)
{
	const struct topology *topology = &contention->analysis->run->topology;
	char offset[ADDRESS_TEXT_MAX], instruction[ADDRESS_TEXT_MAX], source[SOURCE_TEXT_MAX];
	g_autofree char *cpus = cpus_text(topology, row, false);
	g_autofree char *nodes = cpus_text(topology, row, true), *label = NULL;
	struct agreement all = agreement_of(row);
	struct locus locus = *figure.locus;

	locus.offset = address_text(offset, row.list[0]->address % LINE_BYTES);
	locus.tid = all.tid;
	locus.instruction = all.instruction ? address_text(instruction, all.instruction) : NULL;
	locus.function = all.site.function;
	locus.source = source_text(source, &all.site);
	locus.object = all.site.object;
	locus.cpus = cpus;
	locus.nodes = nodes;
	figure.pid = all.pid;
	figure.job = job_of_key(row.list[0]->job, contention->analysis->selection->by_job);
	figure.locus = &locus;
	label = row_label(&figure);
	figure.cell.row = label;
	emit_numbers(contention, figure, row);
}

void c2c_emit_offsets(const struct contention *contention, const struct figure *line_figure,
		      struct batch line)
{
	const struct model_options *options = &contention->analysis->options;
	unsigned int keys = options->coalesce ?: COALESCE_USUAL;
	struct ranking ranking =
		batch_rank(line, by_keys, &keys, weigh_contending, options->top ?: TOP_USUAL);
	g_autofree char *others = xasprintf("%zu more, past --top", ranking.nr_others);
	struct locus locus = *line_figure->locus;
	struct figure figure = *line_figure;

	figure.cell.table = &offset_table;
	qsort(ranking.groups, ranking.nr, sizeof(*ranking.groups), by_place_in_line);
	for (size_t i = 0; i < ranking.nr; i++)
		emit_row(contention, figure, ranking.groups[i]);
	locus.offset = THE_OTHERS;
	figure.locus = &locus;
	figure.cell.row = others;
	if (ranking.nr_others)
		emit_numbers(contention, figure, ranking.others);
	free(ranking.groups);
}
