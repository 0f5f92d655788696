// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a plain session, and prints each snapshot as lines of JSON. It fails if
 * the stream breaks the protocol.
 *
 *   -t MS tick      -k ticks in a snapshot   -n snapshots (else until SIGTERM)
 *   -g groups       -a all box types         -b busy policy
 *   -f parts of each tick in the first snapshot
 *   -c task slots, and so core counters      -w PID to watch      -q print nothing
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client.h"

#define WIDTH 4
#define FIRST_EVENT 0x60 /* from here on, the twin counts at a steady rate set by the control */

static const uint8_t core_groups[] = { 3, 5, 5, 5, 5, 5 };
#define CORE_EVENTS 28

static struct pf_timing timing = { 10000000, 1, 1, 0, 0 };
static unsigned int groups = 1, types = 1, wanted = -1, policy;
static bool with_cores, quiet;
static int watched;
static volatile sig_atomic_t interrupted;

static struct {
	uint64_t words[BOXES_MAX * PF_GROUPS_MAX], next_number, end_ns, core_end_ns;
	uint16_t faults[BOXES_MAX];
	unsigned int word_count, parts, count;
	bool ended;
} stream;

static void must(struct client *client, int error)
{
	if (error)
		errx(1, "%s: %s", strerrorname_np(error), client->refusal);
}

static void open_session(struct client *owner)
{
	struct nlmsghdr *request = client_begin(owner, PF_CMD_OPEN);
	uint64_t controls[PF_GROUPS_MAX * WIDTH];

	/* Counter 0 keeps its event through the rotation; the others switch. */
	for (unsigned int i = 0; i < groups * WIDTH; i++)
		controls[i] = (FIRST_EVENT + i % WIDTH) | (i % WIDTH ? i / WIDTH << 8 : 0);
	mnl_attr_put(request, PF_A_TIMING, sizeof(timing), &timing);
	mnl_attr_put_u32(request, PF_A_BUSY_POLICY, policy);
	if (with_cores)
		mnl_attr_put(request, PF_A_CORE_GROUPS, sizeof(core_groups), core_groups);
	for (unsigned int type = 0; groups && type < types; type++) {
		unsigned int i = 0;

		while (i < owner->box_count && owner->boxes[i].type != type)
			i++;
		if (i < owner->box_count)
			client_put_rotation(owner, type, WIDTH, groups, controls);
	}
	must(owner, client_send(owner));
}

static void add_cpu(struct client *owner, int cpu)
{
	static const int pinned[] = { PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
				      PERF_COUNT_HW_REF_CPU_CYCLES };
	int fds[CORE_EVENTS], count = 0;

	for (size_t group = 0; group < COUNT(core_groups); group++) {
		for (int i = 0, first = count; i < core_groups[group]; i++, count++) {
			struct perf_event_attr event = { .pinned = !count };

			event.type = group && i ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE;
			event.config = group && i ? 0xb0 | count << 8 : pinned[i];
			fds[count] = open_perf_event(event, -1, cpu, i ? fds[first] : -1);
		}
	}
	must(owner, client_add_cpu(owner, cpu, fds, count));
	while (count--)
		close(fds[count]);
}

static void print_box(const struct pf_box_info *box, const uint64_t *word, uint64_t number)
{
	for (unsigned int group = 0; group < groups; group++, word += 1 + WIDTH)
		printf("{\"in\":%lu,\"socket\":%u,\"type\":%u,\"id\":%u,\"group\":%u,\"fault\":%u,"
		       "\"ran\":%lu,\"counts\":[%lu,%lu,%lu,%lu]}\n",
		       number, box->socket, box->type, box->id, group, stream.faults[box->index],
		       word[0], word[1], word[2], word[3], word[4]);
}

static void end_snapshot(const struct client *owner, const struct pf_part *part,
			 const struct pf_cost *cost)
{
	const uint64_t *word = stream.words;
	uint64_t period = timing.tick_ns * timing.ticks_per_snapshot;

	stream.ended = part->flags & PF_PART_FINAL;
	if (part->snapshot < stream.next_number ||
	    (part->snapshot == stream.next_number) != (part->span.start_ns == stream.end_ns) ||
	    part->span.end_ns <= part->span.start_ns ||
	    (!stream.ended && part->span.end_ns % period))
		errx(1, "snapshot %llu has a wrong number or span", part->snapshot);
	for (unsigned int i = 0; !quiet && i < owner->box_count; i++) {
		if (owner->boxes[i].type < types) {
			print_box(&owner->boxes[i], word, part->snapshot);
			word += groups * (1 + WIDTH);
		}
	}
	if (!quiet) {
		if (word != stream.words + stream.word_count)
			errx(1, "snapshot %llu has %u words", part->snapshot, stream.word_count);
		printf("{\"snapshot\":%llu,\"start\":%llu,\"end\":%llu,\"final\":%d,\"parts\":%u,"
		       "\"ticks\":%u,\"missed\":%u,\"longest\":%llu,\"busy\":%llu}\n",
		       part->snapshot, part->span.start_ns, part->span.end_ns, stream.ended,
		       stream.parts, cost->ticks, cost->missed_ticks, cost->longest_ns,
		       cost->busy_ns);
		fflush(stdout);
		memset(stream.faults, 0, sizeof(stream.faults));
	}
	stream.next_number = part->snapshot + 1;
	stream.end_ns = part->span.end_ns;
	stream.word_count = stream.parts = 0;
	stream.count++;
}

