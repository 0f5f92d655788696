# shellcheck shell=bash disable=SC2016,SC2154
# What is committed installs from a clone, from the packages, and over the packages of 0.1.0, with
# DKMS compiling in the twin.
# The first boot installs, without the memory model. In the second, each installation takes a profile.

check_from_a_clone_and_from_packages() {
	local twin=("$checkout/tests/twin/run" --bare --kernel 6.12 --share "$PWD")
	local guest=$checkout/tests/system/lib/install-guest.sh

	git clone -q "file://$checkout" clone
	MAKEFLAGS='' make -s -C clone deb DEB_DIR="$PWD/deb"
	git -C clone worktree add -q --detach ../released ccfe296
	MAKEFLAGS='' make -s -C released deb DEB_DIR="$PWD/released-deb"
	unset PFNL_STORE
	TWIN_APPEND='mitigations=off init_on_alloc=0' "${twin[@]}" --icount --timeout 7200 "$guest" install
	"${twin[@]}" "$guest" use
	holds 'demand_reads($clone; $clone_ledger; "gups-r"; "CXL"; 5),
		demand_reads($deb; $deb_ledger; "gups-r"; "CXL"; 5),
		demand_reads($upgraded; $upgraded_ledger; "gups-r"; "CXL"; 5)'
	has upgraded.html gups-r
	has clone.html gups-r
	has deb.html gups-r
}
