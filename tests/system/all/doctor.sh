# shellcheck shell=bash disable=SC2154
# doctor's cases that need a boot of their own.

check_no_cxl_node_and_signatures() {
	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stranger -keyout key.pem -out key.pem
	unset PFNL_STORE
	TWIN_APPEND=numa=off "$checkout/tests/twin/run" --share "$PWD" \
		"$checkout/tests/system/lib/signing-guest.sh"
}
