# shellcheck shell=bash disable=SC2016,SC2034
# PathFinder's three use cases, and cases 3, 5 and 7 of its paper. Its core 32 is our CPU 2.

# Records until stop_recording.
record() {
	pfnl monitor --quiet --savename run "$@" &
	recorder=$!
	eventually session_runs
	started=$(twin status started)
}

stop_recording() {
	kill -INT "$recorder"
	wait "$recorder"
}

elapsed() { awk -v now="$(twin status time)" -v started="$started" 'BEGIN { print now - started }'; }

# usage: analyse FILE MODEL... [-- OPTION...]
analyse() {
	local models=() model file=$1

	shift
	while [[ $# -gt 0 && $1 != -- ]]; do
		models+=("$1") && shift
	done
	for model in "${models[@]}"; do
		pfnl "$model" --app run --format json "${@:2}"
	done >"$file"
}

guest_use_case_1() {
	pfnl monitor -app "sudo numactl --physcpubind=2 --membind=4 mbw -q -t1 -n 24 8" \
		-online build -time 5 -savename run -path DRd,RFO,HWPF,DWr,LD,ST -pmu default >table
	twin ledger "$(twin status started)" >ledger.json
}
check_use_case_1() {
	has table 'mbw .* reads (99|100)[.0-9]*% of its lines from CXL'
	analyse figures.json build esti analy
	holds 'cxl_share($figures; $ledger; "mbw"), tier_latency($figures; $ledger; "HWPF"; "CXL"),
		same("verdict"; $figures | verdict_of; jammed_by("mbw")), ($figures | no_check_failed)'
}

start_redis() {
	numactl --physcpubind=3 --membind=4 redis-server --bind 127.0.0.1 --save '' \
		--enable-debug-command local >redis.log &
	eventually redis-cli ping
	redis-cli debug populate 30000 key 200
	# Redis's own client stands in for YCSB's workload A: as many reads as updates.
	cp "$(command -v redis-benchmark)" /run/ycsb
	numactl --physcpubind=3 --membind=4 /run/ycsb -l -q -P 32 -r 30000 -n 2000 -d 200 \
		-t get,set >/dev/null &
}

# Uncalibrated, redis's own prefetches might be a load on a faster device, and analy says so.
guest_use_case_2() {
	printf '%s\n' '[node4]' 'idle-latency = 345' 'far-idle-latency = 405' >idle.ini
	start_redis
	local client=$!

	record --app-exist ycsb_redis --time 4 --config idle.ini
	await_snapshots 1
	starting=$(elapsed)
	start_mbw 2
	local mbw=$!

	running=$(elapsed)
	pass_snapshots 2
	ending=$(elapsed)
	kill $mbw
	wait $mbw || :
	ended=$(elapsed)
	pass_snapshots 2
	kill $client # so that the ledger has nothing from after the recording
	stop_recording
	echo "[$starting, $running, $ending, $ended]" >moments.json
	twin ledger "$started" "$(elapsed)" >ledger.json
}
check_use_case_2() {
	analyse figures.json esti analy
	analyse series.json analy -- --series
	holds 'cxl_share($figures; $ledger; "redis-server"),
		tier_latency($figures; $ledger; "DRd"; "CXL"),
		any($series | where({metric: "victim"})[]; .process == "redis-server"),
		($series | no_check_failed)'
	holds 'def verdicts($from; $to): $series
			| map(select(.seconds > 3 and .time - .seconds >= $from and .time <= $to))
			| group_by(.time | round) | map(select(any(.metric == "culprit")) | verdict_of)
			| unique;
		$moments[0] as [$starting, $running, $ending, $ended]
		| same("before mbw"; verdicts(0; $starting); [calm]),
		  same("while it runs"; verdicts($running; $ending); [jammed_by("mbw")]),
		  same("after it"; verdicts($ended; infinite); [calm])'
}

# PathFinder's text and its numactl flags disagree. As in the text, PARSEC is on local memory,
# and both programs are on one core.
guest_use_case_3() {
	start 2 2 parsecmgmt 50
	start 2 4 gups-r 30
	pfnl monitor -app_exist parsec_gups -online esti,analy -savename run \
		-path DRd,RFO,HWPF,DWr,LD,ST -pmu default --count 1 --time 8 --format json >figures.json
	save_ledger
}
check_use_case_3() {
	holds 'def slowdown($process): $figures
			| value({process: $process, metric: "slowdown", method: "stall-share"});
		(("gups-r", "parsec-compute") as $process | cxl_share($figures; $ledger; $process)),
		(("DRAM", "CXL") as $place | tier_latency($figures; $ledger; "DRd"; $place)),
		same("verdict"; $figures | verdict_of; calm), ($figures | no_check_failed),
		slowdown("gups-r") > 1, slowdown("parsec-compute") < 0.02'
}

guest_rising_cxl_share() {
	local share=0

	for policy in --membind=2 --interleave=2,4 --membind=4; do
		read -r _ < <(exec numactl --physcpubind=2 $policy gups-r)
		pfnl monitor --pid $! --online esti,analy --time 3 --count 1 --format json >figures.json
		kill $!
		save_ledger
		mv figures.json figures$share.json
		mv ledger.json ledger$share.json
		share=$((share + 50))
	done
}
check_rising_cxl_share() {
	holds 'def rises($members): [$figures0, $figures50, $figures100]
			| map(value($members + {process: "gups-r"})) | same("\($members)"; .; unique);
		cxl_share($figures0; $ledger0; "gups-r"), cxl_share($figures50; $ledger50; "gups-r"),
		cxl_share($figures100; $ledger100; "gups-r"),
		rises({metric: "cxl_stall_share"}), rises({metric: "slowdown", method: "stall-share"}),
		rises({metric: "queue", component: "FlexBus+MC", path: "DRd"}),
		(($figures0, $figures50, $figures100) | same("verdict"; verdict_of; calm))'
}

guest_bandwidth_of_each_flow() {
	start 3 4 gups-r
	start 3 4 parsecmgmt
	start_mbw 2
	pfnl monitor --online analy --time 8 --count 1 --format json >figures.json
	save_ledger
}
check_bandwidth_of_each_flow() {
	holds '("mbw", "gups-r", "parsec-compute") as $process
		| ($figures | one({process: $process, metric: "bandwidth"})) as $flow
		| within("\($process), bytes/s"; $flow.value;
			 64 * ($ledger | true_cxl_reads($process)) / $flow.seconds; 10),
		  $flow.status == "modelled"'
}

guest_pages_migrate() {
	start 2 4 gups-r
	local pid=$!

	record --pid $pid --time 1
	await_snapshots 6
	before=$(elapsed)
	migratepages $pid 4 2
	after=$(elapsed)
	pass_snapshots 6
	stop_recording
	echo "{\"before\": $before, \"after\": $after}" >moved.json
}
check_pages_migrate() {
	analyse phases.json mater -- --option cluster --path DRd --pmu core_LLC
	analyse early.json esti -- --to 5
	analyse late.json esti -- --from "$(jq '.after + 1' moved.json)"
	holds 'def app($metric): value({scope: "application", metric: $metric});
		($phases | where({scope: "application", metric: "window_mean", place: "CXL"})) as $windows
		| ($windows | map(select(.value > 0.2 * $windows[0].value)) | .[-1].time) as $step
		| {ok: ($step > $moved[0].before - 1 and $step < $moved[0].after + 1),
		   note: "step at \($step) s for a move from \($moved[0].before) to \($moved[0].after) s"},
		  $windows[-1].value < 0.02 * $windows[0].value,
		  ($early | app("cxl_share") > 0.95), ($late | app("cxl_share") < 0.05),
		  ($late | app("cxl_stall_share") < 0.05)'
}
