// SPDX-License-Identifier: GPL-2.0
#include "output/grid.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "data/origin.h"
#include "output/human.h"

enum {
	ANSWERS_MAX = 5 /* of one topic */
};

/* The section's own printable copy, which can be compared by its address. */
static const char *keep(struct section *section, const char *bytes)
{
	g_autofree char *text = text_printable(bytes ? bytes : "");

	return g_string_chunk_insert_const(section->texts, text);
}

static void add_once(GPtrArray *texts, const char *kept)
{
	if (!g_ptr_array_find(texts, kept, NULL))
		g_ptr_array_add(texts, (char *)kept);
}

struct section *section_of(struct sections *sections, enum model_id model)
{
	for (size_t i = 0; i < sections->nr; i++)
		if (sections->list[i].model == model)
			return &sections->list[i];
	*APPEND(sections->list, sections->nr) = (struct section){ .model = model };
	return &sections->list[sections->nr - 1];
}

/* The figure's section, with its span widened to include the figure's. */
static struct section *section_covering(struct sections *sections, const struct figure *figure)
{
	struct section *section = section_of(sections, figure->model);

	if (!section->texts) {
		section->texts = g_string_chunk_new(4096);
		section->run = keep(section, figure->run->name);
		section->emulated = run_is_emulated(figure->run);
	}
	if (figure->end_ns && (!section->end_ns || figure->start_ns < section->start_ns))
		section->start_ns = figure->start_ns;
	section->end_ns = MAX(section->end_ns, figure->end_ns);
	return section;
}

static size_t column_of(struct grid *grid, const char *kept)
{
	for (size_t i = 0; i < grid->nr_columns; i++)
		if (grid->columns[i].label == kept)
			return i;
	*APPEND(grid->columns, grid->nr_columns) = (struct grid_column){ .label = kept };
	return grid->nr_columns - 1;
}

static struct grid *grid_of(struct section *section, const struct table *table)
{
	const char *title = keep(section, table->title);
	struct grid *grid;

	for (size_t i = 0; i < section->nr_grids; i++)
		if (section->grids[i].title == title)
			return &section->grids[i];
	grid = APPEND(section->grids, section->nr_grids);
	*grid = (struct grid){
		.title = title,
		.last_rows = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
		.meanings = g_hash_table_new(NULL, NULL),
		.methods = g_ptr_array_new(),
		.least_coverage = 1,
	};
	for (const char *const *column = table->columns; column && *column; column++)
		column_of(grid, keep(section, *column));
	return grid;
}

/* A figure never hides another: if its place is taken, it starts a row of the same name. */
static struct grid_row *row_of(struct grid *grid, const char *heading, const char *label,
			       size_t column)
{
	g_autofree char *key = xasprintf("%s\n%s", heading, label);
	struct grid_row *row = g_hash_table_lookup(grid->last_rows, key);

	if (row && !grid_cell(row, column))
		return row;
	row = xcalloc(1, sizeof(*row));
	*row = (struct grid_row){ heading, label, NULL, 0 };
	*APPEND(grid->rows, grid->nr_rows) = row;
	g_hash_table_insert(grid->last_rows, g_steal_pointer(&key), row);
	return row;
}

static void note_reason(struct section *section, struct grid *grid, const struct value *value)
{
	const char *text = keep(section, value->reason);
	size_t i = 0;

	while (i < grid->nr_reasons && grid->reasons[i].text != text)
		i++;
	if (i == grid->nr_reasons)
		*APPEND(grid->reasons, grid->nr_reasons) =
			(struct grid_reason){ text, g_ptr_array_new() };
	if (value->event)
		add_once(grid->reasons[i].events, keep(section, value->event));
}

static void note_status(struct section *section, struct grid *grid, const struct value *value)
{
	grid->caveats |= value->caveats;
	if (value->status == STATUS_MODELLED)
		add_once(grid->methods, keep(section, value->method));
	if (value->coverage < 1) {
		grid->least_coverage = fmin(grid->least_coverage, value->coverage);
		grid->most_coverage = fmax(grid->most_coverage, value->coverage);
	}
	if (value->boxes < value->boxes_total &&
	    (!grid->boxes_total ||
	     value->boxes * grid->boxes_total < grid->boxes * value->boxes_total)) {
		grid->boxes = value->boxes;
		grid->boxes_total = value->boxes_total;
	}
}

