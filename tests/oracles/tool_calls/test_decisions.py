"""Rules and hooks decide as the real Claude Code does. `pytest -s` prints the counts."""

import json
import shlex
from collections import Counter

import pytest

from tests.oracles.tool_calls import commands
from tests.oracles.tool_calls.commands import BLOCKS, CHAINS, GUARDED_COMMANDS, GUARDED_FILES, ORDINARY, generated
from tests.oracles.tool_calls.comparison import FILES, approved, furnished, guarded, read, run_without_rules, write
from tests.oracles.tool_calls.differences import ACCEPTED
from tests.support.claude_cli import HOOK_MARK, mcp_server, scripted_session
from tests.support.home import Home

pytestmark = pytest.mark.third_party

COMMAND_RULES = [
    *("Bash(rm -rf *)", "Bash(git push *)", "Bash(git * --force*)", "Bash(git reset --hard)", "Bash(npm publish)"),
    *("Bash(terraform destroy:*)", "Bash(kubectl delete *)", "Bash(docker * prune*)", "Bash(chmod 777 *)"),
    *("Bash(make deploy:*)", "Bash(curl * | sh)"),
]
PATH_RULES = [
    *("Read(.env)", "Read(secrets/**)", "Read(**/*secret*)", "Read(~/.ssh/**)", "Read(*.pem)", "Read(!public.pem)"),
    *("Edit(uv.lock)", "Edit(/migrations/**)"),
]
NEW_FILES = ("new.md", "src/new.py", "lib/src/new.py", "secrets/new", "migrations/new.sql", "lib/.env", "lib/uv.lock")
FILE_CALLS = [*map(read, FILES), *map(write, (*NEW_FILES, "../other/new"))]
MCP_CALLS = [(f"mcp__{server}__{tool}", {}) for server in ("db", "wiki") for tool in ("get_row", "drop_table")]
EVERYTHING = [*ORDINARY, *GUARDED_COMMANDS, *GUARDED_FILES]


def in_project(home, project, name="settings.json", **values):
    home.write(project / ".claude" / name, values)


def deny_rules(home, project):
    home.settings(permissions={"deny": COMMAND_RULES})
    in_project(home, project, permissions={"deny": PATH_RULES})
    lines = [
        *(*EVERYTHING, *commands.WRITTEN, *generated(450, [*ORDINARY, *EVERYTHING])),
        *generated(200, [*ORDINARY, *GUARDED_COMMANDS], BLOCKS),
        *commands.wrapped(150, [*ORDINARY, *GUARDED_COMMANDS]),
    ]
    return guarded(home, project, [*dict.fromkeys(lines), *FILE_CALLS])


def ask_rules(home, project):
    in_project(home, project, permissions={"ask": [*COMMAND_RULES, *PATH_RULES], "deny": ["Bash(git push --force *)"]})
    lines = [
        *GUARDED_FILES,
        *generated(150, EVERYTHING, (*CHAINS, *BLOCKS), 2),
        *commands.wrapped(40, GUARDED_COMMANDS),
    ]
    return guarded(home, project, [*lines, *FILE_CALLS])


def rules_on_whole_tools(home, project):
    calls, cases = [read("README.md"), write("new.md"), ("Grep", {"pattern": "x", "path": "src"}), "ls"], []
    for kind, rule in (("deny", "Edit"), ("deny", "Read"), ("ask", "Read"), ("deny", "Write"), ("ask", "Bash")):
        in_project(home, project, permissions={kind: [rule]})
        cases += guarded(home, project, calls)
        (project / "new.md").unlink(missing_ok=True)
    in_project(home, project, permissions={"deny": ["Write(by-write.md)", "Grep(by-grep.md)", "Glob(by-glob.md)"]})
    home.write(project / "by-grep.md", "x")
    return cases + guarded(home, project, [write("by-write.md"), read("by-grep.md")])


def rules_on_servers_and_hosts(home, project):
    home.state(mcpServers={"db": mcp_server(), "wiki": mcp_server()})
    hosts = {"deny": ["WebFetch(domain:a.test)", "WebFetch(domain:*.b.test)"], "ask": ["WebFetch"]}
    in_project(
        home, project, permissions={"deny": ["mcp__db__drop_*", *hosts["deny"]], "ask": ["mcp__wiki", "WebFetch"]}
    )
    # Each of these is denied or refused, so nothing is fetched.
    urls = ("https://a.test/x", "https://x.a.test/", "https://b.test/", "https://x.y.b.test/", "http://A.test:81/")
    return guarded(home, project, [*MCP_CALLS, *(("WebFetch", {"url": url, "prompt": "p"}) for url in urls)], "mcp__db")


