"""Python 3.9's fnmatch raises an error on a set such as [user-id], which later versions take."""

import subprocess

import pytest

from tests.support.ansible import CHECKOUT

pytestmark = pytest.mark.third_party


def on_python_3_9(script):
    command = [CHECKOUT / ".tools/python3.9", "-BSE", "-c", script]
    return subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True, text=True).stdout.strip()


def test_in_a_gitignore(tmp_path):
    (tmp_path / ".gitignore").write_text("[a-Z]*.log\n[Bb]in/\n[z-a[x]]\n")
    script = f"""
from plugins.module_utils._base.ignore_lines import IgnoredNames
names = IgnoredNames()
names.learn({str(tmp_path / ".gitignore")!r})
print([it for it in ("a.log", "bin", "src") if names.may_hold(it)])
"""
    assert on_python_3_9(script) == "['a.log', 'bin']"


def test_in_a_path_rule():
    script = """
from plugins.module_utils._runtime.rules.paths import Pattern
print([Pattern("/app/[user-id]").depths(["app", it], is_folder=True) for it in ("[user-id]", "other")])
"""
    assert on_python_3_9(script) == "[[2], []]"
