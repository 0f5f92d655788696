// SPDX-License-Identifier: GPL-2.0
#include "store/keeper.h"

#include "base/clock.h"
#include "base/memory.h"
#include "data/pooling.h"
#include "data/shift.h"
#include "store/store.h"

#define PRUNE_INTERVAL_NS (60 * NS_PER_SECOND)

enum {
	/* A file ends early at this part of the size, so that deleting one frees little at a time. */
	FILES_FEWEST = 8,
};

/* A file begins where the last one ended, unless the clock has been set meanwhile. */
static void date_file(struct keeper *keeper)
{
	uint64_t offset_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
	int64_t step_ns = (int64_t)(offset_ns - keeper->clock_offset_ns);

	if (!keeper->number || llabs(step_ns) > (int64_t)NS_PER_SECOND) {
		keeper->clock_offset_ns = offset_ns;
		keeper->run->started_ns += keeper->number ? step_ns : 0;
	}
	keeper->run->started_ns += (int64_t)(keeper->end_ns - keeper->first_ns);
	keeper->first_ns = keeper->end_ns;
	keeper->first_number = keeper->next_number;
}

/* The open file gets room to double, as its log is copied into it, and to grow meanwhile. */
static uint64_t room_for_closed(const struct keeper *keeper)
{
	uint64_t all = keeper->retention.bytes;

	return all - MIN(all, 2 * keeper->open_bytes + all / FILES_FEWEST / 2);
}

static void prune(struct keeper *keeper)
{
	keeper->closed_bytes = service_prune(
		(struct retention){ room_for_closed(keeper), keeper->retention.age_ns },
		keeper->number);
	keeper->prune_ns = clock_ns(CLOCK_MONOTONIC) + PRUNE_INTERVAL_NS;
}

struct recorder *keeper_open_file(struct keeper *keeper, struct error *err)
{
	g_autofree char *folder = store_folder(), *name = NULL;
	g_autoptr(GArray) numbers = service_numbers(folder);
	struct run *run = keeper->run;
	struct recorder *recorder;

	date_file(keeper);
	if (numbers->len)
		keeper->number =
			MAX(keeper->number, g_array_index(numbers, uint64_t, numbers->len - 1));
	keeper->open_bytes = 0;
	/* Before anything is written, as the disk may be full of files that are past their limits. */
	keeper->number++;
	prune(keeper);
	name = service_name(keeper->number);
	recorder = recorder_open(run, name, false, RECORDER_SERVICE, err);
	if (!recorder)
		return NULL;
	service_sign(run);
	run_set_fact(run, FACT_SERVICE_END, "not recorded");
	/* One name for every file keeps InfluxDB's tags few. */
	free(run->name);
	run->name = xstrdup(SERVICE_RUN);
	return recorder;
}

/* Only where no span reaches across: a mark splits a snapshot, and the core's span may be longer. */
bool keeper_file_is_full(const struct keeper *keeper)
{
	const struct layout *layout = &keeper->run->layout;
	uint64_t length_ns = layout_snapshot_ns(layout);
	uint64_t core_span_ns = length_ns * MAX(layout->snapshots_per_core_span, 1);

	return keeper->end_ns > keeper->first_ns && keeper->end_ns % core_span_ns == 0 &&
	       (keeper->end_ns - keeper->first_ns + length_ns / 2 > keeper->split_ns ||
		keeper->open_bytes > keeper->retention.bytes / FILES_FEWEST);
}

int keeper_add(struct keeper *keeper, struct recorder *recorder, struct snapshot *snapshot,
	       struct error *err)
{
	struct snapshot *stored = snapshot;
	int ret;

	keeper->next_number = snapshot->number + 1;
	keeper->end_ns = snapshot->span.end_ns;
	if (run_is_pooled(keeper->run)) {
		stored = &keeper->pooled;
		if (!stored->words) {
			snapshot_init(stored, keeper->run);
			snapshot_init(&keeper->scratch, keeper->run);
		}
		pooling_sum(stored, &keeper->scratch, snapshot, keeper->run);
	}
	keeper->open_bytes = service_file_bytes(recorder_path(recorder));
	if (keeper->closed_bytes > room_for_closed(keeper) ||
	    clock_ns(CLOCK_MONOTONIC) >= keeper->prune_ns)
		prune(keeper);
	snapshot_shift(stored, -keeper->first_number, -keeper->first_ns);
	ret = recorder_add(recorder, stored, err);
	snapshot_shift(stored, keeper->first_number, keeper->first_ns);
	return ret;
}

void keeper_end(struct keeper *keeper)
{
	if (keeper->end_ns)
		service_prune(keeper->retention, keeper->number + 1);
	snapshot_free(&keeper->pooled);
	snapshot_free(&keeper->scratch);
}
