"""The kit's `__main__.py`: it imports the rest from the archive. Any Python 3 can read it, to say that it is too old.

Python's own importer would compile each file twice at every start. This one takes the bytecode that the archive has
for this Python, or else compiles once.
"""

import atexit
import gc
import marshal
import sys
from importlib.machinery import ModuleSpec

PACKAGE = "agy_kit"
INDEX = "index"


class Archive:
    def __init__(self, path: str, read: "Callable[[str], bytes]") -> None:
        self.path = path
        self._read = read
        self._names = set(read(INDEX).decode().splitlines())
        # The first import has loaded it, and asking importlib.util would load much more.
        self._bytecode = "bytecode/" + sys.modules["_frozen_importlib_external"].MAGIC_NUMBER.hex() + "/"

    def read(self, name: str) -> bytes:
        return self._read(name)

    def keep_in_memory(self) -> None:
        """For a process that gives up the right to open the file."""
        self._read = {name: self._read(name) for name in self._names}.__getitem__

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        stem = name.replace(".", "/")
        for file in (stem + ".py", stem + "/__init__.py") if name.partition(".")[0] == PACKAGE else ():
            if file in self._names:
                loader: Any = self
                spec = ModuleSpec(name, loader, origin=self.path + "/" + file, is_package=file != stem + ".py")
                spec.has_location = True
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "Any") -> None:
        name = module.__file__[len(self.path) + 1 :]
        if self._bytecode + name in self._names:
            code = marshal.loads(self._read(self._bytecode + name))
        else:
            code = compile(self._read(name), name, "exec", dont_inherit=True)
        exec(code, vars(module))

    def get_data(self, path: str) -> bytes:
        return self._read(path[len(self.path) + 1 :])


TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.stderr.write("The kit needs Python 3.9 or newer, and this is " + sys.version.split()[0] + ".\n")
        sys.exit(2)
    # The process is short, and nearly all that it builds is needed to the end.
    gc.disable()
    atexit.register(gc.freeze)
    zipped: "Any" = __spec__.loader
    # Nothing else is in the archive, so the standard library need not be looked for there.
    del sys.path[0]
    archive = Archive(zipped.archive, zipped.get_data)
    sys.meta_path.insert(0, archive)
    sys.exit(__import__(PACKAGE + "._entry.kit.main", fromlist=["main"]).main(archive))
