#!/bin/bash
# Runs the host's half of one test, in the folder that the guest's half left.
# usage: check.sh FILE/TEST
lib=$(dirname "$(realpath "$0")")
checkout=$(realpath "$lib/../../..")
# shellcheck source=tests/system/lib/assert.sh
. "$lib/assert.sh"
# shellcheck source=tests/wait.sh
. "$checkout/tests/wait.sh"

pfnl() { "${TWIN_PFNL:-$checkout/pfnl}" "$@"; }

skip() {
	echo "$*"
	exit 77
}

# usage: holds FILTER [JQ_OPTION...]
# Each NAME.json in the folder is the array $NAME. The filter must give true, and nothing else.
holds() {
	local inputs=() file

	for file in *.json; do
		[ -s "$file" ] || fail "$file is empty"
		inputs+=(--slurpfile "${file%.json}" "$file")
	done
	jq -nrj -L "$lib" "${inputs[@]}" "${@:2}" \
		"include \"figures\"; include \"models\"; include \"servers\"; [$1] | verdict" >verdict
	cat verdict
	[ "$(tail -n 1 verdict)" = holds ] || fail "does not hold: $1"
}

strict
export PFNL_STORE=$PWD/store
# shellcheck source=/dev/null
. "$lib/../${1%/*}.sh"
if declare -F "check_${1##*/}" >/dev/null; then
	"check_${1##*/}"
fi
