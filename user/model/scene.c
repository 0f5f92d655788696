// SPDX-License-Identifier: GPL-2.0
#include "model/scene.h"

#include <glib.h>

#include "data/origin.h"
#include "model/audit.h"
#include "model/mesh_clock.h"

/* A subject that has this share of its cycles on one socket is taken to live there. */
#define HOME_SHARE 0.9
/* A socket with less of the time in the CHAs has no say in their clock. */
#define IDLE_SOCKET_SHARE 0.01

/* Sockets have clocks of their own. The machine's is their mean over the requests, not the time. */
static void find_clocks(struct scene *scene)
{
	double all = mesh_cycles(&scene->chas);
	struct value cycles = value_measured(0), ns = cycles;

	for (struct socket *s = scene->sockets; s < scene->sockets + scene->nr_sockets; s++) {
		struct value own = value_measured(mesh_cycles(&s->chas));

		s->chas.busy_ghz = mesh_busy_ghz(scene->analysis, scene->snapshot, &s->chas);
		if (!value_above(own, IDLE_SOCKET_SHARE * all))
			continue;
		cycles = value_add(cycles, own);
		ns = value_add(ns, value_divide(own, s->chas.busy_ghz));
	}
	scene->chas.busy_ghz = value_named(value_divide(cycles, ns), "f_cha");
}

void scene_init(struct scene *scene, const struct analysis *analysis,
		const struct snapshot *snapshot)
{
	const struct topology *topology = &analysis->run->topology;
	struct port_survey survey = { analysis, snapshot, &scene->chas };

	*scene = (struct scene){ analysis, snapshot, .port_ns = tier_port_time(&survey) };
	counts_init(&scene->cores, analysis->run);
	audit_everyone(analysis, &scene->cores, snapshot);
	counts_init(&scene->chas, analysis->run);
	audit_boxes(analysis, &scene->chas, snapshot, UNIT_CHA, &RANGE_ALL);

	for (const struct box *box = topology->boxes; box < topology->boxes + topology->nr_boxes;
	     box++) {
		struct socket *socket;

		if (box->unit != UNIT_CHA ||
		    (scene->nr_sockets && scene->sockets[scene->nr_sockets - 1].id == box->socket))
			continue;
		socket = APPEND(scene->sockets, scene->nr_sockets);
		*socket = (struct socket){ box->socket, .chas = counts_new(analysis->run) };
		audit_boxes(analysis, &socket->chas, snapshot, UNIT_CHA,
			    &(struct range){ box->socket, ANY, ANY });
		socket->cxl = mix_at(&survey, &socket->chas, PLACE_CXL);
		socket->remote = mix_at(&survey, &socket->chas, PLACE_REMOTE_DRAM);
	}
	find_clocks(scene);
}

void scene_free(struct scene *scene)
{
	for (size_t s = 0; s < scene->nr_sockets; s++)
		counts_free(&scene->sockets[s].chas);
	free(scene->sockets);
	counts_free(&scene->chas);
	counts_free(&scene->cores);
}

static const struct socket *find_socket(const struct scene *scene, int id)
{
	for (size_t s = 0; s < scene->nr_sockets; s++)
		if (scene->sockets[s].id == id)
			return &scene->sockets[s];
	return NULL;
}

const struct counts *scene_chas(const struct scene *scene, int socket)
{
	return find_socket(scene, socket) ? &find_socket(scene, socket)->chas : &scene->chas;
}

struct mix scene_mix(const struct scene *scene, int socket, enum place place)
{
	const struct socket *found = find_socket(scene, socket);

	if (found && (place == PLACE_CXL || place == PLACE_REMOTE_DRAM))
		return place == PLACE_CXL ? found->cxl : found->remote;
	return (struct mix){ idle_latency_from(scene->analysis->run, socket, place), 0 };
}

struct clocked_visit {
	const struct scene *scene;
	site_visitor *visit;
	void *context;
};

