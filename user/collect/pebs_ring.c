// SPDX-License-Identifier: GPL-2.0
#include "collect/pebs_ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "collect/core_events.h"

enum {
	PAGE_BYTES = 4096,
	OWNER = 0, /* places in a ring's fds */
	LEADER = 1,
	RING_BYTES = 32 << 10,
	RING_BYTES_WITH_STORES = 128 << 10,
	LOST_RECORD_BYTES = 40,
	LATENCY_MASK = 0xffff,
	LEVEL_NUMBER_CXL = 9, /* PERF_MEM_LVLNUM_CXL, which headers before Linux 6.1 lack */
	LEAST_PERIOD = 2, /* that Linux writes to a counter, though it may report 1 */
	USUAL_MAX_SAMPLE_RATE = 100000
};

/* The kernel spells one as "event=0xcd,umask=0x1,ldlat=3". Gives 0 if it has none. */
static uint64_t find_event(const char *name)
{
	g_autofree char *terms = file_read(NULL, CORE_PMU "/events/%s", name);
	const char *event = terms ? strstr(terms, "event=") : NULL;
	const char *umask = terms ? strstr(terms, "umask=") : NULL;

	if (!event || !umask)
		return 0;
	return strtoull(event + strlen("event="), NULL, 0) |
	       strtoull(umask + strlen("umask="), NULL, 0) << 8;
}

int pebs_events_find(struct pebs_events *events, struct error *err)
{
	*events = (struct pebs_events){ find_event("mem-loads-aux"),
					{ find_event("mem-loads"), find_event("mem-stores") } };
	if (!file_read_number(0, CORE_PMU "/caps/max_precise"))
		return fail(err, "Linux finds no PEBS on this machine; dmesg | grep 'Performance "
				 "Events' shows what it found");
	if (!events->kinds[SAMPLE_LOAD] || !events->kinds[SAMPLE_STORE])
		return fail(err, "this kernel does not know the processor's PEBS events; a newer "
				 "one does");
	return 0;
}

/*
 * Setting use_clockid makes Linux interrupt for each sample, and not batch them. That is wanted:
 * batches are flushed at every context switch, and their physical addresses are looked up late.
 */
static struct perf_event_attr common_attributes(size_t ring_bytes)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.size = sizeof(struct perf_event_attr),
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = (uint32_t)ring_bytes / 4,
	};
}

static int add_event(struct pebs_ring *ring, struct perf_event_attr attr)
{
	int leader = pebs_ring_sampler(ring), fd;

	attr.disabled = leader < 0;
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, ring->cpu, leader, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return -1;
	ring->fds[ring->nr_fds++] = fd;
	return ring->page ? ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fds[OWNER]) : 0;
}

/* It counts nothing, and so can go on reporting between the sampler's turns. */
static int add_owner(struct pebs_ring *ring, size_t bytes)
{
	struct perf_event_attr attr = common_attributes(bytes);
	void *page;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.task = attr.comm = attr.comm_exec = attr.mmap = attr.mmap2 = 1;
	if (add_event(ring, attr))
		return -1;
	page = mmap(NULL, PAGE_BYTES + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fds[OWNER],
		    0);
	ring->page = page == MAP_FAILED ? NULL : page;
	return ring->page ? 0 : -1;
}

/*
 * Linux 6.12 forgets the size of its PEBS records when a CPU comes back online, and then misreads
 * them and warns. It works the size out again when their format changes, as this event makes it.
 */
static void refresh_format(int cpu, const struct pebs_events *events)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = events->kinds[SAMPLE_LOAD],
		.config1 = LATENCY_MASK,
		.sample_period = INT32_MAX,
		.sample_type = PERF_SAMPLE_IP,
		.pinned = 1,
		.exclude_kernel = 1,
		.precise_ip = 2,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0)
		close(fd);
}

/*
 * Linux aims at a frequency only while the group has its turn. It corrects the period at each
 * sample, so a burst is met before it is throttled, if the aim is well under the limit.
 */
static uint64_t frequency_in_turn(const struct run *run)
{
	double share = layout_sampled_share(&run->layout);
	uint64_t limit = (uint64_t)file_read_number(USUAL_MAX_SAMPLE_RATE,
						    "/proc/sys/kernel/perf_event_max_sample_rate");

	return MIN((uint64_t)(run->sampling.rate / (share > 0 ? share : 1)), limit / 8 + 1);
}

