# shellcheck shell=bash
# Sourced, in place of store.sh, by the tests that start a database on loopback.
# shellcheck source=tests/cli/store.sh
. tests/cli/store.sh
export no_proxy=127.0.0.1
unset INFLUX_TOKEN INFLUX_TOKEN_FILE

free_port() {
	python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}
