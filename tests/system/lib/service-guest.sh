#!/bin/bash
# The guest's half of all/service, under systemd. $TWIN_SHARE has the installed files, in root/, and
# a full store, in old/. The results go there too.
# usage: service-guest.sh MAX_BYTES
# shellcheck source=tests/system/lib/assert.sh
. "$(dirname "$0")/assert.sh"
# shellcheck source=tests/twin/guest/progress.sh
. "$(dirname "$0")/../../twin/guest/progress.sh"
max_bytes=$1 store=/var/lib/pfnl poll_seconds=0.5

# usage: as USER COMMAND...   It replaces the shell.
as() { exec setpriv --reuid "$1" --regid "$1" --init-groups --reset-env "${@:2}"; }

as_stranger() { (as stranger "$@"); }

# usage: configure OPTIONS [SETTING...]
configure() {
	printf '%s\n' '[Service]' RestartSec=1 "StandardError=append:$PWD/service.log" \
		"Environment=\"PFNL_OPTIONS=$1\"" "${@:2}" >/etc/systemd/system/pfnl.service.d/override.conf
}

install_all() {
	cp -r root/usr/local/lib /usr/local
	rm -f /etc/{,g}shadow /etc/.pwd.lock # the guest may be unable to read the host's
	systemd-sysusers pfnl.conf
	printf '%s\n' member:*:4242:4242::/:/bin/sh stranger:*:4243:4243::/:/bin/sh >>/etc/passwd
	printf '%s\n' member:x:4242: stranger:x:4243: >>/etc/group
	sed -i '/^pfnl:/s/$/member/' /etc/group
	mkdir /etc/systemd/system/pfnl.service.d
	cp -r old $store
	chmod 640 $store/*
	chgrp -R pfnl $store
	rmmod pathfinder
}

# Sets $newest to the number of the last file.
look() {
	local files=("$store"/service-*.pfnl)

	newest=${files[-1]//[!0-9]/} newest=$((10#$newest))
}

has_file() { look && (($1 <= newest)); }

# Also notes the size of the service's files. One may be deleted meanwhile.
await_new_file() {
	look && eventually has_file $((newest + 1))
	du -cb $store/service-* --exclude=service-000001.pfnl >>sizes 2>/dev/null || :
}

# usage: files_are_closed_until SECONDS   since the epoch
files_are_closed_until() {
	await_new_file
	[[ $(pfnl list "$store/service-$(printf %06d "$newest").pfnl" --format json) =~ \"started\":([0-9]+) ]] &&
		((BASH_REMATCH[1] > $1))
}

# usage: work_for_files COUNT   Returns once all that work has been stored.
work_for_files() {
	kill -CONT "$worker"
	for _ in $(seq "$1"); do await_new_file; done
	kill -STOP "$worker"
	eventually files_are_closed_until "$EPOCHSECONDS"
}

start() {
	configure "--time 4 --split 8 --max-size $max_bytes"
	systemctl start pfnl
	await_new_file
}

record_through_it_all() {
	exec {ready}< <(exec numactl --physcpubind=2 --membind=4 gups-r 25)
	worker=$!
	read -r -u $ready _
	work_for_files 3
	eventually pfnl mark --app service before

	pfnl monitor --savename experiment --quiet --no-samples -- numactl --physcpubind=1 --membind=1 cold 1000 2>err
	has err 'the service steps aside'
	await_new_file
	work_for_files 1

	systemctl kill --signal KILL pfnl
	await_new_file
	work_for_files 1
	twin ledger >ledger.json
}

# usage: has_grown FILE BYTES
has_grown() { (($(stat -c %s "$1") > $2)); }

only_the_group_reads() {
	local size

	as member pfnl export service --follow --last 4 --pmu socket1-CHA --file /tmp/followed.json &
	eventually test -s /tmp/followed.json
	await_new_file
	size=$(stat -c %s /tmp/followed.json)
	eventually has_grown /tmp/followed.json "$size"
	kill $!
	wait $!
	cp /tmp/followed.json .
	SUDO_UID=4243 pfnl list service --format json >sudo.json
	exits 1 as_stranger pfnl build service
	has err 'for root and the group pfnl'
	exits 2 as_stranger ls $store
}

stop() {
	systemctl stop pfnl
	eventually controls_are 0
	stat -c '%a %U %G %n' $store $store/* >kept
	rm $store/service-00000?.pfnl
	cp -r $store store
}

# With the settings that docs/service.md gives for it.
take_samples() {
	configure '--time 4 --split 8 --view latency' ProtectHome=read-only \
		'CapabilityBoundingSet=CAP_SETUID CAP_SETGID CAP_SYS_PTRACE CAP_DAC_READ_SEARCH CAP_IPC_LOCK'
	systemctl daemon-reload
	systemctl start pfnl
	await_new_file
	work_for_files 1
	pfnl doctor --format json >doctor.json || :
	await_new_file
	systemctl stop pfnl
	cp -r $store sampled
}

strict
cd "$TWIN_SHARE"
for step in install_all start only_the_group_reads record_through_it_all stop take_samples; do
	echo "$step, at $SECONDS s"
	$step
done
