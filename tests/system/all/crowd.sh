# shellcheck shell=bash disable=SC2034,SC2154
# The seeded rounds of tests/cli/crowd, on a network file system.

# usage: play FIRST_ROUND   In parts, so that on a busy host each is within a test's time limit.
play() { "$lib/../../../build/tests/tools/crowd" "$TWIN_SHARE" 1 "$1" 50 4 >totals; }
played() { has totals '^50 rounds' && echo "note: $(<totals)"; }

for first in 0 50 100 150; do
	eval "guest_from_round_$first() { play $first; }; check_from_round_$first() { played; }"
done