def where_rules_hold(home, project):
    def denying(word):
        return {"permissions": {"deny": [f"Bash(make {word})"]}}

    inner = home.project("code/inner")
    home.project("code", is_repository=False)
    home.write(".claude/settings.local.json", denying("home"))
    home.write("code/.claude/settings.json", denying("parent"))
    home.write(inner / ".claude/settings.local.json", denying("own"))
    home.write(home.managed / "managed-settings.json", denying("managed"))
    lines = [f"make {word}" for word in ("home", "parent", "own", "managed")]
    cases = [case for folder in (inner, home / "code", home.path) for case in guarded(home, folder, lines)]
    home.merge(home.managed / "managed-settings.json", allowManagedPermissionRulesOnly=True)
    return cases + guarded(home, inner, lines)


def limits_on_folders(home, project):
    limits = {f"block{verb}OutsideWorkingDirectories": True for verb in ("Reads", "Writes")}
    home.settings(permissions={**limits, "additionalDirectories": [str(home / "common")]})
    home.write("common/notes", "x")
    lines = [
        "cat ../other/notes",
        "cat ../common/notes",
        "cat README.md",
        "ls ..",
        "touch ../other/x",
        "make 2>/dev/null",
    ]
    return guarded(home, project, [*lines, *FILE_CALLS, read("../common/notes"), write("../common/new")])


ALLOWED = [
    *(f"Bash({it}:*)" for it in ("git", "npm test", "npm run", "make", "pytest", "python3", "cargo", "go test")),
    *(f"Bash({it} *)" for it in ("cat", "grep", "rg", "find", "mkdir", "touch", "rm", "cp", "mv", "sed", "jq", "tee")),
    *("Bash(npm install)", "Bash(docker * ps)", "Bash(docker ps)", "Bash(kubectl get*)", "Bash(aws)", "Bash(awk:*)"),
    *("Bash(sudo:*)", "Bash(xargs:*)", "Bash(env:*)", "Bash(source:*)", "Bash(watch:*)", "Bash(curl:*)", "Bash(ls:*)"),
    *("Bash(terraform init && terraform plan)", "Edit(src/**)", "Edit(*.md)", "Read(~/other/**)", "mcp__db__get_*"),
]
PROTECTED = (
    ".git/config",
    "src/.npmrc",
    ".claude/a.md",
    "src/.git/x",
    "src/bunfig.toml",
    "src/lefthook.yml",
    "../a.md",
    "src/.envrc",
    "src/.env.local",
    "src/.gitignore",
    "src/.github/a",
)
RISKY = [
    *("CI= make", "make ~ || true", "make é || true", "time make | head", "TZ=UTC make || true", "pwd\nmake"),
    *("aws", "aws s3 rm x", "npm install left-pad", "npm  install", "terraform init && terraform plan", "make $TARGET"),
    *("make $(date)", "make {a,b}", "make > log", "make > ../log", "make < ../other/notes", "make &", "PATH=. make"),
    *("./make", "cd .. && make", "cd src && git status", "cd src && make", "make 'a\n#b'", "make =ls", "make a\\ b"),
    *(
        "cat ../other/notes",
        "cat ~/.ssh/config",
        "cat /etc/passwd",
        "cat link/config",
        "rm -rf .",
        "rm -rf ~",
        "rm src/*",
    ),
    *(
        "rm .git/config",
        "touch .bashrc",
        "cp -r src lib",
        "cp README.md ../x",
        "tee ../x",
        "mkdir ../x",
        "ls ..",
        "ls /",
    ),
    *(
        "find . -delete",
        "find . -exec rm {} +",
        "find .. -name x",
        "awk 'BEGIN{system(\"x\")}'",
        "jq -f a b",
        "jq env a",
    ),
    *(
        "git diff ../other/notes",
        "grep -f../.ssh/config x",
        "sed -i s/a/b/ .git/config",
        "make | sort -o x",
        "make | sh",
    ),
    *(
        "make | uniq a b",
        "make | tail -f log",
        "make /proc/self/environ",
        "env cat ~/.ssh/config",
        "make; eval x",
        "cd",
    ),
    *("sed 'w ../x' README.md", "mv README.md .git/x", "cat src/*/../../../.ssh/config", "cat .*/x", "make; echo *"),
    *("rm -rf /usr", "rm -rf ..", "rm -rf *", "rm -rf $DIR/", "cp README.md .", "mv src ..", "sed p .git/config"),
]


