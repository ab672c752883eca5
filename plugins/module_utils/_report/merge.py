"""A host's new record over its old one. The status is the new run's; what that run could not see stays known."""

from __future__ import annotations

from .._agy.versions import NO_AGY, UNKNOWN_AGY
from .._model.findings import OTHER
from .._model.options import RESOURCES
from .record import LOGIN_USER, Json, with_users
from .statuses import DETACHED, MIGRATED, NOT_STARTED, PLANNED, ROLL_BACK, VERIFIED, VERIFY


def merged(old: Json | None, new: Json) -> Json:
    if not old:
        return new
    earlier, users = list(old["users"]), []
    for user in new["users"]:
        before = next((it for it in earlier if _is_same(it, user)), None)
        earlier = [it for it in earlier if it is not before]
        users.append(_merged_user(before, user) if before else user)
    users += [user for user in earlier if user["stage"]]
    return with_users({**new, "hostname": new["hostname"] or old["hostname"]}, users)


def _is_same(old: Json, new: Json) -> bool:
    if old["home"] and new["home"]:
        return bool(old["home"] == new["home"])
    return new["name"] in (old["name"], LOGIN_USER)


def _merged_user(old: Json, new: Json) -> Json:
    user = {**new, "uses": {**old["uses"], **new["uses"]}, "home": new["home"] or old["home"]}
    if user["uses"].get("agy_versions") == [UNKNOWN_AGY] and old["uses"].get("agy_versions", [NO_AGY]) != [NO_AGY]:
        user["uses"]["agy_versions"] = old["uses"]["agy_versions"]
    if new["name"] == LOGIN_USER:
        user["name"] = old["name"]
    user.update(_with_what_was_not_read(old, new))
    # A health check holds until something changes, or would.
    is_as_checked = new["action"] != VERIFY and not new["change_count"] and not new["removal_stopped"]
    if is_as_checked:
        user["doctor"] = old["doctor"]
    stages = (old["stage"], new["stage"])
    still_verified = is_as_checked and stages == (VERIFIED, MIGRATED)
    if not new["stage"] or still_verified or (new["action"] == VERIFY and stages == (PLANNED, NOT_STARTED)):
        user["stage"] = old["stage"]
    return user


def _with_what_was_not_read(old: Json, new: Json) -> Json:
    """A health check, a failed run and a run on a detached home read no source. One with `only` reads a part."""
    read = set() if new["stage"] == DETACHED and not new["sources"] else set(new["resources"])
    if read.issuperset(RESOURCES):
        return {}
    read |= {finding["resource"] for finding in new["findings"]} | ({OTHER} if "permissions" in read else set())
    kept = {name: {**it, "changed": False} for name, it in old["resources"].items() if name not in read}
    return {
        **{key: new[key] or old[key] for key in ("sources", "projects", "review")},
        "resources": {**new["resources"], **kept},
        "findings": [*new["findings"], *(it for it in old["findings"] if it["resource"] not in read)],
        "moved": new["moved"] if read and new["action"] == ROLL_BACK else {**old["moved"], **new["moved"]},
    }
