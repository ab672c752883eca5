"""report.html in headless Chromium."""

import getpass
import re
import shutil
import tempfile

import pytest
from playwright.sync_api import expect, sync_playwright

from ansible_collections.devfleet.antigravity.plugins.module_utils._report.summary import build_report
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.publish import publish
from tests.support import ansible
from tests.support.fleet import examined, record_of, sample_report
from tests.support.home import MCP, Home
from tests.support.sshd import Sshd, free_port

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

    def show(report=None):
        if report:
            publish(report, tmp_path)
        page.goto(address)
        return page

    yield show
    assert {str(event).partition("#")[0] for event in events} == {address}
    page.close()


def test_a_thousand_hosts_can_be_searched_and_filtered(show, tmp_path):
    page = show(sample_report(tmp_path, 1000))
    count, rows = page.locator("#count"), page.locator(".host")
    expect(page.locator("#totals")).to_contain_text("Hosts1,000")
    expect(page.locator("#stages")).to_contain_text(
        re.compile("Planned 980.*Migrated 480.*Verified 160.*Detached 80", re.S)
    )
    expect(rows).to_have_count(100)
    expect(rows.first).to_contain_text("failed")
    page.click("#more")
    expect(rows).to_have_count(200)

    page.click("#by-status [data-value=drifted]")
    expect(count).to_have_text("100 of 1,000 hosts")
    page.click("#clear")
    page.locator("#attention li", has_text="conflict").get_by_role("button").click()
    expect(count).to_have_text("60 of 1,000 hosts")
    page.click("#clear")
    page.locator("#attention li", has_text="a comma is missing").get_by_role("button").click()
    expect(count).to_have_text("20 of 1,000 hosts")

    page.click("#clear")
    page.fill("#search", "DEV0921 tracker")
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
    page.locator("#attention [data-filter=error]").click()
    expect(page.locator(".host")).to_have_count(1)
    assert page.locator("img").count() == 0
    assert "\u202e" not in page.inner_text("body")


def test_search_finds_what_the_page_shows(show, tmp_path):
    page = show(sample_report(tmp_path, 50))
    # The sleeping hosts' error starts with "Failed to connect".
    for text, hosts in {"github": 49, "failed": 1, "would migrate": 21, "comma is missing": 1, "timed out": 4}.items():
        page.fill("#search", text)
        expect(page.locator("#count")).to_have_text(f"{hosts} of 50 hosts")
    page.click("#clear")
    page.click("#inventory [data-value='agy_versions:1.5.18']")
    expect(page.locator("#count")).to_have_text("8 of 50 hosts")


