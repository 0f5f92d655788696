# shellcheck shell=bash disable=SC2016,SC2154
# Runs in the ordinary twin, which has a memory model. tests/bench/judges.sh reads what they leave.

# usage: start_stopped PROGRAM...   Sets program to its pid. By default its memory is on CXL.
start_stopped() {
	read -r _ < <(exec numactl --physcpubind="$metered_cpu" --membind=4 "$@")
	program=$!
	kill -STOP $program
}

# usage: burst PID SECONDS
# The program runs only inside each measurement, so that the ledger's span need not match it.
burst() { echo "kill -CONT $1; sleep $2; kill -STOP $1;"; }

# usage: keep NAME TOOL COMMAND   Leaves NAME.pfnl or NAME.csv, and NAME.ledger.
# The tool is pfnl, perf, or perf_with_boxes.
keep() {
	local since boxes=()

	[[ $2 == pfnl ]] || with_perf || return 0
	[[ $2 == pfnl ]] || perf_events
	[[ $2 != perf_with_boxes ]] || boxes=("${box_events[@]}")
	since=$(twin status time)
	if [[ $2 == pfnl ]]; then
		pfnl monitor --quiet --time 1 --savename "$1" --app "$3" 2>err || { cat err >&2 && exit 1; }
		mv "$PFNL_STORE/$1.pfnl" "$TWIN_SHARE"
	else
		perf stat -C "$metered_cpu" -x, -o "$TWIN_SHARE/$1.csv" "${core_events[@]}" "${boxes[@]}" -- sh -c "$3"
	fi
	twin ledger "$since" >"$TWIN_SHARE/$1.ledger"
}

part_phases() {
	local run

	start_stopped seesaw 2 4
	for run in {1..8}; do
		keep "phases-pfnl-$run" pfnl "$(burst $program 1)"
		keep "phases-perf-$run" perf_with_boxes "$(burst $program 1)"
	done
	end_programs $program
}

# Each period has a program of its own. pfnl tells them apart, so one of its runs holds them all.
part_periods() {
	local period run bursts='' programs=()

	for period in 8 16 24 32 48 64 100 128 200; do
		start_stopped seesaw 2 4 $period
		echo "$period $program"
		programs+=("$program") bursts+=$(burst $program 1)
		for run in 1 2 3; do keep "periods-perf-$run-$period" perf "$(burst $program 1)"; done
	done >"$TWIN_SHARE/periods"
	for run in 1 2 3; do keep "periods-pfnl-$run" pfnl "$bursts"; done
	end_programs "${programs[@]}"
}

# usage: like_runs SECONDS RUNS
like_runs() {
	local command run tool

	for command in gups-r "seesaw 2 4"; do
		# shellcheck disable=SC2086
		start_stopped $command
		for ((run = 1; run <= $2; run++)); do
			for tool in pfnl perf; do
				keep "spread-$tool-${command%% *}-$1-$run" $tool "$(burst $program "$1")"
			done
		done
		end_programs $program
	done
}

part_spread1() { like_runs 1 8; }
part_spread10() { like_runs 10 12; }

part_brief() {
	local run command="numactl --physcpubind=$metered_cpu --membind=4 timeout"

	keep brief-long pfnl "$command 3 gups-r >/dev/null || :"
	for run in 1 2 3; do
		keep "brief-pfnl-$run" pfnl "$command 0.3 gups-r >/dev/null || :"
		keep "brief-perf-$run" perf "$command 0.3 gups-r >/dev/null || :"
	done
}

# With a short period the samples outweigh all else that differs from a run without them.
part_sampler() {
	start_stopped gups-r
	keep_sampled none --no-samples
	keep_sampled many --sample-period 100
	keep_sampled usual
	end_programs $program
}

# usage: keep_sampled NAME [OPTION...]
keep_sampled() {
	local since

	kill -CONT "$program"
	pfnl monitor --quiet --time 1 --pid "$program" --savename "sampler-$1" "${@:2}" 2>/dev/null &
	# shellcheck disable=SC2034 # finish reads it
	reader=$!
	until [ -s "$PFNL_STORE/sampler-$1.pfnl" ]; do rest 0.2; done
	rest 3
	since=$(twin status time)
	rest 4
	twin ledger "$since" 4 >"$TWIN_SHARE/sampler-$1.ledger"
	finish
	kill -STOP "$program"
	mv "$PFNL_STORE/sampler-$1.pfnl" "$TWIN_SHARE"
}
