// SPDX-License-Identifier: GPL-2.0
#include "store/chain.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/moment.h"
#include "data/pooling.h"
#include "data/tiering/settings.h"
#include "store/recording.h"
#include "store/service_files.h"

/* A file that begins further before the last one's end shows that the clock was set back. */
#define OVERLAP_MAX_NS (2 * NS_PER_SECOND)
#define WHAT_BEGINS_AN_ERA "the service's events or machine changed, or the clock was set back,"

struct link {
	char *path;
	uint64_t number; /* in its name */
	int64_t started_ns;
	struct tally own, before; /* of this file, and of the chain up to where it begins */
	size_t first_mark; /* among the chain's */
};

struct chain {
	struct source source; /* first, as source_close() frees it */
	char *folder; /* of the service; NULL for one file */
	int file; /* an O_PATH descriptor of that one file, or -1 */
	struct link *links;
	size_t nr_links;
	char *shape; /* see shape_of() */
	char *why_ended; /* of the last link */
	GHashTable *settings; /* of tiering, as the last link found them */
	uint64_t seen; /* the highest number that has been looked at */
	bool outdated; /* a later era has begun */

	struct source *open; /* the file that chunks are being fetched from, or NULL */
	const struct link *opened;
};

static struct chain *chain_of(const struct source *source)
{
	return container_of(source, struct chain, source);
}

static void close_link(struct chain *chain)
{
	source_close(g_steal_pointer(&chain->open));
	chain->opened = NULL;
}

/* NULL if the file is gone, which the reader then finds to be a hole. */
static struct source *open_link(struct chain *chain, const struct link *link)
{
	struct error ignored;

	if (chain->opened != link) {
		close_link(chain);
		chain->open = recording_open(link->path, &ignored);
		chain->opened = link;
	}
	return chain->open;
}

static int fetch(struct source *source, uint64_t *number, struct bytes *frame, struct error *err)
{
	struct chain *chain = chain_of(source);
	const struct link *link = chain->opened && chain->opened->before.chunks <= *number ?
					  chain->opened :
					  chain->links;

	for (; link < chain->links + chain->nr_links; link++) {
		uint64_t own = *number - MIN(*number, link->before.chunks);
		int ret;

		if (own >= link->own.chunks || !open_link(chain, link))
			continue;
		ret = chain->open->ops->fetch(chain->open, &own, frame, err);
		if (ret < 0)
			return -1;
		if (!ret || own > link->own.chunks)
			continue;
		*number = link->before.chunks + own;
		source->before = link->before;
		return 1;
	}
	return 0;
}

static uint64_t chunks_before(struct source *source, uint64_t time_ns)
{
	struct chain *chain = chain_of(source);
	const struct link *link = chain->links + chain->nr_links - 1;
	struct source *part;

	while (link->before.end_ns > time_ns)
		link--;
	part = open_link(chain, link);
	return link->before.chunks +
	       (part ? MIN(part->ops->chunks_before(part, time_ns - link->before.end_ns),
			   link->own.chunks) :
		       0);
}

static void close_chain(struct source *source)
{
	struct chain *chain = chain_of(source);

	close_link(chain);
	while (chain->nr_links)
		free(chain->links[--chain->nr_links].path);
	if (chain->file >= 0)
		close(chain->file);
	free(chain->links);
	free(chain->folder);
	free(chain->shape);
	free(chain->why_ended);
	g_hash_table_unref(chain->settings);
}

static const struct source_ops chain_ops = { fetch, chunks_before, close_chain };

static struct chain *chain_new(const char *origin, const char *folder)
{
	struct chain *chain = xcalloc(1, sizeof(*chain));

	chain->source.ops = &chain_ops;
	chain->source.origin = xstrdup(origin);
	chain->folder = g_strdup(folder);
	chain->file = -1;
	chain->settings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free);
	return chain;
}

/* A digest of all that gives a file's words their meaning. A node's size varies with each boot. */
static char *shape_of(struct source *part)
{
	struct run run = { .host = part->run.host,
			   .topology = part->run.topology,
			   .layout = part->run.layout,
			   .sampling = part->run.sampling };
	struct bytes content FREED_BY(bytes_free) = { 0 };

	run.topology.tsc_hz = 0;
	for (size_t n = 0; n < run.topology.nr_nodes; n++)
		run.topology.nodes[n].bytes = 0;
	opening_encode(&content, &run, &(struct identity){ 0 });
	put_number(&content, run_is_pooled(&part->run));
	return g_compute_checksum_for_data(G_CHECKSUM_MD5, content.data, content.size);
}

static void copy_frame(struct bytes *to, const struct bytes *from)
{
	to->size = 0;
	bytes_append(to, from->data, from->size);
}

