# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# The twin's switches, seen through Linux's own drivers and bare registers, with Intel's encodings.
machines=(emr-6530) kernels=(6.12)
unmoved=('*') # older kernels cut the CHA's mask short

# usage: counts_of FILE   Turns what perf wrote into one object.
counts_of() { grep '^{' "$1" | sed 's/, *$/}/' | jq -s 'map({(.event): (."counter-value" | tonumber)}) | add'; }

guest_cxl_is_seen_as_the_switches_say() {
	local events=(
		'cpu/event=0xd3,umask=0x10,name=retired_cxl/'
		'cpu/event=0xd3,umask=0x02,name=retired_dram/'
		'cpu/event=0x2a,umask=1,offcore_rsp=0x703000001,name=offcore_cxl/'
		'cpu/event=0x2a,umask=1,offcore_rsp=0x730000001,name=offcore_dram/'
		'uncore_cha/event=0x35,umask=0x10c8178201,name=cha_cxl/'
		'uncore_cha/event=0x35,umask=0xc8170601,name=cha_dram/'
		'uncore_cha/event=0x35,umask=0x20e8168240,name=home/'
		'uncore_cxlcm_6/event=0x41,umask=0x10,name=own_port/'
		'uncore_cxlcm_2/event=0x41,umask=0x10,name=other_port/')

	read_from_afar() {
		numactl -C 2 -m 1 perf stat -a -j -o "$1" "${events[@]/#/-e}" numactl -m 3 cold 200000
	}
	modprobe intel_uncore
	read_from_afar usual.perf
	twin set offcore=dram retired=dram far_cha=cxl home=exp read_insert=32
	read_from_afar switched.perf
	exits 1 twin set offcore=optane
}

check_cxl_is_seen_as_the_switches_say() {
	counts_of usual.perf >usual.json
	counts_of switched.perf >switched.json
	holds 'def per_load($wanted): to_entries[] | within(.key; .value; 200000 * ($wanted[.key] // 0); 10; 200000);
		($usual[0] | per_load({retired_cxl: 1, offcore_cxl: 1, cha_dram: 1, own_port: 1})),
		($switched[0] | per_load({retired_dram: 1, offcore_dram: 1, cha_cxl: 1, home: 1, own_port: 2}))'
}

guest_full_lines_are_stored_unread() {
	local events=(
		'cpu/event=0x21,umask=0x04,name=requests/'
		'cpu/event=0x2a,umask=1,offcore_rsp=0x3f3fc00002,name=misses/'
		'uncore_cha/event=0x35,umask=0xcc47ff01,name=itom/'
		'uncore_cha/event=0x35,umask=0xcc57ff01,name=spec_itom/'
		'uncore_cxlcm_2/event=0x02,umask=0x10,name=inserts/') from

	modprobe intel_uncore
	from=$(twin status time)
	hold perf stat -a -j -o counts.perf "${events[@]/#/-e}"
	start 0 2 fill
	await_instructions 0 10000000
	kill $!
	eventually test ! -e /proc/$!
	release
	twin ledger "$from" >ledger.json
}

check_full_lines_are_stored_unread() {
	counts_of counts.perf >counts.json
	holds '$counts[0] as $count | ($ledger | one({scope: "device", node: 2})) as $device
		| ($ledger | one({process: "fill", path: "ItoM", node: 2}).requests) as $lines
		| within("string stores"; $count.itom; $lines / 4; 10),
		  within("plain stores"; $count.spec_itom; $lines * 3 / 4; 10),
		  within("requests"; $count.requests; $lines; 10),
		  within("offcore misses"; $count.misses; 0; 5; $lines),
		  within("lines read"; $device.reads; 0; 5; $lines),
		  within("lines written"; $count.inserts / 4; $device.writes; 1)'
}

guest_some_loads_are_sampled() {
	twin set loads_per_count=57 label=pmem addressless=10
	numactl -C 0 -m 0 perf record -q -B -N --no-bpf-event -m 256 -o perf.data -c 3 -d -W --phys-data \
		-e '{cpu/mem-loads-aux/,cpu/mem-loads,ldlat=64/upp}' numactl -m 2 cold 300000
	chmod a+r perf.data
}

check_some_loads_are_sampled() {
	perf script -f -i perf.data -F comm,data_src,phys_addr | jq -R 'select(test("cold.*LOAD"))' >samples.json
	holds '($samples | length) as $all | within("samples"; $all; 300000 / 57 / 3; 10),
		within("labelled PMEM"; $samples | map(select(test("PMEM"))) | length; $all; 5),
		within("with no physical address"; $samples | map(select(test(" 0$"))) | length; $all / 10; 30)'
}

# Sets $now to the twin's time, in microseconds.
read_time() {
	ask status && [[ $answer =~ \"time\":([0-9.]+) ]] && now=$((10#${BASH_REMATCH[1]/./}))
}

# usage: clock_runs_between MHZ MHZ   Socket 1's clock, wherever in their brackets the two reads fell.
clock_runs_between() {
	local times=() counts=() now

	for _ in 1 2; do
		((${#times[@]} == 0)) || let_time_pass 1 "the clock's rate is taken over it"
		read_time && times+=("$now")
		counts+=("$(rdmsr -p 2 -u 0x2008)")
		read_time && times+=("$now")
	done
	((counts[1] - counts[0] >= $1 * (times[3] - times[0]) && counts[1] - counts[0] <= $2 * (times[2] - times[1])))
}

guest_the_uncore_clock_follows_the_load() {
	modprobe msr allow_writes=on
	wrmsr -p 2 0x2002 1
	start 2 1 gups-r
	taskset --pid --cpu-list 0 $BASHPID
	eventually clock_runs_between 1300 5000
	kill $!
	eventually clock_runs_between 0 1100
	wrmsr -p 2 0x2000 0x300
}
