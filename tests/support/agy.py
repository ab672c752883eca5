"""Runs hooks as agy would."""

import json
import subprocess


def call_tool(home, hooks_file, name, args, cwd=None):
    """Run the PreToolUse hooks of a hooks.json, and return their answers."""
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
