// SPDX-License-Identifier: GPL-2.0
/* The latency view: how long sampled loads took, by what served them. */
#include "model/samples/latency.h"

#include <stdio.h>

#include "model/subjects.h"
#include "model/tor.h"

/* A lesser share of the waiting is not worth a sentence. */
#define LATE_SHARE_MIN 0.05

enum {
	TABLED_PROCESSES_MAX = 6,
	SOURCES = PLACE_SOME_MEMORY + 1
};

/* A process gets no rows if it has less than this share of the loads, or all others do. */
#define MINOR_SHARE 0.01
/* Of the loads from memory. A real processor leaves about 1% without an address. */
#define UNPLACED_SHARE_MAX 0.05

static const char *const place_columns[] = {
	"samples", "of loads", "of waiting", "p50",	 "p90",
	"p99",	   "p50 time", "p90 time",   "p99 time", NULL
};
static const struct table place_table = { "Latency of sampled loads, by what served them",
					  place_columns };

struct walk {
	const struct analysis *analysis;
	const struct snapshot *snapshot;
	struct range cpus;
	struct processes processes;
	struct counts counts;
	bool has_finding;
};

static void emit_percentiles(const struct waiter *waiter, const struct figure *figure,
			     struct batch timed)
{
	static const struct {
		unsigned int percent;
		const char *name, *in_ns_column;
		enum metric in_cycles, in_ns;
	} percentiles[] = { { 50, "p50", "p50 time", METRIC_P50_CYCLES, METRIC_P50 },
			    { 90, "p90", "p90 time", METRIC_P90_CYCLES, METRIC_P90 },
			    { 99, "p99", "p99 time", METRIC_P99_CYCLES, METRIC_P99 } };
	struct value mean = sampling_covered(batch_mean(timed), waiter->coverage);

	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++) {
		struct value cycles = latency_percentile(waiter, timed, percentiles[i].percent);

		model_show_in(waiter->analysis, figure, percentiles[i].name,
			      percentiles[i].in_cycles, "cycles", cycles);
		model_show_in(waiter->analysis, figure, percentiles[i].in_ns_column,
			      percentiles[i].in_ns, "ns", value_divide(cycles, waiter->ghz));
	}
	model_emit(waiter->analysis, figure, METRIC_MEAN_CYCLES, "cycles", mean);
	model_emit(waiter->analysis, figure, METRIC_MEAN, "ns", value_divide(mean, waiter->ghz));
}

/* A count means little if more loads, and more than a few, might belong with it. */
static bool is_outweighed(struct batch loads, double unplaced, double all)
{
	return unplaced > batch_sum(loads, sample_weight) && unplaced > UNPLACED_SHARE_MAX * all;
}

static double memory_weight(const struct batch places[SOURCES], enum place first)
{
	double weight = 0;

	for (enum place place = first; place <= PLACE_SOME_MEMORY; place++)
		weight += place == PLACE_OTHER ? 0 : batch_sum(places[place], sample_weight);
	return weight;
}

static bool is_in_doubt(const struct batch places[SOURCES], enum place place)
{
	return place >= PLACE_DRAM && place <= PLACE_CXL &&
	       is_outweighed(places[place], memory_weight(places, PLACE_SOME_MEMORY),
			     memory_weight(places, PLACE_DRAM));
}

/* The figure says which place or device served the loads. */
static void emit_source(const struct waiter *waiter, struct figure figure, const char *row,
			struct batch loads, bool in_doubt)
{
	const struct analysis *analysis = waiter->analysis;
	struct value samples = batch_value(loads, batch_sum(loads, sample_copies)), share;
	struct whole weight = waiter->weight, wait = waiter->wait;

