// SPDX-License-Identifier: GPL-2.0-only
/* The truth: what each process did on each CPU, in epochs, so that any span can be asked for. */
#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "directory.h"
#include "io.h"
#include "ledger.h"
#include "traffic.h"

enum {
	EPOCH_NS = 10000000,
	TALLY_WORDS = sizeof(struct tally) / sizeof(uint64_t)
};

union words {
	struct tally tally;
	uint64_t word[TALLY_WORDS];
};

struct entry {
	struct entry *older;
	uint64_t epoch;
	uint32_t pid;
	char name[NAME_SIZE];
	union words sum;
};

static pthread_mutex_t entries_lock = PTHREAD_MUTEX_INITIALIZER; /* covers every list of entries */

static struct book {
	struct entry *entries;
	uint64_t epoch;
	uint32_t pid;
	union words booked;
} books[MAX_CPUS];

static const char *const path_names[REQUESTS] = {
	[LOAD] = "DRd",
	[RFO] = "RFO",
	[L1_PREFETCH] = "HWPF",
	[L2_PREFETCH] = "HWPF",
	[L2_PREFETCH_RFO] = "HWPF",
	[LLC_PREFETCH] = "LLCPF",
	[LLC_PREFETCH_RFO] = "LLCPF",
	[WRITEBACK] = "DWr",
	[WRITEBACK_KEEP] = "DWr",
	[STREAMING_STORE] = "NT",
	[ITOM] = "ItoM",
	[SPEC_ITOM] = "ItoM",
};

const char *ledger_place_name(int place)
{
	static const char *const names[CXL] = {
		"L1D",	      "LFB",  "L2",	  "LLC",	 "SNC-LLC",
		"remote-LLC", "DRAM", "SNC-DRAM", "remote-DRAM",
	};

	return place < CXL ? names[place] : "CXL";
}

void ledger_end_row(FILE *out, int place)
{
	if (place >= CXL)
		fprintf(out, ",\"node\":%u", dram_nodes() + place_device(place));
	fputs("}\n", out);
}

/* Finds or adds the entry of a process among the newest epoch's. */
static struct entry *entry_for(struct entry **list, uint64_t epoch, uint32_t pid)
{
	struct entry *entry;

	for (entry = *list; entry && entry->epoch == epoch; entry = entry->older)
		if (entry->pid == pid)
			return entry;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		abort();
	*entry = (struct entry){ .older = *list, .epoch = epoch, .pid = pid };
	*list = entry;
	return entry;
}

static void close_span(int cpu, const char *name)
{
	union words now = { .tally = traffic[cpu].tally };
	struct book *book = &books[cpu];

	if (book->pid) {
		struct entry *entry;

		pthread_mutex_lock(&entries_lock);
		entry = entry_for(&book->entries, book->epoch, book->pid);
		for (int i = 0; i < TALLY_WORDS; i++)
			entry->sum.word[i] += now.word[i] - book->booked.word[i];
		for (int i = 0; name && i < NAME_SIZE - 1; i++)
			entry->name[i] = name[i];
		pthread_mutex_unlock(&entries_lock);
	}
	book->booked = now;
	book->epoch = guest_ns() / EPOCH_NS;
}

void ledger_keep_up(int cpu)
{
	if (guest_ns() / EPOCH_NS != books[cpu].epoch)
		close_span(cpu, NULL);
}

void ledger_switch(int cpu, const char leaving[NAME_SIZE], uint32_t next_pid)
{
	close_span(cpu, leaving);
	books[cpu].pid = next_pid;
}

static void add(union words *sum, const union words *part)
{
	for (int i = 0; i < TALLY_WORDS; i++)
		sum->word[i] += part->word[i];
}

/* Requests that share a name are neighbours, and make one row. */
static int end_of_path(int first)
{
	int end = first + 1;

	while (end < REQUESTS && !strcmp(path_names[end], path_names[first]))
		end++;
	return end;
}

static void print_path(FILE *out, const char *who, const struct tally *tally, int first, int end)
{
	for (int place = 0, next; place < PLACES; place = next) {
		struct flow sum = { 0 };

		next = place + (place < CXL ? 1 : 2); /* a device has one row, from either socket */
		for (int request = first; request < end; request++)
			for (int i = place; i < next; i++)
				flow_read(&sum, &tally->served[request][i]);
		if (!sum.count)
			continue;
		fprintf(out,
			"{%s,\"path\":\"%s\",\"place\":\"%s\",\"requests\":%" PRIu64
			",\"ns\":%" PRIu64,
			who, path_names[first], ledger_place_name(place), sum.count, sum.ns);
		ledger_end_row(out, place);
	}
}

