"""Cuts agy loose from a source's folder: what it still takes from there is copied, and every mention follows."""

from __future__ import annotations

import json
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from .._agy.paths import Paths
from .._base.errors import UnreadableError
from .._base.files import MAX_FOLDER_DEPTH, MIB, describe, is_within, list_folder
from .._base.secrets import is_credential_file
from .._base.text import some
from .._model.artifacts import Artifact, Claim, Copy, File, Item, Link, Scratch
from .._model.findings import ADAPTED, Finding, Reason, Subject, with_differences
from .._model.options import Options
from .._sources.mentions import Mentions
from .._sources.table import TOOLS
from .rewriting import rewritten

MAX_ENTRIES = 200_000
MAX_BYTES = 4096 * MIB

COPIED = Reason(
    "copied", ADAPTED, "agy now uses a copy, {copy}. Make later changes there.", is_harmless=True, is_passing=True
)
CREDENTIALS_LINKED = Reason(
    "credentials_linked",
    ADAPTED,
    "Credentials are never copied, so the copy has links for {names}. Put the files themselves there.",
)
NOT_COPIED = Reason(
    "not_copied",
    ADAPTED,
    "A script or text names it, but the tool's own settings and history are never copied. Change that script or text.",
)

_README = b"Copies of what agy used from the folder of another coding agent. They are yours to change.\n"
_BOOKKEEPING = (".git", "__pycache__", ".DS_Store", ".in_use", ".orphaned_at")
# Nothing in these names the source, and their own links and certificates are part of them.
_LIBRARIES = ("node_modules", "site-packages")
# Each plugin's files and data lie a few folders down in this one.
_PLUGINS, _PLUGIN_DEPTH = "plugins", 3
_WORD = re.compile(r"[\w.-]+")
_STEP = re.compile(r"""["'`]?(?:/|\s*[,/]\s*["'`])""")