	if (in_doubt)
		samples = weight.sum = wait.sum = value_unavailable(
			"it may have served the loads from memory that cannot be told apart");
	share = whole_share(weight, batch_whole(loads, sample_weight));
	figure.cell = (struct cell){ waiter->tabled ? &place_table : NULL, waiter->label, row,
				     "samples" };
	model_show(analysis, &figure, METRIC_SAMPLES, "samples", samples);
	model_show_in(analysis, &figure, "of loads", METRIC_SHARE, "fraction",
		      sampling_covered(share, waiter->coverage));
	model_show_in(analysis, &figure, "of waiting", METRIC_WAIT_SHARE, "fraction",
		      latency_wait_share(waiter, loads, wait));
	emit_percentiles(waiter, &figure, batch_timed(loads));
}

static int by_node(const struct sample *a, const struct sample *b, const void *context)
{
	(void)context;
	return ORDER(a->node, b->node);
}

/* Takes a node's loads off a batch that is sorted by node. */
static struct batch take_node(struct batch *rest, int node)
{
	return rest->nr && rest->list[0]->node == node ? batch_take(rest, by_node, NULL) :
							 (struct batch){ rest->list, 0 };
}

/* A load that has only its label to go by belongs to the sum, but to no device. */
static void emit_devices(const struct waiter *waiter, const struct batch places[SOURCES], bool all)
{
	const struct topology *topology = &waiter->analysis->run->topology;
	struct batch rest = places[PLACE_CXL];
	struct figure figure = waiter->figure;
	double unplaced = memory_weight(places, PLACE_SOME_MEMORY);

	batch_sort(rest, by_node, NULL);
	unplaced += batch_sum(take_node(&rest, ANY), sample_weight);
	figure.place = PLACE_CXL;
	for (size_t d = 0; d < topology->nr_devices && topology->devices[d].node != ANY; d++) {
		struct batch loads = take_node(&rest, topology->devices[d].node);
		char row[32];

		figure.node = topology->devices[d].node;
		snprintf(row, sizeof(row), "  of node %d", figure.node);
		if (all || loads.nr)
			emit_source(
				waiter, figure, row, loads,
				is_outweighed(loads, unplaced, memory_weight(places, PLACE_DRAM)));
	}
}

static void emit_place(const struct waiter *waiter, const struct batch places[SOURCES],
		       enum place place, bool leads)
{
	struct figure figure = waiter->figure;

	figure.place = place == PLACE_SOME_MEMORY ? PLACE_MEMORY : place;
	emit_source(waiter, figure, place_name(figure.place), places[place],
		    is_in_doubt(places, place));
	if (place == PLACE_CXL && figure.run->topology.nr_devices > 1)
		emit_devices(waiter, places, leads);
}

/* Makes each place's loads a part of the batch. */
static void split_by_place(const struct topology *topology, struct batch loads,
			   struct batch places[SOURCES])
{
	const struct sample **copy = xcalloc(loads.nr, sizeof(const struct sample *));
	size_t sizes[SOURCES] = { 0 };

	for (size_t i = 0; i < loads.nr; i++) {
		copy[i] = loads.list[i];
		sizes[sample_place(topology, copy[i])]++;
	}
	for (size_t place = 0, used = 0; place < SOURCES; used += sizes[place++])
		places[place] = (struct batch){ loads.list + used, 0 };
	for (size_t i = 0; i < loads.nr; i++) {
		struct batch *place = &places[sample_place(topology, copy[i])];

		place->list[place->nr++] = copy[i];
	}
	free(copy);
}

/* Such as ", with a median of 355 ns"; or nothing. */
static const char *median_clause(char text[64], const char *lead, const struct waiter *waiter,
				 struct batch loads)
{
	struct value cycles = latency_percentile(waiter, batch_timed(loads), 50);
	struct value ns = value_divide(cycles, waiter->ghz);

	*text = '\0';
	if (value_known(cycles))
		snprintf(text, 64, "%s %.0f %s", lead, value_number(value_or(ns, cycles)),
			 value_known(ns) ? "ns" : "cycles");
	return text;
}

