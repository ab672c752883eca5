"""Deny and ask rules. Tables call the guard directly; the stories run the installed one."""

import os

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.hooks import before_tool, handlers


def decision(host, name, args, **source):
    payload = host.payload("PreToolUse", toolCall={"name": name, "args": args})
    answer = before_tool.pre_tool_use(handlers.Hooks({"rules": host.rules(host.source(**source))}, payload))
    return answer and answer["decision"]


def reads(host, path, *deny):
    return decision(host, "read_file", {"Path": str(path)}, deny=deny)


def test_a_denial_names_the_rule_and_its_file(host):
    host.set_guard(host.source(deny=["Read(**/*.pem)", "Bash(git push * --force)"], ask=["Bash(npm publish*)"]))
    settings = host.home / ".claude/settings.json"
    blocked = {"decision": "deny", "reason": f"Blocked by the deny rule Read(**/*.pem) in {settings}."}
    assert host.call("read_file", {"Path": "certs/a.pem"}) == blocked
    assert host.call("view_file", {"AbsolutePath": f"{host.project}/a.pem"}, old_agy=True) == blocked
    assert host.run("grep -n BEGIN certs/a.pem") == blocked
    assert "Bash(git push * --force)" in host.run("make && git push origin --force")["reason"]
    assert host.run("npm publish")["decision"] == "force_ask"
    assert host.run("git push origin") is None
    assert host.call("read_file", {"Path": "a.py"}) is None


def test_deny_beats_ask_across_files_and_an_exemption_stays_in_its_own(host):
    host.set_guard(host.source(ask=["Read"], deny=["Read(!a.pem)"]), host.source(deny=["Read(*.pem)"]))
    assert host.call("read_file", {"Path": "a.pem"})["decision"] == "deny"
    assert host.call("read_file", {"Path": "a.py"})["decision"] == "force_ask"


def test_a_projects_rules_hold_in_its_subfolders_and_worktrees_only(host):
    project = str(host.project)
    outer = host.worktree(host.home / "fix")
    inner = host.worktree(host.project / ".claude/worktrees/try")
    (host.home / "link").symlink_to(host.project)
    host.set_guard(host.source(project=project, anchor=project, deny=["Bash(make deploy)", "Edit(/db/**)"]))
    for folder in (host.project, host.project / "api", outer, inner, host.home / "link"):
        assert host.run("make deploy", **host.working_in(folder))["decision"] == "deny"
        assert host.call("edit_file", {"Path": "db/a.sql"}, **host.working_in(folder))["decision"] == "deny"
    assert host.call("edit_file", {"Path": "lib/db/a.sql"}) is None
    for folder in (host.home, f"{project}ping"):
        assert host.run("make deploy", **host.working_in(folder)) is None


NO_FOLDER = {"old_agy": True, "workspacePaths": []}


def test_when_the_payload_names_no_folder_the_project_is_where_agy_or_the_command_runs(host, monkeypatch):
    (host.project / ".claude").mkdir()
    (host.project / ".claude/settings.json").write_text(
        '{"permissions": {"deny": ["Bash(make deploy)", "Read(.env)"]}}'
    )
    host.configure(checkouts={"claude": {"home": str(host.home)}})
    monkeypatch.chdir(host.project)  # This process starts the hook, as agy does.
    assert host.run("make deploy", **NO_FOLDER)["decision"] == "deny"
    assert host.call("read_file", {"Path": ".env"}, **NO_FOLDER)["decision"] == "deny"
    assert host.run("make test", **NO_FOLDER) is None
    monkeypatch.chdir("/")
    assert host.run("make deploy", **NO_FOLDER) is None
    elsewhere = {"CommandLine": "make deploy", "Cwd": str(host.project)}
    assert host.call("run_command", elsewhere, **NO_FOLDER)["decision"] == "deny"


def test_when_nothing_tells_the_folder_agy_asks_if_a_project_could_object(host, monkeypatch, tmp_path):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    host.set_guard(host.source(deny=["Bash(make deploy)"]))
    assert host.run("make test", **NO_FOLDER) is None
    host.set_guard(host.source(project=str(host.project), deny=["Bash(make deploy)"]))
    answer = host.run("make deploy", **NO_FOLDER)
    assert (answer["decision"], "--add-dir" in answer["reason"]) == ("force_ask", True)


