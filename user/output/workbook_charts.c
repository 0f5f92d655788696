// SPDX-License-Identifier: GPL-2.0
/* The workbook's charts. Each plots a block of its own, since a model's sheet mixes components. */
#include "output/workbook.h"

#define DATA_SHEET "Chart data"

enum {
	CHARTS_IN_ALL_MAX = 200,
	CHART_ROWS = 21,
	CHART_COLUMNS = 12
};

/* The rows that a chart's block takes. */
struct block {
	lxw_row_t header, last;
};

static struct block put_data(struct workbook *book, const struct chart *chart, const char *title)
{
	lxw_worksheet *sheet = book->chart_data;
	lxw_row_t row = book->chart_data_row;
	struct block block = { row + 1, 0 };

	workbook_put_text(book, sheet, row++, 0, title, book->bold);
	workbook_put_text(book, sheet, row, 0, "time (s)", book->header);
	for (size_t c = 0; c < chart->nr_curves; c++)
		workbook_put_text(book, sheet, row, c + 1, chart->curves[c].name, book->header);
	for (size_t s = 0; s < chart->nr_slots; s++) {
		const struct slot *slot = &chart->slots[s];

		/* A row with no numbers breaks the curves at a gap. */
		if (s && slot->start_ns > slot[-1].end_ns)
			worksheet_write_number(sheet, ++row, 0, (double)slot->start_ns / 1e9, NULL);
		worksheet_write_number(sheet, ++row, 0, (double)slot->end_ns / 1e9, NULL);
		for (size_t c = 0; c < chart->nr_curves; c++)
			if (point_known(&chart->curves[c].points[s]))
				worksheet_write_number(sheet, row, c + 1,
						       chart->curves[c].points[s].number, NULL);
	}
	block.last = row;
	book->chart_data_row = row + 2;
	return block;
}

/* Curves over time; or columns, if there is only one span. */
static lxw_chart *draw(struct workbook *book, const struct chart *chart, struct block block)
{
	bool over_time = chart->nr_slots > 1;
	lxw_chart *drawing = workbook_add_chart(
		book->workbook, over_time ? LXW_CHART_SCATTER_STRAIGHT : LXW_CHART_COLUMN);
	lxw_chart_series *series;

	if (!over_time) {
		series = chart_add_series(drawing, NULL, NULL);
		chart_series_set_categories(series, DATA_SHEET, block.header, 1, block.header,
					    chart->nr_curves);
		chart_series_set_values(series, DATA_SHEET, block.last, 1, block.last,
					chart->nr_curves);
		chart_legend_set_position(drawing, LXW_CHART_LEGEND_NONE);
		return drawing;
	}
	for (size_t c = 1; c <= chart->nr_curves; c++) {
		series = chart_add_series(drawing, NULL, NULL);
		chart_series_set_name_range(series, DATA_SHEET, block.header, c);
		chart_series_set_line(series,
				      &(lxw_chart_line){ .color = chart->curves[c - 1].colour });
		chart_series_set_categories(series, DATA_SHEET, block.header + 1, 0, block.last, 0);
		chart_series_set_values(series, DATA_SHEET, block.header + 1, c, block.last, c);
	}
	chart_axis_set_name(drawing->x_axis, "time (s)");
	chart_legend_set_position(drawing, LXW_CHART_LEGEND_BOTTOM);
	return drawing;
}

static bool has_partial_points(const struct chart *chart)
{
	for (size_t c = 0; c < chart->nr_curves; c++)
		for (size_t s = 0; s < chart->nr_slots; s++)
			if (chart->curves[c].points[s].quality == PARTIAL)
				return true;
	return false;
}

static char *title_of(const struct chart *chart, const char *run)
{
	GString *title = g_string_new(NULL);
	char caveats[CAVEATS_TEXT_MAX];

	/* The library takes a title that starts with = for a formula, so the run comes last. */
	g_string_printf(title, "%s, in %.64s", chart->title, run);
	if (chart->stride > 1)
		g_string_append_printf(title, "; means of %u spans", chart->stride);
	if (chart->curves_left_out)
		g_string_append(title, "; the largest only");
	if (has_partial_points(chart))
		g_string_append(title, "; partly unavailable");
	if (caveats_text(chart->caveats, caveats))
		g_string_append_printf(title, "; %s", caveats);
	return g_string_free(title, false);
}

/* False if the sheets could not be made. */
static bool add_sheets(struct workbook *book)
{
	if (!book->charts) {
		book->charts = workbook_add_sheet(book, "Charts");
		book->chart_data = workbook_add_sheet(book, DATA_SHEET);
	}
	return !book->failure;
}

