"""Runs the examples in the guides on a sample home, and puts their output in the pages.

A block after `<!-- example -->` is a console session: its `$` lines run, and the rest is replaced. With headings, as in
`<!-- example: Held; Next -->`, a report is cut to its first lines and those sections; `table` names the rows of
resources. A block after `<!-- file: NAME -->` is saved under that name for the page's later commands.
"""

from __future__ import annotations

import json
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.ansible import CHECKOUT, Run, copy_checkout, environment, role_variables
from tests.support.home import Home
from tests.support.sample import furnish

_BLOCK = re.compile(r"^(<!-- (example|file)(?:: (.*))? -->\n```\w+\n)((?s:.*?))^```$", re.MULTILINE)
_HIDDEN = "-e @sandbox.json"
# What differs from run to run, and what the pages show in its place.
_VARYING = {
    r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b": "PROJECT-ID",
    r"\b\d{4}-\d\d-\d\d(-[a-z0-9-]+)-[0-9a-f]{6}\b": r"DATE\1-HASH",
    r"(?<=kit=|lt \()[0-9a-f]{12}\b": "DIGEST",
}


class Sandbox:
    """A copy of the collection, and a throwaway home for each host. No command reaches another machine or home."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        self._clone = copy_checkout(self._scratch / "clone")
        for path in (CHECKOUT / "ansible.cfg", CHECKOUT / "LICENSE", *CHECKOUT.glob("*.yml")):
            shutil.copy(path, self._clone)
        self._homes: dict[str, Home] = {}
        self._shown = {str(self._clone): "/srv/antigravity"}
        self.home = self.add("localhost", "ana")

    def add(self, host: str, user: str) -> Home:
        shown = f"/home/{user}"
        home = self._homes[host] = Home(self._stack.enter_context(_folder_as_long_as(shown)))
        home.managed = self._scratch / "managed"
        furnish(home)
        self._shown[str(home.path)] = shown
        return home

    def save(self, name: str, text: str) -> None:
        (self._clone / name).parent.mkdir(exist_ok=True)
        (self._clone / name).write_text(text)

    def run(self, command: str) -> str:
        """What it prints. Of a playbook's output, only the report or the tasks' messages."""
        options = {**self.home.arguments, "home": "{{ homes[inventory_hostname] }}", "users": [], "one_pass": True}
        variables = {
            **role_variables(**options),
            "homes": {host: str(home.path) for host, home in self._homes.items()},
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
        }
        self.save("sandbox.json", json.dumps(variables))
        ansible = self._scratch / "ansible"
        done = subprocess.run(
            ["bash", "-c", f'ansible-playbook() {{ command ansible-playbook "$@" {_HIDDEN}; }}\n{command}'],
            cwd=self._clone,
            env={**environment(ansible), "HOME": str(self.home.path), "ANSIBLE_HOME": str(ansible)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        report = Run(done.returncode, done.stdout).report
        if done.returncode and not report:
            raise RuntimeError(f"`{command}` failed:\n{done.stdout}")
        plays = done.stdout.partition("\nPLAY [")[2].partition("\nPLAY RECAP")[0]
        messages = "".join(re.findall(r"^ .*\n", plays, re.MULTILINE))
        output = (report or messages or done.stdout).replace(f" {_HIDDEN}", "")
        for real, shown in self._shown.items():
            output = output.replace(real, shown)
        for pattern, shown in _VARYING.items():
            output = re.sub(pattern, shown, output)
        return output.rstrip()


@contextmanager
def _folder_as_long_as(shown: str) -> Iterator[Path]:
    """A report wraps its lines, so the real path must be as long as the one that replaces it."""
    while (folder := Path(f"/tmp/{secrets.token_hex(len(shown))}"[: len(shown)])).exists():
        continue
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def _as_it_is(_sandbox: Sandbox) -> None:
    pass


def _proposed(sandbox: Sandbox) -> None:
    sandbox.home.run()


def _migrated(sandbox: Sandbox) -> None:
    sandbox.home.run(include_repos=True, apply_permissions=True)


def _fleet(sandbox: Sandbox) -> None:
    homes = {user: sandbox.add(f"{user}-laptop", user) for user in ("ana", "ben", "eve")}
    homes["eve"].write(".claude/settings.json", '{\n  "model": opus\n}\n')


# Each page with examples, and how things stand before its first one.
PAGES: dict[str, Callable[[Sandbox], None]] = {
    "README.md": _as_it_is,
    "docs/laptop.md": _as_it_is,
    "docs/fleet.md": _fleet,
    "docs/kit.md": _migrated,
    "docs/permissions.md": _proposed,
    "docs/repository.md": _as_it_is,
    "docs/leaving.md": _migrated,
    "docs/rollback.md": _migrated,
    "docs/troubleshooting.md": _migrated,
}


def excerpt(report: str, wanted: list[str]) -> str:
    head, *parts = report.split("\n\n")
    sections = {"table" if part.startswith(" ") else part.partition("\n")[0]: part for part in parts}
    if missing := set(wanted) - sections.keys():
        raise RuntimeError(f"This report has no section {', '.join(sorted(missing))}:\n{report}")
    kept = "\n\n".join([head, *(part if name in wanted else "..." for name, part in sections.items())])
    return re.sub(r"(\n\n\.\.\.)+", "\n\n...", kept)


def page_with_output(page: str) -> str:
    def fill(block: re.Match[str]) -> str:
        opening, kind, argument, body = block.groups()
        if kind == "file":
            sandbox.save(argument, body)
            return block[0]
        lines = []
        for command in re.findall(r"^\$ (.*)", body, re.MULTILINE):
            output = sandbox.run(command)
            is_cut = argument and command.startswith("ansible-playbook")
            lines += [f"$ {command}", excerpt(output, argument.split("; ")) if is_cut else output]
        return opening + "\n".join([*filter(None, lines), "```"])

    with ExitStack() as stack:
        sandbox = Sandbox(stack)
        PAGES[page](sandbox)
        return _BLOCK.sub(fill, (CHECKOUT / page).read_text())


if __name__ == "__main__":
    for name in sys.argv[1:] or PAGES:
        (CHECKOUT / name).write_text(page_with_output(name))