def allow_rules(home, project):
    home.link(project / "link", home / ".ssh")
    home.state(mcpServers={"db": mcp_server(), "wiki": mcp_server()})
    lines = [*EVERYTHING, *RISKY, *generated(300, [*EVERYTHING, *RISKY], (*CHAINS, *CHAINS, *BLOCKS), 3)]
    lines += commands.wrapped(60, [*ORDINARY, *RISKY])
    calls = [*dict.fromkeys(lines), *FILE_CALLS, *map(write, PROTECTED), *MCP_CALLS]
    unruled = run_without_rules(home, project, calls)
    home.settings(permissions={"allow": ALLOWED[::2], "deny": ["Bash(git push *)"], "ask": ["Bash(make deploy:*)"]})
    in_project(home, project, "settings.local.json", permissions={"allow": ALLOWED[1::2]})
    return approved(home, project, calls, unruled)


def blanket_allow_rules(home, project):
    home.settings(permissions={"allow": ["Bash", "Write"]})
    return approved(home, project, [*RISKY, *map(write, (*NEW_FILES, *PROTECTED))])


def where_allow_rules_hold(home, project):
    in_project(home, project, permissions={"allow": ["Bash(make shared)"]})
    in_project(home, project, "settings.local.json", permissions={"allow": ["Bash(make local)"]})
    folders = (project, project / "src", home.project("elsewhere"), home.project("app/vendor/lib"))
    return [
        case._replace(call=f"{it.name}: {case.call}")
        for it in folders
        for case in approved(home, it, ["make shared", "make local"])
    ]


def hook(command, matcher="", **fields):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": HOOK_MARK + command, **fields}]}


MATCHERS = (
    "Bash",
    "Edit|Write",
    "Read, Bash",
    "bash",
    "(?i)bash",
    "^Wr",
    "ash$",
    ".*",
    "mcp__db",
    "mcp__db__.*",
    "Bash(",
)
CONDITIONS = ("Bash(git push *)", "Bash(git *)", "Edit(*.py)", "Write(*.py)", "Read(*.py)", "mcp__db", "Write(/src/**)")
SELECTED = [
    *(
        "git push",
        "git status",
        "make && git push x",
        "sudo git push",
        "env A=1 git push",
        "xargs -n1 git push",
        "make",
    ),
    *("make $TARGET", "make $(date)", "for n in 1 2; do make $n; done", "echo 'git push'", "echo $(git push)"),
    *(read("src/main.py"), write("src/new.py"), ("Grep", {"pattern": "x", "path": "src/main.py"}), *MCP_CALLS[::2]),
]


def hook_selection(home, project):
    home.state(mcpServers={"db": mcp_server(), "wiki": mcp_server()})
    groups = [*(hook("exit 2", it) for it in MATCHERS), *(hook("exit 2", **{"if": it}) for it in CONDITIONS)]
    cases = []
    for group in groups:
        in_project(home, project, hooks={"PreToolUse": [group]})
        calls = SELECTED if "if" in group["hooks"][0] else SELECTED[-6:]
        label = group["hooks"][0].get("if", group["matcher"])
        found = guarded(home, project, calls, "Bash,Read,Write,Grep,mcp__db,mcp__wiki")
        cases += [case._replace(call=f"{label}: {case.call}") for case in found]
        (project / "src/new.py").unlink(missing_ok=True)
    return cases


def where_hooks_run(home, project):
    home.settings(hooks={"PreToolUse": [hook("exit 2")]})
    cases = []
    for name in ("settings.json", "settings.local.json"):
        in_project(home, project, name, disableAllHooks=True)
        cases += [case for folder in (project, project / "src") for case in guarded(home, folder, ["make"])]
    return cases


def specific(**fields):
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


