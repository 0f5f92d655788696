// SPDX-License-Identifier: GPL-2.0
#include "collect/stream.h"

#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include "base/file.h"
#include "base/memory.h"
#include "collect/session.h"

/* With the module's ring, this holds the snapshots that come while a disk or terminal is slow. */
enum {
	SOCKET_BUFFER_BYTES = 2 << 20
};

static int subscribe(struct stream *stream, struct error *err)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(stream->datagram);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	int bytes = SOCKET_BUFFER_BYTES;
	ssize_t size;

	request->nlmsg_type = (uint16_t)stream->module->family;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	*header = (struct genlmsghdr){ .cmd = PF_CMD_SUBSCRIBE, .version = PF_VERSION };

	stream->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (!stream->socket || mnl_socket_bind(stream->socket, 0, MNL_SOCKET_AUTOPID))
		return fail(err, "cannot open a netlink socket: %m");
	/* Without CAP_NET_ADMIN the usual size has to do. */
	setsockopt(stream_fd(stream), SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes));

	/* The kernel answers before the send returns. */
	size = mnl_socket_sendto(stream->socket, request, request->nlmsg_len);
	if (size >= 0)
		size = mnl_socket_recvfrom(stream->socket, stream->datagram,
					   sizeof(stream->datagram));
	if (size < 0 || mnl_cb_run(stream->datagram, (size_t)size, 0, 0, NULL, NULL) < 0)
		return fail(err, "cannot subscribe to the module's snapshots: %m");
	return 0;
}

struct stream *stream_open(const struct module *module, const struct run *run, struct error *err)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	stream->module = module;
	assembly_init(&stream->assembly, run);
	if (subscribe(stream, err)) {
		stream_close(stream);
		return NULL;
	}
	return stream;
}

void stream_close(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->socket)
		mnl_socket_close(stream->socket);
	assembly_free(&stream->assembly);
	free(stream->reopened.ids);
	free(stream);
}

int stream_fd(const struct stream *stream)
{
	return mnl_socket_get_fd(stream->socket);
}

/* A run of every CPU also takes in those that were offline when it began. */
static bool wants_cpu(const struct run *run, int cpu)
{
	return layout_has_cpu(&run->layout, cpu) || run->layout.nr_cpus == run->topology.nr_cpus;
}

/*
 * A CPU that is offline runs nothing. One that has come back ran uncounted for part of this
 * core span and of the next, so both become gaps.
 */
static void recover_cpus(struct stream *stream)
{
	struct assembly *assembly = &stream->assembly;
	bool suspect = stream->core_suspect;
	size_t nr_lost = assembly->nr_lost_cpus;

	stream->core_suspect = false;
	assembly->nr_lost_cpus = 0;
	for (size_t i = 0; i < nr_lost; i++) {
		int cpu = assembly->lost_cpus[i];
		struct error ignored; /* the module names the CPU again if this fails */

		/* Opening is slow, so a backlog must not do it again for each of its snapshots. */
		if (cpu_list_has(&stream->reopened, cpu)) {
			stream->core_suspect = true;
			continue;
		}
		assembly->lost_cpus[assembly->nr_lost_cpus++] = cpu;
		if (!wants_cpu(assembly->run, cpu) ||
		    !file_read_number(1, "/sys/devices/system/cpu/cpu%d/online", cpu))
			continue;
		stream->core_suspect = true;
		cpu_list_add(&stream->reopened, cpu);
		if (!assembly->final)
			session_add_cpu(stream->module, &assembly->run->layout, cpu, &ignored);
	}
	/* These ran uncounted, even if they are offline again by now. */
	for (size_t i = 0; i < assembly->nr_uncounted_cpus; i++)
		suspect |= wants_cpu(assembly->run, assembly->uncounted_cpus[i]);
	if (suspect || stream->core_suspect) {
		assembly->snapshot.nr_tasks = 0;
		assembly->snapshot.core_span.covered_ns = 0;
	}
}

/* Gives 1 with a datagram, or 0 if none is waiting. */
static int receive(struct stream *stream, struct error *err)
{
	for (;;) {
		struct sockaddr_nl from = { 0 };
		socklen_t from_size = sizeof(from);
		ssize_t size =
			recvfrom(stream_fd(stream), stream->datagram, sizeof(stream->datagram), 0,
				 (struct sockaddr *)&from, &from_size);

		if (size < 0)
			return errno == EAGAIN ? 0 : fail(err, "cannot receive snapshots: %m");
		/* Another process could send to this port too. */
		if (from.nl_pid)
			continue;
		stream->message = (const struct nlmsghdr *)stream->datagram;
		stream->bytes_left = (int)size;
		return 1;
	}
}

int stream_next(struct stream *stream, struct error *err)
{
	for (int ret = 0; !ret;) {
		const struct nlmsghdr *message = stream->message;
		const struct genlmsghdr *header;

		if (!message || !mnl_nlmsg_ok(message, stream->bytes_left)) {
			ret = receive(stream, err);
			if (!ret)
				stream->reopened.nr = 0;
			if (ret <= 0)
				return ret;
			ret = 0;
			continue;
		}
		stream->message = mnl_nlmsg_next(message, &stream->bytes_left);
		header = mnl_nlmsg_get_payload(message);
		if (message->nlmsg_type == stream->module->family && header->cmd == PF_CMD_SNAPSHOT)
			ret = assembly_add(&stream->assembly, message);
		if (ret < 0)
			return fail(err,
				    "the module sent a snapshot that does not fit the plan; "
				    "install pfnl and the module together, with sudo make install");
	}
	if (stream->assembly.snapshot.core_span.end_ns)
		recover_cpus(stream);
	return 1;
}
