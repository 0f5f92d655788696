# shellcheck shell=bash disable=SC2154
# Debian's stock kernels with their headers, unpacked into the cache. Sourced by tests/twin/build.

# The suites that have a series. None means the machine's own.
stock_suites() {
	case $1 in
	5.10) echo bullseye ;;
	7) echo trixie trixie-backports ;;
	esac
}

newest_release() {
	apt-cache "${apt_options[@]}" pkgnames linux- |
		sed -n -e 's/^linux-image-\(.*[0-9]-amd64\)-unsigned$/\1/p' \
			-e 's/^linux-binary-unsigned-\(.*[0-9]-amd64\)$/\1/p' |
		awk -v series="$1." 'index($0, series) == 1' | sort -V | tail -n 1
}

unpack_packages() {
	local package

	quietly apt-get "${apt_options[@]}" download "$@"
	for package in *.deb; do
		dpkg-deb -x "$package" root && rm "$package"
	done
}

# Linux 7's compiler and build tools need a newer C library than this machine may have.
add_toolchain() {
	local libraries=$home/usr/lib/x86_64-linux-gnu gcc tool

	gcc=$(apt-cache "${apt_options[@]}" depends "linux-headers-$release" | grep -o 'gcc-[0-9]\+')
	unpack_packages libc6 {"$gcc","cpp${gcc#gcc}"}-x86-64-linux-gnu "lib$gcc-dev"
	find root/usr/{bin,libexec} root/usr/lib/linux-kbuild-* -type f -executable | while read -r tool; do
		patchelf --print-interpreter "$tool" &>/dev/null || continue
		patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath \
			--set-rpath "$libraries" "$tool"
	done
	compiler=$home/usr/bin/x86_64-linux-gnu-$gcc
	rm "root/$headers/vmlinux" # without it, modules get no BTF, which would need a newer pahole
}

make_stock_kernel() {
	local home=$cache/linux-$1 compiler=gcc release headers

	# shellcheck disable=SC2046
	private_apt $(stock_suites "$1")
	release=$(newest_release "$1")
	[ -n "$release" ] || die "Debian's archive has no Linux $1"
	headers=usr/src/linux-headers-$release
	say "fetching Linux $release"
	unpack_packages "linux-headers-$release" "linux-headers-${release%-amd64}-common" \
		"$(apt-cache "${apt_options[@]}" depends "linux-headers-$release" |
			grep -o 'linux-kbuild-.*' | sort -u)"
	if [ "$1" = 7 ]; then
		unpack_packages linux-{base,binary-unsigned,modules}-"$release"
		ln -s usr/lib root/lib
		install -D "root/lib/modules/$release/vmlinuz.unsigned" "root/boot/vmlinuz-$release"
		"$checkout/scripts/install-packages" "$twin/kernels/packages"
		add_toolchain
	else
		unpack_packages "linux-image-$release-unsigned"
	fi
	sed -i "s|\([ =]\)/usr/src/|\1$home/usr/src/|" "root/$headers/Makefile"
	echo "CC = $compiler" >>"root/$headers/.kernelvariables"
	ln -sfn "$home/$headers" "root/lib/modules/$release/build"
	index_modules root "$release"
	mv root "$home"
}
