# shellcheck shell=bash disable=SC2016,SC2034
# The twin's counters disagree with Intel's lists, and calibrate must learn how.
machines=(spr)

# usage: calibrate_and_observe CPU SWITCH...
calibrate_and_observe() {
	export XDG_CONFIG_HOME=$PWD/config
	twin set "${@:2}"
	pfnl calibrate >calibration.txt
	start "$1" 4 gups-r
	pfnl monitor --app-exist gups-r --time 3 --count 1 --savename run --overwrite --format json \
		>figures.json
	save_ledger
	pfnl list run --format json >list.json
}

guest_only_retired_loads_see_cxl() {
	calibrate_and_observe 0 offcore=dram far_cha=dram write_insert=16 label=pmem loads_per_count=57
}

check_only_retired_loads_see_cxl() {
	has calibration.txt 'counted by its retired loads'
	holds 'def cha($place): $figures
			| one({component: "socket0-CHA", path: "DRd", place: $place, metric: "requests"});
		demand_reads($figures; $ledger; "gups-r"; "CXL"; 5),
		demand_reads($figures; $ledger; "gups-r"; "remote-DRAM"; 5),
		cha("CXL").status == "unavailable", (cha("remote-DRAM").caveat | test("take CXL")),
		($figures | one({component: "CXL", path: "ST", metric: "requests"})
			| .caveat == null, within("writes"; .value; $ledger | one({scope: "device"}).writes; 3)),
		($list[0].calibration.node4 | same("label"; ."sample-label"; "PMEM or CXL"),
			within("one load in"; ."sample-one-in" | tonumber; 57; 10))'
}

guest_ports_and_prefetches_are_not_counted() {
	calibrate_and_observe 2 read_insert=0 write_insert=0 cha_prefetch=none offcore_rfo=none
}

# The M2PCIe box counts the lines instead. It does so for half of the time, which a busy host makes
# uneven, but its reads and writes share that half.
check_ports_and_prefetches_are_not_counted() {
	holds 'def lines($path): $figures | value({component: "CXL", path: $path, metric: "requests"});
		demand_reads($figures; $ledger; "gups-r"; "CXL"; 5),
		($list[0].calibration.node4 | same("learnt"; [.cha, .core, ."port-reads", ."port-writes"];
			["acc,acc,none", "cxl,none,cxl", "no", "no"])),
		($figures | one({component: "socket1-CHA", path: "HWPF", place: "CXL", metric: "requests"})
			| .status == "unavailable"),
		within("writes in 1000 reads"; 1000 * lines("ST") / lines("LD");
			$ledger | one({scope: "device"}) | 1000 * .writes / .reads; 3)'
}

# With an L2 of this size, the first buffer is too large for the LLC, as where that is partitioned.
guest_a_small_llc_is_still_timed() {
	echo 1024K >size
	XDG_CONFIG_HOME=$PWD/config unshare --mount sh -ec '
		for file in /sys/devices/system/cpu/cpu*/cache/index2/size; do
			mount --bind size "$file"
		done
		pfnl calibrate --format json' >calibration.json
}

check_a_small_llc_is_still_timed() {
	holds 'def idle($place): $calibration | value({metric: "idle_latency", place: $place});
		idle("LLC") > 0, idle("LLC") < idle("DRAM") / 2'
}
