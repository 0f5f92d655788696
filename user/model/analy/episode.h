/* SPDX-License-Identifier: GPL-2.0 */
/* One unbroken time of contention at one stage: who added the load, and who suffered. */
#ifndef PFNL_MODEL_ANALY_EPISODE_H
#define PFNL_MODEL_ANALY_EPISODE_H

#include "model/analy/culprit.h"

/* A process or job, with one reading from inside the episode and one from the calm beside it. */
struct party {
	enum scope scope;
	struct process_id id;
	struct job job;
	int first_cpu; /* of the range that it was counted on */
	char name[JOB_LABEL_MAX];
	struct value inside, calm;
};

bool party_is(const struct party *party, const struct subject *subject);

/* Its values have no origins, so it outlasts the snapshots that it was judged on. */
struct episode {
	struct span span;
	struct culprit culprit;
	struct value usual_latency; /* in the calm; or else when idle */
	bool has_calm;

	struct party aggressor; /* reads at the stage, in bytes/s; no name if there is none */
	bool unattributed; /* a process that may be the aggressor was not counted on every path */
	struct value bandwidth; /* of all the stage's reads */
	struct party *victims; /* cycles for each instruction; the worst first */
	size_t nr_victims;
};

/* Judges the sum of its snapshots, against a sum of calm ones or NULL. */
struct episode episode_judge(const struct analysis *analysis, const struct culprit *stage,
			     const struct snapshot *inside, const struct snapshot *calm);

/* The time that its requests waited above idle, in seconds. */
double episode_cost(const struct episode *episode);

/* Emits the figures of all, and says the costliest. They happened within the span. */
void episodes_emit(const struct analysis *analysis, const struct episode *episodes, size_t nr,
		   const struct span *span);

#endif
