# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# What advise says that a move would save, against what the move saves in the twin's cycles.
# The twin's timing is our own, so this checks the bookkeeping, and not the model.

kernels=(6.12)
cpu=2 dram=2 cxl=4

# The cycles that a state stalls for each instruction, and the share of CXL's cost that it saves.
savings='def stalls($state): $states | one({state: $state})
		| (.cycles - .instructions / 2) / .user_instructions;
	def saved($state): (stalls("before") - stalls($state)) / (stalls("before") - stalls("all"));
	def points($name; $got; $wanted): within($name; 100 * $got; 100 * $wanted; 10; 100);'

# usage: measure STATE   Adds the ledger's row of the process $pid to states.json.
measure() {
	local from

	await_instructions $cpu 3000000 # for the caches to fill again
	from=$(twin status time)
	await_instructions $cpu 20000000
	twin ledger "$from" | sed -n "/\"pid\":$pid,\"instructions\"/s/{/{\"state\":\"$1\",/p" >>states.json
}

record() {
	local monitor

	pfnl monitor --pid "$pid" --quiet --savename run &
	monitor=$!
	await_snapshots 3
	await_cxl_reads $cpu 200000
	pass_snapshots
	kill -INT $monitor && wait $monitor
	measure before
}

measure_all_moved() {
	move "$pid" $dram <"/proc/$pid/maps"
	measure all
}

# usage: move_each_array STRIDE
move_each_array() {
	local bounds array

	numactl --physcpubind=$cpu --membind=$cxl arrays "$1" >printed &
	pid=$!
	eventually test -s printed
	read -ra bounds <printed
	record
	for array in 0 1 2 3; do
		move "$pid" $dram <<<"${bounds[array]}-${bounds[array + 1]}"
		measure $array
		move "$pid" $cxl <<<"${bounds[array]}-${bounds[array + 1]}"
	done
	measure_all_moved
}

each_array_has_its_share() {
	pfnl advise --app run --format json >figures.json
	holds "$savings"'
		def number: .[2:] | explode | reduce .[] as $c (0; 16 * . + $c - if $c > 57 then 87 else 48 end);
		def advised($low; $high): $figures | where({metric: "region_cost"})
			| sum((.address | number) as $start | (.address_end | number) as $stop
				| .value * ([0, ([$stop, $high] | min) - ([$start, $low] | max)] | max) / ($stop - $start));
		($bounds | split(" ") | map(number)) as $at | range(4) as $i
		| points(["cold", "chased", "streamed", "written"][$i]; advised($at[$i]; $at[$i + 1]); saved("\($i)"))' \
		--arg bounds "$(<printed)"
}

guest_arrays_with_whole_lines_written() { move_each_array 1; }
check_arrays_with_whole_lines_written() { each_array_has_its_share; }

guest_arrays_with_scattered_stores() { move_each_array 32771; }
check_arrays_with_scattered_stores() { each_array_has_its_share; }

# Prints the densest regions that fill the point of the curve nearest to a quarter of the memory.
advised_quarter() {
	jq -rs 'map(select(.metric == "saving")) as $curve
		| ($curve | min_by(.dram_bytes - $curve[-1].dram_bytes / 4 | fabs)) as $point
		| ($point | stderr | empty),
		foreach (.[] | select(.metric == "region_bytes")) as $region ({left: $point.dram_bytes};
			{room: .left, left: (.left - $region.value)};
			select(.room > 0) | "\($region.address) \($region.address_end) \(.room)")' \
		figures.json 2>point.json |
		while read -r start end room; do
			printf '%x-%x\n' "$start" $((end - start < room ? end : start + room))
		done
}

move_quarters() {
	record
	pfnl advise --app run --format json >figures.json
	advised_quarter >ranges
	move "$pid" $dram <ranges
	measure advised
	move "$pid" $cxl <ranges
	move "$pid" $dram 4 <"/proc/$pid/maps"
	measure random
	measure_all_moved
}

the_advised_quarter_saves_what_was_said() {
	holds "$savings"'points("the curve at \($point[0].dram_bytes) bytes"; $point[0].value; saved("advised")),
		{ok: (saved("advised") > saved("random") + 0.05),
		 note: "a random quarter saves \(100 * saved("random") | round)%"}'
}

guest_zipf() {
	start $cpu $cxl zipf
	pid=$(pidof zipf)
	move_quarters
}

check_zipf() { the_advised_quarter_saves_what_was_said; }

guest_redis() {
	numactl --physcpubind=$cpu --membind=$cxl redis-server --port 0 --unixsocket "$PWD/socket" \
		--save '' --enable-debug-command local >redis.log &
	pid=$!
	eventually grep -q 'ready to accept\|Ready to accept' redis.log
	redis-cli -s socket debug populate 65536 key 300
	taskset -c $cpu zipf redis socket &
	await_instructions $cpu 20000000
	move_quarters
	redis-cli -s socket shutdown
}

check_redis() { the_advised_quarter_saves_what_was_said; }
