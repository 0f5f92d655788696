# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# monitor with a command of its own.
kernels=(6.12)

guest_runs_as_the_sudo_user() {
	exits 0 as_alice sudo pfnl monitor --quiet --app 'id -un; id -gn; echo $HOME'
	equal "$(xargs <out)" "alice alice /home/alice"
	exits 0 as_alice sudo pfnl monitor --quiet --app 'sudo id -un'
	equal "$(<out)" root
	equal "$(find /home/alice ! -user alice)" "" "files that alice does not own"
}

guest_passes_on_the_exit_status() {
	exits 7 pfnl monitor --quiet --app 'exit 7'
	exits 137 pfnl monitor --quiet --app 'kill -KILL $$'
	exits 127 pfnl monitor --quiet -- no-such-program
}

guest_keeps_the_programs_output_out_of_json() {
	exits 0 pfnl monitor --format json -- echo 'two  words'
	has err '^two  words$'
	lacks out '^[^{]'
}

guest_starts_nothing_after_a_failed_check() {
	exits 2 pfnl monitor --path nonsense -- touch started
	exits 1 as_alice pfnl monitor -- touch started
	modprobe msr allow_writes=on
	wrmsr 0x2002 1
	exits 1 pfnl monitor -- touch started
	wrmsr 0x2002 0
	has err CHA0
	[ ! -e started ]
}

guest_the_command_outlives_the_sampler() {
	pfnl monitor --quiet --app "$wait_at_gate; touch finished" &
	await_gate
	kill -KILL $!
	wait $! || :
	open_gate
	eventually test -e finished
	eventually controls_are 0
}

guest_loads_the_module() {
	rmmod pathfinder
	exits 0 as_alice sudo pfnl monitor --quiet -- true
	[ -d /sys/module/pathfinder ]
}

# The program has exited by the time of the only snapshot.
guest_follows_children_threads_and_migration() {
	local cpu

	pfnl monitor --time 600 --format json --app '
		numactl --physcpubind=0 --membind=4 gups-r 100 2 & echo $! >gups; wait' >figures.json &
	eventually test -s gups
	await_cxl_reads 0 500000
	for cpu in 1 2 3; do
		taskset -a -p -c $cpu "$(<gups)"
		await_cxl_reads $cpu 500000
	done
	kill "$(<gups)"
	wait $!
	save_ledger
}

check_follows_children_threads_and_migration() {
	holds 'demand_reads($figures; $ledger; "gups-r"; "CXL"; 10),
		within("application"; $figures | value({scope: "application", component: "core_LLC",
				metric: "requests", path: "DRd", place: "CXL"});
			$ledger | one({process: "gups-r", path: "DRd", place: "CXL"}).requests; 10),
		same("clusters that ran it"; $ledger | where({scope: "cluster", path: "DRd", place: "CXL"}) | length; 4)'
}
