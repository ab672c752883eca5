"""Random histories of one home: the source, the user, agy and our runs take turns. `pytest -s` prints how many."""

import itertools
import json
import os
import re
import shutil
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.paths import Paths
from ansible_collections.devfleet.antigravity.plugins.module_utils._formats import jsonc
from ansible_collections.devfleet.antigravity.plugins.module_utils._model.options import RESOURCES
from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile import ledger
from tests.faults.disk import LEDGER, STAGING, comparable, home_in_memory, intercepted, read, restore, run_as_the_role
from tests.faults.stories import long_note, repository, server
from tests.support.home import CONFIG, MCP, SETTINGS, git, markdown
from tests.support.sample import SECRET

PROJECTS = ("shop", "blog")
OPT_INS = ("include_repos", "promote_project_mcp", "apply_permissions")
SERVER_FILES = (MCP, *(f"{project}/.agents/mcp_config.json" for project in PROJECTS))
SHARED_FILES = (*SERVER_FILES, SETTINGS, f"{CONFIG}/hooks.json", f"{CONFIG}/skills.json")
PLUGINS = (
    {"lib": "1\n", "bin/run": "1\n"},
    {"lib/part": "2\n", "bin": "2\n", "commands/go.md": "Go.\n"},
    {"lib": "3\n", ".mcp.json": {"mcpServers": {"own": server(SECRET)}}},
)

names = st.sampled_from(["one", "two"])
projects = st.sampled_from(PROJECTS)
scopes = st.sampled_from(["", *PROJECTS])
picks = st.integers(0, 1000)
scope_options = {
    "only": st.just([]) | st.lists(st.sampled_from(RESOURCES), min_size=1, max_size=5, unique=True),
    "roots": st.sampled_from([[], [], ["shop"], ["blog"]]),
}
opt_ins = dict.fromkeys(OPT_INS, st.sampled_from([True, True, None, None, False]))
applies = st.fixed_dictionaries({**scope_options, **opt_ins, "confirm_removal": st.sampled_from([False, False, True])})
rollbacks = st.fixed_dictionaries({**scope_options, "state": st.just("absent"), "confirm_removal": st.just(True)})

TALLY = Counter()


class Killed(BaseException):
    pass


def is_target(name):
    return "/.git/info" in name or not {".gemini", ".agents", "AGENTS.md", STAGING}.isdisjoint(name.split("/"))


def differences(a, b):
    return {name: (a.get(name), b.get(name)) for name in {*a, *b} if a.get(name) != b.get(name)}


def marks_in(files):
    contents = (it for name, (_, it) in files.items() if isinstance(it, bytes) and STAGING not in name)
    return {mark for content in contents for mark in re.findall(rb"mark-\d+-", content)}


