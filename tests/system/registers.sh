# shellcheck shell=bash disable=SC2016,SC2034
# pfnl against perf stat, which programs the same boxes through Linux's intel_uncore.
kernels=(6.12) only_these_kernels=1 # 6.1 does not know the CXL boxes

guest_control_words_equal_perfs() {
	local events=() boxes unit terms

	pfnl plan --format json >plan.json
	twin controls >/dev/null
	pfnl monitor --time 1 --count 1 --quiet
	twin controls >pfnl.json

	# Each event goes to one box: rotating them all on every box would swamp the emulator.
	modprobe intel_uncore
	while IFS=/ read -r unit terms _; do
		boxes=(/sys/bus/event_source/devices/"$unit"_[0-9]*)
		events+=("-e${boxes[${#events[@]} % ${#boxes[@]}]##*/}/$terms/")
	done < <(LC_ALL=C sed -n 's/.*"perf":"\(uncore_[^"]*\)".*/\1/p' plan.json | sort -u)
	perf stat -a -o counts "${events[@]}" -- sleep 1
	twin controls >perf.json
}

check_control_words_equal_perfs() {
	holds 'def words: map(select(.unit != "core") | [.unit, (.config | sub("0x0*"; ""))]) | unique;
		[$plan, $pfnl, $perf | words] as [$planned, $ours, $theirs]
		| same("only from pfnl"; $ours - $theirs; []), same("only from perf"; $theirs - $ours; []),
		  same("written"; $ours; $planned),
		  {ok: ($ours | length > 30), note: "\($ours | length) control words"}'
}

# Outside the twin's model, each of these counts at a rate that depends on every one of its bits.
guest_rates_equal_perfs() {
	local events=(
		'uncore_cha/event=0x35,umask=0x30c8f3fe04,name=cha/'
		'uncore_m2pcie/event=0x41,umask=0x03,name=m2pcie/'
		'uncore_imc/event=0x02,umask=0xff,name=imc/'
		'uncore_m2m/event=0x21,umask=0x302,name=m2m/'
		'uncore_cxlcm/event=0x43,umask=0x01,name=cxlcm/'
		'uncore_cxldp/event=0x02,umask=0x01,name=cxldp/')

	# perf goes first: it leaves the upper halves of the M2M's controls set, and pfnl must not.
	modprobe intel_uncore
	perf stat -a -j -o counts "${events[@]/#/-e}" -- sleep 5
	grep '^{' counts | sed 's/, *$/}/' >perf.json
	pfnl monitor "${events[@]/#/--event=}" --time 5 --count 1 --format json >figures.json
	equal "$(twin status in_use)" 0 "controls left behind"
}

check_rates_equal_perfs() {
	holds '{cha: 64, m2pcie: 12, imc: 16, m2m: 8, cxlcm: 5, cxldp: 5} | to_entries[] as $kind
		| ($perf | one({event: $kind.key}) | (."counter-value" | tonumber) / ."event-runtime" * 1e9)
		  as $rate
		| $figures | where({metric: $kind.key}) | map(select(.component | test("[0-9]$")))
		| same("\($kind.key) boxes"; length; $kind.value),
		  within("worst \($kind.key), a second"; map(.value / .seconds) | max_by(. - $rate | fabs);
			$rate; 1)'
}
