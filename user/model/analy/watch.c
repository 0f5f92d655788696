// SPDX-License-Identifier: GPL-2.0
#include "model/analy/watch.h"

#include "model/audit.h"

/*
 * An episode is held against the calm next to it, since programs come and go in a long run. That
 * calm is a block of at least so many snapshots and seconds, or half of one.
 */
enum {
	CALM_SNAPSHOTS = 8,
	CALM_SECONDS = 2,
	UNTIMED_SNAPSHOTS_MAX = 32
};

#define STRETCHES(watch)                                                                    \
	{                                                                                   \
		&(watch)->costliest_sum, &(watch)->untimed, &(watch)->open, &(watch)->calm, \
			&(watch)->earlier_calm                                              \
	}

static void stretch_add(const struct watch *watch, struct stretch *stretch,
			const struct snapshot *span)
{
	snapshot_add(&stretch->sum, span, watch->analysis.run);
	samples_add(&stretch->sum.samples, &span->samples);
	stretch->nr++;
}

static void stretch_clear(const struct watch *watch, struct stretch *stretch)
{
	if (stretch->nr)
		snapshot_clear(&stretch->sum, watch->analysis.run);
	stretch->nr = 0;
}

/* Empties the one that it takes from. */
static void stretch_move(const struct watch *watch, struct stretch *to, struct stretch *from)
{
	struct stretch spare = *to;

	*to = *from;
	*from = spare;
	stretch_clear(watch, from);
}

static bool fills_block(const struct stretch *calm, double part)
{
	return (double)calm->nr >= part * CALM_SNAPSHOTS &&
	       span_seconds(&calm->sum.span) >= part * CALM_SECONDS;
}

static void close_episode(struct watch *watch)
{
	const struct stretch *calm = watch->earlier_calm.nr && !fills_block(&watch->calm, 0.5) ?
					     &watch->earlier_calm :
					     &watch->calm;
	struct episode *episode;

	if (!watch->open.nr)
		return;
	episode = APPEND(watch->episodes, watch->nr_episodes);
	*episode = episode_judge(&watch->analysis, &watch->stage, &watch->open.sum,
				 calm->nr ? &calm->sum : NULL);
	watch->awaits_calm = false;
	if (watch->nr_episodes > 1 &&
	    episode_cost(episode) <= episode_cost(&watch->episodes[watch->costliest])) {
		stretch_clear(watch, &watch->open);
		return;
	}
	watch->costliest = watch->nr_episodes - 1;
	stretch_move(watch, &watch->costliest_sum, &watch->open);
}

static void take_calm(struct watch *watch, const struct snapshot *span)
{
	watch->awaits_calm |= watch->open.nr && !watch->calm.nr && !watch->earlier_calm.nr;
	if (!watch->awaits_calm)
		close_episode(watch);
	stretch_add(watch, &watch->calm, span);
	if (!fills_block(&watch->calm, 1))
		return;
	close_episode(watch);
	stretch_move(watch, &watch->earlier_calm, &watch->calm);
}

static void take_verdict(struct watch *watch, const struct snapshot *span,
			 const struct culprit *culprit)
{
	if (culprit->quiet) {
		watch->calm_ns += span->span.end_ns - span->span.start_ns;
		take_calm(watch, span);
		return;
	}
	if (watch->awaits_calm || culprit->place != watch->stage.place ||
	    culprit->socket != watch->stage.socket)
		close_episode(watch);
	watch->stage = *culprit;
	stretch_add(watch, &watch->open, span);
}

/* What cannot be timed ends an episode. It still shows what the programs do otherwise. */
static void give_up_timing(struct watch *watch)
{
	const struct span *span = &watch->untimed.sum.span;

	if (!watch->untimed.nr)
		return;
	watch->untimed_ns += span->end_ns - span->start_ns;
	take_calm(watch, &watch->untimed.sum);
	stretch_clear(watch, &watch->untimed);
}

/* False if it is not known whether the span is contended. */
static bool judge(const struct watch *watch, const struct snapshot *span, struct culprit *culprit)
{
	struct audit audit FREED_BY(audit_end);
	struct scene scene FREED_BY(scene_free);

	scene_init(&scene, audit_begin(&audit, &watch->analysis, span), span);
	*culprit = culprit_find(&scene);
	return culprit->quiet || value_known(culprit->excess);
}

void watch_add(struct watch *watch, const struct snapshot *snapshot)
{
	struct culprit culprit;

	if (judge(watch, snapshot, &culprit)) {
		give_up_timing(watch);
		take_verdict(watch, snapshot, &culprit);
		return;
	}
	watch->doubt = culprit.excess;
	stretch_add(watch, &watch->untimed, snapshot);
	if (watch->untimed.nr > 1 && judge(watch, &watch->untimed.sum, &culprit)) {
		take_verdict(watch, &watch->untimed.sum, &culprit);
		stretch_clear(watch, &watch->untimed);
	} else if (watch->untimed.nr == UNTIMED_SNAPSHOTS_MAX) {
		give_up_timing(watch);
	}
}

void watch_settle(struct watch *watch)
{
	give_up_timing(watch);
	close_episode(watch);
}

void watch_restart(struct watch *watch)
{
	while (watch->nr_episodes)
		free(watch->episodes[--watch->nr_episodes].victims);
	free(watch->episodes);
	watch->episodes = NULL;
	watch->calm_ns = watch->untimed_ns = 0;
	stretch_clear(watch, &watch->costliest_sum);
}

void watch_init(struct watch *watch, const struct analysis *analysis)
{
	struct stretch *stretches[] = STRETCHES(watch);

	*watch = (struct watch){ .analysis = *analysis };
	watch->analysis.options.explain = false;
	for (size_t i = 0; i < ARRAY_SIZE(stretches); i++)
		snapshot_init(&stretches[i]->sum, analysis->run);
}

void watch_free(struct watch *watch)
{
	struct stretch *stretches[] = STRETCHES(watch);

	watch_restart(watch);
	for (size_t i = 0; i < ARRAY_SIZE(stretches); i++)
		snapshot_free(&stretches[i]->sum);
}