/* Scaling gives counts fractions, so they are rounded. A queue's length is a mean, and is not. */
static bool is_count(const struct figure *figure)
{
	static const bool counts[METRICS] = {
		[METRIC_REQUESTS] = true, [METRIC_ATTRIBUTED_REQUESTS] = true,
		[METRIC_ARRIVALS] = true, [METRIC_INGRESS] = true,
		[METRIC_HITS] = true,	  [METRIC_MISSES] = true,
		[METRIC_LOOKUPS] = true,  [METRIC_UPDATES] = true,
	};

	return !g_strcmp0(figure->unit, "events") ||
	       (!g_strcmp0(figure->unit, "requests") && counts[figure->metric]);
}

/* The headline and a study are read for their ranges, unless those are within the last digit. */
static double reach_of(const struct figure *figure)
{
	const struct value *value = &figure->value;
	double width = value->high - value->low;

	if (figure->headline || figure->model == MODEL_COMPARE)
		return width > 0.001 * fabs(value->number) ? INFINITY : 0;
	return human_range_matters(value, figure->unit) ? width : 0;
}

/* To the farther end of the range, rounded up to two digits. */
static const char *margin_of(struct section *section, const struct value *value, const char *unit)
{
	double reach = fmax(value->high - value->number, value->number - value->low);
	double step = reach > 0 ? pow(10, floor(log10(reach)) - 1) : 1;
	char number[HUMAN_MAX];
	g_autofree char *text =
		xasprintf("+-%s", human_round(number, ceil(reach / step - 1e-6) * step, unit));

	return g_string_chunk_insert_const(section->texts, text);
}

static struct grid_cell cell_of(struct section *section, const struct figure *figure)
{
	const struct value *value = &figure->value;
	struct grid_cell cell = { "n/a", "n/a", .number = value_number(*value),
				  .status = value->status, .unit = keep(section, figure->unit) };
	/* A small count must not be rounded to 0. */
	bool whole = is_count(figure) && value->number >= 0.5;
	char number[HUMAN_MAX], range[HUMAN_RANGE_MAX];
	g_autoptr(GString) text = g_string_new(NULL);

	if (!value_known(*value))
		return cell;
	g_string_printf(
		text, "%s%s%s%s", value->caveats ? "!" : "",
		value->boxes < value->boxes_total ? "*" : "",
		value->status == STATUS_MODELLED ? "~" : "",
		human_number(number, whole ? round(value->number) : value->number, figure->unit));
	cell.text = cell.bare = g_string_chunk_insert_const(section->texts, text->str);
	if (!value->ranged)
		return cell;
	cell.range = g_string_chunk_insert_const(section->texts,
						 human_range(range, value, figure->unit));
	cell.margin = margin_of(section, value, figure->unit);
	cell.reach = reach_of(figure);
	g_string_append_printf(text, " (%s)", range);
	cell.text = g_string_chunk_insert_const(section->texts, text->str);
	return cell;
}

static char *line_of(const struct term *term)
{
	const struct origin *o = term->origin;

	if (term->formula && o->a.origin)
		return g_strdup_printf("  %s = %s = %.6g", term->name, term->formula, o->number);
	if (term->formula)
		return g_strdup_printf("  %s = %.6g", term->name, o->number);
	if (o->coverage < 1)
		return g_strdup_printf("  %s = %.0f, of %s; %.0f counted in %.3g%% of the time",
				       term->name, o->number, o->counted_for, o->raw,
				       100 * o->coverage);
	return g_strdup_printf("  %s = %.15g, of %s", term->name, o->number, o->counted_for);
}

/* A step or count is given again only where its name has come to mean something else. */
static void add_term(struct section *section, struct grid *grid, const struct term *term)
{
	g_autofree char *bytes = line_of(term);
	const char *name = keep(section, term->name), *line = keep(section, bytes);

	if (g_hash_table_lookup(grid->meanings, name) != line)
		*APPEND(grid->workings, grid->nr_workings) = line;
	g_hash_table_insert(grid->meanings, (char *)name, (char *)line);
}

