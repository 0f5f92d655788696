// SPDX-License-Identifier: GPL-2.0
#include "collect/traffic.h"

#include <glib.h>
#include <numa.h>
#include <numaif.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

enum {
	LINE_WORDS = 8,
	LINE = LINE_WORDS * sizeof(uint64_t),
	PAGE = 4096,
	HUGE_PAGE = 2 << 20,
	CACHES_MAX = 8,
	PEAK_ROUNDS = 3
};

#define CACHE "/sys/devices/system/cpu/cpu%d/cache/index%d"

size_t cache_bytes(int cpu, int level)
{
	for (int index = 0; index < CACHES_MAX; index++)
		if (file_read_number(0, CACHE "/level", cpu, index) == level)
			return (size_t)file_read_number(0, CACHE "/size", cpu, index) << 10;
	return 0;
}

bool traffic_may_run_on(int cpu)
{
	return numa_bitmask_isbitset(numa_all_cpus_ptr, (unsigned int)cpu);
}

bool traffic_may_use(int node)
{
	return numa_bitmask_isbitset(numa_all_nodes_ptr, (unsigned int)node);
}

static int move_to(int cpu, struct error *err)
{
	struct bitmask *cpus = numa_bitmask_setbit(numa_allocate_cpumask(), (unsigned int)cpu);
	int ret = numa_sched_setaffinity(0, cpus);

	numa_free_cpumask(cpus);
	return ret < 0 ? fail(err, "cannot run on CPU %d: %m; run pfnl outside the cpuset", cpu) :
			 0;
}

static int bind_to(void *buffer, size_t bytes, int node, struct error *err)
{
	struct bitmask *nodes = numa_bitmask_setbit(numa_allocate_nodemask(), (unsigned int)node);
	long ret = mbind(buffer, bytes, MPOL_BIND, nodes->maskp, nodes->size + 1, 0);

	numa_free_nodemask(nodes);
	return ret ? fail(err, "cannot use node %d: %m; add it to the cpuset's cpuset.mems", node) :
		     0;
}

/* Memory that is bound to a full node would wake the OOM killer, on someone else's server. */
static bool node_has_room(int node, size_t bytes)
{
	long long spare = 0;

	return numa_node_size64(node, &spare) > 0 && (size_t)spare > bytes + bytes / 2;
}

static void flush_line(const struct traffic *traffic, size_t line)
{
	asm volatile("clflush %0" : "+m"(traffic->buffer[line * LINE_WORDS]));
}

/* These flushes overlap, unlike flush_line()'s, which pace a probe. */
static void flush_all(const struct traffic *traffic)
{
	for (size_t line = 0; line < traffic->lines; line++)
		asm volatile("clflushopt %0" : "+m"(traffic->buffer[line * LINE_WORDS]));
	asm volatile("mfence" ::: "memory");
}

/* Before Linux 6.7, mmap() does not align a buffer, so one of 2 MiB would get no huge page. */
static void *map_aligned(size_t bytes)
{
	char *room = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t before = -(uintptr_t)room % HUGE_PAGE;

	if (room == MAP_FAILED)
		return NULL;
	if (before)
		munmap(room, before);
	munmap(room + before + bytes, HUGE_PAGE - before);
	return room + before;
}

int traffic_open(struct traffic *traffic, int cpu, int node, size_t bytes, struct error *err)
{
	size_t lines = PAGE / LINE;
	void *buffer;

	while (lines * LINE < bytes)
		lines *= 2;
	bytes = lines * LINE;
	if (!node_has_room(node, bytes))
		return fail(
			err,
			"node %d lacks %zu MiB of free memory; free some, or drop its page cache",
			node, (bytes + bytes / 2) >> 20);
	if (move_to(cpu, err))
		return -1;
	buffer = map_aligned(bytes);
	if (!buffer)
		return fail(err, "cannot map %zu MiB: %m", bytes >> 20);
	*traffic = (struct traffic){ .buffer = buffer, .lines = lines };
	if (bind_to(buffer, bytes, node, err)) {
		traffic_close(traffic);
		return -1;
	}
	/* Huge pages keep page walks out of the counts. */
	madvise(buffer, bytes, MADV_HUGEPAGE);
	for (size_t word = 0; word < lines * LINE_WORDS; word += PAGE / sizeof(uint64_t))
		traffic->buffer[word] = 0;
	flush_all(traffic);
	return 0;
}

