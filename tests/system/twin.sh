# shellcheck shell=bash disable=SC2016,SC2034
# The rig itself, seen through Linux's own drivers and bare registers.
kernels=(6.12)
unmoved=(perf_agrees_with_the_ledger survives_the_kernel_patching_itself) # a wide mask; schedstats

guest_perf_agrees_with_the_ledger() {
	local events=(
		'uncore_cha/event=0x35,umask=0x10c8178201,name=inserts/'
		'uncore_cha/event=0x36,umask=0x10c8178201,name=occupancy/'
		'uncore_cha/event=0x35,umask=0xc8178201,name=narrow/'
		'uncore_cha/event=0x35,umask=0x20c8178201,name=other_filter/'
		'cpu/event=0x2a,umask=1,offcore_rsp=0x703c00001,name=offcore/') from

	modprobe intel_uncore
	from=$(twin status time)
	hold perf stat -a -j -o counts "${events[@]/#/-e}"
	start 2 4 gups-r
	await_cxl_reads 2 1000000
	kill $!
	eventually test ! -e /proc/$!
	release
	twin ledger "$from" >ledger.json
	grep '^{' counts | sed 's/, *$/}/' >perf.json
}

check_perf_agrees_with_the_ledger() {
	holds '($perf | map({(.event): (."counter-value" | tonumber)}) | add) as $count
		| ($ledger | one({process: "gups-r", path: "DRd", place: "CXL"}).requests) as $truth
		| within("CHA"; $count.inserts; $truth; 1), within("core"; $count.offcore; $truth; 1),
		  within("latency"; $count.occupancy / $count.inserts / 2.2; 355; 10),
		  same("narrow mask"; $count.narrow; 0), same("CXL_EXP"; $count.other_filter; 0)'
}

ledger_of_some_reads() {
	local from

	from=$(twin status time)
	await_cxl_reads 2 300000
	twin ledger "$from"
}

guest_a_stream_on_another_core_slows_cxl() {
	start 2 4 gups-r
	ledger_of_some_reads >alone.json
	start_mbw 3
	ledger_of_some_reads >crowded.json
}

check_a_stream_on_another_core_slows_cxl() {
	holds '[$alone, $crowded | one({process: "gups-r", path: "DRd", place: "CXL"}) | .ns / .requests]
		| {ok: (.[1] > 1.2 * .[0]), note: "CXL latency \(.[0] | round) ns, then \(.[1] | round)"}'
}

# The second run gets pages that the first has left in the other socket's LLC.
guest_a_new_page_is_in_no_cache() {
	local from

	taskset -c 0 chase 4 4 100
	from=$(twin status time)
	taskset -c 2 chase 4 4 100 &
	echo $! >second.json
	wait $!
	twin ledger "$from" >ledger.json
}

check_a_new_page_is_in_no_cache() {
	holds '$ledger | where({pid: $second[0], path: "DRd"})
		| within("stale lines"; where({place: "remote-LLC"}) | sum(.requests); 0; 1;
			one({place: "CXL"}).requests)'
}

guest_limits_and_freeze_stop_counters() {
	local occupancy=0x00c001ff00000136 clock=1 before

	modprobe msr allow_writes=on
	wrmsr 0x2000 0x300
	wrmsr 0x2002 $occupancy
	wrmsr 0x2003 $occupancy
	wrmsr 0x2004 $clock
	numactl --physcpubind=0 --membind=0 mbw -q -n 1 -t 1 4
	[ "$(rdmsr 0x2008)" != 0 ]
	equal "$(rdmsr 0x2009)" 0 "occupancy on counter 1"

	wrmsr 0x2ff0 1
	before=$(rdmsr 0x200a)
	equal "$(rdmsr 0x200a)" "$before" "frozen clock"
	wrmsr 0x2ff0 0
	[ "$(rdmsr 0x200a)" != "$before" ]
	wrmsr 0x2000 0x300
}

# Between them these programs make every kind of request, to every place.
guest_the_model_drives_the_default_plan() {
	local path

	start 3 4 sweep
	start 2 4 gups-r 50
	start 2 2 sweep 50
	start 0 4 gups-r 50
	start 0 2 sweep 50
	start 0 1 sweep 50
	start 1 1 gups-r 50
	start 1 1 share false 0 1 2
	start 1 1 reread /run/lines
	start 3 3 reread /run/lines
	twin status >/dev/null
	pfnl monitor --quiet --savename r --time 2 --count 3
	# The default plan's light groups have too few turns to be sure of meeting a rare event.
	for path in DRd RFO HWPF; do
		pfnl monitor --quiet --savename "r-$path" --time 2 --count 2 --path $path --pmu core_LLC
	done
	equal "$(twin status unmodelled)" 0x0 "an event outside the model"
	pfnl plan --format json >plan.json
}

check_the_model_drives_the_default_plan() {
	pfnl export --app 'r*' --by process --every 60 --format json >figures.json
	holds '($figures | map(select(.value > 0).metric) | unique) as $moved
		| same("events that stood still"; $plan | map(.event // empty) - $moved;
			["UNC_CHA_TOR_INSERTS.IA_MISS_CXL_EXP"])'
}

# Each session switches tracepoints on and off. Unpatched, QEMU 7.2 runs a stale INT3 within seconds.
guest_survives_the_kernel_patching_itself() {
	local cpu

	for cpu in 0 1 2; do
		taskset -c $cpu sh -c 'while :; do /usr/bin/true; done' &
	done
	for _ in {1..60}; do
		echo 1 >/proc/sys/kernel/sched_schedstats
		echo 0 >/proc/sys/kernel/sched_schedstats
	done
	equal "$(</proc/sys/kernel/sched_schedstats)" 0 "the last switch"
}
