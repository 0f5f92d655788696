// SPDX-License-Identifier: GPL-2.0
#include "model/subjects.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/program.h"
#include "model/audit.h"

/* A table shows a process that has this share of the cycles, and is among the first few. */
#define MAJOR_SHARE 0.01
/* Under selection.jobs_max, a job with less of the cycles is left out. */
#define TINY_SHARE 0.001
/* The sh that runs a command is a wrapper too, unless it has this share and so works itself. */
#define WORKING_SHELL_SHARE 0.05
#define BUSY_CYCLES_A_SECOND 2e7 /* about a hundredth of a CPU */
enum {
	MAJOR_PROCESSES_MAX = 6
};

struct walk {
	const struct analysis *analysis;
	const struct run *run;
	subject_visitor *visit;
	void *context;
	struct processes processes;
	struct counts counts;
	enum by_job by;
	bool sheds_wrappers;
	size_t first, nr; /* the processes of the subject that is being visited */
	bool somewhere; /* the subject is confined to some of the CPUs that were counted */
	struct subject subject; /* its cpus, stages and counts stay from visit to visit */
};

static void visit_subject(struct walk *walk, enum scope scope, size_t first, size_t nr,
			  const char *label)
{
	struct subject *subject = &walk->subject;
	char cpus[COMPONENT_NAME_MAX];

	walk->first = first;
	walk->nr = nr;
	subject->walk = walk;
	subject->scope = scope;
	/* A job may be both a part of the application and its neighbour. */
	snprintf(subject->label, sizeof(subject->label), "%.64s%s%s%s", label,
		 scope == SCOPE_NEIGHBOUR && walk->by ? " (neighbour)" : "",
		 walk->somewhere ? " on " : "",
		 walk->somewhere ? range_name(UNIT_CORE, &subject->cpus, cpus) : "");
	audit_processes(walk->analysis, &walk->counts, &walk->processes, first, nr, subject->label);
	walk->visit(subject, walk->context);
}

static void visit_total(struct walk *walk, enum scope scope, size_t first, size_t nr,
			const char *label)
{
	walk->subject.process = NULL;
	walk->subject.id = (struct process_id){ 0 };
	walk->subject.job = (struct job){ 0 };
	walk->subject.minor = false;
	walk->subject.nr_crowded_out = 0;
	visit_subject(walk, scope, first, nr, label);
}

static bool is_pool(const struct task *task)
{
	return task->flags == (TASK_OTHER | TASK_WATCHED);
}

static bool can_be_listed(const struct task *task, enum by_job by)
{
	return !(task->flags & TASK_IDLE) && (by || *task->name || is_pool(task));
}

/* A process, or the processes of a job, as they lie in the walk's list. */
struct part {
	size_t first, nr;
	double cycles;
};

/* The sort is stable, so within a job the busiest process stays first. */
static int by_job(const void *left, const void *right, void *by)
{
	const struct task *a = &((const struct process *)left)->task;
	const struct task *b = &((const struct process *)right)->task;

	return (int)(a->flags & TASK_IDLE) - (int)(b->flags & TASK_IDLE) ?:
		       job_compare(&a->job, &b->job, *(enum by_job *)by);
}

static int busiest_first(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return (a->cycles < b->cycles) - (a->cycles > b->cycles);
}

static GArray *find_parts(struct processes *processes, size_t first, size_t nr, enum by_job by)
{
	GArray *parts = g_array_new(false, false, sizeof(struct part));
	struct process *list = processes->list;

	if (by)
		g_qsort_with_data(list + first, (int)nr, sizeof(*list), by_job, &by);
	for (size_t at = first, end; at < first + nr; at = end) {
		struct part part;

		for (end = at + 1; by && end < first + nr && !by_job(&list[at], &list[end], &by);)
			end++;
		part = (struct part){ at, end - at, processes_cycles(processes, at, end - at) };
		if (can_be_listed(&list[at].task, by) && (part.cycles || !by))
			g_array_append_val(parts, part);
	}
	if (by)
		g_array_sort(parts, busiest_first);
	return parts;
}

static void visit_part(struct walk *walk, enum scope scope, const struct part *part)
{
	const struct task *task = &walk->processes.list[part->first].task;
	struct subject *subject = &walk->subject;
	enum by_job by = walk->by;
	char label[JOB_LABEL_MAX];

	if (by) {
		GQuark key = job_key(&task->job, by);

		subject->id = (struct process_id){ 0, (uint64_t)scope << 32 | key };
		subject->job = job_of_key(key, by);
		subject->process = job_label(&subject->job, label);
	} else {
		subject->id = task_process(task);
		subject->process = task->flags & TASK_OTHER ? "(other)" : task->name;
	}
	if (subject->id.pid)
		snprintf(label, sizeof(label), "%s (pid %d)", task->name, task->pid);
	visit_subject(walk, scope, part->first, part->nr,
		      subject->id.pid ? label : subject->process);
}

