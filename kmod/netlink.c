// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "netlink.h"
#include "refusal.h"
#include "session.h"

static const struct nla_policy policy[PF_A_MAX + 1] = {
	[PF_A_TIMING] = NLA_POLICY_EXACT_LEN(sizeof(struct pf_timing)),
	[PF_A_ROTATION] = { .type = NLA_NESTED },
	[PF_A_CORE_GROUPS] = { .type = NLA_BINARY },
	[PF_A_BUSY_POLICY] = NLA_POLICY_EXACT_LEN(sizeof(u32)),
	[PF_A_CPU] = NLA_POLICY_EXACT_LEN(sizeof(u32)),
	[PF_A_FDS] = { .type = NLA_BINARY },
	[PF_A_PIDS] = { .type = NLA_BINARY },
	[PF_A_READER_CPUS] = { .type = NLA_BINARY },
	[PF_A_SPARED_CPUS] = { .type = NLA_BINARY },
	[PF_A_CORE_SHARES] = { .type = NLA_BINARY },
};

/* Generic netlink's own permission flags can only ask for CAP_NET_ADMIN. */
static int check_permission(const struct sk_buff *request, struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_PERFMON) || netlink_capable(request, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(extack, "this needs CAP_PERFMON or CAP_SYS_ADMIN");
	return -EPERM;
}

static int check_session(struct genl_info *info)
{
	return pf_session ? 0 : pf_refuse(info->extack, -ENOENT, "there is no session");
}

static int check_process(struct genl_info *info)
{
	if (pf_session && task_tgid(current) != pf_session->owner_process)
		return pf_refuse(info->extack, -EACCES, "the session belongs to another process");
	return check_session(info);
}

static int check_owner(const struct sk_buff *request, struct genl_info *info)
{
	if (pf_session && NETLINK_CB(request).sk != pf_session->owner_socket)
		return pf_refuse(info->extack, -EACCES, "the session belongs to another socket");
	if (pf_session && pf_session->state == PF_STATE_STOPPED)
		return pf_refuse(info->extack, -EALREADY, "the session has stopped");
	return check_session(info);
}

/* Room for any one reply, so that writing its attributes cannot fail. */
#define REPLY_SIZE (1024 + PF_CHANGES_IN_REPLY * sizeof(struct pf_change))

static struct sk_buff *begin_reply(struct genl_info *info)
{
	struct sk_buff *reply = genlmsg_new(REPLY_SIZE, GFP_KERNEL);

	if (reply)
		genlmsg_put_reply(reply, info, &pf_family, 0, info->genlhdr->cmd);
	return reply;
}

static int send_reply(struct sk_buff *reply, struct genl_info *info)
{
	nlmsg_end(reply, nlmsg_hdr(reply));
	return genlmsg_reply(reply, info);
}

static int on_get_info(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply = begin_reply(info);

	if (!reply)
		return pf_refuse(info->extack, -ENOMEM, "no memory for the reply");
	nla_put_u32(reply, PF_A_VERSION, PF_VERSION);
	if (pf_uncore.problem)
		nla_put_u32(reply, PF_A_PROBLEM, pf_uncore.problem);
	if (pf_session) {
		struct pf_owner owner = pf_session_owner(pf_session);

		nla_put(reply, PF_A_OWNER, sizeof(owner), &owner);
	}
	return send_reply(reply, info);
}

static int on_get_boxes(struct sk_buff *request, struct genl_info *info)
{
	return pf_refuse(info->extack, -EOPNOTSUPP, "ask for the boxes with NLM_F_DUMP");
}

static int dump_boxes(struct sk_buff *reply, struct netlink_callback *dump)
{
	/* Not in a start callback, where older kernels have no room for the refusal's text. */
	int error = check_permission(dump->skb, dump->extack);
	long *next = &dump->args[0];
	void *header;

	if (error)
		return error;
	for (; *next < pf_uncore.box_count; ++*next) {
		header = genlmsg_put(reply, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				     &pf_family, NLM_F_MULTI, PF_CMD_GET_BOXES);
		if (!header)
			break;
		if (nla_put(reply, PF_A_BOX, sizeof(struct pf_box_info),
			    &pf_uncore.boxes[*next].info)) {
			genlmsg_cancel(reply, header);
			break;
		}
		genlmsg_end(reply, header);
	}
	return reply->len;
}

