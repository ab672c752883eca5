"""Generated homes. Scale 1 is a typical one, and scale 10 has ten times as much of everything."""

from __future__ import annotations

import os
import random
import shutil
from pathlib import Path

from tests.support.home import Home, git, markdown

REPOSITORIES, FOLDERS, FILES = 20, 500, 3000
NOTES, SKILLS, SERVERS, PLUGINS, RULES = 100, 30, 10, 10, 100
_WORDS = ("the", "build", "fails", "when", "staging", "uses", "a", "stale", "cache", "so", "run", "`make clean`")


def _prose(chance: random.Random, size: int) -> str:
    return "".join(" ".join(chance.choices(_WORDS, k=50)) + ".\n\n" for _ in range(size // 280 + 1))


def _folders(chance: random.Random) -> list[str]:
    folders = ["src"]
    while len(folders) < FOLDERS:
        folders.append(f"{chance.choice(folders)}/part{len(folders)}")
    return folders


def template_repository(path: Path) -> Path:
    """The one real repository that all the others are hard-linked copies of."""
    chance = random.Random(1)
    folders = _folders(chance)
    for folder in folders:
        (path / folder).mkdir(parents=True)
    for number in range(FILES):
        (path / chance.choice(folders) / f"file{number}.py").touch()
    for folder in (".", folders[1], folders[40]):
        (path / folder / "CLAUDE.md").write_text(_prose(chance, 3800))
    (path / ".gitignore").write_text("node_modules/\n*.log\n!keep.log\n")
    git(path, "init", "-q", "--template=")
    git(path, "add", "-A")
    for number in range(50):
        (path / f"node_modules/package{number}").mkdir(parents=True)
    return path


def _clone(template: Path, path: Path, *, is_repository: bool = True) -> None:
    for folder, subfolders, files in os.walk(template):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        target = f"{path}{folder[len(str(template)) :]}"
        os.makedirs(target)
        for name in files:
            os.link(f"{folder}/{name}", f"{target}/{name}")
    if is_repository:
        shutil.copytree(template / ".git", path / ".git")


def _plugin_files(chance: random.Random, name: str) -> dict[str, object]:
    """33 files, as a large plugin has."""
    handler = {"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/scripts/0.sh"}
    return {
        ".claude-plugin/plugin.json": {"name": name},
        **{
            f"skills/s{n}/SKILL.md": markdown(_prose(chance, 6500), name=f"s{n}", description="Helps") for n in range(3)
        },
        **{f"commands/c{n}.md": markdown(_prose(chance, 2800) + "$ARGUMENTS", description="Does") for n in range(2)},
        "agents/a.md": markdown(_prose(chance, 4500), name="a", description="Reviews", tools="Read, Grep"),
        "hooks/hooks.json": {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [handler]}]}},
        **{f"scripts/{n}.sh": _prose(chance, 8000) for n in range(25)},
    }


def generate(path: Path, scale: int, template: Path) -> Home:
    chance, home = random.Random(scale), Home(path)
    repositories = [home / f"src/repository{number}" for number in range(REPOSITORIES * scale)]
    for repository in repositories:
        _clone(template, repository)
    for number in range(NOTES * scale):
        text = markdown(_prose(chance, 2800) + f"[[note{number - 20}]]\n", name=f"note{number}", description="A fact")
        home.note(repositories[number % len(repositories)], f"note{number}", text)
    for number in range(SKILLS * scale):
        description = "Use when: asked" if number % 10 == 0 else "Helps"
        text = markdown(_prose(chance, 6500), name=f"skill{number}", description=description)
        home.write(f".claude/skills/skill{number}/SKILL.md", text)
    for number in range(PLUGINS * scale):
        home.plugin(f"plugin{number}@market", _plugin_files(chance, f"plugin{number}"))
    # The doctor looks for what servers and hooks run.
    home.write(".local/bin/npx", "#!/bin/sh\n", 0o755)
    home.write(".claude/CLAUDE.md", _prose(chance, 3800))
    allow = [f"Bash(tool{number} run:*)" for number in range(RULES * scale * 9 // 10)]
    deny = [f"Read(**/*.secret{number})" for number in range(RULES * scale // 10)]
    home.settings(permissions={"allow": allow, "deny": deny})
    servers = {f"server{n}": {"command": "npx", "args": [f"s{n}"], "env": {"KEY": "k"}} for n in range(SERVERS * scale)}
    home.state(mcpServers=servers, projects={str(it): {"hasTrustDialogAccepted": True} for it in repositories})
    return home


def with_monorepo(path: Path, template: Path) -> Home:
    """A typical home, with one more repository of 500,000 tracked files and 30,000 ignored folders."""
    home = generate(path, 1, template)
    monorepo = home.project("src/monorepo")
    for number in range(500_000 // FILES + 1):
        _clone(template, monorepo / f"packages/package{number}", is_repository=False)
    for number in range(30_000):
        (monorepo / f"out/part{number % 100}/step{number}").mkdir(parents=True)
    home.write(monorepo / ".gitignore", "/out/\n")
    git(monorepo, "add", "-A")
    return home


def with_setup_in_git(path: Path, scale: int) -> Path:
    """A checkout with 50 commands, 20 skills and 10 agents, times the scale."""
    chance, checkout = random.Random(scale), Home(path)
    for number in range(10 * scale):
        for each in range(5):
            checkout.write(f".claude/commands/c{number}-{each}.md", _prose(chance, 2800) + "$ARGUMENTS")
        for name in (f"s{number}a", f"s{number}b"):
            checkout.write(
                f".claude/skills/{name}/SKILL.md", markdown(_prose(chance, 6500), name=name, description="A")
            )
        checkout.write(
            f".claude/agents/a{number}.md", markdown(_prose(chance, 4500), name=f"a{number}", description="A")
        )
    git(path, "init", "-q")
    git(path, "add", "-A")
    return path
