"""Finds the YAML files that ship with the package, and parses YAML strictly."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from hatekeras.errors import HatekerasError

_PACKAGE = Path(__file__).parents[1]
# configs/ is inside the package in a wheel, and beside the package in a checkout.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_configs(kind: str) -> dict[str, Path]:
    """Maps each name in `configs/<kind>/` to its YAML file."""
    return {
        path.stem: path
        for path in sorted((CONFIGS / kind).glob("*.yaml"), key=lambda path: path.stem)
    }


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would silently keep only the last of two duplicate keys.
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"{key.value!r} appears twice, so join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(content: str | bytes, origin: str) -> Any:
    """Parses YAML. `origin` is what an error message calls the source."""
    with explain_yaml_errors(origin):
        return yaml.load(content, _Loader)


@contextmanager
def explain_yaml_errors(origin: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = "indent with spaces, not tabs" if r"'\t'" in str(error.problem) else error.problem
        raise HatekerasError(f"{origin} is not valid YAML{line}: {problem}.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise HatekerasError(f"{origin} is not YAML text. Save it as UTF-8.") from error
