// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "base/text.h"
#include "cmd/commands.h"
#include "cmd/runs.h"
#include "store/inbox.h"
#include "store/store.h"

static int find_named(GPtrArray *recorders, const struct options *options, struct error *err)
{
	struct catalogue catalogue FREED_BY(catalogue_free) = { 0 };

	if (runs_read(&catalogue, options, err))
		return -1;
	for (size_t i = 0; i < options->apps.nr; i++)
		if (catalogue_choose(&catalogue, options->apps.list[i], err))
			return -1;
	for (size_t i = 0; i < catalogue.nr_chosen; i++) {
		const struct entry *entry = &catalogue.entries[catalogue.chosen[i]];

		inbox_find(recorders, entry->is_service ? entry->path : NULL,
			   entry->is_service ? NULL : entry->path);
	}
	return 0;
}

static int run_mark(const struct options *options, struct error *err)
{
	g_autoptr(GPtrArray) recorders = g_ptr_array_new_with_free_func(free);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *folder = store_folder();
	struct letter letter = { .typed_ns = options->typed_ns };

	for (size_t i = 0; i < options->arguments.nr; i++)
		g_string_append_printf(text, "%s%s", i ? " " : "", options->arguments.list[i]);
	if (!text->len)
		return fail_usage(err, "say what to call this moment: pfnl mark TEXT");
	if (text->len > MARK_MAX || !text_is_printable(text->str))
		return fail_usage(err, "a mark is one line of UTF-8 text, of at most %d bytes",
				  MARK_MAX);
	g_strlcpy(letter.text, text->str, sizeof(letter.text));
	if (!options->apps.nr)
		inbox_find(recorders, folder, NULL);
	else if (find_named(recorders, options, err))
		return -1;
	if (!recorders->len)
		return fail(
			err,
			"no such run in %s is being recorded on this machine; a mark needs a running 'pfnl monitor' with the same PFNL_STORE",
			folder);
	if (recorders->len > 1)
		return fail_usage(err, "%u runs are being recorded; choose one with --app RUN",
				  recorders->len);
	return inbox_send(recorders->pdata[0], &letter, err);
}

const struct command command_mark = {
	.name = "mark",
	.summary = "Label this moment of the running session, for --from and --to",
	.arguments = "TEXT",
	.options = "app",
	.example = "pfnl mark warm",
	.run = run_mark,
};
