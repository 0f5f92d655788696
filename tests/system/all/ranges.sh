# shellcheck shell=bash disable=SC2016,SC2034
# The ranges of 32 programs' reads must hold the ledger's counts, and not be far wider than needed.
# Each program lives wholly inside the run, so that the ledger has exactly its counts.
kernels=(6.12)

guest_programs() {
	cat >programs <<-'END'
		run() { numactl --physcpubind=2 --membind=4 timeout "$@" >/dev/null; }
		for period in 10 30 50 70 100 140 200 400; do
			run 2 gups-r
			run 2 seesaw 2 4 "$period"
			run 2 gups-r 40
			run 0.6 seesaw 2 4
		done
		true
	END
	pfnl monitor --savename r --time 1 --quiet -- sh programs
	twin ledger "$(twin status started)" >ledger.json
}

check_programs() {
	pfnl build r --path DRd --format json >figures.json
	holds '$figures
		| where({scope: "process", metric: "requests", component: "core_LLC", status: "scaled"})
		| map(select((.process | test("gups-r|seesaw")) and (.place | test("^(LLC|DRAM|CXL)$")) and .low)
			| {pid, path, place} as $key | .truth = ($ledger | where($key) | sum(.requests)))
		| (map(.pid) | unique | length) as $trials
		| (map(select(.low <= .truth and .truth <= .high)) | length) as $held
		| (sum((.high - .low) / 2) / sum(.value - .truth | fabs)) as $wider
		| {ok: ($trials >= 20), note: "\($trials) programs have ranges"},
		  {ok: ($held >= 0.9 * length), note: "\($held) of \(length) ranges hold the truth"},
		  {ok: ($wider <= 5), note: "they reach \($wider * 10 | round / 10) times the mean error"}'
}
