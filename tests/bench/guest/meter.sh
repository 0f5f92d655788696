# shellcheck shell=bash disable=SC2034
# Reads the twin's meters with shell builtins, which add almost nothing to them.

# What silicon is assumed to take. Nothing here is timed.
ns_per_access=500 instructions_per_ns=3
metered_cpu=2 # it reads no boxes

rest() { read -r -t "$1" <>silence || :; }

# usage: target WHAT CONDITION
target() { (($2)) || { echo "MISSED: $1" && missed=1; }; }

count_interrupts() {
	local name counts count

	interrupts=0
	while read -r name counts; do
		[[ $name == @(LOC|RES|CAL|TLB): ]] || continue
		for count in ${counts%%[A-Z]*}; do interrupts=$((interrupts + count)); done
	done <<<"$(</proc/interrupts)"
}

ask() { { echo "$*" >&3 && read -r answer <&3; } 3<>/proc/twin; }

# Sets instructions, on_cpu (those of the metered CPU), accesses and microseconds, since power-on.
read_meters() {
	ask progress $metered_cpu
	[[ $answer =~ \"instructions\":([0-9]+) ]]
	on_cpu=${BASH_REMATCH[1]}
	ask status
	[[ $answer =~ \"time\":([0-9]+)\.([0-9]{6}),\"instructions\":([0-9]+) ]]
	microseconds=$((10#${BASH_REMATCH[1]}${BASH_REMATCH[2]})) instructions=${BASH_REMATCH[3]}
	[[ $answer =~ \"reads\":([0-9]+),\"writes\":([0-9]+) ]]
	accesses=$((BASH_REMATCH[1] + BASH_REMATCH[2]))
}

# Runs a command, and sets the meters and interrupts to what passed meanwhile, less the background.
background=(0 0 0) # instructions, on_cpu and interrupts in a second
measure() {
	local before interrupts_before

	count_interrupts
	interrupts_before=$interrupts
	read_meters
	before=("$instructions" "$on_cpu" "$accesses" "$microseconds")
	"$@"
	read_meters
	count_interrupts
	accesses=$((accesses - before[2])) microseconds=$((microseconds - before[3]))
	instructions=$((instructions - before[0] - background[0] * microseconds / 1000000))
	on_cpu=$((on_cpu - before[1] - background[1] * microseconds / 1000000))
	interrupts=$((interrupts - interrupts_before - background[2] * microseconds / 1000000))
}

per_second() { echo $(($1 * 1000000 / microseconds)); }

# usage: measure_background [SECONDS]
measure_background() {
	background=(0 0 0)
	rest 2
	measure rest "${1-10}"
	background=("$(per_second $instructions)" "$(per_second $on_cpu)" "$(per_second $interrupts)")
}

# usage: modelled_ns INSTRUCTIONS ACCESSES
modelled_ns() { echo $(($1 / instructions_per_ns + $2 * ns_per_access)); }

# usage: quotient DIVIDEND DIVISOR   To two places.
quotient() { printf '%d.%02d' $(($1 / $2)) $((100 * $1 / $2 % 100)); }

# usage: ratio THEIRS OURS
ratio() { printf '1/%d.%d' $(($1 / $2)) $((10 * $1 / $2 % 10)); }
