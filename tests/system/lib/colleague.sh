# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Someone else counts a chase on CPU 2, beside pfnl.

# Without the kernel's modules and symbols, which perf would take minutes to read here.
lean_perf() {
	unshare --mount sh -c 'mount -t tmpfs none /lib/modules &&
		mount --bind /dev/null /proc/kallsyms && exec perf "$@"' sh "$@"
}

# usage: beside_pfnl COMMAND...
beside_pfnl() {
	local monitor

	pfnl monitor --savename r --time 3600 --format json >figures.json 2>notes &
	monitor=$!
	eventually session_runs
	"$@"
	kill $monitor && wait $monitor
	save_ledger
	pfnl list r >facts
}

# usage: stat_chase ROUNDS OPTION...
stat_chase() { perf stat -x, -o perf.csv "${@:2}" -- taskset -c 2 chase 2 4 "$1"; }

# usage: pfnl_gave_way OUR_PERCENT
pfnl_gave_way() {
	equal "$(grep -c 'leaves it half the time' notes)" 1 "notes of the other user"
	has facts 'shared_cpus: .*(2|[01]-3)'
	holds 'demand_reads($figures; $ledger; "chase"; "CXL"; 10),
		($figures | one({scope: "process", process: "chase", component: "core_LLC", metric: "requests",
				 path: "DRd", place: "CXL"})
		 | within("our percent of the time"; 100 * .coverage; $percent; 10; 100))' --argjson percent "$1"
}

# usage: perf_had_its_half [PLACE]
# perf.csv's event "reads" must have had its half, and have counted the chase's reads from CXL, or there.
# shellcheck disable=SC2120
perf_had_its_half() {
	awk -F, '$3 == "reads" { printf "{\"count\":%s,\"percent\":%s}\n", $1, $5 }' perf.csv >perf.json
	holds '$perf[0] | {ok: (.percent >= 45), note: "perf had \(.percent)% of the time"},
		within("its count"; .count; $ledger | one({process: "chase", path: "DRd", $place}).requests; 15)' \
		--arg place "${1-CXL}"
}
