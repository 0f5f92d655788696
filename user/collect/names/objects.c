// SPDX-License-Identifier: GPL-2.0
#include "collect/names/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "collect/names/namer.h"
#include "collect/proc.h"

#define IDLE_NS (60 * NS_PER_SECOND)

enum {
	OBJECTS_MAX = 4096,
	SITES_MAX = 32768, /* later instructions are known only by their object */
	READERS_MAX = 16
};

struct object {
	const char *path;
	struct stat status;
	int pid; /* that last asked for a name; the file is sought under its root folder */
	GHashTable *lookups; /* by offset */
	struct lookup nameless;
	GQueue unsent, unanswered; /* of struct lookup, the oldest first */
	int reader; /* a socket, or -1 */
	uint64_t heard_ns; /* when the reader last answered, or was woken */
	bool failed; /* its reader has, and it gets no other */
};

struct objects {
	struct symbols *symbols;
	GHashTable *all; /* a set of struct object */
	GQueue active; /* those that have a reader, and then those that wait for one */
	size_t nr_sites;
};

static guint hash_object(gconstpointer object)
{
	return (guint)((const struct object *)object)->status.st_ino;
}

static gboolean same_object(gconstpointer a, gconstpointer b)
{
	return same_file(&((const struct object *)a)->status, &((const struct object *)b)->status);
}

/* What it has not answered stays nameless. */
static void dismiss_reader(struct object *object)
{
	for (struct lookup *lookup;
	     (lookup = g_queue_pop_head(&object->unanswered) ?: g_queue_pop_head(&object->unsent));)
		lookup->awaited = false;
	if (object->reader >= 0)
		close(object->reader);
	object->reader = -1;
}

static void free_object(gpointer data)
{
	struct object *object = data;

	dismiss_reader(object);
	g_hash_table_destroy(object->lookups);
	free(object);
}

struct objects *objects_new(struct symbols *symbols)
{
	struct objects *objects = xcalloc(1, sizeof(*objects));

	objects->symbols = symbols;
	objects->all = g_hash_table_new_full(hash_object, same_object, free_object, NULL);
	return objects;
}

void objects_free(struct objects *objects)
{
	g_queue_clear(&objects->active);
	g_hash_table_destroy(objects->all);
	free(objects);
}

/*
 * Follows the path as the process sees it, or as we do if it has ended. O_PATH does not open the
 * file itself, which matters as its owner may since have put a device or a pipe there.
 */
static int locate(int pid, const char *path, struct stat *status)
{
	g_autofree char *inside = xasprintf("/proc/%d/root%s", proc_memory(pid).thread, path);
	int fd = open(inside, O_PATH | O_CLOEXEC);

	if (fd < 0)
		fd = open(path, O_PATH | O_CLOEXEC);
	if (fd < 0 || (!fstat(fd, status) && S_ISREG(status->st_mode)))
		return fd;
	close(fd);
	return -1;
}

struct object *objects_find(struct objects *objects, int pid, const char *path, uint64_t inode)
{
	struct object wanted = { 0 }, *object;
	int fd = *path == '/' ? locate(pid, path, &wanted.status) : -1;

	if (fd < 0)
		return NULL;
	close(fd);
	if (wanted.status.st_ino != inode)
		return NULL;
	object = g_hash_table_lookup(objects->all, &wanted);
	if (object || g_hash_table_size(objects->all) >= OBJECTS_MAX)
		return object;
	object = xcalloc(1, sizeof(*object));
	*object = (struct object){ .path = symbols_text(objects->symbols, path),
				   .status = wanted.status,
				   .lookups = g_hash_table_new_full(g_int64_hash, g_int64_equal,
								    NULL, free),
				   .reader = -1,
				   .failed = !namer_was_started() };
	object->nameless.site =
		symbols_site(objects->symbols, &(struct code_site){ .object = path });
	g_hash_table_add(objects->all, object);
	return object;
}

