#!/bin/bash
# Runs the guest's half of several tests, each in a folder of its own and from the same state.
# usage: guest.sh FILE/TEST...
lib=$(dirname "$(realpath "$0")")
# shellcheck source=tests/system/lib/assert.sh
. "$lib/assert.sh"
# shellcheck source=tests/twin/guest/progress.sh
. "$lib/../../twin/guest/progress.sh"

# These limits only end a hang. The debug kernel starts programs several times more slowly.
test_seconds=1800 patience_seconds=300
! on_debug_kernel || test_seconds=3600 patience_seconds=900

# usage: start CPU NODE PROGRAM [ARG...]   Returns once it has printed a line.
start() { read -r _ < <(exec numactl --physcpubind="$1" --membind="$2" "${@:3}"); }

# usage: start_pair DRAM_NODE [PERCENT_BUSY]   The two programs of the demo, on CPU 2.
start_pair() {
	start 2 "$1" parsecmgmt "${@:2}"
	start 2 4 gups-r "${@:2}"
}

# usage: start_mbw CPU   Returns once mbw is copying through the CXL device.
start_mbw() {
	numactl --physcpubind="$1" --membind=4 stdbuf -oL mbw -t1 -n 1000000 8 >mbw.log &
	eventually grep -q 'Getting down' mbw.log
}

# Shell code that stops a launched program at a gate, until the test calls open_gate.
wait_at_gate='mkfifo gate && read -r line <gate && rm gate'
await_gate() { eventually test -p gate; }
open_gate() { await_gate && echo >gate; }

# usage: hold COMMAND...   For perf, which counts for as long as the program after -- runs.
# Returns once it counts. It goes on until release.
hold() {
	"$@" -- sh -c "$wait_at_gate" &
	holder=$!
	await_gate
}

release() {
	open_gate
	wait "$holder"
}

# Saves the truth about the first snapshot in figures.json, as ledger.json.
save_ledger() {
	twin ledger "$(twin status started)" \
		"$(sed -n '1s/.*"seconds":\([0-9.]*\).*/\1/p' figures.json)" >ledger.json
}

# Runs a command as alice, an ordinary user who may use sudo.
as_alice() { setpriv --reuid alice --regid alice --init-groups --reset-env "$@"; }

add_alice() {
	echo 'alice:*:4242:4242::/home/alice:/bin/sh' >>/etc/passwd
	echo 'alice:x:4242:' >>/etc/group
	install -d -o alice -g alice /home/alice
	# Replace the host's files, which the guest may be unable to read.
	rm -f /etc/sudoers /etc/shadow
	printf '%s:*:20000::::::\n' root alice >/etc/shadow
	printf '%s\n' "Defaults secure_path=$PATH" '%alice,root ALL=(ALL:ALL) NOPASSWD: ALL' >/etc/sudoers
	chmod 440 /etc/sudoers # without ACLs, as on the debug kernel, an overlay ignores the umask
}

run_test() {
	local body timer

	# shellcheck source=/dev/null
	. "$lib/../${1%/*}.sh"
	(strict && "guest_${1##*/}") &
	body=$!
	let_time_pass "$test_seconds" "the limit that ends a hung test" &
	timer=$!
	wait -n -p finished "$body" "$timer" && [ "$finished" = "$body" ] && return
	[ "$finished" = "$body" ] || echo "no result after $test_seconds s"
	return 1
}

# Kills what a test has left running. Succeeds if there was nothing.
kill_leftovers() {
	local process stat parent found=0

	for process in /proc/[0-9]*; do
		[[ " ${residents[*]} " != *" $process "* ]] || continue
		read -r stat <"$process/stat" || continue
		read -r _ parent _ <<<"${stat##*) }"
		((parent != 2)) || continue # a thread of the kernel
		kill -KILL "${process#/proc/}"
		found=1
	done
	((!found))
}

restore() {
	eventually kill_leftovers
	ask set defaults
	[ ! -d /sys/module/intel_uncore ] || rmmod intel_uncore
	[ -d /sys/module/pathfinder ] || modprobe pathfinder
}

# A late timer on a busy host, and 9p's reuse of inode numbers, are the emulator's doing.
log_is_clean() {
	! dmesg --read-clear --level emerg,alert,crit,err,warn |
		grep -v -e 'hrtimer: interrupt took' -e 'FS-Cache: '
}

# Linux 6.1's intel_uncore leaks its tables when it is unloaded. So it is loaded under
# another program's name, by which its leaks are told from ours.
leaks=/sys/kernel/debug/kmemleak
if on_debug_kernel; then
	ln -s "$(command -v modprobe)" /run/load-uncore
	modprobe() {
		[[ $* != *intel_uncore* ]] || (exec -a modprobe /run/load-uncore intel_uncore) || return
		command modprobe "$@"
	}
fi
our_leaks() {
	awk '/^unreferenced/ { first = $0; next } /^  comm / { shown = !/"load-uncore"/; if (shown) print first }
		shown' $leaks
}

# kmemleak reports an object only once two scans have found no pointer to it.
nothing_leaked() {
	on_debug_kernel || return 0
	[ ! -d /sys/module/pathfinder ] || rmmod pathfinder
	let_time_pass 5 "kmemleak ignores younger objects"
	echo scan >$leaks && echo scan >$leaks && ! our_leaks | grep . && log_is_clean &&
		grep -q 'debug_locks: *1' /proc/lockdep_stats
}

export PERF_CPUID=GenuineIntel-6-FE-0 # unknown to perf, which then loads no event names
add_alice
dmesg --read-clear --level emerg,alert,crit,err,warn | grep -E 'pathfinder|WARNING|BUG' && exit 1
residents=(/proc/[0-9]*)
for test; do
	install -d -m 777 "/run/tests/$test" "$TWIN_SHARE/${test%/*}"
	cd "/run/tests/$test" || exit
	export PFNL_STORE=$PWD/store
	# Not in a condition, which would switch `set -e` off inside.
	(run_test "$test") >log 2>&1
	status=$?
	restore >>log 2>&1
	log_is_clean >>log && ((status == 0)) && touch passed
	cp -r . "$TWIN_SHARE/$test"
done
nothing_leaked
