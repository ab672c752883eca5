"""What the starter runs: `boot.py <LC_CTYPE> <dispatch|launcher|relay|status|adapter|guard> [argument ...]`.

This is the one file that Python compiles on every start, so it stays small.
"""

from __future__ import annotations

import _frozen_importlib_external as machinery  # importlib.machinery, without the slow import of its package.
import os
import sys

# The exit status of a hook that did its job. Not 0, which is also what an empty script gives.
ANSWERED = 77

_FOLDER = os.path.dirname(__file__)


class _Loader(machinery.SourceFileLoader):
    """Keeps our bytecode in the scratch folder. The standard library has a cache of its own."""

    def get_code(self, name: str):  # type: ignore[no-untyped-def]
        scratch = f"{os.path.dirname(_FOLDER)}/scratch"
        sys.pycache_prefix, sys.dont_write_bytecode = f"{scratch}/bytecode", not os.path.isdir(scratch)
        try:
            return super().get_code(name)
        finally:
            sys.pycache_prefix, sys.dont_write_bytecode = None, True


def main(locale: str, program: str, *arguments: str) -> None:
    if sys.version_info < (3, 9):  # noqa: UP036 - the remembered path may lead to another Python by now
        sys.exit(1)
    # Python sets LC_CTYPE for itself in the C locale; the programs that we start get the user's value.
    os.environ.pop("LC_CTYPE", None)
    if locale:
        os.environ["LC_CTYPE"] = locale

    package = sys.modules["agy_runtime"] = type(sys)("agy_runtime")
    package.__path__ = [_FOLDER]
    for folder in (_FOLDER, f"{_FOLDER}/hooks", f"{_FOLDER}/rules"):
        sys.path_importer_cache[folder] = machinery.FileFinder(folder, (_Loader, [".py"]))
    name = {"dispatch": "hooks.dispatch", "adapter": "hooks.legacy", "guard": "hooks.legacy"}.get(program, program)
    status = 1
    try:
        module = __import__(f"agy_runtime.{name}", fromlist=["main"])
        getattr(module, program if name == "hooks.legacy" else "main")(*arguments)
        sys.stdout.flush()
        status = {"launcher": 1, "relay": 0}.get(program, ANSWERED)
    except Exception as error:  # The command in hooks.json then tells agy to ask.
        print(f"agy-migrate: the {program} failed: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
    # Skips the interpreter's clean-up, which agy would have to wait for.
    os._exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
