# shellcheck shell=bash disable=SC2016,SC2034
# Without the module: perf takes the commands of plan --perf, and the models work on its output.
unmoved=(round_trip) # perf needs the wide CHA mask

# usage: perf_run NAME PLAN_OPTION...
perf_run() {
	eval "hold $(pfnl plan --perf --time 3 "${@:2}") -o $1.csv"
	eventually grep -q '^ *[0-9]' "$1.csv" # its first interval
	await_cxl_reads 2 500000
	release
}

guest_round_trip() {
	local tor=UNC_CHA_TOR_ reads=.IA_MISS_DRD_CXL_ACC since

	since=$(twin status time)
	rmmod pathfinder
	modprobe intel_uncore
	start 2 4 gups-r
	perf_run paths --path DRd,LD
	perf_run latency --event "{${tor}OCCUPANCY$reads,${tor}INSERTS$reads,UNC_CHA_CLOCKTICKS}"
	twin ledger "$since" >ledger.json
}

# perf gives each event a short turn of its own, so only the second run is held to the ledger.
check_round_trip() {
	pfnl import paths.csv --savename paths --processor SPR
	pfnl import latency.csv --savename latency --processor SPR
	pfnl build paths --format json >build.json
	pfnl esti paths --format json >stalls.json
	pfnl esti latency --format json >esti.json
	holds '($build | where({path: "DRd", metric: "requests"}) as $reads
		| ("core_LLC", "socket1-CHA") as $at
		| ($reads | value({component: $at, place: "CXL"}))
		  > 10 * ($reads | value({component: $at, place: "DRAM"}))),
		($build | value({component: "socket1-MC", path: "LD", metric: "requests"}) > 0),
		($stalls | value({metric: "core_latency"}) > 0),
		within("latency of CXL";
			$esti | value({component: "socket1-CHA0-31", path: "DRd", place: "CXL", metric: "latency"});
			$ledger | one({process: "gups-r", path: "DRd", place: "CXL"}) | .ns / .requests; 5)'
}

guest_cpus_and_boxes() {
	rmmod pathfinder
	modprobe intel_uncore
	eval "$(pfnl plan --perf --cpus 2-3 --event 'cpu/instructions,name=2nd/,cycles:k') -o cpus.csv -- true"
	equal "$(grep -o 'CPU[0-9]\+' cpus.csv | sort -u | xargs)" "CPU2 CPU3" "the CPUs"
	has cpus.csv ',CPU2,[0-9]*,,_2nd,'
	eval "$(pfnl plan --perf --event 'uncore_cha_1/UNC_CHA_CLOCKTICKS/,uncore_cha/event=1/') -o boxes.csv -- true"
}

check_cpus_and_boxes() {
	pfnl import boxes.csv --savename boxes
	pfnl export boxes --format json >counts.json
	holds 'within("the clock of one CHA in 32";
		32 * ($counts | value({component: "socket0-CHA1", metric: "unc_cha_clockticks.1"}));
		$counts | value({component: "socket0-CHA", metric: "uncore_cha/event=0x1/"}); 50)'
}

# What perf's modifiers mean to monitor.
guest_modifiers() {
	start 2 4 gups-r
	pfnl monitor --time 0.5 --count 1 --pmu core2 --format json \
		--event '{instructions:u,instructions:k,cpu/event=0xc0,name=both/}' >figures.json
}

check_modifiers() {
	holds '($figures | value({metric: "INST_RETIRED.ANY:u"})) as $user
		| ($figures | value({metric: "INST_RETIRED.ANY:k"})) as $kernel
		| $user > 0, $kernel > 0,
		within("user and kernel"; $user + $kernel; $figures | value({metric: "both"}); 1)'
}
