# shellcheck shell=bash disable=SC2016,SC2034
# Why ddio sets the opcode filter on Skylake.
machines=(skx) kernels=(6.12)

guest_io_needs_the_opcode_filter() {
	local misses=uncore_cha/event=0x35,umask=0x24

	twin io 1 20000000
	pfnl monitor --event "$misses,config1=0x3300000000,name=bare/" \
		--event "$misses,config1=0x43c3300000000,name=filtered/" \
		--pmu socket1-CHA --time 1 --count 1 --format json >figures.json
	twin io 1 0
}

check_io_needs_the_opcode_filter() {
	holds 'same("with no opcode"; $figures | value({metric: "bare"}); 0),
		($figures | value({metric: "filtered"}) > 1e6)'
}
