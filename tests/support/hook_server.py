"""A server for http hooks, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted_model import answer_hook

_DENIAL = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}
_DENY = json.dumps({"hookSpecificOutput": _DENIAL})
# Status, headers and body, by the last part of the path.
ANSWERS = {
    "deny": (200, {}, _DENY),
    "created": (201, {}, _DENY),
    "empty": (200, {}, ""),
    "text": (200, {}, "hello"),
    "broken": (500, {}, _DENY),
    "moved": (307, {"Location": "/hook/deny"}, ""),
}


@contextmanager
def hook_server(tls=None):
    """Yields the start of its hooks' URLs, and the list of what is posted."""
    posted = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            answer_hook(self, ANSWERS, posted)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}/hook", posted
        server.shutdown()