static void print_tally(FILE *out, const char *who, const struct tally *tally)
{
	uint64_t instructions = tally->instructions + tally->kernel_instructions, stalled = 0;

	if (!tally->instructions)
		return;
	for (int i = 0; i < STALLS; i++)
		stalled += tally->stalls[i];
	fprintf(out, "{%s,\"instructions\":%" PRIu64 ",\"cycles\":%" PRIu64, who, instructions,
		work_cycles(instructions) + stalled);
	fprintf(out, ",\"user_instructions\":%" PRIu64, tally->instructions);
	fprintf(out, ",\"l2_miss_stalls\":%" PRIu64 ",\"divider\":%" PRIu64 "}\n",
		l2_miss_stalls(tally), tally->stalls[ON_DIVIDER]);
	for (int request = 0, next; request < REQUESTS; request = next) {
		next = end_of_path(request);
		print_path(out, who, tally, request, next);
	}
}

static void print_process(FILE *out, struct entry *process)
{
	char who[80];

	for (char *c = process->name; *c; c++)
		if (!isprint((unsigned char)*c) || *c == '"' || *c == '\\')
			*c = '?';
	snprintf(who, sizeof(who), "\"scope\":\"process\",\"process\":\"%s\",\"pid\":%u",
		 process->name, process->pid);
	print_tally(out, who, &process->sum.tally);
}

static void print_devices(FILE *out, const struct tally cores[SOCKETS])
{
	for (unsigned int i = 0; machine.cxl && i < machine.nr_devices; i++) {
		struct transfers sum = { 0 };

		for (int socket = 0; socket < SOCKETS; socket++) {
			flow_read(&sum.reads, &cores[socket].devices[i].reads);
			flow_read(&sum.writes, &cores[socket].devices[i].writes);
		}
		fprintf(out,
			"{\"scope\":\"device\",\"node\":%u,\"socket\":%u,\"reads\":%" PRIu64
			",\"writes\":%" PRIu64 "}\n",
			dram_nodes() + i, machine.devices[i].socket, sum.reads.count,
			sum.writes.count);
	}
}

static void print_sockets(FILE *out, const union words nodes[])
{
	struct tally cores[SOCKETS];
	char who[80];

	for (int socket = 0; socket < SOCKETS; socket++) {
		union words sum = { 0 };

		for (int cluster = 0; cluster < (int)machine.clusters; cluster++) {
			const union words *node = &nodes[socket * machine.clusters + cluster];

			snprintf(who, sizeof(who),
				 "\"scope\":\"cluster\",\"socket\":%d,\"cluster\":%d", socket,
				 cluster);
			print_tally(out, who, &node->tally);
			add(&sum, node);
		}
		snprintf(who, sizeof(who), "\"scope\":\"socket\",\"socket\":%d", socket);
		print_tally(out, who, &sum.tally);
		cores[socket] = sum.tally;
	}
	print_devices(out, cores);
	directory_print_ledger(out, cores);
}

/* A name arrives only when its process leaves a CPU, which may be outside the span. */
static void find_name(struct entry *process)
{
	uint64_t newest = 0;

	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		for (struct entry *e = books[cpu].entries; e && e->epoch >= newest; e = e->older)
			if (e->pid == process->pid && e->name[0]) {
				memcpy(process->name, e->name, NAME_SIZE);
				newest = e->epoch;
			}
}

void ledger_print(FILE *out, uint64_t from_ns, uint64_t to_ns)
{
	union words nodes[SOCKETS * MAX_CLUSTERS] = { 0 };
	struct entry *processes = NULL;

	pthread_mutex_lock(&entries_lock);
	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		for (struct entry *entry = books[cpu].entries; entry; entry = entry->older) {
			uint64_t middle = entry->epoch * EPOCH_NS + EPOCH_NS / 2;

			if (middle < from_ns || middle >= to_ns)
				continue;
			add(&entry_for(&processes, 0, entry->pid)->sum, &entry->sum);
			add(&nodes[cpu_node(cpu)], &entry->sum);
		}
	while (processes) {
		struct entry *process = processes;

		processes = process->older;
		find_name(process);
		print_process(out, process);
		free(process);
	}
	pthread_mutex_unlock(&entries_lock);
	print_sockets(out, nodes);
	io_print_ledger(out, from_ns, to_ns);
}
