// SPDX-License-Identifier: GPL-2.0
#include "import/import.h"

#include <string.h>

#include "base/memory.h"
#include "data/binding.h"
#include "import/form.h"
#include "import/layout.h"

/* A file is read again for each rank or cgroup. */
#define STRAND_BYTES_MAX (1LL << 30)

static void describe_spread(struct perf_run *r, enum quantity quantity, const char *key)
{
	struct counts counts FREED_BY(counts_free) = counts_new(&r->run);
	const struct binding *binding = counts_binding(&counts, quantity);
	int event = binding->reach == REACH_COUNTED ? *binding->sums->addends->events : NO_EVENT;

	for_each_row(row, &r->survey)
		if (event != NO_EVENT && (row->index == event || row->alias_index == event) &&
		    row->spread > 0)
			run_set_fact(&r->run, key, "%.2f%%", 100 * row->spread);
}

/* Without a header, only gaps among the CPUs' numbers show that some were left out. */
static void describe_cpus(struct run *run, const char *target)
{
	const int *cpus = run->layout.cpus;
	int nr = (int)run->layout.nr_cpus;

	if (target && g_str_has_prefix(target, CPU_TARGET))
		run_set_fact(run, FACT_CPUS, "%s", target);
	else if (target || !nr || cpus[nr - 1] < nr)
		return;
	else if (nr == 1)
		run_set_fact(run, FACT_CPUS, CPU_TARGET "%d", *cpus);
	else if (cpus[nr - 1] - *cpus < nr)
		run_set_fact(run, FACT_CPUS, CPU_TARGET "%d-%d", *cpus, cpus[nr - 1]);
	else
		run_set_fact(run, FACT_CPUS, "%d of " CPU_TARGET "%d-%d", nr, *cpus, cpus[nr - 1]);
}

static void describe(struct perf_run *r, const char *name)
{
	const struct perf_about *about = &r->survey.about;
	const struct perf_strand *strand = &r->start.strand;
	struct run *run = &r->run;
	/* With no header, counts for each CPU or box are the only sign of a whole machine. */
	bool machine = about->target ?
			       !strcmp(about->target, "system wide") ||
				       g_str_has_prefix(about->target, CPU_TARGET) :
			       run->topology.nr_boxes || strspn(r->survey.places->label, "CSN");

	run->host = xstrdup("unknown");
	if (*strand->cgroup)
		run->application = xasprintf("cgroup:%s", strand->cgroup);
	else if (!machine)
		run->application = xstrdup(about->target ? about->target : "unknown");
	describe_cpus(run, about->target);
	if (r->survey.tsc_ns > 0)
		run->topology.tsc_hz = 1e9 * r->survey.tsc_ticks / r->survey.tsc_ns;
	run->started_ns = about->started_ns;
	run_set_fact(run, "imported from", "%s, from line %zu", name, r->start.line_number + 1);
	if (about->repeats)
		run_set_fact(run, "repeats", "counts are the mean of %u runs", about->repeats);
	describe_spread(r, Q_CYCLES, FACT_CYCLES_SPREAD);
	describe_spread(r, Q_INSTRUCTIONS, FACT_INSTRUCTIONS_SPREAD);
	if (*strand->rank || *strand->cgroup)
		run_set_fact(run, FACT_RANK, "%s%s%s", strand->rank,
			     *strand->rank && *strand->cgroup ? ", " : "", strand->cgroup);
	if (r->start.bare || r->survey.rounded)
		run_set_fact(
			run, FACT_COUNTS,
			r->start.bare ?
				"this perf does not say whether it scaled them" :
				"some have an exponent, so a spreadsheet may have rounded them");
}

static const char *list_count(const struct perf_line *line, struct perf_number count, void *keys)
{
	guint key = (g_str_hash(line->event) * 31 + g_str_hash(line->pmu)) * 1000003 +
		    g_str_hash(line->place);

	(void)count;
	g_array_append_val(keys, key);
	return line->time_ns ? "it has intervals" : NULL;
}

/*
 * Nothing stands between runs that were appended with -x or -j, but their events repeat to the
 * end, as those of one run's groups do not. Gives how many runs follow, and sets their length.
 */
static size_t find_appended(struct perf_scanner *scanner)
{
	g_autoptr(GArray) list = g_array_new(false, false, sizeof(guint));
	struct perf_scanner ahead = *scanner;
	struct perf_about about;
	struct error ignored;
	bool headless;

	ahead.counts_max = scanner->counts_max = 0;
	headless = !perf_scan_run(&ahead, &about, list_count, list, &ignored) && !about.target &&
		   !about.elapsed_ns;
	free(about.target);
	for (size_t length = 1; headless && 2 * length <= list->len; length++) {
		const guint *keys = (const guint *)list->data;

		if (keys[list->len - 1] != keys[list->len - 1 - length] ||
		    memcmp(keys, keys + length, (list->len - length) * sizeof(*keys)) != 0)
			continue;
		scanner->counts_max = length;
		return (list->len + length - 1) / length;
	}
	return 1;
}

