# shellcheck shell=bash disable=SC2154
# Kernels built from Debian's 6.1 source, each from its NAME.config. Sourced by tests/twin/build.

source_tree=$cache/linux-source

# KASAN checks every module built outside the tree, and these files, which handle our module's
# objects. Checking all the rest would make the kernel several times slower to build and to run.
checked_by_kasan='kernel/time/hrtimer.o kernel/time/timer.o kernel/workqueue.o kernel/tracepoint.o
	kernel/cpu.o kernel/smp.o kernel/pid.o kernel/notifier.o kernel/events/core.o
	kernel/locking/mutex.o kernel/locking/spinlock_debug.o arch/x86/events/core.o
	net/netlink/% net/core/skbuff.o net/core/sock.o fs/debugfs/% fs/seq_file.o fs/file_table.o
	lib/nlattr.o lib/list_debug.o lib/rbtree.o lib/timerqueue.o lib/sort.o lib/string.o lib/vsprintf.o'

# usage: follow_recipe DIRECTORY DIGEST RECIPE...   Runs the recipe unless DIGEST made DIRECTORY.
follow_recipe() {
	[ "$(cat "$1/recipe" 2>/dev/null)" != "$2" ] || return 0
	rm -f "$1/recipe"
	in_scratch "${@:3}"
	echo "$2" >"$1/recipe"
}

make_source() {
	private_apt
	say "fetching Linux 6.1's source"
	quietly apt-get "${apt_options[@]}" download linux-source-6.1
	dpkg-deb --fsys-tarfile linux-source-*.deb | tar -xO ./usr/src/linux-source-6.1.tar.xz |
		xz -d -T0 | tar -x
	quietly patch -d linux-source-6.1 -p1 -i "$twin/kernels/narrow-cha-mask.patch"
	rm -rf "$source_tree"
	mv linux-source-6.1 "$source_tree"
}

provide_source() {
	locked linux-source follow_recipe "$source_tree" \
		"$(digest <"$twin/kernels/narrow-cha-mask.patch")" make_source
}

# The objects stay, so a changed recipe rebuilds only what it touches.
make_own_kernel() {
	local home=$cache/linux-$1 config=$twin/kernels/$1.config release
	local make=(env MAKEFLAGS= make -s -C "$source_tree" O="$home/build" CC=/usr/bin/gcc
		"KASAN_SANITIZE=\$(if \$(filter $(xargs <<<"$checked_by_kasan"),\$@),,n)")

	"$checkout/scripts/install-packages" "$twin/kernels/packages"
	provide_source
	quietly "${make[@]}" KCONFIG_ALLCONFIG="$config" allnoconfig
	! grep ^CONFIG "$config" | grep -vxFf "$home/build/.config" >&2 ||
		die "these options of $config lack what they depend on"
	say "building the $1 kernel (minutes, once)"
	quietly "${make[@]}" -j"$(nproc)" bzImage modules

	release=$(<"$home/build/include/config/kernel.release")
	rm -rf "${home:?}"/{boot,lib}
	install -D "$home/build/arch/x86/boot/bzImage" "$home/boot/vmlinuz-$release"
	quietly "${make[@]}" INSTALL_MOD_PATH="$home" DEPMOD=true modules_install
	sed -i '1i export UBSAN_SANITIZE := y' "$home/build/Makefile" # for modules only
	! grep -q X86_MSR=m "$config" || index_modules "$home" "$release"
}

provide_own_kernel() {
	locked "linux-$1" follow_recipe "$cache/linux-$1" \
		"$(cat "$twin"/kernels/{"$1.config",own.sh,narrow-cha-mask.patch} | digest)" \
		make_own_kernel "$1"
}
