"""The report at the end of a run: one screen on a single home, or a short summary of a fleet."""

from __future__ import annotations

import shlex
import textwrap
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from .._agy.paths import Paths
from .._agy.versions import NO_AGY
from .._base.text import counted, some
from .._model.findings import ADAPTED, CONFLICT, HELD, INVALID, MIGRATED, OTHER, OUTCOMES, UNSUPPORTED
from .._model.options import APPLY_PERMISSIONS, INCLUDE_REPOS, OPT_INS
from .attention import CONFIRM_REMOVAL, WITHDRAWN, all_findings, is_about_removal, needs_attention, remedy, urgency
from .names import PAGE, PREFIX
from .record import Json, agy_version, was_migrated
from .statuses import (
    CHANGED,
    DETACH,
    DRIFTED,
    FAILED,
    MIGRATE,
    PENDING,
    REMOVAL_STOPPED,
    ROLL_BACK,
    TO_FOLLOW_UP,
    status_label,
    title,
)

WIDTH = 110
# Without -v, no list is longer than this.
SHORT_LIST = 6

_HEADING = "bright blue"
_COLORS = {**dict.fromkeys(TO_FOLLOW_UP, "red"), **dict.fromkeys((DRIFTED, PENDING, CHANGED), "yellow")}
_STOPPED = "Removal stopped"
_LOST = "Guardrails that do not hold under agy"
_SECTIONS = {CONFLICT: "Left as it is in agy", INVALID: "Needs fixing", HELD: "Held", UNSUPPORTED: "Cannot move"}


class Line(NamedTuple):
    text: str = ""
    color: str | None = None


class Commands(NamedTuple):
    """What to type next, to Ansible or to the kit."""

    apply: str
    undo: str
    verify: str
    # The opt-ins that are not set, and `apply` with some of them enabled.
    opt_ins: Container[str] = ()
    apply_with: Callable[[Sequence[str]], str] = " ".join


def render(
    report: Json,
    commands: Commands,
    folder: str | None,
    *,
    verbose: bool,
    each_home: bool = False,
    warnings: Sequence[str] = (),
) -> Iterator[Line]:
    homes = [(host["name"], user) for host in report["hosts"] for user in host["users"]]
    is_one_home = len(report["hosts"]) == len(homes) == 1
    if is_one_home or verbose or each_home:
        for host, user in homes:
            yield from _home(report, host, user, verbose)
    if not is_one_home:
        yield from _fleet(report)
    yield from _section("Check your variables", (Line(f"  {warning}", "red") for warning in warnings), "red")
    yield from _section("Next", _next_steps(report, commands, folder))
    if not folder:
        yield Line()


def render_fleet(report: Json) -> Iterator[Line]:
    """What the records in a report folder add up to."""
    totals = report["totals"]
    reached = ", ".join(f"{count:,} {stage}" for stage, count in totals["stages"].items())
    yield Line(f"  Of {counted(totals['hosts'], 'host')} on record: {reached}")
    rejected = [Line(f"  Left out hosts/{it['file']}: {it['problem']}", "red") for it in report["rejected"]]
    yield from (*_shortened(rejected), Line())


def _section(heading: str, lines: Iterable[Line], color: str = _HEADING) -> Iterator[Line]:
    if body := list(lines):
        yield from (Line(), Line(heading, color), *body)


def _wrapped(text: str, hanging: int = 2, color: str | None = None) -> list[Line]:
    wrapper = textwrap.TextWrapper(WIDTH, "  ", " " * (2 + hanging), break_long_words=False, break_on_hyphens=False)
    return [Line(line, color) for paragraph in text.split("\n") for line in wrapper.wrap(paragraph)]


def _shortened(lines: list[Line], verbose: bool = False) -> list[Line]:
    rest = len(lines) - SHORT_LIST
    return lines if verbose or rest < 2 else [*lines[:SHORT_LIST], Line(f"  and {rest} more")]


def _home(report: Json, host: str, user: Json, verbose: bool) -> Iterator[Line]:
    sizes = [counted(user["change_count"], "change"), *_withdrawn(report, user["withdrawn_count"])]
    changes = f" ({', '.join(sizes)})" if user["change_count"] else ""
    yield from (Line(), Line(title(report), _HEADING))
    where = f"{host}:{user['home']}" if user["home"] else f"{host} ({user['name']})"
    label = status_label(user["status"], report["action"])
    yield Line(f"  {where}: {label}{changes}", _COLORS.get(user["status"], "green"))
    yield from _wrapped(user["error"] or "", hanging=0, color="red")
    if doctor := user["doctor"]:
        yield from _wrapped(doctor["summary"], hanging=0)
        yield Line(f"  agy: {agy_version(doctor)}")
    if report["action"] == ROLL_BACK:
        yield from _wrapped(", ".join(name for name, it in user["resources"].items() if it["changed"]), hanging=0)
    elif rows := list(_resource_rows(report, user)):
        yield from (Line(), *rows)
    sections: dict[str, list[Json]] = {}
    for finding in sorted(all_findings(user), key=urgency):
        if verbose or needs_attention(finding):
            sections.setdefault(_heading(report, finding), []).append(finding)
    for heading, findings in sections.items():
        short = [{**it, "detail": it["detail"].replace(f" {user['home']}/", " ~/")} for it in findings]
        lines = _each_finding(short) if verbose else _by_reason(short)
        yield from _section(heading, lines, "red" if heading in (_LOST, _STOPPED) else _HEADING)
    yield from _section("Changes", (Line(f"  {it['action']:<7}{it['path']}") for it in user["changes"]))
    projects = [Line(f"  agy --project {it['id']}  # {it['path']}") for it in user["projects"]]
    yield from _section("Open a migrated repository", _shortened(projects, verbose))


