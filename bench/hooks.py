"""What the hook adapter and the guard add to a bare start of the same Python, on each tool call."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime

_DENY = [
    *(f"Read(**/*.secret{n})" for n in range(20)),
    *(f"Edit(~/.config/tool{n}/**)" for n in range(10)),
    *(f"Bash(tool{n} * --force)" for n in range(19)),
    "Read(**/*.pem)",
]
_HANDLERS = [
    {"matcher": "Bash", "if": "Bash(git push *)", "command": "exit 2"},
    {"matcher": "mcp__db__.*", "command": "exit 2"},
    {"matcher": "Edit|Write", "command": "exit 2"},
]


@dataclass(frozen=True)
class Timing:
    name: str
    median_ms: float
    bare_ms: float

    @property
    def added_ms(self) -> float:
        return self.median_ms - self.bare_ms


@dataclass(frozen=True)
class _Case:
    arguments: list[str]
    stdin: str = ""
    denies: bool = False


def measure(python: str = sys.executable, runs: int = 41) -> list[Timing]:
    """Medians of whole processes. The bare start is `python -I -S -c pass`, the quickest that Python has."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        cases = {"bare": _Case([python, "-I", "-S", "-c", "pass"]), **_install(home, python)}
        samples: dict[str, list[float]] = {name: [] for name in cases}
        # The cases take turns, so that a busy moment slows them alike. The first round fills the caches.
        for _round in range(runs + 1):
            for name, case in cases.items():
                samples[name].append(_milliseconds(case, home))
    medians = {name: statistics.median(times[1:]) for name, times in samples.items()}
    bare = medians.pop("bare")
    return [Timing(name, median, bare) for name, median in medians.items()]


def _install(home: Path, python: str) -> dict[str, _Case]:
    folder, config = home / "runtime", home / "config.json"
    (folder / runtime.SCRATCH).mkdir(parents=True)
    for name, content in runtime.files(python).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    source = {"origin": "settings.json", "home": str(home), "anchor": str(home), "deny": _DENY}
    config.write_text(json.dumps({"hooks": {"PreToolUse": _HANDLERS}, "sources": {"user": source}}))
    adapter, guard = runtime.hook_command(folder, config, "PreToolUse"), runtime.guard_command(folder, config)

    def case(command: str, tool: str, args: dict[str, str], denies: bool) -> _Case:
        payload = {"conversationId": "c", "workspacePaths": [str(home)], "toolCall": {"name": tool, "args": args}}
        return _Case(["/bin/sh", "-c", command], json.dumps(payload), denies)

    line = {"CommandLine": "cd src && CI=1 timeout 60 make test 2>&1 | tee log | grep -n FAIL notes.txt"}
    return {
        "adapter, no handler matches": case(adapter, "run_command", line, denies=False),
        "adapter, one script runs": case(adapter, "run_command", {"CommandLine": "git push"}, denies=True),
        f"guard, {len(_DENY)} rules, command passes": case(guard, "run_command", line, denies=False),
        f"guard, {len(_DENY)} rules, read denied": case(guard, "read_file", {"Path": "certs/a.pem"}, denies=True),
    }


def _milliseconds(case: _Case, home: Path) -> float:
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    started = time.perf_counter()
    result = subprocess.run(case.arguments, input=case.stdin, env=env, capture_output=True, text=True, check=True)
    elapsed = time.perf_counter() - started
    # A broken runtime exits 0 too, and sooner.
    if result.stderr or ('"deny"' in result.stdout) != case.denies:
        raise RuntimeError(f"unexpected answer from {case.arguments}: {result.stdout}{result.stderr}")
    return elapsed * 1000
