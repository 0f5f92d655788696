// SPDX-License-Identifier: GPL-2.0
#include "machine/calibration.h"

#include <glib.h>
#include <math.h>

#include "machine/processor.h"

/* As shares of the lines that a probe moved. */
#define SILENT_BELOW 0.05
#define PREFETCHED_AT_LEAST 0.1
/* Of stores and prefetches, since other kinds of request take some of their lines. */
#define MOST 0.5

enum {
	SAMPLES_AT_LEAST = 20
};

static const enum seen_as meanings[CANDIDATES] = {
	[CANDIDATE_CXL_ACC] = SEEN_AS_ACC,
	[CANDIDATE_CXL_EXP] = SEEN_AS_EXP,
	[CANDIDATE_PMM] = SEEN_AS_PMM,
	[CANDIDATE_REMOTE] = SEEN_AS_REMOTE_DRAM,
	[CANDIDATE_LOCAL] = SEEN_AS_DRAM,
	[CANDIDATE_CORE_DRAM] = SEEN_AS_DRAM,
	[CANDIDATE_CORE_REMOTE] = SEEN_AS_REMOTE_DRAM,
	[CANDIDATE_CORE_CXL] = SEEN_AS_CXL,
	[CANDIDATE_RETIRED_DRAM] = SEEN_AS_DRAM,
	[CANDIDATE_RETIRED_REMOTE] = SEEN_AS_REMOTE_DRAM,
	[CANDIDATE_RETIRED_CXL] = SEEN_AS_CXL,
};

static bool counted_by(const struct probe *probe, enum candidate candidate)
{
	struct value share = probe_share(probe, candidate);

	return value_reaches(share, COUNTS_AT_LEAST) && value_below(share, COUNTS_AT_MOST);
}

/*
 * The first of some candidates that counted a share of the lines. The CHAs count other programs'
 * DRAM too, so CXL comes first there. A core's counts are the probe's alone, so DRAM comes first.
 */
static enum seen_as seen_by(const struct probe *probe, enum candidate first, enum candidate last,
			    double least)
{
	enum seen_as seen = SEEN_UNTRIED;

	for (enum candidate candidate = first; candidate <= last; candidate++) {
		if (value_reaches(probe_share(probe, candidate), least))
			return meanings[candidate];
		if (candidate == first || seen == SEEN_NOWHERE)
			seen = value_known(probe->counted[candidate]) ? SEEN_NOWHERE : SEEN_UNTRIED;
	}
	return seen;
}

/* Of a socket's demand reads, by the first of its CHAs' candidates that could time them. */
static double idle_ns_of(const struct probe *probe)
{
	for (enum candidate candidate = 0; candidate <= CANDIDATE_LOCAL; candidate++)
		if (value_known(probe->latency_ns[candidate]))
			return probe->latency_ns[candidate].number;
	return 0;
}

/* The lowest, which is the nearest node's or socket's; 0 stands for none. */
static void keep_latency(double *lowest, double ns)
{
	if (ns > 0 && (*lowest == 0 || ns < *lowest))
		*lowest = ns;
}

static void learn_sight(struct sight *sight, const struct probe *probe)
{
	enum path path = probe_path(probe->kind);
	double at_cha = 1, at_core = 1, least = probe->kind == PROBE_READ ? COUNTS_AT_LEAST : MOST;

	/* Prefetchers may be off, and a core does not see where the LLC's fetches from. */
	if (probe->kind == PROBE_STREAM) {
		at_cha = 1 - value_number(probe_share(probe, CANDIDATE_MISS));
		at_core = fmin(at_cha, value_number(probe_share(probe, CANDIDATE_PREFETCH_MISS)));
	}
	if (at_cha >= PREFETCHED_AT_LEAST)
		sight->cha[path] =
			seen_by(probe, CANDIDATE_CXL_ACC, CANDIDATE_LOCAL, least * at_cha);
	if (at_core >= PREFETCHED_AT_LEAST)
		sight->core[path] =
			seen_by(probe, CANDIDATE_CORE_DRAM, CANDIDATE_CORE_CXL, least * at_core);
	if (probe->kind != PROBE_READ)
		return;
	sight->retired = seen_by(probe, CANDIDATE_RETIRED_DRAM, CANDIDATE_RETIRED_CXL, least);
	keep_latency(&sight->idle_ns, idle_ns_of(probe));
}

