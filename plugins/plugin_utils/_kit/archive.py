"""Builds the kit. The same code, variables and Pythons give the same bytes."""

from __future__ import annotations

import hashlib
import io
import json
import marshal
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

from ...module_utils._base.errors import MigrationError
from ...module_utils._entry.kit.boot import INDEX, PACKAGE
from ...module_utils._entry.kit.main import SCHEMA, VARIABLES
from ...module_utils._report.record import Json

_COLLECTION = Path(__file__).resolve().parents[3]
_CODE = _COLLECTION / "plugins/module_utils"
_UNIX = 3
# Marshal's format 2 has no back references, which depend on reference counts and so differ from run to run.
_COMPILER = """
import importlib.util, marshal, sys
sys.version_info >= (3, 9) or sys.exit("it is older than 3.9")
folder = "bytecode/" + importlib.util.MAGIC_NUMBER.hex() + "/"
sources = marshal.load(sys.stdin.buffer).items()
code = {folder + name: marshal.dumps(compile(text, name, "exec", dont_inherit=True), 2) for name, text in sources}
marshal.dump(code, sys.stdout.buffer, 2)
"""


class Kit(NamedTuple):
    content: bytes
    # Tells one release and policy from another, whichever Pythons it was compiled for.
    build: str


def build_kit(variables: Json, pythons: Sequence[str]) -> Kit:
    sources = {f"{PACKAGE}/{path.relative_to(_CODE)}": path.read_bytes() for path in sorted(_CODE.rglob("*.py"))}
    sources[f"{PACKAGE}/__init__.py"] = b""
    files = {
        **sources,
        "__main__.py": (_CODE / "_entry/kit/boot.py").read_bytes(),
        SCHEMA: (_COLLECTION / "schemas" / SCHEMA).read_bytes(),
        "LICENSE": (_COLLECTION / "LICENSE").read_bytes(),
    }
    build = hashlib.sha256(b"".join(files.values()) + _encoded(variables)).hexdigest()[:12]
    files[VARIABLES] = _encoded({**variables, "build": build})
    for python in pythons:
        files.update(_bytecode(python, sources))
    files[INDEX] = "\n".join(sorted(files)).encode()
    return Kit(_zipped(files), build)


def _encoded(variables: Json) -> bytes:
    return json.dumps(variables, indent=2).encode()


def _bytecode(python: str, sources: dict[str, bytes]) -> dict[str, bytes]:
    try:
        done = subprocess.run(
            [python, "-sS", "-c", _COMPILER],
            input=marshal.dumps(sources, 2),
            # The order of a set's members follows their hashes.
            env={"PYTHONHASHSEED": "0", "PATH": os.environ.get("PATH", os.defpath)},
            cwd="/",
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError) as error:
        problem = error.strerror if isinstance(error, OSError) else error.stderr.decode(errors="replace").strip()
        raise MigrationError(f"{python}, of agy_migrate_kit_pythons, cannot compile it: {problem}.") from error
    compiled: dict[str, bytes] = marshal.loads(done.stdout)
    return compiled


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """Not compressed: zlib's output differs between its builds, and a start would pay for unpacking."""
    content = io.BytesIO()
    content.write(b"#!/usr/bin/env python3\n")
    with ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            entry = ZipInfo(name)
            entry.create_system, entry.external_attr = _UNIX, 0o100644 << 16
            archive.writestr(entry, data)
    return content.getvalue()
