"""A private rule whose text is in our state. Its repository has only a file that tells agy to include that."""

from __future__ import annotations

import os
import re

from .._base.files import encode_text, read_text
from .._formats import frontmatter
from .._model.artifacts import File
from .names import fingerprint, slug
from .paths import Paths

_INCLUDE = re.compile(rf"@\[text\]\(~({re.escape(Paths('').stored_rules)}/[^()]+)\)\n")


def split(rule: File, paths: Paths, project: str) -> list[File]:
    """A link would not do: tools that build packages follow links."""
    parsed = frontmatter.parse(rule.content.decode(errors="replace"))
    if _INCLUDE.fullmatch(parsed.body):
        return [rule]
    name = os.path.basename(rule.path)
    folder = f"{slug(os.path.basename(project), 'project')}-{fingerprint(project.removeprefix(paths.home))}"
    stored = File(f"{paths.stored_rules}/{folder}/{name}", rule.content)
    # A note's description is as private as its text.
    fields = {**parsed.fields, "description": name.removesuffix(".md")}
    include = f"@[text](~{stored.path.removeprefix(paths.home)})\n"
    return [File(rule.path, encode_text(frontmatter.render(fields, include))), stored]


def whole(body: str, paths: Paths) -> str:
    """A rule's body, as agy loads it."""
    found = _INCLUDE.fullmatch(body)
    return frontmatter.parse(read_text(paths.home + found[1]) or "").body if found else body
