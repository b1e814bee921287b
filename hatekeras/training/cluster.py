"""Reads this process's place among several workers, before TensorFlow starts."""

import json
import os
import re
from typing import Literal

from hatekeras.errors import HatekerasError

StrategyName = Literal["auto", "single", "mirrored", "multi-worker"]

_EXAMPLE = '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}'


def is_chief(strategy: StrategyName) -> bool:
    """Whether this process stores the run. Refuses a `TF_CONFIG` that could never connect."""
    if strategy != "multi-worker":
        return True
    try:
        config = json.loads(os.environ["TF_CONFIG"])
        cluster, kind, index = config["cluster"], config["task"]["type"], config["task"]["index"]
        addresses = [address for listed in cluster.values() for address in listed]
        is_valid = (
            set(cluster) <= {"chief", "worker"}
            and int(index) in range(len(cluster[kind]))
            and len(set(addresses)) == len(addresses)
            and all(re.fullmatch(r".+:\d+", address) for address in addresses)
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise HatekerasError(
            "--strategy multi-worker needs TF_CONFIG to list every worker's own HOST:PORT and to "
            f"name this one among them. Set it to JSON such as {_EXAMPLE}."
        )
    return (kind, int(index)) == ("chief" if "chief" in cluster else "worker", 0)