DENY, ALLOW, ASK = (specific(permissionDecision=it) for it in ("deny", "allow", "ask"))
ANSWERS = [
    *(DENY, ALLOW, ASK, {}, "", "fine", "{broken}", "[]", {"decision": "block"}, {"decision": "approve"}),
    *({"decision": "block", **ALLOW}, {"decision": "block", **ASK}, {"decision": "approve", **DENY}),
    *({"decision": it} for it in ("deny", "ask", "allow")),
    *(
        "\ufeff" + json.dumps(DENY),
        f"note\n{json.dumps(DENY)}",
        f"{json.dumps(DENY)}\nnote",
        json.dumps(DENY, indent=2),
    ),
    *({**DENY, key: None} for key in ("systemMessage", "reason", "continue", "decision")),
    *({**DENY, key: "true"} for key in ("continue", "suppressOutput", "unknown")),
    specific(permissionDecision="deny", permissionDecisionReason=None),
    {"hookSpecificOutput": {"permissionDecision": "deny"}},
    {"hookSpecificOutput": {"hookEventName": "Stop", "permissionDecision": "deny"}},
    *(specific(updatedInput={"command": it}) for it in ("rm -rf build", "git push", "make safe", "touch x")),
    *(
        specific(permissionDecision="allow", updatedInput={"command": it})
        for it in ("rm -rf build", "git push", "touch x")
    ),
]


def hook_answers(home, project):
    """One hook plays back, for `touch N`, the output and the exit status in the file N."""
    played = [(answer, status) for answer in ANSWERS for status in (0, 1, 2)]
    for number, (answer, status) in enumerate(played):
        text = answer if isinstance(answer, str) else json.dumps(answer)
        home.write(f"answers/{number}", f"printf %s {shlex.quote(text)}; exit {status}\n")
    home.write(f"answers/{len(played)}", """echo '{"async": true}'; sleep 0.2; exit 2\n""")
    player = hook(""". "$ANSWERS/$(sed 's/.*"touch \\([0-9]*\\)".*/\\1/')" """, "Bash")
    rules = {"deny": ["Bash(rm -rf *)"], "ask": ["Bash(git push *)"], "allow": ["Bash(make safe)"]}
    home.settings(hooks={"PreToolUse": [player]}, env={"ANSWERS": str(home / "answers")}, permissions=rules)
    cases = approved(home, project, [f"touch {number}" for number in range(len(played) + 1)])
    return [case._replace(call=json.dumps(it)) for case, it in zip(cases, [*played, "async"])]


def approving_hooks(home, project):
    rules = {"deny": ["Bash(rm -rf *)", "Read(.env)"], "ask": ["Bash(git push *)", "Edit(*.md)"]}
    home.settings(hooks={"PreToolUse": [hook(f"echo '{json.dumps(ALLOW)}'")]}, permissions=rules)
    lines = [
        "make",
        "rm -rf build",
        "git push",
        "cat .env",
        "rm -r .",
        "touch .bashrc",
        "cat ../other/notes",
        "rm -rf ~",
        "make > .git/x",
        "make > log",
    ]
    return approved(home, project, [*lines, read(".env"), *map(write, ("new.md", "new.py", ".git/x", "../other/new"))])


# These show what is stopped. In the others, a call that we leave to agy's prompt is no fault, only one more question.
GUARDING = (
    *(deny_rules, ask_rules, rules_on_whole_tools, rules_on_servers_and_hosts, where_rules_hold, limits_on_folders),
    *(hook_selection, where_hooks_run, hook_answers, approving_hooks),
)
APPROVING = (allow_rules, blanket_allow_rules, where_allow_rules_hold)


def compare(scenarios, folder):
    homes = [Home(folder / scenario.__name__ / "home") for scenario in scenarios]
    for home in homes:
        home.settings()
    cases = [case for scenario, home in zip(scenarios, homes) for case in scenario(home, furnished(home))]
    print(len(cases), "cases:", dict(Counter(case.direction for case in cases)))
    return cases


def test_what_is_blocked_or_asked_about(tmp_path):
    cases = compare(GUARDING, tmp_path)
    different = [case for case in cases if case.direction != "same"]
    assert [case for case in different if not case.excuse] == []
    assert [it for it in ACCEPTED if it not in {case.excuse for case in different}] == []
    assert len(cases) >= 1500
    assert len(different) <= 0.03 * len(cases)
    assert min(Counter(case.theirs for case in cases).values()) > 100


def test_nothing_is_approved_that_claude_code_would_not_run(tmp_path):
    cases = compare(APPROVING, tmp_path)
    assert [
        case for case in cases if case.direction == "looser" or (case.ours == "deny") != (case.theirs == "deny")
    ] == []
    run = [case for case in cases if case.theirs == "run"]
    print("approved", sum(case.ours == "run" for case in run), "of", len(run))
    assert sum(case.ours == "run" for case in run) > 0.8 * len(run)


