// SPDX-License-Identifier: GPL-2.0
#include "import/scan.h"

#include <glib.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "import/form.h"

struct scan {
	struct perf_scanner *scanner;
	struct perf_about *about;
	perf_visitor *visit;
	void *context;
	bool in_block, ended; /* after a header; after the elapsed time */
	bool paused;
	size_t switched_at; /* the counts before the last switch */
	bool elsewhere; /* the last count was another strand's, and so are its metrics */
	uint64_t time_ns;
	struct perf_line first; /* the run's first count */
	GHashTable *names; /* of the events in its first interval */

	/* A count is held back until its metrics are read: the last one has its share. */
	struct perf_line waiting;
	struct perf_raw *waiting_raw, *raw;
};

static int refuse(const struct scan *scan, const struct perf_raw *raw, const char *why,
		  struct error *err)
{
	return fail(err,
		    "%s:%zu: cannot read line %zu: %s. Correct or remove it:" NOTE_NEXT_LINE
		    "%.160s",
		    scan->scanner->name, raw->number, raw->number, why, raw->text);
}

static int hand_over(struct scan *scan, struct error *err)
{
	struct perf_line *line = &scan->waiting;
	struct perf_number count = { 0 };
	const char *why = NULL;

	if (line->kind != PERF_COUNT)
		return 0;
	if (line->state == PERF_COUNTED)
		why = perf_count_read(&count, line->count, scan->scanner->marks, *line->measure);
	/* A share can round to just above the whole. */
	if (!why && line->share > 1.01)
		why = "its event ran for more than 100% of the time";
	if (!why)
		why = scan->visit(line, count, scan->context);
	line->kind = PERF_FOREIGN;
	return why ? refuse(scan, scan->waiting_raw, why, err) : 0;
}

/* "'./program --flag' (5 runs):", or "process id '412':". */
static void take_header(struct perf_about *about, const char *text)
{
	const char *end = strrchr(text, '\''), *runs = end ? strchr(end, '(') : NULL;

	free(about->target);
	about->target = !end ? NULL :
			*text == '\'' && end > text ?
			       xasprintf("%.*s", (int)(end - text - 1), text + 1) :
			       xasprintf("%.*s", (int)(end - text + 1), text);
	about->repeats = runs ? (unsigned int)strtoul(runs + 1, NULL, 10) : 0;
}

/* perf names no time zone, so the local one is assumed. */
static void take_start(struct perf_about *about, const char *text)
{
	struct tm date = { .tm_isdst = -1 };
	time_t seconds = strptime(text, "%a %b %d %H:%M:%S %Y", &date) ? mktime(&date) : 0;

	about->started_ns = seconds > 0 && seconds < UINT32_MAX ? seconds * 1000000000LL : 0;
}

/* Decides, by where it stands, what a line is that could be perf's or the program's. */
static enum perf_kind kind_here(const struct scan *scan, const struct perf_line *line)
{
	const struct perf_scanner *scanner = scan->scanner;
	bool text = scanner->form == PERF_FORM_TEXT;
	bool loose = text && !scanner->framed;

	if (line->kind == PERF_DAMAGED && line->bare && scanner->bare)
		return PERF_COUNT;
	if (line->kind == PERF_SUSPECT)
		return scan->in_block || (loose && scan->about->nr_counts && !scan->ended) ?
			       PERF_DAMAGED :
			       PERF_FOREIGN;
	if (line->kind == PERF_COUNT && text && !scan->in_block && !line->time_ns &&
	    !(loose && perf_looks_like_event(line->event)))
		return PERF_FOREIGN;
	if (line->kind == PERF_ELAPSED && (scan->ended || !(scan->in_block || loose)))
		return PERF_FOREIGN;
	return line->kind;
}

/* Without its newline, a last line may have lost the end of a name or of a number. */
static bool is_cut(const struct scan *scan, const struct perf_line *line)
{
	if (!scan->raw->unended || !scan->about->nr_counts || line->closed)
		return false;
	if (line->kind != PERF_COUNT)
		return line->kind == PERF_DAMAGED;
	if (scan->scanner->form != PERF_FORM_TEXT && !line->bare)
		return true;
	return line->time_ns ? !g_hash_table_contains(scan->names, line->event) : scan->in_block;
}

static void add_strand(GArray *strands, const struct perf_strand *strand)
{
	for (guint i = 0; i < strands->len; i++)
		if (!memcmp(strand, &g_array_index(strands, struct perf_strand, i),
			    sizeof(*strand)))
			return;
	if (strands->len <= PERF_RUNS_MAX + 1)
		g_array_append_val(strands, *strand);
}

