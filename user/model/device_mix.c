// SPDX-License-Identifier: GPL-2.0
#include "model/device_mix.h"

#include <glib.h>
#include <math.h>

#include "model/tor.h"

/* A device with less of a socket's reads than this makes no difference to their latency. */
#define MINOR_SHARE 0.02

enum {
	SHARING_SAMPLES_MIN = 30
};

/* One device's part in a socket's reads. */
struct part {
	struct value idle_ns;
	double room; /* the most that it can have, by its port */
	double sampled, reads;
};

const struct slow_device *sample_device(const struct run *run, const struct sample *sample)
{
	if (sample->kind != SAMPLE_LOAD || sample->level != LEVEL_MEMORY || sample->node == ANY)
		return NULL;
	return topology_device(&run->topology, sample->node);
}

static bool may_be_seen_at(const struct slow_device *device, int socket, enum place place)
{
	enum vantage vantage = device_vantage(device, socket);
	enum seen_as seen = device->from[vantage].cha[PATH_DRD];

	if (seen == SEEN_UNTRIED)
		return place == PLACE_CXL || vantage == FROM_FAR;
	return place == PLACE_CXL ? seen == SEEN_AS_ACC || seen == SEEN_AS_EXP :
				    seen == SEEN_AS_REMOTE_DRAM;
}

static void allot_by_samples(const struct port_survey *survey, int socket, struct part *parts,
			     double reads)
{
	const struct run *run = survey->analysis->run;
	const struct samples *samples = &survey->snapshot->samples;
	double all = 0;
	size_t nr = 0;

	for (size_t i = 0; i < samples->nr; i++) {
		const struct slow_device *device = sample_device(run, &samples->list[i]);
		const struct cpu *cpu = topology_cpu(&run->topology, samples->list[i].cpu);

		if (!device || !cpu || cpu->socket != socket ||
		    parts[device - run->topology.devices].room == 0)
			continue;
		parts[device - run->topology.devices].sampled += sample_weight(&samples->list[i]);
		all += sample_weight(&samples->list[i]);
		nr++;
	}
	for (size_t d = 0; nr >= SHARING_SAMPLES_MIN && d < run->topology.nr_devices; d++)
		parts[d].reads = fmin(parts[d].room, reads * parts[d].sampled / all);
}

static int slowest_first(const void *a, const void *b)
{
	double first = value_number(((const struct part *)a)->idle_ns);
	double second = value_number(((const struct part *)b)->idle_ns);

	return (first < second) - (first > second);
}

/* What the samples leave open goes to the slowest devices, so that no idle one looks loaded. */
static void allot_the_rest(struct part *parts, size_t nr, double reads)
{
	qsort(parts, nr, sizeof(*parts), slowest_first);
	for (size_t d = 0; d < nr; d++)
		reads -= parts[d].reads;
	for (size_t d = 0; d < nr; d++) {
		double more = fmax(fmin(reads, parts[d].room - parts[d].reads), 0);

		parts[d].reads += more;
		reads -= more;
	}
}

/* Reads that no device has are DRAM's, if the place has any, and else like the others. */
static struct mix blend(const struct part *parts, size_t nr, double reads,
			const struct value *dram_ns)
{
	struct value sum = value_measured(0);
	double share = 0;
	size_t nr_possible = 0;

	for (const struct part *part = parts; part < parts + nr; part++) {
		nr_possible += part->room > MINOR_SHARE * reads;
		if (part->reads <= MINOR_SHARE * reads)
			continue;
		sum = value_add(sum, value_times(part->idle_ns, part->reads / reads));
		share += part->reads / reads;
	}
	if (!dram_ns)
		sum = share > 0 ? value_times(sum, 1 / share) : parts->idle_ns;
	else if (share < 1 - MINOR_SHARE)
		sum = value_add(sum, value_times(*dram_ns, 1 - share));
	return (struct mix){ value_with_caveats(sum, nr_possible > 1 ? CAVEAT_DEVICE_MIX : 0),
			     dram_ns ? share : 1 };
}

struct mix mix_at(const struct port_survey *survey, const struct counts *cha, enum place place)
{
	const struct run *run = cha->run;
	size_t nr = tier_is_stand_in(run) ? 0 : run->topology.nr_devices;
	struct mix plain = { idle_latency_from(run, cha->socket, place), place == PLACE_CXL };
	g_autofree struct part *parts = xcalloc(nr, sizeof(*parts));
	double reads = 0, slow_reads;

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		reads += value_number(tor_requests(cha, path, place));
	if (reads < REQUESTS_MIN || nr < (place == PLACE_CXL ? 2 : 1))
		return plain;
	/* The other socket's CXL memory may pass for remote DRAM; then the ports count more. */
	slow_reads =
		place == PLACE_CXL ? reads : fmin(reads, value_number(tier_reads_unseen(survey)));
	for (size_t d = 0; d < nr; d++) {
		const struct slow_device *device = &run->topology.devices[d];

		parts[d].idle_ns = device_idle_latency(run, device, cha->socket);
		if (slow_reads > 0 && may_be_seen_at(device, cha->socket, place))
			parts[d].room = value_number(value_or(device_lines(survey, device, PATH_LD),
							      value_measured(reads)));
	}
	allot_by_samples(survey, cha->socket, parts, slow_reads);
	allot_the_rest(parts, nr, slow_reads);
	return blend(parts, nr, reads, place == PLACE_CXL ? NULL : &plain.idle_ns);
}
