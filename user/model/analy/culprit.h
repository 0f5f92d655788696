/* SPDX-License-Identifier: GPL-2.0 */
/* The shared stage at which the most requests wait beyond what it takes when idle. */
#ifndef PFNL_MODEL_ANALY_CULPRIT_H
#define PFNL_MODEL_ANALY_CULPRIT_H

#include "model/scene.h"

#define NO_CONTENTION "no contention"
#define UNTIMED "it could not be timed, as fewer than 1000 of its requests were counted"

/* Fewer samples than this say nothing of which device a program uses, or of how slow it is. */
enum {
	TELLING_SAMPLES_MIN = 5
};

/* One path's requests at one of the CHA's places. The queues are in requests. */
struct backlog {
	struct value queue;
	struct value idle_queue; /* if each had taken the idle latency */
	struct value excess; /* the difference */
	struct value rate; /* requests in a nanosecond */
	double prefetch_rate; /* those of them that are prefetches */
};

/* The socket is that of the CHAs, or ANY. */
struct backlog backlog_at(const struct scene *scene, const struct counts *cha, int socket,
			  enum path path, enum place place);

/* Summed over one socket, or over ANY. */
struct backlog backlog_of(const struct scene *scene, int socket, enum path path, enum place place);

struct culprit {
	/* Its path's excess queue; or unavailable, for NO_CONTENTION or for want of counts. */
	struct value excess;
	bool quiet; /* the former */

	/* With no culprit, these describe the slow tier. */
	struct component_id component;
	int socket;
	int node; /* of the slow device that is the culprit; ANY if none is, or it is not known which */
	enum path path;
	enum place place;
	struct value latency, idle_latency; /* over all paths, in ns */
	bool guessed; /* much of its traffic was not timed, and has a typical latency */
};

struct culprit culprit_find(const struct scene *scene);

/* Describes the stage of another culprit, whether or not it is contended in this scene. */
struct culprit culprit_at(const struct scene *scene, const struct culprit *stage);

#endif
