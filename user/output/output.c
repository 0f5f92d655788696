// SPDX-License-Identifier: GPL-2.0
#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "output/destination.h"
#include "output/palette.h"
#include "output/writer.h"

static const struct writer *const writers[] = {
	&writer_table, &writer_json, &writer_csv, &writer_influx,
	&writer_xlsx,  &writer_html, &writer_svg,
};

struct output {
	struct sink sink;
	const struct writer *writer;
	struct destination to;
	char *folder; /* for a writer that has finish_folder() */
	bool made_folder;
	void *state; /* the writer's, once it has started */
	bool run_begun; /* the writer has had something of the current run */
	bool span_ended;
	const char *span_name; /* interned; NULL if there is none */

	/* For a writer that has end_run(). */
	const struct run *run; /* of this span's figures; NULL if it has none */
	struct about about;
	struct timeline timeline;
};

static const struct writer *writer_named(const char *format, struct error *err)
{
	struct suggestion suggestion = { .typed = format };
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		if (!strcasecmp(format, writers[i]->name))
			return writers[i];
		suggestion_offer(&suggestion, "", writers[i]->name);
		g_string_append_printf(names, "%s%s", i ? ", " : "", writers[i]->name);
	}
	error_set(err, true, "there is no format '%s'%s; the formats are %s", format,
		  suggestion.hint, names->str);
	return NULL;
}

static const struct writer *writer_of_file(const char *path, struct error *err)
{
	const char *dot = strrchr(path, '.');
	struct suggestion suggestion = { .typed = dot ? dot + 1 : "" };
	g_autoptr(GString) endings = g_string_new(NULL);

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		for (const char *const *ending = writers[i]->endings; *ending; ending++) {
			if (!strcasecmp(suggestion.typed, *ending))
				return writers[i];
			suggestion_offer(&suggestion, ".", *ending);
		}
		if (writers[i]->endings[0])
			g_string_append_printf(endings, ".%s, ", writers[i]->endings[0]);
	}
	error_set(err, true,
		  "the name '%s' does not tell the format%s; end it in %sor give --format", path,
		  suggestion.hint, endings->str);
	return NULL;
}

static const struct writer *choose_writer(const char *format, const char *path, struct error *err)
{
	const struct writer *named, *implied;
	struct error ignored;

	if (!format && path && g_str_has_suffix(path, ".svg"))
		format = writer_svg.name;
	if (!format)
		return path ? writer_of_file(path, err) : &writer_table;
	named = writer_named(format, err);
	if (!named)
		return NULL;
	implied = path ? writer_of_file(path, &ignored) : NULL;
	if (named->finish_folder && (!path || implied || g_str_has_suffix(path, ".svg")))
		error_set(err, true, "%s gives a file for each chart; give --file FOLDER/",
			  named->name);
	else if (implied && implied != named && (implied != &writer_table || named->document))
		error_set(err, true, "'%s' is no name for a file of %s; end it in .%s", path,
			  named->name, named->endings[0]);
	else if (!path && named->document)
		error_set(err, true, "%s needs a file; give --file NAME.%s", named->name,
			  named->endings[0]);
	else
		return named;
	return NULL;
}

/* The writer starts at the first figure or finding, so that an empty result spares an old file. */
static void *started(struct output *output, const struct run *run)
{
	const struct writer *writer = output->writer;
	struct destination *to = &output->to;

	if (!output->state) {
		destination_begin(to);
		output->state = to->stream;
		if (writer->start)
			output->state = writer->start(to->stream, to->draft ? to->draft : to->path);
	}
	if (writer->name_spans)
		writer->name_spans(output->state, output->span_name);
	if (!output->run_begun && writer->end_run)
		about_update(&output->about, run);
	output->run = run;
	output->run_begun = true;
	return output->state;
}

static void take_figure(struct sink *sink, const struct figure *figure)
{
	struct output *output = container_of(sink, struct output, sink);

	output->writer->figure(started(output, figure->run), figure);
	if (output->writer->end_run)
		timeline_add(&output->timeline, figure);
}

