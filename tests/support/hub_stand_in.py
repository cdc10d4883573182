"""A model hub on this machine."""

import hashlib
import json
import shutil
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cat_models.catalogue import hub


@contextmanager
def serving(cache, folder=None, send=lambda name, body, out: out.write(body)):
    """Serves a folder, by default T5-small, under any T5 name. Gives an environment with empty caches, and a log."""
    folder, requests = folder or hub.on_disk("google-t5/t5-small"), []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, self.path))
            listing = [{"rfilename": path.name} for path in folder.iterdir()]
            path = folder / self.path.rpartition("/")[2]
            api = self.path.startswith("/api/")
            self.body = path.read_bytes() if path.is_file() else json.dumps({"id": "t5", "siblings": listing}).encode()
            self.send_response(200 if "/t5-" in self.path and (api or path.is_file()) else 404)
            tag = hashlib.sha1(path.name.encode()).hexdigest()
            for name, value in {"Content-Length": len(self.body), "ETag": tag, "X-Repo-Commit": "a" * 40}.items():
                self.send_header(name, str(value))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            with suppress(ConnectionError):
                send(self.path.rpartition("/")[2], self.body, self.wfile)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(cache), "XDG_CACHE_HOME": str(cache)}, requests
        server.shutdown()
    shutil.rmtree(cache)
