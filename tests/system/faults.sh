# shellcheck shell=bash disable=SC2016,SC2034
# Each fault of the hardware or its firmware must end in right figures, or in marked ones.
# shellcheck source=tests/system/lib/faults.sh
. "${BASH_SOURCE[0]%/*}/lib/faults.sh"

guest_wrap() {
	local before

	begin
	fault wrap 1000
	before=$(twin status wraps)
	monitor_once --pmu socket1-CHA,socket1-MC0 --path DRd \
		--event 'uncore_imc/event=1,umask=1,name=clock/'
	echo $(($(twin status wraps) - before)) >wraps.json
}
check_wrap() {
	pfnl export --app r --pmu socket1-MC0 --format json >counts.json
	figures_hold '{ok: ($wraps[0] > 32), note: "\($wraps[0]) counters wrapped"},
		chas_are_right, (reads("socket1-CHA") | cover | goes("CHAs"; "32 of 32")),
		($counts | one({metric: "clock"}) | within("iMC clock"; .value; .seconds * 2.4e9; 13))'
}

guest_boxes_fail_and_recover() {
	begin
	monitor "${uncore[@]}"
	fault ones 1 cha1
	fault trap 1 0x2090 16
	fault still 1 cha20
	fault ones 1 imc2
	fault still 0 imc3
	pass_snapshots
	fault clear
	pass_snapshots
	end_monitor
	controls_in_use 0
}
check_boxes_fail_and_recover() {
	has notes 'socket1-CHA1: the box could not be read'
	pfnl export --app r --pmu socket1-CHA9 --format json >trapped.json
	pfnl build --app r --format json >total.json
	figures_hold '($figures | chas_are_right,
			(reads("socket1-CHA") | cover | goes("CHAs"; "32 of 32, .*29 of 32, .*32 of 32")),
			(lines("socket1-MC") | cover | goes("all ones"; "8 of 8, the box could not be read, 8 of 8")),
			(lines("socket0-MC") | cover | goes("still"; "8 of 8, 7 of 8, 8 of 8"))),
		($trapped | where({metric: "UNC_CHA_CLOCKTICKS"}) | any(.reason == "the box could not be read")),
		($total | lines("socket1-MC")[0] | .status == "scaled" and .coverage < 1)'
}

# With raw events no clock is counted, so only reading the control back can show the fault.
guest_box_that_keeps_no_control() {
	trap mend EXIT
	fault deaf 1 cha5
	pfnl monitor '--event=uncore_cha/event=0x60,name=steady/' --time 0.1 --count 1 --format json >figures.json
}
check_box_that_keeps_no_control() {
	holds '$figures | same("marked"; map(select(.status == "unavailable").component); ["socket1-CHA5"]),
		all(.value != 0)'
}

guest_table_with_holes_and_sparse_ids() {
	begin
	fault unlist 1 cha3 0
	fault unlist 1 cha31 -1
	fault renumber 0 cha31 70
	fault renumber 0 imc7 300
	reload
	monitor_once "${uncore[@]}"
	has $debugfs/boxes '^socket0-CHA70 msr=0x21f0 '
}
check_table_with_holes_and_sparse_ids() {
	figures_hold 'chas_are_right,
		(reads("socket1-CHA") | cover | goes("holes"; "30 of 32")),
		(reads("socket0-CHA"), lines("socket0-MC") | cover | goes("sparse"; "(32 of 32|8 of 8)"))'
}

# Socket 1's table lists CHAs that are not there. Socket 0's is right, but its count MSR reads 0.
guest_wrong_cha_count() {
	local strays

	begin
	strays=$(twin status strays)
	for id in 32 33 34 35; do fault list 1 cha0 $id 0 $((0x2000 + 16 * id)); done
	fault msr 0 0x2ffe 0
	reload
	monitor_once "${uncore[@]}"
	equal "$(twin status strays)" "$strays" "writes to CHAs that are not there"
}
check_wrong_cha_count() {
	figures_hold 'chas_are_right,
		(reads("socket0-CHA"), reads("socket1-CHA") | cover | goes("CHAs"; "32 of 32"))'
}

first_address() { sed -n "0,/$1/s/^ *\([0-9a-f]*\)-.* : $1.*/0x\1/p" /proc/iomem; }

