# shellcheck shell=bash disable=SC2016,SC2034
# Callers without the right, and requests that are wrong.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/lib/kernel.sh"
kernels=(6.1)

# usage: gets_nothing WRAPPER...
gets_nothing() {
	"$@" ./client commands >answers
	equal "$(cut -d ' ' -f 2- answers | uniq)" "EPERM this needs CAP_PERFMON or CAP_SYS_ADMIN" "answers"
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

guest_perfmon_is_told_of_paranoia() {
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	exits 1 as_alice --inh-caps +perfmon --ambient-caps +perfmon \
		pfnl monitor --time 0.1 --count 1 --quiet
	has err 'CAP_PERFMON is enough only if kernel.perf_event_paranoid is at most 2'
}

guest_sys_admin_is_enough() {
	cp "$client" client
	as_alice --inh-caps +sys_admin --ambient-caps +sys_admin ./client sample -q -c 16 -n 1
}

guest_owner_in_namespaces() {
	unshare --pid --fork "$client" sample -q &
	eventually session_runs
	sampler=$(pgrep -P $!)
	has $debugfs/owner "^pid $sampler$"
	"$client" commands >outside
	has outside "EBUSY process $sampler of"
	unshare --pid --fork cat $debugfs/owner >beside
	has beside '^pid 0$'
	kill "$sampler"
	wait $!
}

guest_namespaces() {
	unshare --pid --fork --net "$client" sample -g 0 -t 400 -c 64 -n 2 -w 1 >stream.json
}
check_namespaces() {
	holds "$stream"'$stream | tasks | map(select(.flags < 2)) | same("pids";
		map([.name == "module-client", .pid, .parent, .flags]) | unique; [[false, 0, 0, 0], [true, 1, 0, 1]])'
}

guest_wrong_requests() {
	"$client" refusals
	controls_in_use 0
}

guest_malformed_requests() { send_malformed 3000; }
check_malformed_requests() { holds '$tally[0] | .refused > 2000 and .opened > 10 and .started > 10'; }
