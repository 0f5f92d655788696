# shellcheck shell=bash disable=SC2034,SC2154
# 100,000 snapshots of 1 ms, with the default plan.

# What the kernel cannot give back, in kB: this holds the module, its sockets and its perf events.
kernel_memory() {
	awk '/^(SUnreclaim|VmallocUsed|Percpu|PageTables):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# usage: memory_row WHEN
memory_row() {
	local tool kernel=$(($(kernel_memory) - without))

	tool=$(awk '/^VmHWM/ { print $2 }' "/proc/$reader/status")
	total=$((tool + kernel))
	printf '%-40s %12d %12d %12d\n' "$1" "$tool" $kernel $total
	target "19 MB" "total * 1024 < 19000000"
}

part_endurance() {
	local without early

	rmmod pathfinder
	measure_background
	without=$(kernel_memory)
	printf '\n%-40s %12s %12s %12s\n' "Memory in KiB" "pfnl's peak" kernel together
	begin_pfnl
	rest 20
	memory_row "snapshots of 5 s"
	finish

	begin_pfnl --time 0.001
	rest 18
	memory_row "after 20 s of 1 ms snapshots"
	early=$total
	measure rest 88
	memory_row "after 108 s"
	finish
	target "no growth" "100 * total <= 102 * early"
	echo "$(listed snapshots) snapshots in $(listed seconds) s, $(listed lost) lost;" \
		"$((instructions / (microseconds / 1000))) instructions each."
	target "none lost" "$(listed lost) == 0"
	target "100,000 snapshots" "$(listed snapshots) >= 100000"
}
