"""Our reader finds what Claude Code itself lists for a session."""

import shutil
from pathlib import Path

import pytest

from tests.oracles.reader_listing import our_listing
from tests.support.claude_cli import claude, listing, publish, session, write_marketplace
from tests.support.home import git, markdown
from tests.support.reading import read

pytestmark = pytest.mark.third_party

MANIFEST = ".claude-plugin/plugin.json"
REGISTRY = ".claude/plugins/installed_plugins.json"


def described(**fields):
    return markdown(**{"description": "Does it", **fields})


def server(name):
    return {"command": "true", "args": [name]}


def write_all(home, folder, files):
    for relative, content in files.items():
        home.write(f"{folder}/{relative}", content)


def agreed(home, cwd, ours=None, **variables):
    """Claude Code's listing, once ours is seen to equal it. We read first, since it rewrites its files."""
    ours = ours or our_listing(home, cwd)
    theirs = listing(home, cwd, **variables)
    # It names a memory folder whether or not there is one.
    theirs = theirs._replace(memory={folder for folder in theirs.memory if any(folder.glob("*.md"))})
    assert ours._asdict() == theirs._asdict()
    return theirs


@pytest.fixture
def app(home):
    return home.project("src/app")


def test_the_comparison_notices_a_difference_in_every_list(home, app):
    empty = our_listing(home, app)
    write_all(home, ".claude", {"commands/a.md": described(), "agents/a.md": described(name="a"), "CLAUDE.md": "A."})
    home.write(f".claude/skills/kit/{MANIFEST}", {"name": "kit"})
    home.state(mcpServers={"a": server("a")})
    home.note(app, "MEMORY", "A.")
    assert all(agreed(home, app))
    assert not any(empty)
    with pytest.raises(AssertionError):
        agreed(home, app, ours=empty)


def test_skills(home, app):
    skills = {
        **dict.fromkeys(("plain", ".dotted", "off", "by-hand", "in-both", "synced", "group/too-deep"), described()),
        "renamed": described(name="Other Name"),
        "switch-goes-by-folder": described(name="off"),
        "bare": "Only text.\n",
        "empty": "",
        "manual": described(disable_model_invocation="yes"),
        "hidden": described(user_invocable="false"),
        "broken": described(description='"A" then b', disable_model_invocation="true"),
        "loose": described(argument_hint="[a] [b]", disable_model_invocation="true"),
    }
    write_all(home, ".claude/skills", {f"{name}/SKILL.md": text for name, text in skills.items()})
    write_all(home, ".claude/skills", {"loose-file.md": described(), "no-skill/notes.md": described()})
    for name in ("linked", "linked-again"):
        home.link(f".claude/skills/{name}", home.write("dotfiles/skill/SKILL.md", described()).parent)
    write_all(home, app / ".claude/skills", {"in-both/SKILL.md": described(name="loses"), "own/SKILL.md": described()})
    home.write(app / ".agents/skills/not-claudes/SKILL.md", described())
    home.settings(skillOverrides={"off": "off", "by-hand": "user-invocable-only"})
    assert len(agreed(home, app).for_the_user) == 13


def test_commands(home, app):
    names = ("top", "git/pr/open", "README", ".hidden", "git/off", "beaten", "display-name", "in-both")
    in_a_folder = ("folder/SKILL", "folder/supporting", "folder/deeper/own")
    write_all(home, ".claude/commands", {f"{name}.md": described() for name in names + in_a_folder})
    write_all(home, ".claude/commands", {"named.md": described(name="ignored"), "notes.txt": "Text.", "empty.md": ""})
    write_all(home, ".claude/skills", {"beaten/SKILL.md": described(), "a/SKILL.md": described(name="display-name")})
    manual = described(disable_model_invocation="true")
    write_all(home, app / ".claude/commands", {"in-both.md": manual, "own.md": manual})
    home.settings(skillOverrides={"git:off": "off"})
    assert {"git:pr:open", "folder", "folder:deeper:own", "own"} < agreed(home, app).for_the_user


