"""Our Codex reader against the real Codex, on a home that the real Codex wrote."""

import itertools
import json
import shlex
import subprocess

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.git import Repositories
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime import launcher
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules.permissions import parse
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.setup import Setup
from tests.support import ansible
from tests.support.claude_cli import TOOLS
from tests.support.codex_cli import ask, codex, configure, listed, prompt_input, trust_hooks
from tests.support.codex_home import CodexHome
from tests.support.home import CONFIG, MCP, SETTINGS, git, markdown
from tests.support.sample import SECRET
from tests.support.shell import rule_matches

pytestmark = pytest.mark.third_party

BARE_PYTHON = TOOLS / "python3.9"
BARE_HOST = {"ansible_connection": "local", "ansible_python_interpreter": BARE_PYTHON, "ansible_pipelining": True}
EVENTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SessionEnd", "Stop", "PreModelRequest")
HANDLERS = (
    *({}, {"timeout": 0}, {"timeout": 9}, {"async": True}, {"statusMessage": "Prüfe…"}, {"onFailure": "block"}),
    *({"additionalContextLimit": 100}, {"additionalContextLimit": 2500}, {"commandWindows": "x", "unknown": 1}),
)
RULES = """
prefix_rule(pattern=["git"])
prefix_rule(pattern=["git", ["push", "fetch"]], decision="prompt")
prefix_rule(["git", "push", "--force"], "forbidden")
prefix_rule(pattern=["rm", "*"], decision="forbidden")
prefix_rule(pattern=["say", "a b"], decision="prompt")
"""


def hooks(*commands, event="PreToolUse"):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": it} for it in commands]}]}}


def add_plugins(home, plugins):
    catalogue = [{"name": name, "source": {"source": "local", "path": f"./{name}"}} for name in plugins]
    home.write("market/.agents/plugins/marketplace.json", {"name": "market", "plugins": catalogue})
    for name, (manifest, files) in plugins.items():
        home.write(f"market/{name}/.codex-plugin/plugin.json", {"name": name, "version": "1.0.0", **manifest})
        for path, content in files.items():
            home.write(f"market/{name}/{path}", content)
    codex(home, "plugin", "marketplace", "add", home / "market")
    for name in plugins:
        codex(home, "plugin", "add", f"{name}@market")


@pytest.fixture
def home(tmp_path):
    home = CodexHome(tmp_path / "home")
    codex(home, "mcp", "add", "db", "--env", f"PASSWORD={SECRET}", "--env", "TEXT=${HOME}", "--", "db-mcp", "-v")
    codex(home, "mcp", "add", "off", "--", "off-mcp")
    codex(home, "mcp", "add", "web", "--url", "https://example.invalid/mcp", "--bearer-token-env-var", "TOKEN")
    skill = markdown(description="Helps.")
    files = {
        **dict.fromkeys(("skills/one/SKILL.md", "skills/group/two/SKILL.md", "commands/three.md"), skill),
        **dict.fromkeys(("a/b", "a-b", "é", "__pycache__/x.pyc"), "Sorted and skipped as Codex does."),
        ".mcp.json": {"mcpServers": {"kit-db": {"command": "kit-db"}, "db": {"command": "shadowed"}}},
        "hooks/hooks.json": hooks("kit-check ${PLUGIN_DATA}"),
    }
    inline = {"skills": "./skills/group", "hooks": [hooks("inline-check")], "mcpServers": {"in": {"command": "in"}}}
    add_plugins(home, {"kit": ({}, files), "inline": (inline, files), "idle": ({}, {"skills/idle/SKILL.md": skill})})
    shop = home / "shop"
    shop.mkdir()
    git(shop, "init", "-q")
    configure(home, "projects", {str(shop): {"trust_level": "trusted"}})
    configure(home, "mcp_servers.off.enabled", False)
    configure(home, "plugins", {"idle@market": {"enabled": False}})
    configure(home, "skills.config", [{"name": "off", "enabled": False}])
    # TOML 1.1, which Python's own tomllib rejects.
    home.config('[mcp_servers.newer]\ncommand = "newer"\nenv = {\n  A = "\\x41",\n}')
    home.config('[mcp_servers.db]\nargs = ["--shop"]', shop)
    for folder in ("plain", "plain/inner", "off", ".hidden", "1/2/3/4/5/six", "1/2/3/4/5/6/seven"):
        home.skill(f".codex/skills/{folder}")
    home.write(".codex/skills/undescribed/SKILL.md", markdown(name="undescribed"))
    home.link(".codex/skills/linked-file/SKILL.md", home.skill("elsewhere/linked-file"))
    home.link(".codex/skills/linked-folder", home.skill("elsewhere/linked-folder").parent)
    home.skill(".agents/skills/shared")
    home.skill(shop / ".codex/skills/local")
    for path in (".codex/AGENTS.md", ".codex/AGENTS.override.md", "shop/AGENTS.override.md", "shop/CLAUDE.md"):
        home.write(path, f"Codeword {path}.")
    home.write(".codex/rules/default.rules", RULES)
    home.write(".codex/hooks.json", hooks(f"users-check {SECRET}", "never-reviewed"))
    home.write(shop / ".codex/hooks.json", hooks("shops-check"))
    trust_hooks(home, [hook for hook in listed(home, "hooks", shop) if hook["command"] != "never-reviewed"])
    return home


