# shellcheck shell=bash disable=SC2016,SC2034
# pfnl inside a cpuset, with CPUs offline, and with few open files.
cpuset=/sys/fs/cgroup/job

# usage: confined CPUS NODES COMMAND...
confined() (
	[ -e /sys/fs/cgroup/cgroup.procs ] || mount -t cgroup2 none /sys/fs/cgroup
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p $cpuset
	echo "$1" >$cpuset/cpuset.cpus
	echo "$2" >$cpuset/cpuset.mems
	echo $BASHPID >$cpuset/cgroup.procs
	exec "${@:3}"
)

# usage: set_online 0|1 CPU...
set_online() {
	local cpu
	for cpu in "${@:2}"; do echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online"; done
}

guest_cpuset() {
	export XDG_CONFIG_HOME=$PWD/config
	exits 1 confined 3 3 pfnl calibrate
	has err 'node 4.*cpuset'
	exits 1 confined 3 2,4 pfnl calibrate
	has err 'cpuset has no CPU'
	exits 0 confined 3 3-4 pfnl calibrate --file calibration.json
	has err 'node 2 is outside the cpuset'
	pfnl topo --format json >topology.json

	start 2 4 gups-r # outside the cpuset
	confined 0 0 pfnl monitor --app-exist gups --count 1 --format json >figures.json
	save_ledger
}

check_cpuset() {
	holds 'demand_reads($figures; $ledger; "gups-r"; "CXL"; 5),
		($topology[0] | .filter == "acc" and .port == "socket1-PCIe5"),
		($calibration | within("DRAM latency"; value({metric: "idle_latency", place: "DRAM"}); 93; 5)),
		($calibration | one({metric: "idle_latency", place: "remote-DRAM"}).status == "unavailable")'
}

# That leaves CPUs 0 and 3, and in each socket a cluster with no CPU.
guest_gaps_in_cpu_numbers() {
	trap 'set_online 1 1 2' EXIT
	set_online 0 1 2
	pfnl topo --format json >topology.json
	exits 2 pfnl monitor --pmu core2-L2 --count 1
	has err 'no core2'
	start 3 4 gups-r
	pfnl monitor --app-exist gups --count 1 --savename gaps --format json >figures.json
	save_ledger
}

check_gaps_in_cpu_numbers() {
	pfnl build --app gaps --by core --format json >cores.json
	holds 'demand_reads($figures; $ledger; "gups-r"; "CXL"; 5),
		($topology[0] | .clusters == 2 and (.nodes[:4] | map([.socket, .cluster, .cpus]))
			== [[0, 0, [0]], [0, 1, []], [1, 0, []], [1, 1, [3]]]),
		($cores | map(.component // empty | match("^core([0-9]+)-").captures[0].string)
			| index("3") != null and inside(["0", "3"]))'
}

# The usual way to emulate CXL. The module loads with the socket already idle.
guest_socket_without_cpus() {
	trap 'set_online 1 2 3' EXIT
	set_online 0 2 3
	rmmod pathfinder
	pfnl topo >topology.txt
	start 0 2 gups-r
	pfnl monitor --app-exist gups --path DRd,LD --count 1 --format json >figures.json
	save_ledger
}

check_socket_without_cpus() {
	has topology.txt 'node 3 .* socket 1, SNC cluster 1, no CPU online'
	holds 'demand_reads($figures; $ledger; "gups-r"; "remote-DRAM"; 5),
		($figures | where({component: "socket1-MC"}) | map(.reason | test("no CPU online"))
			| same("marks"; unique; [true]))'
}

# The limit leaves room for one CPU's events, but not for two CPUs'.
guest_open_files_do_not_grow_with_cpus() {
	local events

	# These limits leave no room for samples, and the plan depends on whether it has them.
	events=$(pfnl monitor --no-samples --quiet -- grep core_groups /sys/kernel/debug/pathfinder/plan |
		awk '{ for (i = 2; i <= NF; i++) sum += $i; print sum }')
	((events > 32))
	(ulimit -n $((events + 32)) && pfnl monitor --time 0.5 --count 1 --quiet)
	(ulimit -n "$events" && exits 1 pfnl monitor --time 0.5 --count 1 --quiet)
	has err 'ulimit -n'
	echo "note: 4 CPUs of $events events each, with $((events + 32)) open files"
}

# In a mount namespace whose sysfs lists 224 CPUs. all/large counts on a twin that has them.
plan_for_224_cpus() {
	local cpu

	mount -t tmpfs none /sys/devices/system
	cd /sys/devices/system || return
	mkdir -p cpu/cpu{0..223}/topology node/node0/cpu{0..111} node/node1/cpu{112..223}
	for cpu in {0..223}; do echo $((cpu / 112)) >"cpu/cpu$cpu/topology/physical_package_id"; done
	ulimit -n 1024
	pfnl plan
}

guest_plans_224_cpus() {
	exits 0 unshare --mount bash -ec "$(declare -f plan_for_224_cpus); plan_for_224_cpus"
	lacks err example
	has out '0-223'
}
