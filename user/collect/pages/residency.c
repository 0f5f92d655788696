// SPDX-License-Identifier: GPL-2.0
/*
 * While Linux writes a line of numa_maps, it holds the process's mmap_lock and visits every page
 * of that mapping, so the process can map nothing. That takes 5 to 20 ms a GiB. So only a small
 * process is read that way. A large one is probed, and the lock is dropped every 16 pages.
 */
#include "collect/pages/residency.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <numa.h>
#include <numaif.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/file.h"
#include "base/memory.h"

enum {
	WALKED_PAGES_MAX = 32768, /* 128 MiB */
	PAGES_PER_TABLE_KB = 128,
	/* About so many probes should find a page, which gives a node's share to within 1%. */
	HITS = 65536,
	/* Mappings that are mostly empty share so many probes by size, and as many again evenly. */
	PROBES = 2 * HITS,
	/* A mapping is dense if a quarter of so many trial probes find a page. */
	TRIALS = 16,
	BATCH = 1024,
};

/* Of an entry in /proc/PID/pagemap. */
#define PAGEMAP_PRESENT (1ULL << 63)
#define PAGEMAP_EXCLUSIVE (1ULL << 56)
#define PAGEMAP_FRAME ((1ULL << 55) - 1)

struct extent {
	uint64_t first, pages;
	bool of_file, dense;
};

struct probing {
	int thread, pagemap;
	const struct node_map *map;
	GRand *random;
	bool failed;
	double hidden_pages; /* in memory, but Linux will not say where */
	struct {
		double pages, variance;
	} * nodes; /* by id */
	size_t nr_nodes;
};

static void add_bytes(struct tiering *tiering, int pid, int node, uint64_t bytes)
{
	for (size_t i = tiering->nr_residency; i && tiering->residency[i - 1].pid == pid; i--) {
		if (tiering->residency[i - 1].node == node) {
			tiering->residency[i - 1].bytes += bytes;
			return;
		}
	}
	*APPEND(tiering->residency, tiering->nr_residency) =
		(struct residency){ .pid = pid, .node = node, .bytes = bytes };
}

/* A line ends in "N0=12 N2=3 kernelpagesize_kB=4". Spaces in a file's name are escaped. */
void numa_maps_read(FILE *numa_maps, int pid, struct tiering *tiering)
{
	static const char size_key[] = " kernelpagesize_kB=";
	char *line = NULL;
	size_t room = 0;

	while (getline(&line, &room, numa_maps) > 0) {
		const char *size = strstr(line, size_key);
		uint64_t page_bytes = size ? 1024 * strtoull(size + strlen(size_key), NULL, 10) : 0;

		for (char *at = line; size && (at = strstr(at, " N"));) {
			int node = (int)strtol(at + strlen(" N"), &at, 10);

			if (*at == '=' && isdigit((unsigned char)at[-1]))
				add_bytes(tiering, pid, node,
					  page_bytes * strtoull(at + 1, NULL, 10));
		}
	}
	free(line);
}

static FILE *open_proc(int thread, const char *name)
{
	g_autofree char *path = xasprintf("/proc/%d/%s", thread, name);
	uid_t caller = caller_borrow_root();
	FILE *file = fopen(path, "re");

	caller_return_root(caller);
	return file;
}

/* By its page tables, as numa_maps also visits the entries of pages that are not resident. */
static bool is_small(int thread)
{
	g_autofree char *status = file_read(NULL, "/proc/%d/status", thread);
	const char *tables = status ? strstr(status, "\nVmPTE:") : NULL;

	return tables && strtoull(tables + strlen("\nVmPTE:"), NULL, 10) <=
				 WALKED_PAGES_MAX / PAGES_PER_TABLE_KB;
}

static GArray *read_mappings(int thread, guint limit)
{
	GArray *mappings = g_array_new(false, false, sizeof(struct extent));
	FILE *maps = open_proc(thread, "maps");
	g_autofree char *line = NULL;
	size_t room = 0;

	while (maps && mappings->len < limit && getline(&line, &room, maps) > 0) {
		char *dash;
		struct extent mapping = { .first = strtoull(line, &dash, 16) / SMALL_PAGE_BYTES };

		mapping.pages = strtoull(dash + 1, NULL, 16) / SMALL_PAGE_BYTES - mapping.first;
		mapping.of_file = strchr(line, '/');
		g_array_append_val(mappings, mapping);
	}
	if (maps)
		fclose(maps);
	return mappings;
}

/*
 * Linux 6.1 to 6.4 do not tell move_pages() of a page that NUMA balancing is watching, as it does
 * all cold ones. They give ENOENT; or for a huge page EFAULT, as for the shared page of zeros.
 */
static int node_by_frame(struct probing *probing, const void *address, int status, uint64_t weight)
{
	uint64_t entry = 0;

	if (pread(probing->pagemap, &entry, sizeof(entry),
		  (off_t)((uintptr_t)address / SMALL_PAGE_BYTES * sizeof(entry))) < 0)
		probing->failed = true;
	if (!(entry & PAGEMAP_PRESENT) || (status != -ENOENT && !(entry & PAGEMAP_EXCLUSIVE)))
		return ANY;
	/* Only root is told the frame. */
	if (!(entry & PAGEMAP_FRAME))
		probing->hidden_pages += (double)weight;
	return node_map_find(probing->map, (entry & PAGEMAP_FRAME) * SMALL_PAGE_BYTES);
}

