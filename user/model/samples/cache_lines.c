// SPDX-License-Identifier: GPL-2.0
#include "model/samples/cache_lines.h"

/* A verdict takes this many HITMs, of which half can be judged, and this share on one side. */
#define JUDGED_HITMS_MIN 10
#define CLEAR_SHARE 0.9

/* With fewer sampled writes in a line, or uses by other threads, an offset may have none by chance. */
#define TELLING_WRITES_MIN 10

/* In place of a pid, as the space that an address is in. */
enum {
	SPACE_KERNEL = -1,
	SPACE_PHYSICAL = -2
};

static double count_if(const struct sample *sample, bool counts)
{
	return counts ? sample_copies(sample) : 0;
}

static bool is_hitm(const struct sample *sample)
{
	return sample->kind == SAMPLE_LOAD && sample->snoop == SNOOP_HITM;
}

double count_load(const struct sample *sample)
{
	return count_if(sample, sample->kind == SAMPLE_LOAD);
}

double count_store(const struct sample *sample)
{
	return count_if(sample, sample->kind == SAMPLE_STORE);
}

double count_store_hit(const struct sample *sample)
{
	return count_if(sample, sample->kind == SAMPLE_STORE && sample->level == LEVEL_L1);
}

double count_store_miss(const struct sample *sample)
{
	return count_if(sample, sample->kind == SAMPLE_STORE && sample->level != LEVEL_L1 &&
					sample->level != LEVEL_UNKNOWN);
}

double count_locked(const struct sample *sample)
{
	return count_if(sample, sample->flags & SAMPLE_LOCKED);
}

double count_hitm(const struct sample *sample)
{
	return count_if(sample, is_hitm(sample));
}

double weigh_hitm(const struct sample *sample)
{
	return is_hitm(sample) ? sample_weight(sample) : 0;
}

double count_local_hitm(const struct sample *sample)
{
	return count_if(sample, is_hitm(sample) && sample->level != LEVEL_REMOTE_CACHE);
}

double count_remote_hitm(const struct sample *sample)
{
	return count_if(sample, is_hitm(sample) && sample->level == LEVEL_REMOTE_CACHE);
}

/* Which line each of a snapshot's samples touched. */
struct keys {
	const struct sample *first;
	struct key {
		uint64_t line;
		int64_t space;
	} * list;
};

static int by_line(const struct sample *left, const struct sample *right, const void *context)
{
	const struct keys *keys = context;
	const struct key *a = &keys->list[left - keys->first],
			 *b = &keys->list[right - keys->first];

	return ORDER(a->space, b->space) ?: ORDER(a->line, b->line);
}

/* Memory that processes can share has a path, if only "/dev/zero" or "/SYSV...". */
static bool may_be_shared(const struct sample *sample)
{
	const char *name = sample_mapping(sample)->name;

	return name && name[0] == '/' && name[1] != '/';
}

/*
 * A line is named by its process and virtual address, which a page keeps when it moves between
 * tiers. Two processes share a line if they last saw it at one physical address.
 */
static void join_processes(struct batch rest, struct keys *keys)
{
	batch_sort(rest, by_line, keys);
	while (rest.nr) {
		struct batch line = batch_take(&rest, by_line, keys);
		uint64_t physical = 0;

		for (size_t i = 0; i < line.nr; i++)
			if (line.list[i]->physical && may_be_shared(line.list[i]))
				physical = line.list[i]->physical;
		for (size_t i = 0; physical && i < line.nr; i++)
			keys->list[line.list[i] - keys->first] =
				(struct key){ physical / LINE_BYTES, SPACE_PHYSICAL };
	}
}

/* Moves the samples of lines with a HITM to the front, and gives them. */
static struct batch contended(struct batch all, const struct keys *keys)
{
	struct batch front = { all.list, 0 };

	batch_sort(all, by_line, keys);
	while (all.nr) {
		struct batch line = batch_take(&all, by_line, keys);

		if (!batch_sum(line, count_hitm))
			continue;
		for (size_t i = 0; i < line.nr; i++) {
			const struct sample *displaced = front.list[front.nr];

			front.list[front.nr++] = line.list[i];
			line.list[i] = displaced;
		}
	}
	return front;
}

