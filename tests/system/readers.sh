# shellcheck shell=bash disable=SC2016,SC2034
# Who pays for sampling. Unless told otherwise, the module would take CPUs 1 and 3.

readers_are() { grep -qx "reader_cpus $1" /sys/kernel/debug/pathfinder/plan 2>/dev/null; }

# usage: sample_until READERS OPTION...
sample_until() {
	pfnl monitor --savename r --quiet --pmu CHA --time 0.1 "${@:2}" &
	eventually readers_are "$1"
	grep Cpus_allowed_list /proc/$!/status >allowed
	eventually test -s store/r.pfnl
	kill -TERM $!
	wait $! || :
}

fact() { pfnl list --format json r | jq -r ".facts.$1"; }

guest_spares_a_running_program() {
	start 3 4 gups-r
	sample_until "1 2" --app-exist gups-r
}
check_spares_a_running_program() { equal "$(fact reader_cpus)" 1,2; }

guest_spares_a_child_that_pins_itself_later() {
	sample_until "0 3" --app 'sleep 1; taskset -c 1 sleep 600; :'
}
check_spares_a_child_that_pins_itself_later() {
	[[ $(fact reader_cpus) == "1,3; from "*" s: 0,3" ]]
	[[ $(fact pfnl_cpu_seconds) =~ [1-9] ]]
}

guest_takes_the_cpu_that_is_asked_for() {
	start 2 4 gups-r
	sample_until "1 2" --app-exist gups-r --reader-cpu 2
	has allowed $'\t2$'
	exits 2 pfnl monitor --reader-cpu 4
	has err 'reader-cpu 4 names a CPU that is not online'
}

guest_counts_only_on_some_cpus() {
	start 2 4 gups-r
	pfnl monitor --app-exist gups --cpus 2-3 --count 1 --time 2 --format json >figures.json &
	eventually grep -qsx 'core_cpus 2-3' /sys/kernel/debug/pathfinder/plan
	wait $!
	save_ledger
}
check_counts_only_on_some_cpus() {
	holds '($figures | map(.component // "" | select(test("core|^L2$")) | test("^core2-3")) | length > 0 and all),
		within("CXL reads"; $figures | value({scope: "application", component: "core2-3-core_LLC",
			metric: "requests", path: "DRd", place: "CXL"});
			$ledger | one({process: "gups-r", path: "DRd", place: "CXL"}).requests; 10)'
}
