// SPDX-License-Identifier: GPL-2.0
#include "cmd/offline.h"

#include <glib.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/moment.h"
#include "base/shell.h"
#include "base/text.h"
#include "cmd/driver.h"
#include "cmd/excerpt.h"
#include "cmd/jobs/focus.h"
#include "cmd/runs.h"
#include "data/pooling.h"
#include "data/shift.h"
#include "output/output.h"
#include "store/service_files.h"

/* One run on its way through a job. */
struct pass {
	struct source *source;
	struct excerpt excerpt;
	struct focus focus;
	struct output *output; /* NULL if only the total is wanted */
	bool output_failed, on_terminal, failure_shown;
	struct driver driver;
	bool wants_total;

	uint64_t every_ns, span_number; /* of the span that is being summed */
	bool for_charts; /* snapshots are summed only to fit the job's spans_max */
	struct snapshot span, total;
	uint64_t in_span, in_total; /* snapshots */
	struct span read; /* from the first of them to the last */

	size_t next_gap; /* among the source's */
	uint64_t gaps_ns; /* those between the snapshots that were read */
	const char *why_gaps;
};

static const char *clock_text(char text[MOMENT_TEXT_MAX], const struct pass *pass, uint64_t ns)
{
	return moment_text(text, (int64_t)((uint64_t)pass->source->run.started_ns + ns));
}

/* Seconds since the run began mean little to whoever reads the service, or asks by the clock. */
static bool goes_by_clock(const struct pass *pass)
{
	return pass->excerpt.by_clock || run_fact(&pass->source->run, FACT_SERVICE_FILE);
}

static void add_to_sum(struct snapshot *sum, const struct snapshot *snapshot,
		       const struct pass *pass)
{
	snapshot_add(sum, snapshot, &pass->source->run);
	if (pass->driver.reads_samples)
		samples_add(&sum->samples, &snapshot->samples);
}

static int end_span(struct pass *pass, struct error *err)
{
	pass->output_failed = output_end_span(pass->output, err);
	return pass->output_failed ? -1 : 0;
}

static int emit_span(struct pass *pass, const struct snapshot *span, struct error *err)
{
	if (pass->on_terminal && pass->driver.feeds & FEED_SPANS)
		progress_clear();
	driver_feed(&pass->driver, span, pass->for_charts ? FEED_SPANS : FEED_SPANS | FEED_SERIES);
	return end_span(pass, err);
}

static int emit_summed_span(struct pass *pass, struct error *err)
{
	int ret = pass->in_span ? emit_span(pass, &pass->span, err) : 0;

	snapshot_clear(&pass->span, &pass->source->run);
	pass->in_span = 0;
	return ret;
}

static int add_to_series(struct pass *pass, const struct snapshot *snapshot, struct error *err)
{
	bool after_gap = snapshot->span.start_ns > pass->span.span.end_ns;
	uint64_t number;

	if (!pass->every_ns) {
		driver_watch(&pass->driver, snapshot);
		return emit_span(pass, snapshot, err);
	}
	number = (span_middle(&snapshot->span) - pass->excerpt.from_ns) / pass->every_ns;
	if ((number != pass->span_number || (pass->for_charts && after_gap)) &&
	    emit_summed_span(pass, err))
		return -1;
	driver_watch(&pass->driver, snapshot);
	/* Summing for the charts must not change what a model of series finds. */
	if (pass->for_charts)
		driver_feed(&pass->driver, snapshot, FEED_SERIES);
	pass->span_number = number;
	pass->in_span++;
	add_to_sum(&pass->span, snapshot, pass);
	return 0;
}

static int nothing_to_read(const struct pass *pass, struct error *err)
{
	struct source *source = pass->source;
	const char *name = source->run.name;
	char from[MOMENT_TEXT_MAX], to[MOMENT_TEXT_MAX];

	if (runs_check_damage(source, err))
		return -1;
	if (!source->tally.chunks)
		return fail(err, "run %s has no snapshots%s", name, source->live ? " yet" : "");
	for (const struct gap *gap = source->gaps; gap < source->gaps + source->nr_gaps; gap++)
		if (gap->start_ns <= pass->excerpt.from_ns && pass->excerpt.to_ns <= gap->end_ns)
			return fail(err, "nothing was recorded from %s to %s: %s",
				    clock_text(from, pass, gap->start_ns),
				    clock_text(to, pass, gap->end_ns), gap->why);
	if (goes_by_clock(pass))
		return fail(
			err,
			"run %s lasts from %s to %s, and none of its snapshots has its middle in the span that was asked for; choose another",
			name, clock_text(from, pass, 0),
			clock_text(to, pass, source->tally.end_ns));
	return fail(
		err,
		"run %s lasts %.3f s, and none of its snapshots has its middle between --from and --to; choose a wider span",
		name, (double)source->tally.end_ns / 1e9);
}

