# Claims about the models' figures, against the ledger.
include "figures";

def beyond_the_llc: map(select(.place // "" | test("DRAM|CXL|-LLC")));

# The share of a process's reads beyond the LLC that CXL served, in percent.
def true_cxl_share($process):
  where({process: $process}) | beyond_the_llc | map(select(.path | test("DRd|RFO|HWPF")))
  | 100 * (where({place: "CXL"}) | sum(.requests)) / sum(.requests);

def cxl_share($figures; $ledger; $process):
  within("\($process): % from CXL";
    100 * ($figures | value({model: "esti", process: $process, metric: "cxl_share"}));
    $ledger | true_cxl_share($process); 5; 100);

# A CHA cannot tell its socket's clusters apart, and times the prefetches of reads only.
def tier_latency($figures; $ledger; $path; $place):
  ($ledger | where({scope: "socket", socket: 1, path: $path})
   | map(select(.place == $place or .place == "SNC-\($place)"))) as $truth
  | within("\($path) at \($place), ns";
      $figures | value({model: "esti", component: "socket1-CHA", metric: "latency",
                        path: $path, place: $place});
      ($truth | sum(.ns)) / ($truth | sum(.requests)); 5);

def true_cxl_reads($process):
  where({process: $process, place: "CXL"}) | map(select(.path | test("DRd|RFO|PF"))) | sum(.requests);

def verdict_of:
  {culprit: (one({model: "analy", metric: "culprit"}) | .component // .reason),
   aggressor: (where({model: "analy", metric: "aggressor"}) | .[0].process)};

def calm: {culprit: "no contention", aggressor: null};

def jammed_by($process): {culprit: "FlexBus+MC", aggressor: $process};

def no_check_failed: same("failed checks"; map(.reason // "" | select(test("failed check"))) | unique; []);