static bool are_busy(const struct processes *processes, size_t first, size_t nr)
{
	return processes_cycles(processes, first, nr) >
	       BUSY_CYCLES_A_SECOND * span_seconds(&processes->span);
}

bool subject_is_busy(const struct subject *subject)
{
	return are_busy(&subject->walk->processes, subject->walk->first, subject->walk->nr);
}

static void visit_parts(struct walk *walk, enum scope scope, size_t first, size_t nr, size_t limit)
{
	g_autoptr(GArray) array = find_parts(&walk->processes, first, nr, walk->by);
	size_t jobs_max = walk->by ? walk->analysis->selection->jobs_max : 0;
	const struct part *parts = (const void *)array->data;
	/* A neighbour is measured against the application too. */
	double cycles = processes_cycles(&walk->processes, 0, first + nr);
	size_t major = scope == SCOPE_NEIGHBOUR ? limit : MAJOR_PROCESSES_MAX;
	size_t nr_busy = 0;

	for (size_t i = 0; i < array->len; i++)
		nr_busy += parts[i].cycles >= MAJOR_SHARE * cycles;
	walk->subject.nr_crowded_out = nr_busy - MIN(nr_busy, major);
	if (walk->by)
		limit = jobs_max ?: SIZE_MAX;
	while (walk->analysis->selection->all_busy && limit < array->len &&
	       are_busy(&walk->processes, parts[limit].first, parts[limit].nr))
		limit++;
	for (size_t i = 0; i < MIN(array->len, limit); i++) {
		if (jobs_max && parts[i].cycles < TINY_SHARE * cycles)
			break;
		walk->subject.minor = i >= major || parts[i].cycles < MAJOR_SHARE * cycles;
		visit_part(walk, scope, &parts[i]);
	}
}

size_t total_visit_processes(const struct subject *total, subject_visitor *visit, void *context)
{
	const struct walk *whole = total->walk;
	struct walk walk = { whole->analysis,
			     whole->run,
			     visit,
			     context,
			     whole->processes,
			     .somewhere = whole->somewhere,
			     .subject = { .cpus = total->cpus, .stages = total->stages } };
	double least = MAJOR_SHARE * processes_cycles(&walk.processes, whole->first, whole->nr);
	struct part major[MAJOR_PROCESSES_MAX];
	size_t nr = 0;

	if (!run_knows_processes(walk.run))
		return 0;
	for (size_t i = whole->first; i < whole->first + whole->nr && nr < ARRAY_SIZE(major); i++)
		if (can_be_listed(&walk.processes.list[i].task, BY_NO_JOB) &&
		    processes_cycles(&walk.processes, i, 1) >= least)
			major[nr++] = (struct part){ i, .nr = 1 };
	/* A process that is nearly all of the total has the total's figures. */
	if (!nr || (nr == 1 && processes_cycles(&walk.processes, major->first, 1) + least >
				       processes_cycles(&walk.processes, whole->first, whole->nr)))
		return nr;
	counts_init(&walk.counts, walk.run);
	walk.subject.counts = &walk.counts;
	for (size_t i = 0; i < nr; i++)
		visit_part(&walk, total->scope, &major[i]);
	counts_free(&walk.counts);
	return nr;
}

/* Raw counts and a cgroup are kept whole, and so is an application that is only a wrapper. */
static bool sheds_wrappers(const struct analysis *analysis, const struct snapshot *snapshot)
{
	const char *application = analysis->run->application;

	if (!analysis->audit || !application || g_str_has_prefix(application, APPLICATION_CGROUP))
		return false;
	for (size_t t = 0; t < snapshot->nr_tasks; t++)
		if (snapshot->tasks[t].flags & TASK_WATCHED &&
		    !program_is_wrapper(snapshot->tasks[t].name))
			return true;
	return false;
}

static int watched_then_busiest(const void *left, const void *right, void *unused)
{
	const struct process *a = left, *b = right;

	(void)unused;
	return (int)(b->task.flags & TASK_WATCHED) - (int)(a->task.flags & TASK_WATCHED) ?:
		       (a->words[0] < b->words[0]) - (a->words[0] > b->words[0]);
}

