"""The ready models: packed runs that ship inside the package."""

from pathlib import Path

_FOLDER = Path(__file__).parents[1] / "ready"


def ready_models() -> dict[str, Path]:
    """Maps each name to its folder."""
    return {folder.name: folder for folder in sorted(_FOLDER.glob("*/"))}
