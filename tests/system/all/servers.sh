# shellcheck shell=bash disable=SC2016,SC2034
# On the twins of real servers, pfnl must be right once calibrated, and right or marked before.
machines=(gnr-6515p emr-6530 spr-blind) kernels=(6.12)
unmoved=('*') # older kernels take no samples on Granite Rapids

# The first call of a boot calibrates, so call it while nothing else runs.
use_calibration() {
	export XDG_CONFIG_HOME=/run/calibrated
	[ -e /run/calibration.txt ] || { pfnl calibrate >out && mv out /run/calibration.txt; }
	cp -r /run/calibration.txt $XDG_CONFIG_HOME .
}

# Sets $devices to the nodes without CPUs.
find_devices() {
	local node

	devices=()
	for node in /sys/devices/system/node/node*; do
		[ -n "$(<"$node/cpulist")" ] || devices+=("${node##*node}")
	done
}

# usage: observe NAME SECONDS [OPTION...]   Leaves NAME.json and NAME_ledger.json, and a recording.
observe() {
	pfnl monitor --savename "$1" --time "$2" --count 1 --format json "${@:3}" >figures.json
	save_ledger
	mv figures.json "$1.json"
	mv ledger.json "$1_ledger.json"
}

# usage: stop PID...
stop() {
	local pid

	kill "$@"
	for pid; do
		eventually test ! -e "/proc/$pid"
	done
}

# usage: did_enough LEDGER   Each gups-r read so much that a few dozen of its loads were sampled.
did_enough() {
	awk -F '"requests":' '/"gups-r".*"DRd","place":"CXL"/ && $2 + 0 >= 400000 { n++ } END { exit n < 2 }' "$1"
}

# usage: observe_enough NAME [OPTION...]   For 5 s, or for longer where a busy host leaves those too empty.
observe_enough() {
	local seconds

	for seconds in 5 20 80; do
		observe "$1" $seconds "${@:2}"
		! did_enough "$1_ledger.json" || return 0
	done
	fail "the host is too busy: too few reads in $seconds s"
}

# The demo's pair shares a CPU and uses the first device. A second gups-r has a CPU to itself and
# uses the last, so that no two devices are equally busy.
observe_from_each_socket() {
	local cpu own pids

	find_devices
	for cpu in 0 2; do
		own=$(echo /sys/devices/system/cpu/cpu$cpu/node*)
		start $cpu "${own##*node}" parsecmgmt && pids=($!)
		start $cpu "${devices[0]}" gups-r && pids+=($!)
		start $((cpu + 1)) "${devices[-1]}" gups-r && pids+=($!)
		observe_enough socket$((cpu / 2)) --app-exist parsec_gups
		stop "${pids[@]}"
	done
}

# usage: reads_and_writes_are right|right_or_marked
reads_and_writes_are() {
	holds '({figures: $socket0, ledger: $socket0_ledger}, {figures: $socket1, ledger: $socket1_ledger})
		| (process_reads, device_lines) | '"$1"
}

guest_calibrated() {
	use_calibration
	observe_from_each_socket
}
check_calibrated() { reads_and_writes_are right; }

guest_uncalibrated() { observe_from_each_socket; }
check_uncalibrated() { reads_and_writes_are right_or_marked; }

# usage: observe_twice NAME   With the calibration, and as NAME_uncalibrated without it.
observe_twice() {
	observe "$1" 1.5 --online analy
	XDG_CONFIG_HOME=$PWD/none observe "$1_uncalibrated" 1.5 --online analy
}

# gups-r has too few reads in flight to make a device queue, and sweep has enough. CPU 0 is far
# from the last device of gnr-6515p, whose idle latency is then nearly twice the first one's.
guest_analy_names_the_loaded_device() {
	local node pid

	use_calibration
	find_devices
	start 0 "${devices[-1]}" gups-r
	((${#devices[@]} == 1)) || start 0 "${devices[0]}" gups-r
	observe_twice idle
	for node in "${devices[@]}"; do
		start 1 "$node" sweep && pid=$!
		observe_twice "node$node"
		stop $pid
	done
}

check_analy_names_the_loaded_device() {
	local file node

	holds '($idle | blames(null) | right), ($idle_uncalibrated | blames(null) | right_or_marked)'
	for file in node?.json; do
		node=${file//[^0-9]/}
		holds "(\$node$node | blames($node) | right),
			(\$node${node}_uncalibrated | blames($node) | right_or_marked)"
	done
}

guest_memset_is_no_llc_hit() {
	find_devices
	start 2 "${devices[-1]}" fill
	observe fill 2 --pid $!
}

check_memset_is_no_llc_hit() {
	holds '($fill_ledger | where({process: "fill"}) | map(select(.path == "RFO" or .path == "ItoM"))) as $truth
		| ($truth | where({place: "CXL"}) | sum(.requests)) as $missed
		| within("LLC hits";
			$fill | value({process: "fill", metric: "requests", component: "core_LLC", path: "RFO", place: "LLC"});
			$truth | where({place: "LLC"}) | sum(.requests); 3; $missed)'
	pfnl esti fill >table
	has table 'slowdown of the application is not known'
	has table 'n/a: it stores whole lines'
}
