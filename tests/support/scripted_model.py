"""Makes the real Claude Code issue chosen tool calls. It runs inside a namespace that has only loopback.

Standard input has the job, and standard output gets what happened to each call.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BATCH = 40
# The namespace is ours alone, so the port is free, and a hook's URL can name it beforehand.
PORT = 8123


def stream(blocks):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{blocks[0].get('id')}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, block in enumerate(blocks):
        is_call = block["type"] == "tool_use"
        start = {**block, "input": {}} if is_call else {**block, "text": ""}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        if is_call:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            delta = {"type": "text_delta", "text": block["text"]}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if is_call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def answer_hook(exchange, answers, posted):
    """The answers are (status, headers, body), by the last part of the path."""
    request = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))
    posted.append({"path": exchange.path, "headers": dict(exchange.headers), "body": request})
    status, headers, body = answers[exchange.path.rpartition("/")[2]]
    exchange.send_response(status)
    for header in headers.items():
        exchange.send_header(*header)
    exchange.end_headers()
    exchange.wfile.write(body.encode())


def serve(calls, hook_answers, posted):
    blocks = [{"type": "tool_use", "id": f"toolu_{n}", "name": it[0], "input": it[1]} for n, it in enumerate(calls)]
    batches = [blocks[start : start + BATCH] for start in range(0, len(blocks), BATCH)]

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            if self.path.startswith("/hook/"):
                answer_hook(self, hook_answers, posted)
                return
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            answer = batches.pop(0) if batches and request.get("tools") else [{"type": "text", "text": "Done."}]
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(
                "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in stream(answer)).encode()
            )

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def converse(claude):
    def send(message):
        print(json.dumps(message), file=claude.stdin, flush=True)

    seen = {"asked": {}, "results": {}}
    send({"type": "user", "message": {"role": "user", "content": "Go."}})
    for event in map(json.loads, claude.stdout):
        if event["type"] == "control_request":
            seen["asked"][event["request"]["tool_use_id"]] = event["request"].get("decision_reason_type", "")
            refusal = {"behavior": "deny", "message": "Refused."}
            response = {"subtype": "success", "request_id": event["request_id"], "response": refusal}
            send({"type": "control_response", "response": response})
        elif event["type"] == "user" and isinstance(event["message"]["content"], list):
            seen["results"].update({it["tool_use_id"]: it for it in event["message"]["content"] if "tool_use_id" in it})
        elif event.get("subtype") == "init":
            seen["start"] = event
        elif event["type"] == "result":
            seen["denied"] = [it["tool_use_id"] for it in event.get("permission_denials", ())]
            break
    return seen


def main():
    job = json.load(sys.stdin)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Claude Code reads managed settings from /etc, and must never see this machine's.
    subprocess.run(["mount", "--bind", job["etc"], "/etc"], check=True)
    posted = []
    environment = {**job["environment"], "ANTHROPIC_BASE_URL": serve(job["calls"], job["hook_answers"], posted)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(job["command"], cwd=job["cwd"], env=environment, text=True, **pipes) as claude:
        json.dump({**converse(claude), "posted": posted}, sys.stdout)
        claude.kill()


if __name__ == "__main__":
    main()
