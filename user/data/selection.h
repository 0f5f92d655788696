/* SPDX-License-Identifier: GPL-2.0 */
/* The rows that --path, --pmu and --by choose. */
#ifndef PFNL_DATA_SELECTION_H
#define PFNL_DATA_SELECTION_H

#include "base/error.h"
#include "data/component.h"
#include "data/job.h"
#include "data/place.h"

/* From the core outwards. */
enum stage {
	STAGE_SB,
	STAGE_L1D,
	STAGE_LFB,
	STAGE_L2,
	STAGE_LLC, /* as the core sees it, with all that lies beyond: "core_LLC" */
	STAGE_CHA,
	STAGE_MC,
	STAGE_PCIE,
	STAGE_CXL,
	STAGES
};

enum {
	ALL_PATHS = (1 << PATHS) - 1,
	ALL_STAGES = (1 << STAGES) - 1,
	CORE_STAGES = (1 << STAGE_CHA) - 1,
};

/* Some core stages on a range of CPUs, or one uncore stage on a range of boxes. */
struct component {
	unsigned int stages; /* a bit for each enum stage */
	struct range range;
};

struct selection {
	unsigned int paths; /* a bit for each enum path */
	struct component *components; /* in the order given; each range of CPUs once */
	size_t nr_components;
	/* At most one of these three, and only when asked for. */
	bool by_core, by_process;
	enum by_job by_job;
	bool all_busy; /* every busy process is visited, not only the busiest few */
	size_t jobs_max; /* if not 0, only so many of the busiest jobs, and no tiny ones */
};

const char *stage_name(enum stage stage);

/* NULL for either list chooses everything. */
int selection_parse(struct selection *selection, const char *paths, const char *components,
		    struct error *err);

/* Refuses a CPU or box that this machine lacks. */
int selection_check(const struct selection *selection, const struct topology *topology,
		    struct error *err);

unsigned int selection_stages(const struct selection *selection);
void selection_free(struct selection *selection);

/* Reads "3" or "3-7" into first and last, and moves *text past it. */
bool range_take(const char **text, struct range *range);

/* The kind of component that a stage is. */
enum component_kind stage_component(enum stage stage);

/* A bare PCIe means only the slow devices' ports, once they are all known. */
bool component_means_ports(const struct component *component, const struct topology *topology);

/* Whether a box of this unit serves one of these stages. */
bool unit_in_stages(enum unit unit, unsigned int stages);

#endif
