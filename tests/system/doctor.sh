# shellcheck shell=bash disable=SC2016,SC2034
# pfnl doctor on a machine that is really in each state, and monitor's refusal in the same words.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/lib/kernel.sh"
# shellcheck source=tests/system/lib/doctor.sh
. "${BASH_SOURCE[0]%/*}/lib/doctor.sh"
kernels=(6.12)

guest_ready() {
	modprobe intel_uncore
	finds 0 "$perf_case"
	lacks out 'unchecked'
	has out 'same-tier.*node 4'
	controls_in_use 0
}

# As the NMI watchdog does. The plan then makes do with smaller groups.
guest_some_core_counters_are_taken() {
	hold perf stat -C 0 -e r1c4:D,r2c4:D,r4c4:D,r8c4:D -o perf.txt
	finds 0 ''
	release
}

guest_module_missing() {
	finds 1 no-permission as_alice
	rmmod pathfinder
	finds 1 not-loaded as_alice
	finds 0 not-loaded
	finds 0 ''

	rmmod pathfinder
	trap 'cp /run/twin/pathfinder.ko "$module"' EXIT
	echo damaged >"$module"
	finds 1 not-built
	dmesg --read-clear >refusals
	has refusals 'Invalid ELF'
	rm "$module"
	finds 1 not-built
}

guest_another_version() {
	rmmod pathfinder
	LC_ALL=C sed 's/version=[0-9]\./version=X./' "$module" >other.ko
	trap 'rmmod pathfinder' EXIT
	insmod other.ko
	rm other.ko
	finds 0 version-mismatch
	has out 'is version X.*rmmod'
}

guest_busy_and_by_whom() {
	local holder

	sample -t 400
	finds 1 busy
	has out "another pfnl.*pid $sampler of root"
	end_sample

	occupy 2
	trap 'wrmsr -p 0 "$(cha3_control 2)" 0' EXIT
	finds 1 busy
	has out 'socket0-CHA3 .*no running program'
	exec 7</dev/cpu/0/msr
	sleep infinity &
	holder=$!
	exec 7<&-
	eventually grep -qx sleep "/proc/$holder/comm"
	finds 1 busy as_alice sudo
	has out "socket0-CHA3 .*by sleep .pid $holder, has an MSR device open.\""
	kill "$holder"
	wait "$holder" || :
	wrmsr -p 0 "$(cha3_control 2)" 0

	modprobe intel_uncore
	perf stat -a -e uncore_cha_3/event=0x35,umask=1/ -o perf.txt &
	holder=$!
	eventually counting
	finds 1 "busy${perf_case:+ $perf_case}"
	has out "by perf .pid $holder, perf with uncore events"
	kill "$holder"
	wait "$holder" || :
}

guest_bundle() {
	trap 'hostname localhost' EXIT
	hostname secret-host
	cp /usr/bin/sleep /run/pcm-secret
	/run/pcm-secret infinity &
	eventually grep -qx pcm-secret /proc/$!/comm
	mkdir -m 777 secret-folder
	exits 0 as_alice sudo pfnl doctor --bundle "$PWD/secret-folder/bundle.json"
	has out pcm-secret
	lacks err 'missing|left out'
	mv secret-folder/bundle.json .
	equal "$(stat -c %U bundle.json)" alice
	[ ! -e /home/alice/.config/pfnl ] || lacks <(ls /home/alice/.config/pfnl) secret-host
	controls_in_use 0
}

check_bundle() {
	lacks <(grep -v '"bios_date": "[0-9/]*"' bundle.json) 'secret|alice|pid|/|deb12|amd64'
	holds '$bundle[0] | .checks.counters == "rival", .filter == "acc",
		(.boxes | length) == (.topology.boxes | length),
		(.topology.devices | map(del(.bytes)) == [{kind: "unknown", state: "system-ram", node: 4, socket: 1}]),
		(.discovery | length) > (.boxes | length),
		(.read_back | any(test("CHA.* wrote (0x10c8[0-9a-f]{12}) read \\1$"))),
		(.read_cost | has("cha") and has("imc") and has("cxlcm") and all(.ns_per_box > 0)),
		(.probes[0] | within("CXL_ACC"; .counted.cha_cxl_acc; .lines; 10)),
		(.traffic | map(.node) == [0, 1, 2, 3, 4]),
		(.traffic[4] | .lines as $lines | .boxes | with_entries(select(.key | test("PCIe"))
			| select(.value."UNC_M2P_RxC_INSERTS.ALL" > $lines / 4)) | keys == ["socket1-PCIe5"])'
}
