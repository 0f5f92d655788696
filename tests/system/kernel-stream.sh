# shellcheck shell=bash disable=SC2016,SC2034
# What the module delivers when nothing goes wrong, and when the subscriber is slow.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/lib/kernel.sh"
kernels=(6.1 6.12)

# Each group gets many turns, to average out the host's stalls that are too short for the module to see.
guest_every_box_rotates() {
	"$client" sample -a -t 20 -k 200 -g 8 -n 1 >stream.json
	controls_in_use 0
}
check_every_box_rotates() {
	holds "$stream"'$stream | rates_are_true, numbers_follow,
		(snapshots | .[0].parts > 1 and .[-1].final == 1),
		(boxes | where({in: 0}) | all(.fault == 0),
		 same("box types"; map(select(.ran > 0) | .type) | unique; [range(6)]),
		 same("groups"; map(select(.ran > 0) | .group) | unique; [range(8)]))'
}

guest_spans_are_what_was_counted() { "$client" sample -t 1 -n 100 >stream.json; }
check_spans_are_what_was_counted() {
	holds "$stream"'$stream | numbers_follow, (boxes | where({id: 31})) as $last
		| [snapshots[:-1][] as $snapshot | $last | where({in: $snapshot.snapshot})[]
		   | .ran / ($snapshot.end - $snapshot.start) - 1 | fabs] | sort | .[length * 0.9 | floor]
		| {ok: (. < 0.15), note: "9 in 10 snapshots are skewed by less than \(.)"}'
}

guest_first_ticks_are_cut() { "$client" sample -t 400 -k 2 -f 3 -g 2 -n 2 >stream.json; }
check_first_ticks_are_cut() {
	holds "$stream"'$stream | rates_are_true, (snapshots[:2]
		| same("ticks of two sockets"; sum(.ticks + .missed); 2 * (4 + .[1].end / 4e8)))'
}

ring_overflowed() { grep -q '^lost_snapshots [1-9]' $debugfs/cost; }

guest_stopped_subscriber() {
	"$client" sample -t 10 -g 64 -c 64 > >(grep -v '"ran"' >stream.json) &
	sampler=$!
	eventually session_runs
	kill -STOP $sampler
	eventually ring_overflowed
	kill -CONT $sampler
	end_sample
	eventually grep -q '"final":1' stream.json
}
check_stopped_subscriber() {
	# The client itself fails on a gap in the core spans, or in time without one in the numbers.
	holds "$stream"'$stream | (numbers_follow | not), (snapshots[-1] | .final == 1),
		(map(select(has("core_end")))[-1].in == snapshots[-1].snapshot)'
}

has_counted_group_1() {
	grep -q '^socket1-CHA31 group 1 ran_ns [1-9][0-9]* counts [1-9]' $debugfs/snapshot
}

guest_debugfs() {
	has $debugfs/boxes '^socket1-CHA31 msr=0x21f0 .* counters=4 bits=48$'
	equal "$(cat $debugfs/{owner,plan,snapshot,cost} | sort -u)" none
	sample -t 100 -k 2 -g 2
	has $debugfs/owner "^pid $sampler$"
	has $debugfs/plan '^  group 0x60 0x161 0x162 0x163$'
	has $debugfs/plan '^reader_cpus 1 3$'
	# A group has no count in a snapshot in which the host stalled its one turn.
	eventually has_counted_group_1
	has $debugfs/cost '^ticks [1-9]'
	end_sample
	equal "$(<$debugfs/owner)" none
}

# The children outlive their parent, run on two CPUs, and overflow the tables.
guest_fork_storm() {
	mkfifo go orphaned gone
	cp /usr/bin/true ./stray
	cp /usr/bin/true ./stranger
	(
		read -r <go
		for _ in {1..40}; do /usr/bin/true; done
		(read -r <orphaned && taskset -c 0 taskset -c 1 ./stray && echo >gone) &
	) &
	local parent=$!
	sample -g 0 -t 200 -c "${1:-256}" -w $parent
	echo >go
	./stranger
	wait $parent
	echo >orphaned
	read -r <gone
	rm go orphaned gone
	end_sample
}
check_fork_storm() {
	holds "$stream"'$stream | tasks
		| same("children"; where({name: "true", flags: 1}) | map(.pid) | unique | length; 40),
		  same("stray"; where({name: "stray"}) | map(.flags) | unique; [1]),
		  same("stranger"; where({name: "stranger"}) | map(.flags) | unique; [0]),
		  (group_by([.in, .pid]) | all(map(.name) | unique | length == 1))'
}

guest_full_table() { guest_fork_storm 1; }
check_full_table() {
	holds "$stream"'$stream | tasks | (where({flags: 3}) | sum(.cycles) > 0),
		(where({flags: 2}) | sum(.cycles) > 0),
		(map(select(.pid > 0)) | group_by([.in, .cpu]) | all(length == 1))'
}

guest_reused_pid() {
	mkfifo go
	cp /usr/bin/true ./first
	cp /usr/bin/true ./second
	(read -r <go && exec ./first) &
	local pid=$!
	"$client" sample -g 0 -t 60000 -c 256 -w $pid >stream.json &
	sampler=$!
	eventually session_runs
	echo >go
	wait $pid
	rm go
	echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
	./second
	end_sample
}
check_reused_pid() {
	holds "$stream"'$stream | tasks | map(select(.name == "first" or .name == "second"))
		| same("pids"; map(.pid) | unique | length; 1),
		  same("flags"; map([.name, .flags]) | unique; [["first", 1], ["second", 0]])'
}
