// SPDX-License-Identifier: GPL-2.0
#include "support/imported.h"

#include <string.h>

static int add(const struct snapshot *snapshot, void *context, struct error *err)
{
	struct imported *imported = context;

	(void)err;
	snapshot_add(&imported->sum, snapshot, imported->run);
	return 0;
}

void imported_try(struct imported *imported, const char *text, const char *processor)
{
	*imported = (struct imported){ .stream = fmemopen(NULL, strlen(text) + 1, "w+") };
	fputs(text, imported->stream);
	rewind(imported->stream);
	imported->file = perf_file_open(imported->stream, "file", processor, NULL, &imported->err);
	if (!imported->file)
		return;
	imported->run = &imported->file->runs[0].run;
	imported->run->name = xstrdup("imported");
	snapshot_init(&imported->sum, imported->run);
	assert_int_equal(perf_file_read(imported->file, 0, add, imported, &imported->err), 0);
}

void imported_init(struct imported *imported, const char *text, const char *processor)
{
	imported_try(imported, text, processor);
	if (!imported->file)
		fail_msg("%s", imported->err.text);
}

void imported_free(struct imported *imported)
{
	if (imported->file) {
		snapshot_free(&imported->sum);
		perf_file_close(imported->file);
	}
	fclose(imported->stream);
}
