# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# The core's groups get their turns also on CPUs that have idled, have no tick or lose a counter.
kernels=(6.1 6.12)

# usage: every_group_saw PROCESSES   So many gups-r in the run r lack no figure for want of a turn.
every_group_saw() {
	pfnl build --app r --format json >figures.json
	holds '$figures | where({scope: "process", process: "gups-r", metric: "requests"})
		| same("processes"; map(.pid) | unique | length; $processes),
		  same("figures with no turn"; map(select(.reason // "" | test("no turn"))) | length; 0)' \
		--argjson processes "$1"
}

# After 16 s, a timer that is set by the wheel's lagging clock is up to 2 s late.
# The programs' time is this test's input, so it needs a host with a core to spare.
guest_a_brief_program_on_a_cpu_that_has_idled() {
	local on_each='for cpu in 1 2 3; do numactl --all -C $cpu -m 4 timeout $0 gups-r || :; done'

	sh -c "$on_each" 0.1
	taskset -c 0 pfnl monitor --quiet --savename r -- \
		bash -c '. "$1"; let_time_pass 20 "the idling"; '"$on_each" 0.6 "$lib/../../wait.sh"
}
check_a_brief_program_on_a_cpu_that_has_idled() { every_group_saw 3; }

# usage: turns_go_on_without_a_tick [KERNEL_PARAMETER]   A sampler would keep the tick going.
turns_go_on_without_a_tick() {
	TWIN_APPEND="isolcpus=nohz,domain,3 $*" "$checkout/tests/twin/run" --share "$PFNL_STORE" /bin/sh -c '
		PFNL_STORE=$TWIN_SHARE pfnl monitor --quiet --no-samples --savename r -- \
			sh -c "taskset -c 3 timeout 2 gups-r || :"'
	every_group_saw 1
}
check_a_cpu_that_isolcpus_made_tickless() { turns_go_on_without_a_tick; }
check_a_tickless_cpu_where_threads_run_the_timers() { turns_go_on_without_a_tick threadirqs; }

# As on PREEMPT_RT, a thread runs the timers, so a step does not interrupt the program.
check_a_colleague_is_seen_where_threads_run_the_timers() {
	TWIN_APPEND=threadirqs "$checkout/tests/twin/run" --kernel 6.12 --share "$PWD" /bin/sh -c '
		cd "$TWIN_SHARE" && PFNL_STORE=runs pfnl monitor --quiet --savename r -- \
			perf stat -x, -o perf.csv -e cpu/event=0x2a,umask=1,offcore_rsp=0x703c00001,name=reads/ -- \
			taskset -c 2 chase 2 4 1000'
	PFNL_STORE=runs pfnl list r >facts
	has facts 'shared_cpus: .*(2|[01]-3)'
	jq -R 'split(",") | select(length > 4) | .[4] | tonumber' perf.csv >percent.json
	holds '$percent[0] | {ok: (. >= 40), note: "perf had \(.)% of the time"}'
}

# Linux serves the older of two pinned events, and both need the same fixed counter.
guest_an_older_pinned_event_takes_a_counter() {
	local monitor

	mkfifo control
	start 2 4 gups-r
	hold perf stat -C 2 -e cpu/event=0,umask=3/D --delay -1 --control fifo:control -o perf.txt
	pfnl monitor --quiet --savename r --pmu core_LLC --path DRd --time 0.5 &
	monitor=$!
	eventually session_runs
	pass_snapshots 2
	echo enable >control
	pass_snapshots 2
	release
	pass_snapshots 3
	kill $monitor && wait $monitor
}
check_an_older_pinned_event_takes_a_counter() {
	pfnl build --app r --series --format json >figures.json
	holds '$figures | where({scope: "machine", component: "core_LLC", metric: "requests", path: "DRd", place: "CXL"})
		| map(if .value > 1000 then "counted" else .reason // "too few" end)[:-1] | join("; ")
		| {ok: test("^(counted; )+(a CPU ran uncounted[^;]*; )+counted(; counted)*$"), note: .}'
}

guest_a_plan_of_one_group_samples() {
	start 2 4 gups-r
	pfnl monitor --quiet --savename r --pmu SB --time 1 --count 3 --app-exist gups-r
}
check_a_plan_of_one_group_samples() {
	pfnl latency --app r --format json >figures.json
	holds '$figures | value({scope: "application", place: "CXL", metric: "samples"})
		| {ok: (. > 20), note: "\(.) samples"}'
}
