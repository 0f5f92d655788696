// SPDX-License-Identifier: GPL-2.0
#include "base/caller.h"

#include <errno.h>
#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

#define SERVICE_GROUP "pfnl"

/* NULL unless root was reached through sudo by someone else. */
static const struct passwd *sudo_user(void)
{
	const char *uid = getenv("SUDO_UID");
	const struct passwd *user;

	if (geteuid() || !uid)
		return NULL;
	user = getpwuid((uid_t)strtoul(uid, NULL, 10));
	return user && user->pw_uid ? user : NULL;
}

/*
 * Unlike a chown afterwards, this also works in a home folder on NFS, where root is nobody.
 * Root may read the service's recordings, so their group is added.
 */
int caller_adopt_files(struct error *err)
{
	const struct passwd *user = sudo_user();
	const struct group *readers;

	if (!user)
		return 0;
	readers = getgrnam(SERVICE_GROUP);
	if (initgroups(user->pw_name, readers ? readers->gr_gid : user->pw_gid))
		return fail(err, "cannot take the groups of %s: %m", user->pw_name);
	setfsgid(user->pw_gid);
	setfsuid(user->pw_uid);
	return 0;
}

uid_t caller_borrow_root(void)
{
	return (uid_t)setfsuid(geteuid());
}

void caller_return_root(uid_t caller)
{
	setfsuid(caller);
}

int caller_become(struct error *err)
{
	const struct passwd *user = sudo_user();

	if (!user)
		return 0;
	if (setenv("HOME", user->pw_dir, 1) || setenv("USER", user->pw_name, 1) ||
	    setenv("LOGNAME", user->pw_name, 1) || initgroups(user->pw_name, user->pw_gid) ||
	    setgid(user->pw_gid) || setuid(user->pw_uid))
		return fail(err, "cannot become %s: %m", user->pw_name);
	return 0;
}

int caller_leave(struct error *err)
{
	if (!sudo_user())
		return 0;
	setfsuid(0);
	setfsgid(getegid());
	if (initgroups("root", getegid()))
		return fail(err, "cannot take root's groups: %m");
	return 0;
}

static const char *home_folder(void)
{
	const struct passwd *user = sudo_user();
	const char *home = user ? user->pw_dir : getenv("HOME");

	if (home && *home)
		return home;
	user = getpwuid(getuid());
	return user ? user->pw_dir : ".";
}

char *caller_expand_home(const char *path)
{
	return strncmp(path, "~/", 2) ? xstrdup(path) : xasprintf("%s%s", home_folder(), path + 1);
}

static char *xdg_folder(const char *variable, const char *below_home)
{
	const char *folder = getenv(variable);

	if (folder && folder[0] == '/')
		return xasprintf("%s/pfnl", folder);
	return xasprintf("%s/%s/pfnl", home_folder(), below_home);
}

char *caller_data_folder(void)
{
	return xdg_folder("XDG_DATA_HOME", ".local/share");
}

char *caller_config_folder(void)
{
	return xdg_folder("XDG_CONFIG_HOME", ".config");
}

void file_share_with_group(int fd)
{
	const struct group *group = getgrnam(SERVICE_GROUP);

	if (group && !fchown(fd, (uid_t)-1, group->gr_gid))
		fchmod(fd, 0640);
}

int folder_create(const char *path, struct error *err)
{
	g_autofree char *prefix = xasprintf("%s/", path);

	for (char *slash = prefix; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(prefix, 0777) && errno != EEXIST)
			return fail(err, "cannot create %s: %m", prefix);
	}
	return 0;
}