/* Comes before the first figure, since the rest may be of a shell or of half the work. */
static void show_failure(struct pass *pass)
{
	static const struct table table = { "The command failed", NULL };
	const struct analysis *analysis = &pass->driver.analysis;
	int status = pass->source->ending.exit_status;
	struct span span = pass->read;
	struct figure figure;

	if (!pass->output || pass->failure_shown || !exit_status_is_failure(status))
		return;
	pass->failure_shown = true;
	span.end_ns = MIN(pass->source->tally.end_ns, pass->excerpt.to_ns);
	figure = model_figure(analysis, MODEL_FAILURE, &span);
	figure.cell = (struct cell){ &table, .row = "the command", .column = "exit status" };
	model_show(analysis, &figure, METRIC_EXIT_STATUS, NULL, value_measured(status));
	model_say(
		analysis, &figure, (struct gist){ .topic = TOPIC_DOUBT },
		"The command %s, with exit status %d, so the figures may not be of the work that was meant.",
		status == STATUS_CANNOT_RUN || status == STATUS_NOT_FOUND ? "could not be started" :
									    "failed",
		status);
}

static void note_clock(const struct pass *pass)
{
	uint64_t end_ns = MIN(pass->source->tally.end_ns, pass->excerpt.to_ns);
	char from[MOMENT_TEXT_MAX], to[MOMENT_TEXT_MAX];

	note("reading run %s from %s, which is at %.1f s, to %s", pass->source->run.name,
	     clock_text(from, pass, pass->read.start_ns), (double)pass->read.start_ns / 1e9,
	     clock_text(to, pass, end_ns));
}

static void show_gaps(struct pass *pass, const struct span *span, uint64_t gaps_ns, const char *why)
{
	static const struct table table = { "Gaps", NULL };
	struct analysis analysis = { .run = &pass->source->run };
	struct figure figure = model_figure(&analysis, MODEL_SAMPLER, span);
	char from[MOMENT_TEXT_MAX], to[MOMENT_TEXT_MAX];
	g_autofree char *sentence = xasprintf(
		"Between %s and %s, %.1f s were not recorded, as %s. Totals leave that time out, and their spans are that much shorter",
		clock_text(from, pass, span->start_ns), clock_text(to, pass, span->end_ns),
		(double)gaps_ns / 1e9, why);

	if (!pass->output) {
		note("%s", sentence);
		return;
	}
	analysis.sink = output_sink(pass->output);
	figure.cell = (struct cell){ &table, .row = "the service", .column = "not recorded" };
	model_show(&analysis, &figure, METRIC_GAPS, "ns", value_measured((double)gaps_ns));
	model_say(&analysis, &figure, (struct gist){ .topic = TOPIC_DOUBT }, "%s.", sentence);
}

/*
 * Gives the length of the gaps between the last snapshot and this one. A series breaks at each.
 * A total is not scaled over them, as the machine did other work then.
 */
static int cross_gaps(struct pass *pass, const struct snapshot *snapshot, uint64_t *gaps_ns,
		      struct error *err)
{
	const struct source *source = pass->source;

	for (*gaps_ns = 0; pass->next_gap < source->nr_gaps; pass->next_gap++) {
		const struct gap *gap = &source->gaps[pass->next_gap];
		struct span span = { gap->start_ns, gap->end_ns, 0 };

		if (gap->end_ns > snapshot->span.start_ns)
			break;
		if (!pass->in_total)
			continue;
		*gaps_ns += gap->end_ns - gap->start_ns;
		pass->why_gaps =
			!pass->why_gaps || !strcmp(pass->why_gaps, gap->why) ?
				gap->why :
				"the service was away for several reasons, which its marks give";
		if (emit_summed_span(pass, err))
			return -1;
		if (pass->wants_total)
			continue;
		show_gaps(pass, &span, gap->end_ns - gap->start_ns, gap->why);
		if (end_span(pass, err))
			return -1;
	}
	pass->gaps_ns += *gaps_ns;
	return 0;
}

