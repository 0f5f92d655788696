# shellcheck shell=bash disable=SC2016,SC2034
# Each CHA counts only some events at a time; scaled up, they must give the socket's totals.
machines=(spr spr-60)

guest_totals_with_one_cluster_idle() {
	local monitor

	start_pair 2
	pfnl monitor --savename pair --quiet &
	monitor=$!
	await_snapshots 1
	await_cxl_reads 2 1000000
	kill $monitor && wait $monitor
	pfnl list pair --format json >figures.json
	save_ledger
}

# Only frequent events are compared: those counted a million times, or a quarter as often as all
# demand reads, which is fewer on a slow host.
check_totals_with_one_cluster_idle() {
	pfnl export --app pair --pmu socket1-CHA --every 3600 --format json >counts.json
	holds '($ledger | where({scope: "socket", socket: 1})) as $rows
		| def truth($paths; $places):
			$rows | map(select(.path and (.path | test($paths)) and (.place | test($places))));
		{
			"IA_DRD": truth("DRd"; "LLC|DRAM|CXL"),
			"IA_HIT_DRD": truth("DRd"; "^(SNC-)?LLC"),
			"IA_MISS_DRD": truth("DRd"; "remote|DRAM|CXL"),
			"IA_MISS_DRD_LOCAL_DDR": truth("DRd"; "^(SNC-)?DRAM"),
			"IA_MISS_DRD_CXL_ACC": truth("DRd"; "CXL"),
			"IA_MISS_CXL_ACC": truth("."; "CXL"),
		} | ([1e6, (.IA_DRD | sum(.requests)) / 4] | min) as $enough
		| def counted($event): $counts | value({component: "socket1-CHA", metric: "UNC_CHA_TOR_\($event)"});
		(to_entries[] | select(.value | sum(.requests) >= $enough)
			| within(.key; counted("INSERTS.\(.key)"); .value | sum(.requests); 3)),
		(("IA_MISS_DRD_LOCAL_DDR", "IA_MISS_DRD_CXL_ACC") as $name
			| within("\($name) occupancy"; counted("OCCUPANCY.\($name)"); .[$name] | sum(.ns) * 2.2; 3)),
		within("write-backs"; counted("INSERTS.IA_WBMTOI") + counted("INSERTS.IA_WBMTOE");
			truth("DWr"; ".") | sum(.requests); 3)'
}
