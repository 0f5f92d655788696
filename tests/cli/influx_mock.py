# SPDX-License-Identifier: GPL-2.0
"""Stands in for InfluxDB 2's write API, on loopback. The bucket's name says how it behaves.

usage: influx_mock.py PORT FOLDER
Appends each request to FOLDER/BUCKET.requests, and the lines that it takes to BUCKET.lines.
"""
import collections
import http.server
import pathlib
import sys
import threading
import time
import urllib.parse

folder = pathlib.Path(sys.argv[2])
seen: collections.Counter[str] = collections.Counter()


def reply_to(bucket, body, authorization):
    if bucket == "secret" and authorization != "Token s3cret":
        return 401, '{"code":"unauthorized","message":"unauthorized access"}', {}
    if bucket == "busy" and seen[bucket] == 1:
        return 429, "", {"Retry-After": "2"}
    if bucket == "flaky" and seen[bucket] % 2:
        return 503, "", {}
    if bucket == "small" and len(body) > 70000:
        return 413, "", {}
    if bucket == "conflict" and seen[bucket] == 1:
        return 422, '{"message":"partial write: field type conflict"}', {}
    if bucket == "expired":
        dropped = len(body.splitlines())
        return 422, f'{{"message":"partial write: beyond retention policy dropped={dropped}"}}', {}
    if bucket == "invalid":
        return 400, '{"message":"unable to parse \\u001b[2J"}', {}
    if bucket == "website":
        return 200, "<html>Welcome</html>", {}
    if bucket == "moved":
        return 307, "", {"Location": (folder / "location").read_text()}
    if bucket == "silent":
        threading.Event().wait()
    return 204, "", {}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        query = urllib.parse.parse_qs(urllib.parse.urlsplit(self.path).query)
        bucket = (query.get("bucket") or query["db"])[0]
        body = self.rfile.read(int(self.headers["Content-Length"]))
        authorization = self.headers["Authorization"]
        seen[bucket] += 1
        with open(folder / f"{bucket}.requests", "a") as requests:
            print(time.monotonic(), self.path, authorization, file=requests)
        status, text, headers = reply_to(bucket, body, authorization)
        if status == 204:
            with open(folder / f"{bucket}.lines", "ab") as lines:
                lines.write(body)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())


http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
