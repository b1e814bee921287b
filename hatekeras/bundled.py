"""Finds the recipes and dataset descriptions that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds configs/ inside the package, a checkout beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_configs(kind: str) -> dict[str, Path]:
    """Maps each name in `configs/<kind>/` to its YAML file."""
    return {
        path.stem: path
        for path in sorted((CONFIGS / kind).glob("*.yaml"), key=lambda path: path.stem)
    }
