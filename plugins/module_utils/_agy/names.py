"""Names that agy accepts for skills, agents, plugins and rules."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

from .._runtime.rules.tools import RESERVED_AGENTS
from .limits import MAX_NAME_LENGTH

MEMORY_PLUGIN = "claude-code-memory"
# In a project whose mcp_config.json git tracks, it holds the servers that the team's file lacks.
PERSONAL_PLUGIN = "personal"


def fingerprint(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'surrogatepass')):08x}"[:6]


def slug(name: str, fallback: str = "item") -> str:
    """Kebab case. A name in another script has no letters left, so it is told apart by a fingerprint."""
    name = unicodedata.normalize("NFKD", name)
    plain = re.sub("[^a-z0-9]+", "-", re.sub("[\u0300-\u036f]", "", name).lower()).strip("-")
    return plain[:MAX_NAME_LENGTH].rstrip("-") or f"{fallback}-{fingerprint(name)}"


def unreserved(agent: str) -> str:
    return f"{agent}-agent" if slug(agent) in RESERVED_AGENTS else agent


def distinct_slugs(names: Sequence[str], fallback: str, taken: Iterable[str] = ()) -> list[str]:
    """One slug for each name, no two alike. A name that is already a slug keeps it; the rest go by order."""
    used = set(taken)
    tries: Counter[str] = Counter()
    slugs = [slug(name, fallback) for name in names]
    for index in sorted(range(len(names)), key=lambda index: slugs[index] != names[index]):
        base = slugs[index][: MAX_NAME_LENGTH - 7].rstrip("-")
        seed = names[index] + slugs[index]
        while slugs[index] in used:
            slugs[index] = f"{base}-{fingerprint(seed + str(tries[seed] or ''))}"
            tries[seed] += 1
        used.add(slugs[index])
    return slugs
