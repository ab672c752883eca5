import pytest

from tests.support.sample import SECRET
from tests.support.team import Team


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path / "team")


@pytest.fixture
def shop(home, team):
    """The team's repository on a laptop, with a note and a server of the user's own. That prints what it is given."""
    program = home.write("bin/db", '#!/bin/sh\necho "$PWD" "$@" "$KEY"\n', 0o755)
    db = {"command": str(program), "args": ["--password", SECRET], "env": {"KEY": SECRET}}
    shop = team.clone_to(home, mcpServers={"db": db})
    home.note(shop, "staging", f"The staging token is {SECRET}.\n")
    return shop
