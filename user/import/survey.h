/* SPDX-License-Identifier: GPL-2.0 */
/* Which events a run of perf's has, and where: a table with a cell for each pair. */
#ifndef PFNL_IMPORT_SURVEY_H
#define PFNL_IMPORT_SURVEY_H

#include "import/event.h"
#include "import/timing.h"

enum {
	PERF_PLACES_MAX = 4096,
	PERF_CELLS_MAX = 1 << 19
};

struct perf_place {
	char label[TASK_NAME_MAX];
	bool reads_boxes; /* perf read some box from this CPU or node */
	int socket;
};

struct perf_cell {
	uint64_t interval; /* the last in which it had a line, from 1; 0 if it has none */
	bool counted; /* in some interval */
};

/* An event, or a repetition of one within an interval. */
struct perf_row {
	char name[EVENT_NAME_MAX]; /* a repetition's ends in #2, #3... */
	char measure[PERF_MEASURE_MAX];
	struct perf_event event;
	unsigned int decimals;
	long double total;
	double spread; /* the widest of its lines' */
	bool counted, scaled; /* some line of it */
	struct perf_cell *cells; /* for the first nr_cells places */
	size_t nr_cells;
	size_t repetition; /* the row of the event's next repetition, or 0 */
	int index, alias_index; /* in the layout; the second may be NO_EVENT */
};

struct perf_survey {
	struct perf_about about;
	const struct perf_hints *hints;
	struct perf_row *rows;
	struct perf_place *places;
	size_t nr_rows, nr_places;
	GHashTable *row_by_name, *place_by_label; /* give pointers to indices */
	uint64_t interval, start_ns, time_ns; /* the current one, its start and its end */
	uint64_t duration_ns; /* as the event duration_time gives it */
	double tsc_ticks, tsc_ns; /* of the event msr/tsc/ */
	struct perf_timing timing;
	bool rounded; /* some count may be */
};

#define for_each_row(each, survey)                                                              \
	for (struct perf_row *each = (survey)->rows; each < (survey)->rows + (survey)->nr_rows; \
	     each++)

/* perf itself makes up duration_time and its like, even while the counters are off. */
static inline bool perf_row_is_timer(const struct perf_row *row)
{
	return g_str_has_suffix(row->event.alias, "_time");
}

void perf_survey_init(struct perf_survey *survey, const struct perf_hints *hints);
void perf_survey_free(struct perf_survey *survey);

/* A perf_visitor, whose context is the survey. */
const char *perf_survey_add(const struct perf_line *line, struct perf_number count, void *context);

/* One core reads each box, but perf lists the other cores too, as not counted. */
bool perf_survey_only_lists(const struct perf_survey *survey, const struct perf_row *row,
			    size_t place);

/* Whether a run is only the sum that --summary prints after another's intervals. */
bool perf_survey_sums_up(const struct perf_survey *survey, const struct perf_survey *before);

/* Finds a line's row and place, adding any that is new. Gives NULL, or the limit that it passes. */
const char *perf_survey_locate(struct perf_survey *survey, const struct perf_line *line,
			       size_t *row, size_t *place);

#endif
