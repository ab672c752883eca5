import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.review import Review


def proposal(*rules):
    return {"rules": {rule: {"from": f"Bash({rule})", "match": "wider"} for rule in rules}}


@pytest.fixture
def review(tmp_path):
    review = Review(tmp_path, "laptop", "ana")
    review.collect(proposal("command(ls)", "command(rm)"))
    return review


def test_a_proposal_is_no_approval_and_no_later_run_changes_it(review):
    text = review.proposed.read_text()
    assert review.collect(proposal("command(ls)", "command(rm)", "command(nc)")) == 3
    assert review.proposed.read_text() == text
    assert review.approval() is None


def test_a_second_round_keeps_what_was_approved_and_does_not_offer_what_was_refused(review):
    review.proposed.rename(review.approved)
    review.approved.write_text(review.approved.read_text().replace('  - "command(rm)"  #', "#"))
    assert review.collect(proposal("command(ls)", "command(rm)")) == 0
    assert not review.proposed.exists()

    assert review.collect(proposal("command(ls)", "command(rm)", "command(pwd)")) == 1
    assert review.approval().allow == ["command(ls)"]
    review.proposed.replace(review.approved)
    assert review.approval().allow == ["command(pwd)", "command(ls)"]


@given(rule=st.text(min_size=1))
def test_a_rule_from_a_host_is_read_back_as_that_one_rule(tmp_path_factory, rule):
    review = Review(tmp_path_factory.mktemp("review"), "laptop", "")
    review.collect(proposal(rule))
    review.proposed.rename(review.approved)
    assert review.approval().allow == [rule]


def test_names_make_distinct_files_inside_the_folder(tmp_path):
    pairs = [("../up", "ana"), ("a@b", ""), ("a", "b"), ("..", ""), ("fe80::1", "CORP\\ana")]
    paths = {Review(tmp_path, host, user).proposed.resolve() for host, user in pairs}
    assert len(paths) == len(pairs)
    assert {path.parent for path in paths} == {tmp_path / "proposed"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(review, encoding):
    review.approved.write_bytes('allow:\r\n  - "command(ls)"\r\n'.encode(encoding))
    assert review.approval().allow == ["command(ls)"]


def test_an_emptied_list_approves_nothing(review):
    review.approved.write_text("allow:\n")
    assert review.approval().allow == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [("", "no allow list"), ('allow:\n  - "a"\n - b', "at line 3"), ("allow:\n  - a: b", "not a list of quoted")],
)
def test_a_broken_file_is_an_error_and_not_an_empty_list(review, text, problem):
    review.approved.write_text(text)
    with pytest.raises(MigrationError, match=problem):
        review.approval()


def test_the_file_is_private_and_a_rule_that_was_decided_under_its_former_name_is_not_offered_again(review):
    assert review.proposed.stat().st_mode & 0o777 == 0o600
    review.proposed.rename(review.approved)
    assert (
        review.collect({"rules": {"Bash(rm)": {"from": "Bash(rm)", "match": "equal", "formerly": ["command(rm)"]}}})
        == 0
    )
