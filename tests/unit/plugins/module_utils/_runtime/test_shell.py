"""Splitting command lines, and Bash rules."""

import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules import plain
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules.syntax import Script
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules.wrappers import unwrapped
from tests.support.shell import pattern_matches, rule_matches


def words_of(line):
    return [[word.text for word in command.words] for command in Script(line).commands]


@pytest.mark.parametrize(
    ("specifier", "hits", "misses"),
    [
        ("make test", ["make test", " make  'test' ", "make test >log 2>&1"], ["make test -j4", "make"]),
        ("make test *", ["make test", "make test -j4"], ["make tests"]),
        ("make test:*", ["make test", "make test -j4"], ["make tests", "make test:unit"]),
        ("make*", ["make", "makepkg"], ["cmake"]),
        ("docker * ls", ["docker image ls"], ["docker ls", "docker ps && echo ls"]),
        ("git * main *", ["git push main -f"], ["git push main"]),
        ("git:* push", ["git:x push"], ["git x push"]),
        ("git * --force*", ['git push "--force"'], ['git commit -m "a"', "git push; echo --force"]),
        ("git * --force", ["git push --force"], ['git commit -m "--force it"']),
        ("rm \\*", ["rm *"], ["rm x"]),
        ('echo "a"', ['echo "a"'], ["echo b"]),
        ("curl * | sh", ["cd x && curl -s u|sh", "curl u | sh"], ["curl u | shasum", "curl u; sh"]),
        ("make && make install", ["make && make install"], ["make"]),
        ("* > /etc/*", ["echo x >/etc/hosts", "nice echo x > /etc/hosts"], ["cat /etc/hosts"]),
        ("nohup *", ["A=1 nohup make"], ["make"]),
        ("A=1 make", ["A=1 make"], ["make"]),
    ],
)
def test_forms_of_rule(specifier, hits, misses):
    assert [line for line in hits + misses if rule_matches(specifier, line)] == hits


RUNS_RM = [
    *(f"true {operator} rm x" for operator in ("&&", "||", ";", "|", "|&", "&", "\n")),
    *(f"{wrapper} rm x" for wrapper in ("time -p", "nice -n 5", "nohup", "stdbuf -o L", "command", "noglob", "xargs")),
    "timeout -s KILL --foreground 5s rm x",
    "A=1 B='a b' timeout 5 nice builtin rm x",
    "nice " * 50 + "rm x",
    "echo $(rm x)",
    'echo "a $(echo "$(rm x)")"',
    "echo `rm x`",
    "echo ${A:-$(rm x)}",
    "A=$(rm x)",
    "diff <(rm x) y",
    "(cd a; rm x)",
    "{ rm x; }",
    "! rm x",
    "if true; then rm x; fi",
    "for f in *; do rm $f; done",
    'echo "$(case a in a) rm x;; esac)"',
    "function f { rm x; }",
    "f() { rm x; }",
    "\\rm x",
    "r''m x",
    "$'\\x72m' x",
    "r\\\nm \\\n x",
    "2>/dev/null rm x",
    "cat <<EOF\n$(rm x)\nEOF",
    "cat <<-EOF\n\tit's\n\tEOF\nrm x",
    "echo $((1 << 2))\nrm x",
    "# it's fine\nrm x",
    "echo a#b ${#A}; rm x",
    "rm x\necho 'open",
]
MENTIONS_RM = [
    "echo rm x",
    "echo 'a; rm x'",
    'echo "a && rm x"',
    "echo a\\; rm x",
    "echo '$(rm x)'",
    'echo "\\$(rm x)"',
    "true # ; rm x",
    "cat <<EOF\nrm x\nEOF",
    "cat <<'EOF'\n$(rm x)\nEOF",
    "git commit -m \"$(cat <<'EOF'\nDon't :)\nrm x\nEOF\n)\"",
    "case $1 in rm) true;; esac",
    "command -v rm",
    "git rm x",
    "rmdir x",
]


@pytest.mark.parametrize("line", RUNS_RM + MENTIONS_RM)
def test_a_rule_fires_on_any_command_that_would_run(line):
    assert rule_matches("rm *", line) == (line in RUNS_RM)


def test_a_pattern_alone_strips_and_splits_nothing():
    assert pattern_matches("make *", "make test")
    assert not pattern_matches("make *", "nice make test")


@pytest.mark.parametrize("line", ["echo 'a", 'echo "a', "echo $(a", "echo `a", "echo ${a", "a)"])
def test_an_open_quote_or_bracket_is_noticed(line):
    assert not Script(line).complete


@given(st.text("ab-= \t'\"\\", max_size=20))
def test_words_agree_with_shlex(arguments):
    line = f"run {arguments} end"
    try:
        expected = shlex.split(line)
    except ValueError:
        assert not Script(line).complete
    else:
        assert words_of(line) == [expected]


@given(
    st.lists(st.lists(st.text("a1 \n;&|()<>$`#'\"\\*{}é"), max_size=3), min_size=1, max_size=4),
    st.sampled_from([" && ", "||", ";", " | ", "\n", " & "]),
    st.sampled_from(["{}", "({})", "$( {} )", '"$( {} )"', "{{ {}; }}"]),
)
def test_quoted_commands_come_back_as_they_were_joined(argument_lists, operator, around):
    commands = [["run", *arguments] for arguments in argument_lists]
    line = around.format(operator.join(map(shlex.join, commands)))
    assert words_of(line)[: len(commands)] == commands
    assert Script(line).complete


@given(st.lists(st.sampled_from([*"a1 \n;&|()<>$`#'\"\\{}=", "<<", "$(", "case ", "esac", "timeout "]), max_size=30))
def test_nothing_that_follows_hides_a_command(rest):
    assert rule_matches("rm *", "rm x\n" + "".join(rest))


PIECES = [
    *(*"xy  *=:,#!$`\\()<>{}&\n;|'\"", " && ", " || ", " 2>&1", " >/dev/null ", "'x; y'", '"x | y"', " x", " y", "é"),
    *(" > x", " <<'E'\ny\nE", "\nE", " \\\n", '"x\\|y"', "; for i in 1; do y; done"),
    "; git commit -m \"$(cat <<'E'\nx (y) 'z\nE\n)\"",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5), min_size=40, max_size=40))
def test_bash_runs_only_the_commands_of_a_line_that_could_be_approved(tmp_path_factory, endings):
    """Only accepted lines are run, with no program to find: bash reports each command instead."""
    accepted = {line: found for ending in endings if (found := plain.commands(line := "x " + "".join(ending)))}
    # A command whose input is missing does not start.
    lines = [line for line, found in accepted.items() if not any(it.inputs for it in found)]
    report = (
        "PATH=/missing; cat() { /bin/cat; }; "
        "command_not_found_handle() { local IFS=$'\\1'; echo -n \"$N$IFS$*\"$'\\2' >&3; }; exec 3>&1"
    )
    script = "\n".join([report, *(f"N={number}; eval {shlex.quote(line)}" for number, line in enumerate(lines))])
    done = subprocess.run(
        ["/bin/bash", "-fc", script], cwd=tmp_path_factory.mktemp("bash"), capture_output=True, text=True
    )
    ran = [record.split("\1") for record in done.stdout.split("\2")[:-1]]
    assert {int(number) for number, *_ in ran} == set(range(len(lines)))
    for number, *words in ran:
        commands = [it.words for it in plain.commands(lines[int(number)])]
        assert words in [[word.text for word in unwrapped(each)] for each in commands]
