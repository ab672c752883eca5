"""The controller's TOML library, packed for a host. module_utils/_sources/codex/toml.py unpacks it."""

from __future__ import annotations

import base64
import json
import zlib
from importlib.util import find_spec
from pathlib import Path


def packed_toml_library() -> str | None:
    """tomli comes first, since it reads TOML 1.1 as Codex does. Its compiled wheels have the sources too."""
    for spec in filter(None, map(find_spec, ("tomli", "tomllib"))):
        files = (file for folder in spec.submodule_search_locations or () for file in Path(folder).glob("*.py"))
        sources = {file.stem: file.read_text(encoding="utf-8") for file in sorted(files)}
        if "__init__" in sources:
            return base64.b64encode(zlib.compress(json.dumps(sources).encode())).decode()
    return None
