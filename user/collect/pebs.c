// SPDX-License-Identifier: GPL-2.0
#include "collect/pebs.h"

#include <stdio.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "collect/losses.h"
#include "collect/names/spaces.h"
#include "collect/node_map.h"
#include "collect/pebs_ring.h"
#include "collect/session.h"
#include "collect/sieve.h"
#include "data/samples/sample_place.h"

enum {
	OTHER_FILES = 256, /* for the recording, and for one CPU's counting groups */
	DRAIN_MS = 200,
	LOSS_PATIENCE_MS = 300, /* several turns of the sampler */
	STORE_HIT_HALVINGS = 4, /* one in 16 is kept */
	STRANGERS_RATE = 250 /* samples kept in a second */
};

struct pending {
	uint64_t time_ns;
	struct sample sample;
	const struct lookup *lookup; /* will have its site, or is NULL */
};

struct pebs {
	const struct run *run;
	const struct module *module; /* may be NULL */
	struct pebs_events events;
	struct pebs_ring *rings; /* one for each of topology.cpus */
	int epoll;
	struct node_map nodes;
	struct spaces *spaces;
	struct members *members; /* NULL if the whole machine is watched */

	struct sieve sieves[SAMPLE_KINDS], strangers;
	uint64_t began_ns, drained_ns;
	GArray *records; /* of struct pebs_record; empty between drains */
	GArray *pending; /* of struct pending, in time order: no snapshot has taken them yet */
	uint64_t surplus; /* the samples of this drain that pending had no room for */
	struct losses losses;
};

/* The other records that a ring holds. */
struct task_record {
	struct perf_event_header header;
	int32_t pid, parent, tid, parent_tid;
};

struct mapping_record {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t start, size, offset, device, inode, generation, flags;
	char name[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, lost;
};

static rlim_t files_needed(const struct run *run)
{
	return OTHER_FILES + run->topology.nr_cpus * (2 + SAMPLE_KINDS);
}

int pebs_check(const struct run *run, struct error *err)
{
	struct pebs_events events;
	struct pebs_ring ring;
	struct rlimit files;

	if (pebs_events_find(&events, err))
		return -1;
	if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_max < files_needed(run))
		return fail(err, "samples need up to %lu open files; raise ulimit -n",
			    files_needed(run));
	if (pebs_ring_open(&ring, run->layout.cpus[0], &events, run, err))
		return -1;
	pebs_ring_close(&ring);
	return 0;
}

static void allow_files(rlim_t needed)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) || files.rlim_cur >= needed)
		return;
	files.rlim_cur = needed;
	setrlimit(RLIMIT_NOFILE, &files);
}

/* A CPU that is not sampled needs a ring too: processes are born there, and change programs. */
static int open_ring(struct pebs *pebs, struct pebs_ring *ring, int cpu, struct error *err)
{
	struct epoll_event readable = { .events = EPOLLIN };

	if (pebs_ring_open(ring, cpu,
			   layout_has_cpu(&pebs->run->layout, cpu) ? &pebs->events : NULL,
			   pebs->run, err))
		return -1;
	if (pebs->module && pebs_ring_sampler(ring) >= 0 &&
	    session_add_sampler(pebs->module, cpu, pebs_ring_sampler(ring), err)) {
		pebs_ring_close(ring);
		return -1;
	}
	epoll_ctl(pebs->epoll, EPOLL_CTL_ADD, ring->fds[0], &readable);
	return 0;
}

struct pebs *pebs_open(struct run *run, struct members *members, const struct module *module)
{
	struct pebs *pebs;
	struct error why;
	int ret;