static void take_finding(struct sink *sink, const struct finding *finding)
{
	struct output *output = container_of(sink, struct output, sink);

	if (output->writer->finding)
		output->writer->finding(started(output, finding->about->run), finding);
}

/* The destination is then standard output, which gets nothing. */
static int open_folder(struct output *output, const char *path, struct error *err)
{
	g_autofree char *inside = g_build_filename(path, ".", NULL);

	output->made_folder = !mkdir(path, ACCESSPERMS);
	if ((!output->made_folder && errno != EEXIST) ||
	    faccessat(AT_FDCWD, inside, W_OK, AT_EACCESS))
		return fail(err,
			    "cannot write into %s: %s; put that right, or choose another --file",
			    path, strerror(errno));
	output->folder = xstrdup(path);
	return destination_open(&output->to, NULL, false, err);
}

static struct output *open_output(const char *format, const char *path, bool live,
				  struct error *err)
{
	const struct writer *writer;
	struct output *output;

	if (path && !strcmp(path, "-"))
		path = NULL;
	writer = choose_writer(format, path, err);
	if (!writer || (writer->absent && fail(err, "%s", writer->absent)))
		return NULL;
	output = xcalloc(1, sizeof(*output));
	output->sink = (struct sink){ .figure = take_figure, .finding = take_finding };
	output->writer = writer;
	if (path && writer->finish_folder ?
		    open_folder(output, path, err) :
		    destination_open(&output->to, path, writer->document || !live, err)) {
		free(output);
		return NULL;
	}
	return output;
}

struct output *output_open(const char *format, const char *path, struct error *err)
{
	return open_output(format, path, false, err);
}

struct output *output_open_live(const char *format, const char *path, struct error *err)
{
	return open_output(format, path, true, err);
}

bool output_is_for_programs(const struct output *output)
{
	return output->writer->for_programs && !output->to.regular;
}

int output_spool(struct output *output, struct spools *spools, struct error *err)
{
	return output->writer->document ? 0 : destination_spool(&output->to, spools, err);
}

size_t output_backlog(const struct output *output)
{
	return output->to.spool ? spool_backlog(output->to.spool) : 0;
}

/* The run itself may have been freed by now. */
static void end_run(struct output *output)
{
	const struct writer *writer = output->writer;

	if (output->run && writer->end_span)
		writer->end_span(output->state);
	if (output->run_begun && writer->end_run) {
		timeline_finish(&output->timeline);
		palette_paint(&output->timeline);
		writer->end_run(output->state, &output->about, &output->timeline);
		timeline_free(&output->timeline);
		about_free(&output->about);
	}
	output->run = NULL;
	output->run_begun = false;
}

void output_begin_run(struct output *output, const struct run *run)
{
	(void)run; /* it comes again with the first figure */
	end_run(output);
}

void output_name_spans(struct output *output, const char *name)
{
	output->span_name = g_intern_string(name);
}

struct sink *output_sink(struct output *output)
{
	return &output->sink;
}

int output_end_span(struct output *output, struct error *err)
{
	output->span_ended = true;
	if (output->run && output->writer->end_run)
		about_update(&output->about, output->run);
	output->run = NULL;
	if (output->state && output->writer->end_span)
		output->writer->end_span(output->state);
	return destination_flush(&output->to, err);
}

void output_cut_short(struct output *output)
{
	output->to.cut_short = true;
}

int output_close(struct output *output, struct error *err)
{
	const char *failure = NULL;
	int result = 0;

	end_run(output);
	if (output->state && output->writer->finish)
		failure = output->writer->finish(output->state);
	if (output->state && output->folder)
		result = output->writer->finish_folder(output->state, output->folder,
						       output->to.cut_short, err);
	if (output->folder && output->made_folder)
		rmdir(output->folder); /* unless it has got some file */
	if (output->state != output->to.stream)
		free(output->state);
	if (!output->state && output->span_ended && output->to.path)
		note("there were no figures, so %s was not written", output->to.path);
	result = result ?: destination_close(&output->to, failure, err);
	free(output->folder);
	free(output);
	return result;
}
