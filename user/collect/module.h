/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to pathfinder.ko. */
#ifndef PFNL_COLLECT_MODULE_H
#define PFNL_COLLECT_MODULE_H

#include <uapi/pathfinder.h>

#include "base/error.h"
#include "data/topology.h"

struct nl_msg;
struct nlattr;

struct module {
	struct nl_sock *socket; /* owns the session, if there is one */
	int family;
};

struct module_info {
	uint32_t problem;
	bool owned;
	struct pf_owner owner;
};

/* Takes one reply's attributes, indexed by enum pf_attribute. */
typedef void reply_handler(struct nlattr **attributes, void *context);

/* Neither loads the module nor checks its version; examine_access() does both. */
int module_connect(struct module *module, struct error *err);
void module_disconnect(struct module *module);

/* Gives 0, or a negative errno. */
int module_read_info(const struct module *module, struct module_info *info, struct error *err);
int module_read_boxes(const struct module *module, struct topology *topology, struct error *err);

/* The message has room for size bytes of attributes. */
struct nl_msg *module_request(const struct module *module, enum pf_command command, size_t size);

/* Sends and frees the request. Returns 0, or a negative errno with the reason in err. */
int module_call(const struct module *module, struct nl_msg *request, reply_handler *handler,
		void *context, struct error *err);

bool module_is_owned(const struct module *module);

/* "pid 412 of alice, since 2025-01-31 22:10"; false if there is no session. */
bool module_owner(const struct module *module, char *text, size_t size);

/* The clock of the module and of perf: CLOCK_MONOTONIC as it is outside any time namespace. */
uint64_t module_clock_ns(void);

#endif