/* Its ports tell where a device is; failing those and sysfs, the socket that reads it fastest. */
static void learn_place(struct slow_device *device, const struct probe *probes, size_t nr)
{
	const struct probe *fastest = NULL;

	for (const struct probe *probe = probes; probe < probes + nr; probe++) {
		if (probe->node != device->node)
			continue;
		for (enum port_kind kind = 0; kind < PORT_KINDS; kind++)
			if (!device->ports[kind].nr)
				device->ports[kind] = probe->ports[kind];
		if (idle_ns_of(probe) > 0 && (!fastest || idle_ns_of(probe) < idle_ns_of(fastest)))
			fastest = probe;
	}
	if (fastest && only_socket(device->sockets) == ANY)
		device->sockets = BIT(fastest->cpu->socket % 32);
	device_settle_sockets(device);
}

/* One from the device's own socket if there is one, as a far reader makes it write too. */
static const struct probe *best_probe(const struct slow_device *device, enum probe_kind kind,
				      const struct probe *probes, size_t nr)
{
	const struct probe *best = NULL;

	for (const struct probe *probe = probes; probe < probes + nr; probe++)
		if (probe->node == device->node && probe->kind == kind &&
		    (!best || device_vantage(device, probe->cpu->socket) == FROM_NEAR))
			best = probe;
	return best;
}

/* A stream reads each line once, whatever the prefetchers do; a write writes each once. */
static void learn_link(struct slow_device *device, const struct probe *stream,
		       const struct probe *write)
{
	struct value inserts = value_or(probe_share(write, CANDIDATE_LINK_WRITES),
					probe_share(write, CANDIDATE_DATA_WRITES));

	if (value_known(stream->counted[CANDIDATE_LINK_READS]))
		device->port_reads =
			counted_by(stream, CANDIDATE_LINK_READS) ? PORT_READS_YES : PORT_READS_NO;
	if (!value_known(inserts))
		return;
	for (unsigned int each = 1; each <= LINE_BYTES; each *= 2)
		if (inserts.number >= COUNTS_AT_LEAST * each &&
		    inserts.number < COUNTS_AT_MOST * each)
			device->write_bytes = (double)LINE_BYTES / each;
	device->port_writes = device->write_bytes ? PORT_READS_YES : PORT_READS_NO;
}

static bool port_splits(const struct probe *stream, const struct probe *write)
{
	return counted_by(write, CANDIDATE_PORT_STORES) &&
	       counted_by(stream, CANDIDATE_PORT_LOADS) &&
	       value_below(probe_share(stream, CANDIDATE_PORT_STORES), SILENT_BELOW);
}

/* Gives whether its M2PCIe boxes tell loads from stores. */
static bool learn_device(struct slow_device *device, const struct probe *probes, size_t nr)
{
	const struct probe *stream, *write;

	learn_place(device, probes, nr);
	for (const struct probe *probe = probes; probe < probes + nr; probe++)
		if (probe->node == device->node && probe->kind != PROBE_LLC)
			learn_sight(&device->from[device_vantage(device, probe->cpu->socket)],
				    probe);
	/* Of a device that is interleaved over sockets, each probe has read near and far lines. */
	if (device->sockets && only_socket(device->sockets) == ANY)
		device->from[FROM_FAR] = device->from[FROM_NEAR];
	stream = best_probe(device, PROBE_STREAM, probes, nr);
	write = best_probe(device, PROBE_WRITE, probes, nr);
	if (!stream || !write)
		return false;
	learn_link(device, stream, write);
	return port_splits(stream, write);
}

/* The slow tier is a stand-in only if nothing at all takes it for CXL. */
static enum cxl_filter choose_filter(const struct topology *topology)
{
	bool remote = false, cxl = false;