@pytest.mark.parametrize(
    ("rules", "blocked", "free"),
    [
        (["Read(.env)"], [".env", "a/b/.env", "a/../.env", ".ENV"], [".env.example", "../.env"]),
        (["Read(./.env.*)"], [".env.local"], [".env"]),
        (["Read(secrets/**)"], ["secrets", "secrets/a/b", "x/secrets/a"], ["secrets.md"]),
        (["Read(config/keys/**)"], ["config/keys/a"], ["x/config/keys/a"]),
        (["Read(build/)"], ["build/a"], ["build"]),
        (["Read(~/.ssh/**)"], ["~/.ssh/id", "../../.ssh/id", "~/.ssh"], [".ssh/id", "~/.sshd"]),
        (["Read(~/*.key)"], ["~/a.key"], ["a.key"]),
        (["Read(~/**/id_rsa?)"], ["x/id_rsa2"], ["x/id_rsa"]),
        (["Read(//etc/x/*.conf)"], ["/etc/x/a.conf", "//etc/x/a.conf", "file:///etc/x/a.conf"], ["etc/x/a.conf"]),
        (["Read(//**/.env)"], ["/srv/.env", ".env"], ["/srv/env"]),
        (["Read(/notes/**)"], ["~/.claude/notes/a"], ["/notes/a", "notes/a"]),
        (["Read(*.pem)", "Read(!ok.pem)"], ["a.pem"], ["ok.pem", "x/ok.pem"]),
        (["Read(!ok.pem)", "Read(*.pem)"], ["ok.pem"], ["!ok"]),
        (["Read(~/**/*.pem)", "Read(!ok.pem)"], ["ok.pem"], ["ok"]),
        (["Read(secrets/**)", "Read(!secrets/public/**)"], ["secrets/public/a"], ["public/a"]),
        (["Read(app/[id]/**)"], ["app/[id]/page.tsx", "app/i/page.tsx"], ["app/id/page.tsx"]),
        (["Read(\\[old\\] \\*/**)"], ["[old] */a"], ["[old] x/a"]),
        (["Read(Finance (2024)/**)"], ["Finance (2024)/a"], ["Finance/a"]),
        (["Grep(*.pem)"], ["a.pem"], ["a"]),
    ],
)
def test_path_rules(shared_host, monkeypatch, rules, blocked, free):
    monkeypatch.setenv("HOME", str(shared_host.home))
    assert [path for path in blocked + free if reads(shared_host, path, *rules)] == blocked


def test_links_on_either_side_are_followed(host):
    vault = host.home / "vault"
    (vault / "inner").mkdir(parents=True)
    (host.home / ".ssh").symlink_to(vault)
    (host.project / "notes").symlink_to(vault / "id")
    (host.project / "door").symlink_to(vault / "inner")
    (host.project / "a.pem").symlink_to(host.home / "plain")
    for path in (vault / "id", "notes", "door/../id"):
        assert reads(host, path, "Read(~/.ssh/**)") == "deny"
    assert reads(host, "a.pem", "Read(*.pem)") == "deny"
    assert reads(host, host.home / "plain", "Read(*.pem)", "Read(~/.ssh/**)") is None


@pytest.mark.parametrize(
    ("name", "key", "writes"),
    [
        ("read_file", "Path", False),
        ("view_file", "AbsolutePath", False),
        ("grep_search", "SearchPath", False),
        ("find_by_name", "SearchDirectory", False),
        ("list_dir", "DirectoryPath", False),
        ("write_file", "Path", True),
        ("edit_file", "Path", True),
        ("write_to_file", "TargetFile", True),
        ("replace_file_content", "TargetFile", True),
        ("multi_replace_file_content", "TargetFile", True),
    ],
)
def test_which_rules_govern_each_file_tool(shared_host, name, key, writes):
    assert decision(shared_host, name, {key: "x"}, deny=["Read(x)"]) == "deny"
    assert decision(shared_host, name, {key: "x"}, ask=["Read(x)"]) == (None if writes else "force_ask")
    assert decision(shared_host, name, {key: "x"}, deny=["Edit"]) == (
        "deny" if writes and "write" not in name else None
    )
    for rule in ("Edit(x)", "Write(x)", "MultiEdit(x)", "NotebookEdit(x)"):
        assert decision(shared_host, name, {key: "x"}, deny=[rule]) == ("deny" if writes else None)


