"""Runs hooks as agy would."""

import json
import subprocess

from tests.support.home import CONFIG


def fire(home, hooks_files, event, cwd=None, **fields):
    """Run an event's hooks in these hooks.json files, and return their answers."""
    cwd = str(cwd or home.path)
    payload = {"conversationId": "c", "hookEventName": event, "cwd": cwd, "workspacePaths": [cwd]}
    payload.update({"lastUserInput": "Go.", **fields})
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


def prompted(text):
    content = f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\nIt is noon.\n</ADDITIONAL_METADATA>"
    return {"source": "USER_EXPLICIT", "type": "USER_INPUT", "content": content}


def told(text, sender="system"):
    message = f"[Message] timestamp=2027-01-01T12:00:00Z sender={sender} priority=MESSAGE_PRIORITY_HIGH content={text}"
    content = f"This is a <SYSTEM_MESSAGE> and not the user's.\n\n<SYSTEM_MESSAGE>\n{message}\n</SYSTEM_MESSAGE>"
    return {"source": "SYSTEM", "type": "SYSTEM_MESSAGE", "content": content}


def answered(text="", *calls):
    step = {"source": "MODEL", "type": "PLANNER_RESPONSE", "model": "gemini", "content": text}
    tokens = {"input_tokens": 100, "cache_read_tokens": 900, "output_tokens": 5}
    return {**step, **tokens, "tool_calls": [{"name": name, "args": args} for name, args in calls]}


def resulted(text, **fields):
    times = "Created At: 2027-01-01T12:00:00Z\nCompleted At: 2027-01-01T12:00:01Z\n"
    return {"source": "MODEL", "type": "GENERIC", "content": times + text, **fields}


def exited(status, output):
    return resulted(f"\nThe command exited with code {status}.\nOutput:\n{output}\n\n")


def write_steps(path, *steps):
    """Adds steps to one of agy's transcripts, in the form that third parties report."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+", encoding="utf-8") as file:
        file.seek(0)
        for index, step in enumerate(steps, sum(1 for _line in file)):
            row = {"step_index": index, "status": "DONE", "created_at": "2027-01-01T12:00:00Z", **step}
            print(json.dumps(row, separators=(",", ":")), file=file)
    return str(path)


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
