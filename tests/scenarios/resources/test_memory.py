import json
import shutil

import pytest

from tests.support.home import RULES, git, markdown


@pytest.fixture
def rules(home, front):
    def read(folder=RULES):
        return {name: front(home / folder / name) for name in home.names(folder)}

    return read


def only(mapping):
    (value,) = mapping.values()
    return value


def test_instructions_and_their_imports_are_always_on(home, rules):
    home.write(".claude/CLAUDE.md", "Be brief. See @style.md, not `@code.md` or a@b.md.\n<!-- @hidden.md -->\n")
    for name in ("style", "code", "hidden"):
        home.write(f".claude/{name}.md", f"Text of {name}. @CLAUDE.md\n")
    home.apply()
    assert {name: rule["trigger"] for name, rule in rules().items()} == {
        "instructions-claude.md": "always_on",
        "instructions-import-style.md": "always_on",
    }
    assert "hidden" not in rules()["instructions-claude.md"]["body"]


@pytest.mark.parametrize(
    ("paths", "globs"),
    [
        ('"src/**/*.{ts,tsx}"', "**/src/**/*.ts, **/src/**/*.tsx"),
        ('["*.py", "./docs/"]', "**/*.py, **/docs, **/docs/**"),
        ("**/*.go, Makefile", "**/*.go, **/Makefile, **/Makefile/**"),
    ],
)
def test_paths_become_globs_that_agy_can_match(home, rules, paths, globs):
    home.write(".claude/rules/a.md", markdown(paths=paths))
    home.apply()
    assert (only(rules())["trigger"], only(rules())["globs"]) == ("glob", globs)


@pytest.mark.parametrize("name", ["My Project", "日本語", "a_b.c", "long/" * 45 + "end"])
def test_a_repository_is_matched_to_its_memory(home, rules, name):
    project = home.project(name)
    home.note(project, "MEMORY", "A fact kept only in the index.\n")
    home.apply()
    assert only(rules())["globs"] == f"{project}/**"

    home.apply(include_repos=True)
    assert rules() == {}
    assert only(rules(project / ".agents/rules"))["trigger"] == "always_on"
    assert "A fact kept only" in only(rules(project / ".agents/rules"))["body"]
    assert not home.apply()["changed"]


def test_a_repositorys_memory_reaches_its_worktrees(home, rules):
    main = home.project("main")
    git(main, "commit", "--allow-empty", "-m", "Start")
    git(main, "worktree", "add", str(home / "fix"))
    home.note(main, "fact", "A fact.")
    home.apply()
    assert only(rules())["globs"] == f"{main}/**, {home.path}/fix/**"
    assert home.apply(include_repos=True).reason("fact") == "migrated"
    assert only(rules())["globs"] == f"{home.path}/fix/**"
    assert not home.apply()["changed"]


def test_an_unrecorded_project_is_found_through_its_transcript(home, rules):
    home.project("other")
    (home / "headless").mkdir()
    note = home.note(home / "headless", "fact", "A fact.")
    home.write(note.parent.parent / "s.jsonl", "{}\n" + json.dumps({"cwd": str(home / "headless")}))
    home.apply()
    assert only(rules())["globs"] == f"{home.path}/headless/**"


def test_memory_that_two_projects_share_is_never_guessed_or_made_global(home):
    home.project("a_b")
    home.note(home.project("a.b"), "fact", "Whose?")
    result = home.apply(only="memory", include_repos=True, include_orphan_memory=True)
    assert (result.reason("fact"), result["changed"]) == ("shared_memory", False)


def test_orphan_memory_moves_only_on_request(home, rules):
    home.note("/gone", "fact", "Old.")
    assert home.apply().finding("fact")["option"] == "include_orphan_memory"
    assert rules() == {}
    home.apply(include_orphan_memory=True)
    assert only(rules())["trigger"] == "always_on"
    assert not home.apply()["changed"]


def test_an_unplugged_drive_is_not_a_deletion(home, tmp_path):
    project = home.project(tmp_path / "drive/app")
    home.note(project, "fact", "A fact.")
    home.apply(include_repos=True)
    shutil.move(tmp_path / "drive", tmp_path / ".away")
    assert not home.apply(include_repos=True).changes_beyond_the_note
    shutil.move(tmp_path / ".away", tmp_path / "drive")
    home.roll_back()
    assert home.names(project) == [".git"]


