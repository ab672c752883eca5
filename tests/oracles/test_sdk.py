"""Google's runtime loads the skills and rules that we write or link, and means by them what we do."""

import re

import pytest

from tests.oracles.sdk import session, skills_paths
from tests.support.home import CONFIG, RULES, markdown
from tests.support.schemas import agy_files, validate_home
from tests.support.team import Team, convert

pytestmark = pytest.mark.third_party

# Frontmatter as people write it, and the description that Claude Code reads in it.
DESCRIPTIONS = {
    "plain": ("description: Sorts bugs", "Sorts bugs"),
    "colon": ("description: Use when: tests fail", "Use when: tests fail"),
    "hint": ("description: Hinted\nargument-hint: [a] [b]", "Hinted"),
    "backtick": ("description: `make` runs it", "`make` runs it"),
    "comment": ("description: Fixes issue #12", "Fixes issue"),
    "repeated": ("description: First\ndescription: Second", "Second"),
    "tabs": ("description: Tabbed\nallowed-tools:\n\t- Read", "Tabbed"),
    "metadata": ("description: Tagged\nmetadata: text", "Tagged"),
    "folded": ("description: >\n  One\n  line", "One line"),
    "block": ("description: |\n  Two\n  lines", "Two\nlines"),
    "quotes": ("description: 'It''s \"so\" \\ true'", 'It\'s "so" \\ true'),
    "unicode": ("description: Grüße 日本語 🚀", "Grüße 日本語 🚀"),
    "escapes": ('description: "\\ud83d\\ude80 and\\/or"', "🚀 and/or"),
    "dashes": ('description: "a \\x2d-- b"', "a --- b"),
    "flag": ("description: Offered\ndisable-model-invocation: no", "Offered"),
    "long": (f"description: {'x' * 2000}", "x" * 1023 + "…"),
}


def test_every_skill_and_command_loads_under_its_name_and_description(home):
    shop = home.project("src/My Shop")
    expected = {}
    plugin = home.plugin("kit@tools", {})
    for number, scope in enumerate((home / ".claude", shop / ".claude", plugin)):
        for kind, (fields, description) in DESCRIPTIONS.items():
            skill, command = f"skill-{number}-{kind}", f"command-{number}/{kind}"
            home.write(scope / f"skills/{skill}/SKILL.md", f"---\nname: {skill}\n{fields}\n---\nText.\n")
            home.write(scope / f"commands/{command}.md", f"---\n{fields}\n---\nText.\n")
            expected.update({skill: description, command.replace("/", "-"): description})
    for folder, text, name, description in [
        ("bare", "# Bare text\n\nMore.\n", "bare", "Bare text"),
        ("nameless", markdown(description="No name"), "nameless", "No name"),
        ("pdf", markdown(name="PDF Tools", description="Renamed"), "pdf-tools", "Renamed"),
        ("windows", "\ufeff" + markdown(name="windows", description="Saved").replace("\n", "\r\n"), "windows", "Saved"),
    ]:
        home.write(f".claude/skills/{folder}/SKILL.md", text)
        expected[name] = description
    home.write(".claude/skills/off/SKILL.md", markdown(name="off", description="Switched off"))
    home.write(
        ".claude/skills/manual/SKILL.md", markdown(name="manual", description="M", disable_model_invocation="yes")
    )
    home.settings(skillOverrides={"off": "off"})
    result = home.run(include_repos=True)
    validate_home(home, shop)
    assert result.reason("skill-0-plain") == "migrated", "a skill that is fine is linked, not copied"

    # The control: without our repair, this text does not load.
    home.write(f"{CONFIG}/skills/control/SKILL.md", markdown(name="control", description="Use when: tests fail"))
    loaded = session(home, [shop], skills_paths(home, shop)).skills
    assert sorted(loaded.values()) == sorted(expected.items())


def marks(view):
    return set(re.findall(r"MARK-([\w-]+)", view))


def show_plugin_rules(home):
    """This runtime does not look into plugins."""
    home.write(f"{CONFIG}/rules.json", {"entries": [{"path": str(home / RULES)}]})


def test_a_projects_memory_comes_with_its_files_and_no_others(home):
    folders = {"spaces": "My Project", "comma": "a, b", "brackets": "app[1]", "braces": "{x}", "kanji": "日本語"}
    expected = {}
    for mark, folder in {**folders, "plain": "shop", "longer": "shop-two"}.items():
        project = home.project(f"src/{folder}")
        home.note(project, "MEMORY", f"MARK-{mark}\n")
        expected.update({home.write(project / name, "Text.\n"): {mark} for name in ("top.txt", ".hidden/deep/a.py")})
    expected.update({home.write(f"{folder}/a.py", "Text.\n"): set() for folder in ("src", "src/app1", "other/shop")})
    home.run()
    validate_home(home)
    show_plugin_rules(home)
    views = session(home, [home.path], files=list(expected)).views
    assert {path: marks(view) for path, view in views.items()} == expected


