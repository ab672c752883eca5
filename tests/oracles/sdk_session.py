"""Runs in the oracles' own Python: one turn of Google's runtime, with a stub for the model.

Takes `workspaces`, `skills_paths` and `files` as JSON on standard input. The stub has the agent view each file.
Prints the system prompt, and what came back for each file.
"""

import asyncio
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from google.antigravity import Agent, LocalAgentConfig, types
from google.antigravity.connections.local import local_connection


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        unseen = self.server.files[len(tool_outputs(request)) :]
        part = viewing(unseen[0]) if unseen else {"text": "Done."}
        answer = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(answer)}\n\n".encode())

    def log_message(self, *_arguments):
        pass


def viewing(path):
    arguments = {"AbsolutePath": path, "toolAction": "Viewing", "toolSummary": "View"}
    return {"functionCall": {"name": "view_file", "args": arguments}}


def tool_outputs(request):
    parts = [part for content in request["contents"] for part in content["parts"]]
    return [part["functionResponse"]["response"]["output"] for part in parts if "functionResponse" in part]


async def take_a_turn(address, job):
    endpoint = types.GeminiAPIEndpoint(base_url=address, api_key="unused")
    config = LocalAgentConfig(
        model=types.ModelTarget(name="gemini-3.8-flash", endpoint=endpoint),
        api_key="unused",
        workspaces=job["workspaces"],
        skills_paths=job["skills_paths"],
    )
    async with Agent(config) as agent:
        await (await agent.chat("Hello.")).text()


def with_always_on_rules(build):
    """The runtime loads them only when told the name of the plain ones. The Python layer has no option for that."""

    def build_config(self):
        config = build(self)
        config.rules_config.filenames.append("AGENTS.md")
        return config

    return build_config


def main():
    strategy = local_connection.LocalConnectionStrategy
    strategy._build_harness_config = with_always_on_rules(strategy._build_harness_config)
    job = json.load(sys.stdin)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    server.requests, server.files = [], job["files"]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    asyncio.run(take_a_turn(f"http://127.0.0.1:{server.server_port}", job))
    prompt = "".join(part["text"] for part in server.requests[0]["systemInstruction"]["parts"])
    json.dump({"prompt": prompt, "views": max(map(tool_outputs, server.requests), key=len)}, sys.stdout)


if __name__ == "__main__":
    main()
