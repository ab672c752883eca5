"""The checks that Ansible's own tooling makes of a collection."""

import json
import subprocess
import tarfile

import pytest

from tests.support.ansible import CHECKOUT, run

pytestmark = pytest.mark.third_party
BIN = CHECKOUT / ".tools/release/bin"


@pytest.fixture
def installed(tarball, tmp_path):
    path = tmp_path / "ansible_collections/devfleet/antigravity"
    with tarfile.open(tarball) as archive:
        archive.extractall(path, filter="data")
    return path


def test_validate_modules(installed, tmp_path):
    """`ansible-test sanity` downloads its own environment, so its script is run alone."""
    locate = "import ansible_test, os; print(os.path.dirname(ansible_test.__file__))"
    package = subprocess.check_output([BIN / "python", "-c", locate], text=True).strip()
    script = f"{package}/_util/controller/sanity/validate-modules/validate.py"
    modules = sorted(str(path.relative_to(installed)) for path in installed.glob("plugins/modules/*.py"))
    version = json.loads((installed / "MANIFEST.json").read_text())["collection_info"]["version"]

    def errors(paths):
        arguments = ["--format", "json", "--arg-spec", "--collection", "ansible_collections/devfleet/antigravity"]
        command = ["python", script, *arguments, "--collection-version", version, *paths]
        env = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path), "PYTHONPATH": str(tmp_path)}
        report = run(command, tmp_path / "scratch", cwd=installed, bin_dir=BIN, env=env, code=None).json
        return [(path, it["code"], it["msg"]) for path, found in report.items() for it in found["errors"]]

    assert errors(modules) == []
    fragment = installed / "plugins/doc_fragments/_common.py"
    fragment.write_text(fragment.read_text().replace("default: present", "default: absent"))
    assert "doc-default-does-not-match-spec" in [code for _, code, _ in errors(["plugins/modules/agy_trust.py"])]


def test_antsibull_finds_nothing_wrong_with_the_docs_or_the_changelog(installed, repository, tmp_path):
    run(["antsibull-docs", "lint-collection-docs", "--plugin-docs", "."], tmp_path / "a", cwd=installed, bin_dir=BIN)
    for command in (["lint"], ["lint-changelog-yaml", "changelogs/changelog.yaml"]):
        run(["antsibull-changelog", *command], tmp_path / "b", cwd=repository, bin_dir=BIN)


def test_galaxy_would_import_it(tarball, tmp_path):
    # make lint runs ansible-lint, with a stricter profile.
    (tmp_path / "importer.cfg").write_text("[galaxy-importer]\nRUN_ANSIBLE_LINT = False\n")
    env = {"GALAXY_IMPORTER_CONFIG": str(tmp_path / "importer.cfg")}
    command = ["python", "-m", "galaxy_importer.main", tarball]
    output = run(command, tmp_path / "scratch", cwd=tmp_path, bin_dir=BIN, env=env).output
    assert "Importer processing completed successfully" in output
    assert "ERROR" not in output
    assert "WARNING" not in output
