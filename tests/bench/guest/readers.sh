# shellcheck shell=bash disable=SC2034,SC2154
# Starts and stops the tools that are compared.

# usage: begin FILE COMMAND...   Returns once the command has written to the file, and has settled.
begin() {
	rm -rf out store
	(trap - INT && PFNL_STORE=store exec "${@:2}") >out 2>err &
	reader=$!
	until [ -s "$1" ]; do
		kill -0 "$reader" || { cat err >&2 && exit 1; }
		rest 0.2
	done
	rest 0.5
}

with_perf() { [ -z "$alone" ]; }

# usage: keep_busy CPU...   Linux finds a task on each, which costs the host nothing.
keep_busy() {
	local cpu

	loiterers=()
	for cpu; do
		loiter "$cpu" &
		loiterers+=($!)
	done
}

# usage: end_programs PID...
end_programs() {
	kill -KILL "$@"
	wait "$@" 2>/dev/null || :
}

begin_pfnl() { begin store/run.pfnl pfnl monitor --quiet --savename run "$@"; }

finish() {
	kill -TERM "$reader"
	wait "$reader" || :
}

rest_and_finish() {
	rest "$1"
	finish
}

# usage: listed KEY   Of pfnl's last run.
listed() { PFNL_STORE=store pfnl list --format json | sed -E "s/.*\"$1\":([^,}]*).*/\1/"; }

# Prints "UNIT TERMS TERMS..." for each group of the default plan's boxes.
plan_groups() {
	pfnl plan --time 1 --format json | jq -rs 'map(select(.perf // "" | startswith("uncore"))) | group_by(.unit)[]
		| [.[] as $event | $event.groups[] | $event + {group: .}] | group_by(.group)[]
		| [.[0].unit, (.[] | .perf[:-1] + ",name=" + .event + "/")] | join(" ")'
}

# Sets core_events and box_events to perf's arguments for the default plan: its groups, on each box.
perf_events() {
	local unit terms box group pin=:D words
	local -A seen=()

	[ -z "${core_events-}" ] || return 0
	modprobe intel_uncore
	core_events=() box_events=()
	eval "words=($(pfnl plan --perf))"
	for group in "${words[@]}"; do
		[[ $group != '{cpu/'* ]] || core_events+=(-e "$group$pin") pin=''
	done
	while read -r unit terms; do
		group="{${terms// /,}}"
		[ -z "${seen[$group]-}" ] || continue # pfnl repeats some groups; perf need not
		seen[$group]=1
		for box in "/sys/bus/event_source/devices/uncore_${unit}_"[0-9]*; do
			box_events+=(-e "${group//uncore_$unit\//${box##*/}/}")
		done
	done < <(plan_groups)
}