static int on_open(struct sk_buff *request, struct genl_info *info)
{
	struct pf_owner owner;

	if (pf_uncore.problem)
		return pf_refuse(info->extack, -ENODEV, "%s", pf_problem_text(pf_uncore.problem));
	if (!pf_session)
		return pf_session_open(NETLINK_CB(request).sk, info);
	owner = pf_session_owner(pf_session);
	return pf_refuse(info->extack, -EBUSY, "process %d of user %u has a session already",
			 owner.pid, owner.uid);
}

static int on_add_cpu(struct sk_buff *request, struct genl_info *info)
{
	int error = check_owner(request, info);

	if (error)
		return error;
	if (!info->attrs[PF_A_CPU] || !info->attrs[PF_A_FDS])
		return pf_refuse(info->extack, -EINVAL, "name a CPU and its descriptors");
	return pf_session_add_cpu(pf_session, nla_get_u32(info->attrs[PF_A_CPU]),
				  info->attrs[PF_A_FDS], info->extack);
}

static int on_add_sampler(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *cpu = info->attrs[PF_A_CPU], *fd = info->attrs[PF_A_FDS];
	int error = check_owner(request, info);

	if (error)
		return error;
	if (!cpu || !fd || nla_len(fd) != sizeof(s32))
		return pf_refuse(info->extack, -EINVAL, "name a CPU and one descriptor");
	return pf_cores_add_sampler(&pf_session->cores, nla_get_u32(cpu), nla_get_s32(fd),
				    info->extack);
}

static int on_watch(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *pids = info->attrs[PF_A_PIDS];
	int error = check_owner(request, info);
	unsigned int i;

	if (error)
		return error;
	if (!pids || nla_len(pids) % sizeof(s32))
		return pf_refuse(info->extack, -EINVAL, "give a whole list of process ids");
	for (i = 0; i < nla_len(pids) / sizeof(s32); i++)
		pf_watch_add(&pf_session->cores.watch, ((const s32 *)nla_data(pids))[i]);
	return 0;
}

static int on_get_changes(struct sk_buff *request, struct genl_info *info)
{
	int error = check_process(info);
	struct pf_change change;
	struct nlattr *changes;
	struct sk_buff *reply;
	unsigned int i;

	if (error)
		return error;
	reply = begin_reply(info);
	if (!reply)
		return pf_refuse(info->extack, -ENOMEM, "no memory for the reply");
	changes = nla_reserve(reply, PF_A_CHANGES, 0);
	for (i = 0; i < PF_CHANGES_IN_REPLY; i++) {
		if (!pf_watch_next(&pf_session->cores.watch, &change))
			break;
		nla_append(reply, sizeof(change), &change);
		changes->nla_len += sizeof(change);
	}
	return send_reply(reply, info);
}

static int on_get_mover(struct sk_buff *request, struct genl_info *info)
{
	int error = check_process(info);
	struct pf_mover_row row;
	struct sk_buff *reply;

	if (error)
		return error;
	reply = begin_reply(info);
	if (!reply)
		return pf_refuse(info->extack, -ENOMEM, "no memory for the reply");
	if (pf_movers_next(&pf_session->cores.movers, &row)) {
		if (uid_valid(row.job.uid))
			pf_job_put(reply, row.job, pf_session->cores.root);
		nla_put(reply, PF_A_MOVER, sizeof(row.mover), &row.mover);
		pf_job_drop(row.job);
	}
	return send_reply(reply, info);
}

static int on_place_readers(struct sk_buff *request, struct genl_info *info)
{
	int error = check_owner(request, info);
	struct sk_buff *reply;

	if (error)
		return error;
	reply = begin_reply(info);
	if (!reply)
		return pf_refuse(info->extack, -ENOMEM, "no memory for the reply");
	error = pf_session_place_readers(pf_session, info, reply);
	if (!error)
		return send_reply(reply, info);
	nlmsg_free(reply);
	return error;
}