/*
 * Each probe stands for stride pages. It is a random one of them, since interleaving is regular.
 * Gives the pages that the hits stand for.
 */
static uint64_t probe_mapping(struct probing *probing, struct extent mapping, uint64_t stride)
{
	uint64_t found = 0;

	for (uint64_t done = 0; done < mapping.pages && !probing->failed;) {
		void *addresses[BATCH];
		int statuses[BATCH];
		size_t nr = 0;
		bool told;

		for (; nr < BATCH && done < mapping.pages; done += stride) {
			uint64_t page = done + (uint64_t)g_rand_double_range(probing->random, 0,
									     (double)stride);

			if (page >= mapping.pages)
				continue;
			/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is another process's */
			addresses[nr++] = (void *)((mapping.first + page) * SMALL_PAGE_BYTES);
		}
		/* A container may forbid this call. */
		told = !move_pages(probing->thread, nr, addresses, NULL, statuses, 0);
		for (size_t i = 0; i < nr && !probing->failed; i++) {
			int node = told ? statuses[i] : -ENOENT;

			if (node < 0)
				node = node_by_frame(probing, addresses[i], node, stride);
			found += node == ANY ? 0 : stride;
			if (node == ANY || (size_t)node >= probing->nr_nodes)
				continue;
			probing->nodes[node].pages += (double)stride;
			probing->nodes[node].variance += (double)stride * (double)(stride - 1);
		}
	}
	return found;
}

/* Gives the widest stride. Most probes go where the pages are, however much else is mapped. */
static uint64_t probe_mappings(struct probing *probing, struct extent *list, size_t nr,
			       uint64_t resident)
{
	struct probing trial = *probing;
	uint64_t dense = 0, sparse = 0, finest, widest = 1;

	trial.nr_nodes = 0;
	for (struct extent *m = list; m < list + nr; m++) {
		m->dense = 4 * probe_mapping(&trial, *m, m->pages / TRIALS + 1) >= m->pages;
		*(m->dense ? &dense : &sparse) += m->pages;
	}
	/* Linux leaves hugetlb pages out of what is resident. */
	finest = MAX(MAX(resident, dense) / HITS, 1);
	for (const struct extent *m = list; m < list + nr; m++) {
		uint64_t stride = MAX(finest, m->dense ? 0 : MIN(sparse, m->pages * nr) / PROBES);

		probe_mapping(probing, *m, stride);
		widest = MAX(widest, stride);
	}
	return widest;
}

void residency_probe(int pid, struct proc_memory memory, const struct node_map *map,
		     struct tiering *tiering)
{
	g_autoptr(GArray) mappings = read_mappings(memory.thread, G_MAXUINT);
	FILE *pagemap = open_proc(memory.thread, "pagemap");
	struct probing probing = { memory.thread, pagemap ? fileno(pagemap) : -1, map, g_rand_new(),
				   .nr_nodes = (size_t)numa_max_node() + 1 };
	uint64_t widest;

	probing.nodes = xcalloc(probing.nr_nodes, sizeof(*probing.nodes));
	widest = probe_mappings(&probing, (struct extent *)mappings->data, mappings->len,
				memory.pages);
	/* A few seem hidden only because they came between the two questions. */
	probing.failed |= !mappings->len || probing.hidden_pages > (double)memory.pages / 100;
	for (size_t node = 0; node < probing.nr_nodes && !probing.failed; node++) {
		/* Where no probe found a page, there may still be three probes' worth. */
		double margin =
			fmax(1.96 * sqrt(probing.nodes[node].variance), 3 * (double)(widest - 1));
		struct residency row = { pid, (int)node,
					 (uint64_t)probing.nodes[node].pages * SMALL_PAGE_BYTES,
					 (uint64_t)margin * SMALL_PAGE_BYTES };

		if (row.bytes || row.margin)
			*APPEND(tiering->residency, tiering->nr_residency) = row;
	}
	free(probing.nodes);
	g_rand_free(probing.random);
	if (pagemap)
		fclose(pagemap);
}

void residency_read(int pid, struct proc_memory memory, const struct node_map *map,
		    struct tiering *tiering)
{
	FILE *numa_maps = is_small(memory.thread) ? open_proc(memory.thread, "numa_maps") : NULL;

	if (!numa_maps) {
		residency_probe(pid, memory, map, tiering);
		return;
	}
	numa_maps_read(numa_maps, pid, tiering);
	fclose(numa_maps);
}

/* Only numa_maps tells. Its first mapping is mostly the program's own file, which has no policy. */
char *residency_policy(int thread)
{
	g_autoptr(GArray) first = read_mappings(thread, 1);
	const struct extent *mapping = (const struct extent *)first->data;
	bool quick = first->len && mapping->of_file && mapping->pages <= WALKED_PAGES_MAX;
	FILE *numa_maps = quick ? open_proc(thread, "numa_maps") : NULL;
	g_auto(GStrv) parts = NULL;
	char line[256] = "";

	if (!numa_maps)
		return NULL;
	/* Linux goes on to the next mapping only for a read that reaches the end of this line. */
	for (size_t i = 0; i < sizeof(line) - 1 && !strstr(line, " file="); i++)
		if (read(fileno(numa_maps), line + i, 1) != 1 || line[i] == '\n')
			break;
	fclose(numa_maps);
	parts = g_regex_split_simple("^\\w+ (.*) file=", line, G_REGEX_RAW, 0);
	return parts[0] ? g_strdup(parts[1]) : NULL;
}
