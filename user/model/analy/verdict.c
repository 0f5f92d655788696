// SPDX-License-Identifier: GPL-2.0
/* PFAnalyser's verdict on a span. It is that on its costliest episode, if it has any. */
#include <glib.h>
#include <stdio.h>

#include "model/analy/analy.h"
#include "model/analy/flow.h"
#include "model/audit.h"
#include "model/tier.h"

#define SHOWN_SHARE_MIN 0.001
/* A span of which no more than this could not be timed, such as a short last snapshot, was timed. */
#define UNTIMED_SHARE_MAX 0.05

struct verdict {
	const struct scene *scene;
	struct culprit culprit;
	const struct party *aggressor; /* or NULL */
	bool unattributed; /* as in its episode */
	struct table table;
};

static struct figure stage_figure(const struct verdict *verdict)
{
	const struct scene *scene = verdict->scene;
	struct figure figure = model_figure(scene->analysis, MODEL_ANALY, &scene->snapshot->span);

	figure.component = verdict->culprit.component;
	figure.place = verdict->culprit.place;
	return figure;
}

static void emit_share(const struct subject *subject, const struct stage_flow *flow, void *context)
{
	const struct verdict *verdict = context;
	const struct analysis *analysis = verdict->scene->analysis;
	struct figure figure = stage_figure(verdict);
	char row[sizeof(subject->label) + 2];

	if (!flow->reaches)
		return;
	subject_claim(subject, &figure);
	snprintf(row, sizeof(row), "%s%s", subject->process ? "  " : "", subject->label);
	if (value_reaches(flow->share, SHOWN_SHARE_MIN))
		figure.cell = (struct cell){ &verdict->table, NULL, row, NULL };
	model_show_in(analysis, &figure, "share of queue", METRIC_QUEUE_SHARE, "fraction",
		      flow->share);
	model_show_in(analysis, &figure, "reads", METRIC_BANDWIDTH, "bytes/s", flow->bandwidth);
	model_show_in(analysis, &figure, "share of reads", METRIC_BANDWIDTH_SHARE, "fraction",
		      flow->bandwidth_share);
}

static void emit_shares(const struct scene *scene, const struct culprit *stage)
{
	char name[COMPONENT_NAME_MAX], title[sizeof("Who uses ") + COMPONENT_NAME_MAX];
	struct verdict verdict = { scene, *stage, .table.title = title };

	snprintf(title, sizeof(title), "Who uses %s", component_name(&stage->component, name));
	stage_flows_visit(scene, stage, emit_share, &verdict);
}

static void emit_role(const struct subject *subject, const struct stage_flow *flow, void *context)
{
	const struct verdict *verdict = context;
	const struct culprit *culprit = &verdict->culprit;
	struct figure figure = stage_figure(verdict);

	if (!flow->reaches || !subject->process)
		return;
	subject_claim(subject, &figure);
	if (verdict->aggressor && party_is(verdict->aggressor, subject))
		model_emit(verdict->scene->analysis, &figure, METRIC_AGGRESSOR, "fraction",
			   flow->share);
	else if (value_reaches(flow->demands, REQUESTS_MIN) &&
		 (!verdict->unattributed || value_known(flow->bandwidth)))
		model_emit(verdict->scene->analysis, &figure, METRIC_VICTIM, "ns",
			   value_modelled(value_excess(culprit->latency, culprit->idle_latency),
					  "latency above idle"));
}

static void find_culprit(const struct verdict *verdict, const struct figure *about)
{
	const struct analysis *analysis = verdict->scene->analysis;
	const struct culprit *culprit = &verdict->culprit;
	char name[COMPONENT_NAME_MAX];

	/* It explains the episode, so it comes before the other details. */
	model_say(analysis, about,
		  (struct gist){ .cost = 1, .place = culprit->place, .value = &culprit->excess },
		  "The culprit is %s at %s: that path has the most requests queued above idle.",
		  path_name(culprit->path), component_name(&culprit->component, name));
	if (analysis->run->topology.nr_devices > 1 && culprit->place == PLACE_CXL &&
	    !tier_is_stand_in(analysis->run) && culprit->node == ANY)
		model_say(analysis, about, (struct gist){ .cost = 1 },
			  "Neither the samples nor the ports tell which device that is.");
}

static void judge_by_episode(const struct analysis *unaudited, const struct watch *watch)
{
	const struct episode *episode = &watch->episodes[watch->costliest];
	const struct snapshot *sum = &watch->costliest_sum.sum;
	struct audit audit FREED_BY(audit_end);
	struct scene scene FREED_BY(scene_free);
	struct verdict verdict = { &scene,
				   .aggressor =
					   *episode->aggressor.name ? &episode->aggressor : NULL,
				   .unattributed = episode->unattributed };
	struct figure figure;

	scene_init(&scene, audit_begin(&audit, unaudited, sum), sum);
	verdict.culprit = culprit_at(&scene, &episode->culprit);
	stage_flows_visit(&scene, &verdict.culprit, emit_role, &verdict);
	figure = stage_figure(&verdict);
	figure.path = verdict.culprit.path;
	figure.node = verdict.culprit.node;
	model_emit(scene.analysis, &figure, METRIC_CULPRIT, "requests", verdict.culprit.excess);
	find_culprit(&verdict, &figure);
}

/* The whole span is judged as one only if no part of it could be. */
static void judge_calm(const struct scene *scene, const struct watch *watch, struct culprit whole)
{
	const struct analysis *analysis = scene->analysis;
	struct figure figure = model_figure(analysis, MODEL_ANALY, &scene->snapshot->span);
	double calm = (double)watch->calm_ns / 1e9, untimed = (double)watch->untimed_ns / 1e9;
	const char *basis =
		whole.idle_latency.caveats & CAVEAT_ASSUMED_IDLE ||
				!value_known(idle_latency(analysis->run, PLACE_CXL)) ?
			", judged by assumed idle latencies; pfnl calibrate measures this machine's" :
			"";
	struct value excess = value_unavailable(NO_CONTENTION);
	g_autofree char *sentence = NULL;
	char reason[REASON_MAX];

	if (!watch->calm_ns && !whole.quiet) {
		excess = value_known(whole.excess) ? watch->doubt : whole.excess;
		sentence = xasprintf("Whether anything is contended is not known: %s.",
				     value_reason(&excess, reason));
	} else if (watch->calm_ns && untimed > UNTIMED_SHARE_MAX * (calm + untimed)) {
		excess = value_unavailable("a part could not be judged, and the rest was calm");
		sentence = xasprintf(
			"Of %.3g s nothing is known: %s. The other %.3g s had no contention%s.",
			untimed, value_reason(&watch->doubt, reason), calm, basis);
	} else {
		sentence = xasprintf("There is no contention%s.", basis);
	}
	model_emit(analysis, &figure, METRIC_CULPRIT, "requests", excess);
	model_say(analysis, &figure, (struct gist){ .topic = TOPIC_DISTURBANCE }, "%s", sentence);
}

void analy_verdict(const struct analysis *unaudited, const struct scene *scene,
		   const struct watch *watch)
{
	struct culprit whole;

	if (watch->nr_episodes) {
		emit_shares(scene, &watch->episodes[watch->costliest].culprit);
		judge_by_episode(unaudited, watch);
		return;
	}
	whole = culprit_find(scene);
	if (whole.quiet || value_known(whole.excess))
		emit_shares(scene, &whole);
	judge_calm(scene, watch, whole);
}
