# shellcheck shell=bash disable=SC2034
# Reads the twin's meters with shell builtins, which add almost nothing to them.

rest() { read -r -t "$1" <>silence || :; }

# usage: target WHAT CONDITION
target() { (($2)) || { echo "MISSED: $1" && missed=1; }; }

count_ipis() {
	local line

	ipis=0
	while read -r -a line; do
		[[ ${line[0]} != @(RES|CAL|TLB): ]] || ipis=$((ipis + line[1] + line[2] + line[3] + line[4]))
	done <<<"$(</proc/interrupts)"
}

# Sets instructions, accesses and microseconds, since the guest started.
read_meters() {
	local status

	{ echo status >&3 && read -r status <&3; } 3<>/proc/twin
	[[ $status =~ \"time\":([0-9]+)\.([0-9]{6}) ]]
	microseconds=$((10#${BASH_REMATCH[1]}${BASH_REMATCH[2]}))
	[[ $status =~ \"instructions\":([0-9]+) ]]
	instructions=${BASH_REMATCH[1]}
	[[ $status =~ \"reads\":([0-9]+),\"writes\":([0-9]+) ]]
	accesses=$((BASH_REMATCH[1] + BASH_REMATCH[2]))
}

# Runs a command, and sets the meters and ipis to what passed meanwhile, less the background.
background=0 # instructions a second
measure() {
	local before ipis_before

	count_ipis
	ipis_before=$ipis
	read_meters
	before=("$instructions" "$accesses" "$microseconds")
	"$@"
	read_meters
	accesses=$((accesses - before[1])) microseconds=$((microseconds - before[2]))
	instructions=$((instructions - before[0] - background * microseconds / 1000000))
	count_ipis
	ipis=$((ipis - ipis_before))
}

per_second() { echo $(($1 * 1000000 / microseconds)); }

measure_background() {
	background=0
	rest 2
	measure rest 20
	background=$(per_second "$instructions")
}

# usage: ratio THEIRS OURS
ratio() { printf '1/%d.%d' $(($1 / $2)) $((10 * $1 / $2 % 10)); }
