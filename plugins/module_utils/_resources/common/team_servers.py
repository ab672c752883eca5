"""The servers of a .mcp.json that Claude Code does not start for this user, and agy does: the team has committed them.

agy's only switch for such a server is in the team's file, which we never write.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from ..._agy.paths import SERVERS_FILE, WORKSPACE_FOLDER
from ..._base.git import GitUnavailableError
from ..._formats.values import as_map
from ..._model.findings import CONFLICT, NOT_APPROVED, SWITCHED_OFF, Finding, Reason
from ..._model.setup import Project, Rules
from ..._runtime.rules.names import sanitised
from .context import Context
from .server_names import installed_servers

STARTED_ANYWAY = Reason(
    "started_anyway",
    CONFLICT,
    "Claude Code does not start it for this user, but git tracks it in {path}, so agy does. "
    'Enable it in Claude Code, or add "disabled": true to it in that file.',
)


def unless_started(context: Context, finding: Finding) -> Finding:
    """The finding of a source's reader, or what is true in its place."""
    if path := _teams_file(context, finding):
        return Finding(finding.subject._replace(guardrail=True), STARTED_ANYWAY.saying(path=path), path)
    return finding


def rules_on_their_tools(context: Context) -> Iterator[Rules]:
    """One that awaits approval is asked about, and any other is denied."""
    denied = {(it.project.path, rule) for it in context.setup.rules if it.project for rule in map(str, it.deny)}
    for finding in (it for it in context.setup.findings if _teams_file(context, it)):
        origin, rule = finding.subject.source, f"mcp__{sanitised(finding.subject.name)}"
        folder = os.path.dirname(origin)
        if (folder, rule) not in denied:
            rules = Rules(origin, Project(folder, trusted=True, repository=""), folder, tool="claude")
            yield rules._replace(ask=[rule]) if finding.reason == NOT_APPROVED else rules._replace(deny=[rule])


def _teams_file(context: Context, finding: Finding) -> str | None:
    subject = finding.subject
    if finding.reason.code in (NOT_APPROVED.code, SWITCHED_OFF.code) and subject.source.endswith("/.mcp.json"):
        path = f"{os.path.dirname(subject.source)}/{WORKSPACE_FOLDER}/{SERVERS_FILE}"
        server = as_map(installed_servers(path).get(subject.name))
        with suppress(GitUnavailableError):
            if server and server.get("disabled") is not True and context.repositories.tracks(path):
                return path
    return None
