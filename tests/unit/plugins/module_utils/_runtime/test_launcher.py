"""MCP servers started through the installed launcher."""

import asyncio
import subprocess
import sys

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime import launcher

SERVER = """
import os, sys
from mcp.server import MCPServer

server = MCPServer("whoami")

@server.tool()
def whoami() -> str:
    return f"{os.environ['TOKEN']} {sys.argv[1]}"

server.run()
"""


def launch(host, command, args=(), env=None, **inherited):
    entry = runtime.launched(host.runtime, command, args, env or {})
    options = {"env": {**host.env, **inherited, **entry["env"]}, "cwd": host.project, "text": True}
    return subprocess.Popen([entry["command"], *entry["args"]], stdout=-1, stderr=-1, **options)


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("a${SET}b${SET}", "avaluebvalue"),
        ("${UNSET}", "${UNSET}"),
        ("${UNSET:-d}", "d"),
        ("${UNSET:-}", ""),
        ("${SET:-d}", "value"),
        ("${EMPTY:-d}", ""),
        ("$SET ~/x ${env:SET} ${} ${SET", "$SET ~/x ${env:SET} ${} ${SET"),
        ("${UNSET:-${SET}}", "${SET}"),
        ("${INDIRECT}", "${SET}"),
        ('{"a": {"b": "${SET}"}}', '{"a": {"b": "value"}}'),
    ],
)
def test_expansion(text, expanded):
    assert launcher.expand(text, {"SET": "value", "EMPTY": "", "INDIRECT": "${SET}"}) == expanded


def test_the_server_gets_its_own_variables_and_no_others(warm_host):
    env = {"PATH": "${PATH}:/x", "api-key": "${KEY}", "PYTHONHOME": "/nowhere"}
    output, _errors = launch(warm_host, "${TOOL:-env}", env=env, KEY="k 1").communicate()
    variables = dict(line.split("=", 1) for line in output.splitlines())
    assert {name: value for name, value in variables.items() if name not in ("PWD", "SHLVL", "_")} == {
        "HOME": str(warm_host.home),
        "KEY": "k 1",
        "PATH": "/usr/bin:/bin:/x",
        "api-key": "k 1",
        "PYTHONHOME": "/nowhere",
        "CLAUDE_PROJECT_DIR": str(warm_host.project),
    }


def test_the_servers_own_variables_stay_out_of_arguments(warm_host):
    args = ["-c", 'echo "$1|$2|$H|$CLAUDE_PROJECT_DIR"', "sh", "Name:${H}", "${CLAUDE_PROJECT_DIR}"]
    env = {"H": "Bearer ${KEY}", "CLAUDE_PROJECT_DIR": "/given"}
    assert "Bearer" not in str(runtime.launched(warm_host.runtime, "sh", args, env)["args"])
    output, _errors = launch(warm_host, "sh", args, env, KEY="k").communicate()
    assert output == "Name:${H}|${CLAUDE_PROJECT_DIR}|Bearer k|/given\n"


def test_the_server_takes_over_the_process(warm_host):
    process = launch(warm_host, "sh", ["-c", "yes | head -0; echo $$; exit 7"])
    assert process.communicate() == (f"{process.pid}\n", "")
    assert process.returncode == 7


def test_a_server_that_cannot_start_is_named_as_written(warm_host):
    process = launch(warm_host, "/opt/${KEY}/server", KEY="hunter2")
    message = "agy-migrate: cannot start the MCP server /opt/${KEY}/server: No such file or directory\n"
    assert process.communicate() == ("", message)
    assert process.returncode == 1


def test_a_real_handshake_sees_values_only_through_the_launcher(host):
    (host.project / "server.py").write_text(SERVER)
    direct = {"command": sys.executable, "args": ["server.py", "${TEAM:-core}"], "env": {"TOKEN": "${SECRET}"}}

    async def ask(entry):
        env = {**host.env, "SECRET": "hunter2", **entry["env"]}
        server = StdioServerParameters(command=entry["command"], args=entry["args"], env=env, cwd=host.project)
        async with stdio_client(server, errlog=subprocess.DEVNULL) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return (await session.call_tool("whoami", {})).content[0].text

    async def ask_both():
        return await asyncio.wait_for(asyncio.gather(ask(runtime.launched(host.runtime, **direct)), ask(direct)), 60)

    assert asyncio.run(ask_both()) == ["hunter2 core", "${SECRET} ${TEAM:-core}"]
    assert not any(b"hunter2" in path.read_bytes() for path in host.home.rglob("*") if path.is_file())
