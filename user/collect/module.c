// SPDX-License-Identifier: GPL-2.0
#include "collect/module.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <pthread.h>
#include <pwd.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

_Static_assert((int)UNIT_CHA == PF_BOX_CHA && (int)UNIT_M2PCIE == PF_BOX_M2PCIE &&
		       (int)UNIT_IMC == PF_BOX_IMC && (int)UNIT_M2M == PF_BOX_M2M &&
		       (int)UNIT_CXLCM == PF_BOX_CXLCM && (int)UNIT_CXLDP == PF_BOX_CXLDP,
	       "units are numbered as the module numbers its boxes");

enum {
	HEADERS_BYTES = 256,
	REFUSAL_MAX = 256
};

struct call {
	reply_handler *handler;
	void *context;
	bool done;
	int error;
	char refusal[REFUSAL_MAX];
};

static int on_reply(struct nl_msg *message, void *context)
{
	struct nlattr *attributes[PF_A_MAX + 1];
	const struct call *call = context;

	if (call->handler && !genlmsg_parse(nlmsg_hdr(message), 0, attributes, PF_A_MAX, NULL))
		call->handler(attributes, call->context);
	return NL_OK;
}

static int on_ack(struct nl_msg *message, void *context)
{
	(void)message;
	((struct call *)context)->done = true;
	return NL_STOP;
}

static int on_refusal(struct sockaddr_nl *from, struct nlmsgerr *refusal, void *context)
{
	struct nlmsghdr *header = (struct nlmsghdr *)((char *)refusal - NLMSG_HDRLEN);
	struct call *call = context;
	struct nlattr *words = NULL;

	(void)from;
	call->done = true;
	call->error = refusal->error;
	if (header->nlmsg_flags & NLM_F_ACK_TLVS)
		words = nlmsg_find_attr(header, sizeof(*refusal), NLMSGERR_ATTR_MSG);
	if (words)
		nla_strlcpy(call->refusal, words, sizeof(call->refusal));
	return NL_STOP;
}

struct nl_msg *module_request(const struct module *module, enum pf_command command, size_t size)
{
	struct nl_msg *request = must_have(nlmsg_alloc_size(size + HEADERS_BYTES));

	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, module->family, 0,
		    command == PF_CMD_GET_BOXES ? NLM_F_DUMP : 0, command, PF_VERSION);
	return request;
}

int module_call(const struct module *module, struct nl_msg *request, reply_handler *handler,
		void *context, struct error *err)
{
	struct nl_cb *callbacks = must_have(nl_cb_alloc(NL_CB_DEFAULT));
	struct call call = { handler, context, .done = false };
	int ret = nl_send_auto(module->socket, request);

	nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, on_reply, &call);
	nl_cb_set(callbacks, NL_CB_ACK, NL_CB_CUSTOM, on_ack, &call);
	nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, on_ack, &call);
	nl_cb_err(callbacks, NL_CB_CUSTOM, on_refusal, &call);
	while (ret >= 0 && !call.done)
		ret = nl_recvmsgs(module->socket, callbacks);
	nl_cb_put(callbacks);
	nlmsg_free(request);

	if (call.error)
		error_set(err, false, "the module refused: %s",
			  *call.refusal ? call.refusal : strerror(-call.error));
	else if (ret < 0)
		error_set(err, false, "cannot talk to the module: %s; see dmesg", nl_geterror(ret));
	return call.error ? call.error : ret < 0 ? -EIO : 0;
}

static void take_info(struct nlattr **attributes, void *context)
{
	struct module_info *info = context;

	/* nla_memcpy() copies nothing from an attribute that is absent. */
	nla_memcpy(&info->problem, attributes[PF_A_PROBLEM], sizeof(info->problem));
	info->owned = nla_memcpy(&info->owner, attributes[PF_A_OWNER], sizeof(info->owner));
}

int module_read_info(const struct module *module, struct module_info *info, struct error *err)
{
	*info = (struct module_info){ 0 };
	return module_call(module, module_request(module, PF_CMD_GET_INFO, 0), take_info, info,
			   err);
}

static int find_family(struct module *module, struct error *err)
{
	int ret = genl_connect(module->socket), on = 1;

	if (ret)
		return fail(err, "cannot open a netlink socket: %s", nl_geterror(ret));
	/* Asks the kernel to give each refusal its reason, and not to echo the request. */
	setsockopt(nl_socket_get_fd(module->socket), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(module->socket), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));

	module->family = genl_ctrl_resolve(module->socket, PF_FAMILY_NAME);
	if (module->family < 0)
		return fail(err, "the module is not loaded; see pfnl doctor");
	return 0;
}

int module_connect(struct module *module, struct error *err)
{
	module->socket = must_have(nl_socket_alloc());
	if (find_family(module, err)) {
		module_disconnect(module);
		return -1;
	}
	return 0;
}

void module_disconnect(struct module *module)
{
	nl_socket_free(module->socket);
	module->socket = NULL;
}

static void take_box(struct nlattr **attributes, void *context)
{
	struct topology *topology = context;
	struct pf_box_info info = { 0 };

	nla_memcpy(&info, attributes[PF_A_BOX], sizeof(info));
	*APPEND(topology->boxes, topology->nr_boxes) = (struct box){
		.unit = info.type, .socket = info.socket, .id = info.id, .counters = info.counters
	};
}

int module_read_boxes(const struct module *module, struct topology *topology, struct error *err)
{
	struct nl_msg *request = module_request(module, PF_CMD_GET_BOXES, 0);

	return module_call(module, request, take_box, topology, err) ? -1 : 0;
}

bool module_is_owned(const struct module *module)
{
	struct module_info info;
	struct error ignored;

	return !module_read_info(module, &info, &ignored) && info.owned;
}

bool module_owner(const struct module *module, char *text, size_t size)
{
	const struct passwd *user;
	struct error ignored;
	struct module_info info;
	char since[32];
	time_t start;

	if (module_read_info(module, &info, &ignored) || !info.owned)
		return false;
	user = getpwuid(info.owner.uid);
	start = info.owner.since;
	strftime(since, sizeof(since), "%F %R", localtime(&start));
	snprintf(text, size, "pid %d of %s (uid %u), since %s", info.owner.pid,
		 user ? user->pw_name : "an unknown user", info.owner.uid, since);
	return true;
}

static uint64_t namespace_offset_ns; /* set once; it wraps if the offset is negative */

/* The first line is "monotonic SECONDS NANOSECONDS". */
static void read_namespace_offset(void)
{
	char *text = file_read(NULL, "/proc/self/timens_offsets");
	char *at = text ? strchr(text, ' ') : NULL;

	if (at) {
		namespace_offset_ns = (uint64_t)strtoll(at, &at, 10) * NS_PER_SECOND;
		namespace_offset_ns += strtoull(at, NULL, 10);
	}
	free(text);
}

uint64_t module_clock_ns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_namespace_offset);
	return clock_ns(CLOCK_MONOTONIC) - namespace_offset_ns;
}
