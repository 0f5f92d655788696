// SPDX-License-Identifier: GPL-2.0
#include "model/analy/flow.h"

#include "data/origin.h"
#include "model/places.h"

/* A process with less of its sampled slow loads at a device does not use it. */
#define USE_SHARE_MIN 0.1

struct inquiry {
	const struct scene *scene;
	struct culprit culprit;
	struct backlog stage[PATH_HWPF + 1];
	struct value machine_rate[PATH_HWPF + 1]; /* at all sockets' stages of that kind */
	struct value queue, rate; /* of the stage, over all paths */
	flow_visitor *visit;
	void *context;
};

/* Whether a process's samples show that it uses the slow tier, but hardly the culprit. */
static bool uses_other_devices(const struct inquiry *q, const struct subject *subject)
{
	const struct samples *samples = &q->scene->snapshot->samples;
	size_t slow = 0, here = 0;

	for (size_t i = 0; q->culprit.node != ANY && subject->process && i < samples->nr; i++) {
		const struct sample *sample = &samples->list[i];

		if (!subject_has_sample(subject, sample->pid, sample->job) ||
		    !sample_device(q->scene->analysis->run, sample))
			continue;
		slow++;
		here += sample->node == q->culprit.node;
	}
	return slow >= TELLING_SAMPLES_MIN && (double)here < USE_SHARE_MIN * (double)slow;
}

static bool reaches_stage(const struct inquiry *q, const struct subject *subject)
{
	const struct scene *scene = q->scene;
	const struct counts *home = scene_home(scene, subject);

	for (size_t s = 0; q->culprit.socket != ANY && s < scene->nr_sockets; s++)
		if (home == &scene->sockets[s].chas)
			return scene->sockets[s].id == q->culprit.socket;
	return !uses_other_devices(q, subject);
}

/* For each path, the part of a subject's requests that it made from the stage's socket. */
static void parts_from_here(const struct inquiry *q, const struct subject *subject,
			    struct value parts[PATH_HWPF + 1])
{
	const struct scene *scene = q->scene;
	struct counts all FREED_BY(counts_free) = counts_new(scene->analysis->run);
	struct counts beyond FREED_BY(counts_free) = counts_new(scene->analysis->run);
	bool spread = scene_home(scene, subject) == &scene->chas &&
		      scene_count_beyond(scene, subject, q->culprit.socket, &beyond) &&
		      scene_count_beyond(scene, subject, ANY, &all);

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		struct value away = core_served_as_cha_sees(&beyond, path, q->culprit.place);
		struct value whole = core_served_as_cha_sees(&all, path, q->culprit.place);

		parts[path] = value_measured(1);
		if (spread && !value_is_zero(away))
			parts[path] =
				value_cited(value_excess(parts[path], value_share(away, whole)),
					    "part of its %s from this socket", path_name(path));
	}
}

static struct value in_bytes(struct value lines_a_ns)
{
	return value_modelled(value_times(lines_a_ns, LINE_BYTES * 1e9), BY_REQUESTS);
}

static struct stage_flow flow_of(const struct inquiry *q, const struct subject *subject)
{
	struct value rate = value_measured(0), queue = rate;
	struct stage_flow flow = { true, .demands = rate };
	struct value from_here[PATH_HWPF + 1];
	double least_rate = 0;

	if (q->culprit.socket != ANY)
		parts_from_here(q, subject, from_here);
	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		const struct backlog *all = &q->stage[path];
		struct value loads[2], share, own_rate;

		if (!value_known(all->excess))
			continue;
		scene_loads(q->scene, subject->counts, path, q->culprit.place, loads);
		share = value_unless_zero(loads[0],
					  value_share(loads[0], value_add(loads[0], loads[1])));
		if (q->culprit.socket != ANY && !value_is_zero(share) && !value_is_zero(all->rate))
			share = value_share(value_multiply(value_multiply(share, from_here[path]),
							   q->machine_rate[path]),
					    all->rate);
		share = value_named(share, "share[%s]", path_name(path));
		queue = value_add(queue, value_multiply(share, all->queue));
		own_rate = value_multiply(share, all->rate);
		rate = value_add(rate, own_rate);
		least_rate += value_number(own_rate);
		if (path != PATH_HWPF)
			flow.demands = value_add(flow.demands, loads[0]);
	}
	flow.share = value_modelled(value_share(queue, q->queue), BY_REQUESTS);
	flow.bandwidth = in_bytes(rate);
	flow.bandwidth_share = value_modelled(value_share(rate, q->rate), BY_REQUESTS);
	flow.least_share = value_number(value_share(value_measured(least_rate), q->rate));
	flow.stage_bandwidth = in_bytes(q->rate);
	return flow;
}

static void size_stage(struct inquiry *q)
{
	q->queue = q->rate = value_measured(0);
	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		struct backlog here =
			backlog_of(q->scene, q->culprit.socket, path, q->culprit.place);

		q->stage[path] = here;
		q->machine_rate[path] = backlog_of(q->scene, ANY, path, q->culprit.place).rate;
		if (!value_known(here.excess))
			continue;
		q->queue = value_add(q->queue, here.queue);
		q->rate = value_add(q->rate, here.rate);
	}
}

static void visit_subject(const struct subject *subject, void *context)
{
	const struct inquiry *q = context;
	struct value none = value_measured(0);
	struct stage_flow flow = { false, none, none, none, none, 0, none };

	if (reaches_stage(q, subject))
		flow = flow_of(q, subject);
	q->visit(subject, &flow, q->context);
}

void stage_flows_visit(const struct scene *scene, const struct culprit *culprit,
		       flow_visitor *visit, void *context)
{
	struct component cores = { BIT(STAGE_LLC), RANGE_ALL };
	struct selection everyone = { .paths = ALL_PATHS,
				      .components = &cores,
				      .nr_components = 1,
				      .by_job = scene->analysis->selection->by_job };
	struct inquiry q = { scene, *culprit, .visit = visit, .context = context };
	struct analysis unfiltered = *scene->analysis;

	unfiltered.selection = &everyone;
	size_stage(&q);
	subjects_visit(&unfiltered, scene->snapshot, visit_subject, &q);
}