def _withdrawn(report: Json, count: int) -> list[str]:
    return [f"{counted(count, 'item')} {'to withdraw' if report['check_mode'] else 'withdrawn'}"] if count else []


def _heading(report: Json, finding: Json) -> str:
    if finding["lost_guardrail"]:
        return _LOST
    if finding["reason"] == WITHDRAWN:
        return "Would be withdrawn" if report["check_mode"] else "Withdrawn"
    if is_about_removal(finding):
        return _STOPPED
    if finding.get("notice"):
        return "Migrated, with something lost or left to do"
    return _SECTIONS.get(finding["outcome"], str(finding["outcome"]).capitalize())


def _resource_rows(report: Json, user: Json) -> Iterator[Line]:
    verb = "would change" if report["check_mode"] else "changed"
    for name, resource in user["resources"].items():
        outcomes = resource["outcomes"]
        if name == OTHER or not (outcomes or resource["changed"]):
            continue
        arrived = Counter(outcomes.get(MIGRATED, {})) + Counter(outcomes.get(ADAPTED, {}))
        moves = ", ".join(counted(count, kind) for kind, count in arrived.items())
        if ADAPTED in outcomes:
            moves += f" ({sum(outcomes[ADAPTED].values())} adapted)"
        rest = ", ".join(f"{sum(outcomes[it].values())} {it}" for it in _SECTIONS if it in outcomes)
        state, color = (verb, "yellow") if resource["changed"] else ("no change", None)
        yield Line(f"  {name:<13}{state:<14}{'; '.join(filter(None, (moves, rest)))}".rstrip(), color)


def _remedy(finding: Json) -> str:
    verb = "confirm" if finding["option"] == CONFIRM_REMOVAL else "enable"
    return f" To {verb}: -e {remedy(finding)}" if remedy(finding) else ""


def _by_reason(findings: list[Json]) -> Iterator[Line]:
    groups: dict[str, list[Json]] = {}
    for finding in findings:
        groups.setdefault(finding["reason"], []).append(finding)
    for group in groups.values():
        first = group[0]
        is_grave = first["lost_guardrail"] or first["reason"] == WITHDRAWN
        names = some([f"{it['kind']} {it['name']}" for it in group], 30 if is_grave else 3)
        # Details may name a path or a setting, and then the first stands for the rest.
        example = "" if all(it["detail"] == first["detail"] for it in group) else "The first: "
        yield from _wrapped(f"{names}: {example}{first['detail']}")
        if advice := _remedy(first):
            yield Line(f"   {advice}", "cyan")


def _each_finding(findings: list[Json]) -> Iterator[Line]:
    for it in findings:
        detail = "" if it["outcome"] == MIGRATED else f": {it['detail']}{_remedy(it)} [{it['reason']}]"
        yield from _wrapped(f"{it['resource']}: {it['kind']} {it['name']} from {it['source']}{detail}")


def _fleet(report: Json) -> Iterator[Line]:
    totals = report["totals"]
    sizes = [counted(totals["hosts"], "host"), counted(totals["users"], "user"), counted(totals["changes"], "change")]
    sizes += _withdrawn(report, totals["withdrawn"])
    yield from (Line(), Line(f"{title(report)} ({', '.join(sizes)})", _HEADING))
    for status, count in totals["statuses"].items():
        names = some([host["name"] for host in report["hosts"] if host["status"] == status], 5)
        yield Line(f"  {count:>5} {status_label(status, report['action']):<21}{names}", _COLORS.get(status))
    outcomes = sum(map(Counter, totals["resources"].values()), Counter[str]())
    if outcomes:
        yield Line("  Items: " + ", ".join(f"{outcomes[it]} {it}" for it in OUTCOMES if outcomes[it]))
    if totals["verified"]:
        ready = f"{totals['ready_to_delete']} of {counted(totals['verified'], 'user')}"
        yield Line(f"  Ready to delete the source folder: {ready}")
    for missing in (it for it in report["inventory"]["agy_versions"] if it["name"] == NO_AGY):
        yield Line(
            f"  agy is not installed for {counted(missing['count'], 'user')}: {some(missing['hosts'], 5)}", "red"
        )
    if halt := report["halt"]:
        verb = "A real run would halt" if report["check_mode"] else "Halted"
        yield Line(f"  {verb} after wave {halt['wave']}: {halt['reason']}.", "red")
    failed = [Line(f"  {some(it['hosts'], 3)}: {' '.join(it['error'].split())}", "red") for it in report["failures"]]
    yield from _section("Failures", _shortened(failed))
    causes = [Line(f"  {some(it['hosts'], 3)}: {it['error']}") for it in report["unreachable"]]
    yield from _section("Not reached", _shortened(causes))
    sections: dict[str, list[Line]] = {}
    for group in report["attention"]:
        heading = _heading(report, group) if is_about_removal(group) else "Needs a person"
        sections.setdefault(heading, []).append(_attention_row(group))
    for heading, rows in sections.items():
        yield from _section(heading, _shortened(rows))


