// SPDX-License-Identifier: GPL-2.0
#include "store/inbox.h"

#include <poll.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/worker.h"

enum {
	ANSWER_MS = 10000
};

struct inbox {
	struct worker worker;
	letter_taker *take;
	void *context;
	struct pollfd *fds; /* the listener, then its connections; only the thread touches them */
	size_t nr_fds;
	int listener;
};

/* A pattern for any inode if the path is NULL, and for none if it names nothing. */
static char *inode_name(const char *path)
{
	struct stat status;

	if (!path || stat(path, &status))
		return xstrdup(path ? "none" : "\\w+");
	return xasprintf("%lx_%lx", status.st_dev, status.st_ino);
}

static char *address_prefix(const char *folder, const char *file)
{
	g_autofree char *of_folder = inode_name(folder), *of_file = inode_name(file);

	return xasprintf("pfnl/%s/%s/", of_folder, of_file);
}

/* The socket is abstract: it ends with its process, and needs nothing of the file system. */
static int open_socket(const char *address, __typeof__(bind) *bind_or_connect)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	size_t length = g_strlcpy(name.sun_path + 1, address, sizeof(name.sun_path) - 1);

	if (fd < 0 || !bind_or_connect(fd, (struct sockaddr *)&name,
				       offsetof(struct sockaddr_un, sun_path) + 1 + length))
		return fd;
	close(fd);
	return -1;
}

static bool peer_is_root_or_caller(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (!peer.uid || peer.uid == (uid_t)setfsuid((uid_t)-1));
}

static void answer(struct inbox *inbox, int fd)
{
	struct letter letter;

	if (recv(fd, &letter, sizeof(letter), 0) != sizeof(letter))
		return;
	letter.text[MARK_MAX] = '\0';
	inbox->take(&letter, inbox->context);
	send(fd, "", 1, MSG_NOSIGNAL);
}

/* False once the listener is shut, and nobody waits at it. */
static bool admit(struct inbox *inbox)
{
	int fd = accept4(inbox->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd < 0)
		return !(inbox->fds[0].revents & POLLHUP);
	if (peer_is_root_or_caller(fd))
		*APPEND(inbox->fds, inbox->nr_fds) = (struct pollfd){ .fd = fd, .events = POLLIN };
	else
		close(fd);
	return true;
}

/* A sender that stalls holds up nobody else. */
static void *serve(void *context)
{
	struct inbox *inbox = context;

	*APPEND(inbox->fds, inbox->nr_fds) = (struct pollfd){ inbox->listener, .events = POLLIN };
	do {
		poll(inbox->fds, inbox->nr_fds, -1);
		for (size_t i = inbox->nr_fds - 1; i; i--) {
			if (!inbox->fds[i].revents)
				continue;
			answer(inbox, inbox->fds[i].fd);
			close(inbox->fds[i].fd);
			inbox->fds[i] = inbox->fds[--inbox->nr_fds];
		}
	} while (!inbox->fds[0].revents || admit(inbox));
	while (--inbox->nr_fds)
		close(inbox->fds[inbox->nr_fds].fd);
	free(inbox->fds);
	return NULL;
}

struct inbox *inbox_open(const char *folder, const char *file, letter_taker *take, void *context,
			 struct error *err)
{
	/* The random ending keeps anyone from taking the name first. */
	g_autofree char *prefix = address_prefix(folder, file);
	g_autofree char *address = xasprintf("%s%08x", prefix, g_random_int());
	struct inbox *inbox = xcalloc(1, sizeof(*inbox));

	*inbox = (struct inbox){ .take = take, .context = context };
	inbox->listener = open_socket(address, bind);
	if (inbox->listener < 0 || listen(inbox->listener, SOMAXCONN))
		error_set(err, false, "cannot open a local socket for marks: %m");
	else if (!worker_start(&inbox->worker, serve, inbox, err))
		return inbox;
	if (inbox->listener >= 0)
		close(inbox->listener);
	free(inbox);
	return NULL;
}

void inbox_close(struct inbox *inbox)
{
	if (!inbox)
		return;
	shutdown(inbox->listener, SHUT_RDWR);
	worker_stop(&inbox->worker);
	close(inbox->listener);
	free(inbox);
}

static bool is_listening(const char *address, bool anyones)
{
	int fd = open_socket(address, connect);
	bool listening = fd >= 0 && (anyones || peer_is_root_or_caller(fd));

	if (fd >= 0)
		close(fd);
	return listening;
}

static bool add_listeners(GPtrArray *addresses, const char *prefix, bool anyones)
{
	g_autofree char *sockets = file_read(NULL, "/proc/net/unix");
	g_autofree char *pattern = xasprintf(" @(?=.{1,100}$)(%s\\w+)$", prefix);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	bool found = false;

	g_regex_match(regex, sockets ?: "", 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *address = g_match_info_fetch(match, 1);

		if (g_ptr_array_find_with_equal_func(addresses, address, g_str_equal, NULL)) {
			found = true;
		} else if (is_listening(address, anyones)) {
			g_ptr_array_add(addresses, g_steal_pointer(&address));
			found = true;
		}
	}
	return found;
}

/* Any user may take any abstract name, so another's counts only for root, and as a last resort. */
void inbox_find(GPtrArray *addresses, const char *folder, const char *file)
{
	g_autofree char *prefix = address_prefix(folder, file);

	if (!add_listeners(addresses, prefix, false) && !geteuid())
		add_listeners(addresses, prefix, true);
}

/* False if the recorder hung up. */
static bool await_receipt(int fd)
{
	char receipt;

	if (poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, ANSWER_MS))
		return recv(fd, &receipt, 1, 0) > 0;
	note("the recorder is stopped or stalled; it will take the mark when it goes on");
	return true;
}

int inbox_send(const char *address, const struct letter *letter, struct error *err)
{
	int fd = open_socket(address, connect);
	bool taken =
		fd >= 0 && send(fd, letter, sizeof(*letter), MSG_NOSIGNAL) > 0 && await_receipt(fd);

	if (fd >= 0)
		close(fd);
	if (taken)
		return 0;
	if (is_listening(address, false))
		return fail(err, "the run is another user's; only that user and root may mark it");
	return fail(err, "the run ended before it took the mark");
}
