#!/usr/bin/env python3
"""Reads figures written with --explain, and checks that each formula gives its figure's value."""
import json
import math
import re
import sys


def evaluate(formula: str, values: dict[str, float]) -> float:
    if values:
        names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        formula = re.sub(rf"(?<![\w.])({names})(?![\w.])", lambda m: repr(values[m[1]]), formula)
    if not re.fullmatch(r"([-+*/(), .\de]|min|max)*", formula):
        sys.exit(f"not arithmetic: {formula}")
    return float(eval(formula, {"__builtins__": {}, "min": min, "max": max}))


def main() -> None:
    checked = 0
    for figure in map(json.loads, sys.stdin):
        if "value" not in figure:
            continue
        if "formula" not in figure:
            sys.exit(f"no formula: {figure}")
        values = {term["name"]: term["value"] for term in figure["steps"] + figure["counts"]}
        for step in [figure, *figure["steps"]]:
            got = evaluate(step["formula"], values)
            if not math.isclose(got, step["value"], rel_tol=1e-6, abs_tol=1e-5):
                sys.exit(f"{step['formula']} gives {got}, not {step['value']}")
        checked += 1
    print(f"{checked} formulas")
    sys.exit(not checked)


if __name__ == "__main__":
    main()