def _attention_row(group: Json) -> Line:
    kind, color = ("lost guardrail", "red") if group["lost_guardrail"] else (group["outcome"], None)
    extent = f"{counted(group['items'], 'item')} on {counted(len(group['hosts']), 'host')}"
    if group["reason"] == WITHDRAWN:
        return Line(f"  {extent}: {', '.join(group['names'])}{', ...' if group['items'] > len(group['names']) else ''}")
    return Line(f"  {kind:<15}{group['reason']}: {extent}.{_remedy(group)}", color)


def _on_starting_agy(users: Sequence[Json]) -> str:
    lacking = sum(NO_AGY in user["uses"].get("agy_versions", ()) for user in users)
    if not lacking:
        return "Start agy."
    return (
        "agy is not installed: install it, then start it."
        if lacking == len(users)
        else "Start agy where it is installed."
    )


def _to_apply(report: Json, users: Sequence[Json], commands: Commands) -> Iterator[Line]:
    """After a first dry run, the command also enables all that gives agy no more than the source tool had."""
    is_first = report["action"] == MIGRATE and not any(was_migrated(user) for user in users)
    held = Counter(it["option"] for user in users for it in user["findings"] if it["outcome"] == HELD and is_first)
    # One person can vouch for their own allow rules. A fleet's are reviewed.
    safe = (INCLUDE_REPOS, *([APPLY_PERMISSIONS] if len(users) == 1 and not users[0]["review"] else []))
    taken = [name for name in safe if held[name] and name in commands.opt_ins]
    if not taken:
        yield Line(f"  Nothing was changed. To apply: {commands.apply}")
        return
    yield Line("  Nothing was changed. To migrate all that is safe to migrate:")
    yield Line(f"    {commands.apply_with(taken)}", "cyan")
    left = [f"what needs {it} ({held[it]})" for it in OPT_INS if held[it] and it not in taken]
    left += ["allow rules that would allow more under agy"] * (APPLY_PERMISSIONS in taken)
    yield from _wrapped(f"That leaves out {', '.join(left)}{', and ' * bool(left)}what no option enables.")
    yield Line(f"  Then check the result: {commands.verify}")


def _next_steps(report: Json, commands: Commands, folder: str | None) -> Iterator[Line]:
    statuses = report["totals"]["statuses"].keys()
    users = [user for host in report["hosts"] for user in host["users"]]
    if waiting := [it["review"]["proposed"] for it in users if it["review"] and it["review"]["undecided"]]:
        yield Line(f"  Review, then move to approved/: {some(waiting, 1)}")
        yield Line(f"  Approved rules are applied with: -e {PREFIX}apply_permissions=true")
    if report["check_mode"] and report["totals"]["changes"]:
        yield from _to_apply(report, users, commands)
    elif CHANGED in statuses and report["action"] == DETACH:
        yield Line(f"  Before anyone deletes a source folder, see who is ready: {commands.verify}")
    elif CHANGED in statuses and report["action"] == MIGRATE and not report["halt"]:
        yield Line(f"  {_on_starting_agy(users)} To undo: {commands.undo}")
    elif CHANGED in statuses and report["action"] == ROLL_BACK and len(users) == 1 and users[0]["home"]:
        pause = shlex.join(["touch", Paths(users[0]["home"]).pause])
        yield Line(f"  To keep a schedule from migrating this home again: {pause}")
    if retry := report["retry"]:
        yield Line(f"  {'Fix what failed, then' if FAILED in statuses else 'To'} try again: {retry['command']}")
    if REMOVAL_STOPPED in statuses:
        is_gone = {cause for user in users for cause in user["removal_stopped"].values()} == {"gone"}
        ways = (
            "Bring it back, or detach from it" if is_gone else "Bring it back, detach from it, or confirm the removal"
        )
        yield Line(f"  Nothing was removed, as the source is not what it was. {ways}.", "red")
    if folder:
        yield Line(f"  Report: {folder}/{PAGE}")
    elif len(report["hosts"]) > 1:
        yield Line(f"  For a report on each host and a list to retry, add: -e {PREFIX}report_dir=report")
