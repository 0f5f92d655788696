// SPDX-License-Identifier: GPL-2.0
#include "cmd/driver.h"

#include "base/memory.h"

struct step {
	const struct model *model;
	enum feed feed;
	void *state; /* of a model of series, or of its watcher */
};

void driver_add(struct driver *driver, const struct model *model, bool total)
{
	struct step step = { model, .feed = total ? FEED_TOTAL : FEED_SPANS };

	if (!model->analyse)
		step = (struct step){ model, FEED_SERIES, model->series_begin(&driver->analysis) };
	else if (model->watcher)
		step.state = model->watcher->begin(&driver->analysis);
	*APPEND(driver->steps, driver->nr_steps) = step;
	driver->feeds |= step.feed;
	driver->reads_samples |= model->reads_samples;
}

void driver_watch(const struct driver *driver, const struct snapshot *snapshot)
{
	for (struct step *step = driver->steps; step < driver->steps + driver->nr_steps; step++)
		if (step->model->watcher)
			step->model->watcher->watch(step->state, snapshot);
}

static void analyse(const struct driver *driver, const struct step *step,
		    const struct snapshot *sum)
{
	if (step->model->watcher)
		step->model->watcher->conclude(step->state, &driver->analysis, sum);
	else
		step->model->analyse(&driver->analysis, sum);
}

void driver_feed(const struct driver *driver, const struct snapshot *span, unsigned int feeds)
{
	for (struct step *step = driver->steps; step < driver->steps + driver->nr_steps; step++) {
		if (!(step->feed & feeds))
			continue;
		if (step->feed == FEED_SERIES)
			step->model->series_add(step->state, span);
		else
			analyse(driver, step, span);
	}
}

void driver_end(struct driver *driver, const struct snapshot *sum)
{
	for (struct step *step = driver->steps; step < driver->steps + driver->nr_steps; step++) {
		if (step->feed == FEED_SERIES)
			step->model->series_end(step->state);
		else if (step->feed == FEED_TOTAL && sum)
			analyse(driver, step, sum);
		if (step->model->watcher)
			step->model->watcher->end(step->state);
	}
	free(driver->steps);
	*driver = (struct driver){ .analysis = driver->analysis };
}

static void discard_figure(struct sink *sink, const struct figure *figure)
{
	(void)sink, (void)figure;
}

static void discard_finding(struct sink *sink, const struct finding *finding)
{
	(void)sink, (void)finding;
}

/* A model of series frees its state only as it emits its figures. */
void driver_abandon(struct driver *driver)
{
	static struct sink nowhere = { discard_figure, discard_finding };

	driver->analysis.sink = &nowhere;
	driver_end(driver, NULL);
}
