# shellcheck shell=bash disable=SC2016,SC2034
# Where pfnl cannot work, it says why, starts nothing and writes no register.
machines=(hypervisor unknown)

guest_says_why_and_writes_nothing() {
	local cause='model|processor|CPU' name=unknown-cpu

	! grep -qw hypervisor /proc/cpuinfo || cause='hypervisor|virtual machine' name=virtual-machine
	exits 1 pfnl monitor -- touch started
	has err "$cause"
	has err 'make demo'
	has err 'pfnl doctor'
	[ ! -e started ]
	exits 1 pfnl doctor --format json
	has out "problem.*$name"
	equal "$(twin status writes)" 0 "uncore register writes"
}
