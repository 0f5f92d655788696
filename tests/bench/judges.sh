# shellcheck shell=bash disable=SC2016,SC2154
# The host's half of the parts in guest/accuracy.sh. Each runs in the folder that the guest wrote.

# usage: target WHAT CONDITION   The condition is awk's, so it may hold fractions.
# shellcheck disable=SC2034 # cost exits with the status
target() { awk "BEGIN { exit !($2) }" || { echo "MISSED: $1" && status=1; }; }

# usage: figures MODEL FILE [OPTION...]   The file is a recording, or perf's output.
figures() {
	local run=./$2

	[[ $2 == *.pfnl ]] || { run=${2%.*} && "$pfnl" import "$2" --processor SPR --savename "$run" 2>/dev/null >&2; }
	"$pfnl" "$1" --app "$run" --format json "${@:3}" 2>/dev/null
}

# usage: errors FILE [PID]   Prints the percent by which the core and the CHAs miss seesaw's CXL reads.
errors() {
	local truth='select(.process == "seesaw" and .path == "DRd" and .place == "CXL")' pid

	read -r pid truth < <(jq -rs "map($truth | select(.pid == ${2-.pid})) | max_by(.requests)
		| \"\(.pid) \(.requests)\"" "${1%.*}.ledger")
	if [[ $1 == *.pfnl ]]; then
		figures build "$1" --path DRd | jq -rs --argjson pid "$pid" '
			map(select(.metric == "requests" and .place == "CXL"))
			| [map(select(.pid == $pid and .component == "core_LLC")), map(select(.component == "socket1-CHA"))]
			| map(.[0].value // 0) | join(" ")'
	else
		awk -F, '$3 == "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC" { cha += $1 }
			$3 == "OCR.DEMAND_DATA_RD.PMM" { core += $1; copies++ }
			END { print core / copies, cha + 0 }' "$1"
	fi | awk -v truth="$truth" '{ for (i = 1; i <= 2; i++) $i = 100 * sqrt(($i / truth - 1) ^ 2) } 1'
}

# usage: mean_and_worst COLUMN
mean_and_worst() {
	awk -v i="$1" '{ sum += $i; if ($i > worst) worst = $i }
		END { if (NR) printf "%.1f%% (%.1f%%)", sum / NR, worst }'
}

judge_phases() {
	local tool file core

	printf '\nError in the CXL reads of seesaw over 1 s: mean (worst) of 8\n'
	printf '%-16s %18s %18s\n' "" "at the core" "at the CHAs"
	for tool in perf pfnl; do
		for file in phases-"$tool"-*.{pfnl,csv}; do errors "$file"; done >misses
		core=$(mean_and_worst 1 <misses)
		printf '%-16s %18s %18s\n' $tool "$core" "$(mean_and_worst 2 <misses)"
	done
	target "2% at the core" "${core%%\%*} <= 2"
}

judge_periods() {
	local period pid file ours

	printf '\nThe same at the core, if seesaw has a fixed period: mean (worst) of 3\n'
	printf '%-16s %18s %18s\n' "period in ms" perf pfnl
	while read -r period pid; do
		ours=$(for file in periods-pfnl-*.pfnl; do errors "$file" "$pid"; done | mean_and_worst 1)
		printf '%-16d %18s %18s\n' "$period" \
			"$(for file in periods-perf-*-"$period".csv; do errors "$file" "$pid"; done | mean_and_worst 1)" "$ours"
		target "2% at a period of $period ms" "${ours%%\%*} <= 2"
	done <periods
}

# usage: spread PROGRAM FILE...   The standard deviation of its headline, in percent of the mean.
spread() {
	local file

	for file in "${@:2}"; do
		figures esti "$file" | jq -s --arg name "$1" 'map(select(.headline and .metric == "slowdown"))
			| (map(select(.process == $name)) + .)[0].value'
	done | jq -s 'select(length > 1) | (add / length) as $mean
		| map(. / $mean - 1 | . * .) | add / (length - 1) | sqrt * 10000 | round / 100'
}

# usage: judge_spread SECONDS
judge_spread() {
	local program ours theirs

	printf "\nThe headline's standard deviation over like runs of %d s, in percent of its mean\n" "$1"
	printf '%-16s %12s %12s\n' program perf pfnl
	for program in gups-r seesaw; do
		ours=$(spread $program "spread-pfnl-$program-$1"-*.pfnl)
		theirs=$(spread $program "spread-perf-$program-$1"-*.csv)
		printf '%-16s %12s %12s\n' $program "$theirs" "$ours"
		((${#alone[@]})) || target "half the spread of Linux's rotation" "$ours <= $theirs / 2"
	done
}

judge_spread1() { judge_spread 1; }
judge_spread10() { judge_spread 10; }

# Lists the figures of the command's path map that have a value.
path_map() {
	figures build "$1" | jq -r 'select(.metric == "requests" and has("value") and (.scope // "" | test("process|neighbour|rest") | not))
		| "\(.scope) \(.component) \(.path) \(.place)"' | sort -u
}

judge_brief() {
	local file lacks

	path_map brief-long.pfnl >whole
	printf '\nWhat a command of 0.3 s lacks, in three runs\n'
	for file in brief-perf-*.csv; do
		echo "perf: $(grep -c 'not counted' "$file") of $(grep -c '^[0-9<]' "$file") core events"
	done
	for file in brief-pfnl-*.pfnl; do
		lacks=$(path_map "$file" | comm -13 - whole | wc -l)
		echo "pfnl: $lacks of the $(wc -l <whole) figures in its path map"
		target "a whole path map" "$lacks == 0 && $(wc -l <whole) > 0"
	done
}

# usage: sampler_run NAME   Prints samples, the program's kernel instructions and pfnl's, in a second.
sampler_run() {
	figures latency "sampler-$1.pfnl" --series | jq -s 'map(select(.metric == "samples_taken" and .value and .time > 3.5 and .time < 7.5))
		| if length > 0 then (map(.value) | add) / (map(.seconds) | add) else 0 end'
	jq -s 'map(select(.scope == "process" and .instructions))
		| (map(select(.process == "gups-r") | .instructions - .user_instructions),
		   map(select(.process == "pfnl").instructions)) | add / 4' "sampler-$1.ledger"
}

judge_sampler() {
	local name

	printf "\nThe load sampler on a busy CPU: an estimate, as the ordinary twin's counts vary with the host\n"
	for name in none many usual; do sampler_run $name | xargs; done | awk '
		{ rate[NR] = $1; interrupt[NR] = $2; tool[NR] = $3 }
		END {
			each = (interrupt[2] - interrupt[1]) / rate[2]
			kept = (tool[2] - tool[1]) / rate[2]
			printf "A sample takes %d instructions in its interrupt, and %d in pfnl.\n", each, kept
			printf "By default there are %d a second: %d and %d instructions, or %d modelled us in all.\n",
				rate[3], rate[3] * each, rate[3] * kept, rate[3] * (each + kept) / 3000
		}'
}
