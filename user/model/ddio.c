// SPDX-License-Identifier: GPL-2.0
/* Devices' reads and writes, which go through the LLC: how many hit, and in which slices. */
#include <string.h>

#include "base/memory.h"
#include "data/binding.h"
#include "model/audit.h"
#include "model/subjects.h"

/* A slice with this many times the mean stands out. */
#define UNEVEN 1.25
/* With fewer requests for each slice, chance alone makes one stand out. */
#define SLICE_REQUESTS_MIN 1000

/* RFOs have no row. They count only in the "with RFOs" miss ratio of partial writes. */
#define SHOWN_ACCESSES IO_RFO

static const struct {
	enum path path;
	const char *row, *hits_column, *misses_column;
} accesses[SHOWN_ACCESSES] = {
	{ PATH_IO_READ, "reads", "read hits", "read misses" },
	{ PATH_IO_WRITE, "full-line writes", "full hits", "full misses" },
	{ PATH_IO_PARTIAL, "partial writes", "partial hits", "partial misses" },
};

static const char *const total_columns[] = { "hits",	  "misses",    "miss ratio", "with RFOs",
					     "bandwidth", "imbalance", NULL };
static const struct table total_table = { "Devices' requests at the LLC", total_columns };
static const struct table slice_table = { "Devices' reads, full-line and partial writes, by slice",
					  NULL };

struct outcome {
	struct value hits, misses, requests;
};

/* What some CHAs saw. */
struct io {
	struct outcome of[SHOWN_ACCESSES], all, rfos;
};

struct slice {
	const struct box *box;
	struct component_id component;
	char name[COMPONENT_NAME_MAX];
	struct io io;
};

struct ddio {
	const struct analysis *analysis;
	const struct snapshot *snapshot;
	struct counts counts;
	bool found; /* a device made some request */
};

static struct outcome outcome_of(const struct counts *cha, enum io_access access)
{
	return (struct outcome){ counts_quantity(cha, Q_IO_HITS(access)),
				 counts_quantity(cha, Q_IO_MISSES(access)),
				 counts_quantity(cha, Q_IO_REQUESTS(access)) };
}

static struct outcome outcome_add(struct outcome a, struct outcome b)
{
	return (struct outcome){ value_add(a.hits, b.hits), value_add(a.misses, b.misses),
				 value_add(a.requests, b.requests) };
}

static struct io io_of(struct ddio *ddio, const struct range *chas)
{
	struct io io;

	audit_boxes(ddio->analysis, &ddio->counts, ddio->snapshot, UNIT_CHA, chas);
	for (enum io_access a = 0; a < SHOWN_ACCESSES; a++) {
		io.of[a] = outcome_of(&ddio->counts, a);
		io.all = a ? outcome_add(io.all, io.of[a]) : io.of[a];
	}
	io.rfos = outcome_of(&ddio->counts, IO_RFO);
	return io;
}

static struct figure figure_at(const struct ddio *ddio, struct component_id component)
{
	struct figure figure = model_figure(ddio->analysis, MODEL_DDIO, &ddio->snapshot->span);

	figure.component = component;
	return figure;
}

static struct value miss_ratio(struct outcome outcome)
{
	return value_share(outcome.misses, outcome.requests);
}

/* The column of each figure, or NULL to keep it out of the table. */
struct columns {
	const char *hits, *misses, *miss_ratio, *bandwidth;
};

static void emit_outcome(const struct ddio *ddio, const struct figure *figure,
			 const struct outcome *outcome, struct columns columns)
{
	const struct analysis *analysis = ddio->analysis;

	model_emit(analysis, figure, METRIC_REQUESTS, "requests", outcome->requests);
	model_show_in(analysis, figure, columns.hits, METRIC_HITS, "requests", outcome->hits);
	model_show_in(analysis, figure, columns.misses, METRIC_MISSES, "requests", outcome->misses);
	model_show_in(analysis, figure, columns.miss_ratio, METRIC_MISS_RATIO, "fraction",
		      miss_ratio(*outcome));
	model_show_in(
		analysis, figure, columns.bandwidth, METRIC_BANDWIDTH, "bytes/s",
		value_with_caveats(model_bandwidth(figure, outcome->requests),
				   figure->path == PATH_IO_PARTIAL ? CAVEAT_PARTIAL_LINES : 0));
}