static void find_tiers(const struct waiter *waiter, struct batch loads,
		       const struct batch places[SOURCES])
{
	struct batch cxl = places[PLACE_CXL];
	struct value wait = latency_wait_share(waiter, cxl, waiter->wait);
	char slow[64], fast[64];

	if (!loads.nr) {
		model_finding(waiter->analysis, &waiter->figure, "No load of %s was sampled.",
			      waiter->label);
		return;
	}
	if (!cxl.nr || !value_known(wait) || is_in_doubt(places, PLACE_CXL) ||
	    loads.nr < TELLING_SAMPLES_MIN) {
		model_finding_on(waiter->analysis, &waiter->figure, PLACE_CXL,
				 "%s of the %.0f sampled loads of %s are known to come from CXL.",
				 cxl.nr ? "Some" : "None", batch_sum(loads, sample_copies),
				 waiter->label);
		return;
	}
	median_clause(slow, ", with a median of", waiter, cxl);
	median_clause(fast, " against DRAM's", waiter, places[PLACE_DRAM]);
	model_say(
		waiter->analysis, &waiter->figure,
		(struct gist){ .place = PLACE_CXL, .value = &wait, .unit = "fraction" },
		"CXL serves %.3g%% of the sampled loads of %s%s%s, and takes %.3g%% of their waiting.",
		100 * batch_sum(cxl, sample_weight) / batch_sum(loads, sample_weight),
		waiter->label, slow, *slow ? fast : "", 100 * value_number(wait));
}

/* Their place is the LFB or the L2, but the ranking of code counts them as waits on CXL. */
static void find_late_loads(const struct waiter *waiter, struct batch loads)
{
	const struct topology *topology = &waiter->analysis->run->topology;
	g_autofree const struct sample **list = xcalloc(loads.nr, sizeof(const struct sample *));
	struct batch late = { list, 0 };
	struct value wait;

	for (size_t i = 0; i < loads.nr; i++)
		if (sample_is_late(loads.list[i]) &&
		    sample_home(topology, loads.list[i]) == PLACE_CXL)
			list[late.nr++] = loads.list[i];
	wait = latency_wait_share(waiter, late, waiter->wait);
	if (loads.nr >= TELLING_SAMPLES_MIN && value_reaches(wait, LATE_SHARE_MIN))
		model_say(
			waiter->analysis, &waiter->figure,
			(struct gist){ .place = PLACE_CXL, .value = &wait, .unit = "fraction" },
			"Loads whose line was already on its way from CXL take another %.3g%% of the waiting; they are under LFB and L2.",
			100 * value_number(wait));
}

static const char *why_untiered(const struct run *run)
{
	if (tier_is_flat(run))
		return "address does not tell its tier in Flat Memory Mode";
	for (size_t n = 0; n < run->topology.nr_nodes; n++)
		if (run->topology.nodes[n].mixed)
			return "node holds both DRAM and CXL, or is not known";
	return "node is not known";
}

static void find_blind_spots(const struct waiter *waiter, struct batch untiered)
{
	unsigned int threshold = waiter->analysis->run->sampling.threshold;

	if (untiered.nr)
		model_finding_on(
			waiter->analysis, &waiter->figure, PLACE_CXL,
			"%.0f loads came from memory whose %s; they are under 'memory', and may be CXL's.",
			batch_sum(untiered, sample_copies), why_untiered(waiter->analysis->run));
	if (threshold)
		model_finding(
			waiter->analysis, &waiter->figure,
			"Only loads of more than %u cycles are sampled: shares are of those, and a level that is usually faster shows only its slow tail.",
			threshold);
}

