"""Loads a recipe: the one that it `extends`, its own YAML, its `paper` section, then overrides."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hatekeras.errors import HatekerasError, suggest
from hatekeras.files.configs import bundled_configs, parse_yaml
from hatekeras.recipes.error_messages import explain_mistake
from hatekeras.recipes.schema import Recipe, TrainingSettings

Tree = dict[Any, Any]

_MAX_FILE_BYTES = 100_000


def recipe_names() -> list[str]:
    return list(bundled_configs("models"))


def load_recipe(
    model: str, overrides: Mapping[str, Any] | None = None, *, paper: bool = False
) -> Recipe:
    """Returns the recipe that `model`, a bundled name or a YAML file, describes.

    Args:
        model: A bundled recipe's name, or the path of a YAML file.
        overrides: Values by dotted setting name, which win over everything else.
        paper: Whether to apply the recipe's `paper` section.
    """
    path = _locate(model, Path())
    tree = {"name": path.stem} | _read_with_parents(path)
    paper_settings = tree.pop("paper", None)
    if paper:
        if not paper_settings or not isinstance(paper_settings, dict):
            raise HatekerasError(f"Recipe '{model}' has no 'paper' section. Leave out --paper.")
        tree = merged(tree, paper_settings)
    return _validated(tree, overrides, f"Recipe '{model}'")


def changed(recipe: Recipe, overrides: Mapping[str, Any]) -> Recipe:
    return _validated(recipe.model_dump(mode="json"), overrides, "--set")


def _validated(tree: Tree, overrides: Mapping[str, Any] | None, origin: str) -> Recipe:
    # Changing `head.type` discards the head's other settings, so types are applied first.
    for key, value in sorted((overrides or {}).items(), key=lambda item: ".type" not in item[0]):
        for part in reversed(key.split(".")):
            value = {part: value}
        tree = merged(tree, value)
    if isinstance(tree.get("head"), dict):
        tree = tree | {"head": {"type": "pooled"} | tree["head"]}
    try:
        return Recipe.model_validate(tree)
    except ValidationError as error:
        raise HatekerasError(f"{origin}: {explain_mistake(error, tree)}") from error


def training_settings(defaults: Tree, overrides: Mapping[str, Any]) -> TrainingSettings:
    """Returns the settings of pre-training, which has no recipe."""
    tree = {"name": "", "encoder": {"source": "words"}, "training": defaults}
    if others := [name for name in overrides if not name.startswith("training.")]:
        raise HatekerasError(
            f"--set {others[0]} means nothing to pre-training. Set one such as training.batch_size."
        )
    return _validated(tree, overrides, "--set").training


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Reads `a.b=VALUE` strings. Each value is YAML, so `false` and `[32, 64]` work."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise HatekerasError(
                f"--set got {assignment!r}. Write it as NAME=VALUE, such as training.epochs=2."
            )
        overrides[key.strip()] = parse_yaml(value, f"--set {key}")
    return overrides


def _locate(model: str, folder: Path) -> Path:
    bundled = bundled_configs("models")
    if model in bundled:
        return bundled[model]
    path = folder / Path(model).expanduser()
    if path.is_file():
        return path
    if model.startswith("hf://"):
        raise HatekerasError(
            f"--model takes a recipe. To adapt {model}, pass it as --from, or as --encoder if it "
            "has no classifier."
        )
    if path.suffix in (".yaml", ".yml") or "/" in model:
        raise HatekerasError(
            f"There is no recipe file {path}. Check the path, or see 'hatekeras models'."
        )
    files = [file.name for file in folder.glob("*.y*ml") if file.stem == model]
    hint = f"Did you mean '{files[0]}'?" if files else suggest(model, bundled)
    raise HatekerasError(f"Unknown recipe {model!r}. {hint}")


def _read_with_parents(path: Path, children: tuple[Path, ...] = ()) -> Tree:
    if path.resolve() in children:
        raise HatekerasError(f"{path} extends itself. Extend a recipe such as 'bert_cnn'.")
    tree = _read(path)
    if "extends" not in tree:
        return tree
    parent_path = _locate(str(tree.pop("extends")), path.parent)
    parent = _read_with_parents(parent_path, (*children, path.resolve()))
    parent.pop("name", None)
    return merged(parent, tree)


def _read(path: Path) -> Tree:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise HatekerasError(
                f"{path} is over {_MAX_FILE_BYTES // 1000} kB, too large for a recipe. "
                "--model takes a recipe's name or a YAML file of settings."
            )
        content = path.read_bytes()
    except OSError as error:
        raise HatekerasError(f"Cannot read {path}: {error.strerror}.") from error
    tree = parse_yaml(content, str(path))
    if not isinstance(tree, dict):
        raise HatekerasError(f"{path} holds no settings. Start it with 'extends: bert_cnn'.")
    return tree


def merged(base: Tree, changes: Tree, section: str = "") -> Tree:
    """Returns `base` with `changes` merged in recursively."""
    # Each head type has its own settings, so changing the type discards the old ones.
    if (
        section == "head"
        and "type" in changes
        and base.get("type", changes["type"]) != changes["type"]
    ):
        return changes
    joined = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        joined[key] = merged(base[key], value, key) if both_sections else value
    return joined
