"""Runs Ansible's commands as a user would, with nothing of the developer's own environment."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# The variable runs the same tests on another ansible-core.
BIN = Path(os.environ.get("TEST_ANSIBLE_BIN") or Path(sys.executable).parent)

_RECAP_LINE = re.compile(r"^(\S.*?) +: ((?:\w+=\d+ *)+)$", re.MULTILINE)


@dataclass
class Run:
    code: int
    # Standard output and standard error, as a terminal would show them.
    output: str

    @property
    def recap(self):
        """By host, the counts of the PLAY RECAP."""
        lines = _RECAP_LINE.findall(self.output.partition("PLAY RECAP")[2])
        return {host: {key: int(n) for key, n in re.findall(r"(\w+)=(\d+)", counts)} for host, counts in lines}

    @property
    def json(self):
        """The object that a command printed, after any warnings."""
        return json.loads(self.output[self.output.index("{") :])

    @property
    def changed(self):
        return sum(counts["changed"] for counts in self.recap.values())

    @property
    def report(self):
        """The report on the console."""
        found = re.search(r"^Antigravity .*?(?=^TASK |^PLAY RECAP)", self.output, re.MULTILINE | re.DOTALL)
        return found[0] if found else ""


def environment(scratch, bin_dir=BIN):
    """Ansible's own files go to `scratch`, which also stands in for the controller's home."""
    Path(scratch).mkdir(parents=True, exist_ok=True)
    return {
        "HOME": str(scratch),
        "PATH": f"{bin_dir}:/usr/local/bin:/usr/bin:/bin",
        "LC_ALL": "C.UTF-8",
        "ANSIBLE_NOCOLOR": "1",
        # Ansible would find the real home through the password database.
        "ANSIBLE_REMOTE_TMP": f"{scratch}/.ansible/tmp",
    }


def run(command, scratch, *, cwd=CHECKOUT, bin_dir=BIN, env=None, code=0):
    """Fails unless the exit code is `code`. None accepts any."""
    done = subprocess.run(
        [str(Path(bin_dir, command[0])), *map(str, command[1:])],
        cwd=cwd,
        env={**environment(scratch, bin_dir), **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert code in (None, done.returncode), f"exit code {done.returncode}\n{done.stdout}"
    return Run(done.returncode, done.stdout)


def copy_checkout(folder):
    """What a user needs of a clone, less ansible.cfg."""
    for part in ("collections", "meta", "playbooks", "plugins", "roles", "schemas"):
        shutil.copytree(CHECKOUT / part, folder / part, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "migrate.yml", folder)
    return folder


def role_variables(**options):
    return {f"agy_migrate_{name}": value for name, value in options.items()}


def run_playbook(home, *arguments, playbook="migrate.yml", cwd=CHECKOUT, bin_dir=BIN, env=None, code=0, **options):
    """Run on this machine, on a `Home`. `options` are role variables without their prefix."""
    variables = json.dumps(role_variables(**{**home.arguments, **options}), default=str)
    command = ["ansible-playbook", playbook, "-e", variables, *arguments]
    return run(command, home.path.parent / "controller", cwd=cwd, bin_dir=bin_dir, env=env, code=code)


def write_inventory(path, homes, **group_variables):
    """One host with a local connection for each `Home`. A dict in its place is that host's variables."""
    local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    hosts = {
        name: home if isinstance(home, dict) else {**local, **role_variables(**home.arguments)}
        for name, home in homes.items()
    }
    Path(path).write_text(json.dumps({"all": {"hosts": hosts, "vars": group_variables}}, default=str))
    return path
