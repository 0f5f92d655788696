# SPDX-License-Identifier: GPL-2.0
"""Reads a workbook with openpyxl. usage: workbook.py CHECK BOOK.xlsx [ARGUMENT]..."""

import collections
import json
import re
import sys
import unicodedata
import zipfile

import openpyxl

KEYS = ["time", "seconds", "run", "scope", "process", "pid", "component", "path", "place"]
KEYS += ["series", "versus", "method", "tid", "address", "offset", "instruction"]
KEYS += ["function", "source", "object", "mapping", "sharing", "cpus", "nodes", "caveat"]
HEADERS = {"time (s)": "time", "span (s)": "seconds"}


def printable(value):
    if not isinstance(value, str):
        return value
    return "".join("\ufffd" if unicodedata.category(c)[0] == "C" else c for c in value)


def rows_of(sheet):
    header, *rows = sheet.iter_rows(values_only=True)
    return [dict(zip((HEADERS.get(name, name) for name in header), row)) for row in rows]


def key_of(row):
    return tuple(printable(row.get(key)) for key in KEYS)


def same(path, json_path, *sheets):
    """These sheets hold each number of the JSON, exactly and once, and no other."""
    book = openpyxl.load_workbook(path)
    with open(json_path, encoding="utf-8") as lines:
        figures = [json.loads(line) for line in lines]
    want: collections.Counter[tuple] = collections.Counter(
        (key_of(f), f"{f['metric']}{suffix} ({f['unit']})", f[key])
        for f in figures
        for key, suffix in (("value", ""), ("low", " low"), ("high", " high"))
        if key in f
    )
    got: collections.Counter[tuple] = collections.Counter()
    reasons = collections.defaultdict(list)
    for name in sheets:
        rows = rows_of(book[name])
        assert book[name].freeze_panes == "B2", name
        for before, after in zip(rows, rows[1:]):
            assert before["run"] != after["run"] or before["time"] <= after["time"], name
        for row in rows:
            reasons[key_of(row)].append(row.get("reason"))
            got.update((key_of(row), c, v) for c, v in row.items() if "(" in c and v is not None)
    assert want and got == want, (list(want - got)[:3], list(got - want)[:3])
    unavailable = [f for f in figures if "value" not in f]
    assert all(any(reasons[key_of(f)]) for f in unavailable)
    print(f"{sum(want.values())} values agree, and {len(unavailable)} unavailable ones are blank")


def text(path, wanted):
    """The name is there as text, and no cell is a formula."""
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.rows for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    holders = {cell.parent.title for cell in cells if printable(cell.value) == wanted}
    assert {"Run", "build"} <= holders, holders


def charts(path, title):
    """A native chart of this title draws numbers, and the findings are there."""
    book = openpyxl.load_workbook(path)
    titled = {c.title.tx.rich.p[0].r[0].t: c for c in book["Charts"]._charts}
    series = titled[title].series[-1]
    cells = (getattr(series, "yVal", None) or series.val).numRef.f.split("!")[1].replace("$", "")
    assert any(cell.value for row in book["Chart data"][cells] for cell in row)
    assert any(
        "from CXL" in row["finding"] and "[scaled" in row["finding"]
        for row in rows_of(book["Findings"])
    )


def bars(path, json_path):
    """Each slowdown is a bar, with an error bar to each end of its range."""
    with open(json_path, encoding="utf-8") as lines:
        figures = [f for f in map(json.loads, lines) if f["metric"] == "slowdown"]
    (chart,) = openpyxl.load_workbook(path)["Charts"]._charts
    got = [(s.errBars.errBarType, round(s.errBars.val, 9)) for s in chart.series]
    ends = [(("minus", f["value"] - f["low"]), ("plus", f["high"] - f["value"])) for f in figures]
    assert got and got == [(way, round(size, 9)) for pair in ends for way, size in pair], got


def lengths(path):
    """Prints each sheet's rows and first time, without loading a million rows."""
    with zipfile.ZipFile(path) as package:
        names = re.findall('<sheet name="(.*?)"', package.read("xl/workbook.xml").decode())
        for number, name in enumerate(names, 1):
            xml = package.read(f"xl/worksheets/sheet{number}.xml")
            first = b"".join(re.findall(rb'<c r="A2"><v>(\d+)<', xml[:10000])).decode()
            print(f"{name}: {xml.count(b'<row ')} rows, from {first}")


globals()[sys.argv[1]](*sys.argv[2:])
