"""`hatekeras compare`"""

import json

from hatekeras.cli.arguments import AsJson, Runs
from hatekeras.errors import HatekerasError


def compare(runs: Runs, as_json: AsJson = False) -> None:
    """Set runs on the same data side by side: figures, size, speed, and how they differ."""
    if len(runs) < 2:
        raise HatekerasError("Give two or more runs to compare. For one, use 'hatekeras evaluate'.")
    from hatekeras.runs.members import open_alike, read_aligned

    opened = open_alike(runs)

    from hatekeras.evaluation import comparison
    from hatekeras.reports.comparison import print_comparison
    from hatekeras.runs.costs import serving_costs

    predictions = {role: read_aligned(opened, role) for role in comparison.COMPARED_ROLES}
    caveats = (caveat for run in opened.values() for caveat in run.manifest.caveats)
    findings = comparison.compare(predictions) | {
        "costs": {name: serving_costs(run.manifest) for name, run in opened.items()},
        "caveats": list(dict.fromkeys(caveats)),
    }
    if as_json:
        print(json.dumps(findings, indent=2))
    else:
        print_comparison(findings)
