# shellcheck shell=bash disable=SC2016,SC2034
# The recording that monitor makes.
kernels=(6.12)

guest_gives_the_live_figures() {
	start_pair 0
	pfnl monitor --app-exist gups --savename r --time 0.5 --count 4 --format json >live.json
	cp /proc/vmstat .
}

check_gives_the_live_figures() {
	local promotions=measured

	[[ $PWD != */spr,debug,* ]] || { lacks vmstat pgdemote && promotions=unavailable; }
	pfnl build --app r --series --format json | cmp - live.json
	pfnl export --app gups --every 60 --format json >export.json
	holds '$export | map(select(.metric == "resident" and .process == "gups-r")) | max_by(.value).place == "CXL"'
	holds '$export | any(.metric == "promoted" and .status == $status)' --arg status $promotions
	holds '$export | any(.metric == "cpu_time" and .value > 0)'
	pfnl list r >details
	has details 'numa_balancing: [0-9]'
}

guest_is_the_sudo_users_and_takes_marks() {
	exits 3 as_alice sudo pfnl monitor --quiet --savename r --time 0.1 \
		--app 'sleep 0.5; '"$(command -v pfnl)"' mark warm; sleep 0.5; exit 3'
	equal "$(stat -c '%U %n' /home/alice/.local/share/pfnl/runs/r.*)" \
		"alice /home/alice/.local/share/pfnl/runs/r.pfnl"
	as_alice "$(command -v pfnl)" list --format json r >list.json
	as_alice "$(command -v pfnl)" build r --from warm --format json >warm.json
}

check_is_the_sudo_users_and_takes_marks() {
	holds '$list[0] | .exit_status == 3 and .marks[0].time > 0.5 and .marks[0].time < .seconds - 0.5'
	holds '$warm | map(.time - .seconds) | max - $list[0].marks[0].time | fabs < 0.1'
}

guest_survives_sigkill() {
	pfnl monitor --savename r --time 0.1 --pmu MC --format json >live &
	eventually grep -q '"time":3' live
	kill -KILL $!
	wait $! || :
	head -n -1 live >live.json
	pfnl list --format json r >list.json
	pfnl build r >/dev/null
}

check_survives_sigkill() {
	holds '$list[0] | .state == "cut off" and .seconds > $live[-1].time - 1'
}
