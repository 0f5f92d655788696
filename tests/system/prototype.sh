# shellcheck shell=bash disable=SC2016,SC2034
# The module and the tool on the twin's prototype, which lies beside the checkout. It has other
# addresses, fewer kinds of box and no SNC. PROTOTYPE may name a folder that its `build` filled.
# shellcheck disable=SC2154 # check.sh and cache.sh set the variables

# Fills the folder as the prototype's `build` would, but from the cache: the QEMU patch is the same.
borrow_build() {
	ln -s "$qemu" work/qemu
	ln -s "$cache/linux-6.1" work/linux-6.1
	gcc -O2 -shared -fPIC -I"$qemu/include" -o work/spr.so "$1/spr.c"
}

check_counts_on_its_boxes() {
	local source=$checkout/../shared/twin-prototype

	[ -d "$source" ] || skip "no prototype in ../shared"
	# shellcheck source=tests/twin/cache.sh
	. "$checkout/tests/twin/cache.sh"
	mkdir work
	[ -n "${PROTOTYPE-}" ] || borrow_build "$source"
	[ -n "${TWIN_MODULE-}" ] || MAKEFLAGS='' make -s -C "$checkout" module \
		KDIR="$("$twin/build" --kdir 6.1)" MODULE_DIR="$objects/module-6.1"
	cp "${TWIN_MODULE:-$objects/module-6.1/pathfinder.ko}" pathfinder.ko
	cp "${TWIN_PFNL:-$checkout/pfnl}" pfnl
	{ printf 'cd %q\n' "$PWD" && cat "$lib/on-prototype"; } >script
	# The prototype has no locks between its CPUs, so they take turns in one thread.
	TRAFFIC=1 APPEND='norandmaps no_timer_check tsc=reliable' PATH=$PATH:/usr/sbin \
		QEMU_ARGS='-accel tcg,thread=single' \
		timeout 600 "$source/boot" "${PROTOTYPE:-work}" 6.1 script | tr -d '\r' >console
	grep -qx finished console || fail "$(grep -v '^[a-z]* {' console | tail -n 30)"
	for name in rates perf map; do
		sed -n "s/^$name {/{/p" console >$name.json
	done

	holds '({cha: 64, m2pcie: 12, imc: 16, m2m: 2} | to_entries[] as $kind
		| ($perf | one({event: $kind.key}) | (."counter-value" | tonumber) / ."event-runtime" * 1e9)
		  as $rate
		| $rates | where({metric: $kind.key}) | map(select(.component | test("[0-9]$")))
		| same("\($kind.key) boxes"; length; $kind.value),
		  within($kind.key; sum(.value) / sum(.seconds); $rate; 1)),
		within("CXL reads"; $map | value({component: "socket0-CHA", metric: "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC"});
			$perf | one({event: "cxl"})."counter-value" | tonumber; 10),
		# Most of its counts are made up, and the path map must not take them for real ones.
		($map | one({scope: "application", path: "DRd", place: "CXL", metric: "requests"}).reason
			| test("failed check")),
		($map | watched | index("mbw") != null)'
}
