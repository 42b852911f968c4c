"""A JSON-RPC server on loopback, and the signers that the manual shows."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parents[3]
API_KEY = "plainkey"


class RpcError(Exception):
    """Has the error's code and its message."""


class Server(ThreadingHTTPServer):
    """Serves the methods of `node`. `fault(method)` gives None, "request" or "reply" to lose that,
    or an HTTP status with its headers and body."""

    request_queue_size = 128

    def __init__(self, node):
        super().__init__(("127.0.0.1", 0), Handler)
        self.node, self.fault, self.lock = node, lambda method: None, threading.Lock()
        self.calls, self.authorization = [], None
        self.url = f"http://127.0.0.1:{self.server_port}/{API_KEY}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.calls.append(call["method"])
            self.server.authorization = self.headers["Authorization"]
            fault = self.server.fault(call["method"])
            response = self.answer(call) if fault in (None, "reply") else fault
        if fault not in ("request", "reply"):
            status, headers, body = response
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    def answer(self, call):
        try:
            reply = {"result": getattr(self.server.node, call["method"])(*call["params"])}
        except RpcError as error:
            reply = {"error": dict(zip(["code", "message"], error.args, strict=True))}
        return 200, {}, json.dumps({"jsonrpc": "2.0", "id": call["id"]} | reply)

    def log_message(self, *arguments):
        pass


def from_the_manual(name):
    blocks = re.findall(r"^```py\n(.*?)^```", (ROOT / "docs/runner.md").read_text(), re.M | re.S)
    (code,) = [block for block in blocks if f"class {name}:" in block]
    exec(code, names := {})
    return names[name]
