# shellcheck shell=bash
# Where the twin keeps what is slow to make. Sourced.

twin=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
checkout=$(realpath "$twin/../..")
cache=$(realpath -m "${PFNL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pfnl}")

digest() { sha256sum | cut -c1-12; }

# shellcheck disable=SC2034 # for the scripts that source this
qemu=$cache/qemu-$(digest <"$twin/qemu.patch") objects=$cache/checkout-$(digest <<<"$checkout")

die() {
	echo "twin: $*" >&2
	exit 125
}

# usage: locked NAME COMMAND...   Several runs may share one cache.
locked() {
	mkdir -p "$cache/locks"
	(
		flock 9
		"${@:2}" 9>&-
	) 9>"$cache/locks/$1"
}
