// SPDX-License-Identifier: GPL-2.0
#include "collect/proc.h"

#include <dirent.h>
#include <glib.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* Of /proc/PID/stat, counted from the state, which follows the name. */
enum {
	FIELD_STATE,
	FIELD_PARENT,
	FIELD_THREADS = 17,
	FIELDS
};

/* False if the process has ended, or is a zombie. */
static bool proc_read(struct proc *proc, int pid)
{
	char *stat = file_read(NULL, "/proc/%d/stat", pid);
	char *name = stat ? strchr(stat, '(') : NULL, *rest = stat ? strrchr(stat, ')') : NULL;
	const char *fields[FIELDS] = { NULL };
	bool alive = false;

	if (name && rest) {
		*rest = '\0';
		rest += 2;
		for (size_t i = 0; i < FIELDS; i++)
			fields[i] = strsep(&rest, " ");
	}
	if (fields[FIELD_THREADS]) {
		*proc = (struct proc){ .pid = pid,
				       .parent = (int)strtol(fields[FIELD_PARENT], NULL, 10) };
		snprintf(proc->name, sizeof(proc->name), "%s", name + 1);
		/* A main thread that has ended shows as a zombie while the others run on. */
		alive = *fields[FIELD_STATE] != 'Z' || strtol(fields[FIELD_THREADS], NULL, 10) > 1;
	}
	free(stat);
	return alive;
}

static uint64_t resident_pages_of(int thread)
{
	g_autofree char *sizes = file_read(NULL, "/proc/%d/statm", thread);

	return sizes ? strtoull(strchrnul(sizes, ' '), NULL, 10) : 0;
}

struct proc_memory proc_memory(int pid)
{
	struct proc_memory memory = { pid, resident_pages_of(pid) };
	g_autofree char *folder = xasprintf("/proc/%d/task", pid);
	g_autoptr(GDir) threads = memory.pages ? NULL : g_dir_open(folder, 0, NULL);

	for (const char *name; threads && !memory.pages && (name = g_dir_read_name(threads));) {
		memory.thread = (int)strtol(name, NULL, 10);
		memory.pages = resident_pages_of(memory.thread);
	}
	return memory;
}

static int by_pid(const void *a, const void *b)
{
	return ((const struct proc *)a)->pid - ((const struct proc *)b)->pid;
}

void procs_scan(struct procs *procs)
{
	DIR *folder = opendir("/proc");
	struct proc proc;

	*procs = (struct procs){ .list = xcalloc(1, sizeof(proc)) };
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		int pid = (int)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && proc_read(&proc, pid))
			*APPEND(procs->list, procs->nr) = proc;
	}
	if (folder)
		closedir(folder);
	qsort(procs->list, procs->nr, sizeof(proc), by_pid);
}

struct proc *procs_find(const struct procs *procs, int pid)
{
	return bsearch(&(struct proc){ .pid = pid }, procs->list, procs->nr, sizeof(struct proc),
		       by_pid);
}

bool proc_is_pfnl(const struct proc *proc)
{
	return proc->pid == getpid() || !strcmp(proc->name, "pfnl") ||
	       !strcmp(proc->name, NAMER_PROCESS);
}

void procs_choose_descendants(struct procs *procs)
{
	/* Children mostly have higher pids than their parents, so few rounds are needed. */
	for (bool grew = true; grew;) {
		grew = false;
		for (struct proc *proc = procs->list; proc < procs->list + procs->nr; proc++) {
			const struct proc *parent = procs_find(procs, proc->parent);

			if (!proc->chosen && parent && parent->chosen && !proc_is_pfnl(proc))
				proc->chosen = grew = true;
		}
	}
}

/* Each user is looked up once, since the answer may come over the network. */
const char *user_name(uint32_t uid)
{
	static GHashTable *names;
	void *key = GUINT_TO_POINTER(uid); /* NOLINT(performance-no-int-to-ptr) */
	struct passwd entry, *user = NULL;
	char *name, room[4096];

	names = names ?: g_hash_table_new(NULL, NULL);
	name = g_hash_table_lookup(names, key);
	if (name)
		return name;
	getpwuid_r(uid, &entry, room, sizeof(room), &user);
	name = user ? xasprintf("%.256s", user->pw_name) : xasprintf("%u", uid);
	g_hash_table_insert(names, key, name);
	return name;
}
