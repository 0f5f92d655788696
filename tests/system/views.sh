# shellcheck shell=bash disable=SC2016,SC2034
# The views ddio, dir and bound, against the ledger.
# The debug kernel spends a twentieth of a chase's cycles with the counters stopped, rotating them.
# The debug kernel spends so long with the counters stopped that this test misses its 3% there.
unmoved=(bound_tells_arithmetic_from_a_chase)

guest_ddio_names_the_busy_slice() {
	twin io 0 0
	twin io 1 20000000 7 30
	pfnl monitor --view ddio --savename io --time 3 --count 1 --format json >figures.json
	save_ledger
	twin io 1 0
}

check_ddio_names_the_busy_slice() {
	pfnl ddio --app io | tee table
	grep -q 'I/O is uneven: socket1-CHA7 takes' table
	holds '($ledger | where({scope: "io"})) as $io
		| ($figures | where({metric: "miss_ratio_with_rfo"}) | length > 0) as $has_rfos
		| {"IO-read": "^read", "IO-write": "full",
		   "IO-partial": (if $has_rfos then "partial" else "partial|RFO" end)} as $kinds
		| def truth($path; $where): $io | where($where) | map(select(.kind | test($kinds[$path])));
		def errors($component; $where):
			($kinds | keys[]) as $path | ("hits", "misses") as $metric
			| {got: ($figures | value({component: $component, path: $path, metric: $metric})),
			   wanted: (truth($path; $where) | sum(.[$metric]))};
		def worst($name; errors):
			[errors] | max_by(.got / .wanted - 1 | fabs) | within($name; .got; .wanted; 3);
		same("busiest"; $figures | where({metric: "busiest"}) | map(.component); ["socket1-CHA7"]),
		worst("worst total"; errors("CHA", "socket1-CHA"; {})),
		worst("worst of the busy slice"; errors("socket1-CHA7"; {cha: 7})),
		worst("worst of any slice";
			($io | map(.cha) | unique[]) as $cha | errors("socket1-CHA\($cha)"; {cha: $cha})),
		within("bandwidth of reads";
			$figures | one({component: "CHA", path: "IO-read", metric: "bandwidth"})
				| .value * .seconds;
			truth("IO-read"; {}) | 64 * sum(.hits + .misses); 3),
		within("imbalance, in thousandths";
			1000 * ($figures | value({component: "socket1-CHA", metric: "imbalance"}));
			$io | group_by(.cha) | map(sum(.hits + .misses)) | 1000 * max / (add / length); 3),
		same("the quiet socket";
			$figures | value({component: "socket0-CHA", path: null, metric: "requests"}); 0),
		same("a slice takes turns";
			$figures | where({component: "socket1-CHA7", metric: "hits"}) | map(.status) | unique;
			["scaled"])'
}

guest_dir_counts_both_sockets_reads() {
	start 0 2 gups-r
	start 2 2 bound-by memory
	pfnl monitor --view dir --time 4 --count 1 --format json >figures.json
	save_ledger
}

check_dir_counts_both_sockets_reads() {
	holds '($ledger | one({scope: "directory", socket: 1})) as $d
		| def got($box; $metric): $figures | value({component: "socket1-\($box)", metric: $metric});
		($d.hits + $d.misses) as $lookups | ($d.snoops + $d.no_snoops) as $at_chas
		| within("lookups"; got("M2M"; "lookup_rate") * $figures[0].seconds; $lookups; 3),
		within("hits"; got("M2M"; "hit_ratio") * $lookups; $d.hits; 3),
		within("misses"; got("M2M"; "miss_ratio") * $lookups; $d.misses; 3),
		within("lookups at the CHAs"; got("CHA"; "lookups"); $at_chas; 3),
		within("snoops"; got("CHA"; "snoop_ratio") * $at_chas; $d.snoops; 3),
		within("updates at the M2Ms"; got("M2M"; "updates"); $d.m2m_updates; 3),
		within("updates at the CHAs"; got("CHA"; "updates"); $d.cha_updates; 3),
		within("bytes of updates"; got("directory"; "update_bandwidth") * $figures[0].seconds;
			64 * ($d.m2m_updates + $d.cha_updates); 3)'
}

guest_bound_tells_arithmetic_from_a_chase() {
	install "$(command -v bound-by)" divide
	install "$(command -v bound-by)" chase
	start 1 1 ./divide divider
	start 2 2 ./chase memory
	# save_ledger takes the run's start from the first uncore control, so add a view that sets some.
	pfnl monitor --view bound,dir --app-exist divide_chase --time 3 --count 1 --format json >figures.json
	save_ledger
	rm divide chase
}

check_bound_tells_arithmetic_from_a_chase() {
	holds 'def figure($process; $metric): $figures | one({scope: "process", process: $process, metric: $metric});
		def share($process; $metric; $key):
			($ledger | one({process: $process, path: null})) as $truth
			| within("\($process) \($metric), in cycles";
				figure($process; $metric).value * $truth.cycles; $truth[$key]; 3);
		same("arithmetic"; figure("divide"; "verdict").place; "on-core"),
		same("chase"; figure("chase"; "verdict").place; "off-core"),
		share("chase"; "off_core_share"; "l2_miss_stalls"),
		share("divide"; "divider_share"; "divider"),
		share("divide"; "other_stall_share"; "divider"),
		share("divide"; "ipc"; "instructions"),
		# Linux stops the counters while it rotates them, so they miss some of its instructions.
		($ledger | one({process: "chase", path: null}) as $truth
			| figure("chase"; "ipc").value * $truth.cycles
			| . > 0.97 * $truth.user_instructions and . < 1.03 * $truth.instructions),
		same("unavailable"; $figures | where({process: "chase", status: "unavailable"}); [])'
}
