// SPDX-License-Identifier: GPL-2.0
/* The report. Charts are of every span; findings, maps and tables are of each model's last. */
#include "output/html.h"

#include "base/text.h"
#include "output/picture/gallery.h"
#include "output/human.h"
#include "output/writer.h"

enum {
	FINDINGS_MAX = 200,
	MARKS_LISTED = 500
};

extern const char report_style[], report_script[];
__asm__(".pushsection .rodata\n"
	"report_style: .incbin \"user/output/report.css\"\n"
	".byte 0\n"
	"report_script: .incbin \"user/output/report.js\"\n"
	".byte 0\n"
	".popsection");

/* In the page's order. Any other model follows them, under its own name. */
static const struct chapter {
	enum model_id model;
	const char *title;
} chapters[] = {
	{ MODEL_FAILURE, "The command failed" },  { MODEL_DAMAGE, "Damage" },
	{ MODEL_BUILD, "Paths and traffic" },	  { MODEL_ESTI, "Latency and stalls" },
	{ MODEL_ANALY, "Queues and contention" }, { MODEL_ADVISE, "What to move to DRAM" },
	{ MODEL_TIERING, "Page placement" },	  { MODEL_MATER, "Phases and trends" },
	{ MODEL_LATENCY, "Sampled loads" },	  { MODEL_C2C, "Contended cache lines" },
	{ MODEL_BOUND, "On-core or off-core" },	  { MODEL_DDIO, "I/O by LLC slice" },
	{ MODEL_DIR, "Directory coherence" },	  { MODEL_COUNTER, "Raw counts" },
	{ MODEL_COMPARE, "Comparison" },
};

static const char *const questions[TOPICS] = {
	[TOPIC_DOUBT] = "Read this first",
	[TOPIC_COST] = "How much does it cost, and whom?",
	[TOPIC_DISTURBANCE] = "Was anyone disturbed?",
	[TOPIC_ADVICE] = "What to try",
};

struct report {
	FILE *out;
	unsigned int nr_runs;

	struct gallery gallery;
	struct sections sections; /* of each model's latest span; empty if it had no tables */

	/* Only while a run is written. */
	const struct about *about;
	const struct timeline *timeline;
	GPtrArray *pictures;
};

static size_t rank_of(enum model_id model)
{
	size_t rank = 0;

	while (rank < ARRAY_SIZE(chapters) && chapters[rank].model != model)
		rank++;
	return rank;
}

static int by_rank(const void *a, const void *b)
{
	enum model_id first = ((const struct section *)a)->model;
	enum model_id second = ((const struct section *)b)->model;
	int order = (int)rank_of(first) - (int)rank_of(second);

	return order ? order : strcmp(model_name(first), model_name(second));
}

static const char *title_of(enum model_id model)
{
	size_t rank = rank_of(model);

	return rank < ARRAY_SIZE(chapters) ? chapters[rank].title : model_name(model);
}

/* False if the model ran on many spans, so that its section is only of the last. */
static bool covers_run(const struct report *report, const struct section *section)
{
	return !timeline_has_before(report->timeline, section->model, section->start_ns);
}

static bool has_numbers(const struct grid *grid)
{
	return grid->statuses != BIT(STATUS_UNAVAILABLE);
}

/* A model of which the run has nothing gets no section, but only some lines at the end. */
static bool has_content(const struct report *report, const struct section *section)
{
	for (size_t i = 0; i < section->nr_grids; i++)
		if (has_numbers(&section->grids[i]))
			return true;
	for (size_t i = 0; i < report->pictures->len; i++)
		if (((struct svg *)report->pictures->pdata[i])->model == section->model)
			return true;
	return false;
}

static void put_header(const struct report *report)
{
	const struct backdrop *backdrop = &report->gallery.backdrop;
	char span[HUMAN_MAX];

	html_printf(report->out, "<header><p class=brand>pfnl report</p><h1>%s</h1><p>",
		    report->about->name);
	if (report->about->application)
		html_printf(report->out, "<code>%s</code>", report->about->application);
	else
		fputs("The whole machine", report->out);
	html_printf(report->out, ", %s</p>",
		    human_span(span, backdrop->start_ns, backdrop->end_ns));
	if (report->about->emulated)
		fputs("<p class=warning>" EMULATED_NOTE "</p>", report->out);
	fputs("</header>\n", report->out);
}