static int take_snapshot(struct pass *pass, const struct snapshot *snapshot, struct error *err)
{
	uint64_t gaps_ns;

	if (cross_gaps(pass, snapshot, &gaps_ns, err))
		return -1;
	if (!pass->in_total++) {
		pass->read.start_ns = snapshot->span.start_ns;
		if (goes_by_clock(pass))
			note_clock(pass);
		show_failure(pass);
	}
	pass->read.end_ns = snapshot->span.end_ns;
	if (pass->wants_total)
		add_to_sum(&pass->total, snapshot, pass);
	if (gaps_ns)
		snapshot_leave_out(&pass->total, gaps_ns);
	if (pass->driver.feeds & (FEED_SPANS | FEED_SERIES))
		return add_to_series(pass, snapshot, err);
	driver_watch(&pass->driver, snapshot);
	return 0;
}

static int read_snapshots(struct pass *pass, struct error *err)
{
	const struct snapshot *snapshot;
	bool was_live = pass->source->live;
	int ret;

	runs_note_state(pass->source);
	source_skip_to(pass->source, focus_needs_past(&pass->focus) ? 0 : pass->excerpt.from_ns);
	while ((ret = runs_next(pass->source, &snapshot, err)) > 0) {
		uint64_t middle_ns = span_middle(&snapshot->span);
		bool wanted = middle_ns >= pass->excerpt.from_ns;

		if (middle_ns >= pass->excerpt.to_ns)
			break;
		ret = focus_apply(&pass->focus, &pass->source->decoder.snapshot, wanted, err) ?:
			      wanted ? take_snapshot(pass, snapshot, err) :
				       0;
		if (ret)
			break;
		progress_show(pass->source, snapshot->span.end_ns);
	}
	progress_clear();
	if (ret < 0 && pass->output)
		output_cut_short(pass->output);
	if (ret < 0)
		return -1;
	/* A run that was followed has ended since. */
	if (was_live && !pass->source->live) {
		runs_note_state(pass->source);
		show_failure(pass);
	}
	if (pass->gaps_ns && pass->wants_total)
		show_gaps(pass, &pass->read, pass->gaps_ns, pass->why_gaps);
	return pass->in_total ? focus_conclude(&pass->focus, pass->driver.reads_samples, err) :
				nothing_to_read(pass, err);
}

static void add_models(struct pass *pass, const struct model *const *models, bool total)
{
	for (; models && *models; models++)
		if (model_applies(*models, &pass->source->run))
			driver_add(&pass->driver, *models, total);
}

/* The length of a span, in whole snapshots, that gives at most spans_max; 0 if none is needed. */
static uint64_t every_for(const struct pass *pass, unsigned int spans_max)
{
	const struct tally *tally = &pass->source->tally;
	uint64_t end_ns = MIN(tally->end_ns, pass->excerpt.to_ns), snapshot_ns;

	if (!spans_max || !tally->snapshots || end_ns <= pass->excerpt.from_ns)
		return 0;
	snapshot_ns = tally->end_ns / (tally->snapshots + tally->lost) + 1;
	if ((end_ns - pass->excerpt.from_ns) / snapshot_ns < spans_max)
		return 0;
	return snapshot_ns * ((end_ns - pass->excerpt.from_ns) / snapshot_ns / spans_max + 1);
}

/* Outputs that describe a run show its facts. */
static void add_facts(struct source *source, const struct options *options)
{
	struct run *run = &source->run;

	run->with_arguments = options->with_arguments;
	run_set_fact(run, FACT_STATE, "%s", runs_state(source));
	if (source->ending.exit_status >= 0)
		run_set_fact(run, "exit_status", "%d", source->ending.exit_status);
	if (!source->end_unknown)
		run_set_fact(run, "snapshots",
			     "%" PRIu64 ", of which %" PRIu64 " valid; %" PRIu64 " lost",
			     source->tally.snapshots, source->tally.valid, source->tally.lost);
}

