"""Shortens the start of a module. Import it before the rest of the collection.

Ansible sends code as a zip file, and Python's importer compiles each file in one twice: first just to learn its name.
docs/measurements.md has what this saves.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
import zipimport


class _CompilesOnce(zipimport.zipimporter):
    def get_filename(self, fullname: str) -> str:
        stem = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return f"{stem}/__init__.py" if self.is_package(fullname) else f"{stem}.py"


if __spec__ and isinstance(__spec__.loader, zipimport.zipimporter):
    sys.path_hooks.insert(0, _CompilesOnce)
    for folder in (os.path.dirname(__file__), os.path.dirname(os.path.dirname(__file__))):
        sys.path_importer_cache.pop(folder, None)
    # The process is short, and nearly all that it builds is needed to the end.
    gc.disable()
    atexit.register(gc.freeze)
