"""What each allow rule, and each setting that loosens, is offered as, and what applying an offer writes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._agy import permissions as agy
from ..._agy.versions import features
from ..._convert import permission, permission_policy
from ..._convert.permission import EQUAL, WIDER, Form, holds_secret, translate
from ..._formats.values import as_map, as_strings
from ..._model.artifacts import Part, entry, member
from ..._model.findings import BY_POLICY, UNSUPPORTED, UNTRUSTED, Finding, Reason, Subject
from ..._model.setup import Rules
from ..._runtime.rules import permissions as claude
from ..common.agy_version import agy_version
from ..common.context import Context
from ..common.dispatcher import agy_settings
from .entries import rule_entry, rule_subject, surroundings
from .guardrails import INVALID_RULE, NO_SUCH_TOOL
from .modes import LOOSER_MODES, MODE, extra_folders, setting_subject

PROJECT_RULE = Reason(
    "project_rule", UNSUPPORTED, "Rules for one project need agy 1.5.4, and it never becomes global. Update agy."
)
INEXPRESSIBLE = Reason("inexpressible", UNSUPPORTED, "It cannot be approved without allowing more than it did.")
HAS_SECRET = Reason("rule_holds_secret", UNSUPPORTED, "It sets a variable or may hold a secret, so it is not copied.")
BANNED = BY_POLICY.saying(rule="never_allow_rules")

# Alone, these do little. With any arguments, which is all that agy can say, they do anything.
_OPEN_ENDED = {
    *("sh", "bash", "zsh", "fish", "python", "python3", "node", "deno", "bun", "ruby", "perl"),
    *("php", "sudo", "su", "rm", "find", "git", "npm", "npx", "pnpm", "yarn", "uv"),
    *("docker", "ssh", "curl"),
}
_SANDBOX_LISTS = {
    "sandbox.network.allowedDomains": "read_url",
    "sandbox.filesystem.allowRead": "read_file",
    "sandbox.filesystem.allowWrite": "write_file",
}
_SETTING = re.compile(r"setting\((\w+)=([\w-]+)\)")
_OF_A_PROJECT = re.compile(r"(?:[\w*-]+|.*\)) (?:in|under) [~/].*", re.DOTALL)
_ANYWHERE = Rules("", None, "")


class Candidate(NamedTuple):
    subject: Subject
    rules: Rules
    # The names that stand for it in an allow list.
    form: Form
    # agy's closest rules, where those are not what is offered. A list from an earlier release has them.
    former: Form | None = None
    # The rule, if it is for one project.
    scoped: str = ""


def candidates(context: Context) -> Iterator[Candidate | Finding]:
    for rules in context.setup.rules:
        for position, text in enumerate(rules.allow):
            yield _candidate(context, rules, rule_subject(rules, "allow", position, text), text)
        for position, folder in enumerate(extra_folders(context, rules), 1):
            subject = setting_subject(rules, f"permissions.additionalDirectories #{position}")
            is_literal = os.path.isabs(folder) and not set(folder) & set("*?[\\")
            text = f"Read(/{folder.rstrip('/')}/**)"
            yield _candidate(context, rules, subject, text) if is_literal else Finding(subject, INEXPRESSIBLE)
        for subject, name in _loosening(context, rules):
            is_valid = setting_in(name) or (agy.parse(name) and agy.can_match(name))
            refusal = BANNED if is_banned(context, name) else None if is_valid else INEXPRESSIBLE
            yield Finding(subject, refusal) if refusal else Candidate(subject, rules, Form([name], WIDER))


def _loosening(context: Context, rules: Rules) -> Iterator[tuple[Subject, str]]:
    """Each of these does more under agy than it did, or does it differently."""
    mode = rules.modes.get(MODE)
    if isinstance(mode, str) and mode in LOOSER_MODES:
        yield setting_subject(rules, MODE), "setting({}={})".format(*LOOSER_MODES[mode])
    is_bypassed = any(it.modes.get(MODE) == "bypassPermissions" for it in context.setup.rules)
    if rules.modes.get("sandbox.autoAllowBashIfSandboxed") is True and not is_bypassed:
        yield setting_subject(rules, "sandbox.autoAllowBashIfSandboxed"), "setting(toolPermission=proceed-in-sandbox)"
    for key, action in _SANDBOX_LISTS.items():
        for position, target in enumerate(as_strings(rules.modes.get(key)), 1):
            target = re.sub(r"^~(?=/|$)", lambda _: context.options.home, re.sub(r"^\*\.|^/(?=/)", "", target))
            yield setting_subject(rules, f"{key} #{position}"), f"{action}({target})"


def _candidate(context: Context, rules: Rules, subject: Subject, text: object) -> Candidate | Finding:
    rule = claude.parse(text) if isinstance(text, str) else None
    if rule is None:
        return Finding(subject, INVALID_RULE)
    if refusal := _refusal(context, rules, rule):
        return Finding(subject, refusal)
    is_open_ended = rule.tool == "Bash" and (rule.specifier or "").strip().rpartition("/")[2] in _OPEN_ENDED
    native = None if rules.project or is_open_ended else translate(rule, surroundings(context, rules))
    # Only an agy that is known to be old gets a wider rule in place of the exact one.
    stays_exact = native and native.match == WIDER and not context.once(agy_version)[0]
    if not (context.once(_can_approve) or stays_exact) or (native and _is_as_good(rule, native)):
        if native is None:
            return Finding(subject, INEXPRESSIBLE)
        return (
            Finding(subject, BANNED)
            if any(is_banned(context, it) for it in native.rules)
            else Candidate(subject, rules, native)
        )
    if not permission.can_be_approved(rule):
        return Finding(subject, INEXPRESSIBLE)
    name = rule.text.strip() if rules.project else permission.standing_alone(rule, rules.anchor)
    if is_banned(context, name, rules):
        return Finding(subject, BANNED)
    if not rules.project:
        return Candidate(subject, rules, Form([name], EQUAL), native)
    home = context.options.home
    folder = (
        "~" + rules.project.path[len(home) :] if f"{rules.project.path}/".startswith(f"{home}/") else rules.project.path
    )
    return Candidate(
        subject, rules, Form([f"{name} {'under' if rules.reaches_subfolders else 'in'} {folder}"], EQUAL), None, name
    )


def _refusal(context: Context, rules: Rules, rule: claude.Rule) -> Reason | None:
    if not permission.can_allow(rule):
        return INVALID_RULE
    if rules.project and not rules.project.trusted:
        return UNTRUSTED.saying(project=rules.project.path)
    if rules.project and not context.once(_can_approve):
        return PROJECT_RULE
    if holds_secret(rule):
        return HAS_SECRET
    return NO_SUCH_TOOL if not claude.enforceable(rule) or rule.tool.startswith("mcp__claude_ai_") else None


def _is_as_good(rule: claude.Rule, native: Form) -> bool:
    """agy's rule for a path would also write the files that Claude Code asks about."""
    is_unconfirmed = rule.tool.startswith("mcp__plugin_") or native.rules[0].startswith("command(regex:")
    return native.match == EQUAL and rule.tool != "Edit" and not is_unconfirmed


