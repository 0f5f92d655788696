/* SPDX-License-Identifier: GPL-2.0 */
/* The whole machine in one snapshot: what a subject's own counts are read against. */
#ifndef PFNL_MODEL_SCENE_H
#define PFNL_MODEL_SCENE_H

#include "model/device_mix.h"
#include "model/subjects.h"
#include "model/tor.h"

struct socket {
	int id;
	struct counts chas;
	struct mix cxl, remote;
};

struct scene {
	const struct analysis *analysis;
	const struct snapshot *snapshot;
	struct counts cores, chas; /* of all processes, and of all sockets */
	struct socket *sockets; /* those with CHAs */
	size_t nr_sockets;
	struct value port_ns; /* that a request waits to enter the slow tier's port */
};

void scene_init(struct scene *scene, const struct analysis *analysis,
		const struct snapshot *snapshot);
void scene_free(struct scene *scene);

/* A socket's CHAs; or everyone's, for ANY and in a run that does not know its sockets. */
const struct counts *scene_chas(const struct scene *scene, int socket);
struct mix scene_mix(const struct scene *scene, int socket, enum place place);

/* sites_visit() for the CHAs, with counts that know how fast their clock ran. */
void scene_visit_chas(const struct scene *scene, site_visitor *visit, void *context);

/* The CHAs that saw a subject's requests: its socket's, or everyone's if it ran on several. */
const struct counts *scene_home(const struct scene *scene, const struct subject *subject);

/* A subject's unaudited counts on the CPUs of other sockets, or of all for ANY. False if none. */
bool scene_count_beyond(const struct scene *scene, const struct subject *subject, int socket,
			struct counts *counts);

/* Measured at home or elsewhere, or else calibrated; only a hit's is ever guessed. */
struct value scene_latency(const struct scene *scene, const struct counts *home, enum path path,
			   enum place place);

/* core_served(), except that the CHAs stand in for a run with no processes and no such count. */
struct value scene_served(const struct scene *scene, const struct counts *core, enum path path,
			  enum place place);

/* Requests that a subject, and that all others, sent to one of the CHA's places. */
void scene_loads(const struct scene *scene, const struct counts *core, enum path path,
		 enum place place, struct value loads[2]);

/* Where one request to the slow tier spends its time, in ns. */
struct transit {
	struct value mesh, cha, beyond; /* these add up to the total */
	struct value flexbus, dimm; /* and these to beyond */
	struct value queueing; /* the part of beyond that is due to load */
	struct value total;
};

struct transit scene_transit(const struct scene *scene, const struct counts *cha,
			     const struct counts *core, enum path path);

/* The time that any request spends in the CHA itself: that of a hit. */
struct value scene_cha_time(const struct scene *scene, const struct counts *cha);

#endif
