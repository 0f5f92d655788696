# shellcheck shell=bash disable=SC2154
# One 10 ms sample of 4 events on every CHA.

masks=(0xc816fe 0xc807fe 0xc80ffe 0x10c81782)
four=("${masks[@]/#/uncore_cha/event=0x35,umask=}")
four=("${four[@]/%/01/}")
counters=256

# usage: sample_row NAME SAMPLES BYTES_EACH
sample_row() {
	cost=$((instructions / $2))
	printf '%-32s %12d %9d %11s %11s %12d %7d\n' "$1" $cost $((accesses / $2)) \
		"$(quotient "$accesses" $(($2 * counters)))" "$(quotient "$interrupts" "$2")" \
		$(($(modelled_ns "$instructions" "$accesses") / $2 / 1000)) "$3"
}

# usage: sample_text NAME SECONDS LINES_IN_A_SAMPLE COMMAND...
sample_text() {
	local samples

	begin out "${@:4}"
	until (($(wc -l <out) > 10 * $3)); do rest 0.5; done
	measure note_size_and_rest "$2"
	finish
	samples=$(($(head -c "$last_byte" out | tail -c +$((first_byte + 1)) | wc -l) / $3))
	sample_row "$1" $samples $(((last_byte - first_byte) / samples))
}

# The size of the output is its writer's position in it.
note_size_and_rest() {
	read -r _ first_byte <"/proc/$reader/fdinfo/1"
	rest "$1"
	read -r _ last_byte <"/proc/$reader/fdinfo/1"
}

measure_pfnl_samples() {
	begin_pfnl "${four[@]/#/--event=}" --time 0.01
	measure rest_and_finish 60
}

part_sample() {
	local perf raw=("${masks[@]/#/cha/config=}")

	raw=("${raw[@]/%/00000135}")
	measure_background
	printf '\nOne 10 ms sample of 4 events on 64 CHAs\n'
	printf '%-32s %12s %9s %11s %11s %12s %7s\n' reader instructions accesses "a counter" \
		interrupts "modelled us" bytes
	if with_perf; then
		modprobe intel_uncore
		sample_text "perf stat, all CHAs summed" 3 4 \
			perf stat -a -x, --log-fd 1 -I 10 "${four[@]/#/-e}"
		perf=$cost
		sample_text "perf stat, each CHA" 0.5 256 \
			perf stat -a -x, --log-fd 1 -I 10 --no-merge -A "${four[@]/#/-e}"
		sample_text "pcm-raw, each CHA" 1 1 "$here/../../system/lib/pcm-raw" 0.01 \
			-e "${raw[0]}" -e "${raw[1]}" -e "${raw[2]}" -e "${raw[3]}"
	fi
	measure_pfnl_samples
	sample_row "pfnl, each CHA, recorded" $((microseconds / 10000)) \
		$(($(stat -c %s store/run.pfnl) / $(listed snapshots)))
	target "1.15 accesses a counter" "100 * accesses <= 115 * counters * microseconds / 10000"
	with_perf || return 0
	echo "pfnl needs $(ratio "$perf" "$cost") of the instructions of perf's cheapest form."
	target "1/20 of the instructions" "20 * cost <= perf"
}

part_size() {
	measure_background
	begin_pfnl "${four[@]/#/--event=}" --time 0.01
	measure rest 12
	finish
	echo $((instructions / (microseconds / 10000)))
}
