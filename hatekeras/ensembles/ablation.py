"""MITRE's backward search for the best subset of members."""

from collections.abc import Callable
from typing import NamedTuple

Subset = tuple[int, ...]


class Step(NamedTuple):
    members: Subset
    score: float


def ablate(count: int, score: Callable[[Subset], float], beam: int = 1) -> list[Step]:
    """Drops members one at a time, and returns the best subset found of each size, largest first.

    Args:
        count: The number of members.
        score: Rates a subset of their indices. Higher is better.
        beam: How many subsets of each size are searched further.
    """
    kept = [Step(tuple(range(count)), score(tuple(range(count))))]
    steps = list(kept)
    for _ in range(count - 1):
        smaller = {
            tuple(member for member in step.members if member != dropped)
            for step in kept
            for dropped in step.members
        }
        scored = [Step(subset, score(subset)) for subset in sorted(smaller)]
        kept = sorted(scored, key=lambda step: -step.score)[:beam]
        steps.append(kept[0])
    return steps


def best_step(steps: list[Step]) -> Step:
    """Returns the step with the highest score and, of those, the fewest members."""
    return max(reversed(steps), key=lambda step: step.score)
