"""The programs that only run another one, which deny and ask rules look through."""

from __future__ import annotations

from .syntax import Word

# Those of each one's options that take the next word as a value.
_VALUE_OPTIONS = {
    "timeout": "-s --signal -k --kill-after",
    "time": "-f --format -o --output",
    "nice": "-n --adjustment",
    "stdbuf": "-i --input -o --output -e --error",
    "sudo": "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --role --type --chdir --chroot"
    " --close-from --command-timeout --other-user",
    "doas": "-u -C -a",
    "pkexec": "-u --user",
    "env": "-u --unset -C --chdir -a --argv0 -P",
    "exec": "-a",
    "xargs": "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-chars"
    " --process-slot-var",
    "watch": "-n --interval -q --equexit",
    "flock": "-w --timeout --wait -E --conflict-exit-code",
    "ionice": "-c --class -n --classdata",
    "chrt": "-T -P -D --sched-runtime --sched-period --sched-deadline",
    "strace": "-a -b -e -E -I -o -O -p -P -s -S -u -U -X --output --trace --user --env",
    "ltrace": "-a -A -D -e -F -l -n -o -p -s -u -w -x --output",
    "unshare": "-R -w -S -G --root --wd --setuid --setgid --map-user --map-group --propagation --setgroups",
    "nsenter": "-t --target -S --setuid -G --setgid",
    "script": "-E -B -I -O -T -m -o",
    **dict.fromkeys(("nohup", "command", "builtin", "noglob", "nocorrect", "setsid", "taskset"), ""),
}
# These have one operand of their own before the command: a duration, a lock, a mask, a priority or a log.
_WITH_OPERAND = ("timeout", "flock", "taskset", "chrt", "script")
# These can be given a whole command line as one word.
_TAKING_A_LINE = ("script", "flock", "watch", "env", "sudo")
_LINE_OPTIONS = ("-c", "--command", "-S", "--split-string")


def program_of(word: Word) -> str:
    return word.text.rpartition("/")[2]


def assigned(word: Word) -> str:
    """The variable that a word such as `A=1` sets, or nothing."""
    variable, assigns, _value = word.written.partition("=")
    return variable if assigns and variable.removesuffix("+").isidentifier() else ""


def starts(words: list[Word]) -> list[int]:
    """Where the command begins as each leading variable and wrapper is stripped."""
    found = [0]
    while found[-1] < len(words):
        following = _after_prefix(words, found[-1])
        if following == found[-1] or following >= len(words):
            break
        found.append(following)
    return found


def unwrapped(words: list[Word]) -> list[Word]:
    """The program that really runs, and its arguments."""
    return words[starts(words)[-1] :]


def inner_lines(words: list[Word]) -> list[str]:
    """The command lines that a wrapper is given as text, as in `watch 'make test'`."""
    *outer, last = starts(words)
    lines = []
    for start, end in zip([*outer, last], [*outer[1:], last, len(words)][-len(outer) - 1 :]):
        if words and program_of(words[start]) in _TAKING_A_LINE:
            given = [n + 1 for n in range(start, min(end + 1, len(words) - 1)) if words[n].text in _LINE_OPTIONS]
            lines += [words[n].text for n in (*given, end) if n < len(words) and " " in words[n].text]
    return list(dict.fromkeys(lines))


def _after_prefix(words: list[Word], start: int) -> int:
    wrapper, index = program_of(words[start]), start + 1
    if assigned(words[start]) or (start and words[start].text.partition("=")[0].isidentifier() and "=" in wrapper):
        return index
    if wrapper not in _VALUE_OPTIONS:
        return start
    value_options = _VALUE_OPTIONS[wrapper].split()
    while index < len(words) and words[index].text.startswith("-"):
        option = words[index].text
        if wrapper == "command" and option in ("-v", "-V"):
            return start
        index += 2 if _takes_next(option, value_options) else 1
    return index + 1 if wrapper in _WITH_OPERAND else index


def _takes_next(option: str, value_options: list[str]) -> bool:
    """In a cluster such as `-Eu`, the first letter that takes a value takes the rest, or else the next word."""
    if option.startswith("--"):
        return option in value_options
    return next((n for n, letter in enumerate(option) if f"-{letter}" in value_options), -1) == len(option) - 1