const struct lookup *objects_look_up(struct objects *objects, struct object *object, int pid,
				     uint64_t offset)
{
	struct lookup *lookup = g_hash_table_lookup(object->lookups, &offset);

	if (lookup || object->failed || objects->nr_sites >= SITES_MAX)
		return lookup ?: &object->nameless;
	lookup = xcalloc(1, sizeof(*lookup));
	*lookup = (struct lookup){ offset, object->nameless.site, .awaited = true };
	g_hash_table_insert(object->lookups, &lookup->offset, lookup);
	objects->nr_sites++;
	object->pid = pid;
	if (object->reader < 0 && !object->unsent.length)
		g_queue_push_tail(&objects->active, object);
	g_queue_push_tail(&object->unsent, lookup);
	return lookup;
}

/* Takes what locate() gave. Without O_NONBLOCK, the owner could hold this up with a lease. */
static int open_if(bool wanted, int located)
{
	g_autofree char *path = xasprintf("/proc/self/fd/%d", located);
	int fd = wanted ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

	close(located);
	return fd;
}

/*
 * The reader finds other debug files by itself, but not in a private folder. This one must have
 * the binary's owner, or a link could hand any of root's files to the reader.
 */
static int open_debug_file(const struct object *object)
{
	g_autofree char *path = xasprintf("%s.debug", object->path);
	struct stat status;
	int fd = locate(object->pid, path, &status);

	return fd < 0 ? -1 : open_if(status.st_uid == object->status.st_uid, fd);
}

static bool start_reader(struct object *object)
{
	struct stat status;
	int fd = locate(object->pid, object->path, &status);

	if (fd >= 0)
		fd = open_if(same_file(&status, &object->status), fd);
	if (fd >= 0)
		object->reader = namer_read(object->path, fd, open_debug_file(object));
	return object->reader >= 0;
}

static void ask(struct object *object, uint64_t now_ns)
{
	if (object->unsent.length && !object->unanswered.length)
		object->heard_ns = now_ns;
	for (const struct lookup *lookup; (lookup = g_queue_peek_head(&object->unsent));) {
		if (send(object->reader, &lookup->offset, sizeof(lookup->offset),
			 MSG_DONTWAIT | MSG_NOSIGNAL) < 0 &&
		    errno == EAGAIN)
			break;
		g_queue_push_tail(&object->unanswered, g_queue_pop_head(&object->unsent));
	}
}

/* False if the reader has died, is too slow, or has sent something that is no answer. */
static bool hear(struct objects *objects, struct object *object, uint64_t now_ns)
{
	while (object->unanswered.length) {
		struct code_name name;
		ssize_t size = recv(object->reader, &name, sizeof(name), MSG_DONTWAIT | MSG_TRUNC);
		struct lookup *lookup;

		if (size != sizeof(name))
			return size < 0 && errno == EAGAIN &&
			       now_ns < object->heard_ns + NAME_PATIENCE_NS;
		name.function[sizeof(name.function) - 1] = name.file[sizeof(name.file) - 1] = '\0';
		lookup = g_queue_pop_head(&object->unanswered);
		lookup->site = symbols_site(
			objects->symbols,
			&(struct code_site){ object->path, name.function, name.file, name.line });
		lookup->start = name.start;
		lookup->size = name.size;
		lookup->awaited = false;
		object->heard_ns = now_ns;
	}
	return true;
}

/* Gives whether the object still needs its reader. */
static bool converse(struct objects *objects, struct object *object, uint64_t now_ns)
{
	if (object->reader < 0 && !start_reader(object))
		return false;
	ask(object, now_ns);
	object->failed = !hear(objects, object, now_ns);
	if (object->failed) {
		note("samples in %s get no more names, as its reader has failed: the file may have "
		     "changed, be damaged, or need too much memory or time",
		     object->path);
		return false;
	}
	return object->unsent.length || object->unanswered.length ||
	       (objects->active.length <= READERS_MAX && now_ns < object->heard_ns + IDLE_NS);
}

void objects_converse(struct objects *objects, uint64_t now_ns)
{
	GList *link = objects->active.head;

	for (size_t readers = 0; link && readers < READERS_MAX;) {
		struct object *object = link->data;

		link = link->next;
		if (converse(objects, object, now_ns)) {
			readers++;
		} else {
			dismiss_reader(object);
			g_queue_remove(&objects->active, object);
		}
	}
}
