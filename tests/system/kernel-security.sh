# shellcheck shell=bash disable=SC2016,SC2034
# Callers without the right, and requests that are wrong.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/lib/kernel.sh"
kernels=(6.1)

# usage: gets_nothing WRAPPER...
gets_nothing() {
	"$@" ./client commands >answers
	equal "$(cut -d ' ' -f 2 answers | uniq -c | xargs)" "8 EPERM" "answers"
	has answers CAP_PERFMON
	for file in "$debugfs"/*; do
		exits 1 "$@" cat "$file"
		equal "$(<out)" "" "$file"
	done
}

guest_unprivileged_callers() {
	cp "$client" client
	sample -t 400
	gets_nothing as_alice
	gets_nothing unshare --user --map-root-user
	gets_nothing unshare --user --map-root-user --net
	gets_nothing setpriv --bounding-set -perfmon,-sys_admin
	end_sample
}

guest_perfmon_is_enough() {
	cp "$client" client
	# At Debian's default of 3, perf itself wants CAP_SYS_ADMIN.
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	as_alice --inh-caps +perfmon --ambient-caps +perfmon ./client sample -t 400 -c 16 -n 1 >stream.json
}
check_perfmon_is_enough() { holds "$stream"'$stream | rates_are_true, (tasks | length > 0)'; }

guest_namespaces() {
	unshare --pid --fork --net "$client" sample -g 0 -t 400 -c 64 -n 2 -w 1 >stream.json
}
check_namespaces() {
	holds "$stream"'$stream | tasks | map(select(.flags < 2)) | same("pids";
		map([.name == "module-client", .pid, .flags]) | unique; [[false, 0, 0], [true, 1, 1]])'
}

guest_wrong_requests() {
	"$client" refusals
	controls_in_use 0
}

guest_malformed_requests() {
	"$client" fuzz 1 "${FUZZ_REQUESTS:-5000}" >tally.json
	controls_in_use 0
	equal "$(</sys/module/pathfinder/refcnt)" 0 "references to the module"
	# The netlink core warns of a message that ends in mid-attribute, and hrtimer of a busy host.
	dmesg --read-clear --level emerg,alert,crit,err,warn >warnings
	sed -i '/bytes leftover after parsing/d; /callbacks suppressed/d; /interrupt took/d' warnings
	lacks warnings .
}
check_malformed_requests() { holds '$tally[0] | .accepted > 100 and .refused > 1000'; }
