"""Host records: how they add up, what a bad one costs, and the inventory made from them."""

import csv
import json
import random
import subprocess

import jsonschema
import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._report import files as record_files
from ansible_collections.devfleet.antigravity.plugins.module_utils._report.conformance import mismatch
from ansible_collections.devfleet.antigravity.plugins.module_utils._report.merge import merged
from ansible_collections.devfleet.antigravity.plugins.module_utils._report.summary import build_report
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.publish import publish, rebuild
from tests.support.ansible import CHECKOUT
from tests.support.fake_agy import FakeAgy
from tests.support.fleet import ASLEEP, examined, record_of, sample_report
from tests.support.sample import SECRET, furnish

SCHEMA = json.loads((CHECKOUT / "schemas/report.schema.json").read_text())


def test_a_host_goes_through_the_stages_and_a_run_that_sees_nothing_forgets_nothing(home, tmp_path):
    home.state(mcpServers={"wiki": {"command": "true"}, "old": {"type": "sse", "url": "https://a.example"}})
    FakeAgy(home / home.arguments["agy_path"], tmp_path)
    record = None

    def after(result, action="migrate", check_mode=False):
        nonlocal record
        record = merged(record, record_of("laptop", {"login user": result}, 1, action, check_mode))
        (user,) = record["users"]
        assert user["uses"]["mcp_servers"] == ["https://a.example", "true"]
        return record["status"], record["stage"]

    assert after(home.run(check=True), check_mode=True) == ("pending", "planned")
    assert after(examined(home), "verify") == ("nothing", "planned")
    assert after(home.run()) == ("changed", "migrated")
    assert after(examined(home), "verify") == ("healthy", "verified")
    assert after(ASLEEP) == ("unreachable", "verified")
    assert [it["reason"] for it in record["users"][0]["findings"]] == ["migrated", "migrated", "needs_bridge"]
    assert after(home.run(only=["trust"])) == ("up_to_date", "verified")
    assert [it["reason"] for it in record["users"][0]["findings"]] == ["migrated", "migrated", "needs_bridge"]
    home.write(".claude/CLAUDE.md", "Be brief.\n")
    assert after(home.run()) == ("changed", "migrated")
    assert record["users"][0]["doctor"] is None
    assert after(home.run(check=True, state="detached"), "detach", True) == ("pending", "migrated")
    assert after(home.run(state="detached"), "detach") == ("changed", "detached")
    assert after(home.run()) == ("up_to_date", "detached")
    assert record["users"][0]["moved"]["server"] == ["wiki"]
    assert build_report([record])["totals"]["stages"] == {"planned": 1, "migrated": 1, "verified": 0, "detached": 1}
    assert after(home.run(check=True, state="absent"), "roll_back", True) == ("pending", "detached")
    assert after(home.run(state="absent"), "roll_back") == ("changed", "not_started")


def test_a_bad_record_costs_only_itself(home, tmp_path, monkeypatch):
    good = record_of("good", {"ana": home.run(check=True)})
    files = {
        "from-a-laptop": "\ufeff" + json.dumps(good),
        "large": json.dumps({**good, "name": "x" * 200_000}),
        "deep": "[" * 50_000,
        "list": "[]",
        "status": json.dumps({**good, "name": "other", "status": "fine"}),
        "user": json.dumps({**good, "name": "other", "users": [{**good["users"][0], "uses": {"skills": 1}}]}),
    }
    (tmp_path / "hosts/folder.json").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / f"hosts/{name}.json").write_text(text)
    monkeypatch.setattr(record_files, "MOST_BYTES", 100_000)
    report = rebuild(tmp_path)
    jsonschema.validate(report, SCHEMA)
    assert [host["name"] for host in report["hosts"]] == ["good"]
    problems = {it["file"].removesuffix(".json"): it["problem"] for it in report["rejected"]}
    assert problems.keys() == {"large", "deep", "list", "status", "user", "folder"}
    assert problems["user"] == "The record.users[0].uses.skills is not of type array"