/* In the output itself, since a file is passed on without the message and the exit status. */
static int show_damage(struct pass *pass, const struct options *options, struct error *err)
{
	static const struct table table = { "The recording is damaged", NULL };
	struct source *source = pass->source;
	struct analysis analysis = { .run = &source->run, .sink = output_sink(pass->output) };
	struct figure figure = model_figure(&analysis, MODEL_DAMAGE, &pass->read);

	if (!source->nr_damaged)
		return 0;
	if (source_verify(source, err))
		return -1;
	add_facts(source, options);
	figure.cell = (struct cell){ &table, .row = "snapshots", .column = "unreadable" };
	model_show(&analysis, &figure, METRIC_UNREADABLE, "snapshots",
		   source->nr_unreadable < 0 ? value_unavailable(source->damage.text) :
					       value_measured((double)source->nr_unreadable));
	model_say(&analysis, &figure, (struct gist){ .topic = TOPIC_DOUBT },
		  "The recording is damaged: %s.", source->damage.text);
	return 0;
}

static void append_words(GString *name, const char *kind, const struct words *words)
{
	for (size_t i = 0; i < words->nr; i++)
		g_string_append_printf(name, "%s%s-%s", name->len ? "-" : "", kind, words->list[i]);
}

/*
 * A sum ends with its last snapshot, and in a database one would replace the other. So would the
 * figures of chosen processes replace the application's.
 */
static void name_spans(struct pass *pass, const struct options *options, const char *word,
		       uint64_t ns, const char *otherwise)
{
	g_autoptr(GString) name = g_string_new(ns ? word : otherwise);
	char seconds[NUMBER_TEXT_MAX];

	if (ns)
		g_string_append(name, text_seconds(seconds, ns));
	append_words(name, "pid", &options->pids);
	append_words(name, "cgroup", &options->cgroups);
	output_name_spans(pass->output, name->str);
}

static int run_job(struct pass *pass, const struct options *options, const struct offline_job *job,
		   struct error *err)
{
	const struct run *run = &pass->source->run;
	int ret;

	if (job->required && !model_applies(job->required, run))
		return fail(
			err,
			"run %s has nothing for %s to show; record it with pfnl monitor --view %s",
			run->name, model_name(job->required->id), model_name(job->required->id));
	add_facts(pass->source, options);
	pass->driver.analysis = (struct analysis){ .run = run,
						   .selection = &options->selection,
						   .options = options->model,
						   .sink = output_sink(pass->output) };
	pass->on_terminal = !options->file && isatty(STDOUT_FILENO);
	pass->every_ns = options->every_ns ? options->every_ns : every_for(pass, job->spans_max);
	pass->for_charts = pass->every_ns && !options->every_ns;
	snapshot_init(&pass->span, run);
	snapshot_init(&pass->total, run);
	output_begin_run(pass->output, run);
	add_models(pass, job->series, false);
	add_models(pass, job->totals, true);
	pass->wants_total = pass->driver.feeds & FEED_TOTAL;
	name_spans(pass, options, "every-", pass->every_ns, "");
	ret = read_snapshots(pass, err) || emit_summed_span(pass, err);
	name_spans(pass, options, "total-from-", pass->excerpt.from_ns, "total");
	if (ret)
		driver_abandon(&pass->driver);
	else
		driver_end(&pass->driver, &pass->total);
	ret = ret || show_damage(pass, options, err) || end_span(pass, err) ||
	      runs_check_damage(pass->source, err);
	snapshot_free(&pass->span);
	snapshot_free(&pass->total);
	return ret ? -1 : 0;
}

static int check_pooling(const struct selection *selection, const struct run *run,
			 struct error *err)
{
	bool hidden = selection->by_core && run_is_pooled(run);

	for (size_t c = 0; c < selection->nr_components; c++) {
		const struct component *component = &selection->components[c];

		hidden |= component->stages & CORE_STAGES ?
				  pooling_hides_cpus(run, &component->range) :
				  component->stages & BIT(STAGE_CHA) &&
					  pooling_hides_chas(run, &component->range);
	}
	return hidden ? fail_usage(err, POOLED_REASON
				   "; choose whole clusters, or give the service --by core") :
			0;
}

