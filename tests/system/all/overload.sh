# shellcheck shell=bash disable=SC2016,SC2034
# A tick that the sweep cannot meet.
# shellcheck source=tests/system/lib/kernel.sh
. "${BASH_SOURCE[0]%/*}/../lib/kernel.sh"
kernels=(7)

# One register of each socket takes two ticks to read. The sweeps that end the last snapshot come
# after its end, so the run is long enough for them not to matter.
guest_overload_is_stretched() {
	trap 'twin fault clear' EXIT
	twin fault slow 0 0x2008 2000000
	twin fault slow 1 0x2008 2000000
	"$client" sample -t 1 -k 5000 -n 4 >stream.json
}
check_overload_is_stretched() {
	holds "$stream"'$stream | numbers_follow, (snapshots[:-1] | (2 * .[-1].end) as $cpu_time
		| (sum(.missed) > 2 * sum(.ticks)), (sum(.ticks + .missed) > 0.8 * $cpu_time / 1e6),
		  (sum(.busy) / $cpu_time | {ok: (. <= 0.5), note: "share of the reading CPUs: \(.)"}))'
}
