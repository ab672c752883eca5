#!/usr/bin/python
# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: agy_prompt
short_description: Send one prompt to agy and return its answer
version_added: 1.0.0
description:
  - Runs C(agy -p) as the user, with the user's login, settings and permissions. No shell is used and stdin is closed.
  - For a follow-up, give RV(conversation) as O(conversation), or use O(continue_last).
author: devfleet.antigravity maintainers (!UNKNOWN)
extends_documentation_fragment:
  - devfleet.antigravity._common
options:
  prompt:
    description: What to ask. It is an argument of agy, so other users of the host can see it in the process list.
    type: str
    required: true
  model:
    description:
      - The id or name of a model, as C(agy models) prints it. By default, agy's own choice.
      - From agy 1.3.4 the effort may be left out, as in V(Gemini 3.1 Pro).
    type: str
  check_model:
    description: Fail unless C(agy models) lists O(model). Older versions silently replace an unknown one.
    type: bool
    default: true
  project:
    description: The id or name of an agy project.
    type: str
  chdir:
    description: The folder that agy starts in, and so its workspace.
    type: str
    default: "~"
  add_dirs:
    description: More workspace folders. Some versions load a repository's C(.agents/) only if it is named here.
    type: list
    elements: str
    default: []
  continue_last:
    description: Continue the most recent conversation. Cannot be true together with O(conversation).
    type: bool
    default: false
  conversation:
    description: The id of a conversation to continue.
    type: str
  timeout:
    description:
      - The seconds after which agy, and all that it started, is stopped and the task fails.
      - An agy that is not logged in waits for a browser until then.
    type: int
    default: 300
  transcript:
    description:
      - A Markdown file on the host to which the prompt and the answer are added. A new one has mode 0600.
      - If it cannot be written, the task warns and goes on.
    type: str
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: none
    details: The task is skipped, and agy is not started.
  diff_mode:
    description: Can show what it changes.
    support: none
  idempotent:
    description: A second run with the same input changes nothing.
    support: none
    details: Each run uses model quota and adds to agy's history.
notes:
  - The answer is returned as agy gave it. Set C(no_log) on a task whose prompt or answer may hold a secret.
  - It was tested only against a stand-in that follows public reports on agy 1.1 to 1.5.
seealso:
  - module: devfleet.antigravity.agy_smoke
"""

EXAMPLES = r"""
- name: Ask about a repository
  devfleet.antigravity.agy_prompt:
    prompt: Which command runs the tests here?
    chdir: ~/src/shop
    add_dirs: [~/src/shop]
    model: Gemini 3.1 Pro (High)
  register: reply

- name: Follow up, and keep a record
  devfleet.antigravity.agy_prompt:
    prompt: And the linter?
    chdir: ~/src/shop
    conversation: "{{ reply.conversation }}"
    transcript: ~/notes/agy.md
"""

RETURN = r"""
answer:
  description: agy's answer or, if it gave none, what it printed on stderr.
  type: str
  returned: when agy ran the prompt
  sample: Run make test.
conversation:
  description: The id of the conversation, or null if agy gave none.
  type: str
  returned: when agy ran the prompt
  version_added: 2.0.0
stderr:
  description: What agy printed on stderr.
  type: str
  returned: when agy ran the prompt
rc:
  description: agy's exit status, or null if it ran out of time.
  type: int
  returned: when agy ran the prompt
timed_out:
  description: Whether agy ran out of time.
  type: bool
  returned: when agy ran the prompt
logged_in:
  description: Whether agy's log shows a Google sign-in. False with an API key, and null if there was no log.
  type: bool
  returned: when agy ran the prompt
transcript:
  description: The path of the transcript.
  type: str
  returned: when one was written
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._base.errors import MigrationError
from ..module_utils._base.files import describe, from_home
from ..module_utils._entry.arguments import HOME_SPEC, options_from
from ..module_utils._entry.workdir import leave_closed_folder
from ..module_utils._verify import transcript
from ..module_utils._verify.headless import Agy, Request, TurnError


def main() -> None:
    leave_closed_folder()
    module = AnsibleModule(
        argument_spec={
            **HOME_SPEC,
            "prompt": {"type": "str", "required": True},
            "model": {"type": "str"},
            "check_model": {"type": "bool", "default": True},
            "project": {"type": "str"},
            "chdir": {"type": "str", "default": "~"},
            "add_dirs": {"type": "list", "elements": "str", "default": []},
            "continue_last": {"type": "bool", "default": False},
            "conversation": {"type": "str"},
            "timeout": {"type": "int", "default": 300},
            "transcript": {"type": "str"},
        }
    )
    params, problem = module.params, ""
    try:
        options = options_from(params)
        request = Request(
            folder=from_home(options.home, params["chdir"] or "~"),
            add_dirs=[from_home(options.home, folder) for folder in params["add_dirs"]],
            **{key: params[key] for key in ("prompt", "timeout", "model", "project", "continue_last", "conversation")},
        )
        turn = Agy(options).ask(request, check_model=params["check_model"])
    except TurnError as error:
        turn, problem = error.turn, str(error)
    except MigrationError as error:
        module.fail_json(msg=str(error))

    result = {"changed": True, **turn.as_result()}
    if params["transcript"]:
        path = from_home(options.home, params["transcript"])
        try:
            transcript.append(path, request, turn.answer, problem)
            result["transcript"] = path
        except (OSError, ValueError) as error:
            cause = describe(error) if isinstance(error, OSError) else error
            module.warn(f"The transcript {path} was not written: {cause}.")
    if problem:
        module.fail_json(msg=problem, **result)
    module.exit_json(**result)


if __name__ == "__main__":
    main()
