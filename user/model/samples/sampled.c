// SPDX-License-Identifier: GPL-2.0
#include "model/samples/sampled.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const sampling_columns[] = { "samples",   "analysed", "one in",    "coverage",
						"threshold", "lost",	 "throttled", NULL };
static const struct table sampling_table = { "Sampling", sampling_columns };

const struct code_site *sample_site(const struct sample *sample)
{
	static const struct code_site none;

	return sample->site ? sample->site : &none;
}

const struct mapping *sample_mapping(const struct sample *sample)
{
	static const struct mapping none;

	return sample->mapping ? sample->mapping : &none;
}

int by_pid(const struct sample *a, const struct sample *b, const void *context)
{
	(void)context;
	return ORDER(a->pid, b->pid);
}

bool sample_is_watched(const struct run *run, const struct sample *sample)
{
	return !run->application || sample->flags & SAMPLE_WATCHED;
}

const char *address_text(char text[ADDRESS_TEXT_MAX], uint64_t address)
{
	snprintf(text, ADDRESS_TEXT_MAX, "0x%" PRIx64, address);
	return text;
}

const char *source_text(char text[SOURCE_TEXT_MAX], const struct code_site *site)
{
	if (!site->file || !site->line)
		return NULL;
	snprintf(text, SOURCE_TEXT_MAX, "%s:%u", site->file, site->line);
	return text;
}

const char *last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

bool sampling_recorded(const struct run *run)
{
	return run->sampling.periods[SAMPLE_LOAD] || *run->sampling.missing;
}

struct value sampling_coverage(const struct run *run, const struct snapshot *snapshot,
			       enum sample_kind kind)
{
	const struct exposure *exposure = &snapshot->samples.exposures[kind];
	const struct span *span = &snapshot->span;

	if (!run->sampling.periods[kind] && *run->sampling.missing)
		return value_unavailable(run->sampling.missing);
	if (!run->sampling.periods[kind])
		return value_unavailable(
			kind == SAMPLE_LOAD ?
				"loads were not sampled; record with pfnl monitor --view latency" :
				"stores were not sampled; record with pfnl monitor --view c2c");
	if (!exposure->running_ns || !exposure->enabled_ns || !span->covered_ns)
		return value_unavailable("sampling had no turn on the counters in this span");
	return value_scaled(1, (double)exposure->running_ns / (double)exposure->enabled_ns *
				       (double)span->covered_ns /
				       (double)(span->end_ns - span->start_ns));
}

struct value sampling_covered(struct value value, struct value coverage)
{
	return value_multiply(value, value.ranged ? value_with_range(coverage, 1, 1) : coverage);
}

const char *sampling_remedy(char text[REMEDY_TEXT_MAX], const struct run *run)
{
	if (run->has_strangers)
		return "only the application that the run watched was sampled, so record this one";
	if (run->sampling.rate)
		return "record for longer, or take a longer span";
	snprintf(text, REMEDY_TEXT_MAX,
		 "record for longer, or sample more than one load in %" PRIu64
		 ", as monitor does by default or with a lower --sample-period",
		 run->sampling.periods[SAMPLE_LOAD]);
	return text;
}