static void analyse_waiter(struct walk *walk, struct waiter *waiter, struct batch loads)
{
	const struct topology *topology = &walk->analysis->run->topology;
	enum scope scope = waiter->figure.scope;
	bool leads = scope == SCOPE_APPLICATION || scope == SCOPE_MACHINE;
	bool with_finding = leads && !walk->has_finding;
	struct batch places[SOURCES];

	waiter->weight = batch_whole(loads, sample_weight);
	waiter->wait = batch_whole(loads, sample_wait);
	if (!loads.nr)
		waiter->weight.sum = waiter->wait.sum = value_unavailable("no load was sampled");
	split_by_place(topology, loads, places);
	for (enum place place = 0; place <= PLACE_SOME_MEMORY; place++)
		if (places[place].nr || (leads && (place == PLACE_DRAM ||
						   (place == PLACE_CXL && topology->nr_devices))))
			emit_place(waiter, places, place, leads);
	if (with_finding) {
		find_tiers(waiter, loads, places);
		find_late_loads(waiter, loads);
	}
	if (leads)
		latency_rank(waiter, loads, with_finding);
	if (with_finding)
		find_blind_spots(waiter, places[PLACE_SOME_MEMORY]);
	walk->has_finding |= with_finding;
}

/* Cycles are turned into time at the mean frequency of nr processes, from first on. */
static void waiter_init(struct waiter *waiter, struct walk *walk, enum scope scope,
			const char *name, size_t first, size_t nr)
{
	bool somewhere = walk->cpus.first != ANY;
	char cpus[COMPONENT_NAME_MAX];

	*waiter = (struct waiter){
		.analysis = walk->analysis,
		.figure = model_figure(walk->analysis, MODEL_LATENCY, &walk->snapshot->span),
		.coverage = sampling_coverage(walk->analysis->run, walk->snapshot, SAMPLE_LOAD),
		.tabled = true,
	};
	waiter->figure.scope = scope;
	waiter->figure.path = PATH_DRD;
	waiter->figure.component = core_component(COMPONENT_CORE, &walk->cpus);
	snprintf(waiter->label, sizeof(waiter->label), "%.64s%s%s", name, somewhere ? " on " : "",
		 somewhere ? component_name(&waiter->figure.component, cpus) : "");
	counts_of_processes(&walk->counts, &walk->processes, first, nr);
	waiter->ghz = core_ghz(&walk->counts);
	if (!value_above(waiter->ghz, 0))
		waiter->ghz =
			value_unavailable("the span has no core counts to give the frequency");
}

/* Samples have a job only with --by cgroup or user. */
static int by_owner(const struct sample *a, const struct sample *b, const void *context)
{
	(void)context;
	return a->job || b->job ? ORDER(a->job, b->job) : ORDER(a->pid, b->pid);
}

static void waiter_of_process(struct waiter *waiter, struct walk *walk, const struct sample *first)
{
	const struct processes *processes = &walk->processes;
	const char *name = NULL;
	char label[64];
	size_t at = 0;

	while (at < processes->nr && !sample_belongs_to(first, &processes->list[at].task))
		at++;
	if (at < processes->nr && *processes->list[at].task.name)
		name = processes->list[at].task.name;
	snprintf(label, sizeof(label), "%s (pid %d)", name ? name : "process", first->pid);
	waiter_init(waiter, walk, SCOPE_PROCESS, label, at, at < processes->nr);
	waiter->figure.process = name;
	waiter->figure.pid = first->pid;
}

/* Moves the job's processes to the front of the walk's, to count them together. */
static void waiter_of_job(struct waiter *waiter, struct walk *walk, const struct sample *first)
{
	enum by_job by = walk->analysis->selection->by_job;
	struct subject job = { .job = job_of_key(first->job, by) };
	struct process *list = walk->processes.list;
	size_t end = walk->processes.nr_watched ?: walk->processes.nr, nr = 0;
	char label[JOB_LABEL_MAX];

	for (size_t i = 0; i < end; i++) {
		struct process process = list[i];

		if (!subject_has_task(&job, &process.task))
			continue;
		list[i] = list[nr];
		list[nr++] = process;
	}
	waiter_init(waiter, walk, SCOPE_PROCESS, job_label(&job.job, label), 0, nr);
	waiter->figure.job = job.job;
}

