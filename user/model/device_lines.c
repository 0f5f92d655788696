// SPDX-License-Identifier: GPL-2.0
#include "model/device_lines.h"

#include "model/audit.h"
#include "model/tor.h"

/* Ports and CHAs that see the same reads agree to this factor. */
#define AGREEMENT 1.25

#define NO_PORT "the slow tier's port is not known; run pfnl calibrate"

static struct value count_at(const struct port_survey *survey, enum quantity quantity,
			     const struct range *boxes)
{
	const struct run *run = survey->analysis->run;
	struct counts counts FREED_BY(counts_free) = counts_new(run);

	if (quantity_unit(run, quantity) != UNITS)
		audit_boxes(survey->analysis, &counts, survey->snapshot,
			    quantity_unit(run, quantity), boxes);
	return quantity == Q_PORT_CLOCK ? box_ghz(&counts, quantity) :
					  counts_quantity(&counts, quantity);
}

/* Whether a box may lead to a device. One whose ports are not known has all that are left. */
static bool may_lead_to(const struct topology *topology, const struct box *box,
			const struct slow_device *device)
{
	const struct ports *ports = device_ports(device, box->unit);

	if (ports->nr)
		return ports_have(ports, box->socket, box->id);
	return !topology_device_behind(topology, box) &&
	       (topology->nr_devices == 1 || device_vantage(device, box->socket) == FROM_NEAR);
}

static bool leads_to_another(const struct topology *topology, const struct box *box,
			     const struct slow_device *device)
{
	for (size_t d = 0; d < topology->nr_devices; d++)
		if (&topology->devices[d] != device &&
		    may_lead_to(topology, box, &topology->devices[d]))
			return true;
	return false;
}

/* The sum over a device's boxes. Of boxes that only may be its own, a bad one is left out. */
static struct value at_own_boxes(const struct port_survey *survey, const struct slow_device *device,
				 enum quantity quantity)
{
	const struct topology *topology = &survey->analysis->run->topology;
	enum unit unit = quantity_unit(survey->analysis->run, quantity);
	struct value good = value_measured(0), all = good;
	unsigned int nr = 0, nr_good = 0;

	if (unit == UNITS)
		return count_at(survey, quantity, &RANGE_ALL); /* which says why not */
	/* Any other M2PCIe box may carry a disk's or a network's traffic. */
	if (unit == UNIT_M2PCIE && !device->ports[PORT_M2PCIE].nr)
		return value_unavailable(NO_PORT);
	for (const struct box *box = topology->boxes; box < topology->boxes + topology->nr_boxes;
	     box++) {
		struct value part;

		if (box->unit != unit || !may_lead_to(topology, box, device))
			continue;
		if (leads_to_another(topology, box, device))
			return value_unavailable(
				device_ports(device, unit)->nr ?
					"several nodes are behind this device's port" :
					"the ports of several devices are not told apart; run pfnl calibrate");
		part = count_at(survey, quantity, &(struct range){ box->socket, box->id, box->id });
		/* A link with no clock has no device. */
		if (survey->snapshot->faults[box - topology->boxes] == FAULT_STANDS_STILL &&
		    !value_known(part))
			continue;
		all = value_add(all, part);
		good = value_or(value_add(good, part), good);
		nr++;
		nr_good += value_known(part);
	}
	if (!nr)
		return value_unavailable("none of the boxes that lead to this device counts");
	if (value_known(all) || device_ports(device, unit)->nr || !value_above(good, 0))
		return all;
	good.boxes = nr_good;
	good.boxes_total = nr;
	return value_with_caveats(good, CAVEAT_PORT_LEFT_OUT);
}

static struct value at_own_ports(const struct port_survey *survey, const struct slow_device *device,
				 enum path path)
{
	struct value link = at_own_boxes(survey, device, Q_LINK_LINES(path)), port;

	if (value_known(link) && !(link.caveats & CAVEAT_PORT_LEFT_OUT))
		return link;
	port = at_own_boxes(survey, device, Q_PORT_LINES(path));
	return value_known(port) ? port : link;
}

/* All the links; or, so that a bad one that leads nowhere spoils nothing, each device's ports. */
static struct value at_all_ports(const struct port_survey *survey, enum path path)
{
	const struct topology *topology = &survey->analysis->run->topology;
	struct value links = count_at(survey, Q_LINK_LINES(path), &RANGE_ALL);
	struct value sum = value_measured(0);

	if (value_known(links) || !topology->nr_devices)
		return links;
	for (size_t d = 0; d < topology->nr_devices; d++)
		sum = value_add(sum, at_own_ports(survey, &topology->devices[d], path));
	return value_or(links, sum);
}

static struct value reads_at_chas(const struct port_survey *survey)
{
	struct value lines = value_measured(0);

	for (enum path read = PATH_DRD; read <= PATH_HWPF; read++)
		lines = value_add(lines, cha_served(survey->chas, read, PLACE_CXL));
	return lines;
}

