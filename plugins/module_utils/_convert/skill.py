"""Turns a Claude Code skill or command into a SKILL.md that agy loads."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from .._agy import limits
from .._agy import markdown as agy
from .._agy.names import distinct_slugs
from .._base.files import encode_text
from .._formats import markdown
from .._formats.frontmatter import Document
from .._formats.split import split_text
from .._formats.values import as_flag, as_list, as_map, as_strings, as_text
from .._model.artifacts import MARKER, File
from .._model.findings import ADAPTED, IGNORED_FIELDS, RENAMED, UNSUPPORTED, Finding, Reason, Subject, with_differences
from .._model.setup import Command, Skill
from .variables import fill

PLACEHOLDERS = Reason(
    "placeholders_explained",
    ADAPTED,
    "agy fills in no arguments or files and runs no inline shell, so the text tells the model to.",
    is_harmless=True,
)
SHORTENED = Reason(
    "description_shortened", ADAPTED, "Its description is cut to agy's limit of 1,024 characters.", is_harmless=True
)
CONTINUED = Reason(
    "body_continued",
    ADAPTED,
    "agy loads 24,000 bytes of a skill, so the text points to a file with the rest.",
    is_harmless=True,
)

LIMIT_LOST = Reason(
    "skill_limit", UNSUPPORTED, "agy cannot restrict tools while one skill is in use. Make it a deny rule or a hook."
)

_CONTINUATION = "SKILL.continued.md"
_FIELDS_WITH_EFFECT = ("allowed-tools", "disallowed-tools", "model", "effort", "context", "agent", "hooks", "paths")
# A pattern that starts with its character, and then looks behind, is found many times faster.
_ARGUMENTS = re.compile(r"\$(?<!\\\$)ARGUMENTS(?:\[(\d{1,3})\])?(?!\w)")
# `$50` and `$1.99` are prices.
_POSITIONAL = re.compile(r"\$(?<![\\$]\$)\d(?!\w|[.,]\d)")
_INLINE_SHELL = re.compile(r"!(?<!\S!)`([^`\n]+)`")
_CODEX_PLACEHOLDER = re.compile(r"\$(\$|[1-9]|[A-Z][A-Z0-9_]*)")
_ARGUMENTS_NOTE = (
    "`<arguments>` below stands for everything that the user typed after the name of this skill, "
    "and `<argument 1>` for the first word of that."
)
_FILE_MENTION = re.compile(
    r"@(?<![^\s(]@)(?:(?:~|\.\.?)?/[\w.]|[\w.-]+/[\w./-]*\.\w|[\w.-]+\.(?:md|json|ya?ml|toml|txt)\b)"
)
_SESSION_NOTES = {
    "${CLAUDE_SESSION_ID}": "`${CLAUDE_SESSION_ID}` below stands for the ID of this conversation.",
    "${CLAUDE_EFFORT}": "`${CLAUDE_EFFORT}` below stands for your reasoning effort: low, medium or high.",
}
_PATH_UPWARDS = re.compile(r"\.\./(?<![\w./}-]\.\./)(?:\.\./)*[\w-][\w./-]*")
_SHELL_FENCE = re.compile(r"^([ \t]*)(`{3,})![ \t]*$", re.MULTILINE)


def ignored_fields(document: Document) -> list[Reason]:
    names = [name for name in _FIELDS_WITH_EFFECT if document.fields.get(name) not in (None, "", "inherit")]
    return [IGNORED_FIELDS.saying(fields=", ".join(names))] if names else []


def lost_limits(subject: Subject, document: Document) -> list[Finding]:
    """A skill can restrict the agent while it is in use. Under agy it runs without that."""
    fields = document.fields
    restrictions = {
        "disallowed-tools": fields.get("disallowed-tools"),
        "hooks": as_map(fields.get("hooks")).get("PreToolUse"),
    }
    return [
        Finding(subject._replace(kind="limit", name=f"{subject.name}: {name}", guardrail=True), LIMIT_LOST)
        for name, value in restrictions.items()
        if value
    ]


def works_as_it_is(document: Document, name: str) -> bool:
    """Whether agy would load this file under this name, and make of it what Claude Code does."""
    fields, body = document.fields, document.body
    description = fields.get("description")
    return (
        document.state == "strict"
        and fields.get("name") == name
        and isinstance(description, str)
        and bool(description.strip())
        and len(description) <= limits.MAX_DESCRIPTION_CHARACTERS
        and all(fields.get(switch) is True for switch in _switches(fields))
        and len(encode_text(body)) <= limits.MAX_SKILL_BODY_BYTES
        and not any(f"${{CLAUDE_{variable}_DIR}}" in body for variable in ("SKILL", "PROJECT"))
        and not any(pattern.search(body) for pattern in (_ARGUMENTS, _INLINE_SHELL))
        and not _unfilled(body)
        and not ("```!" in body and _SHELL_FENCE.search(body))
        and not (fields.get("arguments") or (fields.get("argument-hint") and _POSITIONAL.search(body)))
    )


def skill_files(
    folder: str, name: str, document: Document, variables: Mapping[str, str], dialect: str = "claude"
) -> tuple[list[File], list[Reason]]:
    filled = fill(document.body, variables)
    body = (_with_codex_instructions if dialect == "codex" else _with_instructions)(filled, document.fields)
    description = _description(document) or name
    differences = [
        *([PLACEHOLDERS] if body != filled else []),
        *([SHORTENED] if len(description) > limits.MAX_DESCRIPTION_CHARACTERS else []),
        *ignored_fields(document),
    ]
    fields = {
        "name": name,
        "description": agy.shortened(description, limits.MAX_DESCRIPTION_CHARACTERS),
        **dict.fromkeys(_switches(document.fields), True),
    }
    head, *rest = split_text(agy.trimmed(body), limits.MAX_SKILL_BODY_BYTES - 500)
    files = []
    if rest:
        head = f"This skill continues in `{_CONTINUATION}`, in the same folder. Read that file too.\n\n{head}"
        files.append(File(f"{folder}/{_CONTINUATION}", encode_text(f"{MARKER}\n\n{''.join(rest)}")))
        differences.append(CONTINUED)
    return [*files, File(f"{folder}/SKILL.md", agy.generated(fields, head))], differences


def not_among(files: list[File], names: Iterable[str]) -> list[str]:
    """The names that can stand beside generated files. On a Mac, `skill.md` is `SKILL.md`."""
    generated = {os.path.basename(file.path).lower() for file in files}
    return [name for name in names if name.lower() not in generated]


def _switches(fields: Mapping[str, Any]) -> list[str]:
    """agy's switches that must be on."""
    return [
        *(["disable-model-invocation"] if as_flag(fields.get("disable-model-invocation")) else []),
        *(["disable-slash-command"] if as_flag(fields.get("user-invocable")) is False else []),
    ]


