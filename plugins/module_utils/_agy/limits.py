"""agy's limits on names, files and rules."""

from __future__ import annotations

MAX_DESCRIPTION_CHARACTERS = 1024
MAX_SKILL_BODY_BYTES = 24_000
# agy cuts a rule or an AGENTS.md off here.
MAX_LOADED_RULE_BYTES = 24_000
# What older versions take, and so what we write.
MAX_RULE_BYTES = 12_000
# For the text of all always-on rules together, AGENTS.md included. Past it, the largest shrink to their paths.
RULE_BUDGET_BYTES = 60_000
# Google's runtime sends a glob rule again with every matching file that the model reads.
BY_GLOB_BYTES_PER_PROJECT = 12_000

MAX_NAME_LENGTH = 64

# As Google's runtime counts, whatever the script.
BYTES_PER_TOKEN = 3

# A server has one time limit for starting and for calls. Without one, agy waits this long for it to start.
CONNECT_SECONDS = 300