static void emit_total(const struct ddio *ddio, const struct site *site, const struct io *io)
{
	static const struct columns columns = { "hits", "misses", "miss ratio", "bandwidth" };
	struct figure figure = figure_at(ddio, site->component);

	figure.cell = (struct cell){ &total_table, site->name, .row = "all" };
	emit_outcome(ddio, &figure, &io->all, columns);
	for (enum io_access a = 0; a < SHOWN_ACCESSES; a++) {
		figure.path = accesses[a].path;
		figure.cell.row = accesses[a].row;
		emit_outcome(ddio, &figure, &io->of[a], columns);
	}
	if (quantity_reach(ddio->analysis->run, Q_IO_REQUESTS(IO_RFO)) != REACH_NOWHERE)
		model_show_in(ddio->analysis, &figure, "with RFOs", METRIC_MISS_RATIO_WITH_RFO,
			      "fraction",
			      miss_ratio(outcome_add(io->of[IO_PARTIAL_WRITE], io->rfos)));
}

static void emit_slice(const struct ddio *ddio, const struct slice *slice, struct value all)
{
	struct figure figure = figure_at(ddio, slice->component);

	/* A socket without I/O would fill the table with zeros. */
	if (!value_is_zero(all))
		figure.cell = (struct cell){ &slice_table, .row = slice->name };
	for (enum io_access a = 0; a < SHOWN_ACCESSES; a++) {
		figure.path = accesses[a].path;
		emit_outcome(ddio, &figure, &slice->io.of[a],
			     (struct columns){ .hits = accesses[a].hits_column,
					       .misses = accesses[a].misses_column });
	}
	figure.path = PATH_NONE;
	emit_outcome(ddio, &figure, &slice->io.all, (struct columns){ .bandwidth = "bandwidth" });
	model_show_in(ddio->analysis, &figure, "share", METRIC_SLICE_SHARE, "fraction",
		      value_share(slice->io.all.requests, all));
}

static double cluster_mean(const struct slice *slices, size_t nr, int cluster)
{
	double sum = 0, members = 0;

	for (const struct slice *slice = slices; slice < slices + nr; slice++) {
		if (slice->box->cluster != cluster)
			continue;
		sum += value_number(slice->io.all.requests);
		members++;
	}
	return sum / members;
}

static void find_imbalance(const struct ddio *ddio, const struct figure *about,
			   const struct slice *slices, size_t nr, const struct slice *busiest,
			   double all)
{
	double most = value_number(busiest->io.all.requests), mean = all / (double)nr;
	char text[COMPONENT_NAME_MAX];
	const char *name = component_name(&about->component, text);

	if (mean < SLICE_REQUESTS_MIN && most < UNEVEN * SLICE_REQUESTS_MIN)
		return;
	if (most < UNEVEN * mean)
		model_finding(ddio->analysis, about, "I/O is spread evenly over the slices of %s.",
			      name);
	else if (most < UNEVEN * cluster_mean(slices, nr, busiest->box->cluster))
		model_finding(ddio->analysis, about,
			      "I/O at %s leans to SNC cluster %d, and is spread evenly within it.",
			      name, busiest->box->cluster);
	else
		model_say(
			ddio->analysis, about, (struct gist){ .value = &busiest->io.all.requests },
			"I/O is uneven: %s takes %.0f%% of the requests at %s, %.1f times the mean.",
			busiest->name, 100 * most / all, name, most / mean);
}

