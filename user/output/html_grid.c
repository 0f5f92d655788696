// SPDX-License-Identifier: GPL-2.0
/* A table, shaded by the size of each number. */
#include <math.h>

#include "base/text.h"
#include "output/html.h"
#include "output/wrap.h"

/* A table with more than the open rows starts folded. One past the other limits is cut. */
enum {
	OPEN_ROWS_MAX = 12,
	LEADING_OPEN_ROWS_MAX = 48,
	ROWS_MAX = 600,
	COLUMNS_MAX = 200
};

/* A longer label, such as a C++ name, wraps, so that its numbers stay in sight. */
enum {
	UNWRAPPED_LABEL_MAX = 40,
	HEADER_WIDTH_MAX = 16, /* a longer word in a header is broken */
	PAPER_WIDTH = 118, /* the letters that fit across A4; a wider table is split */
	GAP = 2
};

/* The columns from first to end, beside the labels. */
struct part {
	FILE *out;
	const struct grid *grid;
	GHashTable *scales; /* of largest(), by unit */
	bool sparse; /* most of it is unavailable, so that is left out */
	size_t first, end;
};

/* The largest number of this unit, if there is another to compare it with. */
static double largest(const struct grid *grid, const char *unit)
{
	double most = 0;
	size_t count = 0;

	for (size_t r = 0; r < grid->nr_rows; r++) {
		for (size_t c = 0; c < grid->rows[r]->nr_cells; c++) {
			const struct grid_cell *cell = grid_cell(grid->rows[r], c);

			if (cell && cell->status != STATUS_UNAVAILABLE && cell->unit == unit) {
				most = fmax(most, fabs(cell->number));
				count++;
			}
		}
	}
	return count > 1 ? most : 0;
}

static bool is_sparse(const struct grid *grid)
{
	long balance = 0;

	for (size_t r = 0; r < grid->nr_rows; r++)
		for (size_t c = 0; c < grid->rows[r]->nr_cells; c++)
			if (grid_cell(grid->rows[r], c))
				balance += grid->rows[r]->cells[c].status == STATUS_UNAVAILABLE ?
						   1 :
						   -1;
	return balance > 0;
}

static bool shows_column(const struct part *part, size_t column)
{
	return part->sparse ? part->grid->columns[column].known : part->grid->columns[column].used;
}

static bool shows_row(const struct part *part, const struct grid_row *row)
{
	for (size_t c = part->first; c < part->end; c++)
		if (grid_cell(row, c) &&
		    !(part->sparse && row->cells[c].status == STATUS_UNAVAILABLE))
			return true;
	return false;
}

/* Elsewhere the note on coverage is of every plain number. */
static bool marks_scaled(const struct grid *grid)
{
	return grid->statuses & BIT(STATUS_MEASURED) && grid->statuses & BIT(STATUS_SCALED);
}

static void put_cell(const struct part *part, const struct grid_cell *cell)
{
	double *scale = g_hash_table_lookup(part->scales, cell->unit);
	FILE *out = part->out;

	if (!scale) {
		scale = g_new(double, 1);
		*scale = largest(part->grid, cell->unit);
		g_hash_table_insert(part->scales, (char *)cell->unit, scale);
	}
	html_printf(out, "<td class=%s", status_name(cell->status));
	if (cell->number > 0.01 * *scale && *scale > 0)
		html_printf(out, " style=\"--heat:%.0f%%\"", 30 * sqrt(cell->number / *scale));
	if (cell->range && cell->reach == 0)
		html_printf(out, " title=\"95%% range: %s\"", cell->range);
	html_printf(out, ">%s%s",
		    cell->status == STATUS_SCALED && marks_scaled(part->grid) ? "†" : "",
		    cell->bare);
	if (cell->reach > 0)
		html_printf(out, " <small>(%s)</small>", cell->range);
	fputs("</td>", out);
}

static void put_row(const struct part *part, const struct grid_row *row)
{
	html_printf(part->out, "<tr><th class=\"%s%s\">",
		    *row->heading || *row->label == ' ' ? "under" : "",
		    strlen(row->label) > UNWRAPPED_LABEL_MAX ? " long" : "");
	html_explained(part->out, "", row->label, "</th>");
	for (size_t c = part->first; c < part->end; c++) {
		if (shows_column(part, c) && grid_cell(row, c))
			put_cell(part, &row->cells[c]);
		else if (shows_column(part, c))
			fputs("<td></td>", part->out);
	}
	fputs("</tr>\n", part->out);
}

