"""Small homes, each about to be changed in every way that a run can change one."""

import shutil

from tests.support.home import MCP, SETTINGS, git, markdown
from tests.support.sample import SECRET

EVERYTHING = {"include_repos": True}


def repository(path):
    path.mkdir(parents=True, exist_ok=True)
    git(path, "init", "-q", "--template=")
    return path


def long_note(paragraphs):
    return "".join(f"{SECRET} {number} {'word ' * 1400}\n\n" for number in range(paragraphs))


def server(token):
    return {"command": "serve", "env": {"TOKEN": token}}


def newcomer(home):
    """Has never started agy."""
    home.state(mcpServers={"github": server(SECRET)})
    home.write(".claude/commands/sync.md", "Sync.\n")


def veteran(home):
    """Has files of their own under agy, a home that is a repository of dotfiles, and one project."""
    repository(home.path)
    home.write(".gitignore", "/.claude*\n/shop\n")
    home.write(MCP, '{\r\n  // Mine.\r\n  "mcpServers": {"notes": {"command": "notes"},}\r\n}', 0o644)
    home.write("dotfiles/agy.json", {"theme": "dark"}, 0o640)
    home.link(SETTINGS, "../../dotfiles/agy.json")
    shop = repository(home / "shop")
    home.project(shop, is_repository=False, mcpServers={"db": server(SECRET)})
    home.write(shop / ".git/info/exclude", "*.log")
    home.write(shop / "CLAUDE.md", "Test first.\n")
    home.note(shop, "staging", markdown(long_note(2), description="Staging"))
    home.state(mcpServers={"github": server(SECRET)})
    home.settings(permissions={"deny": ["Bash(sudo:*)", "Read(**/*.pem)"]})
    tool = home.plugin("tool@shop", {"lib": "A file.\n", "bin/run": "In a folder.\n"})
    (tool / "bin/run").chmod(0o755)


def move_on(home):
    """A rotated token, a split note that shrinks, and a plugin in which a file and a folder trade places."""
    home.state(mcpServers={"github": server("rotated")})
    home.note(home / "shop", "staging", markdown(long_note(1), description="Staging"))
    shutil.rmtree(home / ".claude/plugins/cache")
    home.plugin("tool@shop", {"lib/part": "Now in a folder.\n", "bin": "Now a file.\n"}, version="2.0.0")


def collector(home):
    """Has things that agy uses where they are, and things that can be lost."""
    home.write(".claude/hooks/check.sh", "exit 2\n")
    home.settings(hooks={"PreToolUse": [{"hooks": [{"command": "sh ~/.claude/hooks/check.sh"}]}]})
    home.write(".claude/skills/go/SKILL.md", markdown(name="go", description="Go"))
    newcomer(home)


def clear_out(home):
    home.write(".claude.json", {})
    (home / ".claude/commands/sync.md").unlink()