static void emit_slices(struct ddio *ddio, const struct site *site, struct value all)
{
	const struct topology *topology = &ddio->analysis->run->topology;
	struct value imbalance = value_unavailable("the file has only sums over the CHAs");
	struct figure figure = figure_at(ddio, site->component);
	struct slice *slices = NULL, *busiest;
	size_t nr = 0;

	for (const struct box *box = topology->boxes; box < topology->boxes + topology->nr_boxes;
	     box++) {
		struct range one = { box->socket, box->id, box->id };
		struct slice *slice;

		if (box->unit != UNIT_CHA || box->id == ANY || box->socket != site->boxes.socket ||
		    !range_has(&site->boxes, box->socket, box->id))
			continue;
		slice = APPEND(slices, nr);
		*slice = (struct slice){ box, unit_component(UNIT_CHA, &one),
					 .io = io_of(ddio, &one) };
		component_name(&slice->component, slice->name);
	}
	busiest = slices;
	for (size_t i = 0; i < nr; i++) {
		if (value_number(slices[i].io.all.requests) >
		    value_number(busiest->io.all.requests))
			busiest = &slices[i];
		/* The total has given one slice's figures already, under the same name. */
		if (strcmp(slices[i].name, site->name) != 0)
			emit_slice(ddio, &slices[i], all);
	}
	if (nr)
		imbalance = value_divide(value_times(busiest->io.all.requests, (double)nr), all);
	figure.cell = (struct cell){ &total_table, site->name, .row = "all" };
	if (nr != 1)
		model_show_in(ddio->analysis, &figure, "imbalance", METRIC_IMBALANCE, "ratio",
			      imbalance);
	if (nr > 1 && value_known(imbalance)) {
		find_imbalance(ddio, &figure, slices, nr, busiest, value_number(all));
		figure.component = busiest->component;
		model_emit(ddio->analysis, &figure, METRIC_BUSIEST, "ratio", imbalance);
	}
	free(slices);
}

static void find_misses(struct ddio *ddio, const struct site *site, const struct io *io)
{
	struct figure about = figure_at(ddio, site->component);
	const char *name = site->name;
	struct value reads = miss_ratio(io->of[IO_READ]);
	struct value writes =
		miss_ratio(outcome_add(io->of[IO_FULL_WRITE], io->of[IO_PARTIAL_WRITE]));
	struct gist gist = { .value = value_known(reads) ? &reads : &writes, .unit = "fraction" };
	char reason[REASON_MAX];

	ddio->found |= !value_is_zero(io->all.requests);
	if (value_known(reads) && value_known(writes))
		model_say(
			ddio->analysis, &about, gist,
			"At %s, %.0f%% of devices' reads and %.0f%% of their writes miss the LLC.",
			name, 100 * value_number(reads), 100 * value_number(writes));
	else if (value_known(reads) || value_known(writes))
		model_say(ddio->analysis, &about, gist,
			  "At %s, %.0f%% of devices' %s miss the LLC.", name,
			  100 * value_number(value_or(reads, writes)),
			  value_known(reads) ? "reads" : "writes");
	else if (!value_known(io->all.requests))
		model_finding(ddio->analysis, &about, "I/O at %s is not known: %s.", name,
			      value_reason(&io->all.requests, reason));
}

static void emit_site(const struct site *site, void *context)
{
	struct ddio *ddio = context;
	struct io io = io_of(ddio, &site->boxes);

	emit_total(ddio, site, &io);
	if (site->whole_machine)
		return;
	emit_slices(ddio, site, io.all.requests);
	find_misses(ddio, site, &io);
}

static void ddio_analyse(const struct analysis *unaudited, const struct snapshot *snapshot)
{
	struct audit audit FREED_BY(audit_end);
	struct ddio ddio = { audit_begin(&audit, unaudited, snapshot), .snapshot = snapshot };
	struct figure about = figure_at(&ddio, NO_COMPONENT);

	counts_init(&ddio.counts, unaudited->run);
	/* A device's few buffers need not hash evenly, which is what this view is to show. */
	ddio.counts.chas_apart = true;
	sites_visit_with_total(ddio.analysis, snapshot, UNIT_CHA, emit_site, &ddio);
	if (!stages_chosen(unaudited, BIT(STAGE_CHA)))
		model_finding(unaudited, &about,
			      "I/O is counted on the CHAs, which --pmu leaves out.");
	else if (!ddio.found)
		model_finding(unaudited, &about, "No request from a device was counted.");
	counts_free(&ddio.counts);
}

static bool ddio_recorded(const struct run *run)
{
	for (enum io_access a = 0; a < SHOWN_ACCESSES; a++)
		if (quantity_reach(run, Q_IO_REQUESTS(a)) >= REACH_IN_PART)
			return true;
	return false;
}

static const struct view view = {
	.summary = "Show devices' reads and writes at the LLC, slice by slice",
	.example = "pfnl ddio --app nic --pmu socket1-CHA",
	.recorded = ddio_recorded,
};

const struct model model_ddio = { .id = MODEL_DDIO, .view = &view, .analyse = ddio_analyse };
