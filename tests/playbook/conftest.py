import json

import jsonschema
import pytest

from tests.support import ansible
from tests.support.home import Home

REPORT_SCHEMA = json.loads((ansible.CHECKOUT / "schemas/report.schema.json").read_text())


class Fleet:
    """Hosts with a local connection, each on a small home of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.hosts = {}

    def add(self, name):
        home = self.hosts[name] = Home(self.folder / f"home{len(self.hosts)}")
        home.state(mcpServers={"wiki": {"command": "wiki"}})
        return home

    def run(self, *arguments, playbook="migrate.yml", code=0, env=None, **options):
        settings = ansible.role_variables(report_dir=self.folder / "report", **options)
        inventory = ansible.write_inventory(self.folder / "fleet.json", self.hosts, **settings)
        command = ["ansible-playbook", "-i", inventory, playbook, *arguments]
        return ansible.run(command, self.folder / "controller", code=code, env=env)

    def playbook(self, *plays):
        (self.folder / "site.yml").write_text(
            json.dumps([{"hosts": "all", "gather_facts": False, **it} for it in plays])
        )
        return self.folder / "site.yml"

    @property
    def report(self):
        report = json.loads((self.folder / "report/report.json").read_text())
        jsonschema.validate(report, REPORT_SCHEMA)
        return report

    @property
    def statuses(self):
        return {host["name"]: host["status"] for host in self.report["hosts"]}


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)