BLOCKED_LINES = [
    "cat .env",
    "/bin/cat -n './.env'",
    "ls && timeout 5 head -n 3 api/.env | wc",
    'echo "$(cat .env)"',
    "grep -A 3 KEY .env",
    "grep -e KEY -- .env",
    "grep -f .env notes",
    "rg KEY ~/.aws",
    "sed -n 1p .env",
    "awk -F = '{print $2}' .env",
    "jq -e . .env",
    "wc < .env",
    "cp .env /tmp/copy",
    "cp /tmp/uv.lock .",
    "dd if=.env",
    'cat "$HOME/.aws/credentials"',
    "cd && cat .aws/credentials",
    "cd ../..; find .aws -type f",
    "cd missing; cat ../../.aws/credentials",
    "(cd /); cat .env",
    "cd /; cd -; cat .env",
    "sed -i '' s/a/b/ uv.lock",
    "sed -Ei.bak s/a/b/ uv.lock",
    "make 2>&1 | tee -a uv.lock",
    "make &> uv.lock",
    "rm -f uv.lock",
    "mv uv.lock old",
]
FREE_LINES = [
    "source .env",
    "echo A=1 >>.env",
    "cat .e*",
    "echo .env >> .gitignore",
    "grep .env .gitignore",
    "grep -C 2 .env .gitignore",
    "grep -r --exclude .env KEY src",
    "find . -name .env",
    "ls .e*",
    "cat '.e*'",
    "cat '~/.aws/credentials'",
    "cat uv.lock",
    "sed -n 1p uv.lock",
    "cp uv.lock /tmp/copy",
    "rm .env",
    "cd / && cat .env",
    "cat <<EOF\n.env\nEOF",
    "cat <<< .env",
]


@pytest.mark.parametrize("line", BLOCKED_LINES + FREE_LINES)
def test_files_named_in_a_command(shared_host, line):
    (shared_host.project / ".env").touch()
    deny = ["Read(.env)", "Read(~/.aws/**)", "Edit(*.lock)"]
    expected = "deny" if line in BLOCKED_LINES else None
    assert decision(shared_host, "run_command", {"CommandLine": line}, deny=deny) == expected


def test_a_command_runs_in_its_own_folder_on_older_agy(shared_host):
    args = {"CommandLine": "cat id", "Cwd": str(shared_host.home / ".ssh")}
    assert decision(shared_host, "run_command", args, deny=["Read(~/.ssh/**)"]) == "deny"


def fetch(url):
    return "read_url_content", {"Url": url}


def mcp(server, tool, **arguments):
    return "call_mcp_tool", {"ServerName": server, "ToolName": tool, "Arguments": arguments}


def agents(*kinds):
    return "invoke_subagent", {"Subagents": [{"TypeName": kind} for kind in kinds]}


@pytest.mark.parametrize(
    ("rule", "hit", "miss"),
    [
        ("WebFetch(domain:a.example)", fetch("https://u:p@A.example.:8443/x"), fetch("https://b.a.example")),
        ("WebFetch(domain:a.example)", fetch("a.example/?to=http://b"), fetch("https://a.example@b.example/")),
        ("WebFetch(domain:*.a.example)", fetch("http://c.b.a.example"), fetch("http://a.example")),
        ("WebFetch(domain:example.*)", fetch("http://example.org"), fetch("http://example.b.org")),
        ("WebFetch(domain:*)", fetch("http://a.b.example"), ("search_web", {})),
        ("WebSearch", ("search_web", {"query": "x"}), fetch("http://a.example")),
        ("WebSearch(x)", ("search_web", {"query": "x"}), ("search_web", {"query": "y"})),
        ("Web*", ("search_web", {}), ("run_command", {})),
        ("Bash(*)", ("run_command", {"CommandLine": "ls"}), ("read_file", {})),
        ("Write", ("write_file", {"Path": "a"}), ("edit_file", {"Path": "a"})),
        ("mcp__*", ("mcp_a_b", {}), ("run_command", {})),
        ("mcp__git", mcp("git", "log"), mcp("git__hub", "log")),
        ("mcp__git__*", ("mcp_git_log_all", {}), mcp("github", "log")),
        ("mcp__git__delete_*", mcp("git", "delete_repo"), mcp("git", "get_repo")),
        ("mcp__my_wiki__get", mcp("my.wiki", "get"), mcp("my.wiki", "get_all")),
        ("mcp__new_one__drop", ("mcp_new_one_drop", {}), ("mcp_new_one_add", {})),
        ("mcp__plugin_fmt_db__drop", ("mcp_fmt_db_drop", {}), mcp("db", "drop")),
        ("mcp__git__push(force:true)", mcp("git", "push", force=True), mcp("git", "push", force=False)),
        ("mcp__git__push(branch:rel*)", mcp("git", "push", branch="release"), mcp("git", "push")),
        ("Agent(deployer)", agents("reviewer", "deployer"), agents("reviewer")),
        ("Task(ops:deployer)", agents("deployer"), agents("ops")),
        ("Agent(subagent_type:dep*)", agents("deployer"), agents("reviewer")),
    ],
)
def test_rules_on_other_tools(shared_host, rule, hit, miss):
    source = {"deny": [rule], "servers": {"fmt_db": "plugin_fmt_db", "git": "git"}}
    assert decision(shared_host, *hit, **source) == "deny"
    assert decision(shared_host, *miss, **source) is None


