// SPDX-License-Identifier: GPL-2.0
#include "output/pivot.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "output/human.h"

/* Figures that agree in these share a row. So a row's method and caveat hold for all its numbers. */
static const enum field keys[] = {
	FIELD_RUN,	   FIELD_TIME,	    FIELD_SECONDS, FIELD_SCOPE,	      FIELD_PROCESS,
	FIELD_PID,	   FIELD_COMPONENT, FIELD_PATH,	   FIELD_PLACE,	      FIELD_SERIES,
	FIELD_VERSUS,	   FIELD_METHOD,    FIELD_TID,	   FIELD_ADDRESS,     FIELD_OFFSET,
	FIELD_INSTRUCTION, FIELD_FUNCTION,  FIELD_SOURCE,  FIELD_OBJECT,      FIELD_MAPPING,
	FIELD_SHARING,	   FIELD_CPUS,	    FIELD_NODES,   FIELD_CAVEAT,      FIELD_HEADLINE,
	FIELD_NODE,	   FIELD_CGROUP,    FIELD_USER,	   FIELD_ADDRESS_END, FIELD_DRAM_BYTES
};

struct draft {
	struct pivot_row row;
	uint64_t end_ns;
	struct value worst;
	GHashTable *columns; /* that it has had a figure for */
};

void pivot_row_clear(struct pivot_row *row)
{
	for (enum field field = 0; field < FIELDS; field++)
		free(row->text[field]);
	free(row->cells);
	*row = (struct pivot_row){ 0 };
}

static void free_draft(void *data)
{
	struct draft *draft = data;

	pivot_row_clear(&draft->row);
	g_hash_table_destroy(draft->columns);
	free(draft);
}

static void check(struct pivot *pivot, bool failed)
{
	if (failed && !pivot->error)
		pivot->error = errno ? errno : EIO;
}

static FILE *open_spool(void)
{
	g_autofree char *path = xasprintf("%s/pfnl-XXXXXX", g_get_tmp_dir());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return NULL;
	unlink(path);
	return fdopen(fd, "w+");
}

struct pivot *pivot_new(const char *name)
{
	struct pivot *pivot = xcalloc(1, sizeof(*pivot));

	pivot->name = name;
	pivot->columns = g_ptr_array_new_with_free_func(free);
	pivot->column_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free);
	pivot->drafts = g_ptr_array_new_with_free_func(free_draft);
	pivot->draft_of_key = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
	pivot->spool = open_spool();
	check(pivot, !pivot->spool);
	return pivot;
}

void pivot_free(struct pivot *pivot)
{
	if (pivot->spool)
		fclose(pivot->spool);
	g_hash_table_destroy(pivot->draft_of_key);
	g_hash_table_destroy(pivot->column_numbers);
	g_ptr_array_unref(pivot->drafts);
	g_ptr_array_unref(pivot->columns);
	free(pivot);
}

/* The suffix tells the ends of a range from the value. */
static size_t column_number(struct pivot *pivot, const struct figure *figure, const char *suffix)
{
	const char *metric = figure_metric_name(figure);
	g_autofree char *label =
		figure->unit ? g_strconcat(metric, suffix, " (", figure->unit, ")", NULL) :
			       g_strconcat(metric, suffix, NULL);
	size_t *number = g_hash_table_lookup(pivot->column_numbers, label);

	if (number)
		return *number;
	number = xcalloc(1, sizeof(*number));
	*number = pivot->columns->len;
	g_ptr_array_add(pivot->columns, label);
	g_hash_table_insert(pivot->column_numbers, g_steal_pointer(&label), number);
	return *number;
}

static struct draft *new_draft(struct pivot *pivot, const struct fields *fields)
{
	struct draft *draft = xcalloc(1, sizeof(*draft));

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		draft->row.text[keys[i]] = g_strdup(fields->text[keys[i]]);
	draft->columns = g_hash_table_new(NULL, NULL);
	g_ptr_array_add(pivot->drafts, draft);
	return draft;
}

/* A figure never hides another: if its cell is taken, it starts a row of the same key. */
static struct draft *draft_of(struct pivot *pivot, const struct fields *fields, size_t column)
{
	g_autoptr(GString) key = g_string_sized_new(128);
	struct draft *draft;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		g_string_append(key, fields->text[keys[i]] ? fields->text[keys[i]] : "");
		g_string_append_c(key, '\n');
	}
	draft = g_hash_table_lookup(pivot->draft_of_key, key->str);
	if (!draft || g_hash_table_contains(draft->columns, pivot->columns->pdata[column])) {
		draft = new_draft(pivot, fields);
		g_hash_table_insert(pivot->draft_of_key, xstrdup(key->str), draft);
	}
	g_hash_table_add(draft->columns, pivot->columns->pdata[column]);
	return draft;
}