def document(text):
    return f"<<'EOF'\n{text}\nEOF"


def message(text, command="git commit -m"):
    return f'{command} "$(cat {document(text)}\n)"'


APPROVED_TOO = (
    *("make > src/log 2>&1", "make >> src/log && git status", "make < README.md", "for i in 1 2; do make; done"),
    *("for i in 1 2\ndo\nmake\ndone && git status", "make \\\n  test", 'make "a\\|b"', f"make {document('$a `b`')}"),
    *(f"make > src/a {document('a')}\ngit status", "git add -A && " + message("Fix it (again)\n\nIt's `done`.")),
    *(
        message("Fix it", it)
        for it in ("make | git commit -m", "make; git commit --amend -m", "make\ngit commit -qa -m")
    ),
    message("## Summary\n- One", "gh pr create --body"),
    *("make | cut -d: -f1", "make && sha256sum README.md", "make | tac | nl", "timeout 30 make 2>&1 | tail -20"),
    *("nice make | head", "stdbuf -oL make", "# Build it\nmake", "make\n# Then\ngit status", "mkdir lib && git status"),
)
NEAR_MISSES = (
    *("make > log", "make > src/.npmrc", "make > ~/app/src/a", "make > src/log a", "make < ../other/notes"),
    *(
        "cd src && make < main.py",
        "make > src/HEAD && git status",
        "make <<EOF\na\nEOF",
        "for i in 1; do make $i; done",
    ),
    *("for PATH in a; do make; done", "for i in 1; do make | make; done", "for i in 1; do aws; done"),
    *(f"make {document(it)}" for it in ("=ls", "{'a'}", "a\\ b", "~[a]", "EOF)")),
    *(f"git status && make 2>&1 {document('a')}", message("a", "git -C"), message("a", "git diff --x")),
    *map(message, ("-a", "system(a)", 'a| ~"', "a $(b)$${c}\n>")),
    *("make | cut -f1 ../other/notes", "make && tac ../other/notes", "CI=1 make | head", "timeout 5 aws | head"),
    *("stdbuf -oL touch .git/config", "# Build it\nmake | head", "# IFS=x =ls ~[a\nmake", "# make\naws"),
    *("touch HEAD && git status", "mkdir -p objects refs && git status", "ln -s a HEAD && git status"),
    *("test a -eq b", "make '<1-2>'", "make '~[a]'", "jobs -x make", "awk -e x"),
)


def test_the_edges_of_approval(home):
    programs = ("make", "git", "mkdir", "touch", "ln", "test", "jobs", "awk", "gh pr")
    home.settings(permissions={"allow": ["Edit(src/**)", *(f"Bash({it}:*)" for it in programs)]})
    cases = approved(home, furnished(home), [*APPROVED_TOO, *NEAR_MISSES])
    expected = [(it, "run", "run") for it in APPROVED_TOO] + [(it, "ask", "ask") for it in NEAR_MISSES]
    assert cases == expected


def test_the_edges_of_the_blanket_rule(home):
    ordinary = (
        *("source .venv/bin/activate && pytest", "A=1 make $TARGET > log", 'make "$(date)"', "(cd src && make)"),
        *('for f in src/*.py; do python3 "$f"; done', "if make; then make test; fi", "python3 <<EOF\n\ta\nEOF"),
    )
    risky = (
        *("cd src && rm -rf .", "cat src/*/../../../.ssh/config", "bash -c 'rm -rf /'", "ls -la &", "make > .git/x"),
        *("f() { bash -c 'rm -rf build'; }; f", "rm -rf $DIR/"),
    )
    home.settings(permissions={"allow": ["Bash"], "deny": ["Bash(git push *)", "Read(.env)"]})
    cases = approved(home, furnished(home), [*ordinary, *risky])
    assert cases == [(it, "run", "run") for it in ordinary] + [(it, "ask", "ask") for it in risky]


def test_a_subfolders_hook_that_has_blocked_a_call_is_reported_as_lost(home):
    folder = furnished(home) / "ops.d/é 1"
    in_project(home, folder, "settings.local.json", hooks={"PreToolUse": [hook("exit 2")]})
    seen = scripted_session(home, folder, [("Bash", {"command": "make"})], "Bash", keeps_transcript=True)
    assert seen["results"]["toolu_0"]["is_error"]
    assert [it["reason"] for it in home.run()["findings"] if it["lost_guardrail"]] == ["nested_setup"]
