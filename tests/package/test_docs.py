import re
from collections import Counter

import pytest

from tests.support.ansible import CHECKOUT
from tools import guides, reference

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", reference.PAGES)
def test_a_generated_page_is_current(page):
    assert (CHECKOUT / page).read_text() == reference.PAGES[page](), "run `make docs`"


@pytest.mark.parametrize("page", guides.PAGES)
def test_a_guide_shows_what_its_commands_print(page):
    assert (CHECKOUT / page).read_text() == guides.page_with_output(page), "run `make docs`"


def test_every_page_with_an_example_is_run():
    marked = {str(it.relative_to(CHECKOUT)) for it in PAGES if re.search("^<!-- example", it.read_text(), re.MULTILINE)}
    assert marked == guides.PAGES.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_link_to_a_section_finds_its_heading(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text())
    assert [link for link in links if link[1] not in anchors(page.parent / (link[0] or page.name))] == []


def test_no_two_reasons_share_a_code():
    assert [code for code, count in Counter(it.code for it in reference.reasons()).items() if count > 1] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_files_and_variables_that_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`\n]*`", "", text))
    assert [link for link in links if not (page.parent / link).exists()] == []
    places = ("roles/**/*.yml", "playbooks/*.yml", "plugins/lookup/*.py")
    role = "".join(it.read_text() for place in places for it in CHECKOUT.glob(place))
    assert [name for name in re.findall(r"\bagy_migrate_[a-z_]+\b", text) if name not in role] == []
