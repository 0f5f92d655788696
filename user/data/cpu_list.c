// SPDX-License-Identifier: GPL-2.0
#include "data/cpu_list.h"

#include <glib.h>

#include "base/memory.h"
#include "data/selection.h"

static int choose_range(bool *chosen, const char *option, const char *word,
			const struct topology *topology, struct error *err)
{
	struct range range = RANGE_ALL;
	const char *rest = word;
	unsigned int ends_found = 0;

	if (!range_take(&rest, &range) || *rest || range.first > range.last)
		return fail_usage(err, "--%s takes CPU numbers, such as 0-3,8, not '%s'", option,
				  word);
	for (size_t i = 0; i < topology->nr_cpus; i++) {
		int id = topology->cpus[i].id;

		chosen[i] |= range_has(&range, ANY, id);
		ends_found += (id == range.first) + (id == range.last);
	}
	if (ends_found < 2)
		return fail_usage(err,
				  "--%s %s names a CPU that is not online; pfnl topo lists them",
				  option, word);
	return 0;
}

int cpu_list_parse(struct cpu_list *list, const char *option, const char *text,
		   const struct topology *topology, struct error *err)
{
	g_auto(GStrv) words = g_strsplit_set(text ? text : "", ", ", -1);
	g_autofree bool *chosen = xcalloc(topology->nr_cpus, sizeof(*chosen));

	*list = (struct cpu_list){ 0 };
	for (char **word = words; *word; word++)
		if (**word && choose_range(chosen, option, *word, topology, err))
			return -1;
	for (size_t i = 0; i < topology->nr_cpus; i++)
		if (chosen[i])
			*APPEND(list->ids, list->nr) = topology->cpus[i].id;
	if (text && !list->nr)
		return fail_usage(err, "--%s names no CPU; give numbers, such as 0-3,8", option);
	return 0;
}

bool cpu_list_has(const struct cpu_list *list, int cpu)
{
	for (size_t i = 0; i < list->nr; i++)
		if (list->ids[i] == cpu)
			return true;
	return false;
}

void cpu_list_add(struct cpu_list *list, int cpu)
{
	int *place;

	if (cpu_list_has(list, cpu))
		return;
	for (place = APPEND(list->ids, list->nr); place > list->ids && place[-1] > cpu; place--)
		*place = place[-1];
	*place = cpu;
}

char *cpu_list_text(const struct cpu_list *list)
{
	GString *text = g_string_new(NULL);

	for (size_t first = 0, last = 0; first < list->nr; first = ++last) {
		while (last + 1 < list->nr && list->ids[last + 1] == list->ids[last] + 1)
			last++;
		g_string_append_printf(text, first == last ? "%s%d" : "%s%d-%d", first ? "," : "",
				       list->ids[first], list->ids[last]);
	}
	return g_string_free(text, false);
}