def test_filters_show_add_up_and_live_in_the_address(show, tmp_path):
    page = show(sample_report(tmp_path, 100))
    count = page.locator("#count")
    page.locator("#attention li", has_text="a comma is missing").get_by_role("button").press("Enter")
    expect(page.locator("#hosts")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.type("laptop-004")
    for _ in range(2):
        expect(count).to_have_text("1 of 100 hosts")
        expect(page.locator("#active button")).to_contain_text(["a comma is missing", "laptop-004"])
        expect(page.locator("#search")).to_have_value("laptop-004")
        page.reload()
    page.go_back()
    expect(count).to_have_text("2 of 100 hosts")
    expect(page.locator("#search")).to_have_value("")
    page.click("#active button")
    expect(count).to_have_text("100 of 100 hosts")


def test_advice_is_true_for_each_host_and_a_lost_guardrail_stands_out(show, tmp_path):
    homes = {name: Home(tmp_path / name) for name in ("wiki", "db", "loses")}
    for name in ("wiki", "db"):
        homes[name].state(mcpServers={name: {"command": name}})
        homes[name].write(MCP, {"mcpServers": {name: {"command": "mine"}}})
    records = [record_of(name, {"ana": homes[name].run()}, check_mode=False) for name in ("wiki", "db")]
    homes["loses"].state(mcpServers={"wiki": {"command": "wiki"}})
    lost = {**records[0]["users"][0]["findings"][0], "reason": "no_counterpart", "outcome": "unsupported"}
    rules = [f"Bash(tool{number}:*)" for number in range(8)]
    result = {**homes["loses"].run(), "findings": [{**lost, "name": it, "lost_guardrail": True} for it in rules]}
    page = show(build_report([*records, record_of("loses", {"ana": result}, check_mode=False)]))
    advice = page.locator("#attention li", has_text="conflict").locator(".advice")
    expect(advice).to_have_text([re.compile(f"^{name}: .*{name}") for name in ("wiki", "db")])
    expect(page.locator("#attention li").first).to_contain_text(
        re.compile(f"{re.escape(', '.join(rules))}.*deny_rules", re.S)
    )
    page.click("[data-filter=follow]")
    expect(page.locator(".host summary")).to_have_text([re.compile("^loses.*8 lost guardrails")])


def test_a_host_shows_what_moves_by_name_and_is_listed_under_each_users_status(show, home):
    home.state(mcpServers={"wiki": {"command": "wiki"}})
    home.run()
    home.write(".claude/commands/tidy.md", "Tidy up.\n")
    plan, failure = home.run(check=True), {"failed": True, "msg": "dyld: Library not loaded\nReason: no such file"}
    page = show(build_report([record_of("shared", {"login user": plan, "ben": failure})]))
    page.select_option("#status", "drifted")
    expect(page.locator(".host summary")).to_contain_text(f"{getpass.getuser()}, ben")
    expect(page.locator(".moved .chips")).to_have_text(
        ["settingspermissions.defaultMode", "commandstidy", "serverswiki"]
    )
    expect(page.locator(".host summary")).to_contain_text(f"{plan['change_count']} changes")
    expect(page.locator(".user").first).to_contain_text(f"{plan['change_count']} changes planned, in commands.")
    for place in (".user .alert", "#attention .error"):
        assert page.inner_text(place) == failure["msg"]


def test_the_words_say_what_happened(show, home):
    home.state(mcpServers={"wiki": {"command": "true"}})
    page = show(build_report([record_of("laptop", {"ana": home.run(check=True)})]))
    expect(page.locator(".legend")).to_have_text("would migrate 2")
    expect(page.locator("#totals")).to_contain_text("Items that would move")
    home.run()
    page = show(build_report([record_of("laptop", {"ana": examined(home)}, 1, "verify", False)]))
    expect(page.locator(".host summary .badge")).to_have_text("agy not installed")
    page = show(build_report([record_of("laptop", {"ana": home.run(state="absent")}, 1, "roll_back", False)]))
    expect(page.locator(".host summary .badge")).to_have_text("rolled back")
    expect(page.locator("#totals")).not_to_contain_text("move")


def test_a_rollout_halted_by_real_ssh_failures_shows_their_causes_and_the_whole_command(show, tmp_path):
    with tempfile.TemporaryDirectory() as folder, Sshd(folder, ["agy-test-nobody"]) as sshd:
        refused = sshd.host_variables("agy-test-stranger")
        hosts = {"refused": refused, "closed": {**refused, "ansible_port": free_port()}, "later": refused}
        settings = ansible.role_variables(report_dir=tmp_path, waves=2)
        inventory = ansible.write_inventory(tmp_path / "fleet.json", hosts, **settings)
        run = ansible.run(["ansible-playbook", "-i", inventory, "migrate.yml"], tmp_path / "controller", code=4)
    page = show()
    expect(page.locator("#attention .error")).to_have_text(["Permission denied (publickey)", "Connection refused"])
    expect(page.locator("#next")).to_contain_text("Not run: 1 host.")
    command = f"ansible-playbook -i {inventory} migrate.yml --limit @{tmp_path}/retry.hosts"
    expect(page.locator("#retry")).to_have_text(command)
    assert command in run.report