/* The cycles of a wrapper such as sudo would dilute its program's figures, so they go to the rest. */
static void shed_wrappers(struct processes *processes)
{
	size_t watched = processes->nr_watched;
	double work = WORKING_SHELL_SHARE * processes_cycles(processes, 0, watched);

	for (struct process *p = processes->list; p < processes->list + watched; p++) {
		if (!program_is_wrapper(p->task.name) &&
		    (strcmp(p->task.name, "sh") != 0 || (double)p->words[0] >= work))
			continue;
		p->task.flags &= ~TASK_WATCHED;
		processes->nr_watched--;
	}
	if (processes->nr_watched < watched)
		g_qsort_with_data(processes->list, (int)processes->nr, sizeof(*processes->list),
				  watched_then_busiest, NULL);
}

/* Another tool may have counted only some CPUs. A component can name them if they are one range. */
static struct range named_cpus(const struct run *run, struct range asked)
{
	g_auto(GStrv) ends = g_regex_split_simple("^CPU\\(s\\) (\\d{1,4})(?:-(\\d{1,4}))?$",
						  run_extent(run), G_REGEX_RAW, 0);

	if (ends[1]) {
		asked.first = (int)strtol(ends[1], NULL, 10);
		asked.last = (int)strtol(ends[2] && *ends[2] ? ends[2] : ends[1], NULL, 10);
	}
	return asked;
}

static void visit_cpus(struct walk *walk, const struct snapshot *snapshot, struct range cpus,
		       bool totals_only)
{
	size_t nr, watched;

	totals_only = totals_only || !run_knows_processes(walk->run);
	walk->somewhere = cpus.first != ANY;
	walk->subject.cpus = walk->somewhere || !run_fact(walk->run, FACT_CPUS) ?
				     cpus :
				     named_cpus(walk->run, cpus);
	processes_sum_by(&walk->processes, snapshot, walk->run, &cpus, walk->by);
	if (walk->sheds_wrappers)
		shed_wrappers(&walk->processes);
	nr = walk->processes.nr;
	watched = walk->processes.nr_watched;
	if (!walk->run->application) {
		visit_total(walk, SCOPE_MACHINE, 0, nr, run_extent(walk->run));
		if (!totals_only)
			visit_parts(walk, SCOPE_PROCESS, 0, nr, NEIGHBOURS_MAX);
	} else {
		visit_total(walk, SCOPE_APPLICATION, 0, watched, "the application");
		if (!totals_only)
			visit_parts(walk, SCOPE_PROCESS, 0, watched, watched);
		if (run_knows_processes(walk->run))
			visit_total(walk, SCOPE_REST, watched, nr - watched,
				    "the rest of the machine");
		if (!totals_only)
			visit_parts(walk, SCOPE_NEIGHBOUR, watched, nr - watched, NEIGHBOURS_MAX);
	}
	processes_free(&walk->processes);
}

/* If only some CPUs were counted, they are named, so that their sum is not read as the machine's. */
bool next_counted_cpus(const struct analysis *analysis, size_t *at, struct range *cpus)
{
	const struct layout *layout = &analysis->run->layout;
	bool singly = analysis->selection->by_core;
	size_t last = *at;

	if (!layout->nr_cpus || (!singly && layout->nr_cpus >= analysis->run->topology.nr_cpus)) {
		*cpus = RANGE_ALL;
		return !(*at)++;
	}
	if (*at == layout->nr_cpus)
		return false;
	while (!singly && last + 1 < layout->nr_cpus &&
	       layout->cpus[last + 1] == layout->cpus[last] + 1)
		last++;
	*cpus = (struct range){ ANY, layout->cpus[*at], layout->cpus[last] };
	*at = last + 1;
	return true;
}

void subjects_visit(const struct analysis *analysis, const struct snapshot *snapshot,
		    subject_visitor *visit, void *context)
{
	const struct selection *selection = analysis->selection;
	const struct layout *layout = &analysis->run->layout;
	struct walk walk = { analysis,
			     analysis->run,
			     visit,
			     context,
			     .by = selection->by_job,
			     .sheds_wrappers = sheds_wrappers(analysis, snapshot) };
	struct range cpus;

	/* Another tool may have given counts but no times. */
	if (!snapshot->core_span.end_ns && (run_was_planned(analysis->run) || !snapshot->nr_tasks))
		return;
	counts_init(&walk.counts, analysis->run);
	walk.subject.counts = &walk.counts;
	for (size_t c = 0; c < selection->nr_components; c++) {
		const struct component *component = &selection->components[c];

		walk.subject.stages = component->stages & CORE_STAGES;
		if (!walk.subject.stages)
			continue;
		if (component->range.first != ANY || !layout->nr_cpus) {
			visit_cpus(&walk, snapshot, component->range, selection->by_core);
			continue;
		}
		for (size_t at = 0; next_counted_cpus(analysis, &at, &cpus);)
			visit_cpus(&walk, snapshot, cpus, selection->by_core);
	}
	counts_free(&walk.counts);
}

