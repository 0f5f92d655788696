# shellcheck shell=bash disable=SC2016,SC2034
# The other processors also leave a colleague half the time. Two have no CXL, so it counts DRAM.
# shellcheck source=tests/system/lib/colleague.sh
. "${BASH_SOURCE[0]%/*}/../lib/colleague.sh"
machines=(skx icx emr gnr) kernels=(6.12) # 6.1 does not know Granite Rapids

# All four need counters 0 to 3. The first counts the loads that missed the LLC.
guest_a_group_of_four() {
	local node=(/sys/devices/system/cpu/cpu2/node*)

	# Skylake has only four, and beside the watchdog pfnl's cycles keep one. docs/module.md says so.
	! grep -q '^model\s*: 85$' /proc/cpuinfo || sysctl -q kernel.nmi_watchdog=0
	beside_pfnl perf stat -x, -o perf.csv -e '{cpu/event=0xd1,umask=0x20,name=reads/,r1d1,r2d1,r8d1}' \
		-- taskset -c 2 chase 2 "${node[0]##*node}" 2000
}
check_a_group_of_four() {
	perf_had_its_half DRAM
	equal "$(grep -c 'leaves it half the time' notes)" 1 "notes of the other user"
	holds 'demand_reads($figures; $ledger; "chase"; "DRAM"; 10)'
}
