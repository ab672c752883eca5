"""The mode, the sandbox and the limits on folders. What tightens is applied here; what loosens is only offered."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator
from typing import Any

from ..._base.files import from_home
from ..._formats.values import as_strings
from ..._model.artifacts import Item, Key, entry
from ..._model.findings import ADAPTED, HELD, MALFORMED, MOVED, Finding, Reason, Subject
from ..._model.setup import Rules
from ..common.context import Context
from ..common.dispatcher import agy_settings
from .entries import dispatched, rule_entry
from .guardrails import BY_GUARD, claim_of

CHOSEN = Reason("chosen_in_agy", HELD, "The user has set {key} in agy, and that stays. Remove it there to move this.")
ASKS = Reason("asks_instead", ADAPTED, "agy has no mode that refuses unasked, so it asks instead.")

MODE = "permissions.defaultMode"
# The modes that do more than the default, and agy's setting for each.
LOOSER_MODES = {
    "acceptEdits": ("agentMode", "accept-edits"),
    "auto": ("agentMode", "auto"),
    "bypassPermissions": ("toolPermission", "always-proceed"),
}
_LIMITS = {
    "permissions.blockReadsOutsideWorkingDirectories": "Read",
    "permissions.blockWritesOutsideWorkingDirectories": "Edit",
}


def setting_subject(rules: Rules, name: str, *, guardrail: bool = False) -> Subject:
    return Subject("permissions", "setting", name, rules.origin, guardrail)


def extra_folders(context: Context, rules: Rules) -> list[str]:
    """A relative one in the user's settings starts wherever the session does, so it stays relative."""
    named = as_strings(rules.modes.get("permissions.additionalDirectories"))
    located = [from_home(context.options.home, it) if it.startswith("~") else it for it in named if it]
    return [os.path.normpath(os.path.join(rules.project.path if rules.project else "", it)) for it in located]


def unless_chosen(context: Context, item: Item, key: str, value: Any) -> Item:
    """Gives the item one of agy's settings, unless the user has their own value for it."""
    setting, present = entry(context.paths.settings, (), key, value), agy_settings(context).get(key)
    item.artifacts = [setting]
    if present not in (None, value) and not context.history.wrote_value(setting.key, present):
        item.hold_back(CHOSEN.saying(key=key))
    return item


def tightened(context: Context, rules: Rules, loosened: Container[Key]) -> Iterator[Item | Finding]:
    if MODE in rules.modes:
        item = _mode(context, rules, rules.modes[MODE])
        if item.artifacts[0].key not in loosened:
            yield item
    if rules.modes.get("sandbox.enabled") is True:
        finding = Finding(setting_subject(rules, "sandbox.enabled", guardrail=True), MOVED, context.paths.settings)
        yield unless_chosen(context, Item(claim_of(rules), [finding], []), "enableTerminalSandbox", True)
    yield from _limits(context, rules)


def _mode(context: Context, rules: Rules, mode: Any) -> Item:
    """With no saved mode agy starts in Auto, so even the default has to be written."""
    subject = setting_subject(rules, MODE, guardrail=mode in ("plan", "dontAsk"))
    is_offered = isinstance(mode, str) and mode in LOOSER_MODES
    reason = ASKS if mode == "dontAsk" else MOVED
    if not is_offered and mode not in ("default", "manual", "plan", "dontAsk"):
        reason = MALFORMED.saying(problem="it names no mode")
    findings = [] if is_offered else [Finding(subject, reason, context.paths.settings)]
    item = unless_chosen(context, Item(claim_of(rules), findings, []), "agentMode", "plan" if mode == "plan" else "")
    # A settings file that is gone or empty has not chosen the default.
    item.keep_existing |= context.setup.is_unavailable(rules.origin) and context.history.wrote(item.artifacts[0].key)
    return item


def _limits(context: Context, rules: Rules) -> Iterator[Item | Finding]:
    for name, family in _LIMITS.items():
        if rules.modes.get(name) is not True:
            continue
        subject = setting_subject(rules, name, guardrail=True)
        if agy_settings(context).get("allowNonWorkspaceAccess") is True:
            yield Finding(subject, CHOSEN.saying(key="allowNonWorkspaceAccess"))
            continue
        in_force = [it for it in context.setup.rules if it.project is None or it.project.trusted]
        extra = [
            {"project": it.project.path if it.project else None, "folder": folder}
            for it in in_force
            for folder in extra_folders(context, it)
        ]
        # agy opens a skill as it does any other file.
        skills = sorted({it.path for it in context.setup.skill_folders if it.project is None})
        stored = rule_entry(context, rules, "confine", family, name=name, folders=extra, readable=skills)
        finding = Finding(subject, BY_GUARD, context.paths.dispatch_config)
        yield dispatched(context, Item(claim_of(rules), [finding], [stored]))
