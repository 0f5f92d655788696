# Trials of figures that depend on what a processor's counts mean. A trial is a claim that also
# has the figure's row, so that `right` or `right_or_marked` can judge it.
include "figures";

def trial($name; $wanted; $percent; $of):
  {row: .} + if .value then within($name; .value; $wanted; $percent; $of)
             else {ok: false, note: "\($name): unavailable: \(.reason)"} end;

def right: {ok, note: (.note + if .row.caveat then "; marked: \(.row.caveat)" else "" end)};

def right_or_marked: .ok = (.ok or .row.caveat != null or .row.value == null) | right;

# These two take {figures, ledger}. A program that reads only DRAM is held to a share of those reads.
def process_reads:
  .figures as $figures
  | .ledger | where({scope: "process", path: "DRd"}) | map(select(.place | test("DRAM|CXL")))
  | map(select(.process == "gups-r" or .process == "parsec-compute")) | group_by(.pid)
  | if length == 3 then .[] else error("the ledger has \(length) of the three programs") end
  | . as $truth
  | $figures | one({model: "build", pid: $truth[0].pid, metric: "requests", component: "core_LLC",
                    path: "DRd", place: "CXL", node: null})
  | trial("\(.process) \(.pid), \(.status)"; $truth | where({place: "CXL"}) | sum(.requests);
          if .status == "modelled" then 15 else 5 end; $truth | sum(.requests));

def device_lines:
  .figures as $figures
  | .ledger | where({scope: "device"})[]
  | .node as $node | (["LD", .reads], ["ST", .writes]) as [$path, $lines]
  | $figures | one({model: "build", scope: null, node: $node, place: "CXL", path: $path, metric: "requests"})
  | trial("node \($node) \($path)"; $lines; 3; $lines);

# Whether analy's culprit is that device, or with null, whether it finds no contention.
def blames($node):
  one({model: "analy", metric: "culprit"})
  | {row: (if .reason == "no contention" then .value = 0 else . end),
     ok: (if $node then .component == "FlexBus+MC" and .node == $node else .reason == "no contention" end),
     note: "with \(if $node then "node \($node)" else "none" end) loaded: \(.component // .reason), node \(.node)"};