def test_a_star_covers_tools_that_claude_lacks(shared_host):
    assert decision(shared_host, "generate_image", {}, ask=["*"]) == "force_ask"


def test_a_command_too_deep_to_read_is_put_to_the_user(shared_host):
    line = "$(" * 500 + "rm x" + ")" * 500
    assert decision(shared_host, "run_command", {"CommandLine": line}, deny=["Bash(rm *)"]) == "force_ask"


def test_what_is_no_rule_leaves_the_others_working(shared_host):
    assert decision(shared_host, "search_web", {}, deny=[None, "// web", "WebSearch"]) == "deny"


def test_a_denied_name_that_is_a_link_or_is_spelled_another_way(host):
    (host.home / "vault").mkdir()
    (host.project / "secrets").symlink_to(host.home / "vault")
    assert reads(host, host.home / "vault/key", "Read(secrets/**)") == "deny"
    assert reads(host, "CAFE\u0301/menu", "Read(caf\u00e9/**)") == "deny"
    assert reads(host, "caf\u00e9/menu", "Read(cafe\u0301/**)") == "deny"


def test_a_project_is_found_under_another_case_only_where_the_disk_agrees(host, monkeypatch):
    source = {"project": str(host.project).replace("shop", "SHOP"), "deny": ["WebSearch"]}
    os.mkdir(source["project"])
    assert decision(host, "search_web", {}, **source) is None
    monkeypatch.setattr(os.path, "samefile", lambda one, other: one.lower() == other.lower())
    assert decision(host, "search_web", {}, **source) == "deny"


@pytest.mark.parametrize(
    ("rule", "hit", "miss"),
    [
        ("WebFetch(domain:a.example)", fetch("https://a.example/x"), fetch("https://b.a.example/")),
        ("WebFetch(domain:a.example)", fetch("http://a.example:81"), fetch("https://a.example@b.example/")),
        ("WebFetch(domain:*.a.example)", fetch("https://b.a.example"), fetch("https://b.a.example\\@c.example")),
        ("WebSearch", ("search_web", {"query": "x"}), fetch("https://a.example")),
        ("mcp__git__get_*", mcp("git", "get_log"), mcp("git", "push")),
        ("mcp__git", ("mcp_git_log", {}), ("mcp_git_hub_log", {})),
        ("Agent(reviewer)", agents("reviewer"), agents("reviewer", "deployer")),
        ("Edit(src/**)", ("write_file", {"Path": "src/a"}), ("write_file", {"Path": "src/out/a"})),
        (
            "Read(~/notes/*.md)",
            ("read_file", {"Path": "../../notes/a.md"}),
            ("write_file", {"Path": "../../notes/a.md"}),
        ),
    ],
)
def test_allow_rules_on_other_tools(host, rule, hit, miss):
    (host.project / "src").mkdir()
    (host.project / "src/out").symlink_to(host.home)
    source = {"allow": [rule], "servers": {"git": "git", "git_hub": "git_hub"}}
    assert (decision(host, *hit, **source), decision(host, *miss, **source)) == ("auto_approve", None)


def test_only_an_agy_that_understands_it_gets_an_approval(host):
    host.set_guard(host.source(allow=["Bash(make)"]))
    assert (host.run("make"), host.run("make", old_agy=True)) == ({"decision": "auto_approve"}, None)
