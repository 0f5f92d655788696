/* SPDX-License-Identifier: GPL-2.0 */
/* Models are pure functions from snapshots to figures. */
#ifndef PFNL_MODEL_MODEL_H
#define PFNL_MODEL_MODEL_H

#include "base/memory.h"
#include "data/figure.h"
#include "data/gist.h"
#include "data/selection.h"
#include "data/snapshot.h"

enum {
	MODELS_MAX = 32
};

/* What keeps c2c's rows apart, beside their offset. */
enum coalesce {
	COALESCE_PID = 1,
	COALESCE_TID = 2,
	COALESCE_IP = 4,
	COALESCE_SYMBOL = 8,
};

struct model_options {
	const char *option; /* mater: "cluster" or "trend" */
	const char *placement; /* esti: "cxl", "dram" or NULL */
	double latency_ratio; /* esti: 0 if not given */
	uint64_t top; /* latency, c2c and advise: 0 if not given */
	unsigned int coalesce; /* c2c: likewise */
	double cutoff; /* c2c: a fraction */
	bool has_cutoff;
	bool explain;
};

struct analysis {
	const struct run *run;
	const struct selection *selection;
	struct model_options options;
	struct sink *sink;
	struct audit *audit; /* NULL until audit_begin() */
};

/* Whether --path chose this path, and whether --pmu chose any of these stages. */
static inline bool path_chosen(const struct analysis *analysis, enum path path)
{
	return analysis->selection->paths & BIT(path);
}

static inline bool stages_chosen(const struct analysis *analysis, unsigned int stages)
{
	return selection_stages(analysis->selection) & stages;
}

/* A view is a model that monitor --view records. It gets a command of its name. */
struct view {
	const char *summary, *example; /* for --help */
	const char *options; /* that the command takes beyond the usual, with spaces between */
	bool (*recorded)(const struct run *run); /* the run has something to show */
	bool only_in_total; /* outputs that take many models do not give it each span */
};

/* For a model that must see each snapshot of a span, as a sum would hide what it looks for. */
struct watcher {
	void *(*begin)(const struct analysis *analysis);
	void (*watch)(void *state, const struct snapshot *snapshot);
	/* Takes the place of analyse(), for the sum of what was watched since the last call. */
	void (*conclude)(void *state, const struct analysis *analysis, const struct snapshot *sum);
	void (*end)(void *state);
};

/* A model has either analyse(), or the three functions for a series. */
struct model {
	enum model_id id;
	const char *alias; /* PathFinder's other spelling, or NULL */
	bool needs_whole_paths; /* a row of it rests on counts from every stage */
	bool reads_samples; /* a sum has none unless a model does */
	const struct view *view; /* or NULL */

	/* Emits the figures of one snapshot, or of a sum of them. */
	void (*analyse)(const struct analysis *analysis, const struct snapshot *snapshot);
	const struct watcher *watcher; /* or NULL */

	void *(*series_begin)(const struct analysis *analysis);
	void (*series_add)(void *state, const struct snapshot *snapshot);
	void (*series_end)(void *state); /* emits the figures and frees the state */
};

extern const struct model model_build, model_counter;
extern const struct model model_latency, model_c2c, model_advise;
extern const struct model model_esti, model_analy, model_mater;
extern const struct model model_ddio, model_dir, model_bound;
extern const struct model model_tiering, model_sampler, model_marks;

const struct model *model_at(size_t index); /* NULL past the last */

/* By name or alias, in any letter case. */
const struct model *model_find(const char *name, struct error *err);

/* False for a view of which the run recorded nothing. */
bool model_applies(const struct model *model, const struct run *run);

static inline bool model_suits_series(const struct model *model)
{
	return !model->view || !model->view->only_in_total;
}

/* A figure with only its run, model and span filled in. */
struct figure model_figure(const struct analysis *analysis, enum model_id model,
			   const struct span *span);

/* Emits a copy of a figure with this value: in the figure's cell, or in no table. */
void model_show(const struct analysis *analysis, const struct figure *figure, enum metric metric,
		const char *unit, struct value value);
void model_emit(const struct analysis *analysis, const struct figure *figure, enum metric metric,
		const char *unit, struct value value);

/* The same, in this column of the figure's row; with NULL, in no table. */
void model_show_in(const struct analysis *analysis, const struct figure *figure, const char *column,
		   enum metric metric, const char *unit, struct value value);

/* Over the figure's span: a count for each second, and the bytes of so many lines. */
struct value model_rate(const struct figure *figure, struct value count);
struct value model_bandwidth(const struct figure *figure, struct value lines);

void model_finding(const struct analysis *analysis, const struct figure *about, const char *format,
		   ...) PRINTF_LIKE(3, 4);

/* The same, for a sentence that names a place. It gets that place's caveats. */
void model_finding_on(const struct analysis *analysis, const struct figure *about, enum place place,
		      const char *format, ...) PRINTF_LIKE(4, 5);

/* The same, for one that answers a question or quotes a number. */
void model_say(const struct analysis *analysis, const struct figure *about, struct gist gist,
	       const char *format, ...) PRINTF_LIKE(4, 5);

#endif
