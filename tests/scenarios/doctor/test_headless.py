import os
import signal
import subprocess

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.binary import find_agy
from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._verify import transcript
from ansible_collections.devfleet.antigravity.plugins.module_utils._verify.headless import Agy, Request
from tests.support.fake_agy import CONVERSATION

PRO = "Gemini 3.1 Pro (High)"


@pytest.fixture
def ask(home):
    def run(prompt="Hello", timeout=30, check_model=True, **fields):
        request = Request(prompt, str(home.path), timeout, **fields)
        return Agy(options_from(home.arguments)).ask(request, check_model=check_model)

    return run


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_every_option_reaches_agy_as_written(home, install, ask):
    agy = install()
    prompt = 'It\'s $(touch pwned) `id`; "日本語"\nand a second line'
    folders = [str(home / ".claude"), str(home.path)]
    turn = ask(prompt, model=PRO, project="my shop", add_dirs=folders, conversation=CONVERSATION)
    assert (turn.answer, turn.log.logged_in) == (f"[gemini-3.1-pro-high]\n{prompt}", True)
    call = agy.calls[-1]
    assert call["arguments"][2:] == [
        *("--output-format", "json"),
        *("--print-timeout", "60s", "--model", PRO, "--project", "my shop", "--conversation", CONVERSATION),
        *("--add-dir", folders[0], "--add-dir", folders[1], "-p", prompt),
    ]
    assert (call["cwd"], call["environment"]["HOME"], call["stdin_is_closed"]) == (folders[1], folders[1], True)
    assert not os.path.exists(call["arguments"][1])


def test_a_base_model_is_accepted_and_the_conversation_is_returned(install, ask):
    install()
    turn = ask(model="Gemini 3.1 Pro")
    assert (turn.answer, turn.as_result()["conversation"]) == ("[gemini-3.1-pro-high]\nHello", CONVERSATION)


def test_an_old_agy_gets_neither_a_base_model_nor_the_json_flag(install, ask):
    agy = install(version="1.1.10")
    with pytest.raises(MigrationError, match="has no model"):
        ask(model="Gemini 3.1 Pro")
    assert ask().conversation is None
    assert "--output-format" not in agy.calls[-1]["arguments"]


def test_a_prompt_may_start_with_a_dash(install, ask):
    agy = install()
    assert ask("--version", continue_last=True).answer.endswith("\n--version")
    assert "--continue" in agy.calls[-1]["arguments"]


@pytest.mark.parametrize("mode", ["answers_on_stderr", "api_key"])
def test_an_answer_is_an_answer(install, ask, mode):
    install(mode)
    assert ask().answer.endswith("Hello")


@pytest.mark.parametrize("modes", [(), ("plain_models",)])
def test_an_unknown_model_is_refused_before_the_turn(install, ask, modes):
    agy = install(*modes)
    with pytest.raises(MigrationError, match=r"no model 'Gemini 3.1'.*Gemini 3.1 Pro \(High\)"):
        ask(model="Gemini 3.1")
    assert [call["arguments"] for call in agy.calls] == [["--version"], ["models"]]
    assert ask(model=PRO).answer.startswith("[gemini-3.1-pro-high]")
    assert ask(model="Gemini 3.1", check_model=False).answer.startswith("[gemini-3.8-flash-low]")


@pytest.mark.parametrize(
    ("modes", "fields", "message"),
    [
        (["logged_out"], {"timeout": 2}, "within 2 seconds.* not (be )?logged in, and waits for a browser"),
        (["login_refused"], {}, "not logged in"),
        (["crashes"], {}, "status 3"),
        (["no_answer"], {}, "without an answer"),
        (["offline"], {"model": PRO}, "cannot be checked"),
        ([], {"conversation": "other"}, "no conversation other"),
        ([], {"conversation": "other", "continue_last": True}, "not both"),
        ([], {"prompt": " \n"}, "empty"),
        ([], {"prompt": "a\0b"}, "NUL"),
        ([], {"prompt": "a" * 3_000_000}, "argument list too long"),
        ([], {"timeout": 0}, "at least 1"),
        ([], {"add_dirs": ["/no/such"]}, "/no/such is not a folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_names_its_cause(install, ask, modes, fields, message):
    install(*modes)
    with pytest.raises(MigrationError, match=message):
        ask(**fields)


def test_a_timeout_ends_all_that_agy_started(install, ask):
    agy = install("hangs")
    with pytest.raises(MigrationError, match="It is logged in, so raise timeout"):
        ask(timeout=2)
    assert not is_running(agy.calls[-1]["child"])


def test_a_process_that_agy_leaves_does_not_hold_the_answer_back(install, ask):
    agy = install("leaves_a_child")
    assert ask().answer.endswith("Hello")
    assert is_running(agy.calls[-1]["child"])
    os.kill(agy.calls[-1]["child"], signal.SIGKILL)


def test_agy_is_found_with_the_path_reset(home, ask, monkeypatch):
    monkeypatch.setenv("PATH", ".")
    program = home.write(".local/bin/agy", "#!/bin/sh\n", 0o755)
    assert find_agy(str(home.path), None) == str(program)
    with pytest.raises(MigrationError, match=r"no agy program at .*no-agy-here"):
        ask()


def test_a_transcript_grows_stays_private_and_keeps_text_as_text(home):
    path = str(home / "notes/agy.md")
    transcript.append(path, Request("First", "", 1), "```\n# Not a heading")
    transcript.append(path, Request("Second", "", 1), "", "It timed out.")
    text = home.text(path)
    assert "### Answer\n\n````text\n```\n# Not a heading\n````\n" in text
    assert text.index("First") < text.index("Second") < text.index("It timed out.")
    assert home.mode(path) == 0o600
