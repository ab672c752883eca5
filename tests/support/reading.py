"""What the readers make of a `Home`, with no resource in between."""

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.git import Repositories
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.setup import Setup


def read(home, /, **options):
    return Setup(options_from({**home.arguments, **options}), Repositories(str(home.path)))


def names(items):
    return sorted(item.name for item in items)


def reasons(setup):
    """The reason code of each item that was passed over in what has been read so far."""
    return {finding.subject.name: finding.reason.code for finding in setup.findings}
