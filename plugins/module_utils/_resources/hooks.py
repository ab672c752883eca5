"""The hooks of each settings file. The dispatcher runs the user's own scripts, so no repository is written."""

from __future__ import annotations

from .._model.artifacts import Claim, Item
from .._model.findings import UNTRUSTED, Finding
from .common.context import Context, Translation
from .common.destination import Destination
from .common.dispatcher import add_hooks


def translate(context: Context) -> Translation:
    for hooks in context.setup.hooks:
        project = hooks.project
        if project and not project.trusted:
            refusal = UNTRUSTED.saying(project=project.path)
            yield from (Finding(handler.subject("hooks", hooks.origin), refusal) for handler in hooks.handlers)
            continue
        item = Item(Claim("hooks", hooks.origin, project.path if project else "", (), hooks.tool), [], [])
        add_hooks(context, item, hooks, Destination(context, project).folder, hooks.name)
        yield item
