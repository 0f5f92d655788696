# SPDX-License-Identifier: GPL-2.0
"""Stands in for InfluxDB 3 Core with its default limits, on loopback.

usage: influx3_mock.py PORT
It keeps only the points that pfnl reads back. It counts the waits for a flush, a second each,
and does not sleep them: GET /tally?db=NAME gives them. The database "crashing" loses what is not
flushed at its second hurried write, and "flaky" fails its first two queries. "dying" gives half
of a run's chunks, and refuses the rest.
"""
import collections
import http.server
import json
import re
import sys
import urllib.parse

BODY_MAX = 10 << 20
COLUMNS_MAX = 500
FILES_MAX = 432
FILE_NS = 600 * 10**9  # a file holds ten minutes of one table

KEPT = re.compile(rb"^(pfnl_(?:run|opening|chunk|closing|mark)),(\S+) (.*) (\d+)$", re.M)
FIELD = re.compile(r'(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\d+)i)')
SELECT = re.compile(
    r"SELECT (?P<columns>.+) FROM (?P<table>\w+)(?P<where>.*?)"
    r"(?: ORDER BY time (?P<order>\w+))?(?: LIMIT (?P<limit>\d+))?")


class Database:
    def __init__(self) -> None:
        # The files of each table, and the points of each file.
        self.tables: dict[str, dict] = collections.defaultdict(dict)
        self.columns: dict[bytes, set] = collections.defaultdict(set)
        self.unflushed: list[tuple] = []
        self.tally: collections.Counter[str] = collections.Counter()

    def fits(self, body):
        """Looks only at each table's first line, to be quick."""
        for table in b"cha", b"core", b"imc":
            line = re.search(rb"^pfnl_%s,.*" % table, body, re.M)
            columns = self.columns[table] | set(re.findall(rb"[^, ]+=", line[0]) if line else ())
            if len(columns) + 1 > COLUMNS_MAX:
                return False
            self.columns[table] = columns
        return True

    def flush(self):
        self.tally["waits"] += 1
        for table, tags, fields, time in self.unflushed:
            point = dict(tag.split("=") for tag in tags.decode().split(","))
            for key, text, number in FIELD.findall(fields.decode()):
                point[key] = int(number) if number else text
            point["time"] = int(time)
            self.tables[table.decode()].setdefault(int(time) // FILE_NS, {})[tags, time] = point
        self.unflushed.clear()

    def write(self, name, body, hurried):
        self.tally["hurried"] += hurried
        if name == "crashing" and hurried and self.tally["hurried"] == 2:
            self.unflushed.clear()
            return 503, "restarting"
        if len(body) > BODY_MAX:
            self.tally["too_large"] += 1
            return 413, "max request size exceeded"
        if not self.fits(body):
            return 422, {"error": "Update to schema would exceed number of columns per table limit"}
        self.tally["bytes"] += len(body)
        self.unflushed += KEPT.findall(body)
        if not hurried:
            self.flush()
        return 204, ""

    def query(self, name, statement):
        self.tally["queries"] += 1
        if name == "flaky" and self.tally["queries"] <= 2:
            return 503, "busy"
        if self.tally["halved"]:
            return 401, "the token has expired"
        select = SELECT.fullmatch(statement)
        if not select:
            return 400, "cannot parse the query"
        first, last = -2**63, 2**63
        for sign, time in re.findall(r"time (>=?|<=) (-?\d+)", select["where"]):
            if sign == "<=":
                last = int(time)
            else:
                first = int(time) + (sign == ">")
        files = [points for number, points in self.tables[select["table"]].items()
                 if first // FILE_NS <= number <= last // FILE_NS]
        if len(files) > FILES_MAX:
            return 500, f"Query would scan {FILES_MAX} Parquet files, exceeding the file limit."
        recording = re.search(r"recording = '(\d+)'", select["where"])
        columns = ["time", *select["columns"].split(", ")]
        rows = [[point.get(column) for column in columns]
                for points in files for point in points.values()
                if first <= point["time"] <= last
                and (not recording or point["recording"] == recording[1])]
        rows.sort(key=lambda row: row[0], reverse=select["order"] == "DESC")
        rows = rows[:int(select["limit"] or len(rows))]
        if name == "dying" and "frame" in columns and len({row[1] for row in rows}) > 1:
            self.tally["halved"] += 1
            del rows[len(rows) // 2:]
        series = [{"name": select["table"], "columns": columns, "values": rows}] if rows else []
        return 200, {"results": [{"statement_id": 0, "series": series}]}


databases: collections.defaultdict[str, Database] = collections.defaultdict(Database)


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        url = urllib.parse.urlsplit(self.path)
        asked = dict(urllib.parse.parse_qsl(url.query))
        name = asked.get("db", asked.get("bucket", ""))
        if url.path == "/ping":
            return 200, {"version": "3.4.0"}
        if url.path == "/tally":
            return 200, databases[name].tally
        if url.path == "/query":
            return databases[name].query(name, asked["q"])
        if url.path not in ("/write", "/api/v2/write", "/api/v3/write_lp"):
            return 404, "not found"
        body = self.rfile.read(int(self.headers["Content-Length"]))
        hurried = url.path == "/api/v3/write_lp" and asked.get("no_sync") == "true"
        return databases[name].write(name, body, hurried)

    def do_GET(self):
        status, reply = self.answer()
        body = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET


http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