static void add_reason(struct pivot_row *row, const char *reason)
{
	char *known = row->text[FIELD_REASON];

	if (known && (strstr(known, reason) || g_str_has_suffix(known, "; and more")))
		return;
	if (!known)
		row->text[FIELD_REASON] = xstrdup(reason);
	else
		row->text[FIELD_REASON] = xasprintf(
			"%s; %s", known, strlen(known) < REASON_MAX ? reason : "and more");
	free(known);
}

/* The number is read back from its text, so that it is exactly that of JSON and CSV. */
static void add_cell(struct pivot_row *row, size_t column, const char *number)
{
	*APPEND(row->cells, row->nr_cells) = (struct pivot_cell){ column, strtod(number, NULL) };
}

void pivot_add(struct pivot *pivot, const struct figure *figure)
{
	size_t column = column_number(pivot, figure, "");
	struct fields fields;
	struct draft *draft;
	struct pivot_row *row;

	fields_of_figure(&fields, figure);
	draft = draft_of(pivot, &fields, column);
	draft->end_ns = figure->end_ns;
	row = &draft->row;
	if (!value_known(figure->value)) {
		add_reason(row, fields.text[FIELD_REASON] ? fields.text[FIELD_REASON] : "");
		return;
	}
	draft->worst = value_from(0, row->nr_cells ? draft->worst : figure->value, figure->value);
	add_cell(row, column, fields.text[FIELD_VALUE]);
	if (figure->value.ranged) {
		add_cell(row, column_number(pivot, figure, " low"), fields.text[FIELD_LOW]);
		add_cell(row, column_number(pivot, figure, " high"), fields.text[FIELD_HIGH]);
	}
}

void pivot_add_finding(struct pivot *pivot, const struct finding *finding)
{
	g_autofree char *text = finding_text(finding), *grounds = finding_grounds(finding);
	struct fields fields;
	struct draft *draft;

	fields_of_figure(&fields, finding->about);
	draft = new_draft(pivot, &fields);
	draft->row.text[FIELD_MODEL] = xstrdup(fields.text[FIELD_MODEL]);
	draft->row.text[FIELD_REASON] = finding_line(text, grounds);
}

static void set_status(struct draft *draft)
{
	struct value worst = draft->row.nr_cells ? draft->worst : value_unavailable("");
	struct fields fields = { 0 };

	fields_of_value(&fields, &worst);
	for (enum field field = FIELD_STATUS; field <= FIELD_BOXES_TOTAL; field++)
		draft->row.text[field] = g_strdup(fields.text[field]);
}

static void spool_row(struct pivot *pivot, const struct pivot_row *row)
{
	for (enum field field = 0; field < FIELDS; field++) {
		const char *text = row->text[field] ? row->text[field] : "";

		fwrite(text, strlen(text) + 1, 1, pivot->spool);
		pivot->has_field[field] |= *text != '\0';
	}
	fwrite(&row->nr_cells, sizeof(row->nr_cells), 1, pivot->spool);
	if (row->nr_cells)
		fwrite(row->cells, sizeof(*row->cells), row->nr_cells, pivot->spool);
	check(pivot, ferror(pivot->spool));
	pivot->nr_rows++;
	pivot->nr_cells += row->nr_cells;
}

static int by_time(const void *a, const void *b)
{
	const struct draft *const *first = a, *const *second = b;

	return ((*first)->end_ns > (*second)->end_ns) - ((*first)->end_ns < (*second)->end_ns);
}

void pivot_end_span(struct pivot *pivot)
{
	/* Core counts close a moment apart from the boxes'. The sort is stable. */
	g_ptr_array_sort(pivot->drafts, by_time);
	for (size_t i = 0; i < pivot->drafts->len && !pivot->error; i++) {
		struct draft *draft = pivot->drafts->pdata[i];

		if (g_hash_table_size(draft->columns))
			set_status(draft);
		spool_row(pivot, &draft->row);
	}
	g_hash_table_remove_all(pivot->draft_of_key);
	g_ptr_array_set_size(pivot->drafts, 0);
}

void pivot_rewind(struct pivot *pivot)
{
	check(pivot, !pivot->spool || fseek(pivot->spool, 0, SEEK_SET));
}

bool pivot_read(struct pivot *pivot, struct pivot_row *row)
{
	pivot_row_clear(row);
	for (enum field field = 0; field < FIELDS && !pivot->error; field++) {
		size_t size = 0;
		ssize_t length = getdelim(&row->text[field], &size, '\0', pivot->spool);

		check(pivot, length < 1);
		if (length <= 1)
			g_clear_pointer(&row->text[field], free);
	}
	check(pivot,
	      pivot->error || !fread(&row->nr_cells, sizeof(row->nr_cells), 1, pivot->spool));
	if (pivot->error)
		return false;
	row->cells = xcalloc(row->nr_cells, sizeof(*row->cells));
	check(pivot,
	      fread(row->cells, sizeof(*row->cells), row->nr_cells, pivot->spool) != row->nr_cells);
	return !pivot->error;
}
