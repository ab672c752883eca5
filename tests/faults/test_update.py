"""A home that release 1.0.0 migrated blocks all through an update, and runs no hook twice."""

import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile import transaction
from tests.support import release
from tests.support.agy import fire
from tests.support.home import CONFIG, STATE

FILES = (f"{CONFIG}/hooks.json", f"{CONFIG}/plugins/kit/hooks.json", "app/.agents/hooks.json")
OWNERS = ["plugin", "project", "user"]


def noting(owner):
    command = f'echo {owner} >> "$HOME/ran"; grep -q "make {owner}" && exit 2'
    return {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}}


@pytest.fixture
def migrated(home):
    home.settings(**noting("user"), permissions={"deny": ["Bash(make * --force)"]})
    home.write(home.project("app") / ".claude/settings.json", noting("project"))
    home.plugin("kit@mk", {"hooks/hooks.json": noting("plugin")})
    release.run(home, include_repos=True)
    return home


def assert_guarded(home):
    for target in (*OWNERS, "x --force"):
        call = {"name": "run_command", "args": {"CommandLine": f"make {target}"}}
        answers = fire(home, [it for it in FILES if (home / it).exists()], "PreToolUse", home / "app", toolCall=call)
        assert {it["decision"] for it in answers} == {"deny"}, target
        assert sorted(home.text("ran").split()) == OWNERS
        (home / "ran").unlink()


def test_with_its_source_gone_it_gets_the_new_runtime(migrated):
    shutil.rmtree(migrated / ".claude")
    (migrated / ".claude.json").unlink()
    migrated.apply()
    assert list((migrated / STATE).glob("runtime/*/hooks/legacy.py"))
    assert_guarded(migrated)


@pytest.mark.parametrize("damage", ["runtime/start", "runtime/*/boot.py", "runtime/*/hooks/guard.py", "**/*.json"])
def test_with_its_source_gone_agy_asks_when_the_runtime_fails(migrated, damage):
    shutil.rmtree(migrated / ".claude")
    (migrated / ".claude.json").unlink()
    migrated.apply()
    for path in (migrated / STATE).glob(damage):
        path.write_text("")
    call = {"name": "run_command", "args": {"CommandLine": "ls"}}
    answers = fire(migrated, FILES, "PreToolUse", migrated / "app", toolCall=call)
    assert [it["decision"] for it in answers] == ["force_ask"] * len(["guard", *OWNERS])


@pytest.mark.parametrize("order", [["permissions", "hooks", "plugins"], ["plugins", "hooks", "permissions"], [()]])
def test_after_each_step_of_the_update(migrated, monkeypatch, order):
    steps, take = [], transaction.Transaction.take

    def checked(self, step):
        take(self, step)
        if (
            step.path.endswith(("/hooks.json", "/dispatch.json", "/guard.json", "/start"))
            or f"{STATE}/hooks/" in step.path
        ):
            steps.append(step.path)
            assert_guarded(migrated)

    monkeypatch.setattr(transaction.Transaction, "take", checked)
    assert sum(migrated.run(only=resource)["withdrawn_count"] for resource in order) == 0
    assert {str(migrated / it) for it in FILES} < set(steps)
    assert not any((migrated / it).exists() for it in (*FILES[1:], f"{STATE}/hooks", f"{STATE}/guard.json"))


def test_a_hook_that_the_user_switched_off_stays_off(migrated):
    migrated.merge(FILES[0], **{"claude-code-user": {"enabled": False}})
    findings = migrated.run()["findings"]
    assert [it["reason"] for it in findings if it["lost_guardrail"]] == ["hook_switched_off"]
    assert len(migrated.dispatched("hooks")) == 2
