// SPDX-License-Identifier: GPL-2.0
#include "support/server.h"

#include <math.h>

#include "machine/bind.h"
#include "machine/detect.h"
#include "plan/plan.h"

static void multiply_links(struct topology *topology)
{
	struct box *boxes = NULL;
	size_t nr = 0;

	for (size_t b = 0; b < topology->nr_boxes; b++) {
		struct box box = topology->boxes[b];
		bool link = box.unit == UNIT_CXLCM || box.unit == UNIT_CXLDP;

		for (int copies = link ? LINKS : 1; copies--; box.id++)
			*APPEND(boxes, nr) = box;
	}
	free(topology->boxes);
	topology->boxes = boxes;
	topology->nr_boxes = nr;
}

void server_stage(const struct processor *processor, unsigned int a_on, unsigned int b_on)
{
	struct topology *topology = &run.topology;
	struct selection selection;
	struct plan_request request = { .selection = &selection,
					.rows = true,
					.snapshot_ns = 5000000000,
					.core_turn_ns = 4000000,
					.core_group_max = GROUP_SIZE_MAX };
	struct error err;

	snapshot_free(&snapshot);
	layout_free(&run.layout);
	topology_free(topology);
	topology_example_of(topology, processor, 2, 32);
	multiply_links(topology);
	if (b_on)
		*APPEND(topology->nodes, topology->nr_nodes) =
			(struct node){ NODE_B, ANY, 1ULL << 36, true, .kind = KIND_CXL };
	topology_match_devices(topology);
	DEVICE_A->sockets = a_on;
	if (b_on)
		DEVICE_B->sockets = b_on;
	if (selection_parse(&selection, NULL, NULL, &err) ||
	    plan_make(&run.layout, &request, processor, topology, &err))
		fail_msg("%s", err.text);
	selection_free(&selection);
	run_bind(&run);
	snapshot_init(&snapshot, &run);
	fixture_snapshot(&snapshot, &run, 0);
}

void server_find_ports(void)
{
	for (size_t d = 0; d < run.topology.nr_devices; d++) {
		struct slow_device *device = &run.topology.devices[d];

		device->port_reads = PORT_READS_YES;
		for (struct ports *p = device->ports; p < device->ports + PORT_KINDS; p++)
			for (int socket = 0; socket < 2; socket++)
				if (device->sockets & BIT(socket))
					p->list[p->nr++] = (struct port){ socket, (int)d };
	}
	run_bind(&run);
}

static size_t box_index(enum unit unit, int socket, int id)
{
	return (size_t)(topology_box(&run.topology, unit, socket, id) - run.topology.boxes);
}

void server_count(int socket, int id, const char *event, double total)
{
	int index = layout_find(&run.layout, event);
	const struct rotation *rotation;
	uint64_t *words;
	enum unit unit;

	if (index == NO_EVENT)
		fail_msg("the run has no event %s", event);
	unit = run.layout.events[index].unit;
	rotation = &run.layout.rotations[unit];
	words = snapshot.words + run.layout.seats[box_index(unit, socket, id)].offset;
	for (const struct group *g = rotation->groups; g < rotation->groups + rotation->nr_groups;
	     words += 1 + g->size, g++)
		for (unsigned int i = 0; i < g->size; i++)
			if (g->events[i] == index)
				words[1 + i] = (uint64_t)llround(total * (double)words[0] /
								 (double)snapshot.span.covered_ns);
}

void server_move(const struct slow_device *device, double reads, double writes)
{
	int id = (int)(device - run.topology.devices);
	double ways = __builtin_popcount(device->sockets);

	for (int socket = 0; socket < 2; socket++) {
		if (!(device->sockets & BIT(socket)))
			continue;
		server_count(socket, id, "UNC_CXLCM_RxC_PACK_BUF_INSERTS.MEM_DATA", reads / ways);
		if (topology_processor(&run.topology) == &processor_gnr)
			server_count(socket, id, "UNC_CXLDP_TxC_AGF_INSERTS.M2S_DATA",
				     writes / ways);
		else
			server_count(socket, id, "UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA",
				     2 * writes / ways);
	}
}

void server_break(enum unit unit, int socket, int id)
{
	snapshot_set_fault(&snapshot, &run, box_index(unit, socket, id), FAULT_UNREADABLE);
}
