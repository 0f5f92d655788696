# shellcheck shell=bash disable=SC2016,SC2034
# Which running processes --app-exist takes.

watch() {
	exits 0 pfnl monitor --time 1 --count 1 --format json --app-exist "$@"
	mv out figures.json
}

# A copy of gups-r under another name, with these arguments after its own.
start_as() {
	cp /usr/local/bin/gups-r "/run/$1"
	start 3 3 "/run/$1" 20 1 "${@:2}"
}

guest_words_and_descendants() {
	start_pair 2
	watch parsec_gups_absent
	has err parsecmgmt
	has err gups-r
	has err absent
}
check_words_and_descendants() {
	holds 'same("watched"; $figures | watched - ["parsecmgmt"]; ["gups-r", "parsec-compute"])'
}

guest_an_exact_name_wins() {
	start_as red_fox
	start_as redder
	watch red_fox
}
check_an_exact_name_wins() { holds 'same("watched"; $figures | watched; ["red_fox"])'; }

guest_arguments_come_last() {
	start_as carrier --input=zebra.dat
	watch zebra
	mv figures.json by_argument.json
	start_as zebras
	watch zebra
}
check_arguments_come_last() {
	holds 'same("first"; $by_argument | watched; ["carrier"]), same("then"; $figures | watched; ["zebras"])'
}

guest_never_itself_or_its_ancestors() {
	exits 1 sh -c 'pfnl monitor --count 1 --app-exist quagga; exit'
	has err quagga
	exits 1 pfnl monitor --count 1 --app-exist pfnl
}

guest_waits_for_a_match() {
	pfnl monitor --time 1 --count 1 --format json --app-exist gups --wait >figures.json 2>err &
	local monitor=$!
	eventually grep -qi wait err
	start 2 4 gups-r
	wait $monitor
}
check_waits_for_a_match() { holds 'same("watched"; $figures | watched; ["gups-r"])'; }

# A process that shares its CPU is counted only once it has met every group of counters.
guest_neighbours_are_named() {
	start_pair 2
	pfnl monitor --quiet --savename run --app-exist parsec &
	eventually session_runs
	await_cxl_reads 2 1000000
	kill -INT $! && wait $!
	pfnl build run --format json >figures.json
}
check_neighbours_are_named() {
	holds '$figures | same("watched"; watched - ["parsecmgmt"]; ["parsec-compute"]),
		(where({scope: "neighbour"}) | (map(.pid) | unique | length <= 10),
			any(.process == "gups-r" and .place == "CXL" and .value > 0))'
}
