# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""Adds what became of one user to the host's record, or what stopped the host before its first user."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._formats.values import printable
from ..module_utils._report.record import (
    Failure,
    Json,
    account_in,
    has_no_setup,
    host_record,
    problems,
    user_record,
    with_user,
)
from ..module_utils._report.statuses import FAILED, MIGRATE
from ..plugin_utils._rollout.action import POSITION, readable
from ..plugin_utils._rollout.packing import packed, unpacked
from ..plugin_utils._rollout.progress import HOST, UserProgress, failure_in, message_of

_OF_ANSIBLE = ("failed", "exception", "msg", "warnings", "deprecations")


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"purpose"})
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        host = variables[HOST]
        if POSITION in variables:
            record = _with_this_user(unpacked(host["record"]), host["accounts"][variables[POSITION]], variables)
        else:
            # There is no record if Ansible could not even start agy_prepare.
            name, action = variables["inventory_hostname"], self._task.args.get("purpose", MIGRATE)
            failure = failure_in(host) or Failure(FAILED, message_of(variables["ansible_failed_result"]))
            record = host.get("record") or host_record(name, action, check_mode=bool(self._task.check_mode))
            record = {**unpacked(record), "status": failure.kind, "error": failure.message}
        state = {key: value for key, value in host.items() if key not in _OF_ANSIBLE}
        said = printable(" ".join(" ".join(problems(record)).split()))
        return readable(
            {
                **super().run(tmp, variables),
                **state,
                "changed": False,
                "record": packed(record, "users"),
                "problems": said,
            }
        )


def _with_this_user(host: Json, account: Json, variables: dict[str, Any]) -> Json:
    if account["error"]:
        return with_user(host, user_record(host, account["name"], {}, Failure(FAILED, account["error"])))
    progress = UserProgress(variables)
    user = user_record(host, account["name"], progress.results, progress.failure)
    if account["discovered"] and has_no_setup(user):
        return host
    if not progress.failure and (review := progress.results.get("plan", {}).get("review")):
        user = _under_review(user, review)
    return with_user(host, user, account_in(progress.results).get("host"))


def _under_review(user: Json, review: Json) -> Json:
    """The findings point at the proposal on the host, which does not count while the controller has the review."""
    if "error" in review:
        return {**user, "status": FAILED, "error": review["error"]}
    detail = "It is applied once it is in the user's file in the review folder's approved/."
    findings = [{**it, "detail": detail} if it["reason"] == "proposed" else it for it in user["findings"]]
    return {**user, "review": dict(review), "findings": findings}
