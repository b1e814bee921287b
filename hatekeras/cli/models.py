"""`hatekeras models`"""

import json

from hatekeras.cli.arguments import AsJson
from hatekeras.recipes.loading import load_recipe, recipe_names


def models(as_json: AsJson = False) -> None:
    """List the bundled recipes. With --json, show every setting."""
    recipes = [load_recipe(name) for name in recipe_names()]
    if as_json:
        print(json.dumps([recipe.model_dump(mode="json") for recipe in recipes], indent=2))
        return

    from hatekeras.reports.tables import print_table

    rows = [(recipe.name, recipe.description) for recipe in recipes]
    print_table(["name", "description"], rows, figures=False)
