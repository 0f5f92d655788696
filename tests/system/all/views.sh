# shellcheck shell=bash disable=SC2016,SC2034
# The views on the other processors.
# shellcheck source=tests/system/views.sh
. "$(dirname "${BASH_SOURCE[0]}")/../views.sh"
machines=(skx icx emr gnr) kernels=(6.12) # 6.1 does not know Granite Rapids
