# shellcheck shell=bash disable=SC2034
# For the tests of faults, which hold pfnl's figures against the twin's ledger.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/kernel.sh"
pcm_raw=$(realpath "${BASH_SOURCE[0]%/*}/pcm-raw")
uncore=(--pmu 'CHA,MC' --path 'DRd,LD')

# The last of several snapshots may be so short that some events had no turn, so `whole` drops it.
# shellcheck disable=SC2016
faults='def changes: reduce .[] as $next ([]; if .[-1] == $next then . else . + [$next] end);
	def reads($component): where({component: $component, path: "DRd", place: "CXL", metric: "requests"});
	def lines($component): where({component: $component, path: "LD", metric: "requests"});
	def whole: .[:[length - 1, 1] | max];
	def cover: whole | map(.reason // "\(.boxes) of \(.boxes_total)") | changes;
	def goes($name; $pattern): join(", ")
		| {ok: test("^\($pattern)$"), note: "\($name): \(.)"};
	def truth($who): [foreach $ledger[] as $row (0; $row.until // .; $row + {until: .})]
		| where($who + {path: "DRd", place: "CXL"});
	def match_ledger($name; $who): truth($who) as $truth
		| whole | map(select(.value)
			| (.time * 2 | round / 2) as $until | (.seconds * 2 | round / 2) as $length
			| {got: (.value / .seconds * $length), wanted: ($truth
				| map(select(.until <= $until and .until > $until - $length)) | sum(.requests))})
		| within($name; sum(.got); sum(.wanted); 5);
	def chas_are_right: reads("socket1-CHA") | match_ledger("CXL reads"; {scope: "socket", socket: 1});'

fault() {
	ask fault "$@"
	[ -z "$answer" ] || fail "$answer"
}

# Starts a steady stream of CXL reads on socket 1, and has the test end with a sound machine.
begin() {
	trap mend EXIT
	start 2 4 gups-r
}

mend() {
	fault clear
	[ -z "${reloaded-}" ] || rmmod pathfinder
	for cpu in /sys/devices/system/cpu/cpu[1-3]; do echo 1 >"$cpu/online"; done
}

# The module reads the discovery table only as it loads.
reload() {
	reloaded=1
	rmmod pathfinder
	modprobe pathfinder
}

# usage: monitor OPTION...   Starts pfnl, and waits for a snapshot.
monitor() {
	pfnl monitor --savename r --time 0.5 --quiet "$@" 2>notes &
	sampler=$!
	await_snapshots 1
}

end_monitor() {
	end_sample
	save_ledgers
}

# usage: monitor_once OPTION...
monitor_once() {
	pfnl monitor --savename r --time 2 --count 1 --quiet "$@" 2>notes
	save_ledgers
}

# Saves each half second of the run, under a line that says when it ends.
save_ledgers() {
	local started now half

	ask status
	[[ $answer =~ \"time\":([0-9]+)\.([0-9]+).*\"started\":([0-9]+)\.([0-9]+) ]]
	now=${BASH_REMATCH[1]}${BASH_REMATCH[2]} started=${BASH_REMATCH[3]}${BASH_REMATCH[4]}
	for ((half = 0; started + half * 500000 < now; half++)); do
		printf '{"until":%de-1}\n' $((5 * half + 5))
		twin ledger "$((started + half * 500000))e-6" 0.5 # bash is far slower to read so much
	done >ledger.json
}

# usage: figures_hold FILTER   The filter gets the path map of each snapshot.
figures_hold() {
	pfnl build --app r --series --path DRd,LD --format json >figures.json
	holds "$faults \$figures | $1"
}