/* The figure's formula, then the steps in it, then the counts under them. */
static void add_workings(struct section *section, struct grid *grid, const struct figure *figure,
			 const char *text)
{
	const struct cell *cell = &figure->cell;
	g_autofree char *formula = NULL;
	struct explanation e;

	explanation_init(&e, figure->value.origin);
	formula = xasprintf("%s%s%s, %s: %s = %s", cell->heading ? cell->heading : "",
			    cell->heading ? ", " : "", cell->row + strspn(cell->row, " "),
			    cell->column, text, e.formula);
	*APPEND(grid->workings, grid->nr_workings) = keep(section, formula);
	for (int counts = 0; counts < 2; counts++)
		for (size_t i = 0; i < e.nr_terms; i++)
			if ((e.terms[i].origin->kind == ORIGIN_COUNT) == counts)
				add_term(section, grid, &e.terms[i]);
	explanation_free(&e);
}

void sections_add_figure(struct sections *sections, const struct figure *figure)
{
	const struct cell *cell = &figure->cell;
	struct section *section;
	struct grid_row *row;
	struct grid *grid;
	size_t column;

	if (!cell->table)
		return;
	section = section_covering(sections, figure);
	grid = grid_of(section, cell->table);
	column = column_of(grid, keep(section, cell->column));
	grid->columns[column].used = true;
	grid->nr_crowded_out = MAX(grid->nr_crowded_out, figure->nr_crowded_out);
	row = row_of(grid, keep(section, cell->heading), keep(section, cell->row), column);
	while (row->nr_cells <= column)
		*APPEND(row->cells, row->nr_cells) = (struct grid_cell){ 0 };
	row->cells[column] = cell_of(section, figure);
	grid->columns[column].known |= value_known(figure->value);
	grid->statuses |= BIT(figure->value.status);
	if (value_known(figure->value))
		note_status(section, grid, &figure->value);
	else
		note_reason(section, grid, &figure->value);
	if (figure->value.origin)
		add_workings(section, grid, figure, row->cells[column].bare);
}

static bool comes_before(const struct remark *a, const struct remark *b)
{
	if (a->topic == b->topic)
		return a->cost > b->cost;
	return a->topic && (!b->topic || a->topic < b->topic);
}

/* Takes the list's new last place. Equals stay in the order in which they came. */
static void insert_remark(const struct remark *list, struct remark *at, struct remark remark)
{
	for (; at > list && comes_before(&remark, at - 1); at--)
		*at = at[-1];
	*at = remark;
}

void sections_add_finding(struct sections *sections, const struct finding *finding)
{
	struct section *section = section_covering(sections, finding->about);
	g_autofree char *text = finding_text(finding), *grounds = finding_grounds(finding);
	struct remark *last = APPEND(section->findings, section->nr_findings);
	struct gist gist = finding->gist ? *finding->gist : (struct gist){ 0 };
	struct remark remark = { section->model, keep(section, text), .topic = gist.topic,
				 .cost = gist.cost };
	char caveats[CAVEATS_TEXT_MAX];

	if (gist.value && grounds) {
		remark.grounds = keep(section, grounds);
		if (caveats_text(gist.value->caveats, caveats))
			remark.caveats = keep(section, caveats);
	}
	insert_remark(section->findings, last, remark);
}

static void settle_findings(struct sections *sections, struct section *section, GHashTable *said)
{
	size_t nr_kept = 0, nr_answers[TOPICS] = { 0 };

	for (size_t i = 0; i < section->nr_findings; i++) {
		struct remark remark = section->findings[i], *last;

		if (!g_hash_table_add(said, (char *)remark.text))
			continue;
		if (!remark.topic || nr_answers[remark.topic]++ >= ANSWERS_MAX) {
			section->findings[nr_kept++] = remark;
			continue;
		}
		last = APPEND(sections->answers, sections->nr_answers);
		insert_remark(sections->answers, last, remark);
	}
	section->nr_findings = nr_kept;
}

/* A range does not matter if it is lost beside a larger number of the same row. */
static void settle_ranges(struct grid *grid, const struct grid_row *row)
{
	struct grid_cell *end = row->cells + row->nr_cells;

	for (struct grid_cell *cell = row->cells; cell < end; cell++) {
		for (struct grid_cell *other = row->cells; other < end && cell->reach > 0; other++)
			if (other->unit == cell->unit && other->number > 100 * cell->reach)
				cell->reach = 0;
		grid->has_ranges |= cell->reach > 0;
		grid->needs_ranges |= isinf(cell->reach) != 0;
		grid->hides_ranges |= cell->range && cell->reach == 0;
		if (cell->reach == 0)
			cell->text = cell->bare;
	}
}

