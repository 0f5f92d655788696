# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# What goes on around monitor's recording: marks, a network file system, failures and the clock.
kernels=(6.12)

# The program reads DRAM until the mark, and CXL after it, well within one snapshot.
# Its first life must outlast a whole round of turns, or the DRAM event might get none.
# In some boots every process reads a few lines from CXL, so the ledger gives that life's share.
guest_a_mark_ends_a_snapshot() {
	pfnl monitor --quiet --savename r --time 3600 --count 1 --no-samples &
	monitor=$!
	eventually pfnl list r
	start 2 2 gups-r
	await_instructions 2 25000000
	kill -KILL "$(pidof gups-r)"
	twin ledger "$(twin status started)" >ledger.json
	pfnl mark moved
	start 2 4 gups-r
	await_cxl_reads 2 200000
	pfnl mark enough
	kill -INT $monitor
	wait $monitor
}

check_a_mark_ends_a_snapshot() {
	export PFNL_STORE=$PWD/store
	pfnl list r --format json >list.json
	pfnl build r --path DRd --pmu core_LLC --to moved --format json >before.json
	pfnl build r --path DRd --pmu core_LLC --from moved --to enough --format json >after.json
	holds 'def reads($place): where({process: "gups-r", metric: "requests", place: $place}) | sum(.value);
		$list[0].snapshots == 3,
		($before | reads("DRAM") > 100000),
		(($ledger | where({process: "gups-r", path: "DRd", place: "CXL"}) | sum(.requests)) as $few
			| $before | within("reads from CXL before"; reads("CXL"); $few; 2; $few + 100)),
		($after | within("reads from CXL"; reads("CXL"); reads("CXL") + reads("DRAM"); 2))'
}

guest_marks_do_not_shorten_a_run() {
	pfnl monitor --quiet --savename r --time 1 --count 8 --pmu MC \
		--app "while $(command -v pfnl) mark again; do :; done"
	pfnl export r --format json >export.json
}

check_marks_do_not_shorten_a_run() {
	holds '$export | where({metric: "ticks"})
		| (map(select(.time == (.time | floor))) | length) == 8, length > 8,
		  ([.[:-1], .[1:]] | transpose | all(.[0].time - .[1].time + .[1].seconds | fabs < 1e-5))'
}

# The next test could not tell a fault of pfnl from one of the share.
guest_the_share_keeps_a_file_that_is_watched() {
	head -c 400000 /dev/urandom >written
	taskset -c 1 bash -c 'while :; do [ -s "$TWIN_SHARE/watched" ]; done' &
	taskset -c 2 dd if=written of="$TWIN_SHARE/watched" bs=4096 conv=fsync
}
check_the_share_keeps_a_file_that_is_watched() { cmp written ../../watched; }

guest_on_a_network_file_system() {
	export PFNL_STORE=$TWIN_SHARE/network-store
	pfnl doctor --format json >doctor.json
	pfnl monitor --quiet --savename r --time 0.1 --pmu MC 2>said &
	eventually pfnl build r
	pfnl mark one
	ls "$PFNL_STORE" >files
	unshare --uts sh -c 'hostname other && pfnl build r' >/dev/null
	pass_snapshots 3
	pfnl mark two
	kill -INT $!
	wait $!
	cp "$PFNL_STORE/r.pfnl" .

	pfnl monitor --quiet --savename killed --time 0.1 --pmu MC &
	eventually pfnl build killed
	kill -KILL $!
	wait $! || :
	echo '1000,,cycles,1000,100.00,,' >perf.csv
	exits 1 unshare --uts sh -c 'hostname other && pfnl list killed &&
		pfnl import perf.csv --savename killed --overwrite'
}

check_on_a_network_file_system() {
	holds '$doctor | one({check: "store"}) | .case == "network-store" and (.finding | test("9p"))'
	has said 'network file system \(9p\)'
	equal "$(xargs <files)" "r.pfnl r.pfnl-wal"
	equal "$(sqlite3 r.pfnl 'PRAGMA integrity_check')" ok
	pfnl list ./r.pfnl --format json >list.json
	holds '$list[0] | .state == "ended", [.marks[].text] == ["one", "two"]'
	has out '^killed .* unfinished'
	has err 'may still be being recorded on localhost'
}

guest_a_typo_overwrites_nothing() {
	pfnl monitor --quiet --savename r --pmu MC -- true
	exits 127 pfnl monitor --quiet --savename r --pmu MC --overwrite -- ./typo
	pfnl list r --format json >list.json
}

check_a_typo_overwrites_nothing() { holds '$list[0] | .exit_status == 0'; }

guest_an_attached_run_outlasts_its_output() {
	local attach=(pfnl monitor --app-exist gups --time 0.1 --count 20 --format csv)

	start 2 4 gups-r
	exits 1 "${attach[@]}" --savename full --file /dev/full
	has err 'No space left.*the recording goes on'
	{ "${attach[@]}" --savename piped || :; } | head -n 1
	pfnl list --format json >list.json
}

check_an_attached_run_outlasts_its_output() { holds '$list | map(.snapshots) == [20, 20]'; }

guest_the_clock_is_set_back() {
	echo '1000,,cycles,1000,100.00,,' >perf.csv
	date --set '+1 hour'
	pfnl import perf.csv --savename r
	date --set '-1 hour'
	pfnl import perf.csv --savename r
	pfnl list r --format json >list.json
}

check_the_clock_is_set_back() { holds '$list[0].run | test("^r.2$")'; }
