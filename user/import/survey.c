// SPDX-License-Identifier: GPL-2.0
#include "import/survey.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

#define TOO_MANY "the run passes the limits of 4096 events, 4096 places, or 524288 pairs of them"

void perf_survey_init(struct perf_survey *survey, const struct perf_hints *hints)
{
	*survey = (struct perf_survey){
		.hints = hints,
		.row_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, free, free),
		.place_by_label = g_hash_table_new_full(g_str_hash, g_str_equal, free, free),
	};
}

void perf_survey_free(struct perf_survey *survey)
{
	for (size_t r = 0; r < survey->nr_rows; r++)
		free(survey->rows[r].cells);
	free(survey->rows);
	free(survey->places);
	free(survey->about.target);
	g_hash_table_destroy(survey->row_by_name);
	g_hash_table_destroy(survey->place_by_label);
}

/* Gives the key's index, which is next if the key is new. */
static size_t index_of(GHashTable *table, const char *key, size_t next)
{
	size_t *index = g_hash_table_lookup(table, key);

	if (!index) {
		index = xcalloc(1, sizeof(*index));
		*index = next;
		g_hash_table_insert(table, xstrdup(key), index);
	}
	return *index;
}

static void add_row(struct perf_survey *survey, const struct perf_line *line, unsigned int turn)
{
	struct perf_row *row = APPEND(survey->rows, survey->nr_rows);
	g_autofree char *name = g_ascii_strdown(line->event, -1);

	*row = (struct perf_row){ .alias_index = NO_EVENT };
	memcpy(row->measure, line->measure, sizeof(row->measure));
	perf_event_explain(&row->event, line->event, line->pmu, survey->hints);
	if (turn > 1)
		snprintf(row->name, sizeof(row->name), "%.116s#%u", name, turn);
	else if (*line->pmu && row->event.box == ANY)
		snprintf(row->name, sizeof(row->name), "%.31s/%.94s/", line->pmu, name);
	else
		g_strlcpy(row->name, name, sizeof(row->name));
}

static struct perf_cell *cell_of(struct perf_row *row, size_t place)
{
	while (row->nr_cells <= place)
		*APPEND(row->cells, row->nr_cells) = (struct perf_cell){ 0 };
	return &row->cells[place];
}

const char *perf_survey_locate(struct perf_survey *survey, const struct perf_line *line,
			       size_t *row, size_t *place)
{
	char key[sizeof(line->event) + sizeof(line->pmu)];

	if (!survey->interval || line->time_ns != survey->time_ns) {
		survey->interval++;
		survey->start_ns = survey->time_ns;
	}
	survey->time_ns = line->time_ns;
	*place = index_of(survey->place_by_label, line->place, survey->nr_places);
	if (*place == survey->nr_places) {
		*APPEND(survey->places, survey->nr_places) = (struct perf_place){ .socket = ANY };
		memcpy(survey->places[*place].label, line->place, sizeof(line->place));
	}
	stpcpy(stpcpy(stpcpy(key, line->event), " "), line->pmu);
	for (char *c = key; *c; c++)
		*c = g_ascii_tolower(*c);
	*row = index_of(survey->row_by_name, key, survey->nr_rows);
	for (unsigned int turn = 1;; turn++) {
		struct perf_cell *cell;

		if (*row == survey->nr_rows)
			add_row(survey, line, turn);
		if (survey->nr_rows > PERF_ROWS_MAX || survey->nr_places > PERF_PLACES_MAX ||
		    survey->nr_rows * survey->nr_places > PERF_CELLS_MAX)
			return TOO_MANY;
		cell = cell_of(&survey->rows[*row], *place);
		if (cell->interval != survey->interval) {
			cell->interval = survey->interval;
			return NULL;
		}
		if (!survey->rows[*row].repetition)
			survey->rows[*row].repetition = survey->nr_rows;
		*row = survey->rows[*row].repetition;
	}
}

const char *perf_survey_add(const struct perf_line *line, struct perf_number count, void *context)
{
	struct perf_survey *survey = context;
	struct perf_row *row;
	size_t r, place;
	bool begins_interval = line->time_ns != survey->time_ns;
	const char *why = perf_survey_locate(survey, line, &r, &place);

	if (!why && begins_interval)
		perf_timing_add_interval(&survey->timing, line->time_ns - survey->start_ns);
	if (why || line->state != PERF_COUNTED)
		return why;
	row = &survey->rows[r];
	if (row->total == 0 && !*row->measure)
		memcpy(row->measure, line->measure, sizeof(row->measure));
	if (strcasecmp(row->measure, line->measure) != 0)
		return "its unit is not the one that its event had before";
	row->counted = row->cells[place].counted = true;
	row->scaled |= line->share < 1;
	row->spread = fmax(row->spread, line->spread);
	survey->rounded |= count.rounded;
	if (!perf_row_is_timer(row))
		perf_timing_add(&survey->timing, line,
				(struct perf_gauge){ r, place, row->event.unit != UNIT_CORE },
				line->time_ns - survey->start_ns);
	survey->places[place].reads_boxes |= row->event.unit != UNIT_CORE;
	row->decimals = MAX(row->decimals, count.decimals);
	row->total += count.digits / powl(10, count.decimals);
	if (row->total * powl(10, row->decimals) > (long double)UINT64_MAX)
		return "its event's sum does not fit in 64 bits";
	if (!strcmp(row->name, "msr/tsc/") && line->share == 1 && !count.decimals) {
		survey->tsc_ticks += (double)count.digits;
		survey->tsc_ns += (double)line->ran_ns;
	}
	if (!strcmp(row->event.alias, "duration_time") && !strcmp(line->measure, "ns") &&
	    !count.decimals)
		survey->duration_ns = MAX(survey->duration_ns, count.digits);
	return NULL;
}

bool perf_survey_only_lists(const struct perf_survey *survey, const struct perf_row *row,
			    size_t place)
{
	const char *label = survey->places[place].label;

	return !row->cells[place].counted && row->total > 0 && label[strspn(label, "S0123456789")];
}

bool perf_survey_sums_up(const struct perf_survey *survey, const struct perf_survey *before)
{
	if (survey->time_ns || !before->time_ns || survey->nr_rows != before->nr_rows)
		return false;
	for (size_t r = 0; r < survey->nr_rows; r++) {
		const struct perf_row *sum = &survey->rows[r], *row = &before->rows[r];
		/* perf scales a sum anew, and has rounded each interval's count. */
		long double leeway =
			(sum->scaled ? 0.5 : 1e-6) * sum->total +
			(*row->measure ? 0.01 : 0) * (double)(before->interval * row->nr_cells);

		if (strcmp(sum->name, row->name) != 0 ||
		    (!perf_row_is_timer(row) && fabsl(sum->total - row->total) > leeway))
			return false;
	}
	return true;
}
