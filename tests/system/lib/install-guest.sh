#!/bin/bash
# The guest's half of all/install, in a twin with neither module nor tool. It works in $TWIN_SHARE.
# usage: install-guest.sh install | use
# shellcheck source=tests/system/lib/assert.sh
. "$(dirname "$0")/assert.sh"
# shellcheck source=tests/twin/guest/progress.sh
. "$(dirname "$0")/../../twin/guest/progress.sh"
modules=/lib/modules/$(uname -r)

# Only what was installed may be found.
hide() { mount -t tmpfs hidden "$1"; }

# Without the kernel's own modules, which would keep depmod busy for an hour.
shorten_depmod() {
	local headers

	headers=$(realpath "$modules/build")
	hide /lib/modules
	mkdir "$modules"
	ln -s "$headers" "$modules/build"
	touch "$modules"/modules.{order,builtin,builtin.modinfo}
}

# usage: keep NAME PREFIX   Checks what DKMS made, and saves the installed files.
keep() {
	dkms status pathfinder >"$1.dkms"
	equal "$(<"$1.dkms")" "pathfinder/$(</sys/module/pathfinder/version), $(uname -r), x86_64: installed"
	equal "$(command -v pfnl)" "$2/bin/pfnl"
	equal "pfnl $(</sys/module/pathfinder/version)" "$(pfnl --version)"
	equal "$(getent group pfnl | cut -d : -f 1)" pfnl
	tar -C / -cf "$1.tar" "${2#/}/bin/pfnl" "${modules#/}"
	echo "$1 is installed"
}

nothing_is_left() {
	hash -r
	equal "$(find "$modules" /var/lib/dkms /sys/module /usr/src -maxdepth 3 -name 'pathfinder*')" ""
	equal "$(echo /usr{,/local}/{bin,lib/{systemd/system,sysusers.d},share/{man/man1,doc,bash-completion/completions}}/pfnl*)" ""
}

install_from_clone() {
	cp -a clone /run
	make -C /run/clone install
	keep clone /usr/local

	pfnl monitor --pmu MC --time 60 --quiet --savename night &
	eventually session_runs
	exits 2 make -C /run/clone uninstall
	has err 'in use'
	kill $!
	wait $!
	[ -x /usr/local/bin/pfnl ]

	make -C /run/clone uninstall
	nothing_is_left
}

install_from_packages() {
	dpkg -i --no-triggers deb/*.deb
	pfnl topo >boxes # loads the module
	has boxes CHA
	keep deb /usr
	exits 2 make -C /run/clone install
	has err 'belongs to a package'
	dpkg --purge --no-triggers pfnl pathfinder-dkms
	nothing_is_left
}

install_over_released_packages() {
	dpkg -i --no-triggers released-deb/*.deb
	equal "$(pfnl --version)" "pfnl 0.1.0"
	pfnl topo --write settings.ini >/dev/null
	pfnl monitor --pmu MC --time 0.1 --count 2 --quiet --savename older
	cp settings.ini settings.before

	dpkg -i --no-triggers deb/*.deb
	pfnl topo --config settings.ini >boxes
	has boxes CHA
	keep upgraded /usr
	cmp settings.before settings.ini
	pfnl list older --format json >older.json
	has older.json '"snapshots": *2,'
	dpkg --purge --no-triggers pfnl pathfinder-dkms
	nothing_is_left
}

install_all() {
	# The first build of a release really compiles. The others, of the same files, need not.
	export PATH=/usr/lib/ccache:$PATH CCACHE_DIR=/run/ccache CCACHE_DEPEND=1
	shorten_depmod
	rm -f /etc/{,g}shadow /etc/.pwd.lock # the guest may be unable to read the host's
	install_from_clone
	install_from_packages
	install_over_released_packages
}

use_all() {
	local name

	read -r _ < <(exec numactl --physcpubind=2 --membind=4 gups-r)
	hide "$TWIN_SHARE/clone"
	hide /lib/modules
	for name in deb upgraded clone; do
		tar -C / --keep-directory-symlink -xf $name.tar
		hash -r
		(cd / && pfnl monitor --app-exist gups --count 1 --savename $name --quiet)
		pfnl build --app $name --format json >$name.json
		pfnl report --app $name --file $name.html
		twin ledger "$(twin status started)" 5 >${name}_ledger.json
		rmmod pathfinder
		rm -r "$(command -v pfnl)" "$modules"
	done
}

strict
shopt -s nullglob
cd "$TWIN_SHARE" || exit
[ "$1" != use ] || hide "$(realpath "$(dirname "$0")/../../..")"
"${1}_all"
