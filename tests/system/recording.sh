# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# The recording that monitor makes.
kernels=(6.12)

guest_gives_the_live_figures() {
	start_pair 0
	pfnl monitor --app-exist gups --savename r --time 0.5 --count 4 --format json >live.json
}

check_gives_the_live_figures() {
	pfnl build --app r --series --format json | cmp - live.json
	pfnl export --app gups --every 60 --format json >export.json
	holds '$export | map(select(.metric == "resident" and .process == "gups-r")) | max_by(.value).place == "CXL"'
	holds '$export | any(.metric == "promoted" and .status == "measured")'
	holds '$export | any(.metric == "cpu_time" and .value > 0)'
	pfnl list r >details
	has details 'numa_balancing: [0-9]'
}

guest_what_vmstat_lacks_is_not_0() {
	grep -v -e pgpromote -e pgdemote -e numa_ /proc/vmstat >vmstat
	unshare --mount sh -c 'mount --bind vmstat /proc/vmstat &&
		pfnl monitor --pmu MC --savename r --time 0.2 --count 2 --quiet'
}

check_what_vmstat_lacks_is_not_0() {
	pfnl export --app r --every 60 --format json >export.json
	holds '$export | same("promotions"; where({metric: "promoted"}) | map(.status) | unique; ["unavailable"])'
}

guest_is_the_sudo_users_and_takes_marks() {
	local mark

	mark="$(command -v pfnl) mark warm"
	exits 3 as_alice sudo pfnl monitor --quiet --savename r --time 0.2 \
		--app "$wait_at_gate; $mark; touch marked; $wait_at_gate; exit 3" &
	await_snapshots 6
	open_gate
	eventually test -e marked
	pass_snapshots 6
	open_gate
	wait $!
	equal "$(stat -c '%U %n' /home/alice/.local/share/pfnl/runs/r.*)" \
		"alice /home/alice/.local/share/pfnl/runs/r.pfnl"
	as_alice "$(command -v pfnl)" list --format json r >list.json
	cp /home/alice/.local/share/pfnl/runs/r.pfnl .
}

check_is_the_sudo_users_and_takes_marks() {
	holds '$list[0] | .exit_status == 3 and .marks[0].time > 0.5 and .marks[0].time < .seconds - 0.5'
	pfnl build ./r.pfnl --from warm --format json >warm.json
	pfnl build ./r.pfnl --series --path DRd,LD --pmu core_LLC,socket0-MC --format json >series.json
	# A stall makes a snapshot longer, so take their real spans. The cores' spans end a little later.
	holds 'def start: (.time - .seconds) * 1e6 | round;
		def of($component): where({component: $component});
		($series | of("socket0-MC") | map(select(.time - .seconds / 2 >= $list[0].marks[0].time))
		 | .[0] | start) as $from
		| same("start of the boxes"; $warm | of("socket0-MC") | map(start) | unique; [$from]),
		  (($series | of("core_LLC") | map(start | select(. >= $from)) | unique | .[:2]) as $near
		   | $warm | of("core_LLC")[0] | start | IN($near[]))'
}

guest_survives_sigkill() {
	pfnl monitor --savename r --time 0.1 --pmu MC --format json >live &
	eventually grep -Eq '"time":([3-9]|[0-9]{2})' live
	kill -KILL $!
	wait $! || :
	head -n -1 live >live.json
	pfnl list --format json r >list.json
	pfnl build r >/dev/null
}

check_survives_sigkill() {
	holds '$list[0] | .state == "cut off" and .seconds > $live[-1].time - 1'
}
