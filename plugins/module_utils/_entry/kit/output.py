"""What the kit prints."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterable

from ..._formats.values import printable
from ..._report.console import Commands, Line, render
from ..._report.record import Json, problems
from ..._report.statuses import FAILED, NOT_STARTED, PAUSED, PLANNED
from ..._report.summary import build_report
from .command_line import APPLY, PLAN, ROLLBACK, VERIFY, again_as

_COLORS = {"red": "31", "green": "32", "yellow": "33", "cyan": "36", "bright blue": "1;34"}


def report_lines(host: Json, asked: Namespace) -> list[Line]:
    report = build_report([host])
    apply = again_as(APPLY if asked.command == PLAN else asked.command, asked)
    if host["status"] == FAILED:
        retry = again_as(asked.command, asked) + " --check" * (asked.check and asked.command != PLAN)
        report["retry"] = {"command": retry}
    commands = Commands(apply, undo=again_as(ROLLBACK, asked), verify=again_as(VERIFY, asked))
    # An account's own screen says more than a summary of one host.
    return list(render(report, commands, None, verbose=asked.verbose, each_home=True))


def status_line(host: Json, build: str) -> Line:
    """Pairs without spaces, for an MDM's filters."""
    users = host["users"]
    facts = {
        "stage": host["stage"] or ("unknown" if problems(host) else NOT_STARTED),
        "status": host["status"],
        "users": len(users),
        "changes": sum(user["change_count"] for user in users),
        "lost_guardrails": sum(it["lost_guardrail"] for user in users for it in user["findings"]),
        "kit": build,
    }
    return Line(" ".join(f"{name}={value}" for name, value in facts.items()))


def pause_lines(host: Json) -> list[Line]:
    def state(user: Json) -> str:
        if user["status"] == PAUSED:
            return "paused."
        is_migrated = user["stage"] not in (NOT_STARTED, PLANNED)
        return str(user["error"] or "not paused." + " Only a home that is rolled back can be." * is_migrated)

    return [Line(host["error"])] if host["error"] else [Line(f"{it['name']}: {state(it)}") for it in host["users"]]


def show(lines: Iterable[Line]) -> None:
    has_color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    text = "".join(
        f"\033[{_COLORS[color]}m{printable(line)}\033[0m\n" if color and has_color else f"{printable(line)}\n"
        for line, color in lines
    )
    # An MDM's locale may be ASCII.
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
