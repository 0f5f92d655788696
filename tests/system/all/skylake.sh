# shellcheck shell=bash disable=SC2016,SC2034
# The filter registers of Skylake's CHAs, which its four counters share.
machines=(skx) kernels=(6.12)

reads=uncore_cha/event=0x35,umask=0x21,name=reads,config1=0x40433
cha3_filter=$((0xe36))

guest_filter_bits_are_checked() {
	exits 1 pfnl monitor --event "${reads}00000001/" --count 1 # a thread's id
	has err 'socket0-CHA0 cannot take the filter 0x4043300000001'
}

guest_foreign_filter_is_marked_and_ours_is_cleared() {
	pfnl monitor --event "${reads}00000000/" --time 0.5 --format json >figures.json &
	modprobe msr allow_writes=on
	eventually test -s figures.json
	equal "$(rdmsr -p 0 "$cha3_filter")" 40433 "the filter"
	wrmsr -p 0 "$cha3_filter" 0x40033
	eventually grep -q overwrote figures.json
	kill -INT $!
	wait $!
	equal "$(rdmsr -p 0 $((cha3_filter + 0x10)))" 0 "the next CHA's filter"
}

check_foreign_filter_is_marked_and_ours_is_cleared() {
	holds '$figures | map(select(.reason) | .component) | same("marked"; unique; ["socket0-CHA3"])'
}

guest_perf_plan_needs_no_module() {
	pfnl plan --perf >with
	rmmod pathfinder
	setpriv --reuid 1 pfnl plan --perf >without # who cannot load it again
	has without 'uncore_imc/event=0x4,umask=0x3,name=UNC_M_CAS_COUNT.RD/'
	diff <(grep -o '[a-z_]*/event[^/]*' with | sort) <(grep -o '[a-z_]*/event[^/]*' without | sort)
}
