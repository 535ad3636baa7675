"""Bare repositories served over loopback HTTP by `git http-backend`."""

import base64
import gzip
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

# As GitHub: partial clones, and any object by its id.
_SETTINGS = ("uploadpack.allowFilter=true", "uploadpack.allowAnySHA1InWant=true", "http.receivepack=true")


class Request(NamedTuple):
    method: str
    path: str  # with the query
    headers: object
    body: bytes

    @property
    def is_fetch(self):
        """The last request of a fetch, the one that a pack answers, or a step of negotiation before it."""
        return self.path.endswith("/git-upload-pack") and b"command=fetch" in self.body

    @property
    def is_push(self):
        return self.path.endswith("/git-receive-pack") and len(self.body) > 4  # not the probe before a large one


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes = b""


class GitServer:
    """Serves `root`/OWNER/NAME.git. Use it in `with`; override `answer` to serve more, or to inject faults."""

    def __init__(self, root, token=None):
        self.root, self.token = root, token
        self.requests = []
        self.packs = 0  # fetches that were answered with objects
        self.bytes = 0  # of bodies, both ways
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request):
        """A Reply, or None to hang up without one."""
        login = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        if self.token and request.headers.get_all("Authorization") != [f"Basic {login}"]:
            return Reply(401, {"WWW-Authenticate": 'Basic realm="git"'})
        return self.run_git(request)

    def run_git(self, request):
        path, _, query = request.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        command = ["git", *(flag for setting in _SETTINGS for flag in ("-c", setting)), "http-backend"]
        out = subprocess.run(command, env=env, input=request.body, capture_output=True).stdout
        head, _, body = out.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.packs += b"packfile\n" in body[:100_000]
        return Reply(int(headers.pop("Status", "200")[:3]), headers, body)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        server, sent = self.server.owner, self._body()
        body = gzip.decompress(sent) if self.headers.get("Content-Encoding") == "gzip" else sent
        request = Request(self.command, self.path, self.headers, body)
        server.requests.append(request)
        reply = server.answer(request)
        if reply is None:
            self.close_connection = True
            return
        server.bytes += len(sent) + len(reply.body)
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # the client was killed, or gave up
            self.close_connection = True

    def log_message(self, *_):
        pass
