"""A Markdown record of prompts and answers."""

from __future__ import annotations

import os
import re
import time

from .._base.files import encode_text
from .headless import Request


def append(path: str, request: Request, answer: str, problem: str = "") -> None:
    """A new file is private, since a prompt or an answer can hold anything."""
    sections = {"Model": request.model, "Prompt": request.prompt, "Answer": answer, "Failure": problem}
    heading = time.strftime("## %Y-%m-%d %H:%M:%S UTC\n\n", time.gmtime())
    entry = heading + "".join(f"### {title}\n\n{_fenced(text)}\n\n" for title, text in sections.items() if text)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    # Without O_NONBLOCK, a FIFO at this path would hold the task for ever.
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK, 0o600), "wb") as stream:
        stream.write(encode_text(entry))


def _fenced(text: str) -> str:
    """In a fence that the text cannot close, it stays text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
