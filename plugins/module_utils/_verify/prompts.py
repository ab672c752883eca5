"""Checks the Markdown that agy loads: skills, agents and rules."""

from __future__ import annotations

import os
import re
from collections import Counter

from .._agy import shapes
from .._agy.limits import MAX_LOADED_RULE_BYTES, MAX_SKILL_BODY_BYTES
from .._agy.shape import Flaw, Shape
from .._agy.tools import NEW_FILE_TOOLS
from .._agy.versions import OLD_NAMES
from .._base.errors import UnreadableError
from .._base.files import MAX_TEXT_BYTES, decode, encode_text, from_home, read_bytes, read_text
from .._formats import frontmatter
from .._formats.yaml_reader import Reader
from .._formats.yaml_scalars import YamlError
from .._model.findings import ADAPTED, INVALID, Reason, Subject
from .inspection import Inspection, Loadable, Scope

CUT_OFF = Reason("cut_off", INVALID, "It has {size:,} bytes, and agy loads only the first {limit:,}. Split it.")
LOOSE_YAML = Reason(
    "loose_frontmatter", ADAPTED, "Not every agy version reads its frontmatter. Quote the values, and keep it plain."
)
INCLUDE_GONE = Reason("include_missing", ADAPTED, "An @[label](path) in it names no file, and stays as written.")

_INCLUDE = re.compile(r"(@\[[^\[\]\n]*\]\(([^()\n\0]+)\))")
# Not YAML, but agy reads both.
_BARE_GLOB = re.compile(r"^(globs?:[ \t]+)(\*[^\n\"\\]*)$", re.MULTILINE)
_BARE_DESCRIPTION = re.compile(r"^description:[ \t]+\w.*$", re.MULTILINE)


def check_skill(inspection: Inspection, folder: Subject) -> None:
    if not (inspection.exists(folder) and os.path.isdir(folder.source)):
        return
    files = [child for child in inspection.children(folder) if inspection.exists(child._replace(name=folder.name))]
    # A folder without one holds what other skills share.
    for file in (file for file in files if file.name.lower() == "skill.md"):
        subject = folder._replace(source=file.source)
        with inspection.reading(subject):
            document = _accepted(inspection, subject, read_text(file.source) or "", shapes.SKILL)
            if document:
                _check_size(inspection, subject, len(encode_text(document.body)), MAX_SKILL_BODY_BYTES)
                if not inspection.sources.holding(folder.source):
                    inspection.depends(subject, inspection.sources.named_in([document.body]))


def check_agent(inspection: Inspection, scope: Scope, subject: Subject) -> None:
    if inspection.exists(subject) and os.path.isdir(subject.source):
        subject = subject._replace(source=f"{subject.source}/agent.md")
    if not (subject.source.endswith(".md") and inspection.exists(subject)) or subject.name.lower() == "readme.md":
        return
    with inspection.reading(subject):
        document = _accepted(inspection, subject, read_text(subject.source) or "", shapes.AGENT)
        if not document:
            return
        inspection.loadable.append(Loadable(scope, subject, {document.fields["name"]: document.fields}))
        inspection.depends(subject, inspection.sources.named_in([document.body]))
        too_new = [tool for tool in NEW_FILE_TOOLS if tool in (document.fields.get("tools") or ())]
        if too_new and inspection.features.tool_names == OLD_NAMES:
            inspection.accepts(
                subject, [Flaw("tools", f"names {', '.join(too_new)}, which this agy does not have yet")]
            )


def check_rule(inspection: Inspection, subject: Subject, *, is_plain: bool) -> int:
    """Returns how many bytes it adds to every prompt. A plain rule, such as AGENTS.md, has no frontmatter."""
    path = subject.source
    if not (inspection.exists(subject) and path.endswith(".md")):
        return 0
    with inspection.reading(subject):
        body = decode(path, read_bytes(path, MAX_TEXT_BYTES) or b"", "utf-8").replace("\r\n", "\n")
        always_on = True
        if not is_plain:
            if body.startswith("\ufeff"):
                raise UnreadableError(path, "it starts with a byte order mark")
            document = _accepted(inspection, subject, _BARE_GLOB.sub(r'\1"\2"', body, count=1), shapes.RULE)
            if not document:
                return 0
            body, always_on = document.body, document.fields["trigger"] == "always_on"
        size = _size_with_includes(inspection, subject, body)
        _check_size(inspection, subject, size, MAX_LOADED_RULE_BYTES)
        return min(size, MAX_LOADED_RULE_BYTES) if always_on else 0
    return 0


def _accepted(inspection: Inspection, subject: Subject, text: str, shape: Shape) -> frontmatter.Document | None:
    document = frontmatter.parse(text)
    if document.state == "none":
        raise UnreadableError(subject.source, "it does not start with frontmatter")
    if document.state != "strict":
        header = text[len("---") :].partition("---")[0].lstrip()
        try:
            Reader(_BARE_DESCRIPTION.sub("", header) if shape is shapes.SKILL else header).read()
        except YamlError:
            raise UnreadableError(subject.source, "its frontmatter is not valid YAML") from None
    if not inspection.accepts(subject, shape(document.fields, "")):
        return None
    if document.state != "strict":
        inspection.report(subject, LOOSE_YAML)
    return document


def _size_with_includes(inspection: Inspection, subject: Subject, body: str) -> int:
    """agy goes one level deep."""
    size = len(encode_text(body))
    for (written, name), count in Counter(_INCLUDE.findall(body)).items():
        path = from_home(inspection.paths.home if name.startswith("~/") else os.path.dirname(subject.source), name)
        inspection.depends(subject, inspection.sources.holding(path))
        text = read_text(path) if os.path.isfile(path) else None
        if text is None:
            inspection.report(subject, INCLUDE_GONE)
        else:
            size += count * (len(encode_text(frontmatter.parse(text).body)) - len(encode_text(written)))
    return size


def _check_size(inspection: Inspection, subject: Subject, size: int, limit: int) -> None:
    if size > limit:
        inspection.report(subject, CUT_OFF.saying(size=size, limit=limit))
