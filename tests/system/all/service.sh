# shellcheck shell=bash disable=SC2016,SC2154
# The installed unit, under systemd, through rotations, an experiment and a kill.

# The store starts out full of an earlier service's files, and holds another run besides.
fill_store() {
	local synthetic=$checkout/build/tests/tools/synthetic

	PFNL_STORE=old "$synthetic" --savename service-000001 --count 1 host=localhost
	PFNL_STORE=old "$synthetic" --service --by core --time 1 --split 16 --count 128 \
		cores=112 host=localhost
	du -cb old/*.pfnl | awk 'END { print $1 }'
}

files_are_sound() {
	pfnl list service --format json >service.json
	pfnl list 'service-*' --format json >files.json
	awk '$2 == "total" { print $1 }' sizes >sizes.json
	holds '($files | map(.facts.service_end)) as $ends
		| ($ends | map(select(test("went on"))) | length >= 3),
		same("the end"; $ends[-1]; "the service was stopped"),
		same("gaps and marks"; $service[0].marks | map(.text | sub(" between two.*"; ""));
			["before", "gap: the service stepped aside for an experiment", "gap: the service was cut off"]),
		same("snapshots"; $service[0].snapshots; $files | sum(.snapshots)),
		same("lost"; $service[0].lost; 0),
		{ok: ($sizes | max <= $limit), note: "at most \($sizes | max) bytes, of \($limit)"},
		($service[0].facts | has("summed")),
		$sudo[0].snapshots > 0,
		($followed | map(.time) | unique | length > 1)' --argjson limit "$1"
	has kept service-000001
	lacks kept service-000002
	equal "$(cut -d ' ' -f 1-3 kept | uniq | xargs)" '750 root pfnl 640 root pfnl'
}

# The worker is stopped while the service is away, so the ledger's totals are the ones to find.
totals_are_true() {
	pfnl build service --format json >figures.json
	pfnl export service --pmu socket1-CHA --every 1w --format json >counts.json
	holds 'demand_reads($figures; $ledger; "gups-r"; "CXL"; 5),
		within("at the CHAs";
			$counts | where({metric: "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC"}) | sum(.value);
			$ledger | where({scope: "socket", socket: 1, path: "DRd", place: "CXL"}) | sum(.requests); 5),
		($figures | where({process: "cold"}) == [])'
}

samples_have_names() {
	pfnl latency sampled --format json >latency.json
	holds '($latency | any(.function == "step" and .object == "/usr/local/bin/gups-r")),
		same("doctor"; ($doctor | one({check: "counters"})).status; "ok")'
}

check_under_systemd() {
	local max_bytes

	MAKEFLAGS='' make -s -C "$checkout" install-service DESTDIR="$PWD/root" PREFIX=/usr/local
	max_bytes=$(fill_store)
	unset PFNL_STORE
	"$checkout/tests/twin/run" --systemd --kernel 6.12 --share "$PWD" --timeout 3600 \
		"$checkout/tests/system/lib/service-guest.sh" "$max_bytes"
	export PFNL_STORE=store
	files_are_sound "$max_bytes"
	totals_are_true
	samples_have_names
}