static void analyse_processes(struct walk *walk, struct batch loads)
{
	struct ranking ranking = batch_rank(loads, by_owner, NULL, sample_wait, SIZE_MAX);
	double weight = batch_sum(loads, sample_weight);

	for (size_t i = 0; i < ranking.nr; i++) {
		double share = batch_sum(ranking.groups[i], sample_weight) / weight;
		const struct sample *first = ranking.groups[i].list[0];
		struct waiter waiter;

		(first->job ? waiter_of_job : waiter_of_process)(&waiter, walk, first);
		waiter.tabled =
			i < TABLED_PROCESSES_MAX && share > MINOR_SHARE && share < 1 - MINOR_SHARE;
		analyse_waiter(walk, &waiter, ranking.groups[i]);
	}
	free(ranking.groups);
}

static struct batch gather(const struct walk *walk)
{
	const struct samples *samples = &walk->snapshot->samples;
	struct batch loads = { xcalloc(samples->nr, sizeof(const struct sample *)), 0 };

	for (size_t i = 0; i < samples->nr; i++) {
		const struct sample *sample = &samples->list[i];

		if (sample->kind == SAMPLE_LOAD && range_has(&walk->cpus, ANY, sample->cpu) &&
		    sample_is_watched(walk->analysis->run, sample))
			loads.list[loads.nr++] = sample;
	}
	return loads;
}

static void analyse_cpus(struct walk *walk, struct range cpus, bool one_of_many)
{
	const struct run *run = walk->analysis->run;
	const struct processes *processes = &walk->processes;
	struct waiter waiter;
	struct batch loads;

	walk->cpus = cpus;
	processes_sum_by(&walk->processes, walk->snapshot, run, &cpus,
			 walk->analysis->selection->by_job);
	loads = gather(walk);
	if (run->application)
		waiter_init(&waiter, walk, SCOPE_APPLICATION, "the application", 0,
			    processes->nr_watched);
	else
		waiter_init(&waiter, walk, SCOPE_MACHINE, "the whole machine", 0, processes->nr);
	if (loads.nr || !one_of_many)
		analyse_waiter(walk, &waiter, loads);
	if (!walk->analysis->selection->by_core)
		analyse_processes(walk, loads);
	free(loads.list);
	processes_free(&walk->processes);
}

static void analyse_selection(struct walk *walk)
{
	const struct selection *selection = walk->analysis->selection;
	bool everywhere = !stages_chosen(walk->analysis, CORE_STAGES);
	struct range cpus;

	for (size_t c = 0; c < selection->nr_components; c++) {
		const struct component *component = &selection->components[c];

		if (component->stages & CORE_STAGES && component->range.first == ANY)
			everywhere = true;
		else if (component->stages & CORE_STAGES)
			analyse_cpus(walk, component->range, false);
	}
	for (size_t at = 0; everywhere && next_counted_cpus(walk->analysis, &at, &cpus);)
		analyse_cpus(walk, cpus, selection->by_core);
}

static void latency_analyse(const struct analysis *analysis, const struct snapshot *snapshot)
{
	struct walk walk = { analysis, snapshot, .counts = counts_new(analysis->run) };

	if (value_known(sampling_coverage(analysis->run, snapshot, SAMPLE_LOAD)))
		analyse_selection(&walk);
	counts_free(&walk.counts);
	sampling_emit(analysis, MODEL_LATENCY, snapshot, 1);
}

static const struct view view = {
	.summary = "Show sampled load latencies by tier, and the code that waits on CXL",
	.example = "pfnl latency --app gups --top 20",
	.options = "top",
	.recorded = sampling_recorded,
};

const struct model model_latency = {
	.id = MODEL_LATENCY, .reads_samples = true, .view = &view, .analyse = latency_analyse
};