	if (!run->sampling.periods[SAMPLE_LOAD])
		return NULL;
	allow_files(files_needed(run));
	pebs = xcalloc(1, sizeof(*pebs));
	*pebs = (struct pebs){
		.run = run,
		.module = module,
		.rings = xcalloc(run->topology.nr_cpus, sizeof(*pebs->rings)),
		.epoll = epoll_create1(EPOLL_CLOEXEC),
		.spaces = spaces_new(),
		.members = members,
		.records = g_array_new(false, false, sizeof(struct pebs_record)),
		.pending = g_array_new(false, false, sizeof(struct pending)),
	};
	losses_init(&pebs->losses);
	node_map_read(&pebs->nodes, &run->topology, "/sys");
	ret = pebs_events_find(&pebs->events, &why);
	for (size_t i = 0; !ret && i < run->topology.nr_cpus; i++)
		ret = open_ring(pebs, &pebs->rings[i], run->topology.cpus[i].id, &why);
	if (!ret)
		return pebs;
	note("no latency samples: %s", why.text);
	run->sampling = (struct sampling){ 0 };
	g_strlcpy(run->sampling.missing, why.text, sizeof(run->sampling.missing));
	pebs_free(pebs);
	return NULL;
}

#define for_each_ring(ring, pebs)                    \
	for (struct pebs_ring *ring = (pebs)->rings; \
	     (ring) < (pebs)->rings + (pebs)->run->topology.nr_cpus; (ring)++)

static bool is_wanted(const struct pebs *pebs, int pid, uint64_t time_ns)
{
	return !pebs->members || members_has(pebs->members, pid, time_ns);
}

void pebs_start(struct pebs *pebs)
{
	if (!pebs)
		return;
	for_each_ring(ring, pebs)
		pebs_ring_start(ring, !pebs->module);
}

void pebs_set_origin(struct pebs *pebs, uint64_t began_ns)
{
	if (pebs)
		pebs->began_ns = began_ns;
}

int pebs_fd(const struct pebs *pebs)
{
	return pebs ? pebs->epoll : -1;
}

static bool admit_stranger(struct pebs *pebs, struct sample *sample, uint64_t time_ns)
{
	return sample_keep_of_stranger(sample) &&
	       sieve_passes(&pebs->strangers, sample, time_ns, STRANGERS_RATE);
}

static bool admit_member(struct pebs *pebs, struct sample *sample, uint64_t time_ns)
{
	unsigned int rate = SAMPLING_CPUS_KEPT * pebs->run->sampling.rate;

	if (pebs->run->sampling.thins_store_hits && sample->kind == SAMPLE_STORE &&
	    sample->level == LEVEL_L1) {
		if (g_random_int_range(0, 1 << STORE_HIT_HALVINGS))
			return false;
		sample->halvings = STORE_HIT_HALVINGS;
	}
	if (rate && !sieve_passes(&pebs->sieves[sample->kind], sample, time_ns, rate))
		return false;
	sample->flags |= pebs->members ? SAMPLE_WATCHED : 0;
	return true;
}

static void take_sample(struct pebs *pebs, const struct pebs_record *record)
{
	struct pending pending = { record->time_ns,
				   .sample = pebs_sample_decode(
					   (const struct pebs_sample *)record->header,
					   pebs->run->sampling.threshold) };
	struct sample *sample = &pending.sample;
	bool wanted = is_wanted(pebs, sample->pid, record->time_ns);

	sample->cpu = (int16_t)record->cpu;
	sample->node = (int16_t)node_map_find(&pebs->nodes, sample->physical);
	if (!(wanted ? admit_member : admit_stranger)(pebs, sample, record->time_ns))
		return;
	if (wanted)
		pending.lookup = spaces_name(pebs->spaces, sample, pebs->drained_ns);
	if (pebs->pending->len < SAMPLES_MAX)
		g_array_append_val(pebs->pending, pending);
	else
		pebs->surplus++;
}