/* Whether a line is another strand's. The cgroups of a rank share all lines but their counts. */
static bool is_elsewhere(struct scan *scan, const struct perf_line *line)
{
	struct perf_scanner *scanner = scan->scanner;
	bool count = line->kind == PERF_COUNT || (line->bare && scanner->bare);
	struct perf_strand strand = { "", "" };

	if (!count)
		return strcmp(scan->raw->rank, scanner->strand.rank) != 0 ||
		       (line->kind == PERF_METRIC && scan->elsewhere);
	g_strlcpy(strand.rank, scan->raw->rank, sizeof(strand.rank));
	g_strlcpy(strand.cgroup, line->cgroup, sizeof(strand.cgroup));
	if (!strcmp(strand.rank, scanner->strand.rank))
		scan->elsewhere = strcmp(strand.cgroup, scanner->strand.cgroup) != 0;
	if (!memcmp(&strand, &scanner->strand, sizeof(strand)))
		return false;
	/* A program's numbered line may look like a rank's count. */
	if (scanner->strands && (line->ran_ns || perf_looks_like_event(line->event)))
		add_strand(scanner->strands, &strand);
	return true;
}

/* One run may count an event twice, but then for the same time. */
static bool counts_anew(const struct perf_line *first, const struct perf_line *line)
{
	return !line->time_ns && first->share == 1 && line->share == 1 && first->ran_ns &&
	       line->ran_ns && !strcmp(first->event, line->event) &&
	       !strcmp(first->pmu, line->pmu) && !strcmp(first->place, line->place) &&
	       fabs((double)first->ran_ns - (double)line->ran_ns) >
		       0.01 * (double)first->ran_ns + 1e7;
}

static bool begins_another_run(const struct scan *scan, const struct perf_line *line)
{
	if (!scan->about->nr_counts)
		return false;
	if (line->kind == PERF_COUNT)
		return scan->ended || line->time_ns < scan->time_ns ||
		       (line->time_ns && !scan->time_ns) ||
		       scan->about->nr_counts == scan->scanner->counts_max ||
		       counts_anew(&scan->first, line);
	return line->kind == PERF_STARTED || line->kind == PERF_HEADER ||
	       (line->kind == PERF_SWITCH && !scan->time_ns);
}

static int take_line(struct scan *scan, const struct perf_line *line, struct error *err)
{
	struct perf_scanner *scanner = scan->scanner;
	struct perf_raw *raw = scan->raw;
	bool switched;

	if (line->kind == PERF_METRIC) {
		if (line->share < 1)
			scan->waiting.share = line->share;
		return 0;
	}
	if (line->kind == PERF_FOREIGN) {
		if (*raw->text && *raw->text != '#' && !*scanner->strand.cgroup &&
		    !scanner->nr_foreign++)
			scanner->first_foreign = raw->number;
		return 0;
	}
	if (hand_over(scan, err))
		return -1;
	switch (line->kind) {
	case PERF_DAMAGED:
		return refuse(scan, raw, line->text, err);
	case PERF_STARTED:
		take_start(scan->about, line->text);
		break;
	case PERF_HEADER:
		take_header(scan->about, line->text);
		scan->in_block = true;
		break;
	case PERF_ELAPSED:
		scan->ended = scan->about->nr_counts;
		scan->about->elapsed_ns = scan->ended ? line->time_ns : 0;
		scan->in_block = false;
		break;
	case PERF_SWITCH:
		scan->about->switched = true;
		scan->paused = line->paused;
		scan->switched_at = scan->about->nr_counts;
		break;
	case PERF_COUNT:
		switched = line->time_ns == scan->time_ns ?
				   scan->waiting.switched :
				   scan->switched_at && scan->switched_at == scan->about->nr_counts;
		if (!scan->about->nr_counts++)
			scan->first = *line;
		if (line->time_ns == scan->first.time_ns &&
		    g_hash_table_size(scan->names) < PERF_ROWS_MAX)
			g_hash_table_add(scan->names, xstrdup(line->event));
		scan->time_ns = line->time_ns;
		scan->waiting = *line;
		scan->waiting.paused = scan->paused;
		scan->waiting.switched = switched;
		scan->raw = scan->waiting_raw;
		scan->waiting_raw = raw;
		break;
	default:
		break;
	}
	return 0;
}

int perf_scan_run(struct perf_scanner *scanner, struct perf_about *about, perf_visitor *visit,
		  void *context, struct error *err)
{
	g_autofree struct perf_raw *raws = xcalloc(2, sizeof(*raws));
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
	struct scan scan = {
		scanner, about, visit, context, .names = names, .raw = raws, .waiting_raw = raws + 1
	};
	struct perf_scanner before = *scanner;
	struct perf_line line;
	int ret = 0;

	*about = (struct perf_about){ 0 };
	if (fseeko(scanner->file, scanner->offset, SEEK_SET))
		ret = fail(err, "cannot read %s: %m", scanner->name);
	for (; !ret && perf_raw_next(scanner, scan.raw); before = *scanner) {
		perf_raw_read(&line, scan.raw, scanner->form);
		if (is_elsewhere(&scan, &line))
			continue;
		line.kind = kind_here(&scan, &line);
		if (is_cut(&scan, &line)) {
			scanner->cut_line = scan.raw->number;
			break;
		}
		if (begins_another_run(&scan, &line)) {
			*scanner = before;
			break;
		}
		ret = take_line(&scan, &line, err);
	}
	if (!ret)
		ret = hand_over(&scan, err);
	if (!ret && ferror(scanner->file))
		ret = fail(err, "cannot read %s: %m", scanner->name);
	return ret;
}
