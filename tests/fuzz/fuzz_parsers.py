"""Coverage-guided fuzzing of the collection's own parsers. Needs atheris, PyYAML and json5.

Run one target from the repository's root; what follows its name goes to libFuzzer:

    PYTHONPATH=collections:. python tests/fuzz/fuzz_parsers.py jsonc -max_total_time=60 -artifact_prefix=/tmp/

A failing input is saved under the artifact prefix. Add it to the unit tests along with the fix.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import atheris
import json5
import yaml

from tests.fuzz.yaml_oracle import load_with_numbers_as_text

with atheris.instrument_imports(include=["ansible_collections"]):
    from ansible_collections.devfleet.antigravity.plugins.module_utils._formats import frontmatter, jsonc, split
    from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules import (
        permissions,
        plain,
        shell_approval,
        shell_files,
        syntax,
        workspace,
    )
    from tests.support.shell import rule_matches


def check_jsonc(text):
    try:
        value = jsonc.loads(text)
    except jsonc.JsonSyntaxError as error:
        assert 1 <= error.line <= text.count("\n") + 1
        return
    # json5 is slow, and differs on purpose in a few things: blank text, U+2028, surrogate pairs.
    if value and len(text) < 40 and text.isascii() and "\\u" not in text:
        assert json5.loads(text) == value
    if isinstance(value, dict) and "added" not in value:
        longer = jsonc.edit(text, (), put={"added": [{}]})
        assert jsonc.loads(longer) == {**value, "added": [{}]}
        undone = jsonc.edit(longer, (), drop=["added"])
        assert jsonc.loads(jsonc.edit(text, (), drop=list(value)[::2])) == dict(list(value.items())[1::2])
    elif isinstance(value, list):
        longer = jsonc.edit_list(text, (), append=[1, [2]])
        assert jsonc.loads(longer) == [*value, 1, [2]]
        undone = jsonc.edit_list(jsonc.edit_list(longer, (), drop=[len(value)]), (), drop=[len(value)])
        assert jsonc.loads(jsonc.edit_list(text, (), drop=range(0, len(value), 2))) == value[1::2]
    else:
        return
    assert undone == text if value else jsonc.same_tokens(undone, text)


def check_frontmatter(text):
    document = frontmatter.parse(f"---\n{text}\n---\n")
    json.dumps(document.fields, ensure_ascii=False).encode()
    if document.state == "strict":
        assert document.fields == load_with_numbers_as_text(f"{text}\n".split("---")[0])


def check_render(text):
    fields = {"description": text, "list": text.split(",")}
    written = frontmatter.render(fields, "body")
    assert frontmatter.parse(written) == (fields, "body", "strict")
    assert yaml.safe_load(written.split("---")[1]) == fields


def check_split(text):
    limit = 4 + len(text) % 29
    parts = split.split_text(text, limit)
    assert "".join(parts) == text
    assert all(0 < len(part.encode()) <= limit for part in parts) if text else parts == [""]


def check_rules(text):
    rule = permissions.parse(text)
    if rule is not None:
        assert rule.text == text
        assert rule.tool
        assert rule.specifier != ""
        assert isinstance(permissions.enforceable(rule), bool)


def check_shell(text):
    specifier, _, line = text.partition("\n")
    with contextlib.suppress(syntax.TooDeepError):
        rule_matches(specifier, line)
        shell_files.accessed(syntax.Script(line), "/missing/app", "/missing")
        # Nothing that follows a denied command can hide it.
        assert rule_matches("rm:*", f"rm x\n{line}")


def check_approval(line):
    """What the strict reader accepts, the lenient one reads alike, so no denied command hides in an approved line."""
    commands = plain.commands(line)
    if commands is not None:
        script = syntax.Script(line)
        assert script.complete
        # The lenient reader also lists the head of a loop, and the cat that gives a message.
        listed = [it for it in script.commands if not it.shell and it.words[0].written != "for"]
        assert [[word.written for word in it.words] for it in commands] == [
            [word.written for word in it.words] for it in listed
        ]
        assert all([word.text for word in it.words] == ["cat"] for it in script.commands if it.shell)
        files = {"/dev/null", "1", "2", *(file.text for it in commands for file in (*it.inputs, *it.outputs))}
        assert {file.text for it in listed for operator, file in it.redirections if operator != "<<"} <= files
    area = workspace.Workspace(["/missing/app"])
    if shell_approval.approves(["make *", "cat *"], line, "/missing/app", "/missing", area, area.holds):
        assert rule_matches("make *", line) or rule_matches("cat *", line)
        assert not any(rule_matches(f"{program} *", line) for program in ("rm", "sh", "sudo"))
        accessed = shell_files.accessed(syntax.Script(line), "/missing/app", "/missing")
        assert all(path == "/dev/null" or area.holds(path) for _, path in accessed)


TARGETS = {
    "approval": (
        check_approval,
        [
            "cd a && CI=1 timeout 5 make 'b c' \"d\" 2>&1 | head -5; cat e >/dev/null || true",
            "cat ../a ~/b\nsudo rm *",
            "for i in 1 2; do make; done",
            "make \\\n a <b >c <<'E'\nd\nE\ngit commit -m \"$(cat <<'E'\ne (f)\nE\n)\"",
            "# a b\nstdbuf -oL make | cut -d: -f1",
        ],
    ),
    "jsonc": (check_jsonc, ['\ufeff{\r\n\t"a": [1, null], // b\n /* c */ "d": {"e": "\\n"},\n}', "[1 /**/, 2, //\n3]"]),
    "frontmatter": (
        check_frontmatter,
        ["name: a\n  b # c\nd:\n- 'e'\n- f: \"\\x41\"", "a: [b, {c: d}]\ne: >-\n  f\n\n   g", "a: &b |2+\n  c\nd: *b"],
    ),
    "render": (check_render, ['a---b,"\\\n\x85\u2028😀,on,1e3']),
    "split": (check_split, ["a b\n\n```\né\r\n\n```\n~~~\n😀"]),
    "rules": (check_rules, ["Bash(a \\(b\\):*)", "WebFetch(domain:a)", "mcp__a__*", "Read(~/**)"]),
    "shell": (
        check_shell,
        ["a *\nA=1 timeout -s 9 5 a \"$(b `c`)\" 2>&1 | (d; e) && f $'g' ${h:-i} <(j)", "a:*\nb <<-E\n$(c)\nE\n$((1))"],
    ),
}


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Name one target: {', '.join(TARGETS)}")
    check, seeds = TARGETS[sys.argv[1]]

    @atheris.instrument_func
    def run(data):
        check(data.decode("utf-8", "ignore"))

    # libFuzzer ends the process itself, so the folder stays, with the inputs that reached new code.
    corpus = Path(tempfile.mkdtemp(prefix=f"fuzz-{sys.argv[1]}-"))
    for index, seed in enumerate(seeds):
        (corpus / f"seed-{index}").write_bytes(seed.encode())
    atheris.Setup([sys.argv[0], "-max_len=256", "-timeout=5", *sys.argv[2:], str(corpus)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
