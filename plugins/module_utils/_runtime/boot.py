"""What the starter runs: `boot.py <LC_CTYPE> <adapter|guard|launcher> [argument ...]`.

This is the one file that Python compiles on every start, so it stays small.
"""

from __future__ import annotations

import os
import sys


def main(locale: str, program: str, *arguments: str) -> None:
    if sys.version_info < (3, 9):  # noqa: UP036 - the remembered path may lead to another Python by now
        sys.exit(1)
    # Python sets LC_CTYPE for itself in the C locale; the programs that we start get the user's value.
    os.environ.pop("LC_CTYPE", None)
    if locale:
        os.environ["LC_CTYPE"] = locale

    folder = os.path.dirname(__file__)
    package = sys.modules["agy_runtime"] = type(sys)("agy_runtime")
    package.__path__ = [folder]
    scratch = f"{os.path.dirname(folder)}/scratch"
    name = program if program == "launcher" else f"hooks.{program}"
    usual_cache, sys.pycache_prefix = sys.pycache_prefix, f"{scratch}/bytecode"
    sys.dont_write_bytecode = not os.path.isdir(scratch)
    try:
        module = __import__(f"agy_runtime.{name}", fromlist=["main"])
        # The standard library has a cache of its own.
        sys.pycache_prefix, sys.dont_write_bytecode = usual_cache, True
        module.main(*arguments)
        sys.stdout.flush()
    except Exception as error:  # agy reads a failed hook as a denial, and our fault must not lock the user out.
        print(f"agy-migrate: the {program} failed: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
    # Skips the interpreter's clean-up, which agy would have to wait for.
    os._exit(1 if program == "launcher" else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