void traffic_close(struct traffic *traffic)
{
	munmap((void *)traffic->buffer, traffic->lines * LINE);
}

/* A linear congruential generator that comes to every even line once before it repeats. */
static size_t next_line(size_t at, size_t lines)
{
	return (at * 6364136223846793005ULL + 2 * 1442695040888963407ULL) & (lines - 1);
}

void traffic_read(struct traffic *traffic, uint64_t lines)
{
	volatile uint64_t *buffer = traffic->buffer;
	size_t at = traffic->at, all = traffic->lines;

	while (lines--) {
		/* Every word is 0, but adding it makes each address wait for the read before. */
		size_t next = next_line(at + buffer[at * LINE_WORDS], all);

		if (traffic->flushing)
			flush_line(traffic, at);
		at = next;
	}
	traffic->at = at;
}

void traffic_write(struct traffic *traffic, uint64_t lines)
{
	for (; lines--; traffic->at = next_line(traffic->at, traffic->lines)) {
		traffic->buffer[traffic->at * LINE_WORDS] = 0;
		if (traffic->flushing)
			flush_line(traffic, traffic->at);
	}
}

void traffic_stream(struct traffic *traffic, uint64_t lines)
{
	size_t at = traffic->at, last = traffic->lines - 1;

	for (; lines--; at = (at + 1) & last) {
		(void)traffic->buffer[at * LINE_WORDS];
		/* A page behind, where no prefetcher would fetch the line again. */
		if (traffic->flushing)
			flush_line(traffic, (at - PAGE / LINE) & last);
	}
	traffic->at = at;
}

struct streamer {
	struct traffic part;
	int cpu;
	pthread_barrier_t *start;
	GThread *thread;
	uint64_t began_ns, ended_ns;
};

static void *stream_part(void *context)
{
	struct streamer *streamer = context;
	struct error ignored; /* on another CPU it is only slower */

	move_to(streamer->cpu, &ignored);
	flush_all(&streamer->part);
	pthread_barrier_wait(streamer->start);
	streamer->began_ns = clock_ns(CLOCK_MONOTONIC);
	traffic_stream(&streamer->part, streamer->part.lines);
	streamer->ended_ns = clock_ns(CLOCK_MONOTONIC);
	return NULL;
}

double traffic_peak(const struct traffic *traffic, const int *cpus, size_t nr_cpus)
{
	g_autofree struct streamer *streamers = xcalloc(nr_cpus, sizeof(*streamers));
	uint64_t shortest_ns = UINT64_MAX;
	size_t lines = traffic->lines;
	pthread_barrier_t start;

	while (lines * nr_cpus > traffic->lines)
		lines /= 2;
	pthread_barrier_init(&start, NULL, (unsigned int)nr_cpus);
	for (int round = 0; round < PEAK_ROUNDS; round++) {
		uint64_t began_ns = UINT64_MAX, ended_ns = 0;

		for (size_t i = 0; i < nr_cpus; i++) {
			streamers[i] =
				(struct streamer){ { traffic->buffer + i * lines * LINE_WORDS,
						     .lines = lines },
						   cpus[i],
						   .start = &start };
			streamers[i].thread = g_thread_new("pfnl", stream_part, &streamers[i]);
		}
		for (size_t i = 0; i < nr_cpus; i++) {
			g_thread_join(streamers[i].thread);
			began_ns = MIN(began_ns, streamers[i].began_ns);
			ended_ns = MAX(ended_ns, streamers[i].ended_ns);
		}
		shortest_ns = MIN(shortest_ns, ended_ns - began_ns);
	}
	pthread_barrier_destroy(&start);
	return (double)(nr_cpus * lines * LINE) * NS_PER_SECOND / (double)shortest_ns;
}
