// SPDX-License-Identifier: GPL-2.0
/* The coherence directory, which says for each line of DRAM whether another socket may hold it. */
#include "base/memory.h"
#include "data/binding.h"
#include "model/audit.h"
#include "model/subjects.h"

static const char *const lookup_columns[] = { "lookups", "hit ratio", "miss ratio", "need a snoop",
					      NULL };
static const char *const update_columns[] = { "updates", "rate", "bandwidth", NULL };
static const struct table lookup_table = { "Directory lookups", lookup_columns };
static const struct table update_table = { "Directory updates", update_columns };

/* What the two kinds of box say of a socket's directory, or of all sockets'. */
struct home {
	int socket;
	bool whole_machine;
	struct value lookups, m2m_updates, cha_updates;
};

struct census {
	const struct analysis *analysis;
	struct figure figure;
	struct home *homes;
	size_t nr_homes;
};

static struct home *home_of(struct census *census, const struct site *site)
{
	struct value missing = value_unavailable("that takes all of the socket's M2Ms and CHAs");

	for (size_t i = 0; i < census->nr_homes; i++)
		if (census->homes[i].socket == site->boxes.socket)
			return &census->homes[i];
	*APPEND(census->homes, census->nr_homes) =
		(struct home){ site->boxes.socket, site->whole_machine, missing, missing, missing };
	return &census->homes[census->nr_homes - 1];
}

static struct figure figure_in(const struct census *census, const struct table *table,
			       struct component_id component, const char *row)
{
	struct figure figure = census->figure;

	figure.component = component;
	figure.cell = (struct cell){ table, .row = row };
	return figure;
}

static void emit_lookups(const struct census *census, const struct figure *figure,
			 struct value lookups)
{
	model_emit(census->analysis, figure, METRIC_LOOKUPS, "requests", lookups);
	model_show_in(census->analysis, figure, "lookups", METRIC_LOOKUP_RATE, "requests/s",
		      model_rate(figure, lookups));
}

static void emit_updates(const struct census *census, struct component_id component,
			 struct value updates)
{
	char name[COMPONENT_NAME_MAX];
	struct figure figure =
		figure_in(census, &update_table, component, component_name(&component, name));

	model_show_in(census->analysis, &figure, "updates", METRIC_UPDATES, "requests", updates);
	model_show_in(census->analysis, &figure, "rate", METRIC_UPDATE_RATE, "requests/s",
		      model_rate(&figure, updates));
	model_show_in(census->analysis, &figure, "bandwidth", METRIC_UPDATE_BANDWIDTH, "bytes/s",
		      model_bandwidth(&figure, updates));
}

static void count_m2m(const struct site *site, void *context)
{
	struct census *census = context;
	struct figure figure = figure_in(census, &lookup_table, site->component, site->name);
	struct value hits = counts_quantity(site->counts, Q_M2M_DIRECTORY_HITS);
	struct value misses = counts_quantity(site->counts, Q_M2M_DIRECTORY_MISSES);
	struct value both = value_add(hits, misses);
	struct value lookups = counts_quantity(site->counts, Q_M2M_DIRECTORY_LOOKUPS);
	struct value updates = counts_quantity(site->counts, Q_M2M_DIRECTORY_UPDATES);
	struct home *home;

	emit_lookups(census, &figure, lookups);
	model_show_in(census->analysis, &figure, "hit ratio", METRIC_HIT_RATIO, "fraction",
		      value_share(hits, both));
	model_show_in(census->analysis, &figure, "miss ratio", METRIC_MISS_RATIO, "fraction",
		      value_share(misses, both));
	emit_updates(census, site->component, updates);
	if (site->boxes.first != ANY)
		return;
	home = home_of(census, site);
	home->lookups = lookups;
	home->m2m_updates = updates;
}

