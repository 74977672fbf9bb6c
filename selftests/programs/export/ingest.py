# SPDX-License-Identifier: GPL-2.0
"""Stands in for Pyroscope's /ingest on a free port of loopback, which it prints.

It answers with the status in ./status, and with 200 it stores the body in ./received.
"""
import http.server
import pathlib


class Ingest(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = int(pathlib.Path("status").read_text())
        if self.path != "/ingest?name=profbuf&format=pprof":
            status = 400
        if status == 200:
            folder = pathlib.Path("received")
            (folder / f"{len(list(folder.iterdir()))}.pprof").write_bytes(body)
        self.answer(status)

    def do_GET(self):
        """The login page that a proxy may redirect to."""
        self.answer(200)

    def answer(self, status):
        self.send_response(status)
        self.send_header("Location", "/login")
        self.send_header("Content-Length", "0")
        self.end_headers()


server = http.server.HTTPServer(("127.0.0.1", 0), Ingest)
print(server.server_port, flush=True)
server.serve_forever()
