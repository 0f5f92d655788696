# shellcheck shell=bash disable=SC2016,SC2034
# The other processors: their registers against perf stat, and their main job against the ledger.
# shellcheck source=tests/system/registers.sh
. "$(dirname "${BASH_SOURCE[0]}")/../registers.sh"
read -r -a machines <<<"${PROCESSORS:-skx icx emr gnr}"
kernels=(6.12) # 6.1 does not know Granite Rapids

model() { sed -n 's/^model\t*: //p' /proc/cpuinfo | head -n 1; }

unmodelled_events() {
	case $(model) in
	85) printf '%s\n' \
		'56 uncore_cha/event=0x35,umask=0x38,config1=0xd2d4043300000000,name=cha/' \
		'12 uncore_imc/event=0x02,umask=0x0f,thresh=3,name=imc/' \
		'4 uncore_m2m/event=0x2e,umask=0x02,name=m2m/' ;;
	106) printf '%s\n' \
		'80 uncore_cha/event=0x35,umask=0x3c8f3fe08,name=cha/' \
		'12 uncore_m2pcie/event=0x41,umask=0x03,name=m2pcie/' \
		'16 uncore_imc/event=0x02,umask=0x0f,thresh=3,name=imc/' \
		'8 uncore_m2m/event=0x2e,umask=0x02,name=m2m/' ;; # Linux drops its extended mask
	207) printf '%s\n' \
		'64 uncore_cha/event=0x35,umask=0x30c8f3fe04,name=cha/' \
		'12 uncore_m2pcie/event=0x41,umask=0x03,name=m2pcie/' \
		'8 uncore_m2m/event=0x21,umask=0x302,name=m2m/' \
		'16 uncore_imc/event=0x02,umask=0xff,name=imc/' ;;&
	173) printf '%s\n' \
		'96 uncore_cha/event=0x35,umask=0x30c8f3fe04,name=cha/' \
		'12 uncore_b2cxl/event=0x41,umask=0x03,name=b2cxl/' \
		'8 uncore_b2cmi/event=0x21,umask=0x302,name=b2cmi/' \
		'24 uncore_imc/event=0x02,umask=0xff,name=imc/' ;;&
	207 | 173) printf '%s\n' \
		'5 uncore_cxlcm/event=0x43,umask=0x01,name=cxlcm/' \
		'5 uncore_cxldp/event=0x02,umask=0x01,name=cxldp/' ;;
	esac
}

# One program reads its own node, and one the slow tier: CXL, or else the other socket's DRAM.
guest_main_job() {
	local slow=4

	[[ $(model) != @(85|106) ]] || slow=2
	printf '[slow-tier]\nnodes = %s\n' "$slow" >settings.ini
	start 0 "$slow" gups-r
	start 1 1 parsecmgmt
	twin status unmodelled >/dev/null
	pfnl monitor --app-exist parsec_gups --config settings.ini --online build,esti,analy \
		--time 8 --count 1 --format json >figures.json
	save_ledger
	equal "$(twin status unmodelled)" 0x0 "an event that means nothing on this processor"
	equal "$(twin status in_use)" 0 "controls left behind"
	pfnl monitor --time 1 --count 1 --online build,esti,analy --format json >unsettled.json
}

check_main_job() {
	local slow=CXL skylake=false

	[[ $PWD != */@(skx|icx),* ]] || slow=remote-DRAM
	[[ $PWD != */skx,* ]] || skylake=true
	# The CHAs of Skylake count prefetches with the demands, which the ledger cannot split so.
	holds 'def truth($socket; $paths; $place): $ledger
			| where({scope: "socket", socket: $socket, place: $place})
			| map(select(.path | IN($paths[])));
		def lines($socket; $place):
			truth($socket; ["DRd", "RFO", "HWPF", "LLCPF"]; $place) | sum(.requests);
		def at_chas($metric; $place): [("DRd", "RFO") as $path | $figures
			| value({component: "socket0-CHA", metric: $metric, path: $path, place: $place})]
			| if $skylake then add else first end;
		def moved($component): $figures
			| value({model: "build", metric: "requests", component: $component, path: "LD"});
		(if $skylake then ["DRd", "RFO", "HWPF"] else ["DRd"] end) as $reads
		| ($ledger | map(select(.place == $slow) .place = "CXL")) as $renamed
		| demand_reads($figures; $renamed; "gups-r"; "CXL"; 10),
		  demand_reads($figures; $renamed; "parsec-compute"; "DRAM"; 10),
		  ((["CXL", $slow], ["DRAM", "DRAM"]) as [$place, $true_place]
		   | truth(0; $reads; $true_place) as $truth
		   | within("CHA reads of \($place)"; at_chas("requests"; $place);
			$truth | sum(.requests); 5),
		     within("CHA queue for \($place), in millionths"; 1e6 * at_chas("queue"; $place);
			$truth | sum(.ns) / 1e3 / $figures[0].seconds; 5)),
		  within("lines from the slow tier"; moved("CXL"); lines(0; $slow) + lines(1; $slow); 5),
		  within("lines from the own DRAM"; moved("socket0-MC");
			lines(0; "DRAM") + lines(0; "SNC-DRAM") + lines(1; "remote-DRAM"); 10),
		  ($figures | where({metric: "slowdown", process: "gups-r"}) | any(.value > 0.1)),
		  same("figures with no reason of the processor";
			$figures | map(.reason | strings | select(test("not counted in|failed"))) | unique; []),
		  same("stand-in marks";
			$figures | where({place: "CXL"}) + where({metric: "slowdown"})
				| map(select(.value) | .caveat // ""
				| test("remote DRAM stands in")) | unique; [$slow != "CXL"]),
		  same("figures of CXL without settings";
			$unsettled | where({place: "CXL"}) | any(.value); $slow == "CXL")' \
		--arg slow "$slow" --argjson skylake "$skylake"
}

guest_doctor_finds_no_problem() {
	exits 0 pfnl doctor
	has out 'the counters are free'
}

guest_calibrate() {
	XDG_CONFIG_HOME=$PWD/config pfnl calibrate --format json >calibration.json
	XDG_CONFIG_HOME=$PWD/config pfnl topo --format json >topology.json
}

check_calibrate() {
	local filter=acc

	[[ $PWD != */@(skx|icx),* ]] || filter=remote
	holds 'def idle($place): $calibration | value({metric: "idle_latency", place: $place});
		$topology[0].filter == $filter, within("DRAM, ns"; idle("DRAM"); 93; 10),
		within("remote DRAM, ns"; idle("remote-DRAM"); 154; 10)' --arg filter "$filter"
}