def read(home):
    return Setup(options_from(home.arguments), Repositories(str(home.path)))


def test_a_local_server_gets_the_variables_that_codex_gives_it(tmp_path):
    home = CodexHome(tmp_path / "home")
    home.config(f"""
        [mcp_servers.spy]
        command = "/bin/sh"
        args = ["-c", "env > {home / "seen"}"]
        env = {{ OWN = "${{HOME}}" }}
        env_vars = ["WANTED"]
    """)
    others = ("WANTED", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK", "HTTPS_PROXY", "XDG_CONFIG_HOME")
    given = {name: "/x" for name in (*launcher._BASIC.split(), *others) if name not in ("HOME", "PATH", "TMPDIR")}
    ask(home, "mcpServerStatus/list", given)
    theirs = dict(line.split("=", 1) for line in home.text("seen").splitlines())
    (home / "seen").unlink()

    home.run(only="mcp")
    server = home.json(MCP)["mcpServers"]["spy"]
    environment = {**given, **{name: theirs[name] for name in ("HOME", "PATH", "TMPDIR")}, **server["env"]}
    subprocess.run([server["command"], *server["args"]], cwd=theirs["PWD"], env=environment, check=True)

    assert dict(line.split("=", 1) for line in home.text("seen").splitlines()) == theirs
    assert theirs.keys() & others == {"WANTED"}


def our_hooks(setup):
    files = [(hooks, "") for hooks in setup.hooks] + [(it.hooks, it.data_folder) for it in setup.plugins]
    commands = ((handler.fields["command"], data) for hooks, data in files for handler in hooks.handlers)
    return sorted(command.replace("${CLAUDE_PLUGIN_DATA}", data) for command, data in commands)


def their_hooks(home, cwd=None):
    return sorted(
        it["command"] for it in listed(home, "hooks", cwd) if it["enabled"] and it["trustStatus"] == "trusted"
    )


def ours(home):
    """What a session in the repository has. A project's server replaces the user's of its name."""
    setup = read(home)
    servers = [*setup.servers, *(server for plugin in setup.plugins for server in plugin.servers)]
    skills = {skill.name for folder in setup.skill_folders for skill in folder.skills}
    return {
        "servers": {it.name: (it.command or it.url, list(it.args), dict(it.env)) for it in servers},
        "skills": skills | {f"{plugin.name}:{skill.name}" for plugin in setup.plugins for skill in plugin.skills},
        "hooks": our_hooks(setup),
        "instructions": {instruction.text for instruction in setup.instructions},
    }


def theirs(home):
    shop = home / "shop"
    servers = json.loads(codex(home, "mcp", "list", "--json", cwd=shop))
    transports = {server["name"]: server["transport"] for server in servers if server["enabled"]}
    prompt = prompt_input(home, shop)
    texts = [path.read_text() for folder in (home / ".codex", shop) for path in folder.glob("*.md")]
    return {
        "servers": {
            name: (it.get("command") or it["url"], it.get("args", []), it.get("env") or {})
            for name, it in transports.items()
        },
        "skills": {it["name"] for it in listed(home, "skills", shop) if it["enabled"] and it["scope"] != "system"},
        "hooks": their_hooks(home, shop),
        "instructions": {text for text in texts if text in prompt},
    }


def test_we_read_what_codex_loads(home):
    before = theirs(home)
    assert ours(home) == before
    assert [len(kind) for kind in before.values()] == [5, 11, 4, 2]

    # The control: each of these changes shows in Codex's answer, and ours follows.
    configure(home, "mcp_servers.off.enabled", True)
    configure(home, "plugins", {"idle@market": {"enabled": True}})
    home.write(".codex/plugins/cache/market/kit/1.0.0/a/b", "Changed after its hooks were reviewed.")
    home.write("shop/.codex/hooks.json", hooks("shops-other-check"))
    (home / ".codex/AGENTS.override.md").unlink()
    after = theirs(home)
    assert all(after[kind] != before[kind] for kind in before)
    assert len(after["hooks"]) == 2
    assert ours(home) == after


def test_every_form_of_handler_has_codexs_hash(tmp_path):
    home = CodexHome(tmp_path / "home")
    numbers = itertools.count()
    events = {
        event: [
            {**matcher, "hooks": [{"type": "command", "command": f'é "{next(numbers)}"', **it} for it in HANDLERS]}
            for matcher in ({}, {"matcher": ""}, {"matcher": "Bash|Edit"})
        ]
        for event in EVENTS
    }
    home.write("dotfiles/hooks.json", {"hooks": events})
    home.link(".codex", "dotfiles")
    home.config('[[hooks.Stop]]\nhooks = [{ type = "command", command = "in config.toml" }]')
    assert our_hooks(read(home)) == []
    trust_hooks(home, listed(home, "hooks"))
    running = their_hooks(home)
    assert our_hooks(read(home)) == running
    # Codex refuses a few of these combinations.
    assert len(running) > 0.9 * next(numbers)


def test_a_worktree_has_its_checkouts_trust_and_hooks(tmp_path):
    home = CodexHome(tmp_path / "home")
    shop = home.repository("shop")
    git(shop, "commit", "-q", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", "-q", home / "branch")
    home.write("shop/.codex/hooks.json", hooks("main-check"))
    home.write("branch/.codex/hooks.json", hooks("branch-check"))
    trust_hooks(home, listed(home, "hooks", home / "branch"))
    setup = Setup(options_from({**home.arguments, "roots": ["branch"]}), Repositories(str(home.path)))
    assert our_hooks(setup) == their_hooks(home, home / "branch") == ["main-check"]


def test_rules_decide_as_codex_does(tmp_path):
    home = CodexHome(tmp_path / "home")
    path = home.write(".codex/rules/default.rules", RULES)
    (rules,) = read(home).rules
    decisions = set()
    for line in (
        "git log",
        "git fetch x",
        "git push --force",
        "git pushy",
        "gitk",
        "rm '*'",
        "rm x",
        "say 'a b'",
        "say a b",
    ):
        strictest_first = {"forbidden": rules.deny, "prompt": rules.ask, "allow": rules.allow}
        matching = (
            name for name, texts in strictest_first.items() for it in texts if rule_matches(parse(it).specifier, line)
        )
        decision = json.loads(codex(home, "execpolicy", "check", "--rules", path, *shlex.split(line))).get("decision")
        assert next(matching, None) == decision, line
        decisions.add(decision)
    assert decisions == {"forbidden", "prompt", "allow", None}


@pytest.fixture
def inventory(home):
    for library in ("tomli", "tomllib"):
        assert subprocess.run([BARE_PYTHON, "-c", f"import {library}"], capture_output=True, env={}).returncode == 1
    return ansible.write_inventory(home.path.parent / "hosts.yml", {"laptop": BARE_HOST})


def test_the_role_migrates_a_host_that_has_no_toml_library(home, inventory):
    def play(*arguments, **options):
        run = ansible.run_playbook(home, "-i", inventory, "-vvv", "--diff", *arguments, include_repos=True, **options)
        assert str(BARE_PYTHON) in run.output
        assert SECRET not in run.output
        return run.changed

    loaded = theirs(home)
    before = home.snapshot()
    assert play("--check")
    assert home.snapshot() == before

    assert play()
    servers = home.servers()
    assert (servers["db"]["env"], servers["newer"]["env"]) == ({"PASSWORD": SECRET, "TEXT": "${HOME}"}, {"A": "A"})
    assert home.json(SETTINGS)["permissions"]["deny"] == ["command(git push --force)"]
    assert {"kit", "inline"} < set(home.names(f"{CONFIG}/plugins"))
    migrated = home.snapshot()
    assert {path for path in before if before[path] != migrated[path]} == {"shop/.git/info/exclude"}
    assert not play()

    assert play(state="absent")
    assert home.snapshot() == before

    home.apply(include_repos=True)
    assert theirs(home) == loaded


@pytest.mark.parametrize("controller", ["ansible-oldest", "ansible-newest"])
def test_a_module_alone_borrows_the_controllers_library(tmp_path, controller):
    home = CodexHome(tmp_path / "home")
    home.config(f'mcp_servers.db = {{\n  command = "db",\n  env = {{ A = "{SECRET}" }},\n}}')
    play = {
        "hosts": "all",
        "gather_facts": False,
        "module_defaults": {"group/devfleet.antigravity.migrate": home.arguments},
        "tasks": [{"devfleet.antigravity.agy_mcp_merge": {}}],
    }
    files = [
        ansible.write_inventory(tmp_path / "hosts.yml", {"laptop": BARE_HOST}),
        home.write(tmp_path / "play.yml", [play]),
    ]
    run = ansible.run(
        ["ansible-playbook", "-vvv", "--diff", "-i", *files],
        tmp_path / "controller",
        bin_dir=TOOLS / controller / "bin",
    )
    assert SECRET not in run.output
    assert home.servers() == {"db": {"command": "db", "env": {"A": SECRET}}}
