"""Options that may hold a secret. Ansible would write them to the host's syslog, and return them with the result."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule


def take_params(module: AnsibleModule) -> dict[str, Any]:
    """Ansible would also mask each of their words, such as `npx`, all over the result. We keep secrets out of that."""
    params = dict(module.params)
    module.params.update({name: None for name, spec in module.argument_spec.items() if spec.get("no_log")})
    module.no_log_values.clear()
    return params
