# shellcheck shell=bash disable=SC2016,SC2034
# Sampling aims at a rate, on a processor that counts one slow load in 57.
machines=(gnr-6515p) kernels=(6.12) unmoved=('*') # older kernels lack this core's counters

# Ten seconds, or on a busy host as long as the twin needs for under a second of a Xeon's work.
guest_gups_gives_samples_of_its_device() {
	local monitor

	start 2 3 gups-r
	pfnl monitor --quiet --savename gups --app-exist gups-r &
	monitor=$!
	eventually session_runs
	await_cxl_reads 2 3000000
	await_snapshots 2
	kill $monitor && wait $monitor
}

check_gups_gives_samples_of_its_device() {
	pfnl latency --app gups --format json >figures.json
	holds '($figures | where({scope: "application", place: "CXL", metric: "samples"})) as $cxl
		| ($cxl | value({node: 3})) as $right
		| {ok: ($right >= 500), note: "\($right) samples of node 3 in \($cxl[0].seconds) s"},
		same("samples of node 2"; $cxl | value({node: 2}); 0),
		within("with those that have only a label"; $cxl | value({node: null}); $right; 4),
		same("of no tier"; $figures | where({place: "memory"}); [])'
}

# With every load counted, the shortest period would give far more than Linux allows here. The
# sampler has been at that period, as the CPU was nearly idle.
guest_a_fast_program_is_not_throttled() {
	local monitor

	twin set loads_per_count=1
	sysctl -q kernel.perf_cpu_time_max_percent=25 kernel.perf_event_max_sample_rate=8000 \
		kernel.perf_cpu_time_max_percent=0
	pfnl monitor --quiet --savename fast --time 0.5 &
	monitor=$!
	eventually session_runs
	start 2 3 gups-r
	await_cxl_reads 2 1000000
	kill $monitor && wait $monitor
	sysctl -q kernel.perf_cpu_time_max_percent=25 kernel.perf_event_max_sample_rate=100000 \
		kernel.perf_cpu_time_max_percent=0
	dmesg --clear # of the warning that the last setting draws
}

check_a_fast_program_is_not_throttled() {
	pfnl latency --app fast --format json >figures.json
	holds '$figures | same("throttled"; value({metric: "sampling_throttles"}); 0),
		same("lost"; value({metric: "samples_lost"}); 0),
		(value({metric: "sampling_period"}) | {ok: (. > 10), note: "one in \(.)"})'
}
