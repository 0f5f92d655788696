# SPDX-License-Identifier: GPL-2.0
"""Prints what the pfnl on the PATH reads from a run, in a form that releases can be compared by.

usage: readings.py RUN [OPTION]...
Each line is the run's name, a part of the run, and that part's value or its figures' digest.
Only what a recording stores is taken: no estimate, no wording, and no key that 0.1.0 lacked.
"""
import collections
import hashlib
import json
import re
import subprocess
import sys

LISTED = "host application started seconds snapshots valid lost state exit_status".split()
KEYS = """time seconds scope process pid component path place metric value unit coverage boxes
    boxes_total tid address offset instruction function source object mapping cpus nodes""".split()
ALL_ROWS = ["--top", "1000000"]

# For each model, the metrics that are counts or sums of what was stored.
STORED = {
    "counter": ".*",
    "marks": ".*",
    "tiering": "promoted|demoted|resident",
    "sampler": "cpu_time|longest_tick|ticks|missed_ticks|gaps",
    "latency": "(function_|source_|mapping_)?(samples|wait_share|(p50|p90|p99|mean)_cycles)"
    "|samples_(taken|lost)|sampling_(throttles|coverage|period|threshold)",
    "c2c": "(line_|offset_)?((local|remote)_hitms|loads|stores|store_(hits|misses)|locked)"
    "|offset_(median|mean)_cycles",
}
COMMANDS = {
    "boxes": ["export"],
    "processes": ["export", "--by", "process", "--pmu", "SB,L1D,LFB,L2,core_LLC"],
    "loads": ["latency", *ALL_ROWS],
    "loads-by-core": ["latency", "--by", "core", *ALL_ROWS],
    "lines": ["c2c", "--cutoff", "0", *ALL_ROWS],
}


def pfnl(*arguments):
    command = ["pfnl", *arguments, "--format", "json", *sys.argv[1:]]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    # A view fails without output on a run that has no samples. With output, failure means damage.
    if done.returncode and (done.stdout or arguments[0] not in ("latency", "c2c")):
        sys.exit(f"exit status {done.returncode}: {' '.join(command)}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def print_description(run):
    name = run["run"]
    for key in LISTED:
        print(name, key, json.dumps(run.get(key)))
    print(name, "marks", json.dumps([[mark["time"], mark["text"]] for mark in run["marks"]]))
    for key, text in run["facts"].items():
        print(name, "fact", key, json.dumps(text))


def print_digests(name, part, figures):
    rows = collections.defaultdict(list)
    for figure in figures:
        model = figure["model"]
        # Of a node, a recording stores only whether it is in the slow tier.
        if model == "tiering" and figure.get("place") == "other":
            figure["place"] = "DRAM"
        # A stored 0 is withheld where samples were lost, and only a 0 is.
        if figure.get("metric") == "sampling_throttles" and "lost with" in figure.get("reason", ""):
            figure["value"] = 0
        if "value" in figure and re.fullmatch(STORED.get(model, ""), figure["metric"]):
            rows[model].append(json.dumps([figure.get(key) for key in KEYS]))
    for model, lines in sorted(rows.items()):
        digest = hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()
        print(name, part, model, len(lines), digest[:16])


(description,) = pfnl("list")
print_description(description)
for part, command in COMMANDS.items():
    print_digests(description["run"], part, pfnl(*command, "--series"))
