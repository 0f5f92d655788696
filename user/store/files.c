// SPDX-License-Identifier: GPL-2.0
#include "store/files.h"

#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define NETWORK_TYPES                                                                      \
	"nfs4?|lustre|9p|virtiofs|cifs|smb3|ceph|gpfs|beegfs|wekafs|panfs|afs|gfs2|ocfs2|" \
	"fuse\\.(sshfs|glusterfs|ceph-fuse|juicefs|s3fs|rclone)"

char *file_stem(const char *path)
{
	char *name = g_path_get_basename(path);

	if (g_str_has_suffix(name, RECORDING_ENDING))
		name[strlen(name) - strlen(RECORDING_ENDING)] = '\0';
	return name;
}

bool file_is_at(int fd, const char *path)
{
	struct stat opened, named;

	return !fstat(fd, &opened) && !stat(path, &named) && opened.st_dev == named.st_dev &&
	       opened.st_ino == named.st_ino;
}

void side_files_move(const char *from, const char *to)
{
	/* A reader that finds the log must find its index too. */
	static const char *const endings[] = { "-shm", LOG_ENDING };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		g_autofree char *old = xasprintf("%s%s", from, endings[i]);
		g_autofree char *new = to ? xasprintf("%s%s", to, endings[i]) : NULL;

		if (new)
			rename(old, new);
		else
			unlink(old);
	}
}

/* statfs() would not do: on 9p it gives the type of the server's disk. */
char *network_file_system(const char *path)
{
	g_autofree char *mounts = file_read(NULL, "/proc/self/mountinfo");
	g_autofree char *existing = g_canonicalize_filename(path, NULL), *pattern = NULL;
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GRegex) regex = NULL;
	struct stat status = { 0 };

	while (*existing && stat(existing, &status))
		*strrchr(existing, '/') = '\0';
	pattern = xasprintf("^\\d+ \\d+ %u:%u .* - (" NETWORK_TYPES ") ", major(status.st_dev),
			    minor(status.st_dev));
	regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	return g_regex_match(regex, mounts ?: "", 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}