static int check_request(struct pass *pass, const struct options *options, struct error *err)
{
	struct run *run = &pass->source->run;

	if (runs_prepare(pass->source, options, err) ||
	    focus_init(&pass->focus, run, options, false, err))
		return -1;
	/* A mark that is not found may be one that was lost. */
	if (excerpt_resolve(&pass->excerpt, options, run, pass->source->tally.end_ns, err))
		return pass->source->nr_damaged ?
			       fail(err, "%s is damaged: %s; %s", pass->source->origin,
				    pass->source->damage.text, err->text) :
			       -1;
	return selection_check(&options->selection, &run->topology, err) ?:
		       check_pooling(&options->selection, run, err);
}

static void pass_close(struct pass *pass)
{
	focus_free(&pass->focus);
	source_close(pass->source);
}

/* Checks the later runs before --file is opened, so that a mistake leaves the old file whole. */
static int check_requests(struct catalogue *catalogue, const struct options *options,
			  struct error *err)
{
	int ret = 0;

	for (size_t i = 1; !ret && i < catalogue->nr_chosen; i++) {
		struct pass pass = { .source = catalogue_open(catalogue, i, err) };

		ret = pass.source ? check_request(&pass, options, err) : 0;
		pass_close(&pass);
	}
	return ret;
}

/* A run that cannot be read fails the command, but only after the others have been read. */
static int run_all(struct catalogue *catalogue, struct output *output,
		   const struct options *options, const struct offline_job *job, struct error *err)
{
	size_t nr_failed = 0;

	for (size_t i = 0; i < catalogue->nr_chosen; i++) {
		struct pass pass = { .source = catalogue_open(catalogue, i, err),
				     .output = output };
		bool failed = !pass.source || check_request(&pass, options, err) ||
			      run_job(&pass, options, job, err);

		pass_close(&pass);
		if (failed && (catalogue->nr_chosen == 1 || err->usage || pass.output_failed))
			return -1;
		if (failed)
			note("%s", err->text);
		nr_failed += failed;
	}
	return nr_failed ? fail(err, "%zu of the %zu runs could not be read whole", nr_failed,
				catalogue->nr_chosen) :
			   0;
}

int offline_run(const struct options *options, const struct offline_job *job, struct error *err)
{
	struct catalogue catalogue FREED_BY(catalogue_free) = { 0 };
	struct output *output;
	struct error later;
	int ret;

	if (runs_read(&catalogue, options, err) || runs_choose(&catalogue, options, err) ||
	    (options->follow && runs_follow(&catalogue, err)) ||
	    check_requests(&catalogue, options, err))
		return -1;
	output = (options->follow ? output_open_live : output_open)(job->format ?: options->format,
								    options->file, err);
	if (!output)
		return -1;
	ret = run_all(&catalogue, output, options, job, err);
	return output_close(output, ret ? &later : err) ?: ret;
}

int offline_run_model(const struct options *options, struct error *err)
{
	const struct model *models[] = { model_find(options->command->name, err), NULL };
	struct offline_job job = { .required = models[0] };

	if (!models[0])
		return -1;
	if (options->series || options->every_ns || options->follow)
		job.series = models;
	else
		job.totals = models;
	return offline_run(options, &job, err);
}

static int sum_run(struct pass *pass, const struct options *options, sum_taker *take, void *context,
		   struct error *err)
{
	int ret;

	snapshot_init(&pass->total, &pass->source->run);
	ret = check_request(pass, options, err) || read_snapshots(pass, err) ||
	      runs_check_damage(pass->source, err);
	if (!ret) {
		add_facts(pass->source, options);
		take(&pass->source->run, &pass->total, context);
	}
	snapshot_free(&pass->total);
	return ret ? -1 : 0;
}

int offline_sums(const struct options *options, const char *word, sum_taker *take, void *context,
		 struct error *err)
{
	struct catalogue catalogue FREED_BY(catalogue_free) = { 0 };
	int ret = runs_read(&catalogue, options, err) || catalogue_choose(&catalogue, word, err);

	for (size_t i = 0; !ret && i < catalogue.nr_chosen; i++) {
		struct pass pass = { .source = catalogue_open(&catalogue, i, err),
				     .wants_total = true };

		ret = !pass.source || sum_run(&pass, options, take, context, err);
		pass_close(&pass);
	}
	return ret ? -1 : 0;
}
