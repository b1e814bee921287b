"""Says how a row differs from the paper's, by setting its run beside the paper scale's."""

from hatekeras.experiments.schema import Experiment
from hatekeras.experiments.steps import ModelStep, chosen_settings, model_step
from hatekeras.runs.run import Run

# Each part's own mark says what this names.
_NAMED_ELSEWHERE = {"features.names", "training.seed"}


def marks_of(step: ModelStep, run: Run, key: str, at_paper_scale: Experiment) -> list[str]:
    original = model_step(at_paper_scale, key, step.corpus, 0, step.folder.parents[1])
    wanted = _title(original.recipe.encoder.sources[0], original)
    used = _title(str(run.recipe.encoder.source), step)
    marks = [f"Stand-in: {used}, for {wanted}."] if used != wanted else []

    ours, theirs = chosen_settings(run.recipe), chosen_settings(original.recipe)
    changes = [
        f"{name} is {value}, not {'unset' if theirs.get(name) is None else theirs[name]}"
        for name, value in ours.items()
        if value != theirs.get(name) and name not in _NAMED_ELSEWHERE
    ]
    if changes:
        marks.append(f"Other settings than at paper scale: {'; '.join(changes)}.")
    said = {*step.corpus.caveats, *(stand_in.caveat for stand_in in run.manifest.stand_ins)}
    return marks + [caveat for caveat in run.manifest.caveats if caveat not in said]


def _title(source: str, step: ModelStep) -> str:
    titles = (each.part.title for each in step.parts if each.folder.match(source))
    return next(titles, source)