void lines_init(struct lines *lines, const struct run *run, const struct samples *samples)
{
	struct keys keys = { samples->list, xcalloc(samples->nr, sizeof(*keys.list)) };
	struct batch all = { xcalloc(samples->nr, sizeof(const struct sample *)), 0 };

	for (size_t i = 0; i < samples->nr; i++) {
		const struct sample *sample = &samples->list[i];

		if (!sample->address || !sample_is_watched(run, sample))
			continue;
		all.list[all.nr++] = sample;
		keys.list[i] = (struct key){ sample->address / LINE_BYTES,
					     sample->address >> 63 ? SPACE_KERNEL : sample->pid };
	}
	join_processes(all, &keys);
	lines->all = all;
	lines->ranking = batch_rank(contended(all, &keys), by_line, &keys, weigh_hitm, SIZE_MAX);
	free(keys.list);
}

void lines_free(struct lines *lines)
{
	free(lines->ranking.groups);
	free(lines->all.list);
}

/* The threads that did something: none, one, or more. */
struct company {
	unsigned int nr;
	int tid;
};

static void company_add(struct company *company, int tid)
{
	if (!company->nr)
		*company = (struct company){ 1, tid };
	else if (company->tid != tid)
		company->nr = 2;
}

static bool has_another(struct company company, int tid)
{
	return company.nr > 1 || (company.nr && company.tid != tid);
}

struct usage {
	struct company users, writers;
};

static bool writes(const struct sample *sample)
{
	return sample->kind == SAMPLE_STORE || sample->flags & SAMPLE_LOCKED;
}

static void usage_add(struct usage *usage, const struct sample *sample)
{
	company_add(&usage->users, sample->tid);
	if (writes(sample))
		company_add(&usage->writers, sample->tid);
}

/* Stops counting once they are enough to tell. */
static bool others_are_seen(struct batch line, int tid)
{
	size_t nr = 0;

	for (size_t i = 0; i < line.nr && nr < TELLING_WRITES_MIN; i++)
		nr += line.list[i]->tid != tid;
	return nr >= TELLING_WRITES_MIN;
}

/*
 * A HITM is true sharing if another thread writes that very offset. It is false if others write
 * only elsewhere in the line, or use the line but never that offset.
 */
struct sharing line_sharing(struct batch line)
{
	struct usage whole = { 0 }, offsets[LINE_BYTES] = { 0 };
	double truly = 0, falsely = 0, share;
	bool alone[LINE_BYTES];
	size_t nr_hitms = 0, nr_judged = 0, nr_writes = 0;

	for (size_t i = 0; i < line.nr; i++) {
		nr_writes += writes(line.list[i]);
		usage_add(&whole, line.list[i]);
		usage_add(&offsets[line.list[i]->address % LINE_BYTES], line.list[i]);
	}
	for (size_t at = 0; at < LINE_BYTES; at++)
		alone[at] =
			offsets[at].users.nr == 1 && others_are_seen(line, offsets[at].users.tid);
	for (size_t i = 0; i < line.nr; i++) {
		const struct sample *sample = line.list[i];
		const struct usage *here = &offsets[sample->address % LINE_BYTES];

		if (!is_hitm(sample))
			continue;
		nr_hitms++;
		if (has_another(here->writers, sample->tid))
			truly += sample_weight(sample);
		else if ((nr_writes >= TELLING_WRITES_MIN &&
			  has_another(whole.writers, sample->tid)) ||
			 alone[sample->address % LINE_BYTES])
			falsely += sample_weight(sample);
		else
			continue;
		nr_judged++;
	}
	if (nr_hitms < JUDGED_HITMS_MIN)
		return (struct sharing){ "unknown", value_unavailable("a verdict takes 10 HITMs") };
	if (2 * nr_judged < nr_hitms)
		return (struct sharing){
			"unknown", value_unavailable("too few of the line's writes were sampled")
		};
	share = falsely / (truly + falsely);
	return (struct sharing){ share >= CLEAR_SHARE	  ? "false" :
				 1 - share >= CLEAR_SHARE ? "true" :
							    "mixed",
				 value_modelled(value_measured(share),
						"the offsets that threads were seen to use") };
}

struct home line_home(const struct topology *topology, struct batch line)
{
	double *seen = xcalloc(topology->nr_nodes, sizeof(*seen)), all = 0, most = 0;
	struct home home = { NULL, value_unavailable("the line's node is not known") };

	for (size_t i = 0; i < line.nr; i++) {
		const struct node *node = topology_node(topology, line.list[i]->node);

		if (!node)
			continue;
		all += sample_weight(line.list[i]);
		seen[node - topology->nodes] += sample_weight(line.list[i]);
		if (seen[node - topology->nodes] > most) {
			most = seen[node - topology->nodes];
			home.node = node;
		}
	}
	if (home.node)
		home.share = batch_value(line, most / all);
	free(seen);
	return home;
}
