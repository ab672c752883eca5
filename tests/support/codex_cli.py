"""The real Codex CLI, run on a throwaway home with no network and no account."""

import itertools
import json
import subprocess
import threading

from tests.support.claude_cli import OFFLINE, TOOLS


def _launch(home, arguments, cwd, variables=()):
    # The native program, which spares each call the start of Node.js.
    (program,) = (TOOLS / "node/node_modules/@openai").glob("codex-*/vendor/*/bin/codex")
    environment = {"HOME": str(home.path), "PATH": "/usr/bin:/bin", "TMPDIR": str(home.path.parent), **dict(variables)}
    return {"args": [*OFFLINE, program, *map(str, arguments)], "cwd": cwd or home.path, "env": environment}


def codex(home, *arguments, cwd=None):
    (home / ".codex").mkdir(exist_ok=True)
    launch = _launch(home, arguments, cwd)
    done = subprocess.run(**launch, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def prompt_input(home, cwd):
    """What the model would be told. Offline, the program lingers for seconds after its answer."""
    launch = _launch(home, ["debug", "prompt-input"], cwd)
    with subprocess.Popen(**launch, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as program:
        answer = "".join(itertools.takewhile(lambda line: line != "]\n", program.stdout))
        program.kill()
    return answer


def ask(home, method, variables=(), **parameters):
    """One request to the server behind Codex's own interface, over its standard streams."""
    requests = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), (method, parameters)]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(**_launch(home, ["app-server"], None, variables), **streams, text=True) as server:
        deadline = threading.Timer(120, server.kill)
        deadline.start()
        try:
            for number, (name, values) in enumerate(requests):
                print(json.dumps({"id": number, "method": name, "params": values}), file=server.stdin, flush=True)
                answer = next(it for it in map(json.loads, server.stdout) if it.get("id") == number)
        finally:
            deadline.cancel()
            server.kill()
    assert "result" in answer, answer
    return answer["result"]


def listed(home, kind, cwd=None):
    """The `hooks` or `skills` of a session in that folder."""
    (found,) = ask(home, f"{kind}/list", cwds=[str(cwd or home.path)])["data"]
    return found[kind]


def configure(home, key, value):
    ask(home, "config/batchWrite", edits=[{"keyPath": key, "mergeStrategy": "upsert", "value": value}])


def trust_hooks(home, hooks):
    """What approving them under /hooks does."""
    configure(home, "hooks.state", {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks})
