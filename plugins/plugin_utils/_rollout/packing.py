"""Ansible walks each registered value several times, and findings are many. As one string they cost it nothing."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any

from ansible.utils.display import Display

from ...module_utils._report.record import Json

_PACKED = "packed"


def packed(result: Mapping[str, Any], *keys: str) -> Json:
    """With -v someone reads the result, so it stays as it is."""
    if Display().verbosity:
        return dict(result)
    bulk = json.dumps({key: result[key] for key in keys if key in result}).encode()
    rest = {key: value for key, value in result.items() if key not in keys}
    return {**rest, _PACKED: base64.b64encode(zlib.compress(bulk, 1)).decode()}


def unpacked(result: Mapping[str, Any]) -> Json:
    bulk = json.loads(zlib.decompress(base64.b64decode(result[_PACKED]))) if _PACKED in result else {}
    return {**{key: value for key, value in result.items() if key != _PACKED}, **bulk}
