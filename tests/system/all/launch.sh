# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Starting and ending runs, in ways that take long to try.
kernels=(6.12)

guest_77_runs_back_to_back() {
	as_alice sh -ec 'for run in $(seq 77); do
		sudo pfnl monitor --quiet --time 0.01 --savename "short$run" --app true
	done'
	exits 0 as_alice pfnl list
	equal "$(grep -Eo 'short[0-9]+' out | sort -u | wc -l)" 77 "recorded runs"
}

session_has_stopped() { [[ $(<"$debugfs/owner") == *'state stopped' ]]; }

# The first stall leaves a backlog, and the second outlasts the wait for the module's last snapshot.
guest_a_run_that_is_held_up_as_it_ends_loses_nothing() {
	local monitor

	pfnl monitor --time 0.2 --format json >/dev/null &
	monitor=$!
	eventually session_runs
	halt_process $monitor
	await_snapshots 20
	kill $monitor && kill -CONT $monitor
	eventually session_has_stopped
	halt_process $monitor
	let_time_pass 11 "the stall"
	kill -CONT $monitor
	wait $monitor
}