static void insert(struct workbook *book, lxw_chart *drawing, const char *title, const char *axis)
{
	lxw_chart_options size = { .x_scale = 1.55, .y_scale = 1.4 };

	chart_title_set_name(drawing, title);
	chart_title_set_name_font(drawing, &(lxw_chart_font){ .size = 12 });
	chart_axis_set_name(drawing->y_axis, axis);
	workbook_check(book, worksheet_insert_chart_opt(
				     book->charts, 1 + book->nr_charts / 2 * CHART_ROWS,
				     book->nr_charts % 2 * CHART_COLUMNS, drawing, &size));
	book->nr_charts++;
}

static void add_chart(struct workbook *book, const struct chart *chart, const char *run)
{
	g_autofree char *bytes = title_of(chart, run), *title = text_printable(bytes);
	g_autofree char *unit = xasprintf("(%s)", chart->unit), *axis = text_printable(unit);

	insert(book, draw(book, chart, put_data(book, chart, title)), title, axis);
}

/*
 * The library gives all the points of a series one length of error bar, the same both ways. So a
 * bar has a column of its own, with one number in it, and is drawn once for each end of its range.
 */
static void draw_bar(lxw_chart *drawing, struct block block, lxw_col_t column,
		     const struct bar *bar, enum bar_kind kind)
{
	static const lxw_color_t colours[BAR_KINDS] = { 0x6db3ee, 0xab86ee };

	for (int up = 0; up <= bar->ranged; up++) {
		lxw_chart_series *series = chart_add_series(drawing, NULL, NULL);

		chart_series_set_categories(series, DATA_SHEET, block.header + 1, 0, block.last, 0);
		chart_series_set_values(series, DATA_SHEET, block.header + 1, column, block.last,
					column);
		chart_series_set_fill(series,
				      &(lxw_chart_fill){ .color = colours[kind], .none = up });
		if (!bar->ranged)
			continue;
		chart_series_set_error_bars(series->y_error_bars, LXW_CHART_ERROR_BAR_TYPE_FIXED,
					    up ? bar->high - bar->number : bar->number - bar->low);
		chart_series_set_error_bars_direction(series->y_error_bars,
						      up ? LXW_CHART_ERROR_BAR_DIR_PLUS :
							   LXW_CHART_ERROR_BAR_DIR_MINUS);
	}
}

static void add_bars(struct workbook *book, const struct bars *bars)
{
	static const char *const headers[] = { "bar", "low", "high", "slowdown" };
	lxw_chart *drawing = workbook_add_chart(book->workbook, LXW_CHART_COLUMN);
	struct block block = { book->chart_data_row + 1, book->chart_data_row + 1 };
	char caveats[CAVEATS_TEXT_MAX];
	g_autofree char *title = g_strjoin("; ", bars->title, "lines are 95% ranges",
					   caveats_text(bars->caveats, caveats), NULL);
	lxw_worksheet *sheet = book->chart_data;
	lxw_col_t column = ARRAY_SIZE(headers) - 1;
	lxw_row_t row = block.header;

	workbook_put_text(book, sheet, book->chart_data_row, 0, title, book->bold);
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
		workbook_put_text(book, sheet, row, i, headers[i], book->header);
	for (size_t i = 0; i < bars->nr_groups * BAR_KINDS; i++)
		block.last += bars->groups[i / BAR_KINDS].bars[i % BAR_KINDS].known;
	for (size_t i = 0; i < bars->nr_groups * BAR_KINDS; i++) {
		const struct bar_group *group = &bars->groups[i / BAR_KINDS];
		const struct bar *bar = &group->bars[i % BAR_KINDS];
		g_autofree char *name =
			xasprintf("%s, %s", group->name, bar_kind_names[i % BAR_KINDS]);

		if (!bar->known)
			continue;
		workbook_put_text(book, sheet, ++row, 0, name, NULL);
		if (bar->ranged) {
			worksheet_write_number(sheet, row, 1, bar->low, NULL);
			worksheet_write_number(sheet, row, 2, bar->high, NULL);
		}
		worksheet_write_number(sheet, row, column, bar->number, NULL);
		draw_bar(drawing, block, column++, bar, i % BAR_KINDS);
	}
	book->chart_data_row = row + 2;
	chart_set_series_overlap(drawing, 100);
	chart_legend_set_position(drawing, LXW_CHART_LEGEND_NONE);
	chart_axis_set_num_format(drawing->y_axis, "0%");
	insert(book, drawing, title, bars_basis(bars));
}

void workbook_add_charts(struct workbook *book, const char *run, const struct timeline *timeline)
{
	bool left_out = timeline->charts_left_out;

	if (timeline->bars.title && add_sheets(book))
		add_bars(book, &timeline->bars);
	for (size_t i = 0; i < timeline->nr_charts; i++) {
		if (!timeline->charts[i].nr_curves)
			continue;
		if (!add_sheets(book))
			return;
		if (book->nr_charts < CHARTS_IN_ALL_MAX)
			add_chart(book, &timeline->charts[i], run);
		else
			left_out = true;
	}
	if (left_out && book->charts)
		workbook_put_text(
			book, book->charts, 0, 0,
			"Only the first charts are drawn; the other sheets hold every figure.",
			NULL);
}