guest_wild_addresses() {
	local strays id=20 place

	begin
	strays=$(twin status strays)
	# The MTRRs, and the uncore's own global control.
	fault unlist 1 cha5 0
	fault list 1 cha5 5 0 0x200
	fault unlist 1 cha25 0
	fault list 1 cha25 25 0 0x2fee
	# In memory: RAM, a virtio device, the disk controller, all PCI configuration, the I/O APIC, iMC 1.
	# In configuration space: the host bridge, the LPC bridge, a virtio device, and nothing.
	for place in "1 $(first_address 'Kernel data')" "1 $(first_address 0000:00:03.0)" \
		"1 $(first_address 0000:00:1f.2)" "1 $(first_address 'PCI MMCONFIG')" '1 0xfec00000' \
		"$(sed -n 's/^socket0-iMC1 mmio=\([^ ]*\).*/1 \1/p' $debugfs/boxes)" \
		'2 0x40' '2 0xf8040' '2 0x18040' '2 0x5500040'; do
		fault list 0 imc0 $((id++)) "$place"
	done
	reload
	# A box that the module has not mapped cannot be written.
	equal "$(awk '/ none=/ { print $1 }' $debugfs/boxes | xargs)" \
		"$(echo socket0-iMC{20..29} socket1-CHA{5,25})" "boxes out of reach"
	monitor_once "${uncore[@]}"
	equal "$(twin status strays)" "$strays" "writes to wild MSRs"
}
check_wild_addresses() {
	figures_hold 'chas_are_right, (reads("socket1-CHA") | cover | goes("CHAs"; "30 of 32")),
		(lines("socket0-MC") | cover | goes("iMCs"; "the box could not be read")),
		(lines("socket1-MC") | cover | goes("the other socket"; "8 of 8"))'
}

guest_foreign_write_reset_and_freeze() {
	begin
	modprobe msr allow_writes=on
	monitor "${uncore[@]}"
	wrmsr -p 3 0x2033 0x77 # from the module's reader, so not between its read and its write
	wrmsr -p 2 0x2140 0x200
	pass_snapshots
	wrmsr -p 2 0x2ff0 1
	pass_snapshots
	wrmsr -p 2 0x2ff0 0
	pass_snapshots
	end_monitor
	equal "$(rdmsr -p 2 0x2033)" 77 "the other program's control"
	wrmsr -p 2 0x2033 0
	controls_in_use 0
}
check_foreign_write_reset_and_freeze() {
	has notes 'socket1-CHA3: another program overwrote'
	has notes 'socket1-CHA20: another program reset'
	figures_hold 'chas_are_right, (reads("socket1-CHA") | cover
			| goes("CHAs"; "32 of 32, .*3[01] of 32, another program (froze|overwrote)[^,]*, 31 of 32")),
		(reads("socket0-CHA") | cover | goes("the other socket"; "32 of 32"))'
}

# Neither event counts anything here, so only the check at the end of a batch can find the write.
guest_foreign_write_within_a_batch() {
	modprobe msr allow_writes=on
	pfnl monitor --savename r --time 0.01 --quiet 2>notes \
		'--event=uncore_cha/event=0x35,umask=0x10c8'{17,07,97,87}8201/ &
	sampler=$!
	await_snapshots 30
	wrmsr -p 1 "$(cha3_control 2)" 0x10ccd78200000135
	read_number
	echo "$number" >written.json
	pass_snapshots 45
	wrmsr -p 1 "$(cha3_control 2)" 0
	pass_snapshots
	end_sample
	controls_in_use 0
}
check_foreign_write_within_a_batch() {
	pfnl export --app r --pmu socket0-CHA3,socket0-CHA4 --format json >counts.json
	holds "$faults"'def states($box): $counts | where({component: $box}) | group_by(.time)
			| map(.[0].reason // "counted");
		(states("socket0-CHA3") | (changes | goes("CHA 3"; "counted, [^,]* overwrote [^,]*, counted")),
			same("after the write"; .[$written[0] + 2:][:45] | map(select(. == "counted")); [])),
		(states("socket0-CHA4") | changes | goes("its neighbour"; "counted"))'
}

counts_cores() { grep -qx "core_cpus $1" $debugfs/plan; }

# CPU 3 reads socket 1's boxes. CPU 1 is offline when the run begins.
guest_cpus_come_and_go() {
	trap mend EXIT
	echo 0 >/sys/devices/system/cpu/cpu1/online
	monitor --pmu core_LLC,CHA --path DRd
	echo 0 >/sys/devices/system/cpu/cpu3/online
	pass_snapshots
	for cpu in /sys/devices/system/cpu/cpu{1,3}; do echo 1 >"$cpu/online"; done
	start 1 4 gups-r
	start 3 4 gups-r
	eventually counts_cores 0-3
	pass_snapshots
	exits 1 rmmod pathfinder
	pass_snapshots 3
	end_monitor
}
check_cpus_come_and_go() {
	figures_hold '(reads("socket1-CHA") | cover | goes("CHAs"; "32 of 32")),
		(reads("core_LLC") | where({scope: "machine"}) | match_ledger("cores"; {scope: "socket"}),
			(whole | map(.reason // "counted" | select(test("counted"))) | changes
			 | goes("cores"; "counted(, a CPU ran uncounted[^,]*, counted)+")))'
}