def split(files):
    targets = {name: it for name, it in files.items() if is_target(name)}
    return targets, {name: it for name, it in files.items() if name not in targets}


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.home = self.cleanup.enter_context(home_in_memory())
        self.serial = itertools.count()
        self.their_files = {}
        self.their_servers = {}
        self.their_rules = set()
        self.their_comments = set()
        self.was_killed = False
        self.marks = defaultdict(list)
        self.superseded = set()
        # The targets as a rollback must leave them; None once someone has edited them in the midst of a migration.
        self.baseline = {}
        self.is_untouched = True

    @initialize(options=st.none() | applies)
    def move_in(self, options):
        self.home.state(firstStartTime="first")
        for project in PROJECTS:
            repository(self.home / project)
            self.trust(project, True)
            self.set_server(project, "one", SECRET)
            self.set_note(project, "one", 2)
        self.set_server("", "one", SECRET)
        self.set_rules("", ["Bash(sudo:*)", "Read(**/*.pem)"], ["Bash(ls:*)"])
        self.set_prompt("", "commands/{}.md", "one", "Do it.\n")
        self.set_plugin(0, True)
        if options:
            self.home.run(**options)

    def teardown(self):
        with self.cleanup:
            if self.is_untouched:
                self.check_that_the_past_does_not_show()
            self.home.roll_back(confirm_removal=True)
            self.nothing_of_the_users_is_lost()
            assert not (self.home / LEDGER).exists()
            assert self.baseline is None or differences(self.baseline, split(read(self.home))[0]) == {}
            TALLY.update(histories=1, exact_rollbacks=self.baseline is not None)

    def check_that_the_past_does_not_show(self):
        def migrate():
            self.home.run(approved_permissions=[], confirm_removal=True, **dict.fromkeys(OPT_INS, True))
            # Under apply_permissions the proposal stays as it was reviewed.
            return {key: it[:2] for key, it in self.records().items() if not re.search("proposed|withdrawn", key.path)}

        files = read(self.home)
        after_this_history = migrate()
        restore(self.home, split(files)[1])
        assert differences(migrate(), after_this_history) == {}
        restore(self.home, files)

    def records(self):
        return ledger.load(Paths(str(self.home.path))).records

    # The source changes.

    @rule(project=projects, is_trusted=st.booleans())
    def trust(self, project, is_trusted):
        self.home.project(project, trusted=is_trusted, is_repository=False)

    @rule(scope=scopes, name=names, token=st.sampled_from([None, SECRET, f"{SECRET}-rotated", "${TOKEN}"]))
    def set_server(self, scope, name, token):
        state = self.home.json(".claude.json")
        servers = (state["projects"][str(self.home / scope)] if scope else state).setdefault("mcpServers", {})
        servers.pop(name, None)
        servers.update({name: {**server(token), "args": [self.mark((scope, name))]}} if token else {})
        self.home.write(".claude.json", state)

    @rule(scope=scopes, name=names, paragraphs=st.integers(0, 3))
    def set_note(self, scope, name, paragraphs):
        text = self.mark((scope, "note", name)) + long_note(paragraphs) if paragraphs else ""
        path = self.home.note(self.home / scope, name, text)
        if not paragraphs:
            path.unlink()

    @rule(
        scope=scopes,
        place=st.sampled_from(["commands/{}.md", "skills/{}/SKILL.md", "agents/{}.md", "../CLAUDE.md"]),
        name=names,
        text=st.sampled_from([None, "Do it.\n", markdown(name="one", description="Does it")]),
    )
    def set_prompt(self, scope, place, name, text):
        path = os.path.normpath(self.home / scope / ".claude" / place.format(name))
        path = self.home.write(path, text + self.mark(path) if text else "")
        if not text:
            path.unlink()

    @rule(
        scope=scopes,
        deny=st.lists(st.sampled_from(["Bash(sudo:*)", "Bash(dd:*)", "Read(**/*.pem)"]), unique=True),
        allow=st.lists(st.sampled_from(["Bash(ls:*)", "Bash(git diff:*)"]), unique=True),
        has_hook=st.booleans(),
    )
    def set_rules(self, scope, deny, allow, has_hook=True):
        hooks = [{"hooks": [{"type": "command", "command": f"check {SECRET}"}]}] * has_hook
        path = self.home / scope / ".claude/settings.json"
        self.home.merge(path, permissions={"deny": deny, "allow": allow}, hooks={"PreToolUse": hooks})

    @rule(version=st.integers(0, len(PLUGINS) - 1), is_enabled=st.booleans())
    def set_plugin(self, version, is_enabled):
        shutil.rmtree(self.home / ".claude/plugins/cache", ignore_errors=True)
        self.home.plugin("tool@shop", PLUGINS[version], version=str(version), enabled=is_enabled)

    @rule(fate=st.sampled_from(["deleted", "started again", "moved"]), options=applies, is_restored=st.booleans())
    def lose_the_source(self, fate, options, is_restored):
        before = read(self.home)
        if fate == "moved":
            (self.home / ".claude").rename(self.home / "elsewhere")
            (self.home / ".claude.json").rename(self.home / "elsewhere/.claude.json")
            self.run_both_ways({**options, "claude_dir": "elsewhere"})
            shutil.rmtree(self.home / "elsewhere")
            is_restored = True
        else:
            shutil.rmtree(self.home / ".claude")
            (self.home / ".claude.json").unlink()
            if fate == "started again" or not is_restored:
                self.home.state(
                    firstStartTime=str(next(self.serial)), projects={str(self.home / it): {} for it in PROJECTS}
                )
                self.home.settings()
            self.run_both_ways(options)
        if is_restored:
            restore(self.home, {**split(read(self.home))[0], **split(before)[1]})
        # What a missing file of the source leaves in place is a trace of the past.
        self.is_untouched = False
        TALLY.update(lost_sources=1)

    # The user and agy change the targets.

    def edited(self):
        files = split(read(self.home))[0]
        is_migrated = LEDGER in files or any(STAGING in name for name in files)
        self.baseline = None if is_migrated else files
        self.is_untouched = False

    def text_of(self, path):
        return self.home.text(path) if (self.home / path).exists() else ""

    def our_files(self):
        paths = sorted(
            key.path
            for key in self.records()
            if key.kind == "node" and not re.search("/runtime/|/withdrawn/", key.path)
        )
        return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]

    @rule(path=st.sampled_from(SERVER_FILES), name=names)
    def add_or_edit_a_server(self, path, name):
        text = self.text_of(path)
        value = {**jsonc.loads(text).get("mcpServers", {}).get(name, {}), "command": f"mine-{next(self.serial)}"}
        # One that still starts through our launcher would keep that, and the ledger, past a rollback.
        value.pop("args", None)
        self.home.write(path, jsonc.edit(text, ("mcpServers",), put={name: value}))
        self.their_servers[path, name] = value
        self.edited()

    @rule(path=st.sampled_from(SERVER_FILES), name=names)
    def delete_a_server(self, path, name):
        if text := self.text_of(path):
            self.home.write(path, jsonc.edit(text, ("mcpServers",), drop=[name]))
            self.their_servers.pop((path, name), None)
            self.edited()

    @rule(text=st.sampled_from(["command(sudo)", "command(dd)", "command(mine)"]))
    def add_a_rule(self, text):
        # A rule that a killed run was about to add cannot be told from the same rule added by the user.
        if text not in self.text_of(SETTINGS) and not self.was_killed:
            self.home.write(SETTINGS, jsonc.edit_list(self.text_of(SETTINGS), ("permissions", "deny"), append=[text]))
            self.their_rules.add(text)
            self.edited()

    @rule()
    def remove_trust_and_allow_rules(self):
        if text := self.text_of(SETTINGS):
            self.home.write(
                SETTINGS, jsonc.edit(jsonc.edit(text, (), drop=["trustedWorkspaces"]), ("permissions",), drop=["allow"])
            )
            self.edited()

    @rule(path=st.sampled_from(SHARED_FILES))
    def add_a_comment(self, path):
        comment = f"// Note {next(self.serial)}.\n"
        self.home.write(path, comment + self.text_of(path))
        self.their_comments.add((path, comment))
        self.edited()

    @rule(pick=picks, action=st.sampled_from(["edit", "delete", "add beside"]))
    def touch_one_of_our_files(self, pick, action):
        if files := self.our_files():
            path = files[pick % len(files)]
            if action == "delete":
                os.unlink(path)
                self.their_files.pop(path, None)
            elif action == "edit":
                self.write_own_file(path, self.home.text(path) + " ")
            else:
                self.write_own_file(f"{os.path.dirname(path)}/mine.txt", "Mine.\n")
            self.edited()

    @rule(folder=st.sampled_from([CONFIG, "shop/.agents"]), name=names)
    def write_a_skill(self, folder, name):
        self.write_own_file(f"{folder}/skills/{name}/SKILL.md", markdown(name=name, description="Mine"))
        self.edited()

    def write_own_file(self, path, text):
        self.their_files[str(self.home.write(path, text))] = text

    @rule(path=st.sampled_from(SHARED_FILES))
    def agy_reformats(self, path):
        if text := self.text_of(path):
            self.home.write(path, json.dumps(jsonc.loads(text), sort_keys=True, indent="\t"))
            self.their_comments = {it for it in self.their_comments if it[0] != path}
            self.edited()

    # We run.

    @rule(options=applies)
    def apply(self, options):
        self.run_both_ways(options)

    @rule(options=applies)
    def apply_everywhere(self, options):
        self.run_both_ways({**options, "only": [], "roots": [], "include_repos": True})

    @rule(options=applies)
    def detach(self, options):
        self.run_both_ways({**options, "state": "detached"})
        self.is_untouched = False
        TALLY.update(detachments=1)

    @rule(options=rollbacks)
    def roll_back(self, options):
        self.run_both_ways(options)

    @rule(options=applies | rollbacks, point=st.integers(0, 150))
    def get_killed(self, options, point):
        numbers = itertools.count()

        def handler(_name, _arguments, proceed):
            if next(numbers) >= point:
                self.was_killed = True
                raise Killed
            return proceed()

        before = read(self.home)
        with suppress(Killed), intercepted(handler):
            self.home.run(**options)
        self.check_that_no_text_is_lost(before, options)
        self.check_git()

    def run_both_ways(self, options):
        """`Home.apply` holds that the dry run is the plan and that a second run changes nothing."""
        before = read(self.home)
        run_as_the_role(self.home, **options)
        by_resource = read(self.home)
        restore(self.home, before)
        TALLY.update(runs=1, runs_with_changes=self.home.apply(**options)["changed"])
        after = read(self.home)
        assert differences(by_value(after), by_value(by_resource)) == {}
        assert split(after)[1] == split(before)[1], "the source changed"
        self.check_that_no_text_is_lost(before, options)
        self.check_git()

    def check_that_no_text_is_lost(self, before, options):
        """Each version of an item has its own mark. Only a newer version, or a rollback, may take its last copy."""
        lost = marks_in(before) - marks_in(read(self.home)) if options.get("state") != "absent" else set()
        assert lost - self.superseded == set()

    def mark(self, place):
        """For the next version of the item at this place."""
        mark, identity = f"mark-{next(self.serial)}-", self.identity()
        for earlier, known_by in self.marks[place]:
            if known_by == identity:
                self.superseded.add(earlier.encode())
        self.marks[place].append((mark, identity))
        return mark

    def identity(self):
        return self.home.json(".claude.json").get("firstStartTime")

    def check_git(self):
        for project in PROJECTS:
            for name in git(self.home / project, "ls-files", "-oz", "--exclude-standard", ".agents").split("\0")[:-1]:
                assert SECRET not in self.home.text(f"{project}/{name}")

    @invariant()
    def nothing_of_the_users_is_lost(self):
        TALLY.update(steps=1)
        for path, text in self.their_files.items():
            assert self.home.text(path) == text
        for (path, name), value in self.their_servers.items():
            assert jsonc.loads(self.home.text(path))["mcpServers"][name] == value
        for text in self.their_rules:
            assert text in jsonc.loads(self.home.text(SETTINGS))["permissions"]["deny"]
        for path, comment in self.their_comments:
            assert comment in self.home.text(path)


def by_value(files):
    """The order of entries and lines follows the order of runs, and so does the moment of a backup."""
    values = {}
    for name, (mode, content) in comparable(files).items():
        if name in SHARED_FILES:
            content = jsonc.loads(content.decode())
        elif name.endswith(("info/exclude", ".npmignore")):
            content = sorted(content.splitlines())
        values[name] = (mode, content)
    return values


@pytest.mark.usefixtures("one_script")
@pytest.mark.parametrize("number", range(4))
def test_histories(number):
    TALLY.clear()
    histories = settings().max_examples // 50 + 6
    machine = seed(number)(type("Seeded", (History,), {}))
    # Shrinking a history takes many minutes, and one of forty steps can be read as it is.
    chosen = settings(
        max_examples=histories, stateful_step_count=40, phases=[Phase.generate], report_multiple_bugs=False
    )
    run_state_machine_as_test(machine, settings=chosen)
    print(f"\n{dict(TALLY)}")
    assert all(TALLY[it] for it in ("runs_with_changes", "exact_rollbacks", "lost_sources", "detachments"))