def _can_approve(context: Context) -> bool:
    """While the version is unknown, the rules for commands that are applied keep the form that they have."""
    if version := context.once(agy_version)[0]:
        return features(version).lets_hooks_approve
    listed = as_strings(as_map(agy_settings(context).get("permissions")).get("allow"))
    return not any(
        context.history.wrote(as_agys_own(context, it).key) for it in filter(permission.as_claude_command, listed)
    )


def setting_in(name: str) -> tuple[str, str] | None:
    found = _SETTING.fullmatch(name)
    return (found[1], found[2]) if found else None


def is_for_a_project(name: str) -> bool:
    return bool(_OF_A_PROJECT.fullmatch(name))


def is_name(name: object) -> bool:
    """Whether it may stand in an allow list."""
    return isinstance(name, str) and bool(stands_alone(name) or setting_in(name) or is_for_a_project(name))


def stands_alone(name: str) -> bool:
    """A reviewer may add such a rule. The others are applied only while the source has them."""
    rule = None if is_for_a_project(name) else claude.parse(name)
    return bool(agy.parse(name) or (rule and permission.can_allow(rule)))


def is_banned(context: Context, name: str, rules: Rules = _ANYWHERE) -> bool:
    patterns = context.options.policy.never_allow_rules
    return bool(patterns) and permission_policy.is_banned(name, surroundings(context, rules), patterns)


def as_agys_own(context: Context, name: str) -> Part:
    return member(context.paths.settings, ("permissions", "allow"), name)


def granted(context: Context, name: str, candidate: Candidate | None = None) -> Part:
    """What applying a name writes. agy's own rule for a command would skip the checks that Claude Code makes."""
    if candidate and candidate.scoped:
        rules = candidate.rules
        return rule_entry(context, rules, "allow", candidate.scoped, in_subfolders=rules.reaches_subfolders)
    return context.once(_granted_everywhere, name)


def _granted_everywhere(context: Context, name: str) -> Part:
    if setting := setting_in(name):
        return entry(context.paths.settings, (), *setting)
    if _was_removed_in_agy(context, name):
        return as_agys_own(context, name)
    text = permission.as_claude_command(name) if agy.parse(name) else name
    is_ours = text and (text == name or context.once(_can_approve))
    return rule_entry(context, _ANYWHERE, "allow", text) if text and is_ours else as_agys_own(context, name)


def _was_removed_in_agy(context: Context, name: str) -> bool:
    """Then it must not come back in another form."""
    settings = agy_settings(context)
    is_gone = bool(settings) and name not in as_strings(as_map(settings.get("permissions")).get("allow"))
    return is_gone and context.history.wrote(as_agys_own(context, name).key)


def absorbed(found: Sequence[Candidate]) -> list[Candidate]:
    """A rule gives way to a shorter one that covers it. Never to one that a reviewer is likely to strike out:
    a wider rule, or one that allows everything."""
    solid = {_identity(rule): rule for it in found if it.form.match == EQUAL for rule in it.form.rules}

    def covering(rule: str) -> str | None:
        steps = _identity(rule)
        return next((solid[steps[:length]] for length in range(2, len(steps) + 1) if steps[:length] in solid), None)

    result = []
    for candidate in found:
        names = (candidate.former or candidate.form).rules
        covers = [cover for cover in map(covering, names) if cover]
        result.append(
            candidate._replace(form=Form(covers, EQUAL), former=None) if len(covers) == len(names) else candidate
        )
    return result


def _identity(rule: str) -> tuple[str, ...]:
    action, steps = agy.parse(rule) or (rule, [])
    return (action, *steps)
