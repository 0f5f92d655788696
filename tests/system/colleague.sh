# shellcheck shell=bash disable=SC2034
# pfnl leaves half the time to a colleague's perf. all/colleagues.sh has more of them.
# shellcheck source=tests/system/lib/colleague.sh
. "${BASH_SOURCE[0]%/*}/lib/colleague.sh"
kernels=(6.12)

guest_the_same_offcore_event() {
	beside_pfnl stat_chase 1000 -e cpu/event=0x2a,umask=1,offcore_rsp=0x703c00001,name=reads/
}
check_the_same_offcore_event() {
	perf_had_its_half
	pfnl_gave_way 50
}