static void emit_kind(const struct analysis *analysis, struct figure *figure,
		      const struct snapshot *snapshot, enum sample_kind kind)
{
	const struct sampling *sampling = &analysis->run->sampling;
	struct value coverage = sampling_coverage(analysis->run, snapshot, kind);
	double all = 0, kept = 0, weight = 0;
	struct value taken;

	figure->path = kind == SAMPLE_LOAD ? PATH_DRD : PATH_DWR;
	figure->cell.row = kind == SAMPLE_LOAD ? "loads" : "stores";
	if (!sampling->periods[kind]) {
		model_show_in(analysis, figure, "samples", METRIC_SAMPLES_TAKEN, "samples",
			      coverage);
		return;
	}
	for (size_t i = 0; i < snapshot->samples.nr; i++) {
		const struct sample *sample = &snapshot->samples.list[i];

		if (sample->kind != kind || !sample_is_watched(analysis->run, sample))
			continue;
		all += sample_copies(sample);
		weight += sample_weight(sample);
		kept++;
	}
	taken = value_measured(all);
	if (all > kept)
		taken = value_modelled(taken, THINNED);
	model_show_in(analysis, figure, "samples", METRIC_SAMPLES_TAKEN, "samples", taken);
	model_show_in(analysis, figure, "analysed", METRIC_SAMPLES_ANALYSED, "samples",
		      value_measured(kept));
	model_show_in(analysis, figure, "one in", METRIC_SAMPLING_PERIOD, "accesses",
		      sampling->rate ? value_divide(value_measured(weight), taken) :
				       value_measured((double)sampling->periods[kind]));
	model_show_in(analysis, figure, "coverage", METRIC_SAMPLING_COVERAGE, "fraction",
		      value_known(coverage) ? value_measured(coverage.coverage) : coverage);
	if (kind == SAMPLE_LOAD)
		model_show_in(analysis, figure, "threshold", METRIC_SAMPLING_THRESHOLD, "cycles",
			      value_measured(sampling->threshold));
}

static void emit_lost(const struct analysis *analysis, const struct figure *about,
		      struct figure *figure, const struct samples *samples)
{
	struct value lost = value_measured((double)samples->lost);

	if (samples->loss_untold)
		lost = value_unavailable(
			"a CPU's buffer was full, and Linux did not say in time how many it dropped");
	model_show_in(analysis, figure, "lost", METRIC_SAMPLES_LOST, "samples", lost);
	if (samples->loss_untold)
		model_finding(analysis, about,
			      "A buffer of samples was full, so bursts count for too little.");
	else if (samples->lost)
		model_finding(analysis, about,
			      "%" PRIu64 " samples were lost, so bursts count for too little.",
			      samples->lost);
}

static struct value throttles_of(const struct samples *samples)
{
	if (!samples->throttles && (samples->lost || samples->loss_untold))
		return value_unavailable("word of them may have been lost with the samples");
	return value_measured((double)samples->throttles);
}

/* Stores that hit the L1D are thinned as they are recorded, whatever the span. */
static bool was_thinned(const struct samples *samples)
{
	for (size_t i = 0; i < samples->nr; i++)
		if (samples->list[i].halvings && samples->list[i].kind == SAMPLE_LOAD)
			return true;
	return samples->thinning;
}

void sampling_emit(const struct analysis *analysis, enum model_id model,
		   const struct snapshot *snapshot, unsigned int nr_kinds)
{
	const struct figure about = model_figure(analysis, model, &snapshot->span);
	struct value loads = sampling_coverage(analysis->run, snapshot, SAMPLE_LOAD);
	struct figure figure = about;

	figure.cell.table = &sampling_table;
	for (enum sample_kind kind = 0; kind < nr_kinds; kind++)
		emit_kind(analysis, &figure, snapshot, kind);
	if (!value_known(loads))
		model_finding(analysis, &about, "There are no samples: %s.", loads.reason);
	if (!analysis->run->sampling.periods[SAMPLE_LOAD])
		return;
	figure.path = PATH_NONE;
	figure.cell.row = nr_kinds > 1 ? "both" : "loads";
	emit_lost(analysis, &about, &figure, &snapshot->samples);
	model_show_in(analysis, &figure, "throttled", METRIC_SAMPLING_THROTTLES, "times",
		      throttles_of(&snapshot->samples));
	if (snapshot->samples.throttles)
		model_finding(analysis, &about,
			      "Linux throttled the sampling %" PRIu64
			      " times, so bursts count for too little; raise %s.",
			      snapshot->samples.throttles,
			      analysis->run->sampling.rate ? "kernel.perf_event_max_sample_rate" :
							     "--sample-period");
	if (was_thinned(&snapshot->samples))
		model_finding(
			analysis, &about,
			"The span has more than %d samples, so the commonest kinds were thinned at random; to use them all, take a shorter one with --from and --to, or --every.",
			SAMPLES_MAX);
}
