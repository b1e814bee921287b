"""The functions behind `hatekeras policy show` and `hatekeras policy try`."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import yaml

from hatekeras.api.arguments import Place, data_options, public
from hatekeras.api.load import judge_of, open_model
from hatekeras.api.locating import find_model
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.forecast import Forecast, forecast
from hatekeras.files.escaping import printable
from hatekeras.files.tables.unlabelled import open_rows
from hatekeras.limits import batches
from hatekeras.policy.judge import Comment, Ruling
from hatekeras.policy.loading import PolicySource, load_policy
from hatekeras.runs.manifests import Manifest
from hatekeras.runtime import EngineName
from hatekeras.scoring.engines import needs_whole_network
from hatekeras.scoring.site_sections import RowSections
from hatekeras.scoring.tables import is_scorable

logger = logging.getLogger(__name__)

_TEMPLATE = """\
# The rules of {name}. Edit them, and give the file to --policy.
# Whatever you delete stays as the model has it.

# A comment is reviewed, or blocked, from this score up. A score is from 0 to 1.
# Where harm is rare, many high scores are false alarms, and a site's rates differ from those of
# calibration. Run 'hatekeras policy try' on your own comments before you block any.
thresholds:
{thresholds}

# Whole words and phrases, such as [buy followers, 1488]. They are found in disguise too.
words:
  # A comment with one of these is blocked.
  block: []
  # A comment with one of these goes to review.
  review: []
  # These are left out of a comment, and the rest of it is judged.
  allow: []

# What happens to text in a language that the model cannot read: allow, review or block.
unreadable: review

# A section takes the keys above. Its thresholds replace those, and its words add to them.
sections:
#  kids:
#    thresholds:
#      hate: {{review: 0.2}}
"""
_SELF_HARM = (
    "Do not block these writers, who may need help. A low score does not show that one is safe."
)


@public
def show_policy(model: Place) -> str:
    """Returns a model's own rules as a policy file, with a comment on each."""
    manifest = find_model(model).manifest
    rules = (_rule(manifest, name) for name in (None, *manifest.task.attributes))
    return _TEMPLATE.format(name=printable(manifest.name), thresholds="\n".join(rules))


def _rule(manifest: Manifest, attribute: str | None) -> str:
    own = manifest.calibration and manifest.calibration.of(attribute)
    if own:
        # Scores are compared in float32, so a threshold printed as float32 decides in the same way.
        review, block = (str(np.float32(each)) if each <= 1 else "off" for each in own.thresholds)
        value, comment = f"{{review: {review}, block: {block}}}", "It was set by calibration."
        if "recall" in own.expected:
            caught, alarms = (own.expected[name].value for name in ("recall", "false_alarms"))
            comment = (
                f"In calibration, {caught:.0%} of these were held, and {alarms:.1%} of others."
            )
    elif attribute:
        value, comment = "off", "It is scored, and holds nothing. {review: 0.8} would turn it on."
    else:
        value, comment = "{block: off}", "With no threshold to review, a hateful label is reviewed."
    if attribute == "self_harm":
        comment += f"\n  # {_SELF_HARM}"
    key = yaml.safe_dump({attribute or "hate": None}, allow_unicode=True).removesuffix(" null\n")
    return f"  # {comment}\n  {key} {value}"


@public
def try_policy(
    model: Place,
    policy: PolicySource,
    input: Sequence[str],
    *,
    against: PolicySource = None,
    section: str | None = None,
    section_column: str | None = None,
    engine: EngineName | None = None,
    **reading: Any,
) -> Forecast:
    """Forecasts how many of some unlabelled comments a policy would send to review or block.

    The arguments are the flags of `hatekeras policy try`.
    """
    found, tried = find_model(model, engine), load_policy(policy)
    classifier, earlier = open_model(found, tried), judge_of(found, load_policy(against))
    if needs_whole_network(found.manifest, earlier):
        classifier = classifier.without_exits()
    sections = RowSections(tried, section, section_column)

    def pairs() -> Iterator[tuple[Ruling, Ruling]]:
        skipped = 0
        with open_rows(input, data_options(reading)) as given:
            for batch in batches(given.rows, lambda row: row.size):
                comments = [
                    Comment(row.text, name)
                    for row, name in zip(batch, sections.of(batch), strict=True)
                    if is_scorable(row)
                ]
                skipped += len(batch) - len(comments)
                rows = list(classifier.rows(comment.text for comment in comments))
                rulings = (
                    j.rule(comments, rows, classifier.rows) for j in (earlier, classifier.judge)
                )
                yield from zip(*rulings, strict=True)
        if skipped:
            logger.warning("%d rows cannot be scored, and are left out. predict says why.", skipped)
        sections.warn_of_unknown()

    if result := forecast(pairs()):
        return result
    raise HatekerasError("--input has no comment to score. Give a file with some.")
