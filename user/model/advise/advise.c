// SPDX-License-Identifier: GPL-2.0
/* What to move to DRAM: for each process, where the slow tier costs it most, and what that saves. */
#include "model/advise/advice.h"
#include "model/audit.h"
#include "model/esti/whatif.h"
#include "model/tier.h"

enum {
	SAMPLES_MIN = 100,
	MAPS_MAX = 2
};

#define STALLED_SHARE_MIN 0.001 /* of a process's cycles; less is not worth a move */

/* What a sum of snapshots does not tell. */
struct history {
	const struct run *run;
	GHashTable *overlaps;
	GArray *ends; /* of each snapshot's core counts */
};

#define TOO_FEW "too few samples waited for the slow tier"

struct adviser {
	const struct scene *scene;
	const struct history *history;
	struct batch samples; /* of waits, on pages whose tier is known; by pid and then time */
	size_t nr_processes, nr_maps;
};

/* Gives the reason, as an unavailable value, if there is no advice for the process. */
static struct value check_grounds(const struct advice *advice, struct value cycles)
{
	const struct costs *costs = &advice->costs;
	const char *who = advice->subject->label;
	struct value stalled = value_divide(costs->stalls, cycles);
	char reason[REASON_MAX], remedy[REMEDY_TEXT_MAX];
	struct figure about = advice->figure;
	bool quiet = advice->subject->minor;

	if (value_below(stalled, STALLED_SHARE_MIN) && stalled.caveats & CAVEAT_NO_STORE_STALLS) {
		if (!quiet)
			model_finding_on(
				advice->analysis, &about, PLACE_CXL,
				"CXL hardly stalls the loads of %s; what it costs its stores is not known.",
				who);
		return value_unavailable(
			"the slow tier hardly stalls its loads, and its stores could not be placed");
	}
	if (value_below(stalled, STALLED_SHARE_MIN)) {
		if (!quiet)
			model_finding_on(advice->analysis, &about, PLACE_CXL,
					 "There is nothing to move for %s: CXL hardly stalls it.",
					 who);
		return value_unavailable("the slow tier hardly stalls it");
	}
	if (!value_known(stalled)) {
		if (!quiet)
			model_finding(advice->analysis, &about,
				      "What CXL costs %s is not known: %s.", who,
				      value_reason(&stalled, reason));
		return stalled;
	}
	if (costs->all.slow_samples >= SAMPLES_MIN && costs_rough(costs, &costs->all) > 0)
		return stalled;
	if (!quiet)
		model_say(
			advice->analysis, &about, (struct gist){ .topic = TOPIC_ADVICE },
			"There are too few samples to say what to move for %s: %.0f waited for CXL, and it takes %d; %s.",
			who, costs->all.slow_samples, SAMPLES_MIN,
			sampling_remedy(remedy, advice->analysis->run));
	return value_unavailable(
		advice->analysis->run->has_strangers ? TOO_FEW : TOO_FEW "; record for longer");
}

/* Free the list. */
static struct batch samples_of(const struct adviser *adviser, const struct subject *subject)
{
	const struct batch *all = &adviser->samples;
	struct batch own = { 0 };
	size_t low = 0, high = all->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (all->list[middle]->pid < subject->id.pid)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < all->nr && all->list[low]->pid == subject->id.pid; low++)
		if (range_has(&subject->cpus, ANY, all->list[low]->cpu))
			*APPEND(own.list, own.nr) = all->list[low];
	return own;
}

static void advise_subject(const struct subject *subject, void *context)
{
	struct adviser *adviser = context;
	const struct scene *scene = adviser->scene;
	struct advice advice = { scene->analysis, subject,
				 .figure = model_figure(scene->analysis, MODEL_ADVISE,
							&scene->snapshot->span) };
	struct stall_share stalled;
	struct batch samples;
	struct value grounds;

	if (subject->scope != SCOPE_PROCESS || !subject->id.pid)
		return;
	adviser->nr_processes++;
	samples = samples_of(adviser, subject);
	if (subject->minor && !samples.nr)
		return;
	subject_claim(subject, &advice.figure);
	if (samples.nr)
		advice.figure.job =
			job_of_key(samples.list[0]->job, scene->analysis->selection->by_job);
	advice.figure.component = core_component(COMPONENT_CORE, &subject->cpus);
	advice.figure.place = PLACE_CXL;
	stalled = stall_share_of(scene, subject);
	costs_init(&advice.costs, subject, &stalled, adviser->history->overlaps, samples,
		   sampling_coverage(scene->analysis->run, scene->snapshot, SAMPLE_LOAD).coverage);
	grounds = check_grounds(&advice, stalled.cycles);
	if (value_known(grounds)) {
		const GArray *ends = adviser->history->ends;

		advice_give(&advice, scene->snapshot, whatif_slowdown(scene, subject),
			    ends->len > 1 && adviser->nr_maps++ < MAPS_MAX ? ends : NULL);
	} else {
		model_emit(scene->analysis, &advice.figure, METRIC_SAVING, "fraction", grounds);
	}
	costs_free(&advice.costs);
	free(samples.list);
}

