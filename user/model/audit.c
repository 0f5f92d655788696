// SPDX-License-Identifier: GPL-2.0
#include "model/audit.h"

#include "base/memory.h"
#include "model/invariants.h"

static void audit_all_cpus_of(const struct run *run, const struct analysis *analysis,
			      struct counts *counts, const struct snapshot *snapshot)
{
	struct processes everyone FREED_BY(processes_free);

	processes_sum(&everyone, snapshot, run, &RANGE_ALL);
	if (!snapshot->core_span.end_ns && !everyone.missing)
		everyone.missing = "core counts did not close in this span";
	audit_processes(analysis, counts, &everyone, 0, everyone.nr, "all processes");
}

/* Under --cpus this is not the machine's sum, but it can still be held against the boxes. */
static void audit_counted_cpus(const struct analysis *analysis, struct counts *counts,
			       const struct snapshot *snapshot)
{
	struct run smaller = *analysis->run;

	if (smaller.layout.nr_cpus < smaller.topology.nr_cpus)
		smaller.topology.nr_cpus = smaller.layout.nr_cpus;
	audit_all_cpus_of(&smaller, analysis, counts, snapshot);
}

const struct analysis *audit_begin(struct audit *audit, const struct analysis *analysis,
				   const struct snapshot *snapshot)
{
	const struct run *run = analysis->run;
	struct counts cores FREED_BY(counts_free) = counts_new(run);
	struct counts chas FREED_BY(counts_free) = counts_new(run);
	struct counts controllers FREED_BY(counts_free) = counts_new(run);

	*audit = (struct audit){ .analysis = *analysis };
	audit->analysis.audit = audit;
	audit->analysis.options.explain = false;
	audit->failed = (const char **)xcalloc(run->layout.nr_events, sizeof(*audit->failed));

	audit_counted_cpus(&audit->analysis, &cores, snapshot);
	audit_boxes(&audit->analysis, &chas, snapshot, UNIT_CHA, &RANGE_ALL);
	audit_boxes(&audit->analysis, &controllers, snapshot, UNIT_IMC, &RANGE_ALL);
	invariants_across(&cores, &chas, &controllers, audit->failed);
	blindness_judge(&audit->blindness, &cores, &chas);
	if (audit->blindness.found) {
		audit_counted_cpus(&audit->analysis, &cores, snapshot);
		blindness_check_shares(&audit->blindness, &cores, &chas);
	}

	audit->analysis.options.explain = analysis->options.explain;
	return &audit->analysis;
}

void audit_end(struct audit *audit)
{
	origins_free(&audit->origins);
	free((void *)audit->failed);
}

static void vet(const struct analysis *analysis, struct counts *counts, enum unit unit,
		const char *label)
{
	const struct layout *layout = &analysis->run->layout;
	struct audit *audit = analysis->audit;
	const char **failed;

	if (!audit)
		return;
	failed = (const char **)xcalloc(layout->nr_events, sizeof(*failed));
	invariants_within(counts, unit, failed);
	for (size_t e = 0; e < layout->nr_events; e++) {
		const struct event *event = &layout->events[e];
		struct value *value = &counts->values[e];

		if (event->unit != unit || !value_known(*value))
			continue;
		if (failed[e] || audit->failed[e])
			*value =
				value_unavailable_event(event->name, failed[e] ?: audit->failed[e]);
		else if (analysis->options.explain)
			value->origin = origin_of_count(&audit->origins, event->name, label,
							counts->raw[e], *value);
	}
	free((void *)failed);
}

void audit_boxes(const struct analysis *analysis, struct counts *counts,
		 const struct snapshot *snapshot, enum unit unit, const struct range *range)
{
	char name[COMPONENT_NAME_MAX] = "";

	counts_of_boxes(counts, snapshot, unit, range);
	if (analysis->options.explain)
		range_name(unit, range, name);
	vet(analysis, counts, unit, name);
}

void audit_processes(const struct analysis *analysis, struct counts *counts,
		     const struct processes *processes, size_t first, size_t nr, const char *label)
{
	struct audit *audit = analysis->audit;

	/* Raw counts are not audited: export withholds nothing that was recorded. */
	counts->keeps_brief = !audit;
	counts_of_processes(counts, processes, first, nr);
	vet(analysis, counts, UNIT_CORE, label);
	if (!audit)
		return;
	blindness_mend(&audit->blindness, counts, processes, first, nr);
	if (counts->mended && !first &&
	    nr == (analysis->run->application ? processes->nr_watched : processes->nr))
		audit->cxl_caveats |= counts->from_memory[PATH_DRD][MEMORY_CXL].caveats &
				      (CAVEAT_SHARED_BY_SAMPLES | CAVEAT_CORES_MAY_BE_BLIND);
}

void audit_everyone(const struct analysis *analysis, struct counts *counts,
		    const struct snapshot *snapshot)
{
	audit_all_cpus_of(analysis->run, analysis, counts, snapshot);
}