def test_a_rule_comes_with_the_files_that_its_paths_name(home):
    shop = home.project("work/shop")
    for mark, paths in {
        "suffix": '"*.py"',
        "braces": '"src/**/*.{ts,tsx}"',
        "folder": "docs",
        "list": '\n  - "src/api/**"\n  - Makefile',
        "commas": "lib/*.go, ./cmd/*.go",
    }.items():
        home.write(shop / f".claude/rules/{mark}.md", markdown(f"MARK-{mark}\n", paths=paths))
    home.write(shop / "web/.claude/rules/nested.md", "MARK-nested\n")
    home.write(".claude/rules/user.md", markdown("MARK-user\n", paths='"**/*.sql"'))
    expected = {
        "a.py": {"suffix"},
        "src/api/v1/a.py": {"suffix", "list"},
        "src/a.ts": {"braces"},
        "src/ui/a.tsx": {"braces"},
        "docs/guide/a.md": {"folder"},
        "tools/Makefile": {"list"},
        "lib/a.go": {"commas"},
        "cmd/a.go": {"commas"},
        "web/ui/a.css": {"nested"},
        "db/a.sql": {"user"},
        **{name: set() for name in ("a.pyi", "a.ts", "src/a.js", "docs.md", "lib/deep/a.go", "website/a.css")},
    }
    files = [home.write(shop / name, "Text.\n") for name in expected]
    home.run(include_repos=True)
    show_plugin_rules(home)
    views = session(home, [shop], files=files).views
    assert {str(path.relative_to(shop)): marks(view) for path, view in views.items()} == expected


def test_every_rule_loads_whole_and_inlines_no_file(home):
    shop = home.project("src/shop")
    private = home.write("private.md", "MARK-private\n")
    home.write(".claude/CLAUDE.md", "\ufeffMARK-user\r\n")
    home.write(shop / "CLAUDE.local.md", "MARK-local\n")
    home.note(shop, "odd", markdown("MARK-odd\n", description='"Use when: \\ud83d\\ude80 \\x2d-- and\\/or"'))
    home.note(shop, "include", f"MARK-include @[x]({private})\n\n```\n@[y](~/private.md)\n```\n@[a [b]]({private})\n")
    # Over the limit of one rule, and under the 48 KiB at which the runtime cuts off a file and all its rules.
    home.note(shop, "long", "".join(f"MARK-part-{number} {'語' * 1000}\n\n" for number in range(10)))
    home.run(include_repos=True)
    # The runtime shows only glob rules, so each becomes one. Nothing else in it changes.
    for path in (path for schema, path in agy_files(home, shop) if schema == "agy-rule"):
        home.write(path, re.sub(rb"trigger: \w+", b'trigger: glob\nglobs: "*.txt"', path.read_bytes(), count=1))
    home.write(shop / ".agents/rules/control.md", markdown(f"@[x]({private})\n", trigger="glob", globs='"*.py"'))
    home.write(shop / ".agents/rules/dropped.md", markdown("MARK-dropped\n", globs='"*.py"'))
    show_plugin_rules(home)
    files = [home.write(shop / name, "Text.\n") for name in ("a.txt", "control.py")]
    ours, control = session(home, [shop], files=files).views.values()
    assert marks(ours) == {"user", "local", "odd", "include", *(f"part-{number}" for number in range(10))}
    assert ours.count("語" * 1000) == 10
    assert marks(control) == {"private"}


def test_a_converted_repository_loads_from_a_fresh_clone_and_a_laptop_run_adds_nothing(home, tmp_path):
    team = Team(tmp_path / "team")
    convert(team.colleague)
    team.push()
    shop = team.clone_to(home)
    query = str(home.write(shop / "db/a.sql", "select 1;\n"))

    def loaded():
        found = session(home, [shop], skills_paths(home, shop), [query])
        texts = ("Run `make test`", "Name things plainly.")
        return sorted(it[0] for it in found.skills.values()), [
            *map(found.rules.count, texts),
            found.views[query].count("No SELECT"),
        ]

    assert loaded() == (["flaky", "pricing", "release"], [1, 1, 1])
    home.run(include_repos=True)
    assert loaded() == (["flaky", "pricing", "release"], [1, 1, 1])