def test_a_run_overwrites_no_bad_record_and_no_other_hosts(home, tmp_path):
    ana, ben, kim = (record_of(name, {name: home.run(check=True)}) for name in ("ana", "ben", "kim"))
    (tmp_path / "hosts").mkdir()
    (tmp_path / "hosts/ben.json").write_text(json.dumps(kim))
    for number in (1, 2):
        (tmp_path / "hosts/ana.json").write_text(f"{{ {number}")
        (rejected,) = publish(build_report([ana, ben]), tmp_path)["rejected"]
        assert f"It is now ana+{number}.rejected" in rejected["problem"]
    assert [path.read_text() for path in sorted(tmp_path.glob("hosts/*.rejected"))] == ["{ 1", "{ 2"]
    report = rebuild(tmp_path)
    assert ([host["name"] for host in report["hosts"]], report["rejected"]) == (["ana", "ben", "kim"], [])


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def test_the_check_agrees_with_jsonschema_and_what_it_accepts_makes_a_report(tmp_path):
    chance = random.Random(1)
    hosts = sample_report(tmp_path, 50)["hosts"]
    oracle = jsonschema.Draft202012Validator({"$ref": "#/$defs/host", "$defs": SCHEMA["$defs"]})
    verdicts = set()
    for number in range(200):
        host = json.loads(json.dumps(chance.choice(hosts)))
        for user in host["users"]:
            del user["findings"][1:]
        parent, key = chance.choice(list(places(host)))
        parent[key] = chance.choice([None, True, -1, 10**30, 1.5, "\udcff", [], [0], {}, {"x": {}}])
        if chance.random() < 0.1:
            del parent[key]
        is_valid = oracle.is_valid(host)
        verdicts.add(is_valid)
        assert (mismatch(host, SCHEMA["$defs"]["host"], SCHEMA["$defs"]) is None) == is_valid, (key, parent)
        if is_valid:
            (tmp_path / "out/hosts").mkdir(parents=True, exist_ok=True)
            (tmp_path / f"out/hosts/{number}.json").write_text(json.dumps(host))
    assert verdicts == {True, False}
    assert rebuild(tmp_path / "out")["rejected"] == []


def test_the_inventory_names_programs_and_addresses_without_secrets_or_formulas(home, tmp_path):
    furnish(home)
    servers = {
        "a": {"command": "npx", "args": ["-y", "@acme/wiki-mcp@1.2.0", "hunter2"]},
        "b": {"command": "/opt/bin/db", "args": ["hunter2"]},
        "c": {"type": "http", "url": "https://ana:hunter2@mcp.example.com/hunter2?key=hunter2"},
        "d": {"command": "bash", "args": ["-c", "hunter2"]},
        "e": {"command": "node", "args": [SECRET]},
    }
    home.state(mcpServers=servers)
    commands = ["TOKEN=hunter2 notify", "TOKEN='a hunter2' notify", 'python3 "$HOME/hooks/check.py" hunter2']
    home.settings(hooks={"Stop": [{"hooks": [{"type": "command", "command": it} for it in commands]}]})
    plan = home.run(check=True)
    plan["uses"]["skills"].append("=1+1;@SUM(A1)")
    report = publish(build_report([record_of(name, {"ana": plan, "ben": plan}) for name in ("-one", "two")]), tmp_path)
    names = {kind: {it["name"] for it in items} for kind, items in report["inventory"].items()}
    assert {"npx @acme/wiki-mcp", "db", "https://mcp.example.com", "bash", "node"} <= names["mcp_servers"]
    assert {"Stop: notify", "Stop: (not shown)", "Stop: python3 check.py"} <= names["hooks"]
    assert "format@tools" in names["plugins"]
    for path in (*tmp_path.glob("*.*"), *tmp_path.glob("hosts/*")):
        assert not any(secret in path.read_text() for secret in (SECRET, "hunter2")), path
    with (tmp_path / "inventory.csv").open(newline="") as file:
        assert ["skills", "'=1+1;'@SUM(A1)", "4", "'-one two"] in csv.reader(file)


@pytest.mark.third_party
def test_records_and_the_console_report_need_only_a_bare_python_3_9():
    imports = "from plugins.module_utils._report import console, merge, record, summary"
    subprocess.run([CHECKOUT / ".tools/python3.9", "-BSE", "-c", imports], cwd=CHECKOUT, check=True)
