"""Turns text into rule files that agy loads whole."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from .._agy import limits
from .._agy import markdown as agy
from .._base.files import encode_text
from .._formats import markdown
from .._formats.globs import expand_braces
from .._formats.split import split_text
from .._model.artifacts import File

MAX_DESCRIPTION_CHARACTERS = 200
_MAX_GLOBS_BYTES = 2000
_GLOB_SYNTAX = re.compile(r"[*?\[\]{},\\\n]")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)(?:#[^\[\]|\n]*)?(?:\|([^\[\]\n]+))?\]\]")
_FILE_LINK = re.compile(r"\]\((?:\./)?([^()\s#]+)\.md(#[^()\s]*)?\)")
_INCLUDE = re.compile(r"@(?=\[[^\[\]\n]*\]\()")


class Trigger(NamedTuple):
    name: str
    globs: str = ""


ALWAYS_ON = Trigger("always_on")


def on_paths(base: str, patterns: Sequence[str]) -> Trigger:
    """agy tests globs against absolute paths, splits them at commas and knows no braces.

    `base` is the folder that the patterns start from: absolute, relative to a repository, or "" for any.
    """
    # agy has no known way to escape a character, so each special one stands for any one.
    literal = _GLOB_SYNTAX.sub("?", base).rstrip("/")
    start = literal if base.startswith("/") else f"**/{literal}".rstrip("/")
    whole_folder = Trigger("glob", f"{start}/**".replace("**/**", "**"))
    globs: dict[str, None] = {}
    wanted = [listed for listed in dict.fromkeys(patterns) if not listed.startswith("!")]
    for pattern in (each for listed in wanted for each in expand_braces(listed)):
        anchored = "/" in pattern.rstrip("/")
        path = pattern.removeprefix("./").strip("/").replace(",", "?")
        glob = f"{start}/{path if anchored else f'**/{path}'}".replace("**/**/", "**/")
        # As in .gitignore, a plain name may be a folder.
        globs.update(dict.fromkeys([glob] if "*" in path.rpartition("/")[2] else [glob, f"{glob}/**"]))
        if len(encode_text(", ".join(globs))) > _MAX_GLOBS_BYTES:
            return whole_folder
    return Trigger("glob", ", ".join(globs)) if globs else whole_folder


def rule_files(
    folder: str, stem: str, trigger: Trigger, description: str, text: str, taken: Container[str]
) -> list[File]:
    """One file or, for long text, `<stem>-1.md` and on. `taken` has the other stems in the folder."""
    fields = {
        "trigger": trigger.name,
        **({"globs": trigger.globs} if trigger.globs else {}),
        "description": agy.shortened(" ".join(description.split()), MAX_DESCRIPTION_CHARACTERS),
    }
    # In a rule, agy replaces `@[label](path)` by that file, even in a code block. In the source it was only text.
    body = agy.trimmed(_INCLUDE.sub(r"@\\", text))
    whole = agy.generated(fields, body)
    if len(whole) <= limits.MAX_RULE_BYTES:
        return [File(f"{folder}/{stem}.md", whole)]
    parts = split_text(body, limits.MAX_RULE_BYTES - len(agy.generated(fields, "")))
    # No stem has a double hyphen.
    joint = "--" if any(f"{stem}-{number}" in taken for number in range(1, len(parts) + 1)) else "-"
    return [
        File(f"{folder}/{stem}{joint}{number}.md", agy.generated(fields, part)) for number, part in enumerate(parts, 1)
    ]


def with_links_to(files: Mapping[str, str], text: str) -> str:
    """Point links between notes at their rule files. `[[ -f x ]]` names no note, so it stays."""

    def wiki_link(found: re.Match[str]) -> str:
        file = files.get(found[1].removesuffix(".md"))
        return f"[{found[2] or found[1]}]({file})" if file else found[0]

    def file_link(found: re.Match[str]) -> str:
        file = files.get(found[1].replace("%20", " "))
        return f"]({file}{found[2] or ''})" if file else found[0]

    if "[[" not in text and ".md" not in text:
        return text
    return markdown.rewrite_prose(
        text, lambda prose: _WIKI_LINK.sub(wiki_link, _FILE_LINK.sub(file_link, prose)), holding="]"
    )
