// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "cmd/commands.h"
#include "cmd/offline.h"

/* About as many steps as a chart has room to show. */
enum {
	SPANS_MAX = 300
};

static bool is_reported(const struct model *model)
{
	static const char *const names[] = { "build", "esti", "analy", "tiering", "mater", NULL };

	return model->view || g_strv_contains(names, model_name(model->id));
}

static int run_report(const struct options *options, struct error *err)
{
	const struct model *series[MODELS_MAX + 1] = { 0 }, *totals[MODELS_MAX + 1] = { 0 };
	const char *format = options->format ?: "html";
	struct offline_job job = { series, totals, .spans_max = SPANS_MAX, .format = format };
	bool has_charts = !strcasecmp(format, "html") || !strcasecmp(format, "svg");
	size_t nr_series = 0, nr_totals = 0;

	if (!has_charts && strcasecmp(format, "table") != 0)
		return fail_usage(
			err,
			"a report is html, svg or a table; for %s, use pfnl build or pfnl export",
			format);
	if (!options->format && options->file && strchr(basename(options->file), '.') &&
	    !g_regex_match_simple("\\.html?$", options->file, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return fail_usage(
			err,
			"a report is HTML, which '%s' is no name for; end it in .html, "
			"and print it from a browser for a PDF; --format svg gives its charts",
			options->file);
	for (size_t i = 0; model_at(i); i++) {
		if (!is_reported(model_at(i)))
			continue;
		if (has_charts && model_suits_series(model_at(i)))
			series[nr_series++] = model_at(i);
		if (model_at(i)->analyse || !has_charts)
			totals[nr_totals++] = model_at(i);
	}
	return offline_run(options, &job, err);
}

const struct command command_report = {
	.name = "report",
	.summary = "Write one page with a run's findings, path map and charts",
	.arguments = "[RUN]...",
	.options = OFFLINE_OPTIONS
	" series explain option placement latency-ratio top cutoff coalesce",
	.example = "pfnl report --app gups --file gups.html",
	.run = run_report,
};
