# shellcheck shell=bash disable=SC2016,SC2034
# Every way to stop keeps the last, partial snapshot and frees the counters.
kernels=(6.12)

# pfnl runs on socket 0's reader. Another CPU might be off the host's cores when it is asked to start
# or stop the boxes, and they would count for less or more than the span.
clock=('--event=uncore_imc/event=1,umask=1,name=clock/' --reader-cpu 1 --format json)

# usage: spans_are FILTER   The filter gets the snapshots' lengths. Each must hold its clock's ticks.
spans_are() {
	holds '$figures | where({component: "socket0-MC0"})
		| (map(.seconds) | {ok: ('"$1"'), note: "\(length) snapshots in \(add) s"}),
		  within("ticks"; sum(.value); sum(.seconds) * 2.4e9; 5)'
}

guest_count() { pfnl monitor "${clock[@]}" --time 0.5 --count 3 >figures.json; }
check_count() { spans_are 'length == 3 and min >= 0.5'; }

guest_duration() { pfnl monitor "${clock[@]}" --time 2 --duration 3 >figures.json; }
check_duration() { spans_are 'length == 2 and .[0] == 2 and .[1] >= 1 and .[1] < 2'; }

guest_shortest_time() { pfnl monitor "${clock[@]}" --time 0.001 --count 200 >figures.json; }
check_shortest_time() { spans_are 'length == 200 and min == 0.001'; }

count_for_a_while() {
	eventually session_runs
	let_time_pass 1 "the length of the partial snapshot, whose clock ticks are checked"
}

guest_exit_of_the_watched() {
	sleep infinity &
	local sleeper=$!
	pfnl monitor "${clock[@]}" --time 200 --pid $sleeper >figures.json &
	count_for_a_while
	kill $sleeper
	wait $!
}
check_exit_of_the_watched() { spans_are 'length == 1 and .[0] < 200'; }

stop_with() {
	# A shell starts background jobs with SIGINT ignored.
	env --default-signal pfnl monitor "${clock[@]}" --time 200 >figures.json &
	count_for_a_while
	kill "-$1" $!
	wait $!
	equal "$(twin status in_use)" 0 "controls left behind"
}

guest_sigint() { stop_with INT; }
check_sigint() { spans_are 'length == 1 and .[0] < 200'; }

guest_sigterm() { stop_with TERM; }
check_sigterm() { check_sigint; }

guest_sighup() { stop_with HUP; }
check_sighup() { check_sigint; }

# As when ssh drops a minute into the night.
guest_a_hangup_keeps_the_run_that_was_to_be_replaced() {
	pfnl monitor "${clock[@]}" --time 0.1 --count 3 --savename night >/dev/null
	env --default-signal pfnl monitor "${clock[@]}" --time 200 --savename night --overwrite >/dev/null &
	eventually session_runs
	kill -HUP $!
	wait $!
}
check_a_hangup_keeps_the_run_that_was_to_be_replaced() {
	pfnl list --format json >runs.json
	holds '$runs | same("snapshots"; map({(.run): .snapshots}) | add; {night: 3, "night~failed": 1})'
}
