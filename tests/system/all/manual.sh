# shellcheck shell=bash disable=SC2016,SC2034
# Every pfnl command of the README and the manual: in the twin if it has sudo, else on the host.
kernels=(6.12)

top=$(realpath "${BASH_SOURCE[0]%/*}/../../..")

# The lines of code that match, each once, with the twin's CPUs and processes, and runs made short.
# usage: manual_lines PATTERN PORT
manual_lines() {
	awk '/^```/ { fenced = !fenced } fenced || sub(/^    /, "")' "$top/README.md" "$top"/docs/*.md |
		sed -E 's/^\$ /sudo /; s/ *(# .*)?$/ /' | grep -E "$1" | awk '!seen[$0]++' |
		sed -E -e "s|http://db:8086|http://127.0.0.1:$2|; s/(core|physcpubind=)32/\12/g" \
			-e 's/ 412\b/ $(pidof ycsb)/; s/ --follow / /' \
			-e 's/ --(duration|time) [1-9][0-9]*//g; s/pfnl monitor /&--time 0.4 /' \
			-e '\| -- .*\./|!s/pfnl monitor /&--duration 2 /' # our programs end by themselves
}

run_lines() {
	local line

	while read -r line <&3; do
		echo "$line" | tee -a lines
		(eval "$line") >out || fail "failed: $line"
		[[ -s out || $line =~ --(file|influx|write|bundle|quiet)|perf\.csv|promote ]] || fail "no output: $line"
	done 3< <(manual_lines "$@")
}

guest_commands() {
	# shellcheck disable=SC2317 # the manual's lines call it
	sudo() { "$@"; }
	export no_proxy=127.0.0.1 XDG_CONFIG_HOME=$PWD/config
	python3 "$top/tests/cli/influx_mock.py" 8086 . 2>/dev/null &
	cat >gups-r <<-END
		#!/bin/bash
		. "$top/tests/twin/guest/progress.sh"
		$(manual_lines '^pfnl mark' 0)
		read -r _ < <(exec gups-r)
		pass_snapshots 3
		kill \$!
	END
	printf '%s\n' '#!/bin/sh' 'chase 2 4 200' >program
	chmod +x gups-r program
	awk '/^```/ { python = /python/; next } python' "$top/docs/advise.md" >promote.py
	run_lines '^sudo pfnl (calibrate|doctor)' 0 # before the programs start, which would disturb them
	cp /usr/local/bin/gups-r /run/ycsb
	start 3 4 /run/ycsb 10
	start_pair 2 10
	eventually bash -c ': </dev/tcp/127.0.0.1/8086'
	run_lines '^sudo pfnl [^cd]' 8086
	modprobe intel_uncore
	# perf refuses the CHA's CXL events on the debug kernel, whose mask for them is narrow.
	# shellcheck disable=SC2317 # the manual's line calls it
	! on_debug_kernel || pfnl() { command pfnl "$@" --pmu core_LLC,MC; }
	run_lines '^eval "sudo \$\(pfnl' 0
}

check_commands() {
	local name port

	# shellcheck source=tests/cli/influxd.sh
	. "$top/tests/cli/influxd.sh"
	port=$(free_port)
	configure_influxd "$PWD" "$port"
	influxd -config influxd.conf &>influxd.log &
	# shellcheck disable=SC2064 # $! is to be expanded now
	trap "kill $!" EXIT
	eventually curl -f "http://127.0.0.1:$port/ping"
	for name in fast slow dram1 half1 cxl1 gups-1; do
		cp store/night.pfnl "store/$name.pfnl"
	done
	ln -s "$top/docs" .
	MAKEFLAGS='' make -s -C "$top" build/tests/tools/synthetic
	"$top/build/tests/tools/synthetic" --service --count 10 jobs=2 start="$(date -d 'yesterday 21:59:40' +%s)"
	run_lines '^pfnl ([^m]|m[^a]|mat)' "$port"
	equal "$(wc -l <lines)" "$(manual_lines '^(sudo |eval .*\()?pfnl ' 0 | grep -vc '^pfnl mark')" "lines run"
	echo "note: $(wc -l <lines) commands"
}

check_make_targets() {
	local target found=0

	while read -r target; do
		grep -qs "^$target:" "$top/Makefile" "$top"/{kmod,tests/*,packaging}/*.mk || fail "no target $target"
		found=$((found + 1))
	done < <(grep -ohP '(^ *|`|sudo )make \K[a-z-]+' "$top/README.md" "$top"/docs/*.md | sort -u)
	((found > 3))
}
