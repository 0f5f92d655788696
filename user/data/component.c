// SPDX-License-Identifier: GPL-2.0
/* What a component covers, and what it is called. */
#include <stdio.h>

#include "base/memory.h"
#include "data/selection.h"

enum {
	IDS_MAX = 24
};

bool range_has(const struct range *range, int socket, int id)
{
	return (range->socket == ANY || range->socket == socket) &&
	       (range->first == ANY || (id >= range->first && id <= range->last));
}

struct range component_boxes(const struct component *component, const struct topology *topology)
{
	const struct slow_tier *tier = &topology->tier;

	if (component->stages == BIT(STAGE_PCIE) && component->range.socket == ANY &&
	    tier->port_id != ANY)
		return (struct range){ tier->port_socket, tier->port_id, tier->port_id };
	return component->range;
}

bool unit_in_stages(enum unit unit, unsigned int stages)
{
	static const unsigned int served[UNITS] = {
		[UNIT_CHA] = BIT(STAGE_CHA),   [UNIT_M2PCIE] = BIT(STAGE_PCIE),
		[UNIT_IMC] = BIT(STAGE_MC),    [UNIT_M2M] = BIT(STAGE_MC),
		[UNIT_CXLCM] = BIT(STAGE_CXL), [UNIT_CXLDP] = BIT(STAGE_CXL),
		[UNIT_CORE] = CORE_STAGES,
	};

	return served[unit] & stages;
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

const char *core_component_name(char name[COMPONENT_NAME_MAX], const struct range *cpus,
				const char *stage)
{
	char ids[IDS_MAX];

	if (stage && cpus->first == ANY)
		snprintf(name, COMPONENT_NAME_MAX, "%s", stage);
	else
		snprintf(name, COMPONENT_NAME_MAX, "core%s%s%s", ids_text(ids, cpus),
			 stage ? "-" : "", stage ? stage : "");
	return name;
}

const char *box_component_name(char name[COMPONENT_NAME_MAX], const struct range *boxes,
			       const char *label)
{
	char ids[IDS_MAX];

	if (boxes->socket == ANY)
		snprintf(name, COMPONENT_NAME_MAX, "%s%s", label, ids_text(ids, boxes));
	else
		snprintf(name, COMPONENT_NAME_MAX, "socket%d-%s%s", boxes->socket, label,
			 ids_text(ids, boxes));
	return name;
}