def _prose(value: Any) -> str:
    """YAML takes `[a, b]` for a list, though the writer meant the brackets."""
    return f"[{', '.join(map(as_text, value))}]" if isinstance(value, list) and value else as_text(value).strip()


def _description(document: Document) -> str:
    fields = document.fields
    when = [value for key, value in fields.items() if re.sub("[-_ ]", "", key.lower()) == "whentouse"]
    parts = [_prose(fields.get("description")) or markdown.first_line(document.body)]
    return " ".join(filter(None, parts + [as_text(it).strip() for value in when for it in as_list(value)]))


def _unfilled(body: str) -> list[str]:
    """A note on each thing that stays as written, and that Claude Code would have filled in."""
    notes = [note for placeholder, note in _SESSION_NOTES.items() if placeholder in body]
    prose = (piece for is_code, piece in markdown.segments(body) if not is_code) if _FILE_MENTION.search(body) else ()
    if any(map(_FILE_MENTION.search, prose)):
        notes.append("A path with `@` before it stands for that file's text. Read each such file first.")
    return notes


def with_paths_from(folder: str, document: Document, exists: Callable[[str], bool]) -> Document:
    """For a copy of a skill: the paths that lead out of the skill's folder start from `folder`, the original."""

    def moved(found: re.Match[str]) -> str:
        return (
            os.path.normpath(f"{folder}/{found[0]}") + "/" * found[0].endswith("/")
            if exists(found[0].rstrip("."))
            else found[0]
        )

    return document._replace(body=_PATH_UPWARDS.sub(moved, document.body)) if "../" in document.body else document


