// SPDX-License-Identifier: GPL-2.0
#include "model/analy/episode.h"

#include <glib.h>

#include "model/analy/flow.h"
#include "model/audit.h"
#include "model/stalls.h"

/* A process that added less of the stage's reads is not to blame for them. */
#define ADDED_SHARE_MIN 0.1
/* A victim is this much slower, its reads wait this much longer, and stalls explain this much. */
#define SLOWER_MIN 1.05
#define LATER_MIN 1.1
#define EXPLAINED_MIN 0.5

/* What one process did in some snapshots. */
struct usage {
	struct party who;
	bool minor;
	struct stage_flow flow;
	struct value cpi, stalls, latency; /* the second for each instruction, too */
};

static bool same_party(const struct party *a, const struct party *b)
{
	return !process_id_compare(a->id, b->id) && a->first_cpu == b->first_cpu;
}

bool party_is(const struct party *party, const struct subject *subject)
{
	return same_party(party,
			  &(struct party){ .id = subject->id, .first_cpu = subject->cpus.first });
}

static void take_usage(const struct subject *subject, const struct stage_flow *flow, void *usages)
{
	struct stalls stalls = stalls_of(subject->counts);
	struct usage usage = {
		.who = { subject->scope, subject->id, subject->job,
			 .first_cpu = subject->cpus.first },
		.minor = subject->minor,
		.flow = *flow,
		.cpi = value_divide(stalls.cycles, stalls.instructions),
		.stalls = value_divide(value_add(stalls.loads, stalls.stores), stalls.instructions),
		.latency = core_read_latency(subject->counts),
	};

	if (!subject->process)
		return;
	g_strlcpy(usage.who.name, subject->process, sizeof(usage.who.name));
	g_array_append_val((GArray *)usages, usage);
}

/* Times the stage, and gives what each process did. */
static GArray *survey(const struct analysis *unaudited, const struct snapshot *sum,
		      struct culprit *stage)
{
	GArray *usages = g_array_new(false, false, sizeof(struct usage));
	struct audit audit FREED_BY(audit_end);
	struct scene scene FREED_BY(scene_free);

	scene_init(&scene, audit_begin(&audit, unaudited, sum), sum);
	*stage = culprit_at(&scene, stage);
	stage_flows_visit(&scene, stage, take_usage, usages);
	return usages;
}

static const struct usage *same_in(const GArray *usages, const struct usage *usage)
{
	for (size_t i = 0; usages && i < usages->len; i++) {
		const struct usage *other = &g_array_index(usages, struct usage, i);

		if (same_party(&other->who, &usage->who))
			return other;
	}
	return NULL;
}

/* A busy process that missed a path's turns may have made all the reads that are nobody's. */
static bool is_suspect(const struct usage *usage)
{
	return usage && !usage->minor && !value_known(usage->flow.bandwidth);
}

static double nobodys_share(const GArray *usages)
{
	double share = 1;

	for (size_t i = 0; usages && i < usages->len; i++)
		share -= g_array_index(usages, struct usage, i).flow.least_share;
	return share;
}

/*
 * A suspect is given the paths that were counted, and this further share of the calm's reads. A
 * process that was too quiet or too brief to be counted then had next to no traffic.
 */
static struct value bandwidth_before(const struct usage *then, double further_share)
{
	if (is_suspect(then))
		return value_times(then->flow.stage_bandwidth,
				   then->flow.least_share + MAX(further_share, 0));
	return then && value_known(then->flow.bandwidth) ? then->flow.bandwidth : value_measured(0);
}

static double added_share(const struct usage *now, struct value before)
{
	return now->flow.least_share -
	       value_number(value_divide(before, now->flow.stage_bandwidth));
}

static void seek_aggressor(struct episode *episode, const GArray *inside, const GArray *calm)
{
	const struct usage *first = (const void *)inside->data, *found = NULL;
	double nobodys = nobodys_share(inside), nobodys_before = nobodys_share(calm);
	double most = ADDED_SHARE_MIN;

	for (const struct usage *now = first; now < first + inside->len; now++) {
		double at_least =
			added_share(now, bandwidth_before(same_in(calm, now), nobodys_before));

		if (at_least >= most) {
			most = at_least;
			found = now;
		}
	}
	for (const struct usage *now = first; now < first + inside->len; now++) {
		const struct usage *then = same_in(calm, now);
		double at_most = added_share(now, bandwidth_before(then, 0)) +
				 (is_suspect(now) ? nobodys : 0);

		episode->unattributed |=
			now != found && (is_suspect(now) || is_suspect(then)) && at_most >= most;
	}
	if (!found || episode->unattributed)
		return;
	episode->aggressor = found->who;
	episode->aggressor.inside = found->flow.bandwidth;
	episode->aggressor.calm = bandwidth_before(same_in(calm, found), nobodys_before);
	episode->bandwidth = found->flow.stage_bandwidth;
}

/* It suffers wherever its memory is, as load on one tier fills queues that all tiers share. */
static bool was_slowed(const struct usage *now, const struct usage *then)
{
	struct value growth = value_subtract(now->cpi, then->cpi);

	return value_reaches(value_divide(now->cpi, then->cpi), SLOWER_MIN) &&
	       value_reaches(value_divide(now->latency, then->latency), LATER_MIN) &&
	       !value_below(value_divide(value_subtract(now->stalls, then->stalls), growth),
			    EXPLAINED_MIN);
}

static int by_harm(const void *a, const void *b)
{
	const struct party *first = a, *second = b;
	double difference = value_number(value_divide(second->inside, second->calm)) -
			    value_number(value_divide(first->inside, first->calm));

	return (difference > 0) - (difference < 0);
}

static void seek_victims(struct episode *episode, const GArray *inside, const GArray *calm)
{
	for (size_t i = 0; i < inside->len; i++) {
		const struct usage *now = &g_array_index(inside, struct usage, i),
				   *then = same_in(calm, now);
		bool comparable = then && value_known(then->cpi) && value_known(then->latency) &&
				  value_known(now->latency);
		struct party victim = now->who;

		if ((*episode->aggressor.name &&
		     !process_id_compare(victim.id, episode->aggressor.id)) ||
		    (episode->unattributed && is_suspect(now)) ||
		    (comparable ? !was_slowed(now, then) :
				  now->minor || !value_reaches(now->flow.demands, REQUESTS_MIN)))
			continue;
		victim.inside = now->cpi;
		victim.calm = comparable ?
				      then->cpi :
				      value_unavailable("it was not timed outside the episode");
		*APPEND(episode->victims, episode->nr_victims) = victim;
	}
	if (episode->nr_victims)
		qsort(episode->victims, episode->nr_victims, sizeof(*episode->victims), by_harm);
}

struct episode episode_judge(const struct analysis *analysis, const struct culprit *stage,
			     const struct snapshot *inside, const struct snapshot *calm)
{
	struct episode episode = { inside->span, *stage, .has_calm = calm };
	g_autoptr(GArray) now = survey(analysis, inside, &episode.culprit);
	struct culprit usual = episode.culprit;
	g_autoptr(GArray) then = calm ? survey(analysis, calm, &usual) : NULL;

	episode.usual_latency = episode.culprit.idle_latency;
	if (calm && value_below(usual.latency, value_number(episode.culprit.latency)) &&
	    !usual.guessed)
		episode.usual_latency = usual.latency;
	seek_aggressor(&episode, now, then);
	seek_victims(&episode, now, then);
	return episode;
}

double episode_cost(const struct episode *episode)
{
	return value_number(episode->culprit.excess) * span_seconds(&episode->span);
}