static void take_record(struct pebs *pebs, const struct pebs_record *record)
{
	const struct mapping_record *code = (const struct mapping_record *)record->header;
	const struct task_record *task = (const struct task_record *)record->header;

	switch (record->header->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(pebs, record);
		break;
	case PERF_RECORD_FORK:
		if (task->pid != task->parent && is_wanted(pebs, task->pid, record->time_ns))
			spaces_fork(pebs->spaces, task->parent, task->pid);
		break;
	case PERF_RECORD_EXIT:
		if (task->pid == task->tid)
			spaces_exit(pebs->spaces, task->pid);
		break;
	case PERF_RECORD_COMM:
		if (record->header->misc & PERF_RECORD_MISC_COMM_EXEC)
			spaces_forget(pebs->spaces, task->pid);
		break;
	case PERF_RECORD_MMAP2:
		if (is_wanted(pebs, code->pid, record->time_ns))
			spaces_add_code(pebs->spaces, code->pid,
					&(struct mapping){ code->name, code->start,
							   code->start + code->size },
					code->offset, code->inode);
		break;
	case PERF_RECORD_LOST:
		losses_add(&pebs->losses, record->previous_ns, record->room_ns,
			   ((const struct lost_record *)record->header)->lost);
		/* An exec may be among the lost records, so no map can be trusted. */
		spaces_forget_all(pebs->spaces);
		break;
	case PERF_RECORD_THROTTLE:
		losses_add_throttle(&pebs->losses, record->time_ns);
		break;
	default:
		break;
	}
}

