// SPDX-License-Identifier: GPL-2.0
#include "data/selection.h"

#include <ctype.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"

#define SEPARATORS ",; \t\n"

enum {
	ID_MAX = 65535
};

/* What --pmu takes beside the stages' own names. */
static const struct spelling {
	const char *name;
	enum stage stage;
} aliases[] = {
	{ "LLC", STAGE_LLC },	     { "core-LLC", STAGE_LLC }, { "L1", STAGE_L1D },
	{ "iMC", STAGE_MC },	     { "M2PCIe", STAGE_PCIE },	{ "FlexBus", STAGE_PCIE },
	{ "FlexBus+MC", STAGE_CXL },
};

enum component_kind stage_component(enum stage stage)
{
	_Static_assert(COMPONENT_CXL - COMPONENT_SB == STAGE_CXL, "they are in the same order");
	return COMPONENT_SB + stage;
}

const char *stage_name(enum stage stage)
{
	return component_kind_name(stage_component(stage));
}

static int parse_path(struct selection *selection, const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };

	if (!strcasecmp(word, "default") || !strcasecmp(word, "all")) {
		selection->paths = ALL_PATHS;
		return 0;
	}
	for (unsigned int path = 0; path < PATHS; path++) {
		if (!strcasecmp(word, path_name(path))) {
			selection->paths |= BIT(path);
			return 0;
		}
		suggestion_offer(&suggestion, "", path_name(path));
	}
	return fail_usage(err, "unknown path '%s'%s; choose among DRd, RFO, HWPF, DWr, LD and ST",
			  word, suggestion.hint);
}

/* Each take_ function moves *text past what it finds, and leaves it alone otherwise. */
static bool take_word(const char **text, const char *word)
{
	if (strncasecmp(*text, word, strlen(word)) != 0)
		return false;
	*text += strlen(word);
	return true;
}

static bool take_number(const char **text, int *number)
{
	unsigned long value;
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	value = strtoul(*text, &end, 10);
	if (value > ID_MAX)
		return false;
	*number = (int)value;
	*text = end;
	return true;
}

bool range_take(const char **text, struct range *range)
{
	const char *rest;

	if (!take_number(text, &range->first))
		return false;
	range->last = range->first;
	rest = *text;
	if (take_word(&rest, "-") && take_number(&rest, &range->last))
		*text = rest;
	return true;
}

/* The text must be a stage's name and no more; after a socket, the ids of boxes may follow. */
static bool parse_stage(const char *text, unsigned int allowed, struct component *component)
{
	for (size_t i = 0; i < STAGES + ARRAY_SIZE(aliases); i++) {
		struct spelling s =
			i < STAGES ? (struct spelling){ stage_name(i), i } : aliases[i - STAGES];
		struct range range = component->range;
		const char *rest = text;

		if (!(allowed & BIT(s.stage)) || !take_word(&rest, s.name))
			continue;
		if (range.socket != ANY)
			range_take(&rest, &range);
		if (!*rest) {
			*component = (struct component){ BIT(s.stage), range };
			return true;
		}
	}
	return false;
}

/* On failure *stage_text is where a stage's name was expected. */
static bool parse_spelling(const char *text, struct component *component, const char **stage_text)
{
	*component = (struct component){ ALL_STAGES, RANGE_ALL };
	*stage_text = text;
	if (!strcasecmp(text, "default") || !strcasecmp(text, "all") ||
	    parse_stage(text, ALL_STAGES, component))
		return true;

	if (take_word(&text, "core") || take_word(&text, "cpu")) {
		component->stages = CORE_STAGES;
		range_take(&text, &component->range);
	} else if (take_word(&text, "socket") && take_number(&text, &component->range.socket)) {
		component->stages = ALL_STAGES & ~CORE_STAGES;
	} else {
		return false;
	}
	if (!*text)
		return true;
	if (!take_word(&text, "-") && !take_word(&text, "_"))
		return false;
	*stage_text = text;
	return parse_stage(text, component->stages, component);
}

static void add_component(struct selection *selection, unsigned int stages, struct range range)
{
	for (size_t i = 0; i < selection->nr_components; i++) {
		struct component *old = &selection->components[i];

		if (!memcmp(&old->range, &range, sizeof(range)) &&
		    (old->stages == stages || !((old->stages | stages) & ~CORE_STAGES))) {
			old->stages |= stages;
			return;
		}
	}
	*APPEND(selection->components, selection->nr_components) =
		(struct component){ stages, range };
}

