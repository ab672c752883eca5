"""What the manual of release 1.0.0 told people to run still runs."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from tests.support import release
from tests.support.ansible import CHECKOUT, role_variables, run, write_inventory
from tests.support.fake_agy import FakeAgy
from tests.support.home import MCP, Home
from tests.support.sample import furnish

# The first two were the role's own. The last lists this machine's real accounts, so molecule tests it.
NOT_RUN = ("agy_prepare", "agy_report", "agy_accounts")


def page(name):
    return (release.checkout() / name).read_text()


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page(name), re.MULTILINE | re.DOTALL)


def commands(program, *names):
    """In the order of the pages, each once."""
    lines = (line for name in names for line in re.findall(rf"(?:^|&& |Run `)({program} [^`>\n]+)", page(name), re.M))
    return list(dict.fromkeys(tuple(shlex.split(line, comments=True)) for line in lines))


def with_agy(home):
    furnish(home)
    return {**home.arguments, "agy_path": str(FakeAgy(home / ".local/bin/agy", home.path.parent).path)}


def in_the_checkout(command):
    return [CHECKOUT / word if word in ("migrate.yml", "verify.yml") else word for word in command]


def all_pages():
    first = ["docs/laptop.md", "docs/fleet.md", "docs/permissions.md", "docs/verify.md"]
    return dict.fromkeys(
        [*first, "README.md", *(f"docs/{it.name}" for it in sorted(release.checkout().glob("docs/*.md")))]
    )


def test_the_commands_for_one_machine(home, tmp_path):
    variables = json.dumps(role_variables(**with_agy(home)))
    before = home.snapshot()
    listed = [it for it in commands("ansible-playbook", *all_pages()) if "-i" not in it]
    assert len(listed) == 8
    for command in listed:
        run([*in_the_checkout(command), "-e", variables], tmp_path / "controller")
        assert ('"github"' in home.text(MCP)) == (command != listed[0] and command not in listed[-2:]), command
    assert home.snapshot() == before


def test_the_commands_for_a_fleet(tmp_path):
    (tmp_path / "fleet.yml").write_text(blocks("docs/fleet.md", "yaml")[0])
    homes = {name: Home(tmp_path / name / "home") for name in ("ana-laptop", "ben-laptop", "build-box", "ana")}
    # The same variables, with each host's users in a throwaway home.
    local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    hosts = {name: {**local, **role_variables(**with_agy(home), users=[])} for name, home in homes.items()}
    inventory = write_inventory(tmp_path / "local.json", hosts)
    listed = [it for it in commands("ansible-playbook", *all_pages()) if "fleet.yml" in it]
    assert len(listed) == 11
    for command in listed:
        for limit in (word[1:] for word in command if word.startswith("@")):
            # No host has failed or drifted here, so there is no such list.
            (tmp_path / limit).write_text("ben-laptop\n")
        run([*in_the_checkout(command), "-i", inventory], tmp_path / "controller", cwd=tmp_path)
    assert '"github"' in homes["ben-laptop"].text(MCP)
    assert list((tmp_path / "review/proposed").glob("ana-laptop@*.yml"))
    report = json.loads((tmp_path / "report/report.json").read_text())
    # What the manual's jq programs read.
    assert {"lost_guardrail", "hosts"} <= report["attention"][0].keys()
    assert {"resource", "reason", "name"} <= report["hosts"][1]["users"][0]["findings"][0].keys()


def test_the_playbooks_and_the_modules_examples(home, tmp_path, repository):
    arguments = with_agy(home)
    _fleet, pull, (with_the_role,) = map(yaml.safe_load, blocks("docs/fleet.md", "yaml"))
    examples = [yaml.safe_load(it) for name in ("docs/modules.md", "docs/verify.md") for it in blocks(name, "yaml")]
    tasks = [task for example in examples if not any(it in str(example) for it in NOT_RUN) for task in example]
    assert len(tasks) > 35
    own = {key: arguments[key] for key in ("home", "agy_path", "agy_admin_dir")}
    defaults = {f"devfleet.antigravity.{name}": own for name in ("agy_prompt", "agy_smoke")}
    defaults |= dict.fromkeys(("group/devfleet.antigravity.migrate", "devfleet.antigravity.agy_doctor"), arguments)
    play = {
        "hosts": "laptops",
        "gather_facts": False,
        "vars": {"ansible_pipelining": True},
        "module_defaults": defaults,
    }
    (tmp_path / "site.json").write_text(json.dumps([{**play, "tasks": tasks}, with_the_role]))
    inventory = write_inventory(tmp_path / "hosts.json", {"laptops": home}, agy_migrate_one_pass=True)
    run(["ansible-playbook", "-i", inventory, tmp_path / "site.json"], tmp_path / "controller")
    assert '"github"' in home.text(MCP)

    pull["all"]["vars"].update(role_variables(**arguments))
    (tmp_path / "pull.yml").write_text(yaml.safe_dump(pull))
    ((*command,),) = commands("ansible-pull", "docs/fleet.md")
    command[command.index("-U") + 1], command[command.index("-i") + 1] = repository.as_uri(), tmp_path / "pull.yml"
    home.roll_back()
    shutil.rmtree(home / "notes")
    run(command, tmp_path / "controller", cwd=tmp_path)
    assert '"github"' in home.text(MCP)


@pytest.mark.parametrize(
    "target", ["dry-run", "migrate", "verify", "demo", "test", "dist", "bench", "molecule", "docs"]
)
def test_a_make_target_is_still_there(target):
    assert any(f"make {target}" in page(name) for name in all_pages())
    assert subprocess.run(["make", "--dry-run", target], cwd=CHECKOUT, capture_output=True).returncode == 0
