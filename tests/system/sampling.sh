# shellcheck shell=bash disable=SC2016,SC2034
# Taking samples: when there are none, when they are lost, and when a CPU comes and goes.

kernels=(6.12)
small=(--path DRd --pmu L1D --time 0.5 --format json --view latency)

# usage: has_after BYTES FILE PATTERN
has_after() { grep -Eq "$3" <(tail -c "+$(($1 + 1))" "$2"); }

# usage: await FILE PATTERN   Waits for the pattern in what is written from now on.
await() { eventually has_after "$(wc -c <"$1")" "$@"; }

some() { echo "\"metric\":\"$1\",\"value\":[1-9]"; }

guest_can_be_left_out() {
	pfnl monitor --quiet --savename off --no-samples --time 0.1 --count 1
	pfnl monitor --quiet --savename raw --event cpu/event=0xc0/ --time 0.1 --count 1
	(ulimit -n 200 && pfnl monitor --quiet --savename few --time 0.1 --count 1)
}

check_can_be_left_out() {
	pfnl latency --app off --app raw --app few | tr -s "\n " " " >out
	has out 'no-samples turns samples off'
	has out 'add --path DRd'
	has out 'raise ulimit -n'
}

guest_losses_are_counted() {
	local monitor

	start 2 4 chase 2 4
	: >figures
	pfnl monitor --app-exist chase --sample-period 101 "${small[@]}" >>figures &
	monitor=$!
	await figures "$(some samples_taken)"
	# While pfnl is stopped, the chase gives many times the samples that the ring holds.
	halt_process $monitor
	await_cxl_reads 2 500000
	kill -CONT $monitor
	eventually grep -Eq "$(some samples_lost)" figures

	# The least that Linux allows is one sample a tick.
	sysctl -q kernel.perf_cpu_time_max_percent=25 kernel.perf_event_max_sample_rate=1
	await figures "$(some sampling_throttles)"
	kill $monitor && wait $monitor
	log_is_clean
	sysctl -q kernel.perf_event_max_sample_rate=100000 kernel.perf_cpu_time_max_percent=0
	dmesg --clear # of the warning that the last setting draws
}

# The CPU is idle when pfnl goes on, so Linux never says what it dropped.
guest_an_untold_loss_is_not_0() {
	local monitor

	start 2 4 chase 2 4
	: >figures.json
	taskset -c 0 pfnl monitor --cpus 2 --sample-period 101 "${small[@]}" >>figures.json &
	monitor=$!
	await figures.json "$(some samples_taken)"
	halt_process $monitor
	await_cxl_reads 2 500000
	halt_process "$(pidof chase)"
	kill $monitor && kill -CONT $monitor && wait $monitor
}

# A process that happens to start on that CPU makes Linux tell after all.
check_an_untold_loss_is_not_0() {
	holds '$figures | where({metric: "samples_lost"}) | any(.value != 0)'
}

guest_a_cpu_that_returns_is_sampled() {
	start 2 4 chase 2 4
	: >figures
	pfnl monitor --app-exist chase --by core --sample-period 1009 "${small[@]}" >>figures &
	await figures samples_taken
	echo 0 >/sys/devices/system/cpu/cpu3/online
	echo 1 >/sys/devices/system/cpu/cpu3/online
	taskset --pid --cpu-list 3 "$(pidof chase)"
	await figures '"component":"core3".*"function":"chase_far"'
}

# The program is born, and changes, on a CPU that is not sampled.
guest_only_the_chosen_cpus_are_sampled() {
	taskset -c 0 pfnl monitor --quiet --savename one --cpus 2 --time 60 --sample-period 101 \
		--path DRd --pmu L1D -- 'chase 0 1 100; taskset -c 2 chase 2 4 100; :'
}

check_only_the_chosen_cpus_are_sampled() {
	pfnl latency --app one --by core --format json >figures.json
	pfnl latency --app one --format json >together.json
	holds '$figures | where({metric: "function_wait_share"})[0].function == "chase_far",
		((., $together) | same("CPUs"; where({metric: "samples"}) | map(.component) | unique; ["core2"]))'
}
