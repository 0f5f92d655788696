/* SPDX-License-Identifier: GPL-2.0 */
/* Judges snapshots one by one, and joins the contended ones into episodes. */
#ifndef PFNL_MODEL_ANALY_WATCH_H
#define PFNL_MODEL_ANALY_WATCH_H

#include "model/analy/episode.h"

/* A sum of snapshots. */
struct stretch {
	struct snapshot sum;
	size_t nr;
};

struct watch {
	struct analysis analysis; /* with no --explain: nothing that is kept may have an origin */

	/* Since watch_restart(). They are whole only after watch_settle(). */
	struct episode *episodes;
	size_t nr_episodes, costliest;
	struct stretch costliest_sum;
	uint64_t calm_ns, untimed_ns;
	struct value doubt; /* why the last of that time could not be judged */

	struct stretch untimed; /* grows until it has requests enough to be timed */
	struct stretch open; /* the episode that has not been judged yet */
	struct culprit stage; /* of that episode */
	bool awaits_calm; /* it has ended, but no calm came before it */
	struct stretch calm, earlier_calm;
};

void watch_init(struct watch *watch, const struct analysis *analysis);
void watch_add(struct watch *watch, const struct snapshot *snapshot);

/* Ends what is under way. */
void watch_settle(struct watch *watch);

/* Forgets the episodes, but not the calm. */
void watch_restart(struct watch *watch);

void watch_free(struct watch *watch);

#endif