static void take_core_span(const void *payload, uint64_t number)
{
	struct pf_span span;

	memcpy(&span, payload, sizeof(span));
	if (span.start_ns != stream.core_end_ns || span.end_ns < span.start_ns)
		errx(1, "the core span of snapshot %lu leaves a gap", number);
	stream.core_end_ns = span.end_ns;
	printf("{\"in\":%lu,\"core_start\":%llu,\"core_end\":%llu}\n", number, span.start_ns,
	       span.end_ns);
}

static void print_task(const void *payload, uint64_t number)
{
	struct {
		struct pf_task task;
		uint64_t counts[CORE_EVENTS];
	} row;

	memcpy(&row, payload, sizeof(row));
	printf("{\"in\":%lu,\"cpu\":%u,\"pid\":%d,\"parent\":%d,\"name\":\"%s\",\"flags\":%u,"
	       "\"cycles\":%lu,\"reference\":%lu}\n",
	       number, row.task.cpu, row.task.pid, row.task.parent, row.task.name, row.task.flags,
	       row.counts[0], row.counts[2]);
}

static void take_details(const struct nlattr *attribute, uint64_t number)
{
	const void *payload = mnl_attr_get_payload(attribute);
	size_t size = mnl_attr_get_payload_len(attribute);

	switch (mnl_attr_get_type(attribute)) {
	case PF_A_WORDS:
		memcpy(stream.words + stream.word_count, payload, size);
		stream.word_count += size / sizeof(uint64_t);
		break;
	case PF_A_FAULTS:
		for (const struct pf_fault *fault = payload; size; size -= sizeof(*fault), fault++)
			stream.faults[fault->box] = fault->reason;
		break;
	case PF_A_CORE_SPAN:
		take_core_span(payload, number);
		break;
	case PF_A_TASK:
		print_task(payload, number);
		break;
	case PF_A_LOST_CPUS:
		for (const uint32_t *cpu = payload; size; size -= sizeof(*cpu), cpu++)
			printf("{\"in\":%lu,\"lost\":%u}\n", number, *cpu);
		break;
	}
}

static int take_part(const struct nlmsghdr *message, void *owner)
{
	const struct nlattr *attribute;
	struct pf_part part = { 0 };
	struct pf_cost cost = { 0 };

	mnl_attr_for_each(attribute, message, GENL_HDRLEN) {
		if (mnl_attr_get_type(attribute) == PF_A_PART)
			memcpy(&part, mnl_attr_get_payload(attribute), sizeof(part));
		else if (mnl_attr_get_type(attribute) == PF_A_COST)
			memcpy(&cost, mnl_attr_get_payload(attribute), sizeof(cost));
		else if (!quiet)
			take_details(attribute, part.snapshot);
	}
	if (part.number != stream.parts++)
		errx(1, "snapshot %llu lacks a part", part.snapshot);
	if (part.flags & PF_PART_LAST)
		end_snapshot(owner, &part, &cost);
	return MNL_CB_OK;
}

static void follow(struct client *owner, struct client *subscriber)
{
	static char datagram[PF_DATAGRAM_MAX] __attribute__((aligned(8)));
	bool stopped = false;

	while (!stream.ended) {
		ssize_t size = mnl_socket_recvfrom(subscriber->socket, datagram, sizeof(datagram));

		if (size >= 0)
			mnl_cb_run(datagram, size, 0, 0, take_part, owner);
		else if (errno != EINTR)
			err(1, "stream");
		if (!stopped && (interrupted || stream.count >= wanted)) {
			must(owner, client_command(owner, PF_CMD_STOP));
			stopped = true;
		}
	}
}

static void interrupt(int signal)
{
	(void)signal;
	interrupted = true;
}

static void take_options(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "t:k:f:n:g:ab:c:w:q")) != -1;) {
		unsigned int value = optarg ? strtol(optarg, NULL, 10) : 0;

		if (option == 't')
			timing.tick_ns = value * 1000000ULL;
		else if (option == 'k')
			timing.ticks_per_snapshot = value;
		else if (option == 'f')
			timing.first_tick_parts = value;
		else if (option == 'n')
			wanted = value;
		else if (option == 'g' && value <= PF_GROUPS_MAX)
			groups = value;
		else if (option == 'a')
			types = PF_BOX_TYPES;
		else if (option == 'b')
			policy = value;
		else if (option == 'c')
			timing.task_slots = value;
		else if (option == 'w')
			watched = value;
		else if (option == 'q')
			quiet = true;
		else
			exit(2);
		with_cores |= option == 'c';
	}
}

int run_sample(int argc, char **argv)
{
	struct client *owner = client_new(), *subscriber = client_new();

	take_options(argc, argv);
	sigaction(SIGTERM, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	must(owner, client_get_boxes(owner));
	open_session(owner);
	for (int cpu = 0; with_cores && cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		add_cpu(owner, cpu);
	mnl_attr_put(client_begin(owner, PF_CMD_WATCH), PF_A_PIDS, sizeof(watched), &watched);
	must(owner, client_send(owner));
	must(subscriber, client_command(subscriber, PF_CMD_SUBSCRIBE));
	must(owner, client_command(owner, PF_CMD_START));
	follow(owner, subscriber);
	return 0;
}
