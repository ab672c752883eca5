"""A private rule whose text is in our state. Its repository has only a file that tells agy to include that."""

from __future__ import annotations

import os
import re

from .._base.files import encode_text, read_text
from .._formats import frontmatter
from .._model.artifacts import File
from .names import fingerprint, slug
from .paths import Paths

# How the name of an index of notes ends.
INDEX = "--index"

_INCLUDE = re.compile(rf"@\[text\]\(~({re.escape(Paths('').stored_rules)}/[^()]+)\)\n")


def split(rule: File, paths: Paths, project: str) -> list[File]:
    """A link would not do: tools that build packages follow links."""
    parsed = frontmatter.parse(rule.content.decode(errors="replace"))
    name, is_on_demand = os.path.basename(rule.path), parsed.fields.get("trigger") == "model_decision"
    # Such an index only counts its notes, and the model must be able to read it as it is.
    if _INCLUDE.fullmatch(parsed.body) or (is_on_demand and name.endswith(f"{INDEX}.md")):
        return [rule]
    folder = f"{slug(os.path.basename(project), 'project')}-{fingerprint(project.removeprefix(paths.home))}"
    stored = File(f"{paths.stored_rules}/{folder}/{name}", rule.content)
    # A note's description is as private as its text.
    fields = {**parsed.fields, "description": name.removesuffix(".md")}
    if is_on_demand:
        # The model may not read our state, but agy gives it the text of each rule that matches a file that it views.
        fields |= {"trigger": "glob", "globs": f"**{rule.path.removeprefix(project)}"}
    return [File(rule.path, encode_text(frontmatter.render(fields, include(stored.path, paths) + "\n"))), stored]


def include(stored: str, paths: Paths) -> str:
    return f"@[text](~{stored.removeprefix(paths.home)})"


def whole(body: str, paths: Paths) -> str:
    """A rule's body, as agy loads it."""
    found = _INCLUDE.fullmatch(body)
    return frontmatter.parse(read_text(paths.home + found[1]) or "").body if found else body