static void count_chas(const struct site *site, void *context)
{
	struct census *census = context;
	struct figure figure = figure_in(census, &lookup_table, site->component, site->name);
	struct value snoops = counts_quantity(site->counts, Q_CHA_DIRECTORY_SNOOPS);
	struct value lookups = counts_quantity(site->counts, Q_CHA_DIRECTORY_LOOKUPS);
	struct value updates = counts_quantity(site->counts, Q_CHA_DIRECTORY_UPDATES);
	struct home *home;

	emit_lookups(census, &figure, lookups);
	model_show_in(census->analysis, &figure, "need a snoop", METRIC_SNOOP_RATIO, "fraction",
		      value_share(snoops, lookups));
	emit_updates(census, site->component, updates);
	if (site->boxes.first != ANY)
		return;
	home = home_of(census, site);
	home->lookups = value_or(home->lookups, lookups);
	home->cha_updates = updates;
}

static void find_traffic(const struct census *census, const struct home *home, const char *name)
{
	struct value updates = value_add(home->m2m_updates, home->cha_updates);
	struct value some = value_or(updates, value_or(home->m2m_updates, home->cha_updates));
	struct value per_lookup = value_divide(some, home->lookups);
	struct value bandwidth = model_bandwidth(&census->figure, some);
	const char *least = value_known(updates) ? "" : "at least ";
	char reason[REASON_MAX];

	if (value_is_zero(home->lookups))
		model_finding(census->analysis, &census->figure,
			      "No lookup was counted in %s: it is idle, or the firmware keeps no "
			      "directory.",
			      name);
	else if (value_known(per_lookup) && value_known(bandwidth))
		model_say(census->analysis, &census->figure,
			  (struct gist){ .cost = value_number(bandwidth),
					 .value = &bandwidth,
					 .unit = "bytes/s" },
			  "In %s, 100 lookups come with %s%.0f updates, which write %s%.1f MB/s "
			  "to memory.",
			  name, least, 100 * value_number(per_lookup), least,
			  value_number(bandwidth) / 1e6);
	else
		model_finding(
			census->analysis, &census->figure,
			"What updates cost in %s is not known: %s.", name,
			value_reason(value_known(per_lookup) ? &bandwidth : &per_lookup, reason));
}

static void dir_analyse(const struct analysis *unaudited, const struct snapshot *snapshot)
{
	struct audit audit FREED_BY(audit_end);
	const struct analysis *analysis = audit_begin(&audit, unaudited, snapshot);
	struct census census = { analysis,
				 .figure = model_figure(analysis, MODEL_DIR, &snapshot->span) };
	char name[COMPONENT_NAME_MAX];

	sites_visit_with_total(analysis, snapshot, UNIT_M2M, count_m2m, &census);
	sites_visit_with_total(analysis, snapshot, UNIT_CHA, count_chas, &census);
	for (const struct home *home = census.homes; home < census.homes + census.nr_homes;
	     home++) {
		struct component_id directory = box_component(
			COMPONENT_DIRECTORY, &(struct range){ home->socket, ANY, ANY });

		component_name(&directory, name);
		emit_updates(&census, directory, value_add(home->m2m_updates, home->cha_updates));
		if (!home->whole_machine)
			find_traffic(&census, home, home->socket == ANY ? "the directory" : name);
	}
	if (!stages_chosen(analysis, BIT(STAGE_CHA) | BIT(STAGE_MC)))
		model_finding(analysis, &census.figure,
			      "The directory is counted at CHA and MC, which --pmu leaves out.");
	free(census.homes);
}

static bool dir_recorded(const struct run *run)
{
	for (enum quantity q = Q_M2M_DIRECTORY_HITS; q <= Q_CHA_DIRECTORY_UPDATES; q++)
		if (quantity_reach(run, q) >= REACH_IN_PART)
			return true;
	return false;
}

static const struct view view = {
	.summary = "Show the lookups and updates of the coherence directory",
	.example = "pfnl dir --app gups --every 10",
	.recorded = dir_recorded,
};

const struct model model_dir = { .id = MODEL_DIR, .view = &view, .analyse = dir_analyse };
