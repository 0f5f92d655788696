# shellcheck shell=bash disable=SC2016,SC2034
# pfnl outside the twin.

check_monitor_points_to_the_demo() {
	if grep -Eq '^model\s*: (143|207)$' /proc/cpuinfo && ! grep -qw hypervisor /proc/cpuinfo; then
		exits 0 pfnl topo # this is a real Xeon, with nothing to refuse
		return
	fi
	exits 1 pfnl monitor
	has err 'hypervisor|virtual machine|processor|CPU'
	has err 'make demo'
}