void sections_settle(struct sections *sections)
{
	g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);

	for (struct section *s = sections->list; s < sections->list + sections->nr; s++) {
		settle_findings(sections, s, said);
		for (struct grid *grid = s->grids; grid < s->grids + s->nr_grids; grid++)
			for (size_t r = 0; r < grid->nr_rows; r++)
				settle_ranges(grid, grid->rows[r]);
	}
}

static void free_grid(struct grid *grid)
{
	for (size_t i = 0; i < grid->nr_rows; i++) {
		free(grid->rows[i]->cells);
		free(grid->rows[i]);
	}
	for (size_t i = 0; i < grid->nr_reasons; i++)
		g_ptr_array_unref(grid->reasons[i].events);
	g_hash_table_destroy(grid->last_rows);
	g_ptr_array_unref(grid->methods);
	g_hash_table_destroy(grid->meanings);
	free((void *)grid->workings);
	free((void *)grid->rows);
	free(grid->columns);
	free(grid->reasons);
}

void section_clear(struct section *section)
{
	for (size_t i = 0; i < section->nr_grids; i++)
		free_grid(&section->grids[i]);
	free(section->grids);
	free(section->findings);
	if (section->texts)
		g_string_chunk_free(section->texts);
	*section = (struct section){ .model = section->model };
}

void sections_clear(struct sections *sections)
{
	for (size_t i = 0; i < sections->nr; i++)
		section_clear(&sections->list[i]);
	free(sections->list);
	free(sections->answers);
	*sections = (struct sections){ 0 };
}

const struct grid_cell *grid_cell(const struct grid_row *row, size_t column)
{
	return column < row->nr_cells && row->cells[column].text ? &row->cells[column] : NULL;
}

static char *reason_note(const struct grid_reason *reason)
{
	const GPtrArray *events = reason->events;

	if (!events->len)
		return xasprintf("n/a: %s", reason->text);
	if (events->len == 1)
		return xasprintf("n/a: %s %s", (char *)events->pdata[0], reason->text);
	return xasprintf("n/a: %s (like %u more) %s", (char *)events->pdata[0], events->len - 1,
			 reason->text);
}

static char *coverage_note(const struct grid *grid)
{
	char least[HUMAN_MAX], most[HUMAN_MAX];

	human_number(least, grid->least_coverage, "fraction");
	human_number(most, grid->most_coverage, "fraction");
	if (!strcmp(least, most))
		return xasprintf("scaled from counts taken %s of the time", least);
	return xasprintf("scaled from counts taken %s to %s of the time", least, most);
}

GPtrArray *grid_notes(const struct grid *grid, bool margins)
{
	GPtrArray *notes = g_ptr_array_new_with_free_func(free);
	char caveats[CAVEATS_TEXT_MAX];

	if (grid->nr_crowded_out)
		g_ptr_array_add(notes,
				xasprintf("busy processes left out: %zu; --format csv lists more",
					  grid->nr_crowded_out));
	if (grid->least_coverage < 1)
		g_ptr_array_add(notes, coverage_note(grid));
	if (grid->has_ranges)
		g_ptr_array_add(notes, xasprintf("%s the 95%% range%s",
						 margins ? "+- under a number: the reach of" :
							   "in brackets:",
						 grid->hides_ranges ? ", where it is wide" : ""));
	if (grid->methods->len) {
		GString *text = g_string_new("~ modelled");

		for (size_t i = 0; i < grid->methods->len; i++)
			g_string_append_printf(text, "%s%s", i ? "; " : ": ",
					       (char *)grid->methods->pdata[i]);
		g_ptr_array_add(notes, g_string_free(text, false));
	}
	if (caveats_text(grid->caveats, caveats))
		g_ptr_array_add(notes, xasprintf("! caveat: %s", caveats));
	if (grid->boxes_total)
		g_ptr_array_add(notes,
				xasprintf("* only some boxes were counted: as few as %u of %u",
					  grid->boxes, grid->boxes_total));
	for (size_t i = 0; i < grid->nr_reasons; i++)
		g_ptr_array_add(notes, reason_note(&grid->reasons[i]));
	return notes;
}
