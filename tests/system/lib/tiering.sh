# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# For tests in which Linux moves pages. Its own counts are the truth.

# Leaves the settings as the twin boots with them.
stop_tiering() {
	echo 0 >/proc/sys/kernel/numa_balancing
	[ ! -e /sys/kernel/mm/numa/demotion_enabled ] || echo 0 >/sys/kernel/mm/numa/demotion_enabled
}

# usage: save_counts NAME   Linux's counts, as NAME.json. Each CPU holds some back until asked.
save_counts() {
	echo >/proc/sys/vm/stat_refresh
	awk '/^pg(migrate|promote)_success|^numa_pages_migrated/ { all = all "\"" $1 "\":" $2 "," }
		/^pgdemote_/ { demoted += $2 } END { print "{" all "\"demoted\":" demoted + 0 "}" }' \
		/proc/vmstat >"$1.json"
}

# usage: start_unbound CGROUP|''   Starts gups-r with no memory policy, on CPU 2, and sets $gups.
start_unbound() {
	read -r _ < <([ -z "$1" ] || echo 0 >"$1/cgroup.procs" && exec taskset -c 2 gups-r 20)
	gups=$!
}

# The table's mapping may have merged with a few cold pages, which stay on CXL.
table_has_left_cxl() {
	awk -F ' N2=' '$2 + 0 >= 8192 { left = 1 } END { exit !left }' "/proc/$gups/numa_maps"
}

# Moves gups-r's pages to CXL by hand, and has plain NUMA balancing fetch them back.
move_there_and_back() {
	trap stop_tiering EXIT
	start_unbound ''
	save_counts before
	hold pfnl monitor --quiet --savename by-hand --no-samples --time 0.5
	migratepages "$gups" 2 4
	release
	save_counts between
	echo 1 >/proc/sys/kernel/numa_balancing
	kill -STOP "$gups"
	save_counts resumed
	hold pfnl monitor --quiet --savename balanced --no-samples --time 0.5
	kill -CONT "$gups"
	eventually table_has_left_cxl
	stop_tiering
	release
	save_counts after
}

# usage: export_tiering NAME RUN [OPTION...]   The run's total, as NAME.json.
export_tiering() {
	pfnl export "${@:2}" --every 100000 --format json | grep '"model":"tiering"' >"$1.json"
}

# For holds: how much a count of Linux's grew, and the machine's figure.
tiering_terms='def grew($from; $to; $key): $to[0][$key] - $from[0][$key];
	def machine($metric): one({scope: null, metric: $metric});'

# Checks what move_there_and_back recorded. Balancing also moves a few pages before the run begins.
moves_match_linux() {
	export_tiering by_hand by-hand
	export_tiering balanced balanced
	holds '$by_hand, $balanced | all(.[]; .metric != "promoted" or .value != 0)'
	holds "$tiering_terms"'
		($by_hand | machine("migrated").value as $moved | $moved >= 8192,
			within("moved by hand"; $moved + machine("compacted").value;
				grew($before; $between; "pgmigrate_success"); 0),
			same("by migratepages"; value({process: "migratepages", metric: "migrated_syscall"}); $moved)),
		($balanced | value({process: "gups-r", metric: "migrated_balancing"}) >= 8192,
			machine("migrated_balancing").value <= grew($resumed; $after; "numa_pages_migrated"))'
}