def test_a_long_note_is_split_by_bytes_and_stale_parts_go(home, rules):
    note = home.note(home.path, "long", "語" * 11_000)
    home.apply()
    assert list(rules())[:3] == ["memory--index.md", "memory-long-1.md", "memory-long-2.md"]
    assert all((home / RULES / name).stat().st_size <= 12_000 for name in rules())
    assert sum(rule["body"].count("語") for name, rule in rules().items() if "long" in name) == 11_000
    home.note(home.path, "long", "Short now.")
    home.apply()
    assert list(rules()) == ["memory-long.md"]
    note.unlink()
    home.apply()
    assert home.holds_only_withdrawn_copies()


def test_a_part_never_takes_another_notes_name(home, rules):
    home.note(home.path, "a", "Word " * 3000)
    home.note(home.path, "a-1", "Its own note.")
    assert {it["reason"] for it in home.apply(only="memory")["findings"]} == {"home_memory"}
    assert len(rules()) == 3


def test_only_real_links_change(home, rules):
    code = 'if [[ -f x ]]; df[["a"]] `[[other-note]]` [[missing]]'
    home.note(home.path, "MEMORY", f"{code} [[other-note]] [[other-note|this]] [that](other-note.md#top) @[x](~/a)")
    home.note(home.path, "other-note", "Other.")
    home.apply()
    file = "memory-other-note.md"
    expected = f"{code} [other-note]({file}) [this]({file}) [that]({file}#top) @\\[x](~/a)\n"
    assert rules()["memory-memory.md"]["body"].endswith(expected)


@pytest.mark.parametrize("count", [40, 450, 1500])
def test_past_the_budget_notes_load_on_demand_and_instructions_still_always(home, rules, count):
    home.write(".claude/CLAUDE.md", "An instruction.\n\n" * 800)
    home.note(home.path, "MEMORY", "The index.")
    for number in range(count):
        home.note(home.path, f"fact-{number}", markdown("Text. " * 150, description=f"About {number}"))
    home.run()
    every = rules()
    always = [name for name, rule in every.items() if rule["trigger"] == "always_on"]
    assert {"instructions-claude-1.md", "instructions-claude-2.md", "memory-memory.md", "memory--index.md"} <= {*always}
    assert sum((home / RULES / name).stat().st_size for name in always) <= 60_000
    assert {rule["trigger"] for name, rule in every.items() if name not in always} == {"model_decision"}
    index = every["memory--index.md"]["body"]
    assert all(name in index for name in every if name not in always) or "memory-*.md" in index


def test_a_projects_overflow_is_not_advertised_in_other_folders(home, rules):
    project = home.project("app")
    for number in range(40):
        home.note(project, f"fact-{number}", "Text. " * 200)
    home.apply()
    assert {rule["trigger"] for rule in rules().values()} == {"glob", "manual"}


def test_what_the_link_cannot_carry_becomes_a_rule(home, rules):
    app = home.project("app")
    files = {"CLAUDE.md": "Root. @docs/a.md", "docs/a.md": "A", ".claude/CLAUDE.md": "B", "CLAUDE.local.md": "C"}
    for name, text in {**files, "api/CLAUDE.md": "D", "api/AGENTS.md": "Different"}.items():
        home.write(app / name, text)
    git(app, "add", "-A")
    home.apply(include_repos=True)
    found = {rule["body"].split()[-1]: rule.get("globs") for rule in rules(app / ".agents/rules").values()}
    assert found == {"A": None, "B": None, "C": None, "D": "**/api/**"}
    assert git(app, "ls-files", "-o", "--exclude-standard") == ""


def test_instructions_above_a_repository_apply_there_only(home, rules):
    home.project("work/app")
    home.write("work/CLAUDE.md", "Company style.")
    home.apply()
    assert only(rules())["globs"] == f"{home.path}/work/**"


@pytest.mark.parametrize("obstacle", ["link", "gitignore"])
def test_memory_that_its_repository_cannot_take_stays_in_the_global_plugin(home, rules, obstacle):
    app = home.project("app")
    home.note(app, "fact", "A fact.")
    home.write(app / ".claude/settings.json", {})
    home.link(app / ".agents", ".claude") if obstacle == "link" else home.write(app / ".gitignore", "!*.md\n")
    home.apply()
    result = home.apply(include_repos=True)
    assert (result.reason("fact"), result["changed"], len(rules())) == ("scoped_by_glob", False, 1)


def test_a_claude_md_that_agy_would_cut_off_becomes_rules(home, rules):
    app = home.project("app")
    home.write(app / "CLAUDE.md", "A line of advice.\n\n" * 2000)
    assert home.apply(include_repos=True).reason("app/CLAUDE.md") == "carried_as_rule"
    assert sum(rule["body"].count("advice") for rule in rules(app / ".agents/rules").values()) == 2000
    assert not (app / "AGENTS.md").is_symlink()
