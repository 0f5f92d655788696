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
	rest 2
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

# Prints "UNIT TERMS TERMS..." for each group of the plan that the arguments choose.
plan_groups() {
	pfnl plan --format json "$@" | jq -rs 'map(select(.event)) | group_by(.unit)[]
		| [.[] as $event | $event.groups[] | $event + {group: .}] | group_by(.group)[]
		| [.[0].unit, (.[] | .perf[:-1] + ",name=" + .event + "/")] | join(" ")'
}

# Sets core_events and box_events to perf's arguments for that plan: its groups, on each box.
perf_events() {
	local unit terms box group pin=:D
	local -A seen=()

	core_events=() box_events=()
	while read -r unit terms; do
		group="{${terms// /,}}"
		if [[ $terms == cpu/* ]]; then
			core_events+=(-e "$group$pin") pin=''
		elif [ -z "${seen[$group]-}" ]; then # pfnl repeats some groups; perf need not
			seen[$group]=1
			for box in "/sys/bus/event_source/devices/uncore_${unit}_"[0-9]*; do
				box_events+=(-e "${group//uncore_$unit\//${box##*/}/}")
			done
		fi
	done < <(plan_groups "$@")
}
