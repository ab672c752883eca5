"""An installed runtime in a throwaway home, called the way that agy calls it."""

import json
import shutil
import subprocess
import sys
import time

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime
from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.paths import Paths


class Host:
    def __init__(self, folder):
        self.home = folder / "ana's $home"
        self.project = self.home / "src" / "shop"
        self.runtime = self.home / ".gemini" / ".agy-migrate" / "runtime"
        self.scratch = self.runtime / runtime.SCRATCH
        self.config = self.runtime.parent / "dispatch.json"
        self.transcript = self.home / "transcript_full.jsonl"
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}
        (self.project / ".git").mkdir(parents=True)
        self.scratch.mkdir(parents=True)
        self.install(sys.executable)

    def install(self, python_hint):
        for name, content in runtime.files(python_hint).items():
            (self.runtime / name).parent.mkdir(parents=True, exist_ok=True)
            (self.runtime / name).write_bytes(content)
            (self.runtime / name).chmod(0o600)

    def configure(self, **config):
        self.config.write_text(json.dumps(config))

    def set_hooks(self, hooks, **shared):
        listed = [{**shared, **handler, "event": event} for event, handlers in hooks.items() for handler in handlers]
        self.configure(hooks=dict(enumerate(listed)))

    def source(self, **fields):
        claude = self.home / ".claude"
        return {"origin": f"{claude}/settings.json", "home": str(self.home), "anchor": str(claude), **fields}

    @staticmethod
    def rules(*sources):
        """Each source has lists by kind, and the fields that their entries share."""
        listed = [
            {**source, "kind": kind, "rule": text}
            for source in sources
            for kind in ("deny", "ask", "allow")
            for text in source.get(kind, ())
        ]
        return dict(enumerate(listed))

    def set_guard(self, *sources):
        self.configure(rules=self.rules(*sources))

    def payload(self, event, old_agy=False, **fields):
        common = {"conversationId": "c-1", "workspacePaths": [str(self.project)], "modelName": "gemini"}
        if not old_agy:
            common.update(hookEventName=event, cwd=str(self.project), lastUserInput="fix the tests")
        return {**common, "transcriptPath": str(self.transcript), **fields}

    def shell(self, command, stdin):
        options = {"env": self.env, "cwd": self.home / ".gemini", "capture_output": True, "timeout": 20}
        return subprocess.run(["/bin/sh", "-c", command], input=stdin.encode(), check=False, **options)

    def command(self, event):
        (entry,) = runtime.named_hook(Paths(str(self.home)), event)[1][event]
        return entry.get("hooks", [entry])[0]["command"]

    def fire(self, event, **fields):
        """The hook's answer, or None where it printed nothing."""
        result = self.shell(self.command(event), json.dumps(self.payload(event, **fields)))
        assert (result.returncode, result.stderr) == (0, b"")
        return json.loads(result.stdout) if result.stdout else None

    def call(self, name, args, event="PreToolUse", **fields):
        return self.fire(event, toolCall={"name": name, "args": args}, stepIdx=3, **fields)

    def run(self, line, **fields):
        return self.call("run_command", {"CommandLine": line}, **fields)

    def log(self):
        """What the handlers with the command `cat >> "$HOME/log"` have been given since the last look."""
        path = self.home / "log"
        lines = path.read_text().splitlines() if path.exists() else []
        if lines:
            path.unlink()
        return [json.loads(line) for line in lines]

    def worktree(self, folder):
        """Makes the project a git repository with a linked worktree in the folder."""
        git = ["git", "-C", str(self.project), "-c", "user.name=Ana", "-c", "user.email=ana@example.org"]
        for command in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", str(folder)]):
            subprocess.run([*git, *command], env=self.env, check=True, capture_output=True)
        return folder

    @staticmethod
    def working_in(folder):
        return {"cwd": str(folder), "workspacePaths": [str(folder)]}

    @staticmethod
    def eventually(probe):
        deadline = time.monotonic() + 10
        while not (result := probe()) and time.monotonic() < deadline:
            time.sleep(0.01)
        return result


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.fixture(scope="module")
def shared_host(tmp_path_factory):
    return Host(tmp_path_factory.mktemp("host"))


@pytest.fixture
def warm_host(shared_host):
    """For tables of cases that leave no files behind: the bytecode is compiled once."""
    yield shared_host
    for kind in ("pending", "notes", "transcripts"):
        shutil.rmtree(shared_host.scratch / kind, ignore_errors=True)
    for name in (shared_host.transcript.name, "seen.json", "log"):
        (shared_host.home / name).unlink(missing_ok=True)
