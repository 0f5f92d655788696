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

# usage: record_in_cgroup CGROUP WORKLOAD   It is moved there once it runs.
record_in_cgroup() {
	start 2 4 "$2"
	pgrep -x "$2" >"$cgroups$1/cgroup.procs"
	pfnl monitor --quiet --savename r --time 1 --count 1
}

# Five levels of 250 characters pass the 1,023 that the module sends, and four do not.
guest_a_path_that_is_too_long_is_cut_to_an_ancestor() {
	local path=''

	for _ in {1..5}; do
		path+=/$(printf %0250d 0)
		make_cgroups "$path"
	done
	record_in_cgroup "$path" gups-r
}
check_a_path_that_is_too_long_is_cut_to_an_ancestor() {
	pfnl build r --by cgroup --format json >figures.json
	holds '$figures | where({scope: "cgroup"}) | same("lengths"; map(.cgroup | length) | unique; [1, 1004])'
}

# Linux leaves a thread that has ended in its old cgroup.
guest_a_process_moves_after_its_first_thread_has_ended() {
	make_cgroups /later
	record_in_cgroup /later leaderless
}
check_a_process_moves_after_its_first_thread_has_ended() {
	pfnl build r --by cgroup --format json >figures.json
	holds '$figures | value({scope: "cgroup", cgroup: "/later", component: "core_LLC", metric: "requests",
				 path: "DRd", place: "CXL"}) > 1000'
}