static int add_events(struct pebs_ring *ring, const struct pebs_events *events,
		      const struct run *run)
{
	const struct sampling *sampling = &run->sampling;
	size_t bytes =
		events && sampling->periods[SAMPLE_STORE] ? RING_BYTES_WITH_STORES : RING_BYTES;
	struct perf_event_attr attr = common_attributes(bytes);

	if (add_owner(ring, bytes))
		return -1;
	if (!events)
		return 0;
	refresh_format(ring->cpu, events);
	attr.config = events->auxiliary;
	if (attr.config && add_event(ring, attr))
		return -1;
	attr.precise_ip = 2;
	attr.freq = !!sampling->rate;
	attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD |
			    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR;
	for (enum sample_kind kind = 0; kind < SAMPLE_KINDS; kind++) {
		attr.config = events->kinds[kind];
		attr.config1 = kind == SAMPLE_LOAD ? sampling->threshold : 0;
		attr.sample_period = attr.freq ? frequency_in_turn(run) : sampling->periods[kind];
		if (sampling->periods[kind] && add_event(ring, attr))
			return -1;
	}
	return 0;
}

static const char *cure(int error)
{
	if (error == EACCES)
		return PERF_DENIED_CURE;
	if (error == EPERM)
		return "run pfnl with sudo, raise ulimit -l, or boot without lockdown";
	return "see whether perf mem record works here";
}

int pebs_ring_open(struct pebs_ring *ring, int cpu, const struct pebs_events *events,
		   const struct run *run, struct error *err)
{
	*ring = (struct pebs_ring){ .cpu = cpu };
	if (!add_events(ring, events, run))
		return 0;
	error_set(err, false, "Linux perf will not take PEBS samples on CPU %d: %m; %s", cpu,
		  cure(errno));
	pebs_ring_close(ring);
	return -1;
}

int pebs_ring_sampler(const struct pebs_ring *ring)
{
	return ring->nr_fds > LEADER ? ring->fds[LEADER] : -1;
}

void pebs_ring_start(const struct pebs_ring *ring, bool with_sampler)
{
	ioctl(ring->fds[OWNER], PERF_EVENT_IOC_ENABLE, 0);
	if (with_sampler && pebs_ring_sampler(ring) >= 0)
		ioctl(pebs_ring_sampler(ring), PERF_EVENT_IOC_ENABLE, 0);
}

void pebs_ring_close(struct pebs_ring *ring)
{
	if (ring->page)
		munmap(ring->page, PAGE_BYTES + ring->page->data_size);
	core_events_close(ring->fds, ring->nr_fds);
	*ring = (struct pebs_ring){ .cpu = ring->cpu };
}

/* Records are made of aligned words, so no word wraps around the ring's end. */
static uint64_t word_at(const struct perf_event_mmap_page *page, uint64_t position)
{
	const uint64_t *words = (const uint64_t *)((const char *)page + PAGE_BYTES);

	return words[(position & (page->data_size - 1)) / sizeof(*words)];
}

