import json
import subprocess

import pytest
import yaml


@pytest.fixture
def front():
    """A generated file's frontmatter as a real YAML parser reads it, with the text under `body`."""

    def read(path):
        _, header, body = path.read_text().split("---\n", 2)
        return {**yaml.safe_load(header), "body": body}

    return read


@pytest.fixture
def call_tool(home):
    """Run the PreToolUse hooks of a hooks.json as agy would, and return their answers."""

    def call(hooks_file, name, args, cwd=None):
        cwd = str(cwd or home.path)
        payload = {"conversationId": "c", "cwd": cwd, "workspacePaths": [cwd], "toolCall": {"name": name, "args": args}}
        groups = [group for hook in home.json(hooks_file).values() for group in hook.get("PreToolUse", ())]
        answers = []
        for handler in (handler for group in groups for handler in group["hooks"]):
            done = subprocess.run(
                ["/bin/sh", "-c", handler["command"]],
                input=json.dumps(payload).encode(),
                env={"HOME": str(home.path), "PATH": "/usr/bin:/bin"},
                cwd=(home / hooks_file).parent,
                capture_output=True,
                check=True,
            )
            answers += [json.loads(done.stdout)] if done.stdout else []
        return answers

    return call