static struct batch gather(const struct run *run, const struct samples *samples)
{
	struct batch waits = { xcalloc(samples->nr, sizeof(const struct sample *)), 0 };

	for (size_t i = 0; i < samples->nr; i++) {
		const struct sample *sample = &samples->list[i];

		if (sample_is_watched(run, sample) && sample_waits_for(sample) != WAITS &&
		    sample->address && sample->node != ANY &&
		    sample_home(&run->topology, sample) <= PLACE_CXL)
			waits.list[waits.nr++] = sample;
	}
	batch_sort(waits, by_pid, NULL);
	return waits;
}

static void advise_processes(const struct history *history, const struct analysis *unaudited,
			     const struct snapshot *sum)
{
	struct audit audit FREED_BY(audit_end);
	const struct analysis *analysis = audit_begin(&audit, unaudited, sum);
	struct figure about = model_figure(analysis, MODEL_ADVISE, &sum->span);
	struct scene scene FREED_BY(scene_free);
	struct adviser adviser = { &scene, history,
				   .samples = gather(analysis->run, &sum->samples) };

	scene_init(&scene, analysis, sum);
	/* Addresses mean something only within a process, so jobs just label theirs. */
	subjects_visit_processes(analysis, sum, advise_subject, &adviser);
	free(adviser.samples.list);
	if (!adviser.nr_processes)
		model_finding(
			analysis, &about,
			"Advice is for single processes, and none was counted here; leave out --by core and --pmu.");
	if (!analysis->run->sampling.periods[SAMPLE_STORE])
		model_finding(
			analysis, &about,
			"Stores were not sampled in this run, so data that is only written is in no area; record it again.");
}

static void *history_begin(const struct analysis *analysis)
{
	struct history *history = xcalloc(1, sizeof(*history));

	*history = (struct history){ analysis->run, g_hash_table_new(NULL, NULL),
				     g_array_new(false, false, sizeof(uint64_t)) };
	return history;
}

static void history_watch(void *state, const struct snapshot *snapshot)
{
	struct history *history = state;

	if (snapshot->core_span.end_ns)
		g_array_append_val(history->ends, snapshot->core_span.end_ns);
	overlaps_note(history->overlaps, history->run, snapshot);
}

static void conclude(void *state, const struct analysis *analysis, const struct snapshot *sum)
{
	struct figure about = model_figure(analysis, MODEL_ADVISE, &sum->span);
	struct history *history = state;

	if (tier_is_flat(analysis->run))
		model_finding(
			analysis, &about,
			"In Flat Memory Mode the hardware chooses each line's tier, so there is nothing to move.");
	else if (!tier_exists(analysis->run))
		model_finding(
			analysis, &about,
			"The machine has no slow tier, so there is nothing to move; see pfnl topo.");
	else if (value_known(sampling_coverage(analysis->run, sum, SAMPLE_LOAD)))
		advise_processes(history, analysis, sum);
	sampling_emit(analysis, MODEL_ADVISE, sum, SAMPLE_KINDS);
	g_hash_table_remove_all(history->overlaps);
	g_array_set_size(history->ends, 0);
}

static void history_end(void *state)
{
	struct history *history = state;

	g_hash_table_destroy(history->overlaps);
	g_array_unref(history->ends);
	free(history);
}

static void advise_analyse(const struct analysis *analysis, const struct snapshot *snapshot)
{
	void *history = history_begin(analysis);

	conclude(history, analysis, snapshot);
	history_end(history);
}

static const struct watcher watcher = { history_begin, history_watch, conclude, history_end };

static const struct view view = {
	.summary = "Say which data to move to DRAM, and what that would save",
	.example = "pfnl advise --app gups --from warm",
	.options = "top",
	.recorded = sampling_recorded,
	.only_in_total = true,
};

const struct model model_advise = { .id = MODEL_ADVISE,
				    .reads_samples = true,
				    .view = &view,
				    .analyse = advise_analyse,
				    .watcher = &watcher };
