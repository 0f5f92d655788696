# shellcheck shell=bash disable=SC2034
# The tests of members on the oldest kernel.
# shellcheck source=tests/system/all/members.sh
. "${BASH_SOURCE[0]%/*}/members.sh"
kernels=(5.10)

# These need samples or core events, and that kernel knows neither on this processor.
unset -f {guest,check}_{a_process_outlives_its_first_thread,brief_children,in_a_time_namespace} \
	{guest,check}_a_stuck_reader_costs_only_its_names