def _with_instructions(body: str, fields: Mapping[str, Any]) -> str:
    """Say in words what Claude Code would have done to the text before the model saw it."""
    notes = []
    text = _ARGUMENTS.sub(lambda found: f"<argument {int(found[1]) + 1}>" if found[1] else "<arguments>", body)
    if text != body:
        notes.append(_ARGUMENTS_NOTE)
    if _POSITIONAL.search(body) and any(_POSITIONAL.search(line) for line in body.splitlines() if "awk" not in line):
        # These stay as written: in a shell or awk snippet, `$1` is not ours to replace.
        notes.append("If the user gave arguments, `$0` below stands for the first, `$1` for the second, and so on.")
    if names := [name for value in as_strings(fields.get("arguments")) for name in value.replace(",", " ").split()]:
        notes.append(f"The user's arguments are, in order: {', '.join(f'`${name}`' for name in names)}.")
    if notes and (hint := _prose(fields.get("argument-hint"))):
        notes.append(f"Expected arguments: {hint}")
    notes += _unfilled(body)
    text = _INLINE_SHELL.sub(r"(run `\1` and use its output here)", text)
    if "```!" in text:
        text = _SHELL_FENCE.sub(r"\1Run this and use its output here:\n\n\1\2sh", text)
    return "\n".join([*notes, "", text.lstrip("\n")]) if notes else text


def _with_codex_instructions(body: str, fields: Mapping[str, Any]) -> str:
    """Codex fills in its placeholders everywhere, in code too, and runs no inline shell."""
    words = {"$": "$", "ARGUMENTS": "<arguments>", **{str(number): f"<argument {number}>" for number in range(1, 10)}}
    used = dict.fromkeys(_CODEX_PLACEHOLDER.findall(body))
    notes = [_ARGUMENTS_NOTE] if used.keys() & (words.keys() - {"$"}) else []
    notes += [f"`<{name}>` below stands for what the user gave as `{name}=...`." for name in used if name not in words]
    if notes and (hint := _prose(fields.get("argument-hint"))):
        notes.append(f"Expected arguments: {hint}")
    text = _CODEX_PLACEHOLDER.sub(lambda found: words.get(found[1], f"<{found[1]}>"), body)
    return "\n".join([*notes, "", text.lstrip("\n")]) if notes else text


def name_skills(skills: Sequence[Skill], commands: Sequence[Command]) -> tuple[list[str], list[str]]:
    """The names of one scope's skills and of its commands. A skill in a folder of its own name comes first."""
    order = sorted(range(len(skills)), key=lambda index: skills[index].name != os.path.basename(skills[index].path))
    named = dict(zip(order, distinct_slugs([skills[index].name for index in order], "skill")))
    command_names = distinct_slugs([command.name for command in commands], "command", named.values())
    return [named[index] for index in range(len(skills))], command_names


def command_files(
    command: Command, folder: str, name: str, variables: Mapping[str, str], prefix: str = ""
) -> tuple[list[File], Reason]:
    files, differences = skill_files(folder, name, command.document, variables, command.dialect)
    return files, with_differences(
        [*([RENAMED.saying(name=f"/{prefix}{name}")] if name != command.name else []), *differences]
    )
