// SPDX-License-Identifier: GPL-2.0
#include "cmd/excerpt.h"

#include <glib.h>
#include <math.h>

#include "base/clock.h"
#include "base/moment.h"
#include "base/suggest.h"

#define MARK_PREFIX "mark:"
#define DAY_NS (24 * 3600 * NS_PER_SECOND)

/* One end of an excerpt, on its way from text to a time. */
struct end {
	const char *option, *text;
	uint64_t after_ns; /* the other end, if that is known */
	struct occasion occasion;
	uint64_t *time_ns;
};

/* If several marks have this text, gives the first that follows after_ns, or else the last. */
static const struct mark *find_mark(const struct run *run, const char *text, uint64_t after_ns)
{
	const struct mark *found = NULL;

	for (size_t i = 0; i < run->nr_marks && !(found && found->time_ns > after_ns); i++)
		if (!strcmp(run->marks[i].text, text))
			found = &run->marks[i];
	return found;
}

static int no_such_mark(const struct run *run, const char *option, const char *text,
			struct error *err)
{
	struct suggestion suggestion = { .typed = text };

	for (size_t i = 0; i < run->nr_marks; i++)
		suggestion_offer(&suggestion, "", run->marks[i].text);
	return fail_usage(
		err,
		"--%s takes seconds, such as 90 or 2h, a time such as 14:30 or '2026-03-31 14:30', or a mark, and run %s has no mark '%s'%s; 'pfnl list RUN' shows its marks",
		option, run->name, text, suggestion.hint);
}

/* Gives 1, 0 if the text is no time of day or date, or -1. */
static int resolve_clock(const struct run *run, const struct end *end, struct error *err)
{
	int64_t ns;
	int ret = moment_parse(end->text, &end->occasion, &ns, err);

	if (ret && !run->started_ns)
		return fail_usage(
			err, "run %s does not say when it began; give --%s the seconds since then",
			run->name, end->option);
	if (ret && run_fact(run, FACT_OFF_THE_CLOCK))
		return fail_usage(
			err,
			"run %s does not follow the clock, as %s of pauses are cut out of it; give --%s in seconds",
			run->name, run_fact(run, FACT_OFF_THE_CLOCK), end->option);
	if (ret < 0)
		return fail_usage(err, "--%s %s %s", end->option, end->text, err->text);
	if (ret)
		*end->time_ns = ns > run->started_ns ? (uint64_t)ns - (uint64_t)run->started_ns : 0;
	return ret;
}

static int resolve(struct excerpt *excerpt, const struct run *run, const struct end *end,
		   struct error *err)
{
	const char *option = end->option, *text = end->text;
	bool only_mark = g_str_has_prefix(text, MARK_PREFIX) && !find_mark(run, text, 0);
	const char *label = only_mark ? text + strlen(MARK_PREFIX) : text;
	const struct mark *mark = find_mark(run, label, end->after_ns);
	double ns;

	if (only_mark || !seconds_parse(text, &ns) || !isfinite(ns)) {
		int ret = mark ? 0 : resolve_clock(run, end, err);

		excerpt->by_clock |= ret > 0;
		if (mark)
			*end->time_ns = mark->time_ns;
		return mark || ret ? MIN(ret, 0) : no_such_mark(run, option, label, err);
	}
	if (mark)
		return fail_usage(err,
				  "--%s %s could be a time or a mark; write " MARK_PREFIX
				  "%s for the mark, or spell the time otherwise",
				  option, text, text);
	if (!(ns >= 0 && ns < (double)INT64_MAX))
		return fail_usage(
			err,
			"--%s %s is out of range; give the time since the run began, or use --last",
			option, text);
	*end->time_ns = (uint64_t)ns;
	return 0;
}

int excerpt_resolve(struct excerpt *excerpt, const struct options *options, const struct run *run,
		    uint64_t end_ns, struct error *err)
{
	struct occasion whole = { run->started_ns, (int64_t)((uint64_t)run->started_ns + end_ns),
				  .now_ns = options->typed_ns };
	struct end from = { "from", options->from, 0, whole, &excerpt->from_ns };
	struct end to = { "to", options->to, 0, whole, &excerpt->to_ns };

	*excerpt = (struct excerpt){ 0, .to_ns = UINT64_MAX };
	if (options->last_ns && from.text)
		return fail_usage(err, "--last and --from both say where to start; give one");
	if (options->last_ns && !end_ns && !options->follow)
		return fail(err, "run %s has no known end for --last; see 'pfnl list RUN'",
			    run->name);
	if (from.text && resolve(excerpt, run, &from, err))
		return -1;
	to.after_ns = excerpt->from_ns;
	to.occasion.ending = true;
	to.occasion.earliest = from.text;
	to.occasion.first_ns = (int64_t)((uint64_t)run->started_ns + MIN(to.after_ns, end_ns));
	if (options->follow)
		to.occasion.last_ns = options->typed_ns + (int64_t)DAY_NS;
	if (to.text && resolve(excerpt, run, &to, err))
		return -1;
	end_ns = MIN(end_ns, excerpt->to_ns);
	if (options->last_ns)
		excerpt->from_ns = end_ns - MIN(end_ns, options->last_ns);
	/* Where both lie before the run, the reader says when the run was. */
	if (excerpt->to_ns > excerpt->from_ns || (excerpt->by_clock && !excerpt->from_ns))
		return 0;
	if (excerpt->by_clock)
		return fail_usage(err, "--to %s must come after --from %s", to.text, from.text);
	return fail_usage(err, "--to (%.3f s) must come after --from (%.3f s)",
			  (double)excerpt->to_ns / 1e9, (double)excerpt->from_ns / 1e9);
}
