# shellcheck shell=bash
# Sourced by each test of the command line. It gives a scratch folder, $tmp, which also holds
# the test's runs and settings, and makes the test fail if any check did.

tmp=$(mktemp -d)
failures=0
export PFNL_STORE=$tmp/runs XDG_CONFIG_HOME=$tmp/config PATH=$PWD:$PATH
unset SUDO_UID

# A test that starts a server defines its own.
cleanup() { :; }

finish() {
	local status=$?
	cleanup
	rm -rf "$tmp"
	exit $((status || failures))
}
trap finish EXIT

# check WHAT COMMAND...: passes if the command succeeds.
check() {
	local what=$1
	shift
	if "$@" >"$tmp/check.log" 2>&1; then
		echo "ok $what"
	else
		echo "not ok $what"
		tail -n 20 "$tmp/check.log" | sed 's/^/# /'
		failures=$((failures + 1))
	fi
}

# exits STATUS PATTERN COMMAND...: the command ends with that status and prints a match.
exits() {
	local want=$1 pattern=$2 output status=0
	shift 2
	output=$("$@" 2>&1) || status=$?
	printf '%s\nexit status %s\n' "$output" "$status"
	[ "$status" = "$want" ] && grep -Eq -- "$pattern" <<<"$output"
}
