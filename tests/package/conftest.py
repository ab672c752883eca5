import shutil
import subprocess

import pytest

from tests.support.ansible import CHECKOUT, run
from tests.support.home import git


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The checkout as it stands, committed in a repository of its own."""
    path = tmp_path_factory.mktemp("source") / "any name"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in filter(None, subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0")):
        if (CHECKOUT / name).exists():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(CHECKOUT / name, path / name, follow_symlinks=False)
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Release"]):
        git(path, *command)
    return path


@pytest.fixture(scope="session")
def tarball(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(["ansible-galaxy", "collection", "build", "--output-path", folder], folder / "scratch", cwd=repository)
    (built,) = folder.glob("*.tar.gz")
    return built
