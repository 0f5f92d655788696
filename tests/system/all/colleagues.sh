# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Colleagues whose events never fit beside pfnl's, and so live on its rests alone.
# shellcheck source=tests/system/lib/colleague.sh
. "${BASH_SOURCE[0]%/*}/../lib/colleague.sh"
kernels=(6.1 6.12 7)

# All four need counters 0 to 3. The first counts the loads that CXL served.
four='{cpu/event=0xd1,umask=0x80,name=reads/,r1d1,r2d1,r8d1}'

guest_a_group_of_four() {
	equal "$(</proc/sys/kernel/nmi_watchdog)" 1 "NMI watchdog"
	beside_pfnl stat_chase 2000 -e "$four"
}
check_a_group_of_four() {
	perf_had_its_half
	pfnl_gave_way 50
}

guest_a_group_of_four_on_the_whole_cpu() { beside_pfnl stat_chase 2000 -C 2 -e "$four"; }
check_a_group_of_four_on_the_whole_cpu() {
	perf_had_its_half
	holds 'demand_reads($figures; $ledger; "chase"; "CXL"; 10)'
}

# By default Linux rotates groups at the pace of our steps, and their phase then decides our share.
guest_our_share_beside_such_a_group() {
	local pace=/sys/devices/cpu/perf_event_mux_interval_ms

	# shellcheck disable=SC2064 # the value that it has now
	trap "echo $(<$pace) >$pace" EXIT
	echo 1 >$pace
	beside_pfnl stat_chase 2000 -C 2 -e "$four"
}
# Its rests are a step longer, which leaves our turns 42% of the time. Linux ranks a CPU-wide group
# with ours, and so gives it half of those too.
check_our_share_beside_such_a_group() {
	perf_had_its_half
	pfnl_gave_way 21
}

# usage: record_chase FILE
record_chase() {
	lean_perf mem record --no-buildid --no-bpf-event -o "$1" -c 503 -- taskset -c 2 chase 2 4 2000
}

guest_perf_mem() {
	record_chase alone.data
	beside_pfnl record_chase beside.data
}
check_perf_mem() {
	local file

	for file in alone beside; do
		perf script -f -i $file.data -F event | grep -c mem-loads, >$file.json
	done
	holds '100 * $beside[0] / $alone[0] | {ok: (. >= 45), note: "\(round)% of \($alone[0]) samples"}'
	pfnl_gave_way 50
}

# The first snapshots are gaps, so the colleague comes after them.
guest_a_cpu_that_returns() {
	local monitor

	pfnl monitor --quiet --savename r --time 0.5 2>notes &
	monitor=$!
	eventually session_runs
	echo 0 >/sys/devices/system/cpu/cpu2/online
	echo 1 >/sys/devices/system/cpu/cpu2/online
	pass_snapshots 4
	stat_chase 2000 -e "$four"
	kill $monitor && wait $monitor
	twin ledger "$(twin status started)" >ledger.json
}
check_a_cpu_that_returns() {
	perf_had_its_half
	has notes 'leaves it half the time'
}
