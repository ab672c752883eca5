import shutil

from tests.support.home import SETTINGS


def trusted(home):
    return [path.removeprefix(f"{home.path}/") for path in home.json(SETTINGS)["trustedWorkspaces"]]


def test_trust_covers_subfolders_and_stops_at_a_repository(home):
    home.project("code", is_repository=False)
    home.project("code/notes", trusted=False, is_repository=False)
    home.project("code/cloned", trusted=False)
    home.project("app")
    home.project("app/src", trusted=False, is_repository=False)
    home.state(projects={"/gone": {"hasTrustDialogAccepted": True}})
    assert home.apply().reason("/gone") == "project_missing"
    assert trusted(home) == ["app", "app/src", "code", "code/notes"]


def test_withdrawn_trust_carries_over_but_never_the_users_own(home):
    home.write(SETTINGS, {"trustedWorkspaces": [str(home / "both")]})
    for name in ("both", "withdrawn", "unplugged"):
        home.project(name)
    home.apply()
    for name in ("both", "withdrawn"):
        home.project(name, trusted=False)
    shutil.rmtree(home / "unplugged")
    home.apply()
    assert trusted(home) == ["both", "unplugged"]
