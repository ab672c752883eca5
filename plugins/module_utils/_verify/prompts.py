"""Checks the Markdown that agy loads: skills, agents and rules."""

from __future__ import annotations

import os
import re
from collections import Counter

from .._agy.markdown import MAX_SKILL_BODY_BYTES
from .._arguments import from_home
from .._errors import UnreadableError
from .._files import MAX_TEXT_BYTES, decode, encode_text, read_bytes, read_text
from .._findings import ADAPTED, INVALID, Reason, Subject
from .._formats import frontmatter
from .._formats.yaml_reader import Reader
from .._formats.yaml_scalars import YamlError
from . import shapes
from .shape import Flaw, Shape
from .visit import Loadable, Scope, Visit

CUT_OFF = Reason("cut_off", INVALID, "It has {size:,} bytes, and agy loads only the first {limit:,}. Split it.")
LOOSE_YAML = Reason(
    "loose_frontmatter", ADAPTED, "Not every agy version reads its frontmatter. Quote the values, and keep it plain."
)
INCLUDE_GONE = Reason("include_missing", ADAPTED, "An @[label](path) in it names no file, and stays as written.")

_MAX_RULE_BYTES_LOADED = 24_000
_TOOLS_RENAMED_AFTER = (1, 3)
_INCLUDE = re.compile(r"(@\[[^\[\]\n]*\]\(([^()\n\0]+)\))")
# Not YAML, but agy reads both.
_BARE_GLOB = re.compile(r"^(globs?:[ \t]+)(\*[^\n\"\\]*)$", re.MULTILINE)
_BARE_DESCRIPTION = re.compile(r"^description:[ \t]+\w.*$", re.MULTILINE)


def check_skill(visit: Visit, folder: Subject) -> None:
    if not (visit.exists(folder) and os.path.isdir(folder.source)):
        return
    files = [child for child in visit.children(folder) if visit.exists(child._replace(name=folder.name))]
    # A folder without one holds what other skills share.
    for file in (file for file in files if file.name.lower() == "skill.md"):
        subject = folder._replace(source=file.source)
        with visit.reading(subject):
            document = _accepted(visit, subject, read_text(file.source) or "", shapes.SKILL)
            if document:
                _check_size(visit, subject, len(encode_text(document.body)), MAX_SKILL_BODY_BYTES)
                if not visit.sources.holding(folder.source):
                    visit.depends(subject, visit.sources.named_in([document.body]))


def check_agent(visit: Visit, scope: Scope, subject: Subject) -> None:
    if visit.exists(subject) and os.path.isdir(subject.source):
        subject = subject._replace(source=f"{subject.source}/agent.md")
    if not (subject.source.endswith(".md") and visit.exists(subject)) or subject.name.lower() == "readme.md":
        return
    with visit.reading(subject):
        document = _accepted(visit, subject, read_text(subject.source) or "", shapes.AGENT)
        if not document:
            return
        visit.loadable.append(Loadable(scope, subject, {document.fields["name"]: document.fields}))
        visit.depends(subject, visit.sources.named_in([document.body]))
        too_new = [tool for tool in shapes.NEW_TOOLS if tool in (document.fields.get("tools") or ())]
        if too_new and visit.is_older_than(_TOOLS_RENAMED_AFTER):
            visit.accepts(subject, [Flaw("tools", f"names {', '.join(too_new)}, which this agy does not have yet")])


def check_rule(visit: Visit, subject: Subject, *, is_plain: bool) -> int:
    """Returns how many bytes it adds to every prompt. A plain rule, such as AGENTS.md, has no frontmatter."""
    path = subject.source
    if not (visit.exists(subject) and path.endswith(".md")):
        return 0
    with visit.reading(subject):
        body = decode(path, read_bytes(path, MAX_TEXT_BYTES) or b"", "utf-8").replace("\r\n", "\n")
        always_on = True
        if not is_plain:
            if body.startswith("\ufeff"):
                raise UnreadableError(path, "it starts with a byte order mark")
            document = _accepted(visit, subject, _BARE_GLOB.sub(r'\1"\2"', body, count=1), shapes.RULE)
            if not document:
                return 0
            body, always_on = document.body, document.fields["trigger"] == "always_on"
        size = _size_with_includes(visit, subject, body)
        _check_size(visit, subject, size, _MAX_RULE_BYTES_LOADED)
        return min(size, _MAX_RULE_BYTES_LOADED) if always_on else 0
    return 0


def _accepted(visit: Visit, subject: Subject, text: str, shape: Shape) -> frontmatter.Document | None:
    document = frontmatter.parse(text)
    if document.state == "none":
        raise UnreadableError(subject.source, "it does not start with frontmatter")
    if document.state != "strict":
        header = text[len("---") :].partition("---")[0].lstrip()
        try:
            Reader(_BARE_DESCRIPTION.sub("", header) if shape is shapes.SKILL else header).read()
        except YamlError:
            raise UnreadableError(subject.source, "its frontmatter is not valid YAML") from None
    if not visit.accepts(subject, shape(document.fields, "")):
        return None
    if document.state != "strict":
        visit.report(subject, LOOSE_YAML)
    return document


def _size_with_includes(visit: Visit, subject: Subject, body: str) -> int:
    """agy goes one level deep."""
    size = len(encode_text(body))
    for (written, name), count in Counter(_INCLUDE.findall(body)).items():
        path = from_home(visit.paths.home if name.startswith("~/") else os.path.dirname(subject.source), name)
        visit.depends(subject, visit.sources.holding(path))
        text = read_text(path) if os.path.isfile(path) else None
        if text is None:
            visit.report(subject, INCLUDE_GONE)
        else:
            size += count * (len(encode_text(frontmatter.parse(text).body)) - len(encode_text(written)))
    return size


def _check_size(visit: Visit, subject: Subject, size: int, limit: int) -> None:
    if size > limit:
        visit.report(subject, CUT_OFF.saying(size=size, limit=limit))