/* Makes the chain end as its last file now does. */
static void update_last(struct chain *chain, struct source *part)
{
	struct link *link = &chain->links[chain->nr_links - 1];
	struct source *source = &chain->source;
	const struct tally *before = &link->before;
	const char *why = part->ending.closed ? run_fact(&part->run, FACT_SERVICE_END) :
						"the service was cut off";
	struct error ignored;

	if (part->nr_damaged && !part->live)
		source_note_damage(source, "in %s, %s", part->origin, part->damage.text);
	if (part->end_unknown) {
		why = "the end of a file is damaged";
		if (!part->live)
			source_note_damage(source, "the end of %s cannot be read", part->origin);
		source->lost_uncounted |= !part->live;
		source_tally_sound_chunks(part, !part->live, &ignored);
	}
	if (part->tally.chunks >= link->own.chunks)
		link->own = part->tally;
	source->tally =
		(struct tally){ before->chunks + link->own.chunks,
				before->snapshots + link->own.snapshots,
				before->valid + link->own.valid, before->lost + link->own.lost,
				before->end_ns + link->own.end_ns };
	while (source->run.nr_marks > link->first_mark)
		free(source->run.marks[--source->run.nr_marks].text);
	for (const struct mark *m = part->run.marks; m < part->run.marks + part->run.nr_marks; m++)
		source_add_mark(source, before->end_ns + m->time_ns, m->text);
	if (!why || !strcmp(why, SERVICE_WENT_ON))
		why = "the service was cut off between two files, or the clock was set forward";
	free(chain->why_ended);
	chain->why_ended = xstrdup(why);
	source->ending.closed = part->ending.closed;
	source->ending.exit_status = part->ending.exit_status;
	source->live = part->live;
	source->elsewhere = part->elsewhere;
	source->lacks_log = part->lacks_log;
	source->newer |= part->newer;
}

static void add_gap(struct source *source, uint64_t end_ns, const char *why)
{
	g_autofree char *text = xasprintf("gap: %s", why);

	source_add_mark(source, source->tally.end_ns, text);
	*APPEND(source->gaps, source->nr_gaps) =
		(struct gap){ source->tally.end_ns, end_ns, xstrdup(why) };
}

/* The chain shows only its last file's facts, so a mark tells where they were otherwise. */
static void mark_new_settings(struct chain *chain, const struct source *part, uint64_t time_ns)
{
	for (const struct tiering_setting *s = tiering_settings; s->key; s++) {
		const char *was = g_hash_table_lookup(chain->settings, s->key);
		const char *is = run_fact(&part->run, s->key);

		if (was && is && strcmp(was, is) != 0) {
			g_autofree char *text =
				xasprintf("%s was %s, and is %s by now", s->key, was, is);

			source_add_mark(&chain->source, time_ns, text);
		}
		if (is)
			g_hash_table_insert(chain->settings, (char *)s->key, xstrdup(is));
	}
}

static bool runs_backwards(const struct chain *chain, const struct source *part)
{
	const struct link *last = chain->nr_links ? &chain->links[chain->nr_links - 1] : NULL;

	return last && (double)part->run.started_ns + OVERLAP_MAX_NS <
			       (double)last->started_ns + (double)last->own.end_ns;
}

/* A file that overlaps the last a little follows it at once, so that time never runs backwards. */
static void add_link(struct chain *chain, struct source *part, uint64_t number)
{
	struct source *source = &chain->source;
	struct link link = { xstrdup(part->origin), number, part->run.started_ns,
			     .before = source->tally };
	const struct link *last = chain->nr_links ? &chain->links[chain->nr_links - 1] : NULL;
	uint64_t apart_ns = last ? (uint64_t)link.started_ns - (uint64_t)last->started_ns : 0;

	if (last && link.started_ns > last->started_ns && apart_ns > last->own.end_ns) {
		link.before.end_ns = last->before.end_ns + apart_ns;
		add_gap(source, link.before.end_ns,
			number == last->number + 1 ? chain->why_ended :
						     "a file is missing, or cannot be read");
	}
	mark_new_settings(chain, part, link.before.end_ns);
	link.first_mark = source->run.nr_marks;
	*APPEND(chain->links, chain->nr_links) = link;
	update_last(chain, part);
	copy_frame(&source->opening, &part->opening);
	copy_frame(&source->closing, &part->closing);
}

/*
 * Adds the files that it has not seen, up to the next era. Gives how many cannot be read, and the
 * last one's error. An empty file is one that the service is just creating.
 */
