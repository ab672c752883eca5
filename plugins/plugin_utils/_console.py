"""The report at the end of a run: one screen on a single home, or a short summary of a fleet."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..module_utils._model.findings import ADAPTED, CONFLICT, HELD, INVALID, MIGRATED, OTHER, OUTCOMES, UNSUPPORTED
from ._attention import all_findings, needs_attention, urgency
from ._command import command_line
from ._progress import FAILED, UNREACHABLE
from ._publish import PAGE, RETRY
from ._report import CHANGED, DRIFTED, PENDING, UNHEALTHY, Json, status_label, title
from ._settings import PREFIX
from ._text import counted, some

WIDTH = 110
# Without -v, no list is longer than this.
SHORT_LIST = 6

_HEADING = "bright blue"
_COLORS = {FAILED: "red", UNREACHABLE: "red", UNHEALTHY: "red", DRIFTED: "yellow", PENDING: "yellow", CHANGED: "yellow"}
_LOST = "Guardrails that do not hold under agy"
_SECTIONS = {CONFLICT: "Left as it is in agy", INVALID: "Needs mending", HELD: "Held", UNSUPPORTED: "Cannot move"}


class Line(NamedTuple):
    text: str = ""
    color: str | None = None


def render(report: Json, argv: Sequence[str], folder: str | None, *, verbose: bool) -> Iterator[Line]:
    homes = [(host["name"], user) for host in report["hosts"] for user in host["users"]]
    is_one_home = len(report["hosts"]) == len(homes) == 1
    if is_one_home or verbose:
        for host, user in homes:
            yield from _home(report, host, user, verbose)
    if not is_one_home:
        yield from _fleet(report)
    yield from _section("Next", _next_steps(report, argv, folder))
    yield Line()


def _section(heading: str, lines: Iterable[Line], color: str = _HEADING) -> Iterator[Line]:
    if body := list(lines):
        yield from (Line(), Line(heading, color), *body)


def _wrapped(text: str, hanging: int = 2, color: str | None = None) -> list[Line]:
    wrapper = textwrap.TextWrapper(WIDTH, "  ", " " * (2 + hanging), break_long_words=False, break_on_hyphens=False)
    return [Line(line, color) for line in wrapper.wrap(text)]


def _shortened(lines: list[Line], verbose: bool = False) -> list[Line]:
    rest = len(lines) - SHORT_LIST
    return lines if verbose or rest < 2 else [*lines[:SHORT_LIST], Line(f"  and {rest} more")]


def _home(report: Json, host: str, user: Json, verbose: bool) -> Iterator[Line]:
    changes = f" ({counted(user['change_count'], 'change')})" if user["change_count"] else ""
    yield from (Line(), Line(title(report), _HEADING))
    where = f"{host}:{user['home']}" if user["home"] else f"{host} ({user['name']})"
    yield Line(f"  {where}: {status_label(user['status'], report)}{changes}", _COLORS.get(user["status"], "green"))
    yield from _wrapped(user["error"] or "", hanging=0, color="red")
    if doctor := user["doctor"]:
        yield from _wrapped(doctor["summary"], hanging=0)
        yield Line(f"  agy: {doctor['agy']['version'] or ('not run' if doctor['agy']['found'] else 'not found')}")
    if report["action"] == "roll_back":
        yield from _wrapped(", ".join(name for name, it in user["resources"].items() if it["changed"]), hanging=0)
    elif rows := list(_resource_rows(report, user)):
        yield from (Line(), *rows)
    sections: dict[str, list[Json]] = {}
    for finding in sorted(all_findings(user), key=urgency):
        if verbose or needs_attention(finding):
            heading = _LOST if finding.get("lost_guardrail") else _SECTIONS.get(finding["outcome"])
            sections.setdefault(heading or finding["outcome"].capitalize(), []).append(finding)
    for heading, findings in sections.items():
        short = [{**it, "detail": it["detail"].replace(f" {user['home']}/", " ~/")} for it in findings]
        lines = _each_finding(short) if verbose else _by_reason(short)
        yield from _section(heading, lines, "red" if heading == _LOST else _HEADING)
    yield from _section("Changes", (Line(f"  {it['action']:<7}{it['path']}") for it in user["changes"]))
    projects = [Line(f"  agy --project {it['id']}  # {it['path']}") for it in user["projects"]]
    yield from _section("Open a migrated repository", _shortened(projects, verbose))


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


def _release(finding: Json) -> str:
    option = finding.get("option")
    return f" To release: -e {PREFIX}{option}=true" if option and option != "policy" else ""


def _by_reason(findings: list[Json]) -> Iterator[Line]:
    groups: dict[str, list[Json]] = {}
    for finding in findings:
        groups.setdefault(finding["reason"], []).append(finding)
    for group in groups.values():
        first = group[0]
        names = some([f"{it['kind']} {it['name']}" for it in group], 3)
        # Details may name a path or a setting, and then the first stands for the rest.
        example = "" if all(it["detail"] == first["detail"] for it in group) else "The first: "
        yield from _wrapped(f"{names}: {example}{first['detail']}")
        if release := _release(first):
            yield Line(f"   {release}", "cyan")


def _each_finding(findings: list[Json]) -> Iterator[Line]:
    for it in findings:
        detail = "" if it["outcome"] == MIGRATED else f": {it['detail']}{_release(it)} [{it['reason']}]"
        yield from _wrapped(f"{it['resource']}: {it['kind']} {it['name']} from {it['source']}{detail}")


def _fleet(report: Json) -> Iterator[Line]:
    totals = report["totals"]
    sizes = [counted(totals["hosts"], "host"), counted(totals["users"], "user"), counted(totals["changes"], "change")]
    yield from (Line(), Line(f"{title(report)} ({', '.join(sizes)})", _HEADING))
    for status, count in totals["statuses"].items():
        names = some([host["name"] for host in report["hosts"] if host["status"] == status], 5)
        yield Line(f"  {count:>5} {status_label(status, report):<21}{names}", _COLORS.get(status))
    outcomes = sum(map(Counter, totals["resources"].values()), Counter[str]())
    if outcomes:
        yield Line("  Items: " + ", ".join(f"{outcomes[it]} {it}" for it in OUTCOMES if outcomes[it]))
    if doctors := [user["doctor"] for host in report["hosts"] for user in host["users"] if user["doctor"]]:
        free = sum(all(it["can_be_deleted"] for it in doctor["source_folders"].values()) for doctor in doctors)
        yield Line(f"  agy no longer needs the source folders of {free} of {counted(len(doctors), 'user')}")
    if halt := report["halt"]:
        verb = "A real run would halt" if report["check_mode"] else "Halted"
        yield Line(f"  {verb} after wave {halt['wave']}: {halt['reason']}.", "red")
    failed = [Line(f"  {some(it['hosts'], 3)}: {it['error']}", "red") for it in report["failures"]]
    yield from _section("Failures", _shortened(failed))
    yield from _section("Needs a person", _shortened([_attention_row(group) for group in report["attention"]]))


def _attention_row(group: Json) -> Line:
    kind, color = ("lost guardrail", "red") if group["lost_guardrail"] else (group["outcome"], None)
    extent = f"{counted(group['items'], 'item')} on {counted(len(group['hosts']), 'host')}"
    return Line(f"  {kind:<15}{group['reason']}: {extent}.{_release(group)}", color)


def _next_steps(report: Json, argv: Sequence[str], folder: str | None) -> Iterator[Line]:
    statuses = report["totals"]["statuses"].keys()
    users = [user for host in report["hosts"] for user in host["users"]]
    if waiting := [it["review"]["proposed"] for it in users if it["review"] and it["review"]["undecided"]]:
        yield Line(f"  Review, then move to approved/: {some(waiting, 1)}")
        yield Line(f"  Approved rules are applied with: -e {PREFIX}apply_permissions=true")
    if statuses & {PENDING, DRIFTED}:
        yield Line(f"  Nothing was changed. To apply: {command_line(argv)}")
    elif report["halt"] and not report["check_mode"]:
        yield Line(f"  Once the cause is mended, go on with: {command_line(argv)}")
    elif CHANGED in statuses and report["action"] == "migrate":
        yield Line(f"  Start agy. To undo: {command_line(argv, '-e', f'{PREFIX}state=absent')}")
    if statuses & {FAILED, UNREACHABLE}:
        retry = f", with --limit @{folder}/{RETRY}" if folder and len(report["hosts"]) > 1 else ""
        yield Line(f"  Mend what failed or did not answer, and run again{retry}")
    if folder:
        yield Line(f"  Report: {folder}/{PAGE}")
    elif len(report["hosts"]) > 1:
        yield Line(f"  For a report on each host and a list to retry, add: -e {PREFIX}report_dir=report")