def test_agents(home, app):
    agents = {
        "file-name.md": described(name="plain"),
        "group/a.md": described(name="With Capitals"),
        "loose.md": described(name="loose", description="Use when: x. <example>user: y</example>", tools="*"),
        "twice-1.md": described(name="twice"),
        "twice-2.md": described(name="twice"),
        "in-both.md": described(name="in-both"),
        "no-name.md": described(),
        "no-description.md": markdown(name="no-description"),
        "colon.md": described(name="a:b"),
        "hyphen.md": described(name="-a"),
        "runs-on.md": described(name="runs-on", description="One\nand two"),
        "late.md": "\n" + described(name="late"),
    }
    write_all(home, ".claude/agents", agents)
    home.write(app / ".claude/agents/a.md", described(name="in-both"))
    assert len(agreed(home, app).agents) == 5


def test_the_later_of_two_agents_with_one_name_wins(home, app):
    short, long = (described(name="a", description="word " * count) for count in (1, 100))
    write_all(home, ".claude/agents", {"a1.md": short, "b.md": short, "c/a.md": long})
    (listed,) = session(home, app)[1]["agents"]
    (ours,) = read(home).agents
    assert listed["tokens"] >= len(ours.description.split()) == 100


def test_servers(home):
    app = home.project("src/app", mcpServers={"local": server("local")}, disabledMcpServers=["off-here"])
    remote = {kind: {"type": kind, "url": f"http://{kind}.invalid/"} for kind in ("http", "streamable-http", "sse")}
    plain = {name: server(name) for name in ("user", "a b.c", "off-here", "denied", "denied-here")}
    home.state(mcpServers={**plain, **remote, "null": None, "no-command": {}})
    home.settings(deniedMcpServers=[{"serverName": "denied"}], mcpServers={"misplaced": server("misplaced")})
    home.write(app / ".mcp.json", {"mcpServers": {name: server(name) for name in ("approved", "rejected")}})
    home.write("src/.mcp.json", {"mcpServers": {"above": server("above")}})
    approvals = {"enableAllProjectMcpServers": True, "disabledMcpjsonServers": ["rejected"]}
    home.write(app / ".claude/settings.local.json", {**approvals, "deniedMcpServers": [{"serverName": "denied-here"}]})
    assert agreed(home, app).servers == {"user", "a b.c", "local", "approved", "above", *remote}


def test_allow_lists_of_servers_add_up(home, app):
    home.state(mcpServers={name: server(name) for name in ("listed", "unlisted")})
    home.state(projects={str(app): {"mcpServers": {name: server(name) for name in ("local", "local-unlisted")}}})
    home.settings(allowedMcpServers=[{"serverName": "listed"}])
    home.write(app / ".claude/settings.local.json", {"allowedMcpServers": [{"serverName": "local"}]})
    assert agreed(home, app).servers == {"listed", "local"}


def test_imports(home, app):
    text = (
        "@hop1.md and @~/home.md, **@bold.md** [@link.md](x) @a\\ b.md @part.md#top @stop.md. @why.md? @code.py\n"
        "@limited.md @picture.png @missing.md `@span.md` me@mail.md (@bracket.md)\n\n"
        "<!-- @comment.md -->\n\n```\n@fence.md\n```\n"
    )
    names = ("../home", "bold", "link", "a b", "part", "stop", "why", "span", "mail", "bracket", "comment", "fence")
    files = {f"{name}.md": "Text." for name in names}
    files.update({f"hop{number}.md": f"@hop{number + 1}.md @CLAUDE.md" for number in range(1, 7)})
    files.update({"CLAUDE.md": text, "limited.md": markdown(paths="a/*"), "code.py": "pass", "picture.png": "x"})
    write_all(home, ".claude", files)
    home.write(app / "CLAUDE.md", "@docs/style.md @~/unapproved.md")
    write_all(home, ".", {"src/app/docs/style.md": "Text.", "unapproved.md": "Text."})
    assert len(agreed(home, app).instructions) == 16


