"""Each file as people and their editors save it gives what the clean one gives, or a message that says why not."""

import json
import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.robustness import files
from tests.support.home import CONFIG, MCP, RULES, Home

FORMS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no last line end": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n  \n\n",
}
JSON_FORMS = {
    "one line": lambda text: json.dumps(json.loads(text), separators=(",", ":")),
    "tabs and sorted keys": lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True),
    "comments": lambda text: "// Mine.\n" + text.replace("{\n", "{ /* a } */\n"),
    "trailing commas": lambda text: text.replace('"\n', '",\n'),
    "cr": lambda text: text.replace("\n", "\r"),
}


def migrated(tmp_path, form, suffix=""):
    """The findings and the Markdown of a fresh home in which every file is saved in this form."""
    shutil.rmtree(tmp_path / "home", ignore_errors=True)
    home = Home(tmp_path / "home")
    for path, text in files.every_file(home).items():
        # agy ignores its hooks.json unless it is strict JSON, so there a comment is a conflict with a test of its own.
        is_strict = suffix and path == f"{CONFIG}/hooks.json"
        home.write(path, form(text) if path.endswith(suffix) and not is_strict else text)
    before = home.snapshot()
    result = home.run(**files.EVERYTHING)
    texts = {path: it for path, it in home.snapshot().items() if path.endswith(".md") and path not in before}
    assert b"# Caf\xc3\xa9\n\nFirst line.\n" in texts[f"{RULES}/memory-staging.md"][1]
    generated = {path: it for path, it in texts.items() if "/source/" not in path}
    return sorted((it["name"], it["reason"]) for it in result["findings"]), generated


@pytest.mark.parametrize("form", [*FORMS, *JSON_FORMS])
def test_a_saved_form_gives_the_same_result(tmp_path, form):
    saved = migrated(tmp_path, FORMS[form]) if form in FORMS else migrated(tmp_path, JSON_FORMS[form], ".json")
    assert saved == migrated(tmp_path, str)


def test_utf_16_is_refused_by_name_and_withdraws_nothing(home):
    files.fill(home)
    home.run(**files.EVERYTHING)
    for path in files.every_file(home).keys() - {files.EXCLUDE, files.OLD_MANIFEST}:
        clean = (home / path).read_bytes()
        home.write(path, clean.decode().encode("utf-16"))
        try:
            result = home.run(check=True, **files.EVERYTHING)
            assert [it for it in result["changes"] if it["action"] == "remove"] == [], path
            said = " ".join(it["detail"] for it in result["findings"] if it["source"] == str(home / path))
        except MigrationError as error:
            said = str(error).partition(path)[2]
        assert "1 is not UTF-8 text" in said, path
        home.write(path, clean)


def test_an_unreadable_file_does_not_stop_a_deleted_note_from_going(home):
    note = home.note(home.path, "old", "Old.")
    home.write(".claude/CLAUDE.md", "See @style.md")
    home.write(".claude/style.md", "Be brief.")
    home.run()
    home.write(".claude/CLAUDE.md", "Café: see @style.md".encode("cp1252"))
    note.unlink()
    home.apply()
    assert home.names(RULES) == ["instructions-claude.md", "instructions-import-style.md"]


@pytest.mark.parametrize("timeout", [2500, 2500.0, "2500", " 2500 "])
def test_a_servers_timeout_in_any_spelling(home, timeout):
    home.state(mcpServers={"wiki": {"command": "wiki", "timeout": timeout}})
    home.run()
    assert home.json(MCP)["mcpServers"]["wiki"]["timeoutSeconds"] == 3
