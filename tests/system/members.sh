# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# The module says who is watched: names, memory and the end of a run follow from that.
kernels=(6.12)

small=(--path DRd --pmu L1D --time 1 --format json)
uncore=('--event=uncore_imc_0/event=1,umask=1,name=clock/' --time 1 --format json)

runs() { grep -qs '^State:.[^Z]' "/proc/$1/status"; }
snapshots_shown() { sed -n 's/.*"time":\([^,]*\),.*/\1/p' figures.json | uniq | wc -l; }
has_shown_or_ended() { (($(snapshots_shown) >= $1)) || ! runs "$monitor"; }

# Fails if the run ends within a few snapshots.
goes_on() {
	eventually has_shown_or_ended $(($(snapshots_shown) + 2))
	runs "$monitor" || fail "the run has ended"
}

# usage: shows_32_mb_on_cxl PROCESS
shows_32_mb_on_cxl() {
	grep -Eq "\"process\":\"$1\".*\"place\":\"CXL\".*\"metric\":\"resident\",\"value\":3[0-9]{7}," figures.json
}

guest_memory_is_the_programs() {
	pfnl monitor --savename wrapped --view tiering --no-samples "${small[@]}" >figures.json -- \
		'numactl --membind=4 gups-r 20; :' &
	monitor=$!
	eventually shows_32_mb_on_cxl gups-r
	kill $monitor
	wait $monitor || equal $? 143 "exit status"
}

check_memory_is_the_programs() {
	pfnl export --app wrapped --every 86400 --format json >total.json
	holds '$total | within("MB on CXL"; value({scope: "application", metric: "resident", place: "CXL"}) / 1e6; 33.6; 5)'
}

# usage: follow_a_daemon OPTION...   The parent forks and exits at a gate; its child waits at another.
follow_a_daemon() {
	mkfifo last
	sh -c "$wait_at_gate; read -r line <last &" &
	local parent=$!
	pfnl monitor --pid $parent "$@" >figures.json &
	monitor=$!
	eventually session_runs
	open_gate
	wait $parent
	goes_on
	echo >last
	wait $monitor
	rm last
}

guest_a_daemon_is_followed() { follow_a_daemon --no-samples "${small[@]}"; }
guest_a_daemon_is_followed_without_the_cores() { follow_a_daemon "${uncore[@]}"; }

guest_what_a_command_leaves_running_is_named() {
	mkfifo last
	exits 0 pfnl monitor --quiet "${uncore[@]}" -- 'read -r line <last & echo $! >left'
	has err "left 1 .*pid $(<left)"
	rm last
}

guest_a_process_outlives_its_first_thread() {
	start 2 4 leaderless
	pfnl monitor --app-exist leaderless --view latency,tiering --sample-period 1009 "${small[@]}" \
		>figures.json &
	monitor=$!
	eventually grep -q '"metric":"function_wait_share"' figures.json
	eventually grep -q '"function":"read_at_random"' figures.json
	eventually shows_32_mb_on_cxl leaderless
}

guest_brief_children() {
	pfnl monitor --quiet --savename brood --no-samples --time 1 -- \
		numactl --physcpubind=2 --membind=4 brood 150 4700
	twin ledger "$(twin status started)" >ledger.json
}

# The parent reads nothing from its table, and is left out.
check_brief_children() {
	pfnl build --app brood --format json >figures.json
	holds '{path: "DRd", place: "CXL"} as $reads
		| ($figures | where($reads + {component: "core_LLC", metric: "requests"})) as $rows
		| ($rows | where({scope: "process", process: "brood"}) | sort_by(.pid)[1:]) as $children
		| ($children | length > 100),
		same("far off"; $children | map(.value // empty | select(. < 2000 or . > 10000)); []),
		within("all of them"; $rows | value({scope: "application"});
			$ledger | where($reads + {process: "brood"}) | sum(.requests); 50)'
}

guest_a_second_run_is_told_the_owner() {
	as_alice sudo pfnl monitor --quiet --time 1 &
	eventually session_runs
	exits 1 pfnl monitor --count 1 -- touch launched
	has err "pid $(sed -n 's/^pid //p' "$debugfs/owner") of alice"
	[ ! -e launched ]
	exits 0 pfnl plan
}

# usage: in_time_namespace SECONDS   Its clocks are so far from the module's.
in_time_namespace() {
	unshare --time --fork --monotonic="$1" --boottime=5000 pfnl monitor --pid "$(pidof chase)" \
		--view latency --sample-period 1009 "${small[@]}" "${@:2}"
}

guest_in_a_time_namespace() {
	start 2 4 chase 2 4
	in_time_namespace 1000 --duration 2.5 >ahead.json
	in_time_namespace -3 --count 3 >behind.json
}

check_in_a_time_namespace() {
	holds '($ahead | map(.time) | max >= 2.4), ($behind | map(.time) | unique | length >= 3),
		(($ahead, $behind) | any(.function == "chase_far"))'
}
