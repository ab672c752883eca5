"""A private OpenSSH server on the loopback address, with keys that last as long as it does."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

ADDRESS = "127.0.0.1"
_PATIENCE_SECONDS = 10


def free_port():
    """Nothing listens on it, so it also makes an unreachable host."""
    with socket.socket() as probe:
        probe.bind((ADDRESS, 0))
        return probe.getsockname()[1]


def _wait_until(condition, what):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.05)


class Sshd:
    """All its state is in `folder`, so one process can start it and another stop it.

    The accounts in `users` can log in with one shared key. They must be able to enter `folder`, and its path must be
    short, since it holds sockets. Serving another account than one's own takes root.
    """

    def __init__(self, folder, users=(), **settings):
        self.folder = Path(folder)
        self.users = list(users)
        self._settings = settings
        self._pid_file = self.folder / "sshd.pid"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    @property
    def port(self):
        return int((self.folder / "port").read_text())

    def start(self):
        program = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")
        assert program, "sshd is missing: install openssh-server"
        assert self.users, "without AllowUsers the key would open every account"
        self.folder.mkdir(parents=True, exist_ok=True)
        for key in ("host_key", "client_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key], check=True)
        (self.folder / "port").write_text(str(free_port()))
        (self.folder / "known_hosts").write_text(f"* {(self.folder / 'host_key.pub').read_text()}")
        settings = {
            "ListenAddress": f"{ADDRESS}:{self.port}",
            "HostKey": self.folder / "host_key",
            "PidFile": self._pid_file,
            "AuthorizedKeysFile": self.folder / "client_key.pub",
            "AllowUsers": " ".join(self.users),
            "AuthenticationMethods": "publickey",
            # The key lies below the temporary folder, which anyone can write to.
            "StrictModes": "no",
            "UsePAM": "no",
            "MaxStartups": 200,
            "MaxSessions": 200,
            "Subsystem": "sftp internal-sftp",
            **self._settings,
        }
        (self.folder / "sshd_config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        if os.geteuid() == 0:
            # Debian's sshd needs it, and only its service makes it.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        subprocess.run([program, "-f", self.folder / "sshd_config", "-E", self.folder / "sshd.log"], check=True)
        _wait_until(self._pid_file.exists, f"sshd did not start: see {self.folder}/sshd.log")

    def stop(self):
        """Also ends the connections that Ansible keeps open. Safe to call twice, or without a start."""
        for control in self.folder.glob("control-*"):
            subprocess.run(["ssh", "-F", os.devnull, "-S", control, "-O", "exit", ADDRESS], capture_output=True)
        with suppress(FileNotFoundError, ProcessLookupError):
            pid = int(self._pid_file.read_text())
            # After a crash or a reboot, the number may be another process's.
            if str(self.folder) in Path(f"/proc/{pid}/cmdline").read_text():
                os.kill(pid, signal.SIGTERM)
                _wait_until(lambda: not self._pid_file.exists(), "sshd did not stop")

    def host_variables(self, user, connection_name=None):
        """For an inventory. Hosts with different `connection_name`s share no connection, like real ones."""
        options = (
            f"-F {os.devnull} -o IdentitiesOnly=yes -o IdentityAgent=none -o StrictHostKeyChecking=yes "
            f"-o UserKnownHostsFile={self.folder}/known_hosts -o ControlMaster=auto -o ControlPersist=120s "
            f"-o ControlPath={self.folder}/control-{connection_name or user}"
        )
        return {
            "ansible_host": ADDRESS,
            "ansible_port": self.port,
            "ansible_user": user,
            "ansible_ssh_private_key_file": str(self.folder / "client_key"),
            "ansible_ssh_args": options,
            "ansible_remote_tmp": "~/.ansible/tmp",
        }
