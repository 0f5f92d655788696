# shellcheck shell=bash disable=SC2016,SC2034
# Where pfnl cannot work, it says why, starts nothing and writes no register.
machines=(hypervisor unknown)

guest_says_why_and_writes_nothing() {
	local cause='model|processor|CPU'

	! grep -qw hypervisor /proc/cpuinfo || cause='hypervisor|virtual machine'
	exits 1 pfnl monitor -- touch started
	has err "$cause"
	has err 'make demo'
	[ ! -e started ]
	equal "$(twin status writes)" 0 "uncore register writes"
}
