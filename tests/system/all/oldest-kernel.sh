# shellcheck shell=bash disable=SC2034
# The module's own tests on the oldest kernel. narrow-mask.sh runs pfnl there.
for part in stream security lifetime; do
	# shellcheck source=/dev/null
	. "${BASH_SOURCE[0]%/*}/../kernel-$part.sh"
done
kernels=(5.10)
