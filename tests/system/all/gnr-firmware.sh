# shellcheck shell=bash disable=SC2016,SC2034
# What has been reported of real Granite Rapids servers.
# shellcheck source=tests/system/lib/faults.sh
. "${BASH_SOURCE[0]%/*}/../lib/faults.sh"
machines=(gnr-120)

chas() { grep -c "^socket$1-CHA.* $2=" $debugfs/boxes; }

guest_table_with_too_many_and_too_few_chas() {
	trap mend EXIT
	fault list 0 cha0 120 0 0x2780
	fault unlist 1 cha3 0
	reload
	equal "$(chas 0 msr) $(chas 1 msr) $(chas 1 none)" '120 119 1' CHAs
}

# One entry lies in the I/O APIC. One has the address of a channel that a later table lists.
guest_invalid_cxl_entries() {
	trap mend EXIT
	fault list 0 cxlcm2 30 1 0xfec00000
	fault list 0 cxldp3 31 1 "$(sed -n 's/^socket0-iMC11 mmio=\([^ ]*\).*/\1/p' $debugfs/boxes)"
	reload
	lacks $debugfs/boxes 'CXLCM30|CXLDP31| none='
	pfnl monitor --time 1 --count 1 --path DRd,LD,ST --format json >figures.json
}
check_invalid_cxl_entries() {
	holds "$faults"'$figures | (lines("socket0-MC") | cover | goes("channels"; "12 of 12")),
		(reads("socket0-CHA") | cover | goes("CHAs"; "120 of 120")),
		same("CXL"; where({component: "CXL"}) | map(.reason) | unique; [null])'
}

guest_b2cxl_that_sometimes_reads_all_ones() {
	trap mend EXIT
	fault flaky 1 b2cxl5 7
	pfnl monitor --savename r --time 1 --count 3 --quiet 2>notes
	controls_in_use 0
}
check_b2cxl_that_sometimes_reads_all_ones() {
	lacks notes 'could not be read|another program'
	pfnl list --format json r >list.json
	holds '$list[0] | .valid == .snapshots'
}
