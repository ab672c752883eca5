"""The Markdown files that agy loads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._base.files import encode_text
from .._formats import frontmatter
from .._model.artifacts import MARKER


def generated(fields: Mapping[str, Any], body: str) -> bytes:
    return encode_text(frontmatter.render(fields, f"{MARKER}\n\n{body}"))


def trimmed(body: str) -> str:
    return body.lstrip("\n").rstrip() + "\n"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
