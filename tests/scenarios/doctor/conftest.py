import json

import pytest

from tests.support.fake_agy import FakeAgy


@pytest.fixture
def install(home, tmp_path):
    """Puts a fake agy where `Home.arguments` points."""
    return lambda *modes, **settings: FakeAgy(home / home.arguments["agy_path"], tmp_path, *modes, **settings)


@pytest.fixture
def doctor(home):
    """Every run is held to the promises: nothing changes, and no secret comes back."""
    # Not at the top: a conftest.py is read before pytest-ansible has set up the collection loader.
    from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
    from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.doctor import diagnose
    from tests.support.home import Result
    from tests.support.sample import SECRET

    def run(sources=("claude",), options=(), **settings):
        before = home.snapshot()
        result = Result(diagnose(options_from({**home.arguments, "sources": sources, **dict(options)}), **settings))
        assert home.snapshot() == before
        assert SECRET not in json.dumps(result)
        assert result["healthy"] == all(finding["outcome"] != "invalid" for finding in result["findings"])
        result.reasons = sorted(it["reason"] for it in result["findings"] if it["reason"] != "not_migrated")
        result.news = [reason for reason in result.reasons if reason != "depends_on_source"]
        return result

    return run


@pytest.fixture
def shop(home):
    """The sample home, migrated, and its repository."""
    from tests.support.sample import furnish

    repository = furnish(home)
    home.run(include_repos=True)
    return repository
