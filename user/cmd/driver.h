/* SPDX-License-Identifier: GPL-2.0 */
/* Takes one run through some models, whether it is live or read back. */
#ifndef PFNL_CMD_DRIVER_H
#define PFNL_CMD_DRIVER_H

#include "model/model.h"

/* What a model is given. */
enum feed {
	FEED_SPANS = 1, /* each span, which it analyses at once */
	FEED_SERIES = 2, /* each span, which it keeps until the run's end */
	FEED_TOTAL = 4, /* the sum of the run, at its end */
};

/* Start it all 0 but for the analysis. Models point into it, so it must not move. */
struct driver {
	struct analysis analysis;
	struct step *steps; /* one for each model, in the order in which they were added */
	size_t nr_steps;
	unsigned int feeds; /* the enum feed of every model */
	bool reads_samples; /* some model does */
};

/* With total, a model analyses the run's sum and not each span. A model of series ignores it. */
void driver_add(struct driver *driver, const struct model *model, bool total);

/* Every snapshot goes through here, before any span that holds it is fed. */
void driver_watch(const struct driver *driver, const struct snapshot *snapshot);

/* Gives a span to the models that take one of these feeds. */
void driver_feed(const struct driver *driver, const struct snapshot *span, unsigned int feeds);

/* Emits the last figures, and frees the steps. The sum may be NULL if no model takes it. */
void driver_end(struct driver *driver, const struct snapshot *sum);

/* Frees the steps, and emits nothing. */
void driver_abandon(struct driver *driver);

#endif
