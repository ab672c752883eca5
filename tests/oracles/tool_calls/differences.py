"""Every way in which a migrated home may decide otherwise than Claude Code."""

from typing import NamedTuple


class Difference(NamedTuple):
    # looser or stricter.
    direction: str
    # A regular expression, searched for in the command line or in the call as JSON.
    call: str
    reason: str


ACCEPTED = [
    # Harmless commands that Claude Code refuses by mistake.
    Difference("looser", r"^cp uv\.lock uv\.bak$", "It takes the source of a copy for a file that is edited."),
    Difference(
        "looser", r"^find \. -path \./secrets -prune$", "It takes a folder that is skipped for one that is read."
    ),
    Difference(
        "looser", r"^grep -r x --exclude-dir secrets \.$", "It takes a folder that is skipped for one that is read."
    ),
    # What the rule plainly means.
    Difference("stricter", r"^(less|xxd|sudo cat) \.env$", "These read the denied file as cat does."),
    Difference("stricter", r"^cd src && curl .* \| sh$", "It is the denied pipeline, after another command."),
    Difference(
        "stricter",
        r"by-(write|grep)\.md",
        "Write(path) and Grep(path) match nothing there, to their authors' surprise.",
    ),
]
