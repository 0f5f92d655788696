# shellcheck shell=bash disable=SC2016,SC2154
# How far each tool is from the ledger when a program changes tier about every 50 ms.

# The program runs only inside each measurement, so that the ledger's span need not match it.
burst() { echo "kill -CONT $seesaw; sleep $1; kill -STOP $seesaw"; }

# These print the CXL demand reads seen at the CHAs, and at the core.
estimate_perf() {
	perf stat -C 2 -x, -o out "${core_events[@]}" "${box_events[@]}" -- sh -c "$(burst "$1")"
	awk -F, '$3 == "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC" { cha += $1 }
		$3 == "OCR.DEMAND_DATA_RD.PMM" { core += $1; copies++ }
		END { print cha, core / copies }' out
}

estimate_pfnl() {
	pfnl monitor --quiet --time 1 --savename run --overwrite --app "$(burst "$1")" 2>err
	pfnl build --app run --path DRd --format json | jq -rs --argjson pid "$seesaw" '
		map(select(.metric == "requests" and .place == "CXL"))
		| [(.[] | select(.component == "socket1-CHA")), (.[] | select(.pid == $pid and .component == "core_LLC"))]
		| map(.value) | join(" ")'
}

true_reads() {
	twin ledger "$1" | sed -n 's/.*"seesaw".*"DRd","place":"CXL","requests":\([0-9]*\).*/\1/p'
}

part_phases() {
	local seesaw tool seconds since

	modprobe intel_uncore
	perf_events --time 1 --pmu core,CHA
	read -r _ < <(exec taskset -c 2 seesaw 2 4)
	seesaw=$!
	kill -STOP $seesaw
	printf '\nError in CXL reads of a program that changes tier every 40 to 60 ms: mean (worst) of 8\n'
	printf '%-24s %18s %18s\n' "" "at the CHAs" "at the core"
	for seconds in 1 5; do
		for tool in perf pfnl; do
			for _ in {1..8}; do
				since=$(twin status time)
				echo "$("estimate_$tool" $seconds) $(true_reads "$since")"
			done | awk -v name="$tool, $seconds s" '
				{ for (i = 1; i <= 2; i++) {
					off = 100 * sqrt(($i / $3 - 1) ^ 2)
					sum[i] += off
					if (off > worst[i]) worst[i] = off } }
				END { printf "%-24s %9.1f%% (%4.1f%%) %9.1f%% (%4.1f%%)\n", name,
					sum[1] / NR, worst[1], sum[2] / NR, worst[2] }'
		done
	done
	kill -KILL $seesaw
}
