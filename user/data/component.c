// SPDX-License-Identifier: GPL-2.0
#include "data/component.h"

#include <stdio.h>
#include <string.h>

enum {
	IDS_MAX = 24
};

bool range_has(const struct range *range, int socket, int id)
{
	return (range->socket == ANY || range->socket == socket) &&
	       (range->first == ANY || (id >= range->first && id <= range->last));
}

static const char *ids_text(char text[IDS_MAX], const struct range *range)
{
	if (range->first == ANY)
		return "";
	if (range->first == range->last)
		snprintf(text, IDS_MAX, "%d", range->first);
	else
		snprintf(text, IDS_MAX, "%d-%d", range->first, range->last);
	return text;
}

const char *component_kind_name(enum component_kind kind)
{
	static const char *const names[] = {
		[COMPONENT_CORE] = "core",
		[COMPONENT_SB] = "SB",
		[COMPONENT_L1D] = "L1D",
		[COMPONENT_LFB] = "LFB",
		[COMPONENT_L2] = "L2",
		[COMPONENT_CORE_LLC] = "core_LLC",
		[COMPONENT_CHA] = "CHA",
		[COMPONENT_MC] = "MC",
		[COMPONENT_PCIE] = "PCIe",
		[COMPONENT_CXL] = "CXL",
		[COMPONENT_M2M] = "M2M",
		[COMPONENT_CXLCM] = "CXLCM",
		[COMPONENT_CXLDP] = "CXLDP",
		[COMPONENT_DEVICE] = DEVICE_NAME,
		[COMPONENT_FLEXBUS] = "FlexBus",
		[COMPONENT_DIMM] = "DIMM",
		[COMPONENT_REMOTE_MC] = "UPI+MC",
		[COMPONENT_DIRECTORY] = "directory",
		[COMPONENT_NODE] = "node",
		[COMPONENT_LLC] = "LLC",
		[COMPONENT_MEMORY] = "memory",
		[COMPONENT_CPU_GROUP] = "core",
	};

	return names[kind];
}

struct component_id unit_component(enum unit unit, const struct range *range)
{
	static const enum component_kind kinds[UNITS] = {
		[UNIT_CHA] = COMPONENT_CHA,	[UNIT_M2PCIE] = COMPONENT_PCIE,
		[UNIT_IMC] = COMPONENT_MC,	[UNIT_M2M] = COMPONENT_M2M,
		[UNIT_CXLCM] = COMPONENT_CXLCM, [UNIT_CXLDP] = COMPONENT_CXLDP,
		[UNIT_CORE] = COMPONENT_CORE,
	};

	return (struct component_id){ kinds[unit], *range, .on_cpus = unit == UNIT_CORE };
}

const char *unit_label(enum unit unit)
{
	return component_kind_name(unit_component(unit, &RANGE_ALL).kind);
}

const char *component_name(const struct component_id *component, char name[COMPONENT_NAME_MAX])
{
	const char *kind = component->group ?: component_kind_name(component->kind);
	const struct range *range = &component->range;
	char ids[IDS_MAX];

	if (component->kind == COMPONENT_NONE)
		return NULL;
	if (component->of_node)
		snprintf(name, COMPONENT_NAME_MAX, "node%d-%s", range->first, kind);
	else if (component->on_cpus && component->kind != COMPONENT_CORE && range->first != ANY)
		snprintf(name, COMPONENT_NAME_MAX, "core%s-%s", ids_text(ids, range), kind);
	else if (!component->on_cpus && range->socket != ANY)
		snprintf(name, COMPONENT_NAME_MAX, "%s%d-%s%s",
			 range->socket >= SOCKET_OF_CPU	 ? "cpu" :
			 range->socket >= SOCKET_OF_NODE ? "node" :
							   "socket",
			 range->socket % SOCKET_OF_NODE, kind, ids_text(ids, range));
	else
		snprintf(name, COMPONENT_NAME_MAX, "%s%s", kind, ids_text(ids, range));
	return name;
}

const char *range_name(enum unit unit, const struct range *range, char name[COMPONENT_NAME_MAX])
{
	struct component_id component = unit_component(unit, range);

	return component_name(&component, name);
}

const char *ports_name(const struct ports *ports, enum unit unit, char names[PORT_NAMES_MAX])
{
	char name[COMPONENT_NAME_MAX], *end = stpcpy(names, "");

	for (const struct port *p = ports->list; p < ports->list + ports->nr; p++)
		end = stpcpy(stpcpy(end, end == names ? "" : ","),
			     range_name(unit, &(struct range){ p->socket, p->id, p->id }, name));
	return names;
}
