"""What ten plugins' hooks and 100 rules add to a bare start of the same Python, on each tool call."""

from __future__ import annotations

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.home import CONFIG, STATE, Home

_DENY = [
    *(f"Read(**/*.secret{n})" for n in range(19)),
    *(f"Edit(~/.config/tool{n}/**)" for n in range(10)),
    *(f"Bash(tool{n} * --force)" for n in range(20)),
    "Read(**/*.pem)",
]
_ASK = [f"Bash(deploy{n} *)" for n in range(10)]
_ALLOW = [*(f"Bash(build{n}:*)" for n in range(39)), "Bash(make test)"]
_PLUGINS = 10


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
    decision: str = ""


def measure(python: str = sys.executable, runs: int = 41) -> list[Timing]:
    """Median processor times of whole processes. The bare start is `python -I -S -c pass`."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        cases = {"bare": _Case([python, "-I", "-S", "-c", "pass"]), **_install(home, python)}
        samples: dict[str, list[float]] = {name: [] for name in cases}
        # The cases take turns, so that a busy moment slows them alike. The first round fills the caches.
        for _round in range(runs + 1):
            for name, case in cases.items():
                samples[name].append(_milliseconds(case, home))
    medians = {name: statistics.median(times[1:]) for name, times in samples.items()}
    bare = medians.pop("bare")
    return [Timing(name, median, bare) for name, median in medians.items()]


def _handlers(number: int) -> list[dict[str, object]]:
    return [
        {"matcher": "Bash", "hooks": [{"command": "exit 2", "if": f"Bash(git push{number} *)"}]},
        {"matcher": "mcp__db__.*|Edit|Write", "hooks": [{"command": "exit 2"}]},
    ]


def _install(folder: Path, python: str) -> dict[str, _Case]:
    home = Home(folder)
    project = home.project("app")
    home.settings(permissions={"deny": _DENY, "allow": _ALLOW})
    home.write(project / ".claude/settings.json", {"permissions": {"ask": _ASK}})
    for number in range(_PLUGINS):
        home.plugin(f"kit{number}@shop", {"hooks/hooks.json": {"hooks": {"PreToolUse": _handlers(number)}}})
    home.run(apply_permissions=True)
    home.write(f"{STATE}/runtime/scratch/python", f"{python}\n")
    # However many hooks and rules there are, agy has one command to start.
    ((group,),) = (hook["PreToolUse"] for hook in home.json(f"{CONFIG}/hooks.json").values() if "PreToolUse" in hook)

    def case(tool: str, args: dict[str, str], decision: str) -> _Case:
        session = {"conversationId": "c", "hookEventName": "PreToolUse", "workspacePaths": [str(project)]}
        payload = {**session, "toolCall": {"name": tool, "args": args}}
        return _Case(["/bin/sh", "-c", group["hooks"][0]["command"]], json.dumps(payload), decision)

    line = "cd src && CI=1 timeout 60 make check 2>&1 | tee log | grep -n FAIL notes.txt"
    return {
        "a long command passes": case("run_command", {"CommandLine": line}, ""),
        "a command is approved": case("run_command", {"CommandLine": "make test | tail -n 5"}, "auto_approve"),
        "a read is denied": case("read_file", {"Path": "certs/a.pem"}, "deny"),
        "one script runs": case("run_command", {"CommandLine": "git push3"}, "deny"),
    }


def _processor_seconds() -> float:
    """Of the processes that have ended. Unlike the clock, this does not grow when the machine is busy."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _milliseconds(case: _Case, home: Path) -> float:
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    started = _processor_seconds()
    result = subprocess.run(case.arguments, input=case.stdin, env=env, capture_output=True, text=True, check=True)
    elapsed = _processor_seconds() - started
    # A broken runtime exits 0 too, and sooner.
    if result.stderr or json.loads(result.stdout or "{}").get("decision", "") != case.decision:
        raise RuntimeError(f"unexpected answer from {case.arguments}: {result.stdout}{result.stderr}")
    return elapsed * 1000
