"""An MCP server with two tools that do nothing."""

import json
import sys

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("get_row", "drop_table")]

for request in map(json.loads, sys.stdin):
    if "id" in request:
        version = request.get("params", {}).get("protocolVersion")
        results = {
            "initialize": {
                "protocolVersion": version,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "s", "version": "1"},
            },
            "tools/list": {"tools": TOOLS},
            "tools/call": {"content": [{"type": "text", "text": "Done."}]},
        }
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "No such method."}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
