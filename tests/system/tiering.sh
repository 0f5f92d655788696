# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Pages that move between DRAM and a real lower tier.
# shellcheck source=tests/system/lib/tiering.sh
. "${BASH_SOURCE[0]%/*}/lib/tiering.sh"
# No earlier kernel makes tiers from the firmware's table.
machines=(spr-tiered) kernels=(6.12) unmoved=('*')

job_has_its_promotions() {
	echo >/proc/sys/vm/stat_refresh
	[ "$(grep pgpromote_success /sys/fs/cgroup/memory.stat)" = "$(grep pgpromote_success /proc/vmstat)" ]
}

guest_promotions_and_demotions() {
	local job=/sys/fs/cgroup/job

	trap stop_tiering EXIT
	[ -e /sys/fs/cgroup/cgroup.procs ] || mount -t cgroup2 none /sys/fs/cgroup
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $job
	start_unbound $job
	echo 1 >/sys/kernel/mm/numa/demotion_enabled
	save_counts before
	hold pfnl monitor --quiet --savename r --no-samples --time 0.5
	echo 16M >$job/memory.reclaim || : # it fails if it only demotes, and frees nothing
	echo 2 >/proc/sys/kernel/numa_balancing
	eventually table_has_left_cxl
	stop_tiering
	kill -STOP "$gups"
	eventually job_has_its_promotions
	release
	save_counts after
	awk '/^pgpromote_success/ { up = $2 } /^pgdemote_/ { down += $2 }
		END { print "{\"promoted\":" up ",\"demoted\":" down "}" }' $job/memory.stat >job.json
}

check_promotions_and_demotions() {
	export_tiering total r
	export_tiering jobs r --by cgroup
	export_tiering chosen r --cgroup /job
	holds "$tiering_terms"'
		grew($before; $after; "pgpromote_success") as $up | grew($before; $after; "demoted") as $down
		| $up > 1000, $down > 1000,
		($total | within("promoted"; machine("promoted").value; $up; 0),
			within("demoted"; machine("demoted").value; $down; 0),
			same("by demotion"; machine("migrated_demotion").value; $down),
			same("status"; [machine("promoted", "demoted").status]; ["measured", "measured"])),
		($jobs | ("promoted", "demoted") as $metric
			| within("\($metric) of the job"; value({cgroup: "/job", metric: $metric}); $job[0][$metric]; 0)),
		($jobs | value({cgroup: "/job", metric: "migrated_balancing"}) >= $job[0].promoted),
		($chosen | same("chosen"; where({metric: "migrated"}) | watched; ["gups-r"]))'
}

guest_moves_that_linux_does_not_call_promotions() { move_there_and_back; }

check_moves_that_linux_does_not_call_promotions() {
	moves_match_linux
	pfnl compare by-hand balanced >compared
	has compared 'numa_balancing is 1 in run balanced, but 0 in run by-hand'
	pfnl list balanced >details
	has details 'memory_tiers: memory_tier[0-9]+=0-3 memory_tier[0-9]+=4$'
	has details 'interleave_weights: node0=1 .* node4=[0-9]+$'
	has details 'damon: none'
}

# usage: advises CASES   doctor finds just these. Runs the command that the cure begins with.
advises() {
	local command

	pfnl doctor --format json >out
	equal "$(sed -n 's/.*"case":"\([^"]*\)".*/\1/p' out | xargs)" "$1" cases
	command=$(sed -n 's/.*"cure":"run \([^"]*\)".*/\1/p' out)
	eval "${command%% to *}"
}

guest_the_cures_of_doctor_work() {
	trap stop_tiering EXIT
	echo 1 >/proc/sys/kernel/numa_balancing
	advises no-tiering-bit
	advises no-demotion
	advises ''
	has out '"check":"tiers","status":"ok"'
}
