// SPDX-License-Identifier: GPL-2.0
#include "collect/precedence.h"

#include <fcntl.h>
#include <glib.h>

#include "base/caller.h"

#define FOLDER "/run/pfnl"
#define PATH FOLDER "/counters"

/* The bytes that are locked. Experiments share both; the service has the second to itself. */
enum {
	WANTED,
	COUNTERS
};

enum {
	PATIENCE_MS = 60000,
	AGAIN_MS = 20
};

/* Its locks are the process's, so a launched command does not inherit them. */
static int file = -1;

static bool lock(short type, off_t byte)
{
	return !fcntl(file, F_SETLK,
		      &(struct flock){ type, SEEK_SET, .l_start = byte, .l_len = 1 });
}

/* If the service stays, the module refuses the experiment and names the service's pid. */
void precedence_take(void)
{
	uid_t caller = caller_borrow_root();

	if (file < 0)
		file = open(PATH, O_RDONLY | O_CLOEXEC);
	caller_return_root(caller);
	if (file < 0 || !lock(F_RDLCK, WANTED))
		return;
	for (int ms = 0; ms < PATIENCE_MS && !lock(F_RDLCK, COUNTERS); ms += AGAIN_MS) {
		if (!ms)
			note("the service steps aside until this ends");
		g_usleep(AGAIN_MS * 1000UL);
	}
}

int precedence_offer(struct error *err)
{
	uid_t caller = caller_borrow_root();
	int ret = folder_create(FOLDER, err);

	if (!ret && (file = open(PATH, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
		ret = fail(err, "cannot create " PATH ": %m; the service runs as root");
	if (!ret)
		file_share_with_group(file);
	caller_return_root(caller);
	return ret;
}

bool precedence_try_idle(void)
{
	return !precedence_is_wanted() && lock(F_WRLCK, COUNTERS);
}

bool precedence_is_wanted(void)
{
	struct flock other = { F_WRLCK, SEEK_SET, .l_start = WANTED, .l_len = 1 };

	return !fcntl(file, F_GETLK, &other) && other.l_type != F_UNLCK;
}

void precedence_release(void)
{
	lock(F_UNLCK, COUNTERS);
	lock(F_UNLCK, WANTED);
}
