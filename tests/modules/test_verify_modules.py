"""agy_doctor, agy_prompt and agy_smoke through Ansible, and the role's verify entry point, in one run."""

import json

from ansible.parsing.plugin_docs import read_docstring

from tests.support import ansible
from tests.support.fake_agy import FakeAgy

COLLECTION = "devfleet.antigravity"
_OF_ANSIBLE = {"changed", "failed", "warnings", "deprecations", "ansible_facts", "stderr_lines"}


def documented(name):
    return read_docstring(str(ansible.CHECKOUT / f"plugins/modules/{name}.py"))["returndocs"]


def test_the_modules_do_and_return_what_they_document(home, tmp_path):
    agy = FakeAgy(home / ".local/bin/agy", tmp_path)
    refusing = FakeAgy(tmp_path / "refusing/agy", tmp_path / "refusing", "login_refused")
    where = {"home": str(home.path), "agy_path": str(agy.path)}
    calls = {
        "dry": ("agy_prompt", {"prompt": "Dry", "transcript": "dry.md"}),
        "asked": ("agy_prompt", {"prompt": "Hello", "chdir": "~/.claude", "transcript": "~/notes/agy.md"}),
        "unrecorded": ("agy_prompt", {"prompt": "Again", "transcript": ".claude.json/agy.md"}),
        "refused": ("agy_prompt", {"prompt": "Anyone?", "agy_path": str(refusing.path)}),
        "smoked": ("agy_smoke", {}),
        "examined": ("agy_doctor", {**home.arguments}),
    }
    tasks = [
        {f"{COLLECTION}.{module}": {**where, **options}, "register": name, "check_mode": name == "dry"}
        for name, (module, options) in calls.items()
    ]
    everything = "{{ {" + ", ".join(f"'{name}': {name}" for name in calls) + "} | to_json }}"
    tasks.append({"copy": {"content": everything, "dest": str(tmp_path / "results.json")}})
    play = {
        "hosts": "all",
        "gather_facts": False,
        "vars": {"ansible_pipelining": True},
        "tasks": [
            {"block": tasks, "ignore_errors": True},
            {"import_role": {"name": f"{COLLECTION}.agy_migrate", "tasks_from": "verify"}},
        ],
    }
    (tmp_path / "site.yml").write_text(json.dumps([play]))
    inventory = ansible.write_inventory(tmp_path / "hosts.json", {"laptop": home})
    run = ansible.run(["ansible-playbook", "-i", inventory, tmp_path / "site.yml"], tmp_path / "controller")
    results = json.loads((tmp_path / "results.json").read_text())

    assert (results["dry"]["skipped"], (home / "dry.md").exists()) == (True, False)
    assert (agy.calls[1]["arguments"][-1], agy.calls[1]["cwd"]) == ("Hello", str(home / ".claude"))
    assert results["asked"]["answer"] in home.text("notes/agy.md")
    assert (results["unrecorded"]["failed"], "transcript" in results["unrecorded"]) == (False, False)
    assert "agy.md was not written" in " ".join(run.output.split())
    assert (results["refused"]["failed"], results["refused"]["logged_in"]) == (True, False)
    assert f"{home.path}: not migrated" in run.report
    for name in ("asked", "smoked", "examined"):
        assert set(results[name]) - _OF_ANSIBLE == set(documented(calls[name][0]))
    contents = documented("agy_doctor")
    assert set(results["examined"]["agy"]) == set(contents["agy"]["contains"])
    assert set(results["examined"]["findings"][0]) == set(contents["findings"]["contains"])