static int by_time(gconstpointer a, gconstpointer b)
{
	const struct pebs_record *first = a, *second = b;

	return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

/* Reads all rings up to one moment, so that a process's fork is seen before its samples. */
static void drain_now(struct pebs *pebs)
{
	uint64_t since_ns = MAX(pebs->drained_ns, pebs->began_ns);

	pebs->drained_ns = module_clock_ns();
	for_each_ring(ring, pebs)
		pebs_ring_drain(ring, pebs->drained_ns, pebs->records);
	g_array_sort(pebs->records, by_time);
	for (guint i = 0; i < pebs->records->len; i++) {
		const struct pebs_record *record =
			&g_array_index(pebs->records, struct pebs_record, i);

		take_record(pebs, record);
		free(record->header);
	}
	g_array_set_size(pebs->records, 0);
	losses_add(&pebs->losses, since_ns, pebs->drained_ns, pebs->surplus);
	pebs->surplus = 0;
	spaces_work(pebs->spaces, pebs->drained_ns);
}

void pebs_drain(struct pebs *pebs, bool at_once)
{
	if (pebs && (at_once || module_clock_ns() >= pebs->drained_ns + DRAIN_MS * NS_PER_MS))
		drain_now(pebs);
}

/* The latest time at which a ring was found full that may owe a loss before end_ns, or 0. */
static uint64_t loss_owed_until(const struct pebs *pebs, uint64_t end_ns)
{
	uint64_t until_ns = 0;

	for_each_ring(ring, pebs)
		if (pebs_ring_may_owe_loss(ring, end_ns))
			until_ns = MAX(until_ns, ring->full_ns);
	return until_ns;
}

static bool awaits_loss(const struct pebs *pebs, uint64_t end_ns, uint64_t now_ns)
{
	uint64_t until_ns = loss_owed_until(pebs, end_ns);

	return until_ns && now_ns < until_ns + LOSS_PATIENCE_MS * NS_PER_MS;
}

bool pebs_awaits(struct pebs *pebs, const struct snapshot *snapshot, uint64_t patience_ns)
{
	const struct pending *pending;
	uint64_t now_ns = module_clock_ns(), end_ns;

	if (!pebs || !snapshot->core_span.end_ns)
		return false;
	end_ns = pebs->began_ns + snapshot->core_span.end_ns;
	if (pebs->drained_ns < end_ns || loss_owed_until(pebs, end_ns) > pebs->losses.untold_ns)
		drain_now(pebs);
	else
		spaces_work(pebs->spaces, now_ns);
	if (awaits_loss(pebs, end_ns, now_ns))
		return true;
	pending = (const struct pending *)pebs->pending->data;
	for (guint i = 0; i < pebs->pending->len && pending[i].time_ns <= end_ns; i++)
		if ((pending[i].lookup && pending[i].lookup->awaited) ||
		    spaces_awaits_global(pebs->spaces, &pending[i].sample))
			return now_ns < end_ns + patience_ns;
	return false;
}

/* It goes by cycles, not time, since an idle CPU may stay in one turn for ever. */
static struct exposure exposure_of(const struct pebs *pebs, const struct snapshot *snapshot)
{
	const struct rotation *core = &pebs->run->layout.rotations[UNIT_CORE];
	struct exposure exposure = { 0 };

	if (!pebs->module)
		return (struct exposure){ 1, 1 };
	for (size_t task = 0; task < snapshot->nr_tasks; task++) {
		const uint64_t *words = snapshot_task_words(snapshot, pebs->run, task);

		exposure.enabled_ns += words[0];
		for (size_t g = 0; g < core->nr_groups; words += 1 + core->groups[g++].size)
			exposure.running_ns += core->groups[g].samples ? words[0] : 0;
	}
	exposure.running_ns = MIN(exposure.running_ns, exposure.enabled_ns);
	return exposure;
}

static void hand_over(struct pebs *pebs, uint64_t end_ns, struct snapshot *snapshot)
{
	const struct pending *pending = (const struct pending *)pebs->pending->data;
	struct exposure exposure = exposure_of(pebs, snapshot);
	struct samples *samples = &snapshot->samples;
	guint taken = 0;

	for (; taken < pebs->pending->len && pending[taken].time_ns <= end_ns; taken++) {
		struct sample sample = pending[taken].sample;

		if (pending[taken].lookup)
			sample.site = pending[taken].lookup->site;
		sample.mapping = spaces_global(pebs->spaces, &sample);
		samples_append(samples, &sample);
	}
	g_array_remove_range(pebs->pending, 0, taken);
	for (enum sample_kind kind = 0; kind < SAMPLE_KINDS; kind++)
		if (pebs->run->sampling.periods[kind])
			samples->exposures[kind] = exposure;
	losses_add_untold(&pebs->losses, loss_owed_until(pebs, end_ns));
	losses_take(&pebs->losses, end_ns, samples);
}

void pebs_fill(struct pebs *pebs, struct snapshot *snapshot)
{
	if (!pebs || !snapshot->core_span.end_ns)
		return;
	if (pebs->drained_ns < pebs->began_ns + snapshot->core_span.end_ns)
		drain_now(pebs);
	hand_over(pebs, pebs->began_ns + snapshot->core_span.end_ns, snapshot);
	snapshot_tally_samples(snapshot, &pebs->run->topology);
}

void pebs_reopen(struct pebs *pebs, int cpu)
{
	struct pebs_ring again;
	struct error ignored; /* the module names the CPU until it is back */

	if (!pebs)
		return;
	for_each_ring(ring, pebs) {
		if (ring->cpu != cpu || open_ring(pebs, &again, cpu, &ignored))
			continue;
		drain_now(pebs);
		losses_add_untold(&pebs->losses, ring->full_ns);
		pebs_ring_close(ring);
		*ring = again;
		pebs_ring_start(ring, !pebs->module);
	}
}

void pebs_stop(struct pebs *pebs)
{
	if (!pebs)
		return;
	for_each_ring(ring, pebs)
		pebs_ring_close(ring);
}

void pebs_free(struct pebs *pebs)
{
	if (!pebs)
		return;
	pebs_stop(pebs);
	close(pebs->epoll);
	losses_free(&pebs->losses);
	g_array_unref(pebs->pending);
	g_array_unref(pebs->records);
	spaces_free(pebs->spaces);
	node_map_free(&pebs->nodes);
	free(pebs->rings);
	free(pebs);
}
