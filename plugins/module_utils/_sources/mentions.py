"""A source tool's folder, as a command line, a script or a text would spell it."""

from __future__ import annotations

import os
import re

from .._base.files import is_within
from .._model.options import Options
from .table import TOOLS

_NAME_ENDS = r"(?![\w-]|\.[\w-])"
# How a shell or a template names the home, then how a program does, up to the next step of a path.
_HOME = r"""(?:(?<![\w/])~|\$HOME"?|\$\{HOME\}"?|(?:homedir\(\)|home\(\)|env\.HOME|\bhome|\bHOME)\})/"""
_HOME_IN_CODE = (
    r"""(?:homedir\(\)|\.home\(\)|expanduser\(["']~["']\)|env\.HOME!?|["']HOME["'][)\]]|\b(?:HOME|home(?:Dir|_dir)?)\b)"""
    r"""(?: *(?:\|\||\?\?) *(?:["'][^"'\n]*["']|[\w.]+))*\)?\s*[,/+]\s*["'`]/?"""
)


class Mentions:
    """Each match has the group `home` if it is spelled from there, and `variable` if by the tool's variable."""

    def __init__(self, options: Options, tool: str) -> None:
        given, self.variable = options.locations[tool].folder, TOOLS[tool].variable
        self.folder = os.path.realpath(given)
        usual = f"{options.home}/{TOOLS[tool].folder}"
        paths = [path for path in dict.fromkeys((given, self.folder, usual)) if os.path.realpath(path) == self.folder]
        in_home = [path[len(options.home) + 1 :] for path in paths if is_within(path, options.home)]
        paths += [f"{options.home_as_given}/{path}" for path in in_home]
        spellings = [
            rf"(?P<variable>\${self.variable}\b|\$\{{{self.variable}(?::?[-=?](?:[^{{}}]|\{{[^{{}}]*\}})*)?\}})",
            f"(?:{'|'.join(map(re.escape, paths))}){_NAME_ENDS}",
            *(
                [f"(?P<home>{_HOME}|{_HOME_IN_CODE})(?:{'|'.join(map(re.escape, in_home))}){_NAME_ENDS}"]
                * bool(in_home)
            ),
        ]
        self.pattern = re.compile("|".join(spellings))
        self._signs = {self.variable, *map(os.path.basename, paths)}

    def may_be_in(self, text: str) -> bool:
        """Many times faster than the pattern."""
        return any(sign in text for sign in self._signs)
