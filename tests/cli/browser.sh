# shellcheck shell=bash
# Sourced by the tests that open a page in Chromium.
# shellcheck source=tests/cli/lib.sh
. tests/cli/lib.sh

browser() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --allow-file-access-from-files
		--user-data-dir="$tmp/browser")
	[ "$EUID" != 0 ] || flags+=(--no-sandbox)
	timeout 300 chromium "${flags[@]}" "$@" 2>"$tmp/browser.log"
}

# load FILE: keeps what tests/tools/inspect.html finds in it.
load() {
	local encoded
	encoded=$(browser --dump-dom "file://$PWD/tests/tools/inspect.html#file://$1" |
		sed -n 's|^<pre>\(.*\)</pre>$|\1|p')
	printf '%b' "${encoded//%/\\x}" >"$tmp/page.json"
}

# page FILTER [ARGUMENT]...: the filter holds of that.
page() { jq -en "input | $1" "${@:2}" <"$tmp/page.json"; }
