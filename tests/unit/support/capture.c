// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "output/human.h"
#include "support/fixture.h"

static void keep(struct capture *capture, const char **text)
{
	if (*text)
		*text = *APPEND(capture->strings, capture->nr_strings) = xstrdup(*text);
}

static const struct locus *keep_locus(struct capture *capture, const struct locus *locus)
{
	struct locus *copy = xcalloc(1, sizeof(*copy));
	const char **strings[] = { &copy->address,  &copy->offset,     &copy->instruction,
				   &copy->function, &copy->source,     &copy->object,
				   &copy->mapping,  &copy->sharing,    &copy->cpus,
				   &copy->nodes,    &copy->address_end };

	*copy = *locus;
	*APPEND(capture->strings, capture->nr_strings) = (char *)copy;
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		keep(capture, strings[i]);
	return copy;
}

static void take_figure(struct sink *sink, const struct figure *figure)
{
	struct capture *capture = container_of(sink, struct capture, sink);
	char component[COMPONENT_NAME_MAX];
	struct captured *copy = APPEND(capture->figures, capture->nr_figures);
	const char **strings[] = { &copy->process,	&copy->component, &copy->path,
				   &copy->place,	&copy->metric,	  &copy->unit,
				   &copy->cell.heading, &copy->cell.row,  &copy->cell.column,
				   &copy->series,	&copy->versus };

	*copy = (struct captured){ figure->start_ns,
				   figure->end_ns,
				   figure->scope,
				   figure->pid,
				   figure->process,
				   component_name(&figure->component, component),
				   path_name(figure->path),
				   place_name(figure->place),
				   figure->series,
				   figure->versus,
				   figure_metric_name(figure),
				   figure->unit,
				   figure->locus,
				   figure->value,
				   figure->cell,
				   figure->node };
	copy->value.origin = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		keep(capture, strings[i]);
	if (copy->locus)
		copy->locus = keep_locus(capture, copy->locus);
}

static void take_finding(struct sink *sink, const struct finding *finding)
{
	struct capture *capture = container_of(sink, struct capture, sink);
	char *text = finding_text(finding);
	char *findings = xasprintf("%s%s\n", capture->findings, text);

	free(capture->findings);
	free(text);
	capture->findings = findings;
}

void capture_init(struct capture *capture)
{
	*capture =
		(struct capture){ .sink = { take_figure, take_finding }, .findings = xstrdup("") };
}

void capture_free(struct capture *capture)
{
	for (size_t i = 0; i < capture->nr_strings; i++)
		free(capture->strings[i]);
	free(capture->strings);
	free(capture->figures);
	free(capture->findings);
}

void capture_model(struct capture *capture, const struct model *model, const struct run *run,
		   const struct snapshot *snapshot, const char *path, const char *pmu)
{
	struct selection selection;
	struct error err;

	capture_init(capture);
	if (selection_parse(&selection, path, pmu, &err))
		fail_msg("%s", err.text);
	model->analyse(&(struct analysis){ run, &selection, .sink = &capture->sink }, snapshot);
	selection_free(&selection);
}

static bool like(const char *text, const char *pattern)
{
	return !pattern || (text && !strcmp(text, pattern));
}

const struct captured *capture_find(const struct capture *capture, struct captured pattern)
{
	for (const struct captured *f = capture->figures;
	     f < capture->figures + capture->nr_figures; f++)
		if ((!pattern.node || f->node == pattern.node) &&
		    (!pattern.scope || f->scope == pattern.scope) &&
		    (!pattern.pid || f->pid == pattern.pid) && like(f->process, pattern.process) &&
		    like(f->component, pattern.component) && like(f->path, pattern.path) &&
		    like(f->place, pattern.place) && like(f->metric, pattern.metric) &&
		    like(f->series, pattern.series) && like(f->value.method, pattern.value.method))
			return f;
	return NULL;
}

struct value capture_value(const struct capture *capture, struct captured pattern)
{
	const struct captured *figure = capture_find(capture, pattern);

	if (figure)
		return figure->value;
	fail_msg("no such figure: %s", pattern.metric ? pattern.metric : "any metric");
	return value_unavailable("not captured");
}
