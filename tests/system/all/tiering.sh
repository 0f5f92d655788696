# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Moved pages and large processes, on a kernel that has the slow node in DRAM's tier.
# shellcheck source=tests/system/lib/tiering.sh
. "${BASH_SOURCE[0]%/*}/../lib/tiering.sh"
kernels=(6.1)

guest_moves_by_cause() { move_there_and_back; }

check_moves_by_cause() { moves_match_linux; }

pages_marked() { awk '/^numa_pte_updates/ { print $2 }' /proc/vmstat; }
has_marked() { (($(pages_marked) >= $1)); }

# It is too large to be walked. NUMA balancing watches its cold pages, which hides them from
# move_pages() on Linux 6.1.
guest_a_large_process() {
	local marked large

	trap stop_tiering EXIT
	read -r _ < <(exec taskset -c 2 perl -e 'sysread STDIN, $cold, 160 << 20;
		$| = 1; print "ready\n"; 1 while 1' </dev/zero)
	large=$!
	migratepages $large 2 4
	marked=$(pages_marked)
	echo 1 >/proc/sys/kernel/numa_balancing
	eventually has_marked $((marked + 40000))
	stop_tiering
	kill -STOP $large
	pfnl monitor --pid $large --savename r --view tiering --no-samples --time 0.5 --format json >live &
	eventually grep -q '"metric":"resident"' live
	kill -KILL $large
	wait $!
}

check_a_large_process() {
	export_tiering total r
	holds '$total | value({scope: "application", metric: "resident", place: "CXL"})
		| within("MiB on CXL"; . / 1048576; 160; 5)'
}
