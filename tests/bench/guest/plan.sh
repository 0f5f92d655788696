# shellcheck shell=bash disable=SC2154
# One second of the default plan, on CPUs that are idle or busy, and one context switch under it.

settling=10 # seconds, in which turns are short

# usage: plan_heading TITLE
plan_heading() {
	printf '\n%s\n%-32s %12s %12s %9s %11s %12s\n' "$1" "in a second" instructions \
		"on CPU $metered_cpu" accesses interrupts "modelled us"
}

# usage: plan_row NAME   Sets cost, cpu_cost and touched.
plan_row() {
	cost=$(per_second "$instructions") cpu_cost=$(per_second "$on_cpu") touched=$(per_second "$accesses")
	printf '%-32s %12d %12d %9d %11d %12d\n' "$1" "$cost" "$cpu_cost" "$touched" \
		"$(per_second "$interrupts")" $(($(modelled_ns "$cost" "$touched") / 1000))
}

# usage: perf_row [SECONDS]   Sets perf_cost and perf_touched, which are 0 if perf is left out.
perf_row() {
	local interval=${1-1}

	perf_cost=0 perf_touched=0
	with_perf || return 0
	perf_events
	begin out perf stat -a -x, --log-fd 1 -I "${interval}000" "${core_events[@]}" "${box_events[@]}"
	measure rest $((interval > 2 ? interval : 2))
	finish
	plan_row "perf stat -I ${interval}000"
	perf_cost=$cost perf_touched=$touched
}

# usage: pfnl_row [OPTION...]
pfnl_row() {
	begin store/run.pfnl pfnl monitor --savename run "$@"
	rest $settling
	measure rest 10
	finish
	plan_row "pfnl monitor $*"
}

part_idle() {
	measure_background
	plan_heading "The default plan on four idle CPUs"
	perf_row
	pfnl_row
	target "4 million instructions" "cost <= 4000000"
	pfnl_row --time 1 --quiet
	target "4 million instructions" "cost <= 4000000"
	with_perf || return 0
	echo "pfnl needs $(ratio "$perf_cost" "$cost") of the instructions, and" \
		"$(ratio "$perf_touched" "$touched") of the accesses."
	target "1/20 of the accesses" "20 * touched <= perf_touched"
}

part_busy() {
	keep_busy "$metered_cpu"
	measure_background
	plan_heading "The default plan on four CPUs, of which CPU $metered_cpu is busy"
	perf_row
	pfnl_row --quiet
	target "1.5 million instructions on a busy CPU" "cpu_cost <= 1500000"
	pfnl_row --time 1 --quiet
	end_programs "${loiterers[@]}"
}

# Needs a twin of 64 CPUs. What 32 of them cost must be within 5% of the line from 16 to 64.
part_server() {
	local cpus costs=() line

	keep_busy {0..62..2}
	measure_background 4
	plan_heading "The default plan on 64 CPUs, of which half are busy"
	perf_row
	pfnl_row --time 1 --quiet
	! with_perf || echo "With snapshots of 1 s, pfnl needs $(ratio "$perf_cost" "$cost") of the instructions."
	perf_row 5
	for cpus in 16 32 64; do
		pfnl_row --quiet --cpus 0-$((cpus - 1))
		costs+=("$cost")
	done
	end_programs "${loiterers[@]}"
	line=$((costs[0] + (costs[2] - costs[0]) / 3))
	echo "A busy and an idle CPU add $(((costs[2] - costs[0]) / 24)) instructions;" \
		"32 CPUs are $(((costs[1] - line) * 100 / line))% off that line."
	target "a straight line" "20 * (costs[1] - line) <= line && 20 * (line - costs[1]) <= line"
	with_perf || return 0
	echo "By default, pfnl needs $(ratio "$perf_cost" "$cost") of the instructions."
	target "1/8 of the instructions" "8 * cost <= perf_cost"
}

# Subtracts a short ping-pong from a long one, so that starting the threads is not counted.
# That start varies by millions of instructions, which only many passes make small.
switch_cost() {
	local short

	measure taskset -c "$metered_cpu" ping-pong 1000 "$1"
	short=$on_cpu
	measure taskset -c "$metered_cpu" ping-pong 101000 "$1"
	echo $(((on_cpu - short) / 200000))
}

# usage: switch_row NAME   Sets added to the most that a switch costs beyond bare's.
switch_row() {
	local one=$(($(switch_cost 1) - bare[0])) many=$(($(switch_cost 200) - bare[1]))

	printf '%-32s %12d %12d\n' "$1" $one $many
	added=$((one > many ? one : many))
}

# shellcheck disable=SC2034 # target and the meter read these
part_switch() {
	local bare added background=(0 0 0)

	rmmod pathfinder
	bare=("$(switch_cost 1)" "$(switch_cost 200)")
	printf '\nInstructions for one pass of a pipe ping-pong, with its context switch\n'
	printf '%-32s %12d %12d\n' "threads in each process" 1 200 "no module" "${bare[@]}"
	modprobe pathfinder
	switch_row "added with no session"
	target "nothing with no session" "100 * added <= bare[0]"
	if with_perf; then
		perf_events
		begin out perf stat -C "$metered_cpu" -x, --log-fd 1 -I 1000 "${core_events[@]}"
		switch_row "added by perf stat, for the CPU"
		finish
	fi
	begin_pfnl --time 1
	rest $settling
	switch_row "added by the default plan"
	finish
	target "1,000 a switch" "added < 1000"
}
