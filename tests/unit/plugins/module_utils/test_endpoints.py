"""What `url:` and `command:` patterns match. An allow list needs certainty, and a block list only a suspicion."""

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._convert.endpoint import of_entry

BOTH, BLOCKS, NEITHER = (True, True), (False, True), (False, False)
STARTER = "/home/ana/.gemini/.agy-migrate/runtime/start"


def verdicts(pattern, entry):
    return of_entry(entry).is_surely(pattern), of_entry(entry).may_be(pattern)


@pytest.mark.parametrize(
    ("pattern", "url", "expected"),
    [
        ("https://mcp.example.com", "https://mcp.example.com/v1?key=1", BOTH),
        ("mcp.example.com", "HTTP://ana:pw@MCP.Example.com.:8080", BOTH),
        ("https://*.example.com/*", "https://a.example.com", BOTH),
        ("example.com:443/mcp", "https://example.com/mcp/v2", BOTH),
        ("http://[::1]:3000", "http://[::1]:3000/mcp", BOTH),
        ("*", "${ADDRESS}", BOTH),
        ("https://*.example.com/*", "https://other.test/.example.com/", NEITHER),
        ("https://*.example.com", "https://other.test?.example.com", NEITHER),
        ("https://*.example.com", "https://other.test#.example.com", NEITHER),
        ("https://example.com", "https://example.com@other.test/", NEITHER),
        ("https://example.com", "https://other.test\\@example.com/", NEITHER),
        ("https://example.com", "https://example.com.other.test/", NEITHER),
        ("https://example.com", "http://example.com/", NEITHER),
        ("example.com:443", "https://example.com:8443/", NEITHER),
        ("example.com/mcp", "https://example.com/mcp-other", NEITHER),
        ("example.com/mcp", "https://example.com/mcp/%2e%2e/other", NEITHER),
        ("https://*.example.com", "https://${TEAM}.example.com/", BLOCKS),
        ("example.com", "${ADDRESS:-https://example.com/mcp}", BLOCKS),
    ],
)
def test_an_address_is_matched_part_by_part(pattern, url, expected):
    assert verdicts(f"url:{pattern}", {"serverUrl": url}) == expected


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("command:wiki", "/opt/bin/wiki --stdio", BOTH),
        ("command:/opt/bin/*", "/opt/bin/wiki", BOTH),
        ("command:npx @acme/wiki", "npx -y @acme/wiki@1.2.3 /srv", BOTH),
        ("command:npx -y @acme/*", "/usr/bin/npx @acme/wiki", BOTH),
        ("command:node server.js", "node /home/ana/wiki/server.js", BOTH),
        ("command:node server.js", "node dist/server.js", BOTH),
        ("command:python3 wiki_mcp", "python3 -m wiki_mcp", BOTH),
        ("command:npx wiki", "npx other/wiki", NEITHER),
        ("command:docker run * acme/wiki", "docker run -i --rm acme/wiki", BOTH),
        ("command:wiki", f"/bin/sh {STARTER} launcher wiki ${{TOKEN}}", BOTH),
        ("url:example.com", "npx -y mcp-remote@0.1.29 https://example.com/sse", BOTH),
        ("url:example.com", f"/bin/sh {STARTER} launcher npx -y mcp-remote https://example.com/sse", BOTH),
        ("command:npx", "npx -y mcp-remote https://example.com/sse", NEITHER),
        ("command:/opt/bin/*", "/opt/bin/../../tmp/wiki", NEITHER),
        ("command:npx wiki", "npx @other/wiki", NEITHER),
        ("command:npx wiki", "npx wiki@npm:other", NEITHER),
        ("command:wiki", "wiki-other", NEITHER),
        ("command:@acme/wiki", "npx -y @acme/wiki@latest", BLOCKS),
        ("command:wiki", "env A=1 sh -c 'cd;wiki'", BLOCKS),
        ("command:wiki", "/bin/sh /tmp/start launcher wiki", BLOCKS),
        ("url:example.com", "proxy mcp-remote --to=https://example.com/sse", BLOCKS),
    ],
)
def test_a_command_line_is_matched_word_by_word(pattern, line, expected):
    command, *args = line.split()
    assert verdicts(pattern, {"command": command, "args": args}) == expected


def test_an_address_beats_a_command_as_it_does_in_agy():
    assert verdicts("command:wiki", {"command": "wiki", "url": "https://other.test"}) == NEITHER
