"""A policy's allow_rules: approved once, for whoever has them."""

import shutil

import pytest

from tests.support.agy import decision

POLICY = {"allow_rules": ["Bash(git diff:*)", "command(ls)", "Bash(make)", "mcp__db"]}
APPROVED = "auto_approve"


@pytest.mark.parametrize(
    ("rule", "is_approved"),
    [
        ("Bash(git diff *)", True),
        ("Bash(git diff --stat)", True),
        ("Bash(ls -l:*)", True),
        ("Bash(make)", True),
        ("mcp__db__query", True),
        ("Bash(git:*)", False),
        ("Bash(git diff*)", False),
        ("Bash(git diff && curl example.com)", False),
        ("Bash(make:*)", False),
        ("mcp__db2__query", False),
    ],
)
def test_a_rule_needs_no_review_if_the_policy_covers_it(home, rule, is_approved):
    home.settings(permissions={"allow": [rule]})
    result = home.apply(policy=POLICY)
    assert (len(home.allowed()), len(result["proposal"]["allow"])) == ((1, 0) if is_approved else (0, 1))


def test_an_older_agy_gets_no_wider_rule_than_was_approved(home):
    home.settings(permissions={"allow": ["Bash(make)", "Bash(ls:*)"]})
    home.apply(policy=POLICY, agy_version="1.5.3")
    assert home.allowed() == ["command(ls)"]


def test_a_projects_rule_stays_in_its_project_and_nobody_gains_a_rule(home):
    shop = home.project("src/shop")
    home.write(shop / ".claude/settings.local.json", {"permissions": {"allow": ["Bash(make)"]}})
    home.apply(policy=POLICY)
    assert [decision(home, *call) for call in (("make", shop), ("make",), ("git diff", shop))] == [APPROVED, None, None]


@pytest.mark.parametrize("source", ["followed", "gone", "detached"])
def test_an_approval_holds_until_a_list_drops_it(home, source):
    home.settings(permissions={"allow": ["Bash(make)", "Bash(git diff:*)"]})
    home.apply(policy=POLICY, state="detached" if source == "detached" else "present")
    if source == "gone":
        shutil.rmtree(home / ".claude")
    assert not home.apply()["changed"]
    assert not home.apply(policy=POLICY)["changed"]

    home.apply(policy={"allow_rules": ["command(git diff)"]})
    assert [decision(home, it) for it in ("make", "git diff")] == [None, APPROVED]


@pytest.mark.parametrize(
    "options",
    [{"policy": POLICY, "apply_permissions": False}, {"policy": {**POLICY, "never_allow_rules": ["command(ls)"]}}],
)
def test_a_refusal_beats_an_approval(home, options):
    home.settings(permissions={"allow": ["Bash(ls:*)"]})
    home.apply(policy=POLICY)
    home.apply(**options)
    assert home.allowed() == []


def test_a_reviewers_approval_outlasts_the_policys(home):
    home.settings(permissions={"allow": ["Bash(git diff:*)"]})
    review = {"apply_permissions": True, "approved_permissions": ["command(git diff)"]}
    home.apply(policy=POLICY, **review)
    home.apply(policy={"allow_rules": []}, **review)
    assert decision(home, "git diff") == APPROVED