void subjects_visit_processes(const struct analysis *analysis, const struct snapshot *snapshot,
			      subject_visitor *visit, void *context)
{
	struct selection selection = *analysis->selection;
	struct analysis by_process = *analysis;

	selection.by_job = BY_NO_JOB;
	by_process.selection = &selection;
	subjects_visit(&by_process, snapshot, visit, context);
}

bool subject_has_task(const struct subject *subject, const struct task *task)
{
	enum by_job by = job_kind(&subject->job);

	if (by)
		return !(task->flags & TASK_IDLE) &&
		       !strcmp(job_text(&subject->job, by), job_text(&task->job, by));
	return !subject->process || !process_id_compare(task_process(task), subject->id);
}

bool subject_has_sample(const struct subject *subject, int pid, GQuark job)
{
	if (job_kind(&subject->job))
		return job == (GQuark)subject->id.born_ns;
	return !subject->process || pid == subject->id.pid;
}

void subject_claim(const struct subject *subject, struct figure *figure)
{
	figure->scope = subject->scope;
	figure->process = subject->process;
	figure->pid = subject->id.pid;
	figure->job = subject->job;
	figure->nr_crowded_out = subject->nr_crowded_out;
	figure->start_ns = subject->counts->span.start_ns;
	figure->end_ns = subject->counts->span.end_ns;
}

/* Another tool may have counted only some of the boxes, so those that it numbered are named. */
static struct range named_boxes(const struct run *run, enum unit unit, struct range asked)
{
	struct range named = asked;

	if (run_was_planned(run) || asked.first != ANY)
		return asked;
	for (const struct box *box = run->topology.boxes;
	     box < run->topology.boxes + run->topology.nr_boxes; box++) {
		if (box->unit != unit || !range_has(&asked, box->socket, box->id))
			continue;
		if (box->id == ANY)
			return asked;
		named.first = named.first == ANY || box->id < named.first ? box->id : named.first;
		named.last = box->id > named.last ? box->id : named.last;
	}
	return named;
}

/* The site needs only its unit and its boxes. */
static void visit_site(const struct analysis *analysis, const struct snapshot *snapshot,
		       struct site site, site_visitor *visit, void *context)
{
	struct counts counts FREED_BY(counts_free) = counts_new(analysis->run);
	struct range named = named_boxes(analysis->run, site.unit, site.boxes);

	site.counts = &counts;
	site.component = unit_component(site.unit, &named);
	component_name(&site.component, site.name);
	audit_boxes(analysis, &counts, snapshot, site.unit, &site.boxes);
	visit(&site, context);
}

void sites_visit(const struct analysis *analysis, const struct snapshot *snapshot, enum unit unit,
		 site_visitor *visit, void *context)
{
	const struct topology *topology = &analysis->run->topology;

	for (size_t c = 0; c < analysis->selection->nr_components; c++) {
		const struct component *component = &analysis->selection->components[c];
		bool ports = component_means_ports(component, topology);
		struct site site = { .unit = unit, .boxes = component->range };
		const struct box *previous = NULL;

		if (!unit_in_stages(unit, component->stages))
			continue;
		for (const struct box *box = topology->boxes;
		     box < topology->boxes + topology->nr_boxes; box++) {
			if (box->unit != unit ||
			    !range_has(&component->range, box->socket, box->id) ||
			    (ports ? !topology_device_behind(topology, box) :
				     previous && previous->socket == box->socket))
				continue;
			if (ports)
				site.boxes.first = site.boxes.last = box->id;
			previous = box;
			site.boxes.socket = box->socket;
			visit_site(analysis, snapshot, site, visit, context);
		}
	}
}

static bool has_sockets_to_sum(const struct analysis *analysis, enum unit unit)
{
	const struct topology *topology = &analysis->run->topology;
	const struct selection *selection = analysis->selection;
	const struct box *first = NULL;
	bool chosen = false;

	for (size_t c = 0; c < selection->nr_components; c++)
		chosen |= unit_in_stages(unit, selection->components[c].stages) &&
			  selection->components[c].range.socket == ANY &&
			  selection->components[c].range.first == ANY;
	for (size_t b = 0; chosen && b < topology->nr_boxes; b++) {
		if (topology->boxes[b].unit != unit)
			continue;
		if (first && first->socket != topology->boxes[b].socket)
			return true;
		first = &topology->boxes[b];
	}
	return false;
}

void sites_visit_with_total(const struct analysis *analysis, const struct snapshot *snapshot,
			    enum unit unit, site_visitor *visit, void *context)
{
	if (has_sockets_to_sum(analysis, unit))
		visit_site(analysis, snapshot,
			   (struct site){ unit, RANGE_ALL, .whole_machine = true }, visit, context);
	sites_visit(analysis, snapshot, unit, visit, context);
}
