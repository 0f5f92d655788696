# shellcheck shell=bash
# What a script in the twin can wait for. The twin's clock is the host's, so on a busy host a
# second holds less work: wait for snapshots or for work done. Looking starts no process.
# shellcheck source=tests/wait.sh
. "${BASH_SOURCE[0]%/*}/../../wait.sh"
debugfs=/sys/kernel/debug/pathfinder

# usage: ask QUESTION...   Like `twin`, but sets $answer.
ask() {
	local fd LC_ALL=C

	exec {fd}<>/proc/twin
	echo "$*" >&$fd
	read -r -N 1000000 -u $fd answer || :
	exec {fd}>&-
}

# usage: controls_are COUNT   So many uncore controls are set, by anyone.
controls_are() { ask status && [[ $answer =~ \"in_use\":$1[,}] ]]; }

counting() { ! controls_are 0; }

# Unlike counting, this is true only once the module has programmed every box.
session_runs() { [[ $(<$debugfs/owner) == *'state running' ]]; }

# Sets $number to that of the newest whole snapshot. Fails if there is none yet.
read_number() { read -r _ number <$debugfs/snapshot && [ -n "$number" ]; }

# usage: snapshot_has_ended NUMBER
# The module is slow to print a snapshot, so look at it only after the session's cost has changed.
snapshot_has_ended() {
	local cost

	read -r -d '' cost <$debugfs/cost || :
	[ "$cost" != "$cost_seen" ] || return
	cost_seen=$cost
	read_number && ((number >= $1))
}

# usage: await_snapshots COUNT   Waits until the session has made so many in all.
await_snapshots() {
	local cost_seen=''

	eventually snapshot_has_ended $(($1 - 1))
}

# usage: pass_snapshots [COUNT]   Waits for so many, or one, that begin after this call.
# shellcheck disable=SC2120
pass_snapshots() {
	read_number || number=-1
	await_snapshots $((number + 2 + ${1:-1}))
}

# usage: read_progress CPU KEY   Sets $progress to that figure of the CPU, since power-on.
read_progress() { ask progress "$1" && [[ $answer =~ \"$2\":([0-9]+)[,}] ]] && progress=${BASH_REMATCH[1]}; }

progress_reaches() { read_progress "$1" "$2" && ((progress >= $3)); }

# usage: await_progress CPU KEY COUNT   Waits until that figure of the CPU has grown by COUNT.
await_progress() { read_progress "$1" "$2" && eventually progress_reaches "$1" "$2" $((progress + $3)); }

# usage: await_cxl_reads CPU COUNT, await_instructions CPU COUNT
await_cxl_reads() { await_progress "$1" cxl_reads "$2"; }
await_instructions() { await_progress "$1" user_instructions "$2"; }

has_halted() {
	local thread stat

	for thread in "/proc/$1/task/"*; do
		read -r stat <"$thread/stat" && [[ ${stat##*) } == T* ]] || return
	done
}

# usage: halt_process PID   Its threads may run on for a while after the signal, so this waits.
halt_process() { kill -STOP "$1" && eventually has_halted "$1"; }
