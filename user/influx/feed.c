// SPDX-License-Identifier: GPL-2.0
#include "influx/feed.h"

#include "base/memory.h"
#include "base/shell.h"
#include "base/worker.h"
#include "store/recording.h"

#define ROUND_NS 1000000000
#define LAST_ROUND_NS 5000000000

/* While the thread runs, only it touches the fields after worker. */
struct influx_feed {
	struct worker worker;
	char *path;
	struct upload upload;
	enum delivery last;
	struct error why;
};

static void send_news(struct influx_feed *feed, struct source *source)
{
	feed->last = source ? upload_send(&feed->upload, source, &feed->why) : DELIVERY_REFUSED;
	source_close(source);
}

static void tell_change(const struct influx_feed *feed)
{
	if (feed->last == DELIVERED)
		note("InfluxDB has caught up");
	else if (feed->last == DELIVERY_POSTPONED)
		note("%s; recording goes on, and it will be sent when InfluxDB is back",
		     feed->why.text);
	else
		note("%s; recording goes on, without InfluxDB", feed->why.text);
}

/* False when it is time to stop. */
static bool pause_for(struct influx_feed *feed, uint64_t pause_ns)
{
	bool go_on;

	pthread_mutex_lock(&feed->worker.lock);
	go_on = worker_sleep(&feed->worker, clock_ns(CLOCK_MONOTONIC) + pause_ns);
	pthread_mutex_unlock(&feed->worker.lock);
	return go_on;
}

static void *follow(void *context)
{
	struct influx_feed *feed = context;
	uint64_t pause_ns = 0;

	while (feed->last != DELIVERY_REFUSED && pause_for(feed, pause_ns)) {
		enum delivery before = feed->last;

		send_news(feed, recording_open_own(feed->path, &feed->why));
		/* Stopping breaks off the request under way, which is not an outage to report. */
		if (feed->last != before && pause_for(feed, 0))
			tell_change(feed);
		pause_ns =
			feed->last == DELIVERED ? ROUND_NS : influx_pause_ns(feed->upload.influx);
	}
	return NULL;
}

struct influx_feed *feed_start(struct upload upload, const char *path, struct error *err)
{
	struct influx_feed *feed = xcalloc(1, sizeof(*feed));

	feed->path = xstrdup(path);
	feed->upload = upload;
	if (!worker_start(&feed->worker, follow, feed, err))
		return feed;
	free(feed->path);
	free(feed);
	return NULL;
}

void feed_pause(struct influx_feed *feed)
{
	worker_ask_to_stop(&feed->worker);
	influx_set_deadline(feed->upload.influx, 0);
	worker_stop(&feed->worker);
}

void feed_finish(struct influx_feed *feed, const char *run_name)
{
	char *word = shell_join(&run_name, 1);

	influx_set_deadline(feed->upload.influx, clock_ns(CLOCK_MONOTONIC) + LAST_ROUND_NS);
	if (feed->last != DELIVERY_REFUSED)
		send_news(feed, recording_open(feed->path, &feed->why));
	if (feed->last != DELIVERED)
		note("%s; the recording has it all, and 'pfnl export --app %s --influx URL%s' sends it",
		     feed->why.text, word, feed->upload.with_arguments ? " --with-arguments" : "");
	else if (feed->upload.partial)
		note("%s; the recording has it all", feed->upload.why_partial.text);
	free(word);
	free(feed->path);
	free(feed);
}
