// SPDX-License-Identifier: GPL-2.0
/* What every model emits its figures and findings with. */
#include "model/model.h"

#include <stdarg.h>
#include <stdio.h>

#include "model/audit.h"
#include "model/tier.h"

struct figure model_figure(const struct analysis *analysis, enum model_id model,
			   const struct span *span)
{
	return figure_new(analysis->run, model, span->start_ns, span->end_ns);
}

/* A count of something other than what the figure is called must not pass for a measurement. */
static struct value final_status(struct value value)
{
	const char *meaning = caveats_of_meaning(value.caveats);

	return meaning && value.status < STATUS_MODELLED ? value_modelled(value, meaning) : value;
}

void model_show(const struct analysis *analysis, const struct figure *figure, enum metric metric,
		const char *unit, struct value value)
{
	struct figure copy = *figure;

	copy.metric = metric;
	copy.unit = unit;
	/* Samples and pages have a place too, though no recipe gives them. */
	if (figure->component.kind != COMPONENT_MC)
		value = value_with_caveats(value, place_caveats(analysis->run, figure->place));
	copy.value = final_status(value);
	analysis->sink->figure(analysis->sink, &copy);
}

void model_emit(const struct analysis *analysis, const struct figure *figure, enum metric metric,
		const char *unit, struct value value)
{
	struct figure copy = *figure;

	copy.cell = (struct cell){ 0 };
	model_show(analysis, &copy, metric, unit, value);
}

void model_show_in(const struct analysis *analysis, const struct figure *figure, const char *column,
		   enum metric metric, const char *unit, struct value value)
{
	struct figure copy = *figure;

	copy.cell.column = column;
	(column && copy.cell.table ? model_show : model_emit)(analysis, &copy, metric, unit, value);
}

struct value model_rate(const struct figure *figure, struct value count)
{
	if (value_known(count) && figure->end_ns == figure->start_ns)
		return value_unavailable("the run's length is not known");
	return value_divide(count,
			    value_measured((double)(figure->end_ns - figure->start_ns) / 1e9));
}

struct value model_bandwidth(const struct figure *figure, struct value lines)
{
	return model_rate(figure, value_times(lines, LINE_BYTES));
}

static void PRINTF_LIKE(4, 0) say(const struct analysis *analysis, const struct figure *about,
				  struct gist gist, const char *format, va_list args)
{
	unsigned int caveats = place_caveats(analysis->run, gist.place);
	char sentence[1024];

	if (gist.place == PLACE_CXL && analysis->audit)
		caveats |= analysis->audit->cxl_caveats;
	vsnprintf(sentence, sizeof(sentence), format, args);
	analysis->sink->finding(analysis->sink,
				&(struct finding){ about, sentence, caveats, &gist });
}

void model_say(const struct analysis *analysis, const struct figure *about, struct gist gist,
	       const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(analysis, about, gist, format, args);
	va_end(args);
}

void model_finding(const struct analysis *analysis, const struct figure *about, const char *format,
		   ...)
{
	va_list args;

	va_start(args, format);
	say(analysis, about, (struct gist){ 0 }, format, args);
	va_end(args);
}

void model_finding_on(const struct analysis *analysis, const struct figure *about, enum place place,
		      const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(analysis, about, (struct gist){ .place = place }, format, args);
	va_end(args);
}
