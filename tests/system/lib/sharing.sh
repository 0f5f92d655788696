# shellcheck shell=bash disable=SC2016,SC2154
# The tests of sharing.sh that other processors run too. Needs faults.sh.

model() { sed -n 's/^model\t*: //p' /proc/cpuinfo | head -n 1; }
has_enable_bits() { [[ $(model) == @(85|106) ]]; }

# Sets $clocks to the events of a CHA's and a channel's clock. pfnl does not know them for clocks.
name_clocks() {
	clocks=('--event=uncore_cha/event=1,name=mesh/' '--event=uncore_imc/event=1,umask=1,name=dram/')
	! has_enable_bits ||
		clocks=('--event=uncore_cha/event=0,name=mesh/' '--event=uncore_imc/event=0,name=dram/')
}

count_clocks() {
	name_clocks
	pfnl monitor "${clocks[@]}" --time 1 --count 1 --format json "$@"
}

# usage: clocks_are_right FILTER   For the figures that the filter passes.
clocks_are_right() {
	holds "$1"' | map(select(.component | test("[0-9]$"))) as $boxes
		| (["mesh", 2200], ["dram", 2400]) as [$metric, $mhz]
		| $boxes | where({metric: $metric}) | map((.value // 0) / .seconds / 1e6)
		| within("slowest \($metric) clock, MHz"; min; $mhz; 13)'
}

count_after_likwid() {
	trap mend EXIT
	fault freeze 0
	fault freeze 1
	count_clocks >figures.json
	controls_in_use 0
}
all_clocks_were_right() { clocks_are_right '$figures'; }

# The rival has set up a CHA of socket 0, and has not begun to count. pfnl wants only the channels.
count_beside_frozen_rival() {
	local control word=0x400135

	control=$(($(sed -n 's/^socket0-CHA3 msr=\([^ ]*\) control=\([^ ]*\).*/\1\2/p' "$debugfs/boxes")))
	trap mend EXIT
	modprobe msr allow_writes=on
	wrmsr -p 0 $control $word
	fault freeze 0
	name_clocks
	pfnl monitor "${clocks[1]}" --time 0.5 --count 1 --format json >figures.json
	equal "$(twin status frozen_sockets)" 1 "frozen sockets"
	equal "0x$(rdmsr -p 0 $control)" $word "the rival's control"
	count_clocks --force >forced.json
	controls_in_use 0
}
only_socket_0_was_frozen() {
	holds '$figures | map(select(.component | test("[0-9]$")))
		| same("reasons"; map([.component[:7], .reason]) | unique;
			[["socket0", "another program froze the socket\u0027s boxes"], ["socket1", null]])'
	clocks_are_right '$forced'
}

# From the start to the end of a run whose events take turns, and of one whose events stay.
at_most_256_accesses_at_a_time() {
	local steady=('--event=uncore_cha/event=0x50,umask='{1,2,4,8}/) longest

	twin status >/dev/null
	pfnl monitor --time 1 --count 1 --quiet
	pfnl monitor --time 0.1 --count 2 --quiet "${steady[@]}"
	longest=$(twin status longest_stretch)
	echo "note: at most $longest accesses with interrupts off"
	((longest > 0 && longest <= 256))
}
