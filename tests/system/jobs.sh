# shellcheck shell=bash disable=SC2016,SC2034
# Cgroups and users: their figures against the ledger, live and afterwards.

cgroups=/sys/fs/cgroup
hostile='/=1+1 <b>"a,b=c'\''$(id)'

make_cgroups() {
	local cgroup

	[ -e $cgroups/cgroup.procs ] || mount -t cgroup2 none $cgroups
	for cgroup; do mkdir "$cgroups$cgroup"; done
}

# usage: run_in CGROUP COMMAND...   In the background, on CPU 2 and with its memory on CXL.
run_in() {
	(echo $BASHPID >"$cgroups$1/cgroup.procs" && exec numactl --physcpubind=2 --membind=4 "${@:2}") &
}

# The children overflow the CPU's table, and their cgroup is gone before the snapshot is taken.
guest_two_cgroups_on_one_core() {
	local monitor long

	make_cgroups /long /short
	pfnl monitor --quiet --savename both --time 600 &
	monitor=$!
	eventually session_runs
	run_in /long brood 1 2000000
	long=$!
	run_in /short setpriv --reuid alice brood 300 5000
	wait $long $!
	rmdir $cgroups/long $cgroups/short
	kill -TERM $monitor
	wait $monitor
	twin ledger "$(twin status started)" >ledger.json
	echo $long >long.json
}

check_two_cgroups_on_one_core() {
	pfnl build both --by cgroup --format json >cgroups.json
	pfnl build both --by user --format json >users.json
	pfnl build both --cgroup /short --format json >chosen.json
	pfnl build both --pid "$(<long.json)" --format json >family.json
	holds '{path: "DRd", place: "CXL"} as $reads
		| ($reads + {component: "core_LLC", metric: "requests"}) as $row
		| ($ledger | where($reads + {process: "brood"})) as $all
		| ($all | max_by(.requests).pid) as $child
		| ($all | map(select(.pid == $child or .pid == $long[0])) | sum(.requests)) as $one
		| (($all | sum(.requests)) - $one) as $many
		| ($all | length > 300), ($chosen | watched | index("(other)") != null),
		within("one child"; $cgroups | value($row + {cgroup: "/long"}); $one; 5),
		within("300 children"; $cgroups | value($row + {cgroup: "/short"}); $many; 5),
		within("their user"; $users | value($row + {user: "alice"}); $many; 5),
		within("--cgroup"; $chosen | value($row + {scope: "application"}); $many; 5),
		within("--pid"; $family | value($row + {scope: "application"}); $one; 5)'
}

guest_a_cgroup_is_watched_until_it_goes() {
	local monitor

	make_cgroups
	exits 1 pfnl monitor --cgroup "$hostile"
	has err "there is no cgroup"
	start 3 4 gups-r
	pfnl monitor --cgroup "$cgroups$hostile/" --wait --by cgroup --savename watched --time 600 \
		--format json >figures.json &
	monitor=$!
	make_cgroups "$hostile" "$hostile/below"
	eventually session_runs
	run_in "$hostile/below" brood 1 1000000
	wait $!
	rmdir "$cgroups$hostile/below" "$cgroups$hostile"
	wait $monitor
	twin ledger "$(twin status started)" >ledger.json
}

check_a_cgroup_is_watched_until_it_goes() {
	pfnl latency watched --format json >loads.json
	holds '{path: "DRd", place: "CXL"} as $reads
		| ($reads + {component: "core_LLC", metric: "requests"}) as $row
		| ($ledger | where($reads + {process: "brood"}) | sum(.requests)) as $truth
		| within("the application"; $figures | value($row + {scope: "application"}); $truth; 10),
		same("its cgroups"; $figures | where({scope: "cgroup"}) | map(.cgroup) | unique; [$name]),
		($figures | value($row + {scope: "neighbour", cgroup: "/"}) > 0),
		($loads | watched | index("brood") != null and index("gups-r") == null)' \
		--arg name "$hostile/below"
}
