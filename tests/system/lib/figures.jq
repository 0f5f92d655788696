# What `holds` offers to checks. A claim is true, false, or {ok, note}.

def verdict:
  (.[] | objects | "\(if .ok then "note" else "wrong" end): \(.note)\n"),
  (to_entries[] | select(.value | . != true and type != "object")
   | "wrong: condition \(.key + 1) is \(.value)\n"),
  if length > 0 and all(. == true or (type == "object" and .ok)) then "holds\n" else empty end;

# The rows of an array that have all these members.
def where($members): map(select(. as $row | $members | to_entries | all($row[.key] == .value)));

def one($members):
  where($members) | if length == 1 then .[0] else error("\(length) rows with \($members)") end;

# The value of exactly one figure, which must be available.
def value($members): one($members) | .value // error("\($members): \(.reason)");

def sum(f): map(f) | add // 0;

def within($name; $got; $wanted; $percent; $of):
  (100 * ($got - $wanted) / $of) as $error
  | {ok: ($error | fabs <= $percent),
     note: "\($name): \($got | round) for \($wanted | round), \($error * 100 | round / 100)% off (limit \($percent)%)"};

def within($name; $got; $wanted; $percent): within($name; $got; $wanted; $percent; $wanted);

def same($name; $got; $wanted):
  if $got == $wanted then true else {ok: false, note: "\($name): got \($got), wanted \($wanted)"} end;

# A process's demand reads from one memory, against the ledger, as a share of those from any.
def demand_reads($figures; $ledger; $process; $place; $percent):
  ($ledger | where({process: $process, path: "DRd"}) | map(select(.place | test("DRAM|CXL"))))
    as $truth
  | within("\($process) \($place)";
      $figures | value({model: "build", scope: "process", process: $process, metric: "requests",
                        component: "core_LLC", path: "DRd", place: $place});
      $truth | where({place: $place}) | sum(.requests); $percent; $truth | sum(.requests));

# The names of the watched processes.
def watched: where({scope: "process"}) | map(.process) | unique;
