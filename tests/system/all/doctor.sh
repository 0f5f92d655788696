# shellcheck shell=bash disable=SC2034,SC2154
# doctor's cases that need a boot of their own.
# shellcheck source=tests/system/lib/doctor.sh
. "${BASH_SOURCE[0]%/*}/../lib/doctor.sh"
kernels=(debug)

guest_narrow_mask() {
	modprobe intel_uncore
	finds 0 narrow-cha-mask
}

check_no_cxl_node_and_signatures() {
	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stranger -keyout key.pem -out key.pem
	unset PFNL_STORE
	TWIN_APPEND=numa=off "$checkout/tests/twin/run" --share "$PWD" \
		"$checkout/tests/system/lib/signing-guest.sh"
}
