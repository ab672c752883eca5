"""http handlers, against a server on loopback. tests/oracles compares their answers with Claude Code's."""

import json
import socket
import ssl
import subprocess

from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.hooks.web import may_reach
from tests.support.hook_server import hook_server


def test_the_event_is_posted_and_the_answer_decides(warm_host):
    with hook_server() as (url, posted):
        headers = {"X-Key": "$A ${B}"}
        handler = {"url": f"{url}/deny".replace("//", "//ana:pw@"), "headers": headers, "allowedEnvVars": ["A"]}
        warm_host.set_hooks({"PreToolUse": [handler]}, settings_env={"A": "a", "B": "b"})
        assert warm_host.run("echo é") == {"decision": "deny", "reason": "no"}
    ((_path, sent, body),) = (it.values() for it in posted)
    assert (sent["X-Key"].strip(), sent["Authorization"]) == ("a", "Basic YW5hOnB3")
    assert body["tool_input"] == {"command": "echo é"}


def test_a_companys_certificate_counts_as_in_claude_code(warm_host, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with hook_server(tls) as (url, posted):
        for trusted in ("", str(certificate)):
            warm_host.set_hooks({"PreToolUse": [{"url": f"{url}/deny"}]}, settings_env={"NODE_EXTRA_CA_CERTS": trusted})
            warm_host.run("ls")
            assert len(posted) == bool(trusted)


def test_a_silent_server_holds_up_no_command_and_its_address_stays_secret(warm_host):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/SECRET"
        reads_to_the_end = {"command": "cat > /dev/null; echo no >&2; exit 2", "timeout": 1}
        warm_host.set_hooks({"PreToolUse": [reads_to_the_end, {"url": url, "timeout": 1.5}]})
        assert warm_host.run("ls") == {"decision": "deny", "reason": "no"}
    told = json.dumps(warm_host.fire("PreInvocation"))
    assert "timed out" in told
    assert "SECRET" not in told


def test_private_addresses_are_out_of_reach():
    """Nothing is connected to."""
    assert [may_reach(it) for it in ("127.0.0.1", "::1", "::ffff:127.0.0.1")] == [True] * 3
    assert [may_reach(it) for it in ("10.0.0.1", "::ffff:10.0.0.1", "fe80::1%1", "fd00::1")] == [False] * 4
