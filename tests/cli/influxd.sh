# shellcheck shell=bash
# What it takes to start an InfluxDB of our own, on loopback.
export no_proxy=127.0.0.1
unset INFLUX_TOKEN INFLUX_TOKEN_FILE

free_port() {
	python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# usage: configure_influxd FOLDER PORT   Writes FOLDER/influxd.conf.
configure_influxd() {
	cat >"$1/influxd.conf" <<-END
		reporting-enabled = false
		bind-address = "127.0.0.1:$(free_port)"
		[meta]
		dir = "$1/meta"
		[data]
		dir = "$1/data"
		wal-dir = "$1/wal"
		[monitor]
		store-enabled = false
		[http]
		bind-address = "127.0.0.1:$2"
	END
}