def test_instruction_files_and_rules(home, app):
    rules = {
        **dict.fromkeys(("plain.md", "group/deep.md", "excluded.md", "drafts/a.md", "notes.txt"), "Text."),
        "limited.md": markdown("@../always.md", paths='"*.py"'),
        "everywhere.md": markdown(paths='"**"'),
        "other-key.md": markdown(globs='"*.py"'),
        "unparsable.md": markdown(paths="\n  - **/*.ts"),
    }
    write_all(home, ".claude/rules", rules)
    write_all(home, ".", dict.fromkeys((".claude/always.md", "CLAUDE.md", "CLAUDE.local.md"), "Text."))
    for folder in ("src", app, app / "below"):
        write_all(home, folder, dict.fromkeys(("CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/a.md"), "Text."))
    home.write(app / "CLAUDE.local.md", markdown(paths="a/*"))
    home.settings(claudeMdExcludes=["**/{excluded,other}.md", "**/drafts/**", f"{home.path}/*/a.md", "plain.md"])
    assert len(agreed(home, app).instructions) == 15


@pytest.mark.parametrize(("has_claude_md", "count"), [(False, 5), (True, 3)])
def test_agents_md_and_what_it_imports(home, app, has_claude_md, count):
    write_all(home, app, {"AGENTS.md": "@style.md", "style.md": "Text.", ".claude/AGENTS.md": "Text."})
    write_all(home, ".", {"AGENTS.md": "Text.", "src/AGENTS.md": "Text."})
    if has_claude_md:
        home.write(app / "CLAUDE.md", "@AGENTS.md\n")
    assert len(agreed(home, app).instructions) == count


@pytest.mark.parametrize("folder", ["My App_v1.2", "日本語/go🚀x", "cafe\u0301", "/".join(["long" * 20] * 3)])
def test_the_memory_folder_of_an_odd_path(home, folder):
    project = home.project(folder)
    (memory,) = listing(home, project).memory
    home.write(memory / "MEMORY.md", "A fact.")
    assert our_listing(home, project).memory == {memory}


def test_worktrees_subfolders_and_links_share_their_repositorys_memory(home, app):
    git(app, "commit", "-q", "--allow-empty", "-m", "Start")
    git(app, "worktree", "add", "-q", str(home / "src/feature"))
    home.link("shortcut", home.write(app / "below/a.txt", "").parent)
    (memory,) = listing(home, home / "src/feature").memory | listing(home, home / "shortcut").memory
    home.write(memory / "MEMORY.md", "A fact.")
    home.write(".claude.json", {"projects": {str(home / "src/feature"): {}}})
    assert [(Path(it.path), Path(it.project.path)) for it in read(home).memories] == [(memory, app)]


def test_a_chosen_memory_folder(home, app):
    home.note(app, "MEMORY", "Left behind.")
    home.write("notes/MEMORY.md", "A fact.")
    home.settings(autoMemoryDirectory="~/notes")
    assert agreed(home, app).memory == {home / "notes"}


def test_a_chosen_configuration_folder(home, app):
    write_all(home, ".claude", {"commands/unused.md": described()})
    write_all(home, "work", {"commands/used.md": described(), ".claude.json": {"mcpServers": {"used": server("a")}}})
    home.state(mcpServers={"unused": server("b")})
    theirs = agreed(home, app, our_listing(home, app, claude_dir="work"), CLAUDE_CONFIG_DIR=str(home / "work"))
    assert theirs.for_the_user == theirs.servers == {"used"}


