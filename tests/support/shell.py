"""Bash rules, asked about one line at a time."""

from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules import shell, wildcards
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules.syntax import Script


def rule_matches(specifier, line):
    """Whether the deny or ask rule `Bash(specifier)` fires on a command line."""
    return shell.Spellings(Script(line)).match(specifier)


def pattern_matches(specifier, command):
    """Whether the specifier matches this very text, taken as one command with nothing stripped."""
    return any(wildcards.fits(pieces, command) for pieces in shell.patterns(specifier))
