"""The repository playbook, as a team and its CI run it."""

import json
import re
import shlex

import yaml

from tests.support import ansible
from tests.support.ansible import CHECKOUT
from tests.support.team import Team, status


def test_the_manuals_ci_job_fails_exactly_while_the_output_is_stale(tmp_path):
    workflow = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (CHECKOUT / "docs/repository.md").read_text(), re.S)[1])
    job = shlex.split(workflow["jobs"]["converted"]["steps"][-1]["run"])
    team = Team(tmp_path / "team")
    team.push({".claude/commands/{{ 6 * 7 }}.md": "Uses $ARGUMENTS.\n"})

    def run(command, checkout, code):
        env = {"ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / "collections")}
        return ansible.run(command, tmp_path / "runner", cwd=checkout, env=env, code=code).output

    output = run(job, team.colleague, 2)
    assert ("create AGENTS.md" in output, "{{ 6 * 7 }}" in output, status(team.colleague)) == (True, True, "")
    assert "stays in .claude/settings.json" in output

    run([*job[:2], "-e", "agy_migrate_repository=colleague"], team.colleague.parent, 0)
    team.push()
    clone = team.clone(tmp_path / "ci")
    assert "up to date" in run(job, clone, 0)

    absent = json.dumps({"agy_migrate_repository": str(clone), "agy_migrate_state": "absent"})
    run(["ansible-playbook", "repository.yml", "-e", absent], CHECKOUT, 0)
    assert not (clone / ".agents").exists()
