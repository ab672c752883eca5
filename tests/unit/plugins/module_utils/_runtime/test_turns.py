"""Claude Code's events fire when they would have there, although agy's fire on other occasions too."""

import json
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.agy import answered, prompted, told, write_steps

LOG = {"command": 'cat >> "$HOME/log"'}
REFUSE = {"command": "echo no >&2; exit 2"}


def logged(host, field):
    return [it[field] for it in host.log()]


def launch(host, *types):
    host.call("invoke_subagent", {"Subagents": [{"TypeName": it, "Prompt": f"Be {it}."} for it in types]})


def as_child(host, name="child"):
    return {"conversationId": name, "lastUserInput": "", "transcriptPath": str(host.home / f"{name}.jsonl")}


def test_a_subagent_starts_no_session(host):
    host.set_hooks({"SessionStart": [LOG], "SubagentStart": [LOG, {"command": "echo no", "matcher": "other"}]})
    launch(host, "reviewer")
    assert host.fire("SessionStart", **as_child(host)) is None
    for number in (0, 1):
        assert host.fire("PreInvocation", invocationNum=number, initialNumSteps=2 * number, **as_child(host)) is None
    (given,) = host.log()
    assert [given[it] for it in ("hook_event_name", "session_id", "agent_id", "agent_type")] == [
        *("SubagentStart", "c-1", "child", "reviewer")
    ]


def test_a_session_starts_although_its_prompt_is_not_known_yet(warm_host):
    warm_host.set_hooks({"SessionStart": [{"command": "echo hello"}]})
    assert warm_host.fire("SessionStart", lastUserInput="") is None
    assert warm_host.fire("PreInvocation") == {"injectSteps": [{"systemMessage": {"systemMessage": "hello"}}]}
    assert warm_host.fire("PreInvocation") is None


def test_subagents_that_start_together_are_told_apart_by_their_tasks(host):
    host.set_hooks({"SubagentStart": [LOG], "SubagentStop": [LOG, {**REFUSE, "matcher": "tester"}], "Stop": [REFUSE]})
    write_steps(host.transcript, prompted("Delegate."))
    launch(host, "reviewer", "tester")
    host.fire("PreInvocation", **as_child(host, "a"))
    assert logged(host, "agent_type") == [""]
    for name, kind, answer in (("a", "tester", {"decision": "continue", "reason": "no"}), ("b", "reviewer", None)):
        write_steps(host.home / f"{name}.jsonl", told(f"Be {kind}.", sender="c-1"), answered("Fine."))
        assert host.fire("Stop", **as_child(host, name)) == answer
        (given,) = host.log()
        assert (given["agent_type"], given["last_assistant_message"]) == (kind, "Fine.")
        own, parents = (Path(given[it]).read_text().splitlines() for it in ("agent_transcript_path", "transcript_path"))
        assert [json.loads(it[0])["message"]["content"] for it in (own, parents)] == [f"Be {kind}.", "Delegate."]


def test_a_wake_up_is_no_prompt_and_the_same_words_again_are_one(warm_host):
    warm_host.set_hooks({"UserPromptSubmit": [LOG]})
    for step, bound, prompts in (
        (prompted("fix the tests"), 1, ["fix the tests"]),
        (answered("It runs in the background."), 2, []),
        (prompted("fix the tests"), 3, ["fix the tests"]),
        # The transcript lags behind, so a guarding hook gets to see it.
        (answered("Done."), 5, ["fix the tests"]),
    ):
        write_steps(warm_host.transcript, step)
        warm_host.fire("PreInvocation", invocationNum=0, initialNumSteps=bound)
        assert logged(warm_host, "prompt") == prompts


def test_a_prompt_that_is_sent_during_a_turn_is_submitted_once(warm_host):
    warm_host.set_hooks({"UserPromptSubmit": [LOG]})
    for number, prompt in enumerate(["one", "one", "two", "two"]):
        warm_host.fire("PreInvocation", invocationNum=number, lastUserInput=prompt)
    warm_host.fire("Stop", lastUserInput="three")
    assert logged(warm_host, "prompt") == ["one", "two", "three"]


def test_compact_is_no_prompt(warm_host):
    warm_host.set_hooks({"UserPromptSubmit": [REFUSE], "PreCompact": [{**LOG, "matcher": "manual"}]})
    assert warm_host.fire("PreInvocation", lastUserInput="/compact keep the plan") is None
    (given,) = warm_host.log()
    assert (given["trigger"], given["custom_instructions"]) == ("manual", "keep the plan")
    assert warm_host.fire("PreInvocation", lastUserInput="/compactor")["terminationBehavior"] == "terminate"


@pytest.mark.parametrize(
    ("ending", "error", "kinds"),
    [("ERROR", "RESOURCE_EXHAUSTED (429)", ["rate_limit"]), ("ERROR", "", ["unknown"]), ("USER_CANCELED", "ended", [])],
)
def test_a_turn_that_fails_has_an_event_of_its_own(warm_host, ending, error, kinds):
    warm_host.set_hooks({"Stop": [LOG], "StopFailure": [LOG, REFUSE]})
    assert warm_host.fire("Stop", terminationReason=ending, error=error) is None
    assert logged(warm_host, "error") == kinds


def test_the_user_is_notified_of_a_question(host):
    asks = host.rules(host.source(ask=["Bash(deploy)"]))
    host.configure(hooks={"0": {**LOG, "event": "Notification", "matcher": "permission_prompt"}}, rules=asks)
    host.run("ls")
    for call, message in (
        (("run_command", {"CommandLine": "deploy"}), "agy needs your permission to use Bash"),
        (("ask_question", {}), "agy has a question for you"),
    ):
        host.call(*call)
        assert host.eventually(lambda: logged(host, "message")) == [message]


def test_the_user_is_notified_of_an_idle_session_unless_they_went_on_or_left(host):
    def stop_under_another_process(conversation, then):
        payload = json.dumps(host.payload("Stop", conversationId=conversation))
        script = f'printf %s "$1" | /bin/sh -c "$2"; {then}'
        return subprocess.Popen(
            ["/bin/sh", "-c", script, "agy", payload, host.command("Stop")], env=host.env, stdin=subprocess.PIPE
        )

    host.set_hooks({"Notification": [{**LOG, "matcher": "idle_prompt", "idle_seconds": 2}]})
    with stop_under_another_process("left", "true"):
        pass
    host.fire("Stop", conversationId="went on")
    host.fire("PreInvocation", conversationId="after /clear")
    host.fire("Stop", conversationId="busy", fullyIdle=False)
    time.sleep(0.2)
    with stop_under_another_process("idle", "cat"):
        assert host.eventually(lambda: logged(host, "session_id")) == ["idle"]
