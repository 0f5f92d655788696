# shellcheck shell=bash disable=SC2016,SC2034
# Two programs share a core; each one's demand reads must match the ledger.

observe() {
	pfnl monitor --app-exist parsec_gups --time 5 --count 1 --format json "$@" >figures.json
	save_ledger
}

# usage: reads_match PERCENT DRAM_PLACE
reads_match() {
	holds '("gups-r", "parsec-compute") as $process | ("CXL", $dram) as $place
		| demand_reads($figures; $ledger; $process; $place; $percent)' \
		--argjson percent "$1" --arg dram "$2"
}

guest_steady() { start_pair 2; observe; }
check_steady() { reads_match 5 DRAM; }

guest_throttled() { start_pair 2 20; observe; }
check_throttled() { reads_match 10 DRAM; }

guest_other_cluster() { start_pair 3; observe; }
check_other_cluster() { reads_match 5 SNC-DRAM; }

guest_other_cluster_throttled() { start_pair 3 20; observe; }
check_other_cluster_throttled() { reads_match 10 SNC-DRAM; }

guest_narrow_path() { start_pair 2; observe --path DRd; }
check_narrow_path() { reads_match 5 DRAM; }

guest_narrow_path_throttled() { start_pair 2 20; observe --path DRd; }
check_narrow_path_throttled() { reads_match 10 DRAM; }
