"""report.html in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.publish import publish
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.summary import build_report
from tests.support.fleet import record_of, sample_report

pytestmark = pytest.mark.third_party

MARKUP = "</script><img src=x onerror=alert(1)>\"'{{ 6 * 7 }}<!--"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "Chromium is missing"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, env={"HOME": str(tmp_path_factory.mktemp("browser"))})


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and afterwards checks that the page loaded nothing else and raised no error."""
    page, events = browser.new_page(offline=True), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda it: events.append(it))
    page.on("request", lambda request: events.append(request.url))
    address = (tmp_path / "report.html").as_uri()

    def show(report):
        publish(report, tmp_path)
        page.goto(address)
        return page

    yield show
    assert events == [address]
    page.close()


def test_a_thousand_hosts_can_be_searched_and_filtered(show, tmp_path):
    page = show(sample_report(tmp_path, 1000))
    count, rows = page.locator("#count"), page.locator(".host")
    expect(page.locator("#totals")).to_contain_text("Hosts1,000")
    expect(page.locator("h2")).to_have_text(["Hosts by status", "Resources by outcome", "Needs a person", "Hosts"])
    expect(rows).to_have_count(100)
    expect(rows.first).to_contain_text("failed")
    page.click("#more")
    expect(rows).to_have_count(200)

    page.click("#by-status [data-status=drifted]")
    expect(count).to_have_text("100 of 1,000 hosts")
    page.locator("#attention li", has_text="conflict").get_by_role("button").click()
    expect(count).to_have_text("60 of 1,000 hosts")
    page.locator("#attention li", has_text="a comma is missing").get_by_role("button").click()
    expect(count).to_have_text("20 of 1,000 hosts")

    page.click("#clear")
    page.fill("#search", "DEV0901 tracker")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("agy_migrate_bridge_remote_mcp=true")
    page.select_option("#status", "failed")
    expect(rows).to_have_count(0)

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_whatever_a_host_says_is_shown_as_text(show, home):
    home.state(mcpServers={MARKUP: {"type": "sse", "url": "https://a.example"}})
    failure = {"failed": True, "msg": f"{MARKUP}\u202e\udcff"}
    page = show(build_report([record_of(MARKUP, {MARKUP: home.run(check=True), "ben": failure})]))
    expect(page.locator(".host strong")).to_have_text(MARKUP)
    expect(page.locator(".findings")).to_contain_text([MARKUP])
    expect(page.locator("#attention")).to_contain_text(MARKUP)
    page.locator("#attention [data-hosts]").click()
    expect(page.locator(".host")).to_have_count(1)
    assert page.locator("img").count() == 0
    assert "\u202e" not in page.inner_text("body")
