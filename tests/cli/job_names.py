# SPDX-License-Identifier: GPL-2.0
"""Reads cgroup.FORMAT and user.FORMAT as their readers would. usage: job_names.py FOLDER NAME"""

import csv
import html.parser
import json
import os
import re
import sys

import openpyxl

folder, name = sys.argv[1], os.fsencode(sys.argv[2]).decode(errors="replace")


def printable(text):
    return re.sub("[\n\x1b]", "\ufffd", text)


def read(key, ending):
    with open(f"{folder}/{key}.{ending}", encoding="utf-8", newline="") as file:
        return file.read()


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.texts = []
        self.feed(source)

    def handle_data(self, data):
        self.texts.append(data)


for key, text in (("cgroup", "/" + name), ("user", name)):
    shown = printable(text)
    figures = [json.loads(line) for line in read(key, "json").splitlines()]
    nr = sum(figure.get(key) == text for figure in figures)
    assert nr, "json"

    cells = [row[key] for row in csv.DictReader(read(key, "csv").splitlines())]
    assert cells.count("'" + shown if shown[0] == "=" else shown) == nr, "csv"

    tag = re.sub("[, =]", r"\\\g<0>", shown.replace("\\", "\ufffd"))
    points = read(key, "influx").splitlines()
    assert len(points) == len(figures), "influx"
    assert sum(bool(re.search(f",{key}={re.escape(tag)}[, ]", p)) for p in points) == nr, "influx"

    with open(f"{folder}/{key}.xlsx", "rb") as book:
        boxes = [c for sheet in openpyxl.load_workbook(book) for row in sheet for c in row]
    assert {c.data_type for c in boxes if c.value == shown} == {"s"}, "xlsx"
    assert all(c.data_type != "f" for c in boxes), "xlsx"

    assert shown in Page(read(key, "html")).texts, "html"
    assert '"><script>' not in read(key, "html"), "html"

    assert shown in read(key, "table") and "\x1b" not in read(key, "table"), "table"