static int on_subscribe(struct sk_buff *request, struct genl_info *info)
{
	int error = check_process(info);

	if (error)
		return error;
	pf_delivery_subscribe(&pf_session->delivery, NETLINK_CB(request).sk);
	return 0;
}

static int on_start(struct sk_buff *request, struct genl_info *info)
{
	int error = check_owner(request, info);
	struct pf_start_time time;
	struct sk_buff *reply;

	if (error)
		return error;
	if (pf_session->state == PF_STATE_RUNNING)
		return pf_refuse(info->extack, -EALREADY, "the session has started already");
	reply = begin_reply(info);
	if (!reply)
		return pf_refuse(info->extack, -ENOMEM, "no memory for the reply");
	pf_session_start(pf_session, &time);
	nla_put(reply, PF_A_START_TIME, sizeof(time), &time);
	return send_reply(reply, info);
}

static int on_cut(struct sk_buff *request, struct genl_info *info)
{
	int error = check_process(info);

	if (error)
		return error;
	if (pf_session->state != PF_STATE_RUNNING)
		return pf_refuse(info->extack, -EINVAL, "the session is not running");
	pf_session_cut(pf_session);
	return 0;
}

static int on_stop(struct sk_buff *request, struct genl_info *info)
{
	int error = check_owner(request, info);

	if (error)
		return error;
	if (pf_session->state != PF_STATE_RUNNING)
		return pf_refuse(info->extack, -EINVAL, "the session has not started");
	pf_session_stop(pf_session);
	return 0;
}

/* Every command but the dump comes through here, so that none can miss the check or the lock. */
static int dispatch(struct sk_buff *request, struct genl_info *info)
{
	static int (*const handlers[])(struct sk_buff *, struct genl_info *) = {
		[PF_CMD_GET_INFO] = on_get_info,
		[PF_CMD_GET_BOXES] = on_get_boxes,
		[PF_CMD_OPEN] = on_open,
		[PF_CMD_ADD_CPU] = on_add_cpu,
		[PF_CMD_ADD_SAMPLER] = on_add_sampler,
		[PF_CMD_WATCH] = on_watch,
		[PF_CMD_SUBSCRIBE] = on_subscribe,
		[PF_CMD_START] = on_start,
		[PF_CMD_STOP] = on_stop,
		[PF_CMD_PLACE_READERS] = on_place_readers,
		[PF_CMD_CUT] = on_cut,
		[PF_CMD_GET_CHANGES] = on_get_changes,
		[PF_CMD_GET_MOVER] = on_get_mover,
	};
	int error = check_permission(request, info->extack);

	if (error)
		return error;
	mutex_lock(&pf_session_lock);
	pf_session_reap();
	error = handlers[info->genlhdr->cmd](request, info);
	mutex_unlock(&pf_session_lock);
	return error;
}

static const struct genl_ops operations[] = {
	{ .cmd = PF_CMD_GET_INFO, .doit = dispatch },
	{ .cmd = PF_CMD_GET_BOXES, .doit = dispatch, .dumpit = dump_boxes },
	{ .cmd = PF_CMD_OPEN, .doit = dispatch },
	{ .cmd = PF_CMD_ADD_CPU, .doit = dispatch },
	{ .cmd = PF_CMD_ADD_SAMPLER, .doit = dispatch },
	{ .cmd = PF_CMD_WATCH, .doit = dispatch },
	{ .cmd = PF_CMD_SUBSCRIBE, .doit = dispatch },
	{ .cmd = PF_CMD_START, .doit = dispatch },
	{ .cmd = PF_CMD_STOP, .doit = dispatch },
	{ .cmd = PF_CMD_PLACE_READERS, .doit = dispatch },
	{ .cmd = PF_CMD_CUT, .doit = dispatch },
	{ .cmd = PF_CMD_GET_CHANGES, .doit = dispatch },
	{ .cmd = PF_CMD_GET_MOVER, .doit = dispatch },
};

struct genl_family pf_family __ro_after_init = {
	.name = PF_FAMILY_NAME,
	.version = PF_VERSION,
	.maxattr = PF_A_MAX,
	.policy = policy,
	.netnsok = true,
	/* Otherwise every other family would wait while a session opens. */
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};
