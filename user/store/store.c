// SPDX-License-Identifier: GPL-2.0
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/memory.h"
#include "store/database.h"
#include "store/files.h"
#include "store/recording.h"

char *store_folder(void)
{
	const char *chosen = getenv("PFNL_STORE");
	g_autofree char *data = caller_data_folder();

	return chosen && *chosen ? xstrdup(chosen) : xasprintf("%s/runs", data);
}

char *store_path(const char *name)
{
	g_autofree char *folder = store_folder();

	return xasprintf("%s/%s" RECORDING_ENDING, folder, name);
}

char *repeat_name(const char *name, unsigned int number)
{
	return number > 1 ? xasprintf("%s~%u", name, number) : xstrdup(name);
}

unsigned int repeat_number(const char *repeat, const char *name)
{
	size_t length = strlen(name);
	guint64 number = 0;

	if (!strncmp(repeat, name, length) && repeat[length] == '~')
		g_ascii_string_to_unsigned(repeat + length + 1, 10, 2, INT_MAX, &number, NULL);
	return (unsigned int)number;
}

unsigned int store_last_repeat(const char *name)
{
	g_autofree char *folder = store_folder();
	g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
	unsigned int last = 1;

	for (const char *file; files && (file = g_dir_read_name(files));) {
		g_autofree char *stem = NULL;

		if (!g_str_has_suffix(file, RECORDING_ENDING))
			continue;
		stem = file_stem(file);
		last = MAX(last, repeat_number(stem, name));
	}
	return last;
}

bool store_has(const char *name)
{
	g_autofree char *path = store_path(name);
	struct stat status;

	return !lstat(path, &status) || errno != ENOENT;
}

struct source *store_open(const char *name, struct error *err)
{
	g_autofree char *path = store_path(name);

	return recording_open(path, err);
}

int store_check_idle(const char *name, struct error *err)
{
	g_autofree char *path = store_path(name);
	struct source *source;
	int ret = 0;

	/* Nothing tells whether another user's file is still being recorded. */
	if (faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) && errno != ENOENT)
		return fail(err, "cannot overwrite %s: %m; give another --savename", path);
	if (database_is_claimed(path))
		return fail(
			err,
			"run %s is being recorded, so it cannot be overwritten; give another --savename",
			name);
	source = recording_open(path, err);
	if (source && source->elsewhere)
		ret = fail(
			err,
			"run %s may still be being recorded on %s; give another --savename, or delete %s if it is not",
			name, source->run.host, path);
	source_close(source);
	return ret;
}

int store_remove(const char *name, struct error *err)
{
	g_autofree char *path = store_path(name);

	if (store_check_idle(name, err))
		return -1;
	if (unlink(path) && errno != ENOENT)
		return fail(err, "cannot delete %s: %m", path);
	side_files_move(path, NULL);
	return 0;
}
