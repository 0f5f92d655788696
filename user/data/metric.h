/* SPDX-License-Identifier: GPL-2.0 */
/* What a figure measures. The names are what users' scripts select on, so they must not change. */
#ifndef PFNL_DATA_METRIC_H
#define PFNL_DATA_METRIC_H

/* c2c counts these for all samples, the shared cache lines, one cache line and one offset. */
#define ACCESS_METRICS(X, METRIC, prefix)              \
	X(METRIC##LOCAL_HITMS, prefix "local_hitms")   \
	X(METRIC##REMOTE_HITMS, prefix "remote_hitms") \
	X(METRIC##LOADS, prefix "loads")               \
	X(METRIC##STORE_HITS, prefix "store_hits")     \
	X(METRIC##STORE_MISSES, prefix "store_misses") \
	X(METRIC##STORES, prefix "stores")             \
	X(METRIC##LOCKED, prefix "locked")

/* Each is listed once, under the first model that emits it. */
#define EACH_METRIC(X)                                                 \
	/* build */                                                    \
	X(METRIC_ARRIVALS, "arrivals")                                 \
	X(METRIC_ATTRIBUTED_REQUESTS, "attributed_requests")           \
	X(METRIC_BANDWIDTH, "bandwidth")                               \
	X(METRIC_INGRESS, "ingress")                                   \
	X(METRIC_LLC_PREFETCHES, "llc_prefetches")                     \
	X(METRIC_MISSES, "misses")                                     \
	X(METRIC_REQUESTS, "requests")                                 \
	X(METRIC_SHARE, "share")                                       \
	X(METRIC_SHARE_OF_PLACE, "share_of_place")                     \
	X(METRIC_SHARE_OF_UNCORE, "share_of_uncore")                   \
	X(METRIC_STREAMING_STORES, "streaming_stores")                 \
	X(METRIC_FULL_LINE_STORES, "full_line_stores")                 \
	/* esti */                                                     \
	X(METRIC_CORE_LATENCY, "core_latency")                         \
	X(METRIC_CXL_SHARE, "cxl_share")                               \
	X(METRIC_CXL_STALL, "cxl_stall")                               \
	X(METRIC_CXL_STALL_SHARE, "cxl_stall_share")                   \
	X(METRIC_CXL_WEIGHT, "cxl_weight")                             \
	X(METRIC_EXCESS, "excess")                                     \
	X(METRIC_LATENCY, "latency")                                   \
	X(METRIC_RESIDENCY, "residency")                               \
	X(METRIC_SLOWDOWN, "slowdown")                                 \
	X(METRIC_SLOWDOWN_IF_CXL, "slowdown_if_cxl")                   \
	X(METRIC_STALL, "stall")                                       \
	X(METRIC_STALL_CAUSED, "stall_caused")                         \
	X(METRIC_STALL_CAUSED_SHARE, "stall_caused_share")             \
	X(METRIC_STALL_NESTED, "stall_nested")                         \
	X(METRIC_STALL_OVERLAPPING, "stall_overlapping")               \
	X(METRIC_STALL_OVERLAPPING_SHARE, "stall_overlapping_share")   \
	X(METRIC_STALL_PER_REQUEST, "stall_per_request")               \
	X(METRIC_STALL_SHARE, "stall_share")                           \
	X(METRIC_STALL_WITHIN, "stall_within")                         \
	X(METRIC_STALL_WITHIN_SHARE, "stall_within_share")             \
	X(METRIC_TIME_BEYOND_CHA, "time_beyond_cha")                   \
	X(METRIC_TIME_CHA, "time_cha")                                 \
	X(METRIC_TIME_DIMM, "time_dimm")                               \
	X(METRIC_TIME_FLEXBUS, "time_flexbus")                         \
	X(METRIC_TIME_IN_QUEUE, "time_in_queue")                       \
	X(METRIC_TIME_MESH, "time_mesh")                               \
	X(METRIC_TIME_QUEUEING, "time_queueing")                       \
	X(METRIC_TIME_TOTAL, "time_total")                             \
	X(METRIC_WAITING, "waiting")                                   \
	X(METRIC_WAITING_OWN, "waiting_own")                           \
	/* analy */                                                    \
	X(METRIC_AGGRESSOR, "aggressor")                               \
	X(METRIC_BANDWIDTH_SHARE, "bandwidth_share")                   \
	X(METRIC_BUSY, "busy")                                         \
	X(METRIC_CULPRIT, "culprit")                                   \
	X(METRIC_FULL, "full")                                         \
	X(METRIC_FULL_OUTBOUND, "full_outbound")                       \
	X(METRIC_LONGEST_QUEUE, "longest_queue")                       \
	X(METRIC_OCCUPANCY, "occupancy")                               \
	X(METRIC_QUEUE, "queue")                                       \
	X(METRIC_QUEUE_EXCESS, "queue_excess")                         \
	X(METRIC_QUEUE_OWN, "queue_own")                               \
	X(METRIC_EPISODE, "episode")                                   \
	X(METRIC_EPISODE_AGGRESSOR, "episode_aggressor")               \
	X(METRIC_EPISODE_VICTIM, "episode_victim")                     \
	X(METRIC_QUEUE_SHARE, "queue_share")                           \
	X(METRIC_VICTIM, "victim")                                     \
	/* mater */                                                    \
	X(METRIC_AMPLITUDE, "amplitude")                               \
	X(METRIC_ANOMALIES, "anomalies")                               \
	X(METRIC_ANOMALY, "anomaly")                                   \
	X(METRIC_CORRELATION, "correlation")                           \
	X(METRIC_CORRELATION_OF_CHANGES, "correlation_of_changes")     \
	X(METRIC_DRIFT, "drift")                                       \
	X(METRIC_FORECAST, "forecast")                                 \
	X(METRIC_MAXIMUM, "maximum")                                   \
	X(METRIC_MEAN, "mean")                                         \
	X(METRIC_MINIMUM, "minimum")                                   \
	X(METRIC_MOVING_AVERAGE, "moving_average")                     \
	X(METRIC_PERIOD, "period")                                     \
	X(METRIC_PERIOD_SNAPSHOTS, "period_snapshots")                 \
	X(METRIC_PHASE, "phase")                                       \
	X(METRIC_PHASES, "phases")                                     \
	X(METRIC_RESOLUTION, "resolution")                             \
	X(METRIC_SLOPE, "slope")                                       \
	X(METRIC_TREND, "trend")                                       \
	X(METRIC_WINDOWS, "windows")                                   \
	X(METRIC_WINDOW_LATENCY, "window_latency")                     \
	X(METRIC_WINDOW_MEAN, "window_mean")                           \
	X(METRIC_WINDOW_SLOWDOWN, "window_slowdown")                   \
	/* compare */                                                  \
	X(METRIC_CPI, "cycles_per_instruction")                        \
	X(METRIC_CYCLES, "cycles")                                     \
	X(METRIC_ESTIMATED_SLOWDOWN, "estimated_slowdown")             \
	X(METRIC_RUNS, "runs")                                         \
	X(METRIC_RUN_CPI, "run_cycles_per_instruction")                \
	X(METRIC_RUN_CYCLES, "run_cycles")                             \
	X(METRIC_RUN_SLOWDOWN, "run_slowdown")                         \
	X(METRIC_CYCLES_A, "cycles_a")                                 \
	X(METRIC_CYCLES_A_SPREAD, "cycles_a_spread")                   \
	X(METRIC_CYCLES_B, "cycles_b")                                 \
	X(METRIC_CYCLES_B_SPREAD, "cycles_b_spread")                   \
	X(METRIC_CYCLES_CHANGE, "cycles_change")                       \
	X(METRIC_EXPLAINED_CYCLES_CHANGE, "explained_cycles_change")   \
	X(METRIC_EXPLAINED_SLOWDOWN, "explained_slowdown")             \
	X(METRIC_INSTRUCTIONS_A, "instructions_a")                     \
	X(METRIC_INSTRUCTIONS_A_SPREAD, "instructions_a_spread")       \
	X(METRIC_INSTRUCTIONS_B, "instructions_b")                     \
	X(METRIC_INSTRUCTIONS_B_SPREAD, "instructions_b_spread")       \
	X(METRIC_INSTRUCTIONS_CHANGE, "instructions_change")           \
	X(METRIC_PER_INSTRUCTION, "per_instruction")                   \
	X(METRIC_RUNS_A, "runs_a")                                     \
	X(METRIC_RUNS_B, "runs_b")                                     \
	X(METRIC_SECONDS_A, "seconds_a")                               \
	X(METRIC_SECONDS_A_SPREAD, "seconds_a_spread")                 \
	X(METRIC_SECONDS_B, "seconds_b")                               \
	X(METRIC_SECONDS_B_SPREAD, "seconds_b_spread")                 \
	X(METRIC_SECONDS_CHANGE, "seconds_change")                     \
	X(METRIC_SLOWDOWN_PART, "slowdown_part")                       \
	X(METRIC_SLOWDOWN_SPREAD, "slowdown_spread")                   \
	X(METRIC_UNEXPLAINED_SLOWDOWN, "unexplained_slowdown")         \
	/* latency and c2c */                                          \
	X(METRIC_CUTOFF, "cutoff")                                     \
	X(METRIC_FUNCTION_FULL_WAIT_SHARE, "function_full_wait_share") \
	X(METRIC_FUNCTION_P50, "function_p50")                         \
	X(METRIC_FUNCTION_P50_CYCLES, "function_p50_cycles")           \
	X(METRIC_FUNCTION_SAMPLES, "function_samples")                 \
	X(METRIC_FUNCTION_WAIT_SHARE, "function_wait_share")           \
	X(METRIC_LINE_CUMULATIVE_SHARE, "line_cumulative_share")       \
	X(METRIC_LINE_FALSE_SHARE, "line_false_share")                 \
	X(METRIC_LINE_HOME_SHARE, "line_home_share")                   \
	X(METRIC_LINE_SHARE, "line_share")                             \
	X(METRIC_MAPPING_FULL_WAIT_SHARE, "mapping_full_wait_share")   \
	X(METRIC_MAPPING_P50, "mapping_p50")                           \
	X(METRIC_MAPPING_P50_CYCLES, "mapping_p50_cycles")             \
	X(METRIC_MAPPING_SAMPLES, "mapping_samples")                   \
	X(METRIC_MAPPING_WAIT_SHARE, "mapping_wait_share")             \
	X(METRIC_MEAN_CYCLES, "mean_cycles")                           \
	X(METRIC_OFFSET_CV, "offset_cv")                               \
	X(METRIC_OFFSET_MEAN_CYCLES, "offset_mean_cycles")             \
	X(METRIC_OFFSET_MEDIAN_CYCLES, "offset_median_cycles")         \
	X(METRIC_P50, "p50")                                           \
	X(METRIC_P50_CYCLES, "p50_cycles")                             \
	X(METRIC_P90, "p90")                                           \
	X(METRIC_P90_CYCLES, "p90_cycles")                             \
	X(METRIC_P99, "p99")                                           \
	X(METRIC_P99_CYCLES, "p99_cycles")                             \
	X(METRIC_SAMPLES, "samples")                                   \
	X(METRIC_SAMPLES_ANALYSED, "samples_analysed")                 \
	X(METRIC_SAMPLES_LOST, "samples_lost")                         \
	X(METRIC_SAMPLES_TAKEN, "samples_taken")                       \
	X(METRIC_SAMPLING_COVERAGE, "sampling_coverage")               \
	X(METRIC_SAMPLING_PERIOD, "sampling_period")                   \
	X(METRIC_SAMPLING_THRESHOLD, "sampling_threshold")             \
	X(METRIC_SAMPLING_THROTTLES, "sampling_throttles")             \
	X(METRIC_SHARED_LINES, "shared_lines")                         \
	X(METRIC_SOURCE_FULL_WAIT_SHARE, "source_full_wait_share")     \
	X(METRIC_SOURCE_P50, "source_p50")                             \
	X(METRIC_SOURCE_P50_CYCLES, "source_p50_cycles")               \
	X(METRIC_SOURCE_SAMPLES, "source_samples")                     \
	X(METRIC_SOURCE_WAIT_SHARE, "source_wait_share")               \
	X(METRIC_UNLISTED_LINES, "unlisted_lines")                     \
	X(METRIC_UNLISTED_SHARE, "unlisted_share")                     \
	X(METRIC_WAIT_SHARE, "wait_share")                             \
	/* advise; latency has areas too */                            \
	X(METRIC_AREA_BYTES, "area_bytes")                             \
	X(METRIC_AREA_COST, "area_cost")                               \
	X(METRIC_AREA_FULL_WAIT_SHARE, "area_full_wait_share")         \
	X(METRIC_AREA_P50, "area_p50")                                 \
	X(METRIC_AREA_P50_CYCLES, "area_p50_cycles")                   \
	X(METRIC_AREA_SAMPLES, "area_samples")                         \
	X(METRIC_AREA_SOURCE_COST, "area_source_cost")                 \
	X(METRIC_AREA_WAIT_SHARE, "area_wait_share")                   \
	X(METRIC_CYCLES_SAVING, "cycles_saving")                       \
	X(METRIC_HEAT, "heat")                                         \
	X(METRIC_PING_PONG, "ping_pong")                               \
	X(METRIC_PLACEMENT_QUALITY, "placement_quality")               \
	X(METRIC_REGION_BYTES, "region_bytes")                         \
	X(METRIC_REGION_COST, "region_cost")                           \
	X(METRIC_SAVING, "saving")                                     \
	X(METRIC_WAIT_COST, "wait_cost")                               \
	/* bound */                                                    \
	X(METRIC_DIVIDER_SHARE, "divider_share")                       \
	X(METRIC_HIT_RATE, "hit_rate")                                 \
	X(METRIC_IPC, "ipc")                                           \
	X(METRIC_MEMORY_STALL_SHARE, "memory_stall_share")             \
	X(METRIC_MISS_PENDING_SHARE, "miss_pending_share")             \
	X(METRIC_OFF_CORE_SHARE, "off_core_share")                     \
	X(METRIC_ON_CORE_SHARE, "on_core_share")                       \
	X(METRIC_OTHER_STALL_SHARE, "other_stall_share")               \
	X(METRIC_SLOWDOWN_AT_LOWER_CLOCK, "slowdown_at_lower_clock")   \
	X(METRIC_VERDICT, "verdict")                                   \
	/* ddio */                                                     \
	X(METRIC_BUSIEST, "busiest")                                   \
	X(METRIC_HITS, "hits")                                         \
	X(METRIC_IMBALANCE, "imbalance")                               \
	X(METRIC_MISS_RATIO, "miss_ratio")                             \
	X(METRIC_MISS_RATIO_WITH_RFO, "miss_ratio_with_rfo")           \
	X(METRIC_SLICE_SHARE, "slice_share")                           \
	/* dir */                                                      \
	X(METRIC_HIT_RATIO, "hit_ratio")                               \
	X(METRIC_LOOKUPS, "lookups")                                   \
	X(METRIC_LOOKUP_RATE, "lookup_rate")                           \
	X(METRIC_SNOOP_RATIO, "snoop_ratio")                           \
	X(METRIC_UPDATES, "updates")                                   \
	X(METRIC_UPDATE_BANDWIDTH, "update_bandwidth")                 \
	X(METRIC_UPDATE_RATE, "update_rate")                           \
	/* tiering */                                                  \
	X(METRIC_COMPACTED, "compacted")                               \
	X(METRIC_DEMOTED, "demoted")                                   \
	X(METRIC_MIGRATED, "migrated")                                 \
	X(METRIC_MIGRATED_BALANCING, "migrated_balancing")             \
	X(METRIC_MIGRATED_DAMON, "migrated_damon")                     \
	X(METRIC_MIGRATED_DEMOTION, "migrated_demotion")               \
	X(METRIC_MIGRATED_MBIND, "migrated_mbind")                     \
	X(METRIC_MIGRATED_OTHER, "migrated_other")                     \
	X(METRIC_MIGRATED_SYSCALL, "migrated_syscall")                 \
	X(METRIC_MIGRATION_SHARE, "migration_share")                   \
	X(METRIC_NOT_MIGRATED, "not_migrated")                         \
	X(METRIC_PROMOTED, "promoted")                                 \
	X(METRIC_RESIDENT, "resident")                                 \
	/* sampler */                                                  \
	X(METRIC_CPU_TIME, "cpu_time")                                 \
	X(METRIC_GAPS, "gaps")                                         \
	X(METRIC_LONGEST_TICK, "longest_tick")                         \
	X(METRIC_MISSED_TICKS, "missed_ticks")                         \
	X(METRIC_TICKS, "ticks")                                       \
	/* damage */                                                   \
	X(METRIC_UNREADABLE, "unreadable")                             \
	/* failure */                                                  \
	X(METRIC_EXIT_STATUS, "exit_status")                           \
	/* calibrate */                                                \
	X(METRIC_EXPECTED, "expected")                                 \
	X(METRIC_IDLE_LATENCY, "idle_latency")                         \
	X(METRIC_FAR_IDLE_LATENCY, "far_idle_latency")                 \
	X(METRIC_PEAK_BANDWIDTH, "peak_bandwidth")                     \
	/* c2c */                                                      \
	ACCESS_METRICS(X, METRIC_, "")                                 \
	ACCESS_METRICS(X, METRIC_SHARED_, "shared_")                   \
	ACCESS_METRICS(X, METRIC_LINE_, "line_")                       \
	ACCESS_METRICS(X, METRIC_OFFSET_, "offset_")

enum metric {
	METRIC_NONE,
	METRIC_EVENT, /* this and the next two are printed as the figure's own_name */
	METRIC_MARK,
	METRIC_CANDIDATE,
#define ENUMERATE(metric, name) metric,
	EACH_METRIC(ENUMERATE)
#undef ENUMERATE
	METRICS
};

#endif