static void put_part(const struct part *part)
{
	const struct grid *grid = part->grid;
	const char *heading = NULL;
	size_t nr_columns = 1;

	fputs("<div class=scroll><table class=grid><thead><tr><td></td>", part->out);
	for (size_t c = part->first; c < part->end; c++) {
		if (shows_column(part, c)) {
			html_explained(part->out, "<th>", grid->columns[c].label, "</th>");
			nr_columns++;
		}
	}
	fputs("</tr></thead><tbody>\n", part->out);
	for (size_t r = 0; r < MIN(grid->nr_rows, ROWS_MAX); r++) {
		const struct grid_row *row = grid->rows[r];

		if (!shows_row(part, row))
			continue;
		if (*row->heading && row->heading != heading) {
			html_printf(part->out, "<tr class=heading><th colspan=%zu>", nr_columns);
			html_explained(part->out, "<span>", row->heading, "</span></th></tr>\n");
		}
		heading = row->heading;
		put_row(part, row);
	}
	fputs("</tbody></table></div>\n", part->out);
}

/* In letters. A range stands below its number, and wraps if need be. */
static size_t width_of(const struct part *part, size_t column)
{
	g_autoptr(GPtrArray) words = wrap_words(part->grid->columns[column].label, 1, " -");
	size_t width = 0;

	for (size_t i = 0; i < words->len; i++)
		width = MAX(width, MIN(text_width(words->pdata[i]), HEADER_WIDTH_MAX));
	for (size_t r = 0; r < MIN(part->grid->nr_rows, ROWS_MAX); r++) {
		const struct grid_cell *cell = grid_cell(part->grid->rows[r], column);

		if (cell)
			width = MAX(width, strlen(cell->bare) + (cell->reach > 0));
	}
	return shows_column(part, column) ? GAP + width : 0;
}

static void put_parts(struct part *part)
{
	size_t nr_columns = MIN(part->grid->nr_columns, COLUMNS_MAX), labels = GAP, used = 0;

	for (size_t r = 0; r < part->grid->nr_rows; r++)
		labels = MAX(labels,
			     GAP + MIN(strlen(part->grid->rows[r]->label), UNWRAPPED_LABEL_MAX));
	for (; part->end < nr_columns; part->end++) {
		size_t width = width_of(part, part->end);

		if (used && labels + used + width > PAPER_WIDTH) {
			put_part(part);
			part->first = part->end;
			used = 0;
		}
		used += width;
	}
	put_part(part);
}

static void put_workings(FILE *out, const struct grid *grid)
{
	if (!grid->nr_workings)
		return;
	fputs("<details class=note><summary>Formulas and counts</summary><pre>", out);
	for (size_t i = 0; i < grid->nr_workings; i++)
		html_printf(out, "%s\n", grid->workings[i]);
	fputs("</pre></details>\n", out);
}

void html_grid(FILE *out, const struct grid *grid, bool leading)
{
	g_autoptr(GHashTable) scales = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GPtrArray) notes = grid_notes(grid, false);
	struct part part = { out, grid, scales, .sparse = is_sparse(grid) };
	bool open = grid->nr_rows <= (leading ? LEADING_OPEN_ROWS_MAX : OPEN_ROWS_MAX);

	html_explained(
		out, open ? "<details class=card open><summary>" : "<details class=card><summary>",
		grid->title, "</summary>\n");
	put_parts(&part);
	if (part.sparse)
		fputs("<p class=note>Rows and columns of which nothing is known are left out.</p>\n",
		      out);
	if (marks_scaled(grid))
		html_explained(out, "<p class=note>",
			       "† scaled; a number with neither † nor ~ is measured", "</p>\n");
	if (grid->nr_rows > ROWS_MAX || grid->nr_columns > COLUMNS_MAX)
		html_printf(out,
			    "<p class=note>At most %d rows and %d columns are shown; a CSV file or "
			    "workbook has them all.</p>\n",
			    ROWS_MAX, COLUMNS_MAX);
	for (size_t i = 0; i < notes->len; i++)
		html_explained(out, "<p class=note>", notes->pdata[i], "</p>\n");
	put_workings(out, grid);
	fputs("</details>\n", out);
}
