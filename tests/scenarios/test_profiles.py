"""A source's folder that only a shell profile names. SSH, sudo and timers load no profile."""

import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.support.home import CONFIG, MCP

EXPORT = "export CLAUDE_CONFIG_DIR=~/.config/claude\n"
UNCLEAR = 'export CLAUDE_CONFIG_DIR="$(pick-folder)"\n'
SECOND = "alias claude-work='CLAUDE_CONFIG_DIR=~/.config/claude claude'\n"


@pytest.fixture(autouse=True)
def two_folders(home):
    home.write(".claude/commands/usual.md", "Usual.\n")
    home.write(".config/claude/commands/chosen.md", "Chosen.\n")
    home.write(".config/claude/.claude.json", {"mcpServers": {"db": {"command": "db"}}})


def commands(home):
    return home.names(f"{CONFIG}/skills")


@pytest.mark.parametrize(
    "files",
    [
        {".zshrc": EXPORT},
        {".zshrc": f"a() {{\n  echo; }}\nb() (echo)\nc()\n{{\n  echo\n  }}\n{EXPORT.strip()} # no alias needed\n"},
        {".bashrc": b'# caf\xe9\r\nexport CLAUDE_CONFIG_DIR="$HOME/.config/claude/" # mine\r\n'},
        {".profile": 'CLAUDE_CONFIG_DIR="${XDG_CONFIG_HOME:-$HOME/.config}"/claude; export CLAUDE_CONFIG_DIR'},
        {".zshenv": "XDG_CONFIG_HOME=~/.config\n", ".zshrc": "export A=1 CLAUDE_CONFIG_DIR=$XDG_CONFIG_HOME/claude"},
        {".config/fish/conf.d/ai.fish": "set -gx CLAUDE_CONFIG_DIR ~/.config/claude\n"},
        {".bashrc": '[ -f ~/.exports ] && . "$HOME/.exports"\n', ".exports": f"source ~/.bashrc\n{EXPORT}"},
        {".bashrc": "export CLAUDE_CONFIG_DIR=/on/another/machine\n", ".zshrc": EXPORT},
    ],
)
def test_the_folder_that_a_profile_sets_is_migrated(home, files):
    for name, text in files.items():
        home.write(name, text)
    home.apply()
    assert (commands(home), list(home.json(MCP)["mcpServers"])) == (["chosen"], ["db"])


@pytest.mark.parametrize(
    "text", [f"# {EXPORT}", 'echo "$CLAUDE_CONFIG_DIR"', f"MY_{EXPORT[7:]}", "export CLAUDE_CONFIG_DIR=~/never-made"]
)
def test_a_line_that_chooses_no_folder_changes_nothing(home, text):
    home.write(".zshrc", text)
    assert all(it["outcome"] != "held" for it in home.run()["findings"])
    assert commands(home) == ["usual"]


def test_codex_home_counts_too(home):
    home.write(".zshrc", "export CODEX_HOME=~/work/codex\n")
    home.write("work/codex/prompts/fix.md", "Fix.\n")
    home.run(sources=["codex"])
    assert commands(home) == ["fix"]


@pytest.mark.parametrize(
    "text", [UNCLEAR, f"if at-work; then\n  {EXPORT}fi\n", SECOND.replace("-work", ""), f"at-work && {EXPORT}"]
)
def test_an_unclear_profile_fails_a_first_run_until_the_folder_is_named_once(home, text):
    home.write(".zshrc", text)
    with pytest.raises(MigrationError, match=r"CLAUDE_CONFIG_DIR.*\.zshrc.*agy_migrate_claude_dir"):
        home.run()
    assert not home.run(state="absent")["changed"]
    home.run(claude_dir="~/.config/claude")
    assert (home.run()["msg"], commands(home)) == ("up to date", ["chosen"])


def test_a_folder_for_another_command_is_reported_or_taken_if_it_is_the_only_one(home):
    home.write(".zshrc", SECOND)
    assert (home.run().reason("Claude"), commands(home)) == ("other_source_folder", ["usual"])
    home.run(state="absent")
    shutil.rmtree(home / ".claude")
    home.run()
    assert commands(home) == ["chosen"]


@pytest.mark.parametrize(
    "text",
    [
        f'alias claude="~/.claude/local/claude"\n{SECOND}',
        f"claude-work() {{\n  {EXPORT}  claude\n}}\nalias cw=claude-work\n",
        f"function work {{\n{EXPORT}}}\nexport NOTES=~/work\n",
        "work() {\n  CLAUDE_CONFIG_DIR=~/.config/claude \\\n    claude\n}\nexport -f work\n",
        f"work() {{ {EXPORT.strip()}; }}\n",
        f"function work\n  if true\n    {EXPORT}  end\nend\n",
        'which-account() {\n  echo "CLAUDE_CONFIG_DIR=$CLAUDE_CONFIG_DIR"\n}\n',
    ],
)
def test_a_function_or_alias_that_the_user_has_to_call_does_not_fail_the_run(home, text):
    home.write(".zshrc", text)
    assert (home.run().reason("Claude"), commands(home)) == ("other_source_folder", ["usual"])


@pytest.mark.parametrize(
    "text",
    [
        f"pick() {{\n  {EXPORT}}}\npick\n",
        f"pick() {{\n  {EXPORT}}}\nadd-zsh-hook chpwd pick\n",
        f"chpwd() {{\n  {EXPORT}}}\n",
        f"function pick --on-variable PWD\n  {EXPORT}end\n",
        f"{SECOND}alias claude='claude-work'\n",
        f"hello() {{\n  echo\n}}\nif at-work; then\n  {EXPORT}fi\n",
        f"hello() {{ echo; }}\nif at-work; then\n  {EXPORT}fi\n",
    ],
)
def test_a_function_that_may_run_by_itself_is_unclear(home, text):
    home.write(".zshrc", text)
    with pytest.raises(MigrationError, match="agy_migrate_claude_dir"):
        home.run()


def test_a_migrated_home_loses_nothing_when_its_profile_changes(home):
    home.run()
    home.write(".zshrc", UNCLEAR)
    assert (home.run().reason("Claude"), commands(home)) == ("other_source_folder", ["usual"])
    home.write(".zshrc", EXPORT)
    assert (home.apply()["removal_stopped"], commands(home)) == ({"claude": "elsewhere"}, ["chosen", "usual"])


def test_the_usual_folder_does_not_take_over_from_one_that_was_deleted(home):
    home.write(".zshrc", EXPORT)
    home.run()
    shutil.rmtree(home / ".config/claude")
    assert (home.run()["removal_stopped"], commands(home)) == ({"claude": "gone"}, ["chosen"])


def test_a_detached_home_keeps_its_folder(home):
    home.run(state="detached")
    home.write(".zshrc", EXPORT)
    assert home.run()["msg"] == "up to date"
    assert home.run(state="absent")["changed"]
