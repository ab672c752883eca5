"""What our reader found, said as Claude Code's own listing would say it."""

from pathlib import Path

from ansible_collections.devfleet.antigravity.plugins.module_utils._formats.values import as_flag
from tests.support.claude_cli import Listing
from tests.support.reading import read


def our_listing(home, cwd, **options):
    """For a session in the top folder of a project."""
    setup = read(home, **options)

    def here(items):
        return [it for it in items if it.project is None or it.project.path == str(cwd)]

    plugins = [plugin for plugin in here(setup.plugins) if str(cwd) not in plugin.off_in]
    skills = [skill for folder in here(setup.skill_folders) for skill in folder.skills]
    prompts = list(_prompts("", skills, here(setup.commands)))
    agents = {agent.name: "project" if agent.project else "user" for agent in here(setup.agents)}
    servers = {server.name for server in here(setup.servers)}
    for plugin in plugins:
        prompts += _prompts(f"{plugin.name}:", plugin.skills, plugin.commands)
        agents.update({f"{plugin.name}:{agent.name}": "plugin" for agent in plugin.agents})
        servers.update(f"plugin:{plugin.name}:{server.name}" for server in plugin.servers)
    # A server of the user's that is off in one project is denied there.
    denied = {rule for rules in here(setup.rules) for rule in rules.deny}
    at_start = [it.origin for it in here(setup.instructions) if not it.globs and cwd.is_relative_to(it.folder or "/")]
    at_start += [it.path for it in here(setup.instruction_files) if Path(it.path).parent == cwd]
    return Listing(
        for_the_user={typed for typed, _, fields in prompts if as_flag(fields.get("user-invocable")) is not False},
        for_the_model={name for _, name, fields in prompts if not as_flag(fields.get("disable-model-invocation"))},
        agents=set(agents.items()),
        plugins={(plugin.id, Path(plugin.root)) for plugin in plugins},
        servers={name for name in servers if f"mcp__{name}" not in denied},
        instructions={Path(path).resolve() for path in at_start},
        memory={Path(memory.path) for memory in here(setup.memories) if not memory.is_orphan},
    )


def _prompts(prefix, skills, commands):
    """The name in the user's list, the name in the model's, and the frontmatter."""
    for skill in skills:
        yield prefix + Path(skill.path).name, prefix + skill.name, skill.document.fields
    for command in commands:
        yield prefix + command.name, prefix + command.name, command.document.fields