static size_t add_later_files(struct chain *chain, const GArray *numbers, struct error *err)
{
	size_t nr_unread = 0;

	for (guint i = 0; i < numbers->len && !chain->outdated; i++) {
		uint64_t number = g_array_index(numbers, uint64_t, i);
		g_autofree char *path = service_path(chain->folder, number), *shape = NULL;
		struct source *part;

		if (number <= chain->seen || !service_file_bytes(path))
			continue;
		part = recording_open(path, err);
		nr_unread += !part;
		if (part && service_made(part, number)) {
			shape = shape_of(part);
			chain->shape = chain->shape ?: xstrdup(shape);
			chain->outdated =
				strcmp(shape, chain->shape) != 0 || runs_backwards(chain, part);
			if (!chain->outdated)
				add_link(chain, part, number);
		}
		if (!chain->outdated)
			chain->seen = number;
		source_close(part);
	}
	return nr_unread;
}

/* The run is the last file's, and so is the clock that dates its start. */
static struct source *describe(struct chain *chain, struct error *err)
{
	const struct link *last = &chain->links[chain->nr_links - 1];

	if (source_describe(&chain->source, err)) {
		source_close(&chain->source);
		return NULL;
	}
	chain->source.run.started_ns = (int64_t)((uint64_t)last->started_ns - last->before.end_ns);
	return &chain->source;
}

struct source *chain_open_service(const char *folder, unsigned int era, struct error *err)
{
	g_autoptr(GArray) numbers = service_numbers(folder);
	int cause = errno;
	struct chain *chain = chain_new(folder, folder);
	size_t nr_unread = add_later_files(chain, numbers, err);
	char since[MOMENT_TEXT_MAX];
	unsigned int at = 1;

	for (; chain->outdated && at != era; at++) {
		uint64_t seen = chain->seen;

		source_close(&chain->source);
		chain = chain_new(folder, folder);
		chain->seen = seen;
		nr_unread += add_later_files(chain, numbers, err);
	}
	if (chain->nr_links && at >= era) {
		if (nr_unread)
			note("left out %zu of the service's files: %s", nr_unread, err->text);
		if (!era && at > 1)
			note(WHAT_BEGINS_AN_ERA " at %s; what came before is the run " SERVICE_RUN
						"~%u",
			     moment_text(since, chain->links->started_ns), at - 1);
		return describe(chain, err);
	}
	if (chain->nr_links)
		error_set(err, false, "the service's last run is " SERVICE_RUN "~%u", at);
	else if (cause == EACCES)
		error_set(
			err, false,
			"cannot read %s: %s; the service's recordings are for root and the group pfnl",
			folder, strerror(cause));
	else if (!nr_unread)
		error_set(
			err, false,
			"the service has no recordings in %s; 'sudo systemctl enable --now pfnl' starts it",
			folder);
	source_close(&chain->source);
	return NULL;
}

struct source *chain_open_file(const char *path, struct error *err)
{
	struct source *part = recording_open(path, err);
	struct chain *chain;

	if (!part || !(part->live || part->elsewhere))
		return part;
	chain = chain_new(path, NULL);
	chain->file = open(path, O_PATH | O_CLOEXEC);
	add_link(chain, part, 0);
	source_close(part);
	return describe(chain, err);
}

/* False if the last file is gone, or another has its name. */
static bool reread_last(struct chain *chain)
{
	const struct link *last = &chain->links[chain->nr_links - 1];
	struct source *part;
	bool same;

	close_link(chain);
	part = open_link(chain, last);
	same = part && part->run.started_ns == last->started_ns;
	if (same)
		update_last(chain, part);
	close_link(chain);
	return same;
}

static int renew_file(struct chain *chain, struct error *err)
{
	g_autofree char *link = xasprintf("/proc/self/fd/%d", chain->file);
	const struct source *source = &chain->source;

	/* The file may be renamed between finding its name and opening it. */
	for (int attempt = 0; attempt < 2; attempt++) {
		free(chain->links->path);
		chain->links->path = realpath(link, NULL) ?: xstrdup(source->origin);
		if (reread_last(chain))
			return source->live || source->elsewhere;
	}
	return fail(err, "%s was deleted while it was being read", source->origin);
}

static int renew_service(struct chain *chain, struct error *err)
{
	/* The folder comes first: once a later file is there, the last one is whole. */
	g_autoptr(GArray) numbers = service_numbers(chain->folder);

	reread_last(chain);
	/* In an emptied folder the service counts from 1 again. */
	if (numbers->len && g_array_index(numbers, uint64_t, numbers->len - 1) < chain->seen) {
		note("the service's latest files were deleted, so this run ends here");
		return 0;
	}
	if (add_later_files(chain, numbers, err))
		note("%s", err->text);
	if (chain->outdated)
		note(WHAT_BEGINS_AN_ERA " so this run ends here");
	return !chain->outdated;
}

int chain_renew(struct source *source, struct error *err)
{
	if (source->ops != &chain_ops)
		return 0;
	return (chain_of(source)->folder ? renew_service : renew_file)(chain_of(source), err);
}

const char *chain_file(const struct source *source, size_t index)
{
	return source->ops == &chain_ops && index < chain_of(source)->nr_links ?
		       chain_of(source)->links[index].path :
		       NULL;
}
