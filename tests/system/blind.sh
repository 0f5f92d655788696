# shellcheck shell=bash disable=SC2016,SC2034
# With no calibration, on cores that count CXL as DRAM.
machines=(spr-blind) kernels=(6.12)

# usage: record NAME OPTION...   Records both programs while gups-r reads a million lines.
record() {
	local monitor

	pfnl monitor --savename "$1" --app-exist parsec_gups --time 1000 --format json "${@:2}" \
		>figures.json &
	monitor=$!
	eventually session_runs
	await_cxl_reads 0 1000000
	kill $monitor && wait $monitor
	save_ledger
	mv figures.json "$1.json"
	mv ledger.json "$1_ledger.json"
}

guest_dram_never_swallows_cxl() {
	start 0 4 gups-r
	start 1 1 parsecmgmt
	record some --cpus 0-1
	record bare --no-samples
}

check_dram_never_swallows_cxl() {
	local model

	for model in build esti; do
		pfnl $model --app some --format json >"some_$model.json"
		pfnl $model --app bare --format json >"bare_$model.json"
	done
	holds 'def reads($place): where({model: "build", process: "gups-r", metric: "requests", path: "DRd", place: $place})
			| map(select(.component | test("core_LLC"))) | one({});
		def marked: .caveat != null or .value == null;
		(($some, $some_build)
		| within("from CXL"; reads("CXL").value;
			$some_ledger | one({process: "gups-r", path: "DRd", place: "CXL"}).requests; 15),
			same("status"; reads("CXL").status; "modelled")),
		(($bare, $bare_build) | reads("CXL", "DRAM", "remote-DRAM") | marked),
		(($some_esti, $bare_esti) | one({process: "gups-r", metric: "cxl_share"}) | marked)'
}
