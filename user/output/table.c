// SPDX-License-Identifier: GPL-2.0
/* Tables for a terminal, a span at a time. */
#include <unistd.h>

#include "base/text.h"
#include "output/grid.h"
#include "output/human.h"
#include "output/wrap.h"
#include "output/writer.h"

enum {
	PAGE_WIDTH = 100,
	LABEL_WIDTH_MAX = 64, /* a wider label has a line of its own */
	CROWDED_LABEL_WIDTH_MAX = 40, /* likewise, where that may save splitting the table */
	HEADER_WIDTH_MAX = 24,
	INDENT = 2,
	GAP = 2
};

#define CELL_MARKS "!*~"

#define BOLD "1"
#define FAINT "2"
#define YELLOW "33"
#define CYAN "36"

struct page {
	FILE *out;
	bool colour, written;
	struct sections sections;
};

struct column {
	size_t index; /* in the grid */
	size_t width; /* with the gap before it */
	GPtrArray *header; /* its lines */
};

static void put(const struct page *page, const char *style, const char *text)
{
	if (page->colour && style)
		fprintf(page->out, "\033[%sm%s\033[0m", style, text);
	else
		fputs(text, page->out);
}

static void pad(const struct page *page, size_t width, const char *text)
{
	fprintf(page->out, "%*s", (int)(width - MIN(width, text_width(text))), "");
}

static void put_paragraph(const struct page *page, const char *style, const char *first,
			  const char *others, const char *text)
{
	g_autoptr(GPtrArray) lines = wrap_text(text, PAGE_WIDTH - strlen(others));

	for (size_t i = 0; i < lines->len; i++) {
		fputs(i ? others : first, page->out);
		put(page, style, lines->pdata[i]);
		fputc('\n', page->out);
	}
}

static void measure_column(struct column *column, const struct grid *grid, size_t header_width,
			   bool terse)
{
	size_t width = 0;

	for (size_t i = 0; i < grid->nr_rows; i++) {
		const struct grid_cell *cell = grid_cell(grid->rows[i], column->index);

		/* A cell's first mark may use the gap before the column. */
		if (cell)
			width = MAX(width, text_width(terse ? cell->bare : cell->text) -
						   !!strchr(CELL_MARKS, *cell->text));
		if (cell && terse && cell->reach > 0)
			width = MAX(width, text_width(cell->margin) - 1);
	}
	if (column->header)
		g_ptr_array_unref(column->header);
	column->header =
		wrap_words(grid->columns[column->index].label, MAX(width, header_width), " -_");
	for (size_t i = 0; i < column->header->len; i++)
		width = MAX(width, text_width(column->header->pdata[i]));
	column->width = GAP + width;
}

static size_t indent_of(const struct grid_row *row)
{
	return *row->heading ? INDENT : 0;
}

static size_t measure_labels(const struct grid *grid, size_t most)
{
	size_t width = 0;

	for (size_t i = 0; i < grid->nr_rows; i++) {
		size_t needed = indent_of(grid->rows[i]) + text_width(grid->rows[i]->label);

		if (needed <= most)
			width = MAX(width, needed);
	}
	return width;
}

/* Some of a table's columns, beside its labels. */
struct part {
	const struct grid *grid;
	size_t label_width;
	struct column *columns;
	size_t nr_columns;
	bool terse; /* ranges are margins, on lines of their own */
};

static size_t part_width(const struct part *part)
{
	size_t width = part->label_width;

	for (size_t i = 0; i < part->nr_columns; i++)
		width += part->columns[i].width;
	return width;
}

/* Wraps the headers no more than it takes to fit the page. */
static void measure_columns(struct part *whole)
{
	for (size_t width = HEADER_WIDTH_MAX; width; width--) {
		for (size_t i = 0; i < whole->nr_columns; i++)
			measure_column(&whole->columns[i], whole->grid, width, whole->terse);
		if (part_width(whole) <= PAGE_WIDTH)
			return;
	}
	/* It will be split anyway. */
	for (size_t i = 0; i < whole->nr_columns; i++)
		measure_column(&whole->columns[i], whole->grid, HEADER_WIDTH_MAX / 2, whole->terse);
}

