// SPDX-License-Identifier: GPL-2.0
#include "collect/readers.h"

#include <dirent.h>
#include <glib.h>
#include <netlink/attr.h>
#include <numa.h>

#include "base/clock.h"
#include "base/memory.h"

#define REVIEW_SOONEST_NS (200 * NS_PER_MS)
#define REVIEW_LATEST_NS (60 * NS_PER_SECOND)
#define FACT "reader_cpus"

enum {
	THREADS_MAX = 4096, /* that one review looks at */
	FACT_BYTES_MAX = 200
};

struct census {
	const struct topology *topology;
	struct bitmask *allowed, *pinned;
	size_t threads;
};

static void count_thread(struct census *census, int tid)
{
	const struct topology *topology = census->topology;

	census->threads++;
	if (numa_sched_getaffinity(tid, census->allowed) < 0 ||
	    numa_bitmask_weight(census->allowed) >= topology->nr_cpus)
		return;
	for (const struct cpu *cpu = topology->cpus; cpu < topology->cpus + topology->nr_cpus;
	     cpu++)
		if (numa_bitmask_isbitset(census->allowed, (unsigned int)cpu->id))
			numa_bitmask_setbit(census->pinned, (unsigned int)cpu->id);
}

static void count_process(struct census *census, int pid)
{
	g_autofree char *path = xasprintf("/proc/%d/task", pid);
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry;
	     census->threads < THREADS_MAX && (entry = readdir(folder));)
		if (*entry->d_name != '.')
			count_thread(census, (int)strtol(entry->d_name, NULL, 10));
	closedir(folder);
}

static struct cpu_list pinned_cpus(const struct readers *readers, const struct topology *topology)
{
	struct census census = { topology, numa_allocate_cpumask(), numa_allocate_cpumask(),
				 .threads = 0 };
	g_autoptr(GArray) pids = readers->members ? members_list(readers->members) : NULL;
	struct cpu_list list = { 0 };

	for (guint i = 0; pids && i < pids->len && census.threads < THREADS_MAX; i++)
		count_process(&census, g_array_index(pids, int, i));
	for (size_t i = 0; i < topology->nr_cpus; i++)
		if (numa_bitmask_isbitset(census.pinned, (unsigned int)topology->cpus[i].id))
			*APPEND(list.ids, list.nr) = topology->cpus[i].id;
	numa_bitmask_free(census.pinned);
	numa_bitmask_free(census.allowed);
	return list;
}

static void take_choice(struct nlattr **attributes, void *text)
{
	const struct nlattr *cpus = attributes[PF_A_READER_CPUS];

	for (size_t i = 0; cpus && i < (size_t)nla_len(cpus) / sizeof(uint32_t); i++)
		g_string_append_printf(text, "%s%u", i ? "," : "",
				       ((const uint32_t *)nla_data(cpus))[i]);
}

static void keep_choice(struct readers *readers, const char *chosen, uint64_t age_ns,
			struct run *run)
{
	g_autofree char *before = g_strdup(run_fact(run, FACT));

	if (!readers->chosen)
		run_set_fact(run, FACT, "%s", chosen);
	else if (strcmp(readers->chosen, chosen) != 0 && strlen(before) < FACT_BYTES_MAX)
		run_set_fact(run, FACT, "%s; from %.1f s: %s", before, (double)age_ns / 1e9,
			     chosen);
	free(readers->chosen);
	readers->chosen = xstrdup(chosen);
}

static void put_cpus(struct nl_msg *request, enum pf_attribute type, const struct cpu_list *cpus)
{
	if (cpus->nr)
		nla_put(request, type, (int)(cpus->nr * sizeof(*cpus->ids)), cpus->ids);
}

int readers_place(struct readers *readers, const struct module *module, struct run *run,
		  struct error *err)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), age_ns;
	g_autoptr(GString) chosen = NULL;
	struct nl_msg *request;
	struct cpu_list spared;

	if (now_ns < readers->due_ns)
		return 0;
	if (!readers->began_ns)
		readers->began_ns = now_ns;
	age_ns = now_ns - readers->began_ns;
	readers->due_ns = readers->members ?
				  now_ns + CLAMP(age_ns, REVIEW_SOONEST_NS, REVIEW_LATEST_NS) :
				  UINT64_MAX;

	spared = pinned_cpus(readers, &run->topology);
	request = module_request(module, PF_CMD_PLACE_READERS,
				 2 * run->topology.nr_cpus * sizeof(uint32_t));
	put_cpus(request, PF_A_READER_CPUS, &readers->wanted);
	put_cpus(request, PF_A_SPARED_CPUS, &spared);
	free(spared.ids);
	chosen = g_string_new(NULL);
	if (module_call(module, request, take_choice, chosen, err))
		return -1;
	keep_choice(readers, chosen->str, age_ns, run);
	return 0;
}

void readers_join(const struct readers *readers)
{
	struct bitmask *cpus = numa_allocate_cpumask();

	for (size_t i = 0; i < readers->wanted.nr; i++)
		numa_bitmask_setbit(cpus, (unsigned int)readers->wanted.ids[i]);
	if (readers->wanted.nr && numa_sched_setaffinity(0, cpus))
		note("pfnl itself may not run on the CPUs of --reader-cpu; only the module will");
	numa_bitmask_free(cpus);
}

void readers_free(struct readers *readers)
{
	free(readers->wanted.ids);
	free(readers->chosen);
}
