"""Shows the life of a migration on a made-up home, in a temporary folder."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from tests.support.ansible import run_playbook
from tests.support.home import Home
from tests.support.sample import furnish

STEPS = (
    ("Dry run", ["--check"]),
    ("Apply", []),
    ("Second run", []),
    ("Rollback", ["-e", "agy_migrate_state=absent"]),
)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home"))
        furnish(home)
        original = previous = home.snapshot()
        for title, arguments in STEPS:
            print(f"\n=== {title}: ansible-playbook migrate.yml {' '.join(arguments)}\n", flush=True)
            print(run_playbook(home, *arguments).report.rstrip())
            current = home.snapshot()
            differing = sum(previous.get(path) != current.get(path) for path in {*previous, *current})
            print(f"\n[{differing} paths in the home changed]")
            previous = current
    print("\nThe home is as it was, byte for byte." if previous == original else "\nThe home is NOT as it was.")
    return previous != original


if __name__ == "__main__":
    sys.exit(main())
