import asyncio
import json
import socket
import subprocess
import threading

import pytest
import uvicorn
from mcp import Client, StdioServerParameters, stdio_client
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from starlette.responses import RedirectResponse, Response

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import stored_servers
from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.paths import Paths

TOKEN = "Bearer hunter2"
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


class Remote:
    """The official server, behind a check of the token."""

    def __init__(self, **options):
        server = MCPServer("remote")

        @server.tool()
        async def echo(text: str, context: Context) -> str:
            await context.report_progress(1)
            return text

        self._app = server.streamable_http_app(**options)
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        self.requests, self.forgotten = [], set()

    async def __call__(self, scope, receive, send):
        app, headers = self._app, dict(scope.get("headers", ()))
        if scope["type"] == "http":
            self.requests.append((scope["method"], scope["path"], headers.get(b"mcp-session-id")))
            moves = {"/old": "/mcp", "/away": f"http://localhost:{self.port}/mcp"}
            if headers.get(b"authorization") != TOKEN.encode():
                app = Response(status_code=401)
            elif scope["path"] in moves:
                app = RedirectResponse(moves[scope["path"]])
            elif headers.get(b"mcp-session-id") in self.forgotten:
                app = Response(status_code=404)
        await app(scope, receive, send)


@pytest.fixture
def remote(request):
    remote = Remote(**getattr(request, "param", {}))
    server = uvicorn.Server(uvicorn.Config(remote, log_config=None, timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([remote.socket],))
    thread.start()
    yield remote
    server.should_exit = True
    thread.join()


def relayed(host, remote, path="/mcp", token=TOKEN):
    direct = {"serverUrl": f"http://127.0.0.1:{remote.port}{path}", "headers": {"Authorization": token}}
    entry, file = stored_servers.split(direct, Paths(str(host.home)), str(host.project), "api")
    (host.runtime.parent / "servers").mkdir()
    (host.home / file.path).write_bytes(file.content)
    assert stored_servers.whole(entry) == direct
    return {**entry, "env": {**host.env, **entry["env"]}}


@pytest.mark.parametrize("remote", [{}, {"json_response": True}, {"stateless_http": True}], indirect=True, ids=str)
def test_the_official_client_reaches_the_official_server(host, remote):
    texts = ["Grüße\n語", "x" * 200_000, "third"]

    async def ask():
        async with Client(stdio_client(StdioServerParameters(**relayed(host, remote, "/old")))) as client:
            results = await asyncio.gather(*(client.call_tool("echo", {"text": text}) for text in texts))
            return [result.content[0].text for result in results]

    assert asyncio.run(asyncio.wait_for(ask(), 60)) == texts


def start(entry):
    relay = subprocess.Popen([entry["command"], *entry["args"]], env=entry["env"], stdin=-1, stdout=-1, text=True)

    def ask(method, **message):
        print(json.dumps({"jsonrpc": "2.0", "method": method, **message}), file=relay.stdin, flush=True)
        return json.loads(relay.stdout.readline()) if "id" in message else None

    return relay, ask


def test_a_session_that_expired_is_renewed_and_the_last_is_ended(host, remote):
    relay, ask = start(relayed(host, remote))
    with relay:
        ask("initialize", id=1, params=GREETING)
        ask("notifications/initialized")
        ask("ping", id=2)
        remote.forgotten.add(remote.requests[-1][2])
        assert [tool["name"] for tool in ask("tools/list", id=3)["result"]["tools"]] == ["echo"]
        relay.stdin.close()
        assert (relay.stdout.read(), relay.wait()) == ("", 0)
    (ended,) = (session for method, _, session in remote.requests if method == "DELETE")
    assert ended not in remote.forgotten


@pytest.mark.parametrize(
    ("path", "token", "cause"),
    [("/mcp", "Bearer hunter1", "401. Check its token"), ("/away", TOKEN, "307"), ("/mcp", "hunter\n2", "ValueError")],
)
def test_a_failure_is_answered_and_names_no_secret(host, remote, path, token, cause):
    relay, ask = start(relayed(host, remote, path, token))
    with relay:
        message = ask("initialize", id=1, params=GREETING)["error"]["message"]
    assert (cause in message, "hunter" in message) == (True, False)
    assert {it[1] for it in remote.requests} <= {path}, "a redirect to another host was followed"