static void put_header(const struct page *page, const struct part *part)
{
	g_autoptr(GString) rule = g_string_new(NULL);
	size_t height = 0;

	for (size_t i = 0; i < part->nr_columns; i++)
		height = MAX(height, part->columns[i].header->len);
	for (size_t above = height; above; above--) {
		size_t room = part->label_width;

		for (size_t i = 0; i < part->nr_columns; i++) {
			const GPtrArray *lines = part->columns[i].header;

			room += part->columns[i].width;
			if (lines->len < above)
				continue;
			pad(page, room, lines->pdata[lines->len - above]);
			put(page, NULL, lines->pdata[lines->len - above]);
			room = 0;
		}
		fputc('\n', page->out);
	}
	for (size_t i = part_width(part); i; i--)
		g_string_append(rule, page->colour ? "─" : "-");
	put(page, FAINT, rule->str);
	fputc('\n', page->out);
}

static const char *cell_style(const struct grid_cell *cell)
{
	if (!cell || cell->status == STATUS_UNAVAILABLE)
		return FAINT;
	return strchr(CELL_MARKS, *cell->text) ? YELLOW : NULL;
}

static void put_row(const struct page *page, const struct part *part, const struct grid_row *row)
{
	size_t used = indent_of(row) + text_width(row->label);

	if (used > part->label_width) {
		put_paragraph(page, NULL, indent_of(row) ? "  " : "", "      ", row->label);
		used = 0;
	} else {
		fprintf(page->out, "%*s%s", (int)indent_of(row), "", row->label);
	}
	pad(page, part->label_width - used, "");
	for (size_t i = 0; i < part->nr_columns; i++) {
		const struct grid_cell *cell = grid_cell(row, part->columns[i].index);
		const char *text = "-";

		if (cell)
			text = part->terse ? cell->bare : cell->text;
		pad(page, part->columns[i].width, text);
		put(page, cell_style(cell), text);
	}
	fputc('\n', page->out);
}

static void put_margins(const struct page *page, const struct part *part,
			const struct grid_row *row)
{
	size_t room = part->label_width;
	bool any = false;

	for (size_t i = 0; i < part->nr_columns; i++) {
		const struct grid_cell *cell = grid_cell(row, part->columns[i].index);

		room += part->columns[i].width;
		if (!cell || cell->reach == 0)
			continue;
		pad(page, room, cell->margin);
		put(page, FAINT, cell->margin);
		room = 0;
		any = true;
	}
	if (any)
		fputc('\n', page->out);
}

static bool row_in_part(const struct grid_row *row, const struct part *part)
{
	for (size_t i = 0; i < part->nr_columns; i++)
		if (grid_cell(row, part->columns[i].index))
			return true;
	return false;
}

static void put_part(const struct page *page, const struct part *part)
{
	const char *heading = "";

	put_header(page, part);
	for (size_t i = 0; i < part->grid->nr_rows; i++) {
		const struct grid_row *row = part->grid->rows[i];

		if (!row_in_part(row, part))
			continue;
		if (*row->heading && strcmp(row->heading, heading) != 0)
			put_paragraph(page, CYAN, "", "", row->heading);
		heading = row->heading;
		put_row(page, part, row);
		if (part->terse)
			put_margins(page, part, row);
	}
}

/* As many columns at a time as fit the page. */
static void put_parts(const struct page *page, const struct part *whole)
{
	for (size_t done = 0; done < whole->nr_columns;) {
		struct part part = *whole;

		part.columns += done;
		part.nr_columns -= done;
		while (part.nr_columns > 1 && part_width(&part) > PAGE_WIDTH)
			part.nr_columns--;
		if (done)
			fputc('\n', page->out);
		put_part(page, &part);
		done += part.nr_columns;
	}
}

