"""An installed runtime in a throwaway home, called the way that agy calls it."""

import json
import re
import subprocess
import sys
import time

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime


class Host:
    def __init__(self, folder):
        self.home = folder / "ana's $home"
        self.project = self.home / "src" / "shop"
        self.runtime = self.home / ".gemini" / ".agy-migrate" / "runtime"
        self.scratch = self.runtime / runtime.SCRATCH
        self.config = self.runtime.parent / "config `1`.json"
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}
        self.hook = {}
        self.project.mkdir(parents=True)
        self.scratch.mkdir(parents=True)
        self.install(sys.executable)

    def install(self, python_hint):
        for name, content in runtime.files(python_hint).items():
            (self.runtime / name).parent.mkdir(parents=True, exist_ok=True)
            (self.runtime / name).write_bytes(content)
            (self.runtime / name).chmod(0o600)

    def set_hooks(self, hooks, **config):
        self.config.write_text(json.dumps({"env": {}, "project": None, "servers": {}, "hooks": hooks, **config}))
        self.hook = runtime.agy_hook(self.runtime, self.config, hooks)

    def source(self, **fields):
        claude = self.home / ".claude"
        return {"origin": f"{claude}/settings.json", "home": str(self.home), "anchor": str(claude), **fields}

    def set_guard(self, *sources):
        self.config.write_text(json.dumps({"sources": dict(enumerate(sources))}))
        self.hook = runtime.guard_hook(self.runtime, self.config)

    def payload(self, event, old_agy=False, **fields):
        common = {"conversationId": "c-1", "workspacePaths": [str(self.project)], "modelName": "gemini"}
        if not old_agy:
            common.update(hookEventName=event, cwd=str(self.project), lastUserInput="fix the tests")
        return {**common, "transcriptPath": str(self.home / "transcript.jsonl"), **fields}

    def shell(self, command, stdin):
        options = {"env": self.env, "cwd": self.home / ".gemini", "capture_output": True, "timeout": 20}
        return subprocess.run(["/bin/sh", "-c", command], input=stdin.encode(), check=False, **options)

    def fire(self, event, **fields):
        """The hook's answer, or None where it printed nothing or agy would not have run it."""
        (entry,) = self.hook[event]
        if "matcher" in entry:
            if entry["matcher"] != "*" and not re.fullmatch(entry["matcher"], fields["toolCall"]["name"]):
                return None
            (entry,) = entry["hooks"]
        result = self.shell(entry["command"], json.dumps(self.payload(event, **fields)))
        assert (result.returncode, result.stderr) == (0, b"")
        return json.loads(result.stdout) if result.stdout else None

    def call(self, name, args, event="PreToolUse", **fields):
        return self.fire(event, toolCall={"name": name, "args": args}, stepIdx=3, **fields)

    def run(self, line, **fields):
        return self.call("run_command", {"CommandLine": line}, **fields)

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
    for message in shared_host.scratch.glob("pending/*"):
        message.unlink()
