"""An http hook is called, and obeyed, just when the real Claude Code does so."""

import pytest

from tests.support import agy
from tests.support.claude_cli import scripted_session
from tests.support.hook_server import ANSWERS, hook_server
from tests.support.scripted_model import PORT

pytestmark = pytest.mark.third_party

HEADERS = {"X-One": "$A ${A} $B $C $lower ${A:-d} $$A|", "X-Two": "$ANTHROPIC_API_KEY|$CLAUDE_PROJECT_DIR|"}
VARIABLES = ["A", "C", "lower", "ANTHROPIC_API_KEY", "CLAUDE_PROJECT_DIR"]
HANDLERS = [
    *((answer, {"onFailure": "block"} if blocks else {}) for answer in ANSWERS for blocks in (False, True)),
    *((f"{folder}/deny", {}) for folder in ("user", "user/a", "USER", "user/../else", "project", "admin", "else")),
    ("else/empty", {"onFailure": "block"}),
    ("$A/deny", {"async": True}),
]


def configure(home, project, url, is_limited):
    def limits(patterns, variables):
        urls = [pattern.format(url) for pattern in patterns]
        return {"allowedHttpHookUrls": urls, "httpHookAllowedEnvVars": variables} if is_limited else {}

    common = {"type": "http", "headers": HEADERS, "allowedEnvVars": VARIABLES}
    listed = [
        {**common, "url": f"{url}/{path}", "if": f"Bash(c{n})", **more} for n, (path, more) in enumerate(HANDLERS)
    ]
    hooks = {
        "PreToolUse": [{"hooks": listed}, {"matcher": "Bash|Edit(*.py)", "hooks": [{**common, "url": f"{url}/deny"}]}],
        "SessionStart": [{"hooks": [{**common, "url": f"{url}/user/empty"}]}],
    }
    env = {"A": "a", "B": "b", "C": "c\r\nX-Three: 3"}
    home.write(".claude/settings.json", {"hooks": hooks, "env": env, **limits(["{}/user/*", "{}/deny"], [])})
    home.write(project / ".claude/settings.json", limits(["{}/project/*"], ["C"]))
    home.write(
        home.managed / "managed-settings.json", limits(["*://127.0.0.*:*/hook/admin/*", "http://127.0.0.1/*"], ["B"])
    )


def requests(posted):
    return sorted(
        (it["body"]["tool_input"]["command"], it["headers"]["X-One"].strip(), it["headers"]["X-Two"]) for it in posted
    )


@pytest.mark.parametrize("is_limited", [False, True])
def test_requests_and_decisions(home, is_limited):
    project, commands = home.project("app"), [f"c{number}" for number in range(len(HANDLERS))]
    with hook_server() as (url, posted):
        configure(home, project, url, is_limited)
        home.run()
        agy.fire(home, [".gemini/config/hooks.json"], "SessionStart", project)
        ours = [agy.decision(home, command, project) == "deny" for command in commands]
    configure(home, project, f"http://127.0.0.1:{PORT}/hook", is_limited)
    seen = scripted_session(home, project, [("Bash", {"command": it}) for it in commands], "Bash", ANSWERS)
    theirs = [bool(seen["results"][f"toolu_{number}"].get("is_error")) for number in range(len(commands))]

    assert set(theirs) == {True, False}
    assert list(zip(HANDLERS, ours)) == list(zip(HANDLERS, theirs))
    assert requests(posted) == requests(seen["posted"])
