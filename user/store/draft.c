// SPDX-License-Identifier: GPL-2.0
#include "store/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/database.h"
#include "store/files.h"
#include "store/store.h"

/* Ends the name of a run that was to replace another, and went wrong. */
#define FAILED_ENDING "~failed"

enum {
	RUN_NAME_MAX = 200,
	/* A command line may hold a password. SQLite's side files inherit the mode. */
	OWNER_ONLY = 0600,
};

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
	if (g_regex_match_simple("(~[0-9]+|" FAILED_ENDING ")$", name, 0, 0))
		return "end in ~NUMBER or " FAILED_ENDING ", as pfnl names repeats and failures so";
	return NULL;
}

static char *made_up_name(void)
{
	time_t now = time(NULL);
	char name[32];

	strftime(name, sizeof(name), "run-%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){ 0 }));
	return xstrdup(name);
}

/* A killed recorder's draft is not used again, as another user may own it or have it open. */
static void remove_abandoned(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	if (fd < 0)
		return;
	if (database_claim(fd) && file_is_at(fd, path))
		unlink(path);
	close(fd);
}

/* Gives 1 with a new file claimed, 0 if someone else has that path, or -1. */
static int claim_hidden_file(struct draft *draft, const char *path, struct error *err)
{
	int fd, ret = 1;

	remove_abandoned(path);
	fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, OWNER_ONLY);
	if (fd < 0 && errno == EEXIST)
		return 0;
	if (fd < 0)
		return fail(err, "cannot create %s: %m; set PFNL_STORE to another folder", path);
	if (!database_claim(fd))
		ret = errno == EAGAIN ?
			      0 :
			      fail(err, "cannot lock %s: %m; set PFNL_STORE to a local folder",
				   path);
	else if (!file_is_at(fd, path))
		ret = 0; /* another recorder took it for abandoned */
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
	g_clear_pointer(&draft->hidden_path, free);
	g_clear_pointer(&draft->path, free);
	g_clear_pointer(&draft->name, free);
	draft->fd = -1;
}

/* Gives 1 if the draft may have its path, 0 if not, or -1. */
static int check_path(const struct draft *draft, struct error *err)
{
	struct stat status;

	if (lstat(draft->path, &status))
		return errno == ENOENT ? 1 : fail(err, "cannot look for %s: %m", draft->path);
	if (!draft->overwrite)
		return 0;
	return store_check_idle(draft->name, err) ? -1 : 1;
}

/* Gives 1, 0 if the name is taken, or -1. */
static int reserve(struct draft *draft, const char *folder, unsigned int number, struct error *err)
{
	g_autofree char *hidden = NULL;
	int ret;

	release(draft);
	draft->name = repeat_name(draft->asked_name, number);
	draft->path = store_path(draft->name);
	hidden = xasprintf("%s/.%s.draft", folder, draft->name);
	ret = claim_hidden_file(draft, hidden, err);
	return ret < 1 ? ret : check_path(draft, err);
}

int draft_check_name(const char *name, bool overwrite, struct error *err)
{
	const char *fault = name ? name_fault(name) : NULL;

	if (fault)
		return fail_usage(err, "a run's name cannot %s; give another --savename", fault);
	if (overwrite && !name)
		return fail_usage(err,
				  "--overwrite needs --savename, to say which run it replaces");
	return 0;
}

static void note_earlier(struct draft *draft, unsigned int number)
{
	g_autofree char *name = repeat_name(draft->asked_name, number);
	struct error ignored;
	struct source *source = store_open(name, &ignored);

	if (source && source->identity.created_ns < INT64_MAX)
		draft->earlier_ns = MAX(draft->earlier_ns, source->identity.created_ns);
	source_close(source);
}

int draft_open(struct draft *draft, const char *name, bool overwrite, struct error *err)
{
	g_autofree char *folder = store_folder();
	unsigned int last;
	int ret;

	*draft = (struct draft){ .fd = -1, .overwrite = overwrite };
	draft->asked_name = name ? xstrdup(name) : made_up_name();
	if (folder_create(folder, err))
		return -1;
	ret = reserve(draft, folder, 1, err);
	if (!ret && overwrite)
		return fail(
			err,
			"run %s is being recorded, so it cannot be overwritten; give another --savename, or delete %s/.%s.draft if it is not",
			name, folder, name);
	/* The numbers of deleted repeats are not filled in, so the highest is always the latest. */
	last = store_last_repeat(draft->asked_name);
	note_earlier(draft, 1);
	note_earlier(draft, last);
	while (!ret)
		ret = reserve(draft, folder, ++last, err);
	return ret < 0 ? -1 : 0;
}

/*
 * Takes the name with an empty file, for rename() to replace. O_EXCL is atomic on every file
 * system, whereas NFS lacks RENAME_NOREPLACE and FAT lacks link().
 */
static int take_name(const struct draft *draft, struct error *err)
{
	int fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, OWNER_ONLY);

	if (fd < 0)
		return fail(err, "cannot create %s: %m; try again, or give another --savename",
			    draft->path);
	close(fd);
	return 0;
}

static int publish(struct draft *draft, const char *path, struct error *err)
{
	if (!draft->overwrite && take_name(draft, err))
		return -1;
	/* SQLite would replay the log of a killed run of this name into the new file. */
	side_files_move(draft->path, NULL);
	if (rename(path, draft->path)) {
		error_set(err, false, "cannot create %s: %m", draft->path);
		if (!draft->overwrite)
			unlink(draft->path);
		return -1;
	}
	side_files_move(path, draft->path);
	return 0;
}

int draft_publish(struct draft *draft, struct error *err)
{
	if (publish(draft, draft->hidden_path, err))
		return -1;
	g_clear_pointer(&draft->hidden_path, free);
	return 0;
}

int draft_supersede(const struct draft *repeat, bool good, struct error *err)
{
	g_autofree char *name = xasprintf("%s%s", repeat->asked_name, good ? "" : FAILED_ENDING);
	struct draft last FREED_BY(draft_close) = { .fd = -1 };

	if (!file_is_at(repeat->fd, repeat->path)) {
		note("this run was renamed or deleted, so the old run %s is kept",
		     repeat->asked_name);
		return 0;
	}
	if (draft_open(&last, name, good, err) || publish(&last, repeat->path, err))
		return -1;
	if (!good)
		note("this run did not end well, so it is named %s, and the old run %s is kept",
		     last.name, repeat->asked_name);
	return 0;
}

void draft_close(struct draft *draft)
{
	release(draft);
	free(draft->asked_name);
}
