// SPDX-License-Identifier: GPL-2.0
#include "support/stage.h"

struct run run;
struct snapshot snapshot;
struct capture capture;

static void set_up(struct fixture fixture)
{
	fixture_run(&run, fixture);
	snapshot_init(&snapshot, &run);
	fixture_snapshot(&snapshot, &run, 0);
	capture_init(&capture);
}

int stage_start(void **state)
{
	(void)state;
	set_up((struct fixture){ 0 });
	return 0;
}

int stage_stop(void **state)
{
	(void)state;
	capture_free(&capture);
	snapshot_free(&snapshot);
	run_free(&run);
	return 0;
}

void stage_reset(struct fixture fixture)
{
	stage_stop(NULL);
	set_up(fixture);
}

void stage_play(const struct model *model, const char *path, const char *pmu)
{
	capture_free(&capture);
	capture_model(&capture, model, &run, &snapshot, path, pmu);
}

double known(struct value value)
{
	if (!value_known(value))
		fail_msg("unavailable: %s %s", value.event ? value.event : "", value.reason);
	return value.number;
}
