"""Parses YAML strictly, and says where it is wrong."""

from typing import Any

import yaml

from hatekeras.errors import HatekerasError


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would keep the last of two equal keys, and drop the first in silence.
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"{key.value!r} appears twice, so join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(content: str | bytes, origin: str) -> Any:
    """Returns the value in `content`. `origin` names it in a message."""
    try:
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = "indent with spaces, not tabs" if r"'\t'" in str(error.problem) else error.problem
        raise HatekerasError(f"{origin} is not valid YAML{line}: {problem}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise HatekerasError(f"{origin} is not YAML text. Save it as UTF-8.") from error