static void visit_clocked(const struct site *site, void *context)
{
	const struct clocked_visit *v = context;
	struct counts counts = *site->counts;
	struct site clocked = *site;

	counts.busy_ghz = scene_chas(v->scene, site->boxes.socket)->busy_ghz;
	clocked.counts = &counts;
	v->visit(&clocked, v->context);
}

void scene_visit_chas(const struct scene *scene, site_visitor *visit, void *context)
{
	sites_visit(scene->analysis, scene->snapshot, UNIT_CHA, visit_clocked,
		    &(struct clocked_visit){ scene, visit, context });
}

static bool task_is_of(const struct run *run, const struct task *task,
		       const struct subject *subject)
{
	bool watched = !run->application || task->flags & TASK_WATCHED;

	if (!subject_has_task(subject, task))
		return false;
	return watched == subject_is_watched(subject) && range_has(&subject->cpus, ANY, task->cpu);
}

const struct counts *scene_home(const struct scene *scene, const struct subject *subject)
{
	const struct run *run = scene->analysis->run;
	const struct snapshot *snapshot = scene->snapshot;
	g_autofree double *on_socket = xcalloc(scene->nr_sockets, sizeof(*on_socket));
	double all = 0;

	for (size_t t = 0; t < snapshot->nr_tasks; t++) {
		double cycles;
		const struct cpu *cpu;

		if (!task_is_of(run, &snapshot->tasks[t], subject))
			continue;
		cycles = (double)*snapshot_task_words(snapshot, run, t);
		cpu = topology_cpu(&run->topology, snapshot->tasks[t].cpu);
		all += cycles;
		for (size_t s = 0; s < scene->nr_sockets; s++)
			on_socket[s] +=
				scene->sockets[s].id == (cpu ? cpu->socket : ANY) ? cycles : 0;
	}
	for (size_t s = 0; s < scene->nr_sockets; s++)
		if (on_socket[s] > HOME_SHARE * all)
			return &scene->sockets[s].chas;
	return &scene->chas;
}

bool scene_count_beyond(const struct scene *scene, const struct subject *subject, int socket,
			struct counts *counts)
{
	const struct run *run = scene->analysis->run;
	const struct snapshot *snapshot = scene->snapshot;
	size_t nr_words = run->layout.rotations[UNIT_CORE].nr_words;
	g_autofree uint64_t *words = xcalloc(nr_words, sizeof(*words));
	struct process sum = { .words = words };
	struct processes one = {
		.list = &sum, .nr = 1, .span = snapshot->core_span, .snapshot = snapshot
	};
	bool any = false;

	for (size_t t = 0; t < snapshot->nr_tasks; t++) {
		const struct cpu *cpu = topology_cpu(&run->topology, snapshot->tasks[t].cpu);

		if (!cpu || cpu->socket == socket || !task_is_of(run, &snapshot->tasks[t], subject))
			continue;
		any = true;
		for (size_t i = 0; i < nr_words; i++)
			words[i] += snapshot_task_words(snapshot, run, t)[i];
	}
	counts->keeps_brief = true;
	if (any)
		counts_of_processes(counts, &one, 0, 1);
	return any;
}

struct value scene_latency(const struct scene *scene, const struct counts *home, enum path path,
			   enum place place)
{
	struct value ns = tor_latency_like(home, path, place);

	if (!value_known(ns))
		ns = value_or(ns, value_modelled(tor_latency_like(&scene->chas, path, place),
						 "the whole machine's latency"));
	if (!value_known(ns))
		ns = value_or(ns,
			      value_modelled(
				      unless_assumed(scene_mix(scene, home->socket, place).idle_ns),
				      "the idle latency"));
	/* A program that streams has too few hits to time, and they are a small part of any sum. */
	return place == PLACE_LLC ? value_or(ns, typical_latency(home->run, place)) : ns;
}

