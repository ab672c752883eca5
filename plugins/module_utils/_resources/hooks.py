"""Each file's hooks become one named hook, which runs the user's own scripts through the adapter."""

from __future__ import annotations

from functools import partial

from .._agy.paths import HOOKS_FILE
from .._convert.hook import convert
from .._model.artifacts import Artifact, Item, entry
from .._model.findings import Finding
from .common.context import Context, Translation
from .common.destination import Destination
from .common.hooks_file import unless_ignored
from .common.server_names import claude_names


def translate(context: Context) -> Translation:
    for hooks in context.setup.hooks:
        destination = Destination(context, hooks.project)
        target = f"{destination.folder}/{HOOKS_FILE}"
        findings, config, hook = convert(
            hooks, "hooks", target, context.paths, partial(context.once, claude_names, hooks.project)
        )
        if refusal := destination.refusal(destination.has("hooks", hooks.origin)):
            yield from (Finding(it.subject, refusal) if it.arrived else it for it in findings)
        elif config:
            artifacts: list[Artifact] = [config, entry(target, (), hooks.name, hook)]
            # In a repository the entry names this user's home, so it is not for colleagues.
            private = [target] if hooks.project else []
            claim = destination.claim("hooks", hooks.origin, hooks.tool)
            item = Item(claim, findings, artifacts, private=private, needs_runtime=True)
            yield unless_ignored(context, item, target)
        else:
            yield from findings
