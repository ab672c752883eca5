"""Runs hooks as agy would."""

import json
import subprocess

from tests.support.home import CONFIG


def fire(home, hooks_files, event, cwd=None, **fields):
    """Run an event's hooks in these hooks.json files, and return their answers."""
    cwd = str(cwd or home.path)
    payload = {"conversationId": "c", "hookEventName": event, "cwd": cwd, "workspacePaths": [cwd], **fields}
    answers = []
    for hooks_file in hooks_files:
        hooks = [hook for hook in home.json(hooks_file).values() if hook.get("enabled") is not False]
        members = [member for hook in hooks for member in hook.get(event, ())]
        for handler in (handler for member in members for handler in member.get("hooks", [member])):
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


def call_tool(home, hooks_file, name, args, cwd=None):
    """Run the PreToolUse hooks of a hooks.json, and return their answers."""
    return fire(home, [hooks_file], "PreToolUse", cwd, toolCall={"name": name, "args": args})


def decision(home, call, cwd=None):
    """deny, force_ask, auto_approve or None, from the global hooks. The call is a command line, or (name, args)."""
    name, args = ("run_command", {"CommandLine": call}) if isinstance(call, str) else call
    answers = (
        call_tool(home, f"{CONFIG}/hooks.json", name, args, cwd) if (home / CONFIG / "hooks.json").exists() else []
    )
    assert len(answers) <= 1
    return answers[0]["decision"] if answers else None
