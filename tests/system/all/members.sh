# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# The quick tests of members on the newest kernel, and two slow ones.
# shellcheck source=tests/system/members.sh
. "${BASH_SOURCE[0]%/*}/../members.sh"
kernels=(7)

# The birth of the child that stays is among what is dropped.
guest_the_living_are_found_after_an_overflow() {
	mkfifo last
	sh -c "$wait_at_gate"'; { read -r line <last & } ; brood 4200 0' &
	local parent=$!
	pfnl monitor --pid $parent "${uncore[@]}" >figures.json &
	monitor=$!
	eventually session_runs
	halt_process $monitor
	open_gate
	wait $parent
	kill -CONT $monitor
	goes_on
	echo >last
	wait $monitor
	rm last
}

# One of two programs has a link to a pipe for its debug file, at which its reader waits for ever.
guest_a_stuck_reader_costs_only_its_names() {
	local reader

	touch pipe
	objcopy -g --add-gnu-debuglink=pipe /usr/local/bin/gups-r trap
	rm pipe && mkfifo pipe
	start 2 4 chase 2 4
	start 3 4 ./trap 20
	pfnl monitor --savename trapped --app-exist chase --app-exist trap --quiet --path DRd --pmu L1D \
		2>err &
	monitor=$!
	eventually grep -q 'trap get no more names' err
	reader=$(pgrep -n pfnl-names)
	equal "$(ps -o user= -p "$reader")" nobody "the reader's user"
	pass_snapshots
	kill $monitor
	wait $monitor
	rm pipe trap
}

check_a_stuck_reader_costs_only_its_names() {
	pfnl latency --app trapped --top 1000 --format json >total.json
	holds '$total | any(.function == "chase_far"), any(.object // "" | endswith("/trap")),
		all(select(.object // "" | endswith("/chase")) | .function)'
}
