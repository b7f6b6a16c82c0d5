"""Serves a directory on a free loopback port, with faults on request.

    server.py DIR STATE [--cert PEM] [--rate BYTES_PER_SECOND]

The port is written to STATE/port, and each request is logged to STATE/log. Each line of
STATE/faults is "PATTERN COUNT FAULT [ARGUMENT]": the first COUNT requests whose path has PATTERN get

    status N      that status          retry-after N   429, with that header
    drop N        N bytes, then EOF    stall N         N bytes, then silence
    no-range      200 in spite of Range                bad-range   206 from too far on
    long          more bytes than the file has         login       a web page
    redirect URL  302 to URL + path    auth USER:PASS  401 without that login
"""
import argparse
import base64
import collections
import http.server
import os
import re
import ssl
import threading
import time
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("dir")
parser.add_argument("state", type=Path)
parser.add_argument("--cert")
parser.add_argument("--rate", type=float)
options = parser.parse_args()
used = collections.Counter()
lock = threading.Lock()
link_free_at = 0.0


def fault_for(path):
    rules = options.state / "faults"
    with lock:
        for line in rules.read_text().splitlines() if rules.exists() else []:
            pattern, count, fault, *argument = line.split()
            if pattern in path and used[line] < int(count):
                used[line] += 1
                return fault, argument[0] if argument else None
    return None, None


def throttle(size):
    """All connections share one link."""
    global link_free_at
    with lock:
        link_free_at = max(link_free_at, time.monotonic() - 0.02) + size / options.rate
        wake = link_free_at
    time.sleep(max(0, wake - time.monotonic()))


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        with lock, open(options.state / "log", "a") as log:
            print(self.path, self.headers.get("Range", "-"), file=log)
        fault, argument = fault_for(self.path)
        path = Path(self.translate_path(self.path))
        if fault == "auth" and self.headers.get("Authorization") != "Basic " + base64.b64encode(argument.encode()).decode():
            self.answer(401, WWW_Authenticate="Basic")
        elif fault == "status":
            self.answer(int(argument))
        elif fault == "retry-after":
            self.answer(429, Retry_After=argument)
        elif fault == "redirect":
            self.answer(302, Location=argument + self.path)
        elif fault == "login":
            self.answer(200, b"<html><body>Please sign in</body></html>")
        elif path.is_file():
            self.send_file(path, fault, argument)
        else:
            super().do_GET()

    def send_file(self, path, fault, argument):
        size = path.stat().st_size
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", "")) if fault != "no-range" else None
        start = int(wanted[1]) + (10 if fault == "bad-range" else 0) if wanted else 0
        if wanted and start >= size:
            return self.answer(416, Content_Range=f"bytes */{size}")
        extra = b"x" * 100000 if fault == "long" else b""
        headers = {"Content_Range": f"bytes {start}-{size - 1}/{size}"} if wanted else {}
        self.answer(206 if wanted else 200, Content_Length=size - start + len(extra), **headers)
        end = min(size, start + int(argument)) if fault in ("drop", "stall") else size
        with open(path, "rb") as file:
            while start < end:
                step = min(end - start, 256 << 10 if options.rate else end)
                if options.rate:
                    throttle(step)
                start += self.connection.sendfile(file, start, step)
        self.wfile.write(extra)
        if fault == "stall":
            time.sleep(60)


class Server(http.server.ThreadingHTTPServer):
    def handle_error(self, *arguments):
        pass  # A client that hangs up is part of the tests.


server = Server(("127.0.0.1", 0), lambda *request: Handler(*request, directory=options.dir))
if options.cert:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.cert)
    server.socket = context.wrap_socket(server.socket, server_side=True)
(options.state / "port.new").write_text(str(server.server_port))
os.rename(options.state / "port.new", options.state / "port")
threading.Thread(target=server.serve_forever, daemon=True).start()
time.sleep(3600)  # Ends by itself if a test is killed before its teardown.
