// SPDX-License-Identifier: GPL-2.0
#include "data/figure.h"

struct figure figure_new(const struct run *run, enum model_id model, uint64_t start_ns,
			 uint64_t end_ns)
{
	return (struct figure){
		run, model, start_ns, end_ns, .node = ANY, .path = PATH_NONE, .place = PLACE_NONE
	};
}

const char *figure_metric_name(const struct figure *figure)
{
#define NAME(metric, name) [metric] = (name),
	static const char *const names[METRICS] = { EACH_METRIC(NAME) };

	return names[figure->metric] ?: figure->own_name;
}

const char *model_name(enum model_id model)
{
	static const char *const names[] = {
		[MODEL_BUILD] = "build",	 [MODEL_ESTI] = "esti",
		[MODEL_ANALY] = "analy",	 [MODEL_MATER] = "mater",
		[MODEL_COUNTER] = "counter",	 [MODEL_TIERING] = "tiering",
		[MODEL_SAMPLER] = "sampler",	 [MODEL_MARKS] = "marks",
		[MODEL_LATENCY] = "latency",	 [MODEL_C2C] = "c2c",
		[MODEL_DDIO] = "ddio",		 [MODEL_DIR] = "dir",
		[MODEL_BOUND] = "bound",	 [MODEL_COMPARE] = "compare",
		[MODEL_CALIBRATE] = "calibrate", [MODEL_DAMAGE] = "damage",
		[MODEL_FAILURE] = "failure",	 [MODEL_ADVISE] = "advise",
		[MODEL_SUMMARY] = "summary",
	};

	return names[model];
}

const char *scope_name(enum scope scope)
{
	static const char *const names[] = { NULL,   "application", "process",
					     "rest", "neighbour",   "machine" };

	return names[scope];
}
