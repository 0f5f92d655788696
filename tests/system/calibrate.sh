# shellcheck shell=bash disable=SC2016,SC2034
# calibrate must find what each twin's slow tier answers to, and later runs must use that.
machines=(spr spr-exp spr-nocxl)

guest_finds_the_filter_and_later_runs_use_it() {
	export XDG_CONFIG_HOME=$PWD/config
	pfnl calibrate --format json >calibration.json
	pfnl topo --format json >topology.json
	start 0 4 gups-r
	pfnl monitor --app-exist gups-r --path DRd,LD --time 2 --count 1 --savename later \
		--format json >figures.json
	pfnl list later >list.txt
	pfnl list later --format json >list.json
}

check_finds_the_filter_and_later_runs_use_it() {
	local filter=acc
	[[ $PWD != */spr-exp,* ]] || filter=exp
	[[ $PWD != */spr-nocxl,* ]] || filter=remote

	has list.txt "slow-tier filter: $filter"
	has list.txt 'node4 peak-read: [0-9]'
	holds 'def idle($place): $calibration | value({metric: "idle_latency", place: $place});
		def reads($component): $figures
			| value({component: $component, path: "DRd", place: "CXL", metric: "requests"}
				+ if $component == "core_LLC" then {scope: "process"} else {} end);
		$topology[0].filter == $filter,
		$topology[0].port == (if $filter == "remote" then null else "socket1-PCIe5" end),
		idle("LLC") < idle("DRAM"), idle("DRAM") < idle("remote-DRAM"),
		reads("core_LLC") > 10000,
		within("CHA against core"; reads("socket0-CHA"); reads("core_LLC"); 10),
		if $filter == "remote" then empty else
			idle("CXL") > 2 * idle("DRAM"),
			within("from the other socket"; $calibration | value({metric: "far_idle_latency"}); 405; 3),
			($list[0].calibration.node4 | same("learnt"; [.socket, .cxlcm, .cha, ."far-cha", .core,
					."far-core", ."retired-loads", ."write-bytes", ."port-reads"];
				["1", "socket1-CXLCM2", (range(2) | [$filter, $filter, $filter] | join(",")),
					"cxl,cxl,cxl", "cxl,cxl,cxl", "cxl", "32.0", "yes"])),
			($figures | value({component: "socket1-PCIe5", path: "LD", metric: "requests"}))
				>= 0.9 * reads("socket0-CHA")
		end' --arg filter "$filter"
}