static int parse_component(struct selection *selection, const char *word, struct error *err)
{
	struct suggestion suggestion = { 0 };
	struct component component;

	if (!parse_spelling(word, &component, &suggestion.typed)) {
		char prefix[COMPONENT_NAME_MAX];

		snprintf(prefix, sizeof(prefix), "%.*s", (int)(suggestion.typed - word), word);
		for (unsigned int stage = 0; stage < STAGES; stage++)
			if (component.stages & BIT(stage))
				suggestion_offer(&suggestion, prefix, stage_name(stage));
		return fail_usage(err,
				  "unknown component '%s'%s; write it like default, L2, core32-SB, "
				  "core32-core_LLC, MC, socket1-CHA0-31 or socket1-PCIe5",
				  word, suggestion.hint);
	}
	if (component.range.first > component.range.last)
		return fail_usage(err, "the range in '%s' runs backwards; put the lower id first",
				  word);

	if (component.stages & CORE_STAGES)
		add_component(selection, component.stages & CORE_STAGES, component.range);
	for (unsigned int stage = STAGE_CHA; stage < STAGES; stage++)
		if (component.stages & BIT(stage))
			add_component(selection, BIT(stage), component.range);
	return 0;
}

static int parse_list(struct selection *selection, const char *list,
		      int (*parse)(struct selection *, const char *, struct error *),
		      struct error *err)
{
	g_auto(GStrv) words = g_strsplit_set(
		list && list[strspn(list, SEPARATORS)] ? list : "default", SEPARATORS, -1);

	for (char **word = words; *word; word++)
		if (**word && parse(selection, *word, err))
			return -1;
	return 0;
}

int selection_parse(struct selection *selection, const char *paths, const char *components,
		    struct error *err)
{
	*selection = (struct selection){ 0 };
	if (parse_list(selection, paths, parse_path, err) ||
	    parse_list(selection, components, parse_component, err)) {
		selection_free(selection);
		return -1;
	}
	return 0;
}

/* Ids may have gaps, so only a range's first and last id have to exist. */
static bool has_id(const struct topology *topology, const struct component *component, int id)
{
	struct range one = { component->range.socket, id, id };

	if (id == ANY && one.socket == ANY)
		return true;
	if (component->stages & CORE_STAGES && topology_cpu(topology, id))
		return true;
	for (size_t i = 0; i < topology->nr_boxes; i++) {
		const struct box *box = &topology->boxes[i];

		if ((id == ANY || unit_in_stages(box->unit, component->stages)) &&
		    range_has(&one, box->socket, box->id))
			return true;
	}
	return false;
}

int selection_check(const struct selection *selection, const struct topology *topology,
		    struct error *err)
{
	for (size_t i = 0; i < selection->nr_components; i++) {
		const struct component *component = &selection->components[i];
		struct component_id absent = core_component(COMPONENT_CORE, &component->range);
		char name[COMPONENT_NAME_MAX];

		if (!(component->stages & CORE_STAGES))
			absent = box_component(stage_component(__builtin_ctz(component->stages)),
					       &component->range);
		if (!has_id(topology, component, absent.range.first))
			absent.range.last = absent.range.first;
		else if (!has_id(topology, component, absent.range.last))
			absent.range.first = absent.range.last;
		else
			continue;
		return fail_usage(err, "the machine has no %s; pfnl topo lists its CPUs and boxes",
				  component_name(&absent, name));
	}
	return 0;
}

bool component_means_ports(const struct component *component, const struct topology *topology)
{
	for (size_t d = 0; d < topology->nr_devices; d++)
		if (!topology->devices[d].ports[PORT_M2PCIE].nr)
			return false;
	return topology->nr_devices && component->stages == BIT(STAGE_PCIE) &&
	       component->range.socket == ANY;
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

unsigned int selection_stages(const struct selection *selection)
{
	unsigned int stages = 0;

	for (size_t i = 0; i < selection->nr_components; i++)
		stages |= selection->components[i].stages;
	return stages;
}

void selection_free(struct selection *selection)
{
	free(selection->components);
	*selection = (struct selection){ 0 };
}
