"""PyYAML, set up to give values in the form that the frontmatter reader does."""

import yaml


class _Loader(yaml.SafeLoader):
    def construct_yaml_bool(self, node):
        # Claude Code reads YAML 1.2, in which yes, no, on and off are text.
        return {"true": True, "false": False}.get(node.value.lower(), node.value)


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_yaml_bool)
for _kind in ("int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.construct_scalar)


def load_with_numbers_as_text(header):
    return yaml.load(header, _Loader) or {}