/* If a run has only one subject, all that the CHAs counted belongs to it. */
static struct value or_at_chas(const struct scene *scene, const struct counts *core, enum path path,
			       enum place place, struct value served)
{
	if (run_knows_processes(core->run) || place < PLACE_LLC ||
	    value_known(core_served(core, path, PLACE_CXL)))
		return served;
	return value_or(served,
			value_modelled(tor_requests(&scene->chas, path, place), "the CHAs' count"));
}

struct value scene_served(const struct scene *scene, const struct counts *core, enum path path,
			  enum place place)
{
	return or_at_chas(scene, core, path, place, core_served(core, path, place));
}

static struct value load_of(const struct scene *scene, const struct counts *core, enum path path,
			    enum place place)
{
	return or_at_chas(scene, core, path, place, core_served_as_cha_sees(core, path, place));
}

void scene_loads(const struct scene *scene, const struct counts *core, enum path path,
		 enum place place, struct value loads[2])
{
	const struct run *run = scene->analysis->run;
	struct value all = load_of(scene, &scene->cores, path, place);

	/* The CPUs that were not counted show only at the CHAs, which close at their own pace. */
	if (!value_known(all) || run->layout.nr_cpus < run->topology.nr_cpus)
		all = value_times(tor_requests(&scene->chas, path, place),
				  span_seconds(&core->span) / span_seconds(&scene->chas.span));
	loads[0] = load_of(scene, core, path, place);
	loads[1] = value_excess(all, loads[0]);
}

/* What the core waits for a demand read, less what the CHA does. */
static struct value mesh_time(const struct scene *scene, const struct counts *cha,
			      const struct counts *core)
{
	struct value requests = value_measured(0), time = requests, at_cha;
	struct value negligible = value_times(core_leaving(core, PATH_DRD), 0.01);

	for (enum place place = PLACE_LLC; place < PLACE_OTHER; place++) {
		struct value served = scene_served(scene, core, PATH_DRD, place), ns;

		if (!value_known(served) && place != PLACE_LLC && place != PLACE_DRAM)
			continue;
		if (value_known(served) && !value_above(served, value_number(negligible)))
			continue;
		ns = scene_latency(scene, cha, PATH_DRD, tor_place(place));
		requests = value_add(requests, served);
		time = value_add(time, value_multiply(served, ns));
	}
	at_cha = value_named(value_of_any_place(value_divide(time, requests)), "L_cha");
	return value_named(value_modelled(value_excess(core_read_latency(core), at_cha),
					  "core latency less CHA latency"),
			   "t_mesh");
}

struct value scene_cha_time(const struct scene *scene, const struct counts *cha)
{
	struct value ns = scene_latency(scene, cha, PATH_DRD, PLACE_LLC);

	if (ns.status != STATUS_MODELLED)
		ns = value_modelled(ns, "a hit's time in the CHA");
	return value_named(ns, "t_cha");
}

struct transit scene_transit(const struct scene *scene, const struct counts *cha,
			     const struct counts *core, enum path path)
{
	struct value latency = tor_latency_like(cha, path, PLACE_CXL);
	struct value idle = unless_assumed(scene_mix(scene, cha->socket, PLACE_CXL).idle_ns);
	struct transit t = { .mesh = mesh_time(scene, cha, core) };

	if (!value_known(t.mesh) && core != &scene->cores)
		t.mesh = value_or(t.mesh, mesh_time(scene, &scene->chas, &scene->cores));
	t.cha = value_min(latency, scene_cha_time(scene, cha));
	t.beyond = value_named(value_excess(latency, t.cha), "t_out");
	t.flexbus = value_modelled(value_min(t.beyond, scene->port_ns),
				   "the port's busy cycles, a lower bound");
	t.dimm = value_excess(t.beyond, t.flexbus);
	t.queueing = value_modelled(value_excess(latency, idle), "latency above idle");
	t.total = value_named(value_add(latency, t.mesh), "t_total");
	return t;
}
