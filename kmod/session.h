/* SPDX-License-Identifier: GPL-2.0 */
/* The one session: who owns it, and its life from OPEN to the closing of the owner's socket. */
#ifndef PF_SESSION_H
#define PF_SESSION_H

#include <net/genetlink.h>

#include "reader.h"

enum pf_state {
	PF_STATE_OPEN,
	PF_STATE_RUNNING,
	PF_STATE_STOPPED,
};

struct pf_session {
	struct sock *owner_socket;
	struct pid *owner_process;
	kuid_t owner_uid;
	time64_t since;
	enum pf_state state;	/* changes under both pf_session_lock and the CPU hotplug lock */
	size_t bytes;
	struct hlist_node hotplug;
	struct pf_plan plan;
	struct pf_timeline timeline;
	struct pf_cores cores;
	struct pf_delivery delivery;
	struct pf_readers readers;
};

/* Guards pf_session and its lifetime. It is the outermost of the module's locks. */
extern struct mutex pf_session_lock;
extern struct pf_session *pf_session;

int pf_sessions_init(void);
void pf_sessions_uninit(void);

/* These need pf_session_lock. */
void pf_session_reap(void);
int pf_session_open(struct sock *owner, const struct genl_info *request);
int pf_session_add_cpu(struct pf_session *session, unsigned int cpu, const struct nlattr *fds,
		       struct netlink_ext_ack *extack);
int pf_session_place_readers(struct pf_session *session, const struct genl_info *request,
			     struct sk_buff *reply);
void pf_session_start(struct pf_session *session, struct pf_start_time *time);
void pf_session_cut(struct pf_session *session);
void pf_session_stop(struct pf_session *session);
struct pf_owner pf_session_owner(const struct pf_session *session);

#endif