	for (enum vantage vantage = 0; vantage < VANTAGES; vantage++) {
		for (size_t d = 0; d < topology->nr_devices; d++) {
			const struct slow_device *device = &topology->devices[d];
			const struct sight *sight = &device->from[vantage];
			enum seen_as seen = sight->cha[PATH_DRD];

			if (seen == SEEN_AS_ACC || seen == SEEN_AS_EXP)
				return seen == SEEN_AS_ACC ? CXL_FILTER_ACC : CXL_FILTER_EXP;
			remote |= seen == SEEN_AS_REMOTE_DRAM;
			cxl |= sight->core[PATH_DRD] == SEEN_AS_CXL ||
			       sight->retired == SEEN_AS_CXL || device->ports[PORT_CXLCM].nr;
		}
	}
	if (!processor_has_cxl(topology_processor(topology)))
		return CXL_FILTER_REMOTE;
	return remote && !cxl ? CXL_FILTER_REMOTE : CXL_FILTER_ACC;
}

/* Another program's traffic to CXL would pass for a probe's, and lengthen the idle latency. */
static int check_quiet(const struct probe *probes, size_t nr, struct error *err)
{
	for (const struct probe *probe = probes; probe < probes + nr; probe++) {
		double most = probe->slow ? COUNTS_AT_MOST : SILENT_BELOW;

		if (probe->kind == PROBE_READ &&
		    (value_above(probe_share(probe, CANDIDATE_CXL_ACC), most) ||
		     value_above(probe_share(probe, CANDIDATE_CXL_EXP), most)))
			return fail(
				err,
				"more was read from CXL than pfnl asked for while it read node %d; "
				"try again when no other program uses CXL",
				probe->node);
	}
	return 0;
}

int calibration_judge(struct topology *topology, const struct probe *probes, size_t nr,
		      struct error *err)
{
	struct slow_tier *tier = &topology->tier;

	topology_forget_calibration(topology);
	if (check_quiet(probes, nr, err))
		return -1;
	tier->port_splits = true;
	for (size_t d = 0; d < topology->nr_devices; d++)
		if (topology->devices[d].node != ANY)
			tier->port_splits &= learn_device(&topology->devices[d], probes, nr);
	tier->filter = choose_filter(topology);
	/* A stand-in is slow only from the other socket. */
	for (size_t d = 0; tier->filter == CXL_FILTER_REMOTE && d < topology->nr_devices; d++) {
		struct sight *from = topology->devices[d].from;

		if (from[FROM_NEAR].cha[PATH_DRD] != SEEN_AS_REMOTE_DRAM)
			from[FROM_NEAR].idle_ns = from[FROM_FAR].idle_ns;
	}
	for (const struct probe *probe = probes; probe < probes + nr; probe++) {
		if (probe->kind == PROBE_LLC) {
			keep_latency(&tier->idle_llc_ns,
				     value_number(probe->latency_ns[CANDIDATE_HIT]));
		} else if (!probe->slow) {
			keep_latency(&tier->idle_dram_ns,
				     value_number(probe->latency_ns[CANDIDATE_LOCAL]));
			keep_latency(&tier->idle_remote_ns,
				     value_number(probe->latency_ns[CANDIDATE_REMOTE]));
		}
	}
	return 0;
}

void calibration_judge_samples(struct slow_device *device, const struct samples *samples, int pid,
			       uint64_t lines)
{
	size_t taken = 0, labelled = 0;
	double counted = samples_loads(samples, pid, device->node);

	for (const struct sample *s = samples->list; s < samples->list + samples->nr; s++) {
		if (s->pid == pid && s->node == device->node && s->level == LEVEL_MEMORY) {
			taken++;
			labelled += !!(s->flags & SAMPLE_LABELLED_SLOW);
		}
	}
	if (taken < SAMPLES_AT_LEAST || counted <= 0)
		return;
	g_strlcpy(device->sample_label, 2 * labelled > taken ? "PMEM or CXL" : "memory",
		  sizeof(device->sample_label));
	/* Samples that Linux dropped would pass for loads that the processor does not count. */
	if (!samples->lost && !samples->loss_untold && !samples->throttles)
		device->sample_one_in = fmax((double)lines / counted, 1);
}
