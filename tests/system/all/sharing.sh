# shellcheck shell=bash disable=SC2016,SC2034
# Freezes and interrupts on the other processors, and on the largest.
# shellcheck source=tests/system/lib/faults.sh
. "${BASH_SOURCE[0]%/*}/../lib/faults.sh"
# shellcheck source=tests/system/lib/sharing.sh
. "${BASH_SOURCE[0]%/*}/../lib/sharing.sh"
read -r -a machines <<<"${PROCESSORS:-skx icx gnr-120}"

guest_leftover_freeze_is_thawed() { count_after_likwid; }
check_leftover_freeze_is_thawed() { all_clocks_were_right; }

guest_freeze_of_a_rival_is_left() { count_beside_frozen_rival; }
check_freeze_of_a_rival_is_left() { only_socket_0_was_frozen; }

guest_interrupts_are_let_in() { at_most_256_accesses_at_a_time; }

thawed() { ask status && [[ $answer == *'"frozen_sockets":0'* ]]; }

# As when LIKWID comes and goes in the night.
guest_freeze_in_mid_run_is_marked_and_then_thawed() {
	trap mend EXIT
	name_clocks
	monitor "${clocks[@]}" --time 2
	fault freeze 1
	eventually thawed
	pass_snapshots 3
	end_sample
	controls_in_use 0
}
check_freeze_in_mid_run_is_marked_and_then_thawed() {
	pfnl export --app r --pmu socket0-CHA3,socket1-CHA3 --format json >counts.json
	holds "$faults"'def story($box): where({component: $box, metric: "mesh"}) | whole
			| map(.reason // if .value > 0 then "counted" else "zero" end) | changes;
		$counts | (story("socket1-CHA3") | goes("frozen"; "counted, another program froze[^,]*, counted")),
			(story("socket0-CHA3") | goes("the other socket"; "counted"))'
	holds "$faults"'$counts | where({component: "socket1-CHA3", metric: "mesh"}) | whole
		| map(select(.value) | .value / .seconds / 1e6) | within("slowest clock, MHz"; min; 2200; 13)'
}
