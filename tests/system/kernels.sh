# shellcheck shell=bash disable=SC2016,SC2034
# The main job on each stock kernel, beside the NMI watchdog. Every test checks the kernel's log.
kernels=(6.1 6.12)

main_job() {
	equal "$(</proc/sys/kernel/nmi_watchdog)" 1 "NMI watchdog"
	start_pair 2
	pfnl monitor --app-exist parsec_gups --count 1 --format json >figures.json
	save_ledger
	equal "$(twin status in_use)" 0 "controls left behind"
	rmmod pathfinder
}

main_job_is_right() {
	holds 'demand_reads($figures; $ledger; "gups-r"; "CXL"; 5),
		demand_reads($figures; $ledger; "parsec-compute"; "DRAM"; 5),
		within("CHA"; $figures | value({component: "socket1-CHA", metric: "requests", path: "DRd", place: "CXL"});
			$ledger | one({scope: "socket", socket: 1, path: "DRd", place: "CXL"}).requests; 3)'
}

guest_without_intel_uncore() {
	[ ! -d /sys/module/intel_uncore ]
	main_job
}
check_without_intel_uncore() { main_job_is_right; }

guest_with_intel_uncore() {
	rmmod pathfinder
	modprobe -a intel_uncore pathfinder
	[ -d /sys/bus/event_source/devices/uncore_cha_31 ]
	main_job
}
check_with_intel_uncore() { main_job_is_right; }
