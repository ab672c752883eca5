"""Shell command lines, as Claude Code's Bash rules see them."""

from __future__ import annotations

WRAPPERS = frozenset({"timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "noglob", "xargs"})
