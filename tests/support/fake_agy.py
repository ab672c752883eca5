"""A stand-in for agy, written from public reports on 1.1 to 1.5. It shares no code with the collection.

It finds and parses rules, skills, agents, hooks and servers itself, runs hooks, and writes agy's log lines. Its
"model" repeats what was loaded into its context. Passing against it shows how we call agy, not what agy does.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

MODES = {
    "logged_out": "print mode waits for a browser",
    "login_refused": "print mode exits 0 with a message on stderr",
    "api_key": "it answers, with no OAuth line in the log",
    "ignores_git_excluded": "a file that git ignores does not load",
    "starts_no_servers": "print mode starts no server",
    "loads_nothing": "no customization loads, and every command still exits 0",
    "reads_files": "the model searches the workspace, unless a hook refuses",
    "ignores_enabled": "a hook that is switched off runs",
    "rejects_hooks": "no hooks.json parses",
    "silent_agents": "`agents` prints nothing, as some versions do into a pipe",
    "main_agents_only": "`agents` leaves out those with mainAgent: false",
    "plain_models": "`models` prints names without ids, as old versions do",
    "offline": "`models` fails",
    "answers_on_stderr": "the answer goes to stderr",
    "no_answer": "it exits 0 and prints nothing",
    "crashes": "everything but --version exits 3",
    "hangs": "everything but --version waits, with a child process",
    "leaves_a_child": "a process that it started outlives it",
}
MODELS = {"gemini-3.8-flash-low": "Gemini 3.8 Flash (Low)", "gemini-3.1-pro-high": "Gemini 3.1 Pro (High)"}
ACCOUNT = "someone@example.invalid"
CONVERSATION = "7c1f0d52-0000-4000-8000-000000000001"

_VALUE_FLAGS = (
    "-p",
    "--model",
    "--project",
    "--conversation",
    "--add-dir",
    "--log-file",
    "--print-timeout",
    "--output-format",
)


class FakeAgy:
    """Installs the program at `path`. Its record of calls goes to `scratch`, outside any home."""

    def __init__(self, path, scratch, *modes, version="1.5.18"):
        assert set(modes) <= set(MODES)
        self.path, self._record = Path(path), Path(scratch, "agy-calls.jsonl")
        settings = json.dumps({"modes": modes, "version": version, "record": str(self._record)})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-S", "-I", __file__, settings])} "$@"\n')
        self.path.chmod(0o755)

    @property
    def calls(self):
        return [json.loads(line) for line in self._record.read_text().splitlines()] if self._record.exists() else []


def _parse(arguments):
    flags, words = {}, []
    while arguments:
        word = arguments.pop(0)
        flag, assigns, value = word.partition("=")
        if flag in _VALUE_FLAGS:
            if not assigns and (not arguments or arguments[0].startswith("-")):
                sys.exit(f"flag needs an argument: {flag}")
            flags.setdefault(flag, []).append(value if assigns else arguments.pop(0))
        elif word in ("--continue", "--version"):
            flags[word] = [True]
        elif word.startswith("-"):
            sys.exit(f"flag provided but not defined: {word}")
        else:
            words.append(word)
    return flags, words


def _markdown(path):
    found = re.match(r"---\n(.*?)\n---\n(.*)", path.read_text(), re.DOTALL)
    fields = re.findall(r"^([\w-]+): *(.*)$", found[1], re.MULTILINE) if found else []
    return {key: value.strip('"') for key, value in fields}, found[2] if found else ""


class Session:
    def __init__(self, modes, flags):
        self.modes, self.flags = modes, flags
        self.config = Path.home() / ".gemini/config"
        self.workspaces = [Path(folder) for folder in flags.get("--add-dir", ())]
        roots = [self.config, *(folder / ".agents" for folder in self.workspaces)]
        roots += [manifest.parent for root in roots for manifest in root.glob("plugins/*/plugin.json")]
        self.roots = [] if "loads_nothing" in modes else roots
        self.log("You are not logged into Antigravity.")
        self.rewrite_settings()
        self.hooks = self.load_hooks()

    def flag(self, name):
        return self.flags.get(name, [None])[-1]

    def log(self, text):
        path = Path(self.flag("--log-file") or Path.home() / ".gemini/antigravity-cli/log/cli.log")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as stream:
            stream.write(f"I0102 fake.go:1] {text}\n")

    def rewrite_settings(self):
        path = Path.home() / ".gemini/antigravity-cli/settings.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(json.loads(path.read_text()) if path.exists() else {}, indent=4))

    def files(self, *patterns):
        found = [path for root in self.roots for pattern in patterns for path in sorted(root.glob(pattern))]
        return [path for path in found if not self.is_hidden(path)]

    def load_hooks(self):
        hooks, loaded = [], 0
        for path in self.files("hooks.json"):
            text = "" if "rejects_hooks" in self.modes else path.read_text()
            try:
                hooks += [(path.parent, dict(hook)) for hook in json.loads(text).values()]
                loaded += 1
            except (ValueError, TypeError):
                self.log(f"failed to parse hooks.json: {path}")
        self.log(f"loaded {len(hooks)} named hooks from {loaded} hooks.json file(s)")
        return [it for it in hooks if it[1].get("enabled", True) or "ignores_enabled" in self.modes]

    def fire(self, event):
        """What each handler printed."""
        payload = json.dumps({"conversationId": CONVERSATION, "hookEventName": event}).encode()
        return [
            subprocess.run(["sh", "-c", handler["command"]], cwd=folder, input=payload, capture_output=True).stdout
            for folder, hook in self.hooks
            for member in hook.get(event, ())
            for handler in member.get("hooks", [member])
        ]

    def is_hidden(self, path):
        command = ["git", "-C", path.parent, "check-ignore", "-q", path]
        return "ignores_git_excluded" in self.modes and subprocess.run(command, capture_output=True).returncode == 0

    def rules(self):
        documents = [_markdown(path) for path in self.files("rules/*.md")]
        plain = [path for folder in self.workspaces if self.roots for path in folder.glob("AGENTS.md")]
        texts = [path.read_text() for path in plain if not self.is_hidden(path)]
        return [*texts, *(body for fields, body in documents if fields.get("trigger") == "always_on")]

    def start_servers(self):
        """Only a workspace's. Each has to answer the greeting."""
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}
        for path in self.files("mcp_config.json") if "starts_no_servers" not in self.modes else ():
            for server in (
                json.loads(path.read_text())["mcpServers"].values() if self.config not in path.parents else ()
            ):
                command = [server["command"], *server["args"]]
                done = subprocess.run(command, input=json.dumps(hello), capture_output=True, text=True)
                assert json.loads(done.stdout)["result"]["protocolVersion"] == "2025-06-18"

    def skills(self):
        documents = map(_markdown, self.files("skills/*/SKILL.md"))
        return {fields["name"]: body for fields, body in documents if {"name", "description"} <= set(fields)}

    def agents(self):
        return [
            fields
            for fields, _ in map(_markdown, self.files("agents/*.md", "agents/*/agent.md"))
            if {"name", "description"} <= set(fields)
            and fields.get("model", "inherit") in ("inherit", "flash_lite", "flash", "pro")
            and fields.get("tools", "")[:1] in ("", "[")
        ]

    def list_agents(self):
        names = [
            it["name"] for it in self.agents() if it.get("mainAgent") != "false" or "main_agents_only" not in self.modes
        ]
        if "silent_agents" not in self.modes:
            print("Available agents:", *(f"  {name}" for name in names), sep="\n")

    def list_models(self):
        if "offline" in self.modes:
            sys.exit("Error: could not fetch models")
        print("Fetching available models...")
        for slug, name in MODELS.items():
            print(name if "plain_models" in self.modes else f"{slug}\t{name}")

    def list_servers(self):
        path = self.config / "mcp_config.json"
        text = re.sub(r"(?m)^\s*//.*", "", path.read_text()) if path.exists() and self.roots else ""
        servers = json.loads(text or "{}").get("mcpServers")
        print("NAME  TYPE  STATUS  COMMAND/URL" if servers else "No MCP servers configured.")
        for name, server in (servers or {}).items():
            target = server.get("serverUrl") or " ".join([server.get("command", ""), *map(str, server.get("args", ()))])
            print(f"{name}  {'http' if 'serverUrl' in server else 'stdio'}  enabled  {target}")

    def validate(self, folder):
        manifest = json.loads(Path(folder, "plugin.json").read_text())
        if isinstance(manifest.get("skills"), str):
            sys.exit(f"error: {json.dumps(manifest)}")

    def sign_in(self):
        if "logged_out" in self.modes:
            print("Authentication required. Please visit https://accounts.example.invalid/auth", flush=True)
            time.sleep(60)
        if "login_refused" in self.modes:
            print("Authentication required.", file=sys.stderr)
            sys.exit(0)
        if "api_key" not in self.modes:
            self.log(f"OAuth: authenticated successfully as {ACCOUNT}")

    def answer(self, prompt):
        self.sign_in()
        if self.flag("--conversation") not in (None, CONVERSATION):
            print(f'warning: conversation "{self.flag("--conversation")}" not found', file=sys.stderr)
        self.start_servers()
        self.fire("PreInvocation")
        wanted = self.flag("--model")
        model = next(
            (slug for slug, name in MODELS.items() if wanted in (slug, name, name.partition(" (")[0])),
            next(iter(MODELS)),
        )
        context = [self.skills().get(prompt[1:], prompt), *self.rules(), *(it["name"] for it in self.agents())]
        if "reads_files" in self.modes and not any(b'"deny"' in said for said in self.fire("PreToolUse")):
            context += [path.read_text() for folder in self.workspaces for path in folder.rglob("*.md")]
        stream = sys.stderr if "answers_on_stderr" in self.modes else sys.stdout
        text = "\n".join([f"[{model}]", *context])
        if self.flag("--output-format") == "json" and stream is sys.stdout:
            text = json.dumps({"conversation_id": CONVERSATION, "status": "SUCCESS", "response": text})
        if "no_answer" not in self.modes:
            print(text, file=stream)


def main(settings, *arguments):
    settings = json.loads(settings)
    modes = settings["modes"]
    flags, words = _parse(list(arguments))
    has_child = {"hangs", "leaves_a_child"} & set(modes) and "--version" not in flags
    call = {
        "arguments": arguments,
        "cwd": os.getcwd(),
        "environment": dict(os.environ),
        "stdin_is_closed": os.path.samestat(os.fstat(0), os.stat(os.devnull)),
        "child": subprocess.Popen(["sleep", "60"]).pid if has_child else None,
    }
    with open(settings["record"], "a") as record:
        print(json.dumps(call), file=record)
    if "--version" in flags:
        print(settings["version"])
        return
    session = Session(modes, flags)
    if "crashes" in modes:
        sys.exit(3)
    if "hangs" in modes:
        session.sign_in()
        time.sleep(60)
    if words[:2] == ["plugin", "validate"]:
        session.validate(words[2])
    elif words:
        {"agents": session.list_agents, "models": session.list_models, "mcp list": session.list_servers}[
            " ".join(words)
        ]()
    else:
        session.answer(session.flag("-p"))


if __name__ == "__main__":
    main(*sys.argv[1:])
