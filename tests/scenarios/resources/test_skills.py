import os

import pytest

from tests.support.home import CONFIG, git, markdown

MANIFEST = f"{CONFIG}/skills.json"


def skill(home, folder, text=None, top=".claude/skills"):
    return home.write(f"{top}/{folder}/SKILL.md", text or markdown(name=folder, description="Does it"))


def test_a_sound_skill_is_linked_not_copied(home):
    skill(home, "triage", markdown("See ~/.claude, pay $50, awk '{print $1}'.\n", name="triage", description="d"))
    assert home.apply().reason("triage") == "migrated"
    assert home.json(MANIFEST) == {"entries": [{"path": str(home / ".claude/skills")}]}
    assert home.names(f"{CONFIG}/skills") == []


def test_a_switch_in_one_project_cannot_be_kept_and_is_named(home):
    skill(home, "linked")
    skill(home, "repaired", markdown(description="It has no name"))
    skill(home, "other")
    home.write(".claude/commands/sync.md", markdown(description="Sync"))
    shop, off = home.project("shop"), ("linked", "repaired", "sync")
    home.write(shop / ".claude/settings.local.json", {"skillOverrides": dict.fromkeys(off, "off")})
    result = home.apply()
    assert result.reason("other") == "migrated"
    for finding in map(result.finding, off):
        assert (finding["outcome"], finding["notice"]) == ("adapted", True)
        assert f"It is off in {shop}." in finding["detail"]


def test_what_claude_does_not_load_is_excluded(home):
    for name in ("on", "off", "group/nested", "synced/theirs"):
        skill(home, name, markdown(name=f'"{os.path.basename(name)}"', description="d"))
    home.settings(skillOverrides={"off": "off"})
    result = home.apply()
    assert home.json(MANIFEST)["entries"][0]["exclude"] == ["group", "off", "synced"]
    assert [result.reason(name) for name in ("off", "group", "synced")] == [
        "switched_off",
        "malformed",
        "no_counterpart",
    ]


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        ("# Sort bugs\n\nBody.\n", "triage", "Sort bugs"),
        (markdown(description="No name"), "triage", "No name"),
        (markdown(name="triage", description="Use when: tests fail"), "triage", "Use when: tests fail"),
        (markdown(name="triage", description="d", argument_hint="[a] [b]"), "triage", "d"),
        (markdown(name="PDF Tools", description="d"), "pdf-tools", "d"),
        (markdown(name="triage", description="x" * 2000), "triage", "x" * 1023 + "…"),
        (markdown("Run ${CLAUDE_SKILL_DIR}/run.sh\n", name="triage", description="d"), "triage", "d"),
    ],
)
def test_a_skill_that_agy_would_drop_or_misname_is_repaired(home, front, text, name, description):
    skill(home, "sound")
    skill(home, "triage", text)
    home.write(".claude/skills/triage/scripts/run.sh", "true")
    home.apply()
    repaired = front(home / f"{CONFIG}/skills/{name}/SKILL.md")
    assert (repaired["name"], repaired["description"]) == (name, description)
    assert "${CLAUDE" not in repaired["body"]
    assert (home / f"{CONFIG}/skills/{name}/scripts").resolve() == home / ".claude/skills/triage/scripts"
    assert home.json(MANIFEST)["entries"][0]["exclude"] == ["triage"]

    skill(home, "triage")
    home.apply()
    assert home.names(f"{CONFIG}/skills") == []


def test_a_body_past_agys_limit_continues_in_a_second_file(home, front):
    body = "".join(f"Paragraph {number}.\n\n" for number in range(3000))
    skill(home, "long", markdown(body, name="long", description="d"))
    home.apply()
    first = front(home / f"{CONFIG}/skills/long/SKILL.md")["body"]
    assert len(first.encode()) <= 24_000
    assert (first + home.text(f"{CONFIG}/skills/long/SKILL.continued.md")).count("Paragraph") == 3000


@pytest.mark.parametrize(("text", "reason"), [(None, "already_there"), ("Mine.\n", "exists")])
def test_the_users_skill_of_that_name_stays(home, text, reason):
    skill(home, "other")
    skill(home, "triage")
    skill(home, "triage", text, f"{CONFIG}/skills")
    before = home.snapshot()
    assert home.apply().reason("triage") == reason
    assert home.json(MANIFEST)["entries"][0]["exclude"] == ["triage"]
    home.roll_back()
    assert home.snapshot() == before


def test_a_project_gets_a_relative_entry_and_is_registered(home):
    app = home.project("my app")
    skill(home, "deploy", top=app / ".claude/skills")
    skill(home, "odd", "No frontmatter.\n", app / ".claude/skills")
    home.write(app / ".claude/skills/odd/notes.txt", "")
    git(app, "add", "-A")
    (project,) = home.apply(include_repos=True)["projects"]
    assert home.json(app / ".agents/skills.json") == {"entries": [{"path": ".claude/skills", "exclude": ["odd"]}]}
    assert os.readlink(app / ".agents/skills/odd/notes.txt") == "../../../.claude/skills/odd/notes.txt"
    registered = home.json(f"{CONFIG}/projects/{project['id']}.json")
    assert registered["projectResources"]["resources"] == [{"folderUri": app.as_uri()}]


def test_a_project_is_registered_once_and_only_on_request(home):
    app = home.project("app")
    skill(home, "deploy", top=app / ".claude/skills")
    assert home.apply(include_repos=True, register_projects=False)["projects"] == []
    theirs = {"id": "theirs", "projectResources": {"resources": [{"gitFolder": {"folderUri": app.as_uri()}}]}}
    home.write(f"{CONFIG}/projects/theirs.json", theirs)
    assert home.apply(include_repos=True)["projects"] == [{"path": str(app), "id": "theirs"}]
    assert home.names(f"{CONFIG}/projects") == ["theirs.json"]


def test_a_registration_stays_until_no_resource_needs_it(home):
    app = home.project("app")
    skill(home, "deploy", top=app / ".claude/skills")
    home.note(app, "fact", "A fact.")
    home.apply(include_repos=True)
    home.roll_back(only="skills")
    assert len(home.names(f"{CONFIG}/projects")) == 1
    home.roll_back(only="memory")
    assert home.names(f"{CONFIG}/projects") == []


def test_a_skills_folder_that_both_tools_share_is_left_alone(home):
    app = home.project("app")
    skill(home, "deploy", top=app / ".agents/skills")
    home.link(app / ".claude/skills", "../.agents/skills")
    home.write(app / ".claude/commands/ship.md", "Ship.\n")
    result = home.apply(include_repos=True)
    assert (result.reason("deploy"), result.reason("ship")) == ("already_there", "migrated")
    assert home.json(app / ".agents/skills.json") == {"entries": [{"path": ".agents/migrated-skills/ship"}]}
    assert "Ship." in home.text(app / ".agents/migrated-skills/ship/SKILL.md")
    assert home.names(app / ".agents/skills") == ["deploy"]


def test_a_limit_that_a_skill_puts_on_itself_is_a_lost_guardrail(home):
    skill(home, "audit", markdown(name="audit", description="d", disallowed_tools="Bash"))
    assert home.apply().finding("audit: disallowed-tools")["lost_guardrail"]
