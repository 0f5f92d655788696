# shellcheck shell=bash disable=SC2034
# The module's own tests and the main job on the newest kernel.
for part in kernel-stream kernel-security kernel-lifetime kernels; do
	# shellcheck source=/dev/null
	. "${BASH_SOURCE[0]%/*}/../$part.sh"
done
kernels=(7)
