"""What hosts and users' scripts already hold. A failure here means that a change would break them."""

import re
from pathlib import Path

from ansible_collections.devfleet.antigravity.plugins.module_utils._model.options import RESOURCES
from tests.support.home import STATE
from tests.support.sample import furnish
from tools import reference

HERE = Path(__file__).parent
OPT_INS = ("include_repos", "include_orphan_memory", "promote_project_mcp", "bridge_remote_mcp", "apply_permissions")


def test_the_ledger_names_resources_opt_ins_and_tools_as_released(home):
    furnish(home)
    home.note("/gone", "old", "An orphan.\n")
    home.run(policy={"deny_rules": ["Bash(nc:*)"]}, **dict.fromkeys(OPT_INS, True))

    claims = home.json(f"{STATE}/ledger.json")["claims"]
    released = {"permissions", "hooks", "skills", "commands", "subagents", "mcp", "plugins", "memory", "claudemd"}
    assert {claim[0] for claim in claims} == set(RESOURCES) >= {*released, "trust"}
    assert {opt_in for claim in claims for opt_in in claim[3]} == {*OPT_INS, "lists_deny_rules", "page"}
    assert {claim[4] for claim in claims} == {"claude", ""}


def test_a_released_reason_code_keeps_its_name_and_outcome():
    released = set((HERE / "reason-codes.txt").read_text().splitlines())
    assert released - {f"{reason.code} {reason.outcome}" for reason in reference.reasons()} == set()


def test_the_sample_home_gets_these_files(home):
    furnish(home)
    before = home.snapshot()
    home.run(include_repos=True)

    written = [name for name, it in home.snapshot().items() if it != before.get(name) and it[1] is not None]
    # These parts of a name depend on where the home is. The runtime's inner files are nobody's business.
    names = {re.sub(r"[0-9a-f-]{36}|\b[0-9a-f]{6}(?:[0-9a-f]{6})?\b", "*", name) for name in written}
    listed = sorted(name for name in names if "/runtime/" not in name or name.endswith("/start"))
    assert listed == (HERE / "sample-files.txt").read_text().splitlines()