static void put_contents(const struct report *report)
{
	fputs("<nav>", report->out);
	for (size_t i = 0; i < report->sections.nr; i++)
		if (has_content(report, &report->sections.list[i]))
			html_printf(report->out, "<a href=\"#%s-%u\">%s</a>",
				    model_name(report->sections.list[i].model), report->nr_runs,
				    title_of(report->sections.list[i].model));
	html_printf(report->out,
		    "<a href=\"#run-%u\">The run</a><a href=\"#terms\">Terms</a></nav>\n",
		    report->nr_runs);
}

/* Leaves its item of the list open. */
static void put_finding(const struct report *report, const struct remark *remark)
{
	html_explained(report->out, "<li><span>", remark->text, "</span>");
	if (remark->caveats)
		html_printf(report->out, " <small title=\"Caveat: %s.\">", remark->caveats);
	if (remark->grounds)
		html_explained(report->out, remark->caveats ? "" : " <small>", remark->grounds,
			       "</small>");
}

static void put_answers(struct report *report)
{
	const struct remark *first = report->sections.answers,
			    *end = first + report->sections.nr_answers;
	char span[HUMAN_MAX];

	fputs("<section class=\"card answers\"><h2>Findings</h2>\n", report->out);
	for (const struct remark *answer = first; answer < end; answer++) {
		const struct section *section = section_of(&report->sections, answer->model);

		if (answer == first || answer->topic != answer[-1].topic)
			html_printf(report->out, "<h3%s>%s</h3><ul class=findings>\n",
				    answer->topic == TOPIC_DOUBT ? " class=doubt" : "",
				    questions[answer->topic]);
		put_finding(report, answer);
		if (!covers_run(report, section))
			html_printf(report->out, " (%s)",
				    human_span(span, section->start_ns, section->end_ns));
		html_printf(report->out, " <a href=\"#%s-%u\">%s</a></li>\n",
			    model_name(answer->model), report->nr_runs, model_name(answer->model));
		if (answer + 1 == end || answer->topic != answer[1].topic)
			fputs("</ul>\n", report->out);
	}
	fputs("</section>\n", report->out);
}

/* Its other findings, and why each table is missing that would have had no number. */
static void put_details(const struct report *report, const struct section *section)
{
	fputs("<ul class=findings>", report->out);
	for (size_t i = 0; i < MIN(section->nr_findings, FINDINGS_MAX); i++) {
		put_finding(report, &section->findings[i]);
		fputs("</li>\n", report->out);
	}
	if (section->nr_findings > FINDINGS_MAX)
		html_printf(report->out, "<li>and %zu more</li>",
			    section->nr_findings - FINDINGS_MAX);
	for (size_t i = 0; i < section->nr_grids; i++) {
		g_autoptr(GPtrArray) notes = NULL;

		if (has_numbers(&section->grids[i]))
			continue;
		notes = grid_notes(&section->grids[i], false);
		html_printf(report->out, "<li class=note>%s; %s</li>\n", section->grids[i].title,
			    (char *)notes->pdata[notes->len - 1]);
	}
	fputs("</ul>\n", report->out);
}

static void put_model(const struct report *report, const struct section *section)
{
	char span[HUMAN_MAX];

	html_printf(report->out, "<section id=\"%s-%u\"><h2>%s <small>%s</small></h2>\n",
		    model_name(section->model), report->nr_runs, title_of(section->model),
		    model_name(section->model));
	if (!covers_run(report, section))
		html_printf(report->out,
			    "<p class=warning>All but the charts is of the last span, %s. For the "
			    "run&#39;s totals, use <code>pfnl report</code>.</p>\n",
			    human_span(span, section->start_ns, section->end_ns));
	put_details(report, section);
	fputs("<div class=charts>\n", report->out);
	for (size_t i = 0; i < report->pictures->len; i++)
		if (((struct svg *)report->pictures->pdata[i])->model == section->model)
			html_picture(report->out, report->pictures->pdata[i]);
	fputs("</div>\n", report->out);
	if (report->timeline->charts_left_out & BIT(section->model))
		html_printf(report->out, "<p class=note>A model gets at most %d charts.</p>\n",
			    CHARTS_MAX);
	fputs("<div class=tables>\n", report->out);
	for (size_t i = 0; i < section->nr_grids; i++)
		if (has_numbers(&section->grids[i]))
			html_grid(report->out, &section->grids[i], !i);
	fputs("</div></section>\n", report->out);
}

