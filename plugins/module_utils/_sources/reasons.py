"""The reasons that more than one source gives."""

from __future__ import annotations

import os

from .._model.findings import ADAPTED, MIGRATED, NO_COUNTERPART, UNSUPPORTED, Reason

HANDLER_TYPE = Reason(
    "hook_type",
    UNSUPPORTED,
    "Only commands and http hooks run under agy, and this one is {kind}. Rewrite it as a script.",
)

OFF_IN_PROJECTS = Reason(
    "off_in_projects", ADAPTED, "It is off in {projects}. Its hooks and servers stay off there; its skills show up."
)

NEVER_COPIED = Reason("never_copied", UNSUPPORTED, "Credentials and session history are never copied.")

HEADERS_HELPER = Reason(
    "headers_helper", UNSUPPORTED, "agy cannot run a headersHelper. Add the server to agy with OAuth or fixed headers."
)
SIGN_IN = Reason(
    "sign_in_again", ADAPTED, "Sign in to it again under agy: credentials are never copied.", is_to_do=True
)

IN_BOTH = Reason("in_both_tools", MIGRATED, "It is the same as {other}, and moves once, from there.")

UNREAD_POLICY = Reason(
    "unread_managed_policy",
    UNSUPPORTED,
    "Managed settings from a server, a program or a device profile are not read. Repeat their limits in your policy.",
    "policy",
)


def device_profiles(library: str, home: str, domain: str) -> list[str]:
    """The files in which a Mac keeps the managed preferences of a domain, for the machine and for this user."""
    paths = (f"{library}/Managed Preferences/{owner}{domain}.plist" for owner in ("", f"{os.path.basename(home)}/"))
    return list(filter(os.path.lexists, paths))


YOURS_TO_CHOOSE = Reason("choose_in_agy", UNSUPPORTED, "agy has {counterpart}, with other values. Choose yours there.")
_COUNTERPARTS = {
    "model": "the setting `model` and the command /model",
    **dict.fromkeys(("effortLevel", "model_reasoning_effort"), "the effort as part of `model`, and the flag --effort"),
    "keybindings.json": "a keybindings.json of its own",
}


def left_alone(name: str) -> Reason:
    """For a setting or a file that nothing migrates."""
    return YOURS_TO_CHOOSE.saying(counterpart=_COUNTERPARTS[name]) if name in _COUNTERPARTS else NO_COUNTERPART
