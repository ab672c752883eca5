"""Turns verdicts into what agy takes. It rejects an answer with one key that it does not know."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .verdicts import Verdict


def reasons(verdicts: list[Verdict], decision: str) -> str:
    return "\n".join(dict.fromkeys(v.reason for v in verdicts if v.decision == decision and v.reason))


def messages(verdicts: list[Verdict], kinds: tuple[str, ...] = ("context", "notice", "halt")) -> list[list[str]]:
    return [[kind, text] for verdict in verdicts for kind in kinds if (text := getattr(verdict, kind))]


def injection(said: list[list[str]], is_recent: bool) -> dict[str, Any] | None:
    steps = [{"systemMessage": {"systemMessage": text}} for kind, text in said if kind == "context"]
    notices = [_notice(text) for kind, text in said if kind != "context" and is_recent]
    return {"injectSteps": [*steps, *notices]} if steps or notices else None


def refusal(reason: str) -> dict[str, Any]:
    """An `errorMessage` makes `agy -p` fail, so it is for refusals only."""
    return {"injectSteps": [{"errorMessage": {"userMessage": reason}}], "terminationBehavior": "terminate"}


def halt(reason: str, is_recent: bool) -> dict[str, Any]:
    return {**refusal(reason), **({"injectSteps": [_notice(reason)]} if is_recent else {})}


def _notice(text: str) -> dict[str, Any]:
    """The user sees it, and the model does not."""
    markdown = "".join(f"\\{it}" if it in "\\`*_[<" else it for it in text)
    return {"systemMessage": {"systemMessage": "", "metadata": {"user_markdown": markdown}}}
