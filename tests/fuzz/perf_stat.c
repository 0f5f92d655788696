// SPDX-License-Identifier: GPL-2.0
/* An input is a file for import. One that passes the check must also read, into sound snapshots. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "model/model.h"
#include "import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct reading {
	const struct run *run;
	struct snapshot sum;
};

static int add_snapshot(const struct snapshot *snapshot, void *context, struct error *err)
{
	struct reading *reading = context;

	(void)err;
	/* Only the first may start late, where the file's start was removed. */
	if ((snapshot->number && snapshot->span.start_ns != reading->sum.span.end_ns) ||
	    snapshot->span.end_ns < snapshot->span.start_ns)
		abort();
	snapshot_add(&reading->sum, snapshot, reading->run);
	return 0;
}

static void check_figure(struct sink *sink, const struct figure *figure)
{
	const struct value *value = &figure->value;

	(void)sink;
	if (!*figure_metric_name(figure) || (!value_known(*value) && !value->reason))
		abort();
	if (value_known(*value) && !(isfinite(value->number) && value->number >= 0 &&
				     value->coverage >= 0 && value->coverage <= 1))
		abort();
}

static void read_run(struct perf_file *file, size_t index, const struct selection *selection)
{
	struct reading reading = { .run = &file->runs[index].run };
	struct sink sink = { .figure = check_figure };
	struct analysis analysis = { .run = reading.run, .selection = selection, .sink = &sink };
	struct error err;

	snapshot_init(&reading.sum, reading.run);
	if (perf_file_read(file, index, add_snapshot, &reading, &err))
		abort();
	model_counter.analyse(&analysis, &reading.sum);
	snapshot_free(&reading.sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
	struct selection selection;
	struct perf_file *file;
	struct error err;

	if (!stream || selection_parse(&selection, NULL, NULL, &err))
		return 0;
	file = perf_file_open(stream, "input", size % 2 ? "SPR" : NULL,
			      "cpu/event=0xd1,umask=2,name=a-b/u", &err);
	for (size_t i = 0; file && i < file->nr_runs; i++)
		read_run(file, i, &selection);
	if (file)
		perf_file_close(file);
	selection_free(&selection);
	fclose(stream);
	return 0;
}
