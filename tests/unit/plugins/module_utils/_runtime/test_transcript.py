"""What scripts are given of agy's transcript: the whole of it, and one call's result."""

import json
import os
from pathlib import Path

import pytest

from tests.support.agy import answered, exited, prompted, resulted, told, write_steps

LOG = {"command": 'cat >> "$HOME/log"', "reads": ["transcript", "tool_response"]}
MAKE = ("run_command", {"CommandLine": "make"})
TURN = [prompted("Fix it."), answered("Looking.", MAKE), exited(2, "boom"), told("Hurry."), answered("Done.")]


def made(host):
    host.set_hooks({"Stop": [LOG]})
    host.fire("Stop")
    return Path(host.log()[0]["transcript_path"])


def rows(host):
    return [json.loads(line) for line in made(host).read_text().splitlines()]


def contents(host):
    return [row["message"]["content"] for row in rows(host)]


def after(host, call, *steps):
    """What a handler for each of the two events is given."""
    write_steps(host.transcript, prompted("Go."), answered("", call), *steps)
    host.set_hooks({"PostToolUse": [LOG], "PostToolUseFailure": [LOG]})
    host.fire("PostToolUse", toolCall={"name": call[0], "args": call[1]}, stepIdx=2, error="")
    return host.log()


def test_each_block_is_a_row_in_claude_codes_shape(warm_host):
    write_steps(warm_host.transcript, *TURN)
    found = rows(warm_host)
    assert [(row["type"], row["message"]["content"], row.get("isMeta")) for row in found] == [
        ("user", "Fix it.", None),
        ("assistant", [{"type": "text", "text": "Looking."}], None),
        ("assistant", [{"type": "tool_use", "id": "c-1-2", "name": "Bash", "input": {"command": "make"}}], None),
        (
            "user",
            [{"tool_use_id": "c-1-2", "type": "tool_result", "content": "Exit code 2\nboom", "is_error": True}],
            None,
        ),
        ("user", "Hurry.", True),
        ("assistant", [{"type": "text", "text": "Done."}], None),
    ]
    assert [row["parentUuid"] for row in found] == [None, *(row["uuid"] for row in found[:-1])]
    assert found[-1]["message"]["usage"]["cache_read_input_tokens"] == 900


def test_a_transcript_that_grows_in_any_pieces_comes_out_the_same(warm_host):
    whole = Path(write_steps(warm_host.transcript, *TURN)).read_bytes()
    at_once = made(warm_host).read_bytes()
    for end in [*range(0, len(whole), 290), len(whole)]:
        warm_host.transcript.write_bytes(whole[:end])
        so_far = made(warm_host).read_bytes()
        assert at_once.startswith(so_far)
        assert (so_far == at_once) == (end == len(whole))


def test_a_transcript_that_agy_rewrites_is_made_again(warm_host):
    write_steps(warm_host.transcript, prompted("One."))
    assert contents(warm_host) == ["One."]
    warm_host.transcript.unlink()
    write_steps(warm_host.transcript, prompted("Two."), prompted("Three."))
    assert contents(warm_host) == ["Two.", "Three."]
    made(warm_host).unlink()
    assert contents(warm_host) == ["Two.", "Three."]


def test_odd_and_huge_steps_cost_only_themselves(warm_host):
    warm_host.transcript.write_bytes(b'\xff\n[1]\n{"type":"PLANNER_RESPONSE","tool_calls":[3]}\n{broken\n')
    warm_host.transcript.write_text(warm_host.transcript.read_text(errors="replace"))
    write_steps(warm_host.transcript, answered("", MAKE, MAKE), exited(0, "x" * 5_000_000), exited(0, "é\ud83d"))
    assert [it[0]["content"] for it in contents(warm_host)[2:]] == ["", "é\ud83d"]


def test_the_compact_file_is_used_only_if_it_is_alone(host):
    compact = write_steps(host.home / "transcript.jsonl", answered("", ("run_command", {"CommandLine": '"ls"'})))
    host.transcript, full = compact, host.transcript
    assert contents(host)[0][0]["input"] == {"command": "ls"}
    write_steps(full, answered("", ("run_command", {"CommandLine": '"$EDITOR"'})))
    assert contents(host)[0][0]["input"] == {"command": '"$EDITOR"'}