static bool far_exceeds(struct value more, struct value less)
{
	return value_known(less) &&
	       value_above(more, AGREEMENT * value_number(less) + CHECK_COUNT_LEAST);
}

/* Not every port counts, and firmware may not list the right one, so the CHAs must bear them out. */
static struct value vouched_for(const struct port_survey *survey, enum path path,
				struct value lines)
{
	const struct topology *topology = &survey->analysis->run->topology;
	struct value ports, chas = reads_at_chas(survey);
	bool tried = topology->nr_devices;

	if (value_is_zero(lines) && path == PATH_ST && value_is_zero(at_all_ports(survey, path)) &&
	    far_exceeds(cha_served(survey->chas, PATH_RFO, PLACE_CXL), lines))
		return value_unavailable("no port counted a write, though the CHAs saw stores");
	if (!value_known(lines) || path == PATH_ST)
		return lines;
	ports = at_all_ports(survey, path);
	if (far_exceeds(chas, ports))
		return value_unavailable(
			"the ports count fewer reads than the CHAs; run pfnl calibrate");
	for (size_t d = 0; d < topology->nr_devices; d++)
		tried &= topology->devices[d].port_reads != PORT_READS_UNTRIED;
	return value_with_caveats(lines,
				  !tried && far_exceeds(ports, chas) ? CAVEAT_PORT_READS : 0);
}

struct value tier_lines(const struct port_survey *survey, const struct range *links, enum path path)
{
	bool whole = links->socket == ANY;
	struct value lines =
		whole ? at_all_ports(survey, path) : count_at(survey, Q_LINK_LINES(path), links);

	lines = vouched_for(survey, path, lines);
	if (path == PATH_ST)
		return lines;
	if (whole && !value_known(lines))
		return reads_at_chas(survey);
	/* The asker's CHA counts a read, and does not know the port. */
	if (!whole && quantity_reach(survey->analysis->run, Q_LINK_LINES(path)) == REACH_NOWHERE)
		return value_unavailable(
			"this processor counts CXL reads only for the whole machine");
	return lines;
}

/* Firmware may not list a device's port, and then the silence of the others says nothing of it. */
static bool may_be_unseen(const struct port_survey *survey, const struct slow_device *device)
{
	return !device->ports[PORT_CXLCM].nr && !device->ports[PORT_M2PCIE].nr &&
	       !value_is_zero(reads_at_chas(survey)) &&
	       value_is_zero(at_own_ports(survey, device, PATH_LD));
}

struct value device_lines(const struct port_survey *survey, const struct slow_device *device,
			  enum path path)
{
	const struct run *run = survey->analysis->run;
	struct value lines = vouched_for(survey, path, at_own_ports(survey, device, path));

	if (!value_known(lines) && run->topology.nr_devices == 1)
		return tier_lines(survey, &RANGE_ALL, path);
	if (!value_known(lines) && quantity_reach(run, Q_LINK_LINES(path)) == REACH_NOWHERE)
		return value_unavailable(
			"no port is known to count this device's reads; pfnl calibrate tries some");
	if (value_is_zero(lines) && may_be_unseen(survey, device))
		return value_with_caveats(lines, CAVEAT_PORT_UNSEEN);
	return lines;
}

struct value tier_reads_unseen(const struct port_survey *survey)
{
	/* The margin keeps the noise of a large count from passing for a small one. */
	return value_excess(at_all_ports(survey, PATH_LD),
			    value_times(reads_at_chas(survey), 1.05));
}

struct value tier_port_time(const struct port_survey *survey)
{
	const struct run *run = survey->analysis->run;
	const struct topology *topology = &run->topology;
	struct value ns = value_measured(0), inserts = ns;
	bool known = false;

	if (tier_is_stand_in(run))
		return value_unavailable("remote DRAM stands in for CXL, and has no port");
	/* Where ports cannot be counted, calibrating would not help, and the count says why. */
	if (quantity_reach(run, Q_PORT_BUSY_CYCLES) == REACH_UNCOUNTABLE)
		return count_at(survey, Q_PORT_BUSY_CYCLES, &RANGE_ALL);
	for (const struct box *box = topology->boxes; box < topology->boxes + topology->nr_boxes;
	     box++) {
		struct range port = { box->socket, box->id, box->id };
		struct value here;

		if (box->unit != UNIT_M2PCIE || !topology_device_behind(topology, box))
			continue;
		known = true;
		here = count_at(survey, Q_PORT_INSERTS, &port);
		/* An idle socket's clock is too slow to divide by. */
		if (value_below(here, REQUESTS_MIN))
			continue;
		inserts = value_add(inserts, here);
		ns = value_add(ns, value_divide(count_at(survey, Q_PORT_BUSY_CYCLES, &port),
						count_at(survey, Q_PORT_CLOCK, &port)));
	}
	return known ? value_named(mean_stay(ns, inserts), "t_port") : value_unavailable(NO_PORT);
}
