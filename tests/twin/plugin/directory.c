// SPDX-License-Identifier: GPL-2.0-only
#include "directory.h"

#include <inttypes.h>

#include "discovery.h"

enum {
	CHA_LOOKUP = 0x53,
	CHA_UPDATE = 0x54
};

/* Of one socket's DRAM. */
struct reads {
	uint64_t own, foreign;
};

struct directory {
	uint64_t hits, misses, m2m_updates; /* at the M2M */
	uint64_t snoops, no_snoops, agent_updates, tor_updates; /* at the CHA */
};

/* Each grows with the reads, as a counter's source must. */
static struct directory directory_of(struct reads reads)
{
	return (struct directory){
		.hits = (3 * reads.own + reads.foreign) / 4,
		.misses = (reads.own + 3 * reads.foreign) / 4,
		.m2m_updates = reads.foreign,
		.snoops = reads.foreign / 2,
		.no_snoops = reads.own + reads.foreign / 2,
		.agent_updates = reads.foreign / 3,
		.tor_updates = reads.own / 8,
	};
}

static void add_reads(struct reads *reads, const struct flow served[REQUESTS][PLACES], bool own)
{
	struct flow sum = { 0 };

	for (int request = LOAD; request < WRITEBACK; request++) {
		flow_read(&sum, &served[request][own ? DRAM : REMOTE_DRAM]);
		if (own)
			flow_read(&sum, &served[request][SNC_DRAM]);
	}
	*(own ? &reads->own : &reads->foreign) += sum.count;
}

static struct reads reads_at_cha(const struct box *cha)
{
	struct reads reads = { 0 };

	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		add_reads(&reads, traffic[cpu].cha[cha->id], cpu_socket(cpu) == cha->socket);
	return reads;
}

/* The socket's channels are dealt out to its M2Ms. */
static struct reads reads_at_m2m(const struct box *m2m)
{
	const struct socket *socket = &sockets[m2m->socket];
	struct flow own = { 0 }, foreign = { 0 };
	int before = 0, others = 0;

	for (const struct box *box = socket->boxes; box < socket->boxes + socket->count; box++) {
		before += box->kind->type == M2M && box->id < m2m->id;
		others += box->kind->type == M2M && box->id != m2m->id;
	}
	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		for (int channel = before; channel < (int)machine.channels; channel += others + 1)
			for (int half = 0; half < 2; half++)
				flow_read(cpu_socket(cpu) == m2m->socket ? &own : &foreign,
					  &traffic[cpu].dram[m2m->socket][channel][half].reads);
	return (struct reads){ own.count, foreign.count };
}

static bool cha_directory_event(const struct box *cha, uint64_t control, uint64_t *count)
{
	uint64_t code = control & 0xff, umask = control >> 8;
	struct directory d;

	if ((code != CHA_LOOKUP && code != CHA_UPDATE) || umask > 3)
		return false;
	d = directory_of(reads_at_cha(cha));
	*count = code == CHA_LOOKUP ? (umask & 1) * d.snoops + (umask >> 1) * d.no_snoops :
				      (umask & 1) * d.agent_updates + (umask >> 1) * d.tor_updates;
	return true;
}

/* Only the sums over all states are modelled. */
struct m2m_codes {
	uint64_t hits, misses, updates;
};

static bool m2m_directory_event(const struct box *m2m, uint64_t control, uint64_t *count)
{
	static const struct m2m_codes by_generation[] = {
		[SKX] = { 0xff2a, 0xff2b, 0x012e },
		[ICX] = { 0xff2a, 0xff2b, 0x012e },
		[SPR] = { 0xff1d, 0xff1e, 0x300000121 },
		[GNR] = { 0x3f1d, 0x3f1e, 0x300000121 },
	};
	const struct m2m_codes *codes = &by_generation[machine.generation];
	struct directory d;

	if (control != codes->hits && control != codes->misses && control != codes->updates)
		return false;
	d = directory_of(reads_at_m2m(m2m));
	*count = control == codes->hits	  ? d.hits :
		 control == codes->misses ? d.misses :
					    d.m2m_updates;
	return true;
}

bool directory_event(const struct box *box, uint64_t control, uint64_t *count)
{
	return box->kind->type == CHA ? cha_directory_event(box, control, count) :
					m2m_directory_event(box, control, count);
}

void directory_print_ledger(FILE *out, const struct tally cores[SOCKETS])
{
	for (int socket = 0; socket < SOCKETS; socket++) {
		struct reads reads = { 0 };
		struct directory d;

		add_reads(&reads, cores[socket].served, true);
		add_reads(&reads, cores[!socket].served, false);
		d = directory_of(reads);
		if (reads.own || reads.foreign)
			fprintf(out,
				"{\"scope\":\"directory\",\"socket\":%d,\"hits\":%" PRIu64
				",\"misses\":%" PRIu64 ",\"m2m_updates\":%" PRIu64
				",\"snoops\":%" PRIu64 ",\"no_snoops\":%" PRIu64
				",\"cha_updates\":%" PRIu64 "}\n",
				socket, d.hits, d.misses, d.m2m_updates, d.snoops, d.no_snoops,
				d.agent_updates + d.tor_updates);
	}
}
