// SPDX-License-Identifier: GPL-2.0
#include "collect/signals.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signals_open(struct signals *signals, struct error *err)
{
	struct sigaction hangup;
	sigset_t taken;

	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGCHLD);
	signal(SIGCHLD, SIG_DFL); /* if it were ignored, the command's status would be lost */
	/* Under nohup a run is meant to outlast the terminal. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&taken, SIGHUP);
	signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return fail(err, "cannot watch for signals: %m");

	/* These two then show as a failed write. */
	sigaddset(&taken, SIGPIPE);
	sigaddset(&taken, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &taken, &signals->original);
	return 0;
}

struct caught signals_wait(const struct signals *signals, int timeout_ms)
{
	struct caught caught = { 0 };
	struct signalfd_siginfo info;

	poll(&(struct pollfd){ .fd = signals->fd, .events = POLLIN }, 1, timeout_ms);
	while (read(signals->fd, &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo != SIGCHLD)
			caught = (struct caught){ (int)info.ssi_signo, info.ssi_code == SI_KERNEL };
	return caught;
}
