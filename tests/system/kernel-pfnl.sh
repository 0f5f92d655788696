# shellcheck shell=bash disable=SC2016,SC2034
# How pfnl passes on the module's refusals and faults.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/lib/kernel.sh"
kernels=(6.12)

monitor=(pfnl monitor '--event=uncore_cha/event=0x60,name=steady/' --time 0.5 --count 1 --format json)

guest_second_run_is_told_the_owner() {
	sample -t 400
	exits 1 "${monitor[@]}"
	has err "pid $sampler of root"
	end_sample
}

guest_busy_box() {
	occupy 2
	exits 1 "${monitor[@]}"
	has err 'socket0-CHA3 .*--skip-busy'
	"${monitor[@]}" --skip-busy >skipped.json
	controls_in_use 1
	"${monitor[@]}" --force >forced.json
	controls_in_use 0
}
check_busy_box() {
	holds '($skipped | one({component: "socket0-CHA3"}) | .status == "unavailable" and .value == null),
		($skipped | value({component: "socket0-CHA4"}) > 0),
		($forced | value({component: "socket0-CHA3"}) > 0)'
}
