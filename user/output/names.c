// SPDX-License-Identifier: GPL-2.0
#include "output/names.h"

#include <glib.h>

#include "base/text.h"

#define DIGITS "0123456789"

/* The length of "core0-3" in core0-3-L2; 0 if it names no CPU. */
static size_t cpus_length(const char *component)
{
	size_t length = strlen("core");

	if (!component || !g_str_has_prefix(component, "core") ||
	    !g_ascii_isdigit(component[length]))
		return 0;
	length += strspn(component + length, DIGITS "-");
	return length - (component[length - 1] == '-');
}

char *subject_name(const struct figure *figure)
{
	static const char *const totals[] = {
		[SCOPE_NONE] = "all programs",		[SCOPE_APPLICATION] = "the application",
		[SCOPE_PROCESS] = "other processes",	[SCOPE_REST] = "the rest",
		[SCOPE_NEIGHBOUR] = "other neighbours", [SCOPE_MACHINE] = "the machine",
	};
	bool total = figure->scope != SCOPE_PROCESS && figure->scope != SCOPE_NEIGHBOUR;
	g_autoptr(GString) name =
		g_string_new(total || !figure->process ? totals[figure->scope] : figure->process);
	int cpus = (int)cpus_length(figure->component);

	if (!total && figure->pid)
		g_string_append_printf(name, " (%s %d)",
				       figure->scope == SCOPE_NEIGHBOUR ? "neighbour, pid" : "pid",
				       figure->pid);
	if (cpus)
		g_string_append_printf(name, " on %.*s", cpus, figure->component);
	return text_printable(name->str);
}

const char *component_kind(const char *component)
{
	const char *kind = NULL;

	for (enum unit unit = 0; component && unit < UNIT_CORE; unit++) {
		const char *label = unit_label(unit);

		if (strstr(component, label) && (!kind || strlen(label) > strlen(kind)))
			kind = label;
	}
	return kind ? kind : "core";
}

size_t component_set_length(const char *component)
{
	size_t length = strlen(component);

	while (length && g_ascii_isdigit(component[length - 1]))
		length--;
	return length && component[length - 1] != '-' ? length : strlen(component);
}
