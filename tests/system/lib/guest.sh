#!/bin/bash
# Runs the guest's half of several tests, each in a folder of its own and from the same state.
# usage: guest.sh FILE/TEST...
lib=$(dirname "$(realpath "$0")")
# shellcheck source=tests/system/lib/assert.sh
. "$lib/assert.sh"

# usage: start CPU NODE PROGRAM [ARG...]   Returns once it has printed a line.
start() { read -r _ < <(exec numactl --physcpubind="$1" --membind="$2" "${@:3}"); }

# usage: start_pair DRAM_NODE [PERCENT_BUSY]   The two programs of the demo, on CPU 2.
start_pair() {
	start 2 "$1" parsecmgmt "${@:2}"
	start 2 4 gups-r "${@:2}"
}

# Waits for a command to succeed. The test's time limit ends a wait in vain.
eventually() { until "$@"; do sleep 0.1; done; }

counting() { [ "$(twin status in_use)" != 0 ]; }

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
	# The host's own may be unreadable from here.
	rm -f /etc/sudoers /etc/shadow
	printf '%s:*:20000::::::\n' root alice >/etc/shadow
	printf '%s\n' "Defaults secure_path=$PATH" '%alice,root ALL=(ALL:ALL) NOPASSWD: ALL' >/etc/sudoers
	chmod 440 /etc/sudoers # without ACLs, as on the debug kernel, an overlay ignores the umask
}

run_test() {
	local limit=600 body timer

	[ ! -e "$leaks" ] || limit=1800 # the debug kernel starts programs several times more slowly
	# shellcheck source=/dev/null
	. "$lib/../${1%/*}.sh"
	(strict && "guest_${1##*/}") &
	body=$!
	sleep "$limit" &
	timer=$!
	wait -n -p finished "$body" "$timer" && [ "$finished" = "$body" ] && return
	[ "$finished" = "$body" ] || echo "no result after $limit s"
	return 1
}

restore() {
	local process

	for process in /proc/[0-9]*; do
		[[ " ${residents[*]} " == *" $process "* ]] || kill -KILL "${process#/proc/}" 2>/dev/null
	done
	for _ in {1..100}; do
		counting || break
		sleep 0.1
	done
	[ ! -d /sys/module/intel_uncore ] || rmmod intel_uncore
	[ -d /sys/module/pathfinder ] || modprobe pathfinder
}

# A late timer on a busy host, and 9p's reuse of inode numbers, are the emulator's doing.
log_is_clean() {
	! dmesg --read-clear --level emerg,alert,crit,err,warn |
		grep -v -e 'hrtimer: interrupt took' -e 'FS-Cache: '
}

# Linux 6.1's intel_uncore leaks its tables when it is unloaded. Its loader's name marks them.
leaks=/sys/kernel/debug/kmemleak
if [ -e $leaks ]; then
	ln -s "$(command -v modprobe)" /run/load-uncore
	modprobe() {
		[[ $* != *intel_uncore* ]] || (exec -a modprobe /run/load-uncore intel_uncore) || return
		command modprobe "$@"
	}
fi
leaks_but_linuxs() {
	awk '/^unreferenced/ { first = $0; next } /^  comm / { shown = !/"load-uncore"/; if (shown) print first }
		shown' $leaks
}

# On the debug kernel. It reports an object once two scans have missed it, 5 s after its birth.
nothing_leaked() {
	[ -e $leaks ] || return 0
	[ ! -d /sys/module/pathfinder ] || rmmod pathfinder
	sleep 5
	echo scan >$leaks && echo scan >$leaks && ! leaks_but_linuxs | grep . && log_is_clean &&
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
