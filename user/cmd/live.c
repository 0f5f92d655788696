// SPDX-License-Identifier: GPL-2.0
#include "cmd/live.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "model/build/build.h"

enum {
	BACKLOG_MAX = 4 << 20,
	DRAIN_POLL_MS = 10,
	DRAIN_PATIENCE_MS = 2000
};

static int channel_open(struct channel *channel, const struct options *options, const char *path,
			struct error *err)
{
	if (online_models(&channel->models, options, err))
		return -1;
	channel->output = output_open_live(options->format, path, err);
	if (!channel->output)
		return -1;
	channel->driver.analysis.sink = output_sink(channel->output);
	return 0;
}

int live_open(struct live *live, const struct options *options, const struct run *run,
	      struct error *err)
{
	struct analysis analysis = { run, &options->selection, .options = options->model };
	/* --format describes the file, if there is one. */
	bool screen = !options->quiet && !options->service && !(options->file && options->format);

	*live = (struct live){ .screen.driver.analysis = analysis,
			       .file.driver.analysis = analysis };
	if ((screen && channel_open(&live->screen, options, NULL, err)) ||
	    (options->file && channel_open(&live->file, options, options->file, err)))
		return -1;
	if (options->file && options_want_workbook(options))
		models_add(&live->file.models, &model_counter);
	live->for_programs = screen && output_is_for_programs(live->screen.output);
	return 0;
}

int live_spool(struct live *live, struct error *err)
{
	struct spool *notes;

	if ((live->screen.output && output_spool(live->screen.output, &live->spools, err)) ||
	    (live->file.output && output_spool(live->file.output, &live->spools, err)) ||
	    spools_find(&live->spools, STDERR_FILENO, &notes, err))
		return -1;
	if (notes) {
		live->own_stderr = stderr;
		stderr = spool_stream(notes, false);
		setlinebuf(stderr);
	}
	return 0;
}

static void channel_begin(struct channel *channel)
{
	if (!channel->output)
		return;
	output_begin_run(channel->output, channel->driver.analysis.run);
	for (size_t i = 0; i < channel->models.nr; i++)
		driver_add(&channel->driver, channel->models.list[i], false);
}

void live_begin(struct live *live)
{
	channel_begin(&live->screen);
	channel_begin(&live->file);
}

static void tell_skipped(struct channel *channel)
{
	char from[NUMBER_TEXT_MAX], to[NUMBER_TEXT_MAX], sentence[FINDING_MAX];
	struct analysis *analysis = &channel->driver.analysis;
	struct error ignored; /* the next write fails too, and is reported */
	struct figure about;

	if (!channel->skipped)
		return;
	snprintf(sentence, sizeof(sentence),
		 "the output was not read in time, so it leaves out %" PRIu64
		 " snapshots; the recording has them, at --from %s --to %s",
		 channel->skipped, text_seconds(from, channel->skipped_span.start_ns),
		 text_seconds(to, channel->skipped_span.end_ns));
	channel->skipped = 0;
	if (output_is_for_programs(channel->output)) {
		note("%s", sentence);
		return;
	}
	sentence[0] = 'T';
	about = model_figure(analysis, channel->models.list[0]->id, &channel->skipped_span);
	analysis->sink->finding(analysis->sink, &(struct finding){ &about, .sentence = sentence });
	output_end_span(channel->output, &ignored);
}

/* Once a reader is behind, skips until it has read everything: that makes one gap, not many. */
static bool skips(struct channel *channel, const struct snapshot *snapshot)
{
	if (output_backlog(channel->output) <= (channel->skipped ? 0 : BACKLOG_MAX)) {
		tell_skipped(channel);
		return false;
	}
	if (!channel->skipped++)
		channel->skipped_span = snapshot->span;
	channel->skipped_span.end_ns = snapshot->span.end_ns;
	return true;
}

static int channel_close(struct channel *channel, struct error *err)
{
	int ret = 0;

	tell_skipped(channel);
	if (channel->driver.nr_steps) {
		driver_end(&channel->driver, NULL);
		ret = output_end_span(channel->output, err);
	}
	if (channel->output && output_close(channel->output, err))
		ret = -1;
	*channel = (struct channel){ .driver = channel->driver };
	return ret;
}

static int channel_show(struct channel *channel, const struct snapshot *snapshot, struct error *err)
{
	struct error later;

	if (!channel->output || skips(channel, snapshot))
		return 0;
	driver_watch(&channel->driver, snapshot);
	driver_feed(&channel->driver, snapshot, FEED_SPANS | FEED_SERIES);
	if (!output_end_span(channel->output, err))
		return 0;
	channel_close(channel, &later);
	return -1;
}

/* Notes each kind of trouble once on stderr, as nobody may be watching the figures. */
static void tell_trouble(struct live *live, const struct snapshot *snapshot)
{
	const struct run *run = live->screen.driver.analysis.run;
	bool shows_findings = live->screen.output && !live->for_programs;
	bool faulty = snapshot_has_faults(snapshot, run);
	char doubt[FINDING_MAX], name[COMPONENT_NAME_MAX];

	if (snapshot->number > live->next_number && !live->lost)
		note("snapshots were lost, as pfnl was stopped or could not keep up; they show as a gap");
	live->lost += snapshot->number - live->next_number;
	live->next_number = snapshot->number + 1;

	for (size_t b = 0; faulty && b < run->topology.nr_boxes; b++) {
		const struct box *box = &run->topology.boxes[b];
		enum fault fault = snapshot->faults[b];

		if (!fault_is_mishap(fault, box->unit) || live->faults_told & BIT(fault))
			continue;
		live->faults_told |= BIT(fault);
		range_name(box->unit, &(struct range){ box->socket, box->id, box->id }, name);
		note("%s: %s; figures that rest on such boxes are marked", name,
		     fault_reason(fault));
	}

	if (!shows_findings && !live->doubt_told &&
	    build_doubts_cxl_counters(run, snapshot, doubt)) {
		note("%s", doubt);
		live->doubt_told = true;
	}
}

int live_show(struct live *live, const struct snapshot *snapshot, struct error *err)
{
	int ret = channel_show(&live->screen, snapshot, err);

	tell_trouble(live, snapshot);
	return channel_show(&live->file, snapshot, err) ? -1 : ret;
}

int live_close(struct live *live, struct error *err)
{
	int ret = channel_close(&live->screen, err);

	if (live->lost)
		note("%" PRIu64 " of %" PRIu64 " snapshots were lost", live->lost,
		     live->next_number);
	return channel_close(&live->file, err) ? -1 : ret;
}

/* Gives false if the readers were given up on. */
static bool await_readers(const struct spools *spools, const struct signals *signals,
			  bool signalled)
{
	size_t left = spools_backlog(spools);

	for (int idle_ms = 0; left && idle_ms < DRAIN_PATIENCE_MS;) {
		size_t before = left;

		signalled |= signals_wait(signals, DRAIN_POLL_MS).signal != 0;
		left = spools_backlog(spools);
		idle_ms = signalled && left == before ? idle_ms + DRAIN_POLL_MS : 0;
	}
	return !left;
}

int live_drain(struct live *live, const struct signals *signals, bool signalled, struct error *err)
{
	if (!await_readers(&live->spools, signals, signalled)) {
		note("the end of the output was not read; the recording has it");
		await_readers(&live->spools, signals, true);
	}
	if (live->own_stderr) {
		fclose(stderr);
		stderr = live->own_stderr;
	}
	return spools_close(&live->spools, err);
}
