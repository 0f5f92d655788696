# shellcheck shell=bash disable=SC2034
# shellcheck source=tests/system/lib/assert.sh
. "${BASH_SOURCE[0]%/*}/assert.sh"
module=/lib/modules/$(uname -r)/updates/pathfinder.ko
# The case that doctor reports once intel_uncore is loaded. The debug kernel's has a narrow mask.
perf_case=$(! on_debug_kernel || echo narrow-cha-mask)

# usage: finds STATUS CASES [WRAPPER...]
# doctor finds just these cases, and leaves its JSON in out. If it fails, monitor fails alike.
# It may also find that the slow node is in DRAM's tier, as on all machines but spr-tiered.
finds() {
	local reason

	exits "$1" "${@:3}" pfnl doctor --format json
	equal "$(sed -n '/"case":"same-tier"/d; s/.*"case":"\([^"]*\)".*/\1/p' out | xargs)" "$2" cases
	(($1)) || return 0
	reason=$(sed -n '/"status":"problem"/{s/.*"finding":"\(.*\)","cure":"\(.*\)"}/\1; \2/p;q}' out)
	mv out doctor.out
	exits 1 "${@:3}" pfnl monitor --count 1
	equal "$(<err)" "pfnl: $reason (pfnl doctor checks the whole setup)"
	mv doctor.out out
}
