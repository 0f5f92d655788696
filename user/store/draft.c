// SPDX-License-Identifier: GPL-2.0
#include "store/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/database.h"

enum {
	RUN_NAME_MAX = 200
};

char *store_folder(void)
{
	const char *chosen = getenv("PFNL_STORE");
	char *data, *folder;

	if (chosen && *chosen)
		return xstrdup(chosen);
	data = caller_data_folder();
	folder = xasprintf("%s/runs", data);
	free(data);
	return folder;
}

static const char *name_fault(const char *name)
{
	if (!*name)
		return "be empty";
	if (strlen(name) > RUN_NAME_MAX)
		return "be longer than 200 bytes";
	if (strchr(name, '/'))
		return "hold a slash (PFNL_STORE chooses the folder)";
	if (*name == '.')
		return "begin with a dot";
	if (!text_is_printable(name))
		return "hold control characters, or bytes that are not UTF-8";
	return NULL;
}

static char *made_up_name(void)
{
	time_t now = time(NULL);
	char name[32];

	strftime(name, sizeof(name), "run-%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){ 0 }));
	return xstrdup(name);
}

/* Gives 1 with the file claimed and empty, 0 if another recorder has it, or -1. */
static int claim_hidden_file(struct draft *draft, const char *path, struct error *err)
{
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666), ret = 1;
	struct stat opened, named;

	if (fd < 0)
		return fail(err, "cannot create %s: %m; set PFNL_STORE to another folder", path);
	if (!database_claim(fd))
		ret = errno == EAGAIN ?
			      0 :
			      fail(err, "cannot lock %s: %m; set PFNL_STORE to a local folder",
				   path);
	else if (fstat(fd, &opened) || stat(path, &named) || opened.st_ino != named.st_ino)
		ret = 0; /* its recorder has just published it */
	else if (ftruncate(fd, 0))
		ret = fail(err, "cannot empty %s: %m", path);
	if (ret == 1) {
		draft->fd = fd;
		draft->hidden_path = xstrdup(path);
	} else {
		close(fd);
	}
	return ret;
}

static void release(struct draft *draft)
{
	if (draft->hidden_path)
		unlink(draft->hidden_path);
	if (draft->fd >= 0)
		close(draft->fd);
	free(draft->hidden_path);
	free(draft->path);
	free(draft->name);
	draft->hidden_path = draft->path = draft->name = NULL;
	draft->fd = -1;
}

/* Gives 1, 0 if the name is taken, or -1. */
static int reserve(struct draft *draft, const char *folder, unsigned int number, bool overwrite,
		   struct error *err)
{
	char *hidden;
	int ret;

	release(draft);
	draft->name = number > 1 ? xasprintf("%s.%u", draft->asked_name, number) :
				   xstrdup(draft->asked_name);
	draft->path = xasprintf("%s/%s" RECORDING_ENDING, folder, draft->name);
	hidden = xasprintf("%s/.%s.draft", folder, draft->name);
	ret = claim_hidden_file(draft, hidden, err);
	free(hidden);
	if (ret < 1)
		return ret;
	return overwrite ? !database_is_claimed(draft->path) : access(draft->path, F_OK) != 0;
}

int draft_open(struct draft *draft, const char *name, bool overwrite, struct error *err)
{
	const char *fault = name ? name_fault(name) : NULL;
	char *folder;
	int ret;

	*draft = (struct draft){ .fd = -1 };
	if (fault)
		return fail_usage(err, "a run's name cannot %s; give another --savename", fault);
	if (overwrite && !name)
		return fail_usage(err,
				  "--overwrite needs --savename, to say which run it replaces");
	draft->asked_name = name ? xstrdup(name) : made_up_name();
	folder = store_folder();
	ret = folder_create(folder, err);
	for (unsigned int number = 1; !ret; number++) {
		ret = reserve(draft, folder, number, overwrite, err);
		if (!ret && overwrite)
			ret = fail(
				err,
				"run %s is being recorded, so it cannot be overwritten; give another --savename",
				name);
	}
	free(folder);
	return ret < 0 ? -1 : 0;
}

int draft_publish(struct draft *draft, struct error *err)
{
	static const char *const companions[] = { "-wal", "-shm" };

	/* SQLite would replay the log of a killed namesake into the new file. */
	for (size_t i = 0; i < ARRAY_SIZE(companions); i++) {
		char *stale = xasprintf("%s%s", draft->path, companions[i]);

		unlink(stale);
		free(stale);
	}
	if (rename(draft->hidden_path, draft->path))
		return fail(err, "cannot create %s: %m", draft->path);
	free(draft->hidden_path);
	draft->hidden_path = NULL;
	return 0;
}

void draft_close(struct draft *draft)
{
	release(draft);
	free(draft->asked_name);
}