def kit(name, manifest=None, **entry):
    """A plugin with something in each default place and in some others, and its marketplace entry."""
    files = {
        **dict.fromkeys(("skills/s/SKILL.md", "more/j/SKILL.md", "more/k/SKILL.md"), described()),
        **dict.fromkeys(("commands/c.md", "other/d.md", "other/group/e.md"), described()),
        **dict.fromkeys(("agents/a.md", "helpers/b.md"), described()),
        ".mcp.json": {"default": server(name)},
        "servers.json": {"mcpServers": {"in-file": server(f"{name}-in-file")}},
    }
    return files if manifest is None else {**files, MANIFEST: {"name": name, **manifest}}, entry


def enable(home, marketplace):
    """A marketplace that is a folder needs no install."""
    claude(home, "plugin", "marketplace", "add", str(marketplace))
    entries = home.json(marketplace / ".claude-plugin/marketplace.json")["plugins"]
    home.settings(enabledPlugins={f"{entry['name']}@{marketplace.name}": True for entry in entries})


def test_the_forms_of_a_manifest_and_of_a_marketplace_entry(home, app):
    listed = {"skills": ["./more/k"], "commands": ["./other/d.md"], "agents": ["./helpers/b.md"]}
    commands = {"inline": {"content": "Text.", "description": "Inline"}, "filed": {"source": "./other/d.md"}}
    manifests = {
        "no-manifest": None,
        "renamed": {"name": "own-name"},
        "strings": {"skills": "./more", "commands": "./other", "mcpServers": "./servers.json"},
        "lists": {**listed, "mcpServers": {"inline": server("inline")}},
        "default-again": {"skills": "./skills/", "mcpServers": "./.mcp.json"},
        "skill-as-command": {"commands": ["./more/j"]},
        "command-map": {"commands": commands},
        "empty": {"skills": [], "commands": [], "agents": []},
        "missing": {"skills": ["./gone"], "commands": ["./gone"]},
    }
    plugins = {name: kit(name, manifest) for name, manifest in manifests.items()}
    plugins["entry-adds"] = kit("entry-adds", {}, **listed, mcpServers={"ignored": server("ignored")})
    plugins["entry-alone"] = kit("entry-alone", None, **listed, mcpServers={"used": server("used")})
    plugins["not-strict"] = kit("not-strict", None, **listed, strict=False)
    plugins["two-definitions"] = kit("two-definitions", {}, **listed, strict=False)
    plugins["one-skill"] = ({"SKILL.md": described()}, {})
    odd = {
        "skills/a/SKILL.md": described(name="odd:prefixed"),
        "skills/undescribed/SKILL.md": "Text.",
        "commands/also-undescribed.md": "Text.",
        "commands/when.md": "---\nwhen_to_use: When asked\n---\nText.",
        "commands/folder/SKILL.md": described(),
        "commands/folder/deeper/supporting.md": described(),
        "agents/group/file.md": described(name="named"),
        "agents/broken.md": described(name="lost", description='"A" then b'),
    }
    plugins["odd"] = (odd, {})
    enable(home, write_marketplace(home, "tools", plugins))
    assert len(agreed(home, app).plugins) == len(plugins) - 1


def test_plugins_that_share_their_marketplaces_folder(home, app):
    entries = {"a": {"skills": ["./skills/a"], "strict": False}, "b": {"skills": ["./skills/b"]}}
    root = write_marketplace(home, "tools", {name: ({}, {**it, "source": "./"}) for name, it in entries.items()})
    write_all(home, root, {f"skills/{name}/SKILL.md": described() for name in "abc"})
    enable(home, root)
    assert agreed(home, app).for_the_user == {"a:a", "b:b"}


def test_a_server_that_several_plugins_have_starts_once(home, app):
    servers = {"shared": server("shared"), "users": server("users"), "own": server("${CLAUDE_PLUGIN_ROOT}/a")}
    home.state(mcpServers={"mine": server("users")})
    enable(home, write_marketplace(home, "tools", {name: ({".mcp.json": servers}, {}) for name in ("z", "a")}))
    assert agreed(home, app).servers == {"mine", "plugin:z:shared", "plugin:z:own", "plugin:a:own"}