class Detachment:
    """For one source tool. A path below its folder keeps its place below the copy, so relative paths still work."""

    def __init__(self, options: Options, paths: Paths, tool: str) -> None:
        self._tool = tool
        self._mentions = Mentions(options, tool)
        self._folder = self._mentions.folder
        self._copy = f"{paths.detached}/{tool}"
        self._copy_from_home = self._copy[len(paths.home) + 1 :]
        variable = self._mentions.variable
        self._lookup = re.compile(
            rf"""os\.(?:environ\[|environ\.get\(|getenv\()["']{variable}["'](?:\]|\))"""
            rf"|process\.env\.{variable}\b(?! *=[^=])"
            rf"""|(?P<with_default>os\.(?:environ\.get|getenv)\(["']){variable}"""
        )
        # Paths below the folder, by the resource or the copied path that names them.
        self._named: dict[str, set[str]] = defaultdict(set)
        self._listings: dict[str, list[str]] = {}
        self._copies: dict[str, list[Artifact]] = {}
        self._entries = self._bytes = 0

    def change(self, artifact: Artifact, claim: Claim) -> Artifact:
        """Rules and trust are about the source's folder itself."""
        if claim.resource in ("permissions", "trust") or is_within(artifact.path, self._copy):
            return artifact
        is_script = isinstance(artifact, Copy) and not artifact.path.endswith(".md")
        return rewritten(artifact, partial(self._rewrite, claim.resource, is_script=is_script))

    def items(self, resources: list[str]) -> Iterator[Item]:
        """The copies, once every artifact has passed `change`."""
        readme = File(f"{self._copy}/.about", _README)
        for resource in resources:
            pending, seen = sorted(self._named.get(resource, ())), set()
            while pending:
                if (path := pending.pop()) not in seen:
                    seen.add(path)
                    yield self._item(resource, path, readme)
                    pending += sorted(self._named.get(f"/{path}", ()))

    def _item(self, resource: str, path: str, readme: File) -> Item:
        source, copy = f"{self._folder}/{path}".rstrip("/"), f"{self._copy}/{path}"
        claim, subject = Claim(resource, source, tool=self._tool), Subject(resource, "file", path, source)
        if not path or self._is_never_copied(path):
            return Item(claim, [Finding(subject, NOT_COPIED)] if path else [], [], [readme])
        if path not in self._copies:
            self._copies[path] = list(self._walk(path, path, ()))
        links = [it for it in self._copies[path] if isinstance(it, Link) and is_within(it.target, self._folder)]
        names = some([it.target[len(self._folder) + 1 :] for it in links], 5)
        reason = with_differences([*[CREDENTIALS_LINKED.saying(names=names)] * bool(links), COPIED.saying(copy=copy)])
        # As supports, so that a file which the user has changed in the copy holds nothing else back.
        return Item(claim, [Finding(subject, reason, copy)], [], [readme, *self._copies[path]])

    def _is_never_copied(self, path: str) -> bool:
        globs = (*TOOLS[self._tool].never_copied, *_BOOKKEEPING)
        is_tools_own = any(fnmatchcase(path, glob) for glob in globs) and "/" not in path
        real = os.path.realpath(f"{self._folder}/{path}")
        return is_tools_own or (is_credential_file(path) and not path.startswith(".env")) or real == self._folder

    def _rewrite(self, owner: str, text: str, *, is_script: bool = False, may_climb: bool = False) -> str:
        names_the_top = may_climb

        def spell(found: re.Match[str]) -> str:
            nonlocal names_the_top
            path = self._unit(self._existing(text[found.end() : found.end() + 1000]))
            self._named[owner].add(path)
            names_the_top |= not path
            if found["variable"]:
                return f"${{HOME}}/{self._copy_from_home}"
            return found["home"] + self._copy_from_home if found.groupdict().get("home") else self._copy

        def look_up(found: re.Match[str]) -> str:
            nonlocal names_the_top
            names_the_top = True
            self._named[owner].add("")
            # A variable that nobody sets leaves the default, which is rewritten like any other mention.
            unset = f"{found['with_default']}AGY_MIGRATE_UNSET"
            return unset if found["with_default"] else json.dumps(self._copy)

        result = text
        if self._mentions.may_be_in(text):
            result = self._lookup.sub(look_up, self._mentions.pattern.sub(spell, text))
        if names_the_top and (is_script or owner == "hooks"):
            self._note_neighbours(owner, text)
        return result

    def _note_neighbours(self, owner: str, text: str) -> None:
        """A script that knows the top of the folder may put any path together, so a name alone counts."""
        words = {word for found in _WORD.findall(text) for word in (found, found.partition(".")[0])}
        for name in self._names_in(""):
            stem, extension = os.path.splitext(name)
            is_named = name in words or (stem in words and extension in (".py", ".js", ".mjs", ".cjs", ".ts"))
            if is_named and name != _PLUGINS and not self._is_never_copied(name):
                self._named[owner].add(name)

    def _names_in(self, path: str) -> list[str]:
        if path not in self._listings:
            folder = f"{self._folder}/{path}"
            self._listings[path] = [entry.name for entry in list_folder(folder)] if os.path.isdir(folder) else []
        return self._listings[path]

    def _existing(self, text: str) -> list[str]:
        """The steps of the longest path below the folder that the text starts with. A name may have spaces in it."""
        steps: list[str] = []
        while (separator := _STEP.match(text)) and (not steps or steps[0] == _PLUGINS):
            text = text[separator.end() :]
            fitting = [
                it for it in self._names_in("/".join(steps)) if re.match(rf"{re.escape(it)}(?![\w-]|\.\w)", text)
            ]
            if not fitting:
                return [] if steps[:1] == [_PLUGINS] and text[:1].isalnum() and len(steps) < _PLUGIN_DEPTH else steps
            steps.append(max(fitting, key=len))
            text = text[len(steps[-1]) :]
        return steps

    def _unit(self, steps: list[str]) -> str:
        """What is copied for a mention: all of a folder at the top, since a script may load any of its neighbours."""
        if steps[:1] != [_PLUGINS]:
            return "/".join(steps)
        is_file = not os.path.isdir("/".join([self._folder, *steps]))
        steps = steps[:-1] if is_file and not is_credential_file(steps[-1]) else steps
        return "/".join(steps) if len(steps) >= _PLUGIN_DEPTH else ""

    def _walk(self, unit: str, path: str, above: tuple[str, ...], *, is_library: bool = False) -> Iterator[Artifact]:
        source, copy = f"{self._folder}/{path}", f"{self._copy}/{path}"
        real = (
            os.path.realpath(source)
            if not above or os.path.islink(source)
            else f"{above[-1]}/{path.rpartition('/')[2]}"
        )
        if os.path.islink(source) and (link := self._link(unit, path, real, above, is_library)):
            yield link
        elif not is_library and is_credential_file(path):
            yield Link(copy, source)
        elif (mode := self._count(source, len(above))) and stat.S_ISREG(mode):
            yield self._file(unit, Copy(copy, real), is_library)
        elif stat.S_ISDIR(mode):
            names = [entry.name for entry in list_folder(source) if entry.name not in _BOOKKEEPING]
            is_library |= os.path.basename(path) in _LIBRARIES
            for name in names:
                yield from self._walk(unit, f"{path}/{name}", (*above, real), is_library=is_library)
            if not names:
                yield Scratch(copy)

    def _link(self, unit: str, path: str, real: str, above: tuple[str, ...], is_library: bool) -> Link | None:
        """None for a link that is followed: what lies behind it, as among dotfiles, may name the source."""
        source, copy = f"{self._folder}/{path}", f"{self._copy}/{path}"
        if is_within(real, self._folder):
            steps = real[len(self._folder) + 1 :].split("/")
            if not is_within("/".join(steps), unit):
                self._named[f"/{unit}"].add(self._unit(steps if steps[0] == _PLUGINS else steps[:1]))
            return Link(copy, os.path.relpath(self._copy + real[len(self._folder) :], os.path.dirname(copy)))
        is_loop = any(is_within(folder, real) for folder in (*above, self._folder, self._copy))
        is_program = os.path.basename(os.path.dirname(source)) == "bin" and os.path.basename(real).startswith("python")
        if is_library or is_loop or is_program or is_credential_file(real) or not os.path.exists(real):
            return Link(copy, real)
        return None

    def _file(self, unit: str, copy: Copy, is_library: bool) -> Artifact:
        if is_library and not copy.path.endswith(".pth"):
            return copy
        is_script, is_at_the_top = not copy.path.endswith(".md"), os.path.dirname(copy.path) == self._copy

        def rewrite(text: str) -> str:
            may_climb = is_at_the_top or ".." in text or ".parent" in text
            return self._rewrite(f"/{unit}", text, is_script=is_script, may_climb=may_climb)

        return rewritten(copy, rewrite)

    def _count(self, source: str, depth: int) -> int:
        """Returns its mode."""
        try:
            status = os.stat(source)
        except OSError as error:
            raise UnreadableError(source, describe(error)) from error
        self._entries += 1
        self._bytes += status.st_size
        if self._entries > MAX_ENTRIES or self._bytes > MAX_BYTES or depth > 2 * MAX_FOLDER_DEPTH:
            limits = f"{MAX_ENTRIES:,} files, {MAX_BYTES // MIB:,} MiB or {2 * MAX_FOLDER_DEPTH} levels of folders"
            raise UnreadableError(source, f"with it, what must be copied is past the limit of {limits}")
        return status.st_mode