static void put_grid(const struct page *page, const struct grid *grid)
{
	g_autofree struct column *columns = xcalloc(grid->nr_columns, sizeof(*columns));
	struct part whole = { grid, measure_labels(grid, LABEL_WIDTH_MAX), .columns = columns };
	g_autoptr(GPtrArray) notes = NULL;

	for (size_t i = 0; i < grid->nr_columns; i++)
		if (grid->columns[i].used)
			whole.columns[whole.nr_columns++].index = i;
	measure_columns(&whole);
	if (part_width(&whole) > PAGE_WIDTH && grid->has_ranges && !grid->needs_ranges) {
		whole.terse = true;
		measure_columns(&whole);
	}
	if (part_width(&whole) > PAGE_WIDTH) {
		whole.label_width = measure_labels(grid, CROWDED_LABEL_WIDTH_MAX);
		measure_columns(&whole);
	}
	fputc('\n', page->out);
	put_paragraph(page, BOLD, "", "", grid->title);
	put_parts(page, &whole);
	notes = grid_notes(grid, whole.terse);
	for (size_t i = 0; i < notes->len; i++)
		put_paragraph(page, FAINT, "  ", "    ", notes->pdata[i]);
	for (size_t i = 0; i < grid->nr_workings; i++)
		put_paragraph(page, NULL, "  ", "        ", grid->workings[i]);
	for (size_t i = 0; i < whole.nr_columns; i++)
		g_ptr_array_unref(whole.columns[i].header);
}

static void put_findings(const struct page *page, const struct remark *remarks, size_t nr)
{
	if (nr)
		fputc('\n', page->out);
	for (const struct remark *remark = remarks; remark < remarks + nr; remark++) {
		g_autofree char *text = finding_line(remark->text, remark->grounds);

		put_paragraph(page, BOLD, "> ", "  ", text);
	}
}

static void put_heading(struct page *page, const struct section *section, const char *name)
{
	char span[HUMAN_MAX];
	g_autofree char *lead = xasprintf("== %s: %s, %s%s ==", section->run, name,
					  human_span(span, section->start_ns, section->end_ns),
					  section->emulated ? " (emulated)" : "");

	if (page->written)
		fputc('\n', page->out);
	page->written = true;
	put_paragraph(page, BOLD ";" CYAN, "", "   ", lead);
}

/* The answers come before the tables. If there are none, the main finding does. */
static void put_section(struct page *page, const struct section *section, bool alone)
{
	const struct sections *sections = &page->sections;
	size_t nr_ahead = !sections->nr_answers && section->nr_findings;

	if (!alone && !section->nr_grids && !section->nr_findings)
		return;
	put_heading(page, section, model_name(section->model));
	if (alone)
		put_findings(page, sections->answers, sections->nr_answers);
	put_findings(page, section->findings, nr_ahead);
	for (size_t i = 0; i < section->nr_grids; i++)
		put_grid(page, &section->grids[i]);
	if (section->nr_findings)
		put_findings(page, section->findings + nr_ahead, section->nr_findings - nr_ahead);
}

static void *start(FILE *out, const char *path)
{
	struct page *page = xcalloc(1, sizeof(*page));
	const char *no_colour = getenv("NO_COLOR");

	page->out = out;
	page->colour = isatty(path ? fileno(out) : STDOUT_FILENO) && !(no_colour && *no_colour) &&
		       g_strcmp0(getenv("TERM"), "dumb") != 0;
	return page;
}

static void end_span(void *state)
{
	struct page *page = state;
	struct sections *sections = &page->sections;

	sections_settle(sections);
	if (sections->nr > 1 && sections->nr_answers) {
		put_heading(page, section_of(sections, sections->answers->model), "in short");
		put_findings(page, sections->answers, sections->nr_answers);
	}
	for (size_t i = 0; i < sections->nr; i++)
		put_section(page, &sections->list[i], sections->nr == 1);
	sections_clear(sections);
}

static void take_figure(void *state, const struct figure *figure)
{
	sections_add_figure(&((struct page *)state)->sections, figure);
}

static void take_finding(void *state, const struct finding *finding)
{
	sections_add_finding(&((struct page *)state)->sections, finding);
}

const struct writer writer_table = {
	.name = "table",
	.endings = { "txt" },
	.start = start,
	.figure = take_figure,
	.finding = take_finding,
	.end_span = end_span,
};
