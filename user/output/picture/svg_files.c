// SPDX-License-Identifier: GPL-2.0
/* Each picture as a file of its own, in a folder. */
#include "output/destination.h"
#include "output/picture/gallery.h"
#include "output/writer.h"

enum {
	NAME_PART_MAX = 80
};

struct folder {
	struct gallery gallery;
	GHashTable *files; /* their texts, by name */
};

static void *start(FILE *out, const char *path)
{
	struct folder *folder = xcalloc(1, sizeof(*folder));

	(void)out;
	(void)path;
	folder->files = g_hash_table_new_full(g_str_hash, g_str_equal, free, free);
	return folder;
}

static void take_figure(void *state, const struct figure *figure)
{
	gallery_add(&((struct folder *)state)->gallery, figure);
}

/* Findings are not drawn, but they begin a span and name a study, as on the page. */
static void take_finding(void *state, const struct finding *finding)
{
	gallery_make_room(&((struct folder *)state)->gallery, finding->about);
}

static void end_span(void *state)
{
	gallery_end_span(&((struct folder *)state)->gallery);
}

/* Only letters and digits, with a dash after each word, so that any tool takes the name. */
static void add_words(GString *name, const char *text)
{
	size_t end = name->len + NAME_PART_MAX;

	do {
		if (g_ascii_isalnum(*text))
			g_string_append_c(name, g_ascii_tolower(*text));
		else if (name->len && name->str[name->len - 1] != '-')
			g_string_append_c(name, '-');
	} while (*text++ && name->len < end);
}

static char *new_name(const struct folder *folder, const char *run, const char *title)
{
	g_autoptr(GString) stem = g_string_new(NULL);
	char *name;

	add_words(stem, run);
	/* Otherwise the files of two runs could have one name. */
	if (stem->len != strlen(run) + 1 || !g_str_has_prefix(stem->str, run))
		g_string_append_printf(stem, "%08x-", g_str_hash(run));
	add_words(stem, title);
	g_string_truncate(stem, stem->len - g_str_has_suffix(stem->str, "-"));
	name = xasprintf("%s.svg", stem->str);
	for (int n = 2; g_hash_table_contains(folder->files, name); n++) {
		free(name);
		name = xasprintf("%s-%d.svg", stem->str, n);
	}
	return name;
}

static void end_run(void *state, const struct about *about, const struct timeline *timeline)
{
	struct folder *folder = state;
	g_autoptr(GPtrArray) pictures = gallery_draw(&folder->gallery, about, timeline);

	for (size_t i = 0; i < pictures->len; i++) {
		const struct svg *svg = pictures->pdata[i];

		g_hash_table_insert(folder->files, new_name(folder, about->name, svg->title),
				    xstrdup(svg->text->str));
	}
	gallery_clear(&folder->gallery);
}

static int finish(void *state, const char *path, bool cut_short, struct error *err)
{
	g_autoptr(GHashTable) files = ((struct folder *)state)->files;
	GHashTableIter iter;
	void *name, *text;

	if (!g_hash_table_size(files))
		return fail(
			err,
			"there is no chart to write; one over time takes two snapshots, and --series or pfnl report");
	for (g_hash_table_iter_init(&iter, files); g_hash_table_iter_next(&iter, &name, &text);) {
		g_autofree char *file = g_build_filename(path, name, NULL);
		struct destination to;

		if (destination_open(&to, file, true, err))
			return -1;
		to.cut_short = cut_short;
		destination_begin(&to);
		fputs(text, to.stream);
		if (destination_close(&to, NULL, err))
			return -1;
	}
	return 0;
}

const struct writer writer_svg = {
	.name = "svg",
	.document = true,
	.start = start,
	.figure = take_figure,
	.finding = take_finding,
	.end_span = end_span,
	.end_run = end_run,
	.finish_folder = finish,
};