void pebs_ring_drain(struct pebs_ring *ring, uint64_t until_ns, GArray *records)
{
	struct perf_event_mmap_page *page = ring->page;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	/* After a loss, a sample fits only together with the record that tells of the loss. */
	bool full = head - tail + LOST_RECORD_BYTES + sizeof(struct pebs_sample) >= page->data_size;

	while (tail < head) {
		struct pebs_record record = { .previous_ns = ring->newest_ns, .cpu = ring->cpu };
		uint64_t first = word_at(page, tail), *copy;
		struct perf_event_header header;

		memcpy(&header, &first, sizeof(header));
		record.time_ns =
			word_at(page, tail + (header.type == PERF_RECORD_SAMPLE ?
						      offsetof(struct pebs_sample, time_ns) :
						      header.size - sizeof(uint64_t)));
		if (record.time_ns > until_ns)
			break;
		copy = xreallocarray(NULL, header.size, 1);
		for (size_t i = 0; i < header.size / sizeof(*copy); i++)
			copy[i] = word_at(page, tail + i * sizeof(*copy));
		record.header = (struct perf_event_header *)copy;
		record.room_ns = record.time_ns;
		if (ring->full_ns && tail >= ring->full_head) {
			record.room_ns =
				MAX(MIN(ring->full_ns, record.time_ns), record.previous_ns);
			ring->full_ns = ring->full_head = 0;
		}
		g_array_append_val(records, record);
		ring->newest_ns = record.time_ns;
		tail += header.size;
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
	if (full) {
		ring->full_ns = until_ns;
		ring->full_head = head;
	}
}

/* Linux gives a level in old bits, as a number, or both, depending on the processor. */
static enum level load_level(union perf_mem_data_src source, bool has_address)
{
	/* Of a miss in the L3 whose source is not known, the address still tells the memory. */
	if (source.mem_lvl & PERF_MEM_LVL_MISS && source.mem_lvl_num == PERF_MEM_LVLNUM_L3)
		return has_address ? LEVEL_MEMORY : LEVEL_UNKNOWN;
	if (!(source.mem_lvl & PERF_MEM_LVL_HIT))
		return LEVEL_UNKNOWN;
	if (source.mem_lvl & (PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC))
		return LEVEL_UNCACHED;
	if (source.mem_lvl & (PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1))
		return LEVEL_MEMORY;
	switch (source.mem_lvl_num) {
	case PERF_MEM_LVLNUM_L1:
		return LEVEL_L1;
	case PERF_MEM_LVLNUM_LFB:
		return LEVEL_LFB;
	case PERF_MEM_LVLNUM_L2:
		return LEVEL_L2;
	case PERF_MEM_LVLNUM_L3:
	case PERF_MEM_LVLNUM_L4:
	case PERF_MEM_LVLNUM_ANY_CACHE:
		return source.mem_remote ? LEVEL_REMOTE_CACHE : LEVEL_LLC;
	case PERF_MEM_LVLNUM_RAM:
	case PERF_MEM_LVLNUM_PMEM:
	case LEVEL_NUMBER_CXL:
		return LEVEL_MEMORY;
	default:
		return LEVEL_UNKNOWN;
	}
}

static enum level store_level(union perf_mem_data_src source)
{
	if (!(source.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)))
		return LEVEL_UNKNOWN;
	return source.mem_lvl & PERF_MEM_LVL_L1 && source.mem_lvl & PERF_MEM_LVL_HIT ?
		       LEVEL_L1 :
		       LEVEL_L1_MISS;
}

static enum snoop snoop_of(union perf_mem_data_src source)
{
	if (source.mem_snoop & PERF_MEM_SNOOP_HITM)
		return SNOOP_HITM;
	if (source.mem_snoop & PERF_MEM_SNOOP_HIT || source.mem_snoopx & PERF_MEM_SNOOPX_FWD)
		return SNOOP_HIT;
	return source.mem_snoop & PERF_MEM_SNOOP_MISS ? SNOOP_MISS : SNOOP_NONE;
}

static unsigned int flags_of(union perf_mem_data_src source)
{
	bool slow = source.mem_lvl_num == PERF_MEM_LVLNUM_PMEM ||
		    source.mem_lvl_num == LEVEL_NUMBER_CXL;

	return (source.mem_lock & PERF_MEM_LOCK_LOCKED ? SAMPLE_LOCKED : 0) |
	       (slow ? SAMPLE_LABELLED_SLOW : 0);
}

/*
 * Real processors now and then give a record with a kernel address, or with a latency under the
 * threshold. Neither can be that of the program's slow load, so both are left out.
 */
struct sample pebs_sample_decode(const struct pebs_sample *record, unsigned int threshold)
{
	bool store = record->source.mem_op & PERF_MEM_OP_STORE, in_kernel = record->address >> 63;
	uint64_t physical = in_kernel ? 0 : record->physical;
	uint32_t latency = record->weight & LATENCY_MASK;

	return (struct sample){
		.instruction = record->instruction,
		.address = in_kernel ? 0 : record->address,
		.physical = physical,
		.pid = record->pid,
		.tid = record->tid,
		.period = (uint32_t)CLAMP(record->period, LEAST_PERIOD, UINT32_MAX),
		.latency = store || latency < threshold ? 0 : latency,
		.kind = store ? SAMPLE_STORE : SAMPLE_LOAD,
		.level = store ? store_level(record->source) : load_level(record->source, physical),
		.snoop = store ? SNOOP_NONE : snoop_of(record->source),
		.flags = flags_of(record->source),
	};
}
