// SPDX-License-Identifier: GPL-2.0
#include "collect/names/namer.h"

#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/names/sandbox.h"
#include "collect/proc.h"

/* The descriptors that come with a path. The last may be absent. */
enum {
	FD_CHANNEL,
	FD_BINARY,
	FD_DEBUG,
	FDS
};

struct order {
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(FDS * sizeof(int))];
	char path[PATH_MAX];
	struct iovec text;
	struct msghdr message;
};

static int namer_socket = -1, namer_pid;

static struct cmsghdr *order_init(struct order *order, size_t nr_fds)
{
	*order =
		(struct order){ .text = { order->path, sizeof(order->path) },
				.message = { .msg_iov = &order->text,
					     .msg_iovlen = 1,
					     .msg_control = order->control,
					     .msg_controllen = CMSG_SPACE(nr_fds * sizeof(int)) } };
	return CMSG_FIRSTHDR(&order->message);
}

static void close_all(const int fds[FDS])
{
	for (size_t i = 0; i < FDS; i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

/* A program that is built again may well get the same inode. */
bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Ends if the file is written to, as its names would then be another program's. */
static _Noreturn void answer(const char *path, const int fds[FDS])
{
	int watched = dup(fds[FD_BINARY]);
	struct stat first, now;
	struct binary *binary;
	struct code_name name;
	uint64_t offset;

	close(STDIN_FILENO);
	if (fstat(watched, &first) || !sandbox_seal())
		_exit(EXIT_FAILURE);
	binary = binary_open(path, fds[FD_BINARY], fds[FD_DEBUG]);
	while (read(fds[FD_CHANNEL], &offset, sizeof(offset)) == sizeof(offset)) {
		binary_describe(binary, offset, &name);
		if (fstat(watched, &now) || !same_file(&first, &now) ||
		    write(fds[FD_CHANNEL], &name, sizeof(name)) < 0)
			break;
	}
	_exit(EXIT_SUCCESS);
}

static _Noreturn void take_orders(int socket)
{
	prctl(PR_SET_NAME, NAMER_PROCESS);
	signal(SIGCHLD, SIG_IGN); /* so that readers leave no zombies */
	if (!sandbox_enter(socket))
		_exit(EXIT_FAILURE);
	for (;;) {
		struct order order;
		const struct cmsghdr *rights = order_init(&order, FDS);
		int fds[FDS] = { -1, -1, -1 };

		if (recvmsg(STDIN_FILENO, &order.message, 0) <= 0 || !rights->cmsg_len)
			_exit(EXIT_SUCCESS);
		memcpy(fds, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
		if (!fork())
			answer(order.path, fds);
		close_all(fds);
	}
}

void namer_start(void)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	namer_pid = fork();
	if (!namer_pid)
		take_orders(ends[1]);
	close(ends[1]);
	namer_socket = ends[0];
}

void namer_stop(void)
{
	if (namer_socket < 0)
		return;
	close(namer_socket);
	namer_socket = -1;
	if (namer_pid > 0 && !kill(namer_pid, SIGKILL))
		waitpid(namer_pid, NULL, 0);
}

bool namer_was_started(void)
{
	return namer_socket >= 0;
}

int namer_read(const char *path, int fd, int debug)
{
	size_t nr_fds = debug < 0 ? FD_DEBUG : FDS;
	int ends[2] = { -1, -1 }, fds[FDS] = { [FD_BINARY] = fd, [FD_DEBUG] = debug };
	struct order order;
	struct cmsghdr *rights = order_init(&order, nr_fds);

	socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
	fds[FD_CHANNEL] = ends[1];
	strncpy(order.path, path, sizeof(order.path) - 1);
	*rights = (struct cmsghdr){ CMSG_LEN(nr_fds * sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), fds, nr_fds * sizeof(int));
	/* If this fails, the socket reads as that of a reader that has died. */
	sendmsg(namer_socket, &order.message, MSG_DONTWAIT | MSG_NOSIGNAL);
	close_all(fds);
	return ends[0];
}