def test_a_transcript_is_private_made_on_demand_and_cleared(host):
    write_steps(host.transcript, *TURN)
    host.set_hooks({"Stop": [{**LOG, "reads": []}]})
    host.fire("Stop")
    assert host.log()[0]["transcript_path"] == str(host.transcript)
    assert not (host.scratch / "transcripts").exists()
    folder = made(host).parent
    assert (folder, folder.stat().st_mode & 0o777) == (host.scratch / "transcripts", 0o700)
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    host.fire("Stop", conversationId="../../../escape")
    assert Path(host.log()[0]["transcript_path"]).parent == folder
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    host.fire("PreInvocation", invocationNum=0)
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("text", "stdout", "stderr"),
    [
        ("\nThe command exited with code 0.\nOutput:\n a\nb\n\n", " a\nb", ""),
        ("\n\t\tThe command completed successfully.\n\t\tOutput:\n\t\ta\n\tb\n", "a\n\tb", ""),
        ("The command exited with code 0.\nStdout:\na\nStderr:\nb\n", "a", "b"),
        (
            "The command exited with code 0.\nOutput:\nThe command exited with code 1.",
            "The command exited with code 1.",
            "",
        ),
        ("Another wording.", "Another wording.", ""),
    ],
)
def test_a_command_gives_its_output(warm_host, text, stdout, stderr):
    (given,) = after(warm_host, MAKE, resulted(text))
    assert given["tool_response"] == {"stdout": stdout, "stderr": stderr, "interrupted": False, "isImage": False}


@pytest.mark.parametrize(
    ("call", "step", "error"),
    [
        (MAKE, exited(2, "boom"), "Exit code 2\nboom"),
        (MAKE, resulted("\tThe command failed with exit code: 1\n\tOutput:\n\tboom"), "Exit code 1\nboom"),
        (("run_command", {"CommandLine": "ls | grep x"}), exited(1, ""), None),
        (("run_command", {"CommandLine": "grep x gone"}), exited(2, ""), "Exit code 2"),
        (("read_file", {"Path": "/a"}), resulted("No such file.", status="ERROR"), "No such file."),
    ],
)
def test_a_call_that_failed_has_an_event_of_its_own(warm_host, call, step, error):
    (given,) = after(warm_host, call, step)
    assert (given["hook_event_name"], given.get("error")) == ("PostToolUseFailure" if error else "PostToolUse", error)


def test_a_file_is_given_without_agys_line_numbers(warm_host):
    text = "File Path: `file:///a`\nTotal Lines: 9\nShowing lines 3 to 5\n3: a: b\n4: \n5:  c\nThat was not all."
    (given,) = after(warm_host, ("read_file", {"Path": "/a"}), resulted(text))
    lines = {"content": "a: b\n\n c", "numLines": 3, "startLine": 3, "totalLines": 9}
    assert given["tool_response"]["file"] == {"filePath": "/a", **lines}


def test_a_result_is_found_behind_long_ones(warm_host):
    (given,) = after(warm_host, MAKE, exited(0, "x" * 20_000), exited(0, "y" * 300_000))
    assert given["tool_response"]["stdout"] == "x" * 20_000


@pytest.mark.parametrize("next_event", ["PreInvocation", "Stop"])
def test_only_a_handler_that_needs_a_late_result_waits_for_it(warm_host, next_event):
    write_steps(warm_host.transcript, prompted("Go."), answered(""), answered("", MAKE))
    warm_host.set_hooks({"PostToolUse": [LOG, {"command": f"{LOG['command']} # now", "reads": []}]})
    warm_host.run("make", event="PostToolUse")
    assert [it["tool_response"]["stdout"] for it in warm_host.log()] == [""]
    write_steps(warm_host.transcript, exited(0, "built"))
    for expected in (["built"], []):
        warm_host.fire(next_event, invocationNum=1)
        assert [it["tool_response"]["stdout"] for it in warm_host.log()] == expected
