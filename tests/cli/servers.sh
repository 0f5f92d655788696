# shellcheck shell=bash
# Sourced, in place of store.sh, by the tests that start a database on loopback.
# shellcheck source=tests/cli/store.sh
. tests/cli/store.sh
# shellcheck source=tests/cli/influxd.sh
. tests/cli/influxd.sh