/* Gives 1 if there was another run. */
static int survey_run(struct perf_file *file, struct error *err)
{
	const struct processor *processor = file->hints.processor;
	struct perf_run *r = APPEND(file->runs, file->nr_runs);
	struct topology *topology = &r->run.topology;

	*r = (struct perf_run){ .start = file->scanner };
	perf_survey_init(&r->survey, &file->hints);
	if (perf_scan_run(&file->scanner, &r->survey.about, perf_survey_add, &r->survey, err))
		return -1;
	if (!r->survey.nr_rows ||
	    (file->nr_runs > 1 && perf_survey_sums_up(&r->survey, &r[-1].survey))) {
		perf_survey_free(&file->runs[--file->nr_runs].survey);
		return r->survey.nr_rows > 0;
	}
	if (file->nr_runs > PERF_RUNS_MAX)
		return fail(err, "%s has more than %d runs; split it", r->start.name,
			    PERF_RUNS_MAX);
	if (processor)
		snprintf(topology->processor, sizeof(topology->processor), "%s", processor->name);
	if (perf_layout_make(&r->run, &r->survey, err))
		return -1;
	describe(r, r->start.name);
	return 1;
}

static int survey_strand(struct perf_file *file, struct error *err)
{
	int ret = 1;

	for (size_t left = 0; ret > 0; left--) {
		left = left ? left : find_appended(&file->scanner);
		ret = survey_run(file, err);
	}
	return ret;
}

static int survey_file(struct perf_file *file, FILE *stream, const char *name, struct error *err)
{
	g_autoptr(GArray) strands = g_array_new(false, true, sizeof(struct perf_strand));
	struct perf_scanner *scanner = &file->scanner;
	off_t start = ftello(stream);

	if (perf_scanner_init(scanner, stream, name, err))
		return -1;
	scanner->strands = g_array_set_size(strands, 1);
	for (guint i = 0; i < strands->len; i++) {
		if (i && (long long)strands->len * (scanner->offset - start) > STRAND_BYTES_MAX)
			return fail(
				err,
				"%s has %u ranks or cgroups, which times its size is over the limit of 1 GiB; split it",
				name, strands->len - 1);
		scanner->strand = g_array_index(strands, struct perf_strand, i);
		scanner->offset = start;
		scanner->line_number = 0;
		if (survey_strand(file, err))
			return -1;
		scanner->strands = NULL;
	}
	return file->nr_runs ?
		       0 :
		       fail(err,
			    "%s has no line with a count of perf stat's; --metric-only, --per-cache and --per-cluster give none that import reads",
			    name);
}

/* Names the files that are taken for perf stat's. It leaves the stream where it was. */
static int check_kind(FILE *stream, const char *name, struct error *err)
{
	static const char *const kinds[][2] = {
		{ "^PERFILE2", "a perf.data file, from perf record or perf stat record" },
		{ "^(\\x1f\\x8b|\\xfd7zXZ|PK\\x03\\x04|\\x28\\xb5\\x2f\\xfd)",
		  "an archive or a workbook" },
		{ "(?m)^\"?Date\"?[,;]\"?Time\"?[,;].*(EXEC|IPC|Read)", "Intel PCM's CSV" },
		{ "(?m)^(STRUCT,Info,|TABLE,(Group|Region) )", "LIKWID's CSV" },
	};
	char head[1 << 16];
	off_t start = ftello(stream);

	head[fread(head, 1, sizeof(head) - 1, stream)] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (g_regex_match_simple(kinds[i][0], head, G_REGEX_RAW, 0))
			return fail(err,
				    "%s is %s; import reads only the text that perf stat prints",
				    name, kinds[i][1]);
	return fseeko(stream, start, SEEK_SET) ? fail(err, "cannot read %s: %m", name) : 0;
}

struct perf_file *perf_file_open(FILE *stream, const char *name, const char *processor,
				 const char *events, struct error *err)
{
	struct perf_file *file = xcalloc(1, sizeof(*file));

	file->hints =
		(struct perf_hints){ processor ? processor_find(processor, err) : NULL, events };
	if ((!processor || file->hints.processor) && !check_kind(stream, name, err) &&
	    !survey_file(file, stream, name, err))
		return file;
	perf_file_close(file);
	return NULL;
}

void perf_file_close(struct perf_file *file)
{
	for (size_t i = 0; i < file->nr_runs; i++) {
		perf_survey_free(&file->runs[i].survey);
		run_free(&file->runs[i].run);
	}
	free(file->runs);
	free(file);
}

int perf_file_read(struct perf_file *file, size_t index, snapshot_taker *take, void *context,
		   struct error *err)
{
	struct perf_run *r = &file->runs[index];

	return perf_fill(r->start, &r->survey, &r->run, take, context, err);
}