static void put_models(const struct report *report)
{
	const struct section *first = report->sections.list, *end = first + report->sections.nr;
	bool any = false;

	for (const struct section *section = first; section < end; section++)
		if (has_content(report, section))
			put_model(report, section);
	for (const struct section *section = first; section < end; section++) {
		if (has_content(report, section))
			continue;
		if (!any)
			fputs("<section><h2>Nothing to show</h2><div class=card>\n", report->out);
		any = true;
		html_printf(report->out, "<h3 id=\"%s-%u\">%s</h3>", model_name(section->model),
			    report->nr_runs, title_of(section->model));
		put_details(report, section);
	}
	if (any)
		fputs("</div></section>\n", report->out);
}

static void put_about(const struct report *report)
{
	const struct about *about = report->about;
	char seconds[NUMBER_TEXT_MAX];

	html_printf(report->out, "<section id=\"run-%u\"><h2>The run</h2><dl class=card>\n",
		    report->nr_runs);
	for (size_t i = 0; i < about->nr_facts; i++)
		html_printf(report->out, "<dt>%s</dt><dd>%s</dd>\n", about->facts[i].key,
			    about->facts[i].text);
	for (size_t i = 0; i < MIN(about->nr_marks, MARKS_LISTED); i++)
		html_printf(report->out, "<dt>mark at %s s</dt><dd>%s</dd>\n",
			    text_seconds(seconds, about->marks[i].time_ns / 1000000 * 1000000),
			    about->marks[i].text);
	if (about->nr_marks > MARKS_LISTED)
		html_printf(report->out, "<dt>more marks</dt><dd>%zu</dd>\n",
			    about->nr_marks - MARKS_LISTED);
	fputs("</dl></section>\n", report->out);
}

/* The policy lets the page load nothing, and run no script but the one with this hash. */
static void put_head(const struct report *report)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *hash = NULL;
	guint8 digest[32];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, (const guchar *)report_script, -1);
	g_checksum_get_digest(checksum, digest, &size);
	hash = g_base64_encode(digest, size);
	html_printf(report->out,
		    "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
		    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		    "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
		    "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
		    "<title>%s: pfnl report</title>\n",
		    hash, report->about->name);
	fprintf(report->out, "<style>\n%s</style><script type=module>%s</script></head><body>\n",
		report_style, report_script);
}

static void end_run(void *state, const struct about *about, const struct timeline *timeline)
{
	struct report *report = state;
	struct sections *sections = &report->sections;
	g_autoptr(GPtrArray) pictures = gallery_draw(&report->gallery, about, timeline);

	report->about = about;
	report->timeline = timeline;
	report->pictures = pictures;
	if (!report->nr_runs++)
		put_head(report);
	qsort(sections->list, sections->nr, sizeof(*sections->list), by_rank);
	sections_settle(sections);
	fputs("<article>\n", report->out);
	put_header(report);
	if (sections->nr_answers)
		put_answers(report);
	put_contents(report);
	put_models(report);
	put_about(report);
	fputs("</article>\n", report->out);

	sections_clear(sections);
	gallery_clear(&report->gallery);
}

static void *start(FILE *out, const char *path)
{
	struct report *report = xcalloc(1, sizeof(*report));

	(void)path;
	report->out = out;
	return report;
}

static void take_figure(void *state, const struct figure *figure)
{
	struct report *report = state;

	if (gallery_add(&report->gallery, figure))
		section_clear(section_of(&report->sections, figure->model));
	sections_add_figure(&report->sections, figure);
}

static void take_finding(void *state, const struct finding *finding)
{
	struct report *report = state;

	if (gallery_make_room(&report->gallery, finding->about))
		section_clear(section_of(&report->sections, finding->about->model));
	sections_add_finding(&report->sections, finding);
}

static void end_span(void *state)
{
	gallery_end_span(&((struct report *)state)->gallery);
}

static const char *finish(void *state)
{
	FILE *out = ((struct report *)state)->out;

	html_glossary(out);
	fputs("</body></html>\n", out);
	return NULL;
}

const struct writer writer_html = {
	.name = "html",
	.endings = { "html", "htm" },
	.document = true,
	.start = start,
	.figure = take_figure,
	.finding = take_finding,
	.end_span = end_span,
	.end_run = end_run,
	.finish = finish,
};
