# shellcheck shell=bash disable=SC2034,SC2154
# Memory under the default plan, and 100,000 snapshots of 1 ms.

# What the kernel cannot give back, in kB: this holds the module, its sockets and its perf events.
kernel_memory() {
	awk '/^(SUnreclaim|VmallocUsed|Percpu|PageTables):/ { sum += $2 } END { print sum }' /proc/meminfo
}

begin_memory_table() {
	[ ! -e /sys/module/pathfinder ] || rmmod pathfinder
	measure_background 2
	without=$(kernel_memory)
	printf '\n%-32s %12s %12s %12s %12s\n' "Memory in KiB" "tool's peak" "its heap" kernel together
}

# usage: memory_row WHEN   Sets total.
memory_row() {
	local peak heap kernel=$(($(kernel_memory) - without))

	read -r peak heap < <(awk '/^(VmHWM|RssAnon)/ { printf "%d ", $2 } END { print "" }' "/proc/$reader/status")
	total=$((peak + kernel))
	printf '%-32s %12d %12d %12d %12d\n' "$1" "$peak" "$heap" $kernel $total
}

pfnl_memory_row() {
	memory_row "$1"
	target "19 MB" "total * 1024 < 19000000"
}

part_memory() {
	begin_memory_table
	begin_pfnl
	rest 20
	pfnl_memory_row "pfnl, snapshots of 5 s"
	finish
	begin_pfnl --time 0.001
	rest 3
	pfnl_memory_row "pfnl, snapshots of 1 ms"
	finish
	with_perf || return 0
	perf_events
	begin_memory_table >/dev/null
	begin out perf stat -a -x, --log-fd 1 -I 1000 "${core_events[@]}" "${box_events[@]}"
	memory_row "perf stat -I 1000"
	finish
	modprobe pathfinder
}

part_endurance() {
	local early

	begin_memory_table
	begin_pfnl --time 0.001
	rest 20
	pfnl_memory_row "after 20 s of 1 ms snapshots"
	early=$total
	measure rest 44
	pfnl_memory_row "after 64 s"
	rest 44
	pfnl_memory_row "after 108 s"
	finish
	target "no growth" "100 * total <= 102 * early"
	echo "$(listed snapshots) snapshots in $(listed seconds) s, $(listed lost) lost;" \
		"$((instructions / (microseconds / 1000))) instructions each."
	target "none lost" "$(listed lost) == 0"
	target "100,000 snapshots" "$(listed snapshots) >= 100000"
}
