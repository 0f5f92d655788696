# shellcheck shell=bash disable=SC2016,SC2034
# The owner, the module or a CPU goes away in mid-run.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/lib/kernel.sh"
kernels=(6.12)

# usage: set_online 0|1 CPU...
set_online() {
	for cpu in "${@:2}"; do
		echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online"
	done
}

guest_killed_owner() {
	sample -a -g 3 -t 100 -c 16
	kill -KILL $sampler
	wait $sampler || :
	controls_in_use 0
	equal "$(</sys/module/pathfinder/refcnt)" 0 "references to the module"
	"$client" sample -q -c 16 -n 1
}

guest_rmmod_is_refused() {
	sample -t 400
	exits 1 rmmod pathfinder
	has err 'in use'
	pass_snapshots
	end_sample
	rmmod pathfinder
}
check_rmmod_is_refused() { holds "$stream"'$stream | numbers_follow, rates_are_true'; }

guest_load_kill_unload() {
	for _ in {1..5}; do
		"$client" sample -q -a -t 1 -g 2 -c 16 &
		eventually counting
		kill -KILL $!
		wait $! || :
		rmmod pathfinder
		controls_in_use 0
		modprobe pathfinder
	done
}

guest_reader_goes_offline() {
	trap 'set_online 1 3' EXIT
	sample -t 400 -c 64
	set_online 0 3
	has $debugfs/plan '^reader_cpus 1 2$'
	pass_snapshots
	set_online 1 3
	has $debugfs/plan '^reader_cpus 1 3$'
	pass_snapshots
	end_sample
}
check_reader_goes_offline() {
	holds "$stream"'$stream | numbers_follow, rates_are_true, (boxes | all(.fault == 0)),
		same("lost CPUs"; map(.lost // empty) | unique; [3])'
}

guest_socket_goes_offline() {
	trap 'set_online 1 2 3' EXIT
	sample -t 400
	set_online 0 2 3
	controls_in_use $((32 * 4))
	pass_snapshots
	set_online 1 2 3
	pass_snapshots
	end_sample
	controls_in_use 0
}
check_socket_goes_offline() {
	holds "$stream"'$stream | numbers_follow, rates_are_true,
		same("without a reader"; faults({socket: 1, id: 0}); [0, 5, 0]),
		same("other socket"; faults({socket: 0, id: 0}); [0])'
}