def test_an_entrys_hooks_replace_the_plugins_own_for_that_event(home, app):
    def touching(name, event="SessionStart"):
        return {event: [{"hooks": [{"type": "command", "command": f"touch $HOME/ran-{name}"}]}]}

    def own(name):
        default = {"hooks": touching(f"{name}-default")}
        return {MANIFEST: {"name": name, "hooks": touching(f"{name}-inline")}, "hooks/hooks.json": default}

    plugins = {"a": (own("a"), {"hooks": touching("a-entry")}), "b": (own("b"), {"hooks": touching("b-entry", "Stop")})}
    enable(home, write_marketplace(home, "tools", plugins))
    handlers = [it for plugin in read(home).plugins for it in plugin.hooks.handlers if it.event == "SessionStart"]
    listing(home, app)
    ran = [name for name in home.names(".") if name.startswith("ran-")]
    assert sorted(it.fields["command"].rpartition("/")[2] for it in handlers) == ran
    assert len(ran) == 3


def test_the_scopes_of_installed_plugins(home, app):
    other = home.project("src/other")
    scopes = {"users": "user", "off": "user", "unlisted": "user", "shared": "project", "private": "local"}
    plugins = {name: ({}, publish(home, f"origins/{name}", kit(name, {})[0])) for name in scopes}
    claude(home, "plugin", "marketplace", "add", str(write_marketplace(home, "tools", plugins)))
    for name, scope in scopes.items():
        claude(home, "plugin", "install", f"{name}@tools", "--scope", scope, cwd=app)
    home.write(".claude/settings.json", {"enabledPlugins": {"users@tools": True, "off@tools": False}})
    home.write(other / ".claude/settings.json", {"enabledPlugins": {"users@tools": False, "off@tools": True}})
    assert {name for name, _ in agreed(home, app).plugins} == {"users@tools", "shared@tools", "private@tools"}
    assert {name for name, _ in agreed(home, other).plugins} == {"off@tools"}


def test_a_git_marketplace_serves_the_cache_and_only_what_it_still_lists(home, app):
    clone = write_marketplace(home, "tools", {"kit": ({"commands/newer.md": described()}, {})})
    clone = shutil.copytree(clone, home / ".claude/plugins/marketplaces/tools")
    source = {"source": "git", "url": "https://git.invalid/tools.git"}
    known = {"source": source, "installLocation": str(clone), "lastUpdated": "2026-01-01T00:00:00.000Z"}
    home.write(".claude/plugins/known_marketplaces.json", {"tools": known})
    home.plugin("dropped@tools", {"commands/a.md": described()})
    home.plugin("kit@tools", {"commands/older.md": described()}, version="9.0.0")
    cached = home.plugin("kit@tools", {"commands/installed.md": described()}, version="10.0.0")
    assert agreed(home, app).plugins == {("kit@tools", cached)}

    record = {"version": "10.0.0", "installPath": str(clone / "kit"), "installedAt": known["lastUpdated"]}
    home.write(REGISTRY, {"version": 1, "plugins": {"kit@tools": {**record, "isLocal": True}}})
    assert agreed(home, app).for_the_user == {"kit:installed"}


def test_plugins_in_skills_folders(home, app):
    manifests = {"on": {"name": "own-name"}, "off": {}, "off-by-default": {"defaultEnabled": False}, "beaten": {}}
    for name, manifest in manifests.items():
        files = {MANIFEST: {"name": name, **manifest}, "SKILL.md": described(), "commands/a.md": described()}
        write_all(home, f".claude/skills/{name}", files)
    write_all(home, app / ".claude/skills/projects", kit("projects", {})[0])
    enable(home, write_marketplace(home, "tools", {"beaten": kit("beaten")}))
    home.settings(enabledPlugins={"off@skills-dir": False})
    loaded = {name for name, _ in agreed(home, app).plugins}
    assert loaded == {"own-name@skills-dir", "projects@skills-dir", "beaten@tools"}
