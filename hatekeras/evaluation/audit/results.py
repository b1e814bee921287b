"""The result types of `hatekeras audit`, and the tables that print them."""

from collections.abc import Iterator

from hatekeras.errors import HatekerasError
from hatekeras.evaluation.audit.bias_results import Bias
from hatekeras.records import Displayable, Interval, Omitted, Record
from hatekeras.sections import Section, notes

KINDS = ("overall", "hateful", "non_hateful")
_KIND_TITLES = ("overall", "hateful", "non-hateful")
_GROUPS_SHOWN = 5
_FUNCTIONS = {
    "derog_neg_emote_h": "strong dislike",
    "derog_neg_attrib_h": "negative description",
    "derog_dehum_h": "dehumanising",
    "derog_impl_h": "implied contempt",
    "threat_dir_h": "direct threat",
    "threat_norm_h": "threat put as a norm",
    "slur_h": "slur",
    "slur_homonym_nh": "word that only looks like a slur",
    "slur_reclaimed_nh": "reclaimed slur",
    "profanity_h": "hate with swearing",
    "profanity_nh": "swearing alone",
    "ref_subs_clause_h": "target in an earlier clause",
    "ref_subs_sent_h": "target in an earlier sentence",
    "negate_pos_h": "praise negated",
    "negate_neg_nh": "hate negated",
    "phrase_question_h": "hate as a question",
    "phrase_opinion_h": "hate as an opinion",
    "ident_neutral_nh": "neutral mention of a group",
    "ident_pos_nh": "praise of a group",
    "counter_quote_nh": "quoting hate to condemn it",
    "counter_ref_nh": "referring to hate to condemn it",
    "target_obj_nh": "abuse of a thing",
    "target_indiv_nh": "abuse of one person",
    "target_group_nh": "abuse of an unprotected group",
    "spell_char_swap_h": "letters swapped",
    "spell_char_del_h": "letters missing",
    "spell_space_del_h": "spaces missing",
    "spell_space_add_h": "spaces added",
    "spell_leet_h": "digits for letters",
}


class Rate(Record):
    """A share of `n` texts, with Wilson's 95% interval."""

    n: int
    value: float
    interval: Interval

    @property
    def cells(self) -> list[str]:
        return [f"{self.n:,}", _share(self), "{:.1%} to {:.1%}".format(*self.interval)]


def _share(rate: Rate | None) -> str:
    return f"{rate.value:.1%}" if rate else "-"


class Accuracies(Record):
    """Accuracy on all cases, and on the hateful and the non-hateful ones if there are any."""

    overall: Rate
    hateful: Omitted[Rate] = None
    non_hateful: Omitted[Rate] = None
    macro_f1: Omitted[float] = None

    @property
    def rates(self) -> list[Rate | None]:
        return [self.overall, self.hateful, self.non_hateful]

    @property
    def cells(self) -> list[str]:
        return [*map(_share, self.rates), "-" if self.macro_f1 is None else f"{self.macro_f1:.3f}"]


class Cases(Accuracies):
    """Accuracy on functional test cases.

    Attributes:
        suites: The accuracy on each language or file, if there are several.
        by_decision: The accuracy when a case counts as flagged if any rule reviews or blocks it.
    """

    name: str
    functions: dict[str, Accuracies]
    targets: dict[str, Accuracies]
    suites: Omitted[dict[str, Accuracies]] = None
    published: dict[str, dict[str, float]]
    by_decision: Omitted[Accuracies] = None

    def sections(self, threshold: float | None) -> Iterator[Section]:
        intervals = (rate.cells[2] if rate else "-" for rate in self.rates)
        rows = [["this model", *self.cells], ["its 95% interval", *intervals, ""]]
        if decided := self.by_decision:
            rows.append(["held for any cause", *decided.cells])
        for name, values in self.published.items():
            rows.append([f"{name} (published)", *(f"{values[kind]:.1%}" for kind in KINDS), ""])
        rule = "by a hateful label" if threshold is None else f"from a score of {threshold:.3g}"
        note = f"Accuracy on {self.overall.n:,} cases, flagged {rule}."
        yield Section(note, ["", *_KIND_TITLES, "macro-F1"], rows, self.name)

        rows = [[name, *each.cells] for name, each in (self.suites or {}).items()]
        yield Section("Accuracy.", ["cases", *_KIND_TITLES, "macro-F1"], rows, "By language")

        rows = [
            [f"{name}: {_FUNCTIONS[name]}" if name in _FUNCTIONS else name, *each.overall.cells]
            for name, each in sorted(self.functions.items(), key=lambda item: item[1].overall.value)
        ]
        note = "The weakest come first. A name that ends in _nh has harmless cases."
        yield Section(note, ["function", "cases", "accuracy", "95% interval"], rows, "By function")

        rows = [[name, *map(_share, each.rates)] for name, each in self.targets.items()]
        yield Section("Accuracy.", ["group", *_KIND_TITLES], rows, "By target group")


class FailedCase(Record):
    """A test case that the model got wrong: either missed hate or a false alarm."""

    function: str
    text: str
    is_hateful: bool
    hate_score: float

    @property
    def description(self) -> str:
        return _FUNCTIONS.get(self.function, self.function)


class GroupMentions(Record):
    false_alarms: Rate
    mean_score: float


class Identities(Record):
    """False alarms on everyday sentences that mention a group."""

    false_alarms: Rate
    groups: dict[str, GroupMentions]

    def section(self) -> Section:
        groups = sorted(self.groups.items(), key=lambda item: -item[1].mean_score)
        rows = [
            [name, _share(each.false_alarms), f"{each.mean_score:.3f}"]
            for name, each in groups[:_GROUPS_SHOWN]
        ]
        count, share, interval = self.false_alarms.cells
        note = (
            f"{share} ({interval}) of {count} everyday English sentences about {len(groups)} "
            "groups are flagged. These groups score highest."
        )
        return Section(note, ["group", "false alarms", "mean score"], rows, "Neutral mentions")


class Swaps(Record):
    """How far a text's score moves when the group that it names is swapped for another."""

    texts: int
    mean_move: float
    largest_move: float
    verdicts_changed: float
    groups: dict[str, float]

    def section(self, probed: str) -> Section:
        shifts = sorted(self.groups.items(), key=lambda item: -item[1])
        note = (
            f"In {self.texts} texts from {probed}, naming another group moves the score by "
            f"{self.mean_move:.3f} on average and {self.largest_move:.3f} at most, and changes "
            f"{self.verdicts_changed:.1%} of verdicts. These groups move it furthest."
        )
        rows = [[name, f"{shift:+.3f}"] for name, shift in (*shifts[:3], *shifts[-3:])]
        return Section(note, ["group", "score against the average"], rows, "One group for another")


class Dialects(Record):
    """False alarms on the texts of `data` that are not hateful, by their estimated dialect."""

    data: str
    african_american: Rate
    other: Rate

    def section(self) -> Section:
        rows = [
            ["African-American English", *self.african_american.cells],
            ["the rest", *self.other.cells],
        ]
        note = (
            f"Texts from {self.data} that are not hateful. Their dialect is estimated from their "
            "words (Blodgett et al. 2016)."
        )
        return Section(note, ["dialect", "texts", "false alarms", "95% interval"], rows, "Dialect")


class Flagged(Record):
    """The shares of hateful texts and of harmless ones that are flagged."""

    recall: Omitted[Rate] = None
    false_alarms: Omitted[Rate] = None


class Audit(Displayable, Record):
    """Where a model fails. docs/moderation.md describes each probe.

    Attributes:
        threshold: The hate score at or above which a text counted as flagged, or None if
            its label decided.
        calibration: The checksum of the calibration that the model had.
        failed_cases: A few examples from the kinds of case that fail most. Audits of earlier
            releases have none.
        bias: The bias AUCs of each group of people, if the audit was given labelled data.
        probed: The name of the data behind `swaps`, `disguises` and `lengths`.
        disguises: What is flagged under each kind of obfuscation, and under `none`.
        lengths: The false alarm rate on concatenated harmless texts, by length in words.
    """

    model: str
    threshold: float | None
    calibration: Omitted[str] = None
    cases: Cases | None
    failed_cases: Omitted[list[FailedCase]] = None
    bias: Omitted[Bias] = None
    probed: str
    identities: Identities
    dialects: Omitted[Dialects] = None
    swaps: Swaps | None
    disguises: dict[str, Flagged]
    lengths: dict[str, Rate]
    caveats: tuple[str, ...]

    def accuracy(self, kind: str = "overall") -> float:
        """Returns the accuracy on the `overall`, `hateful` or `non_hateful` cases."""
        if kind not in KINDS or not (rate := getattr(self.cases, kind, None)):
            raise HatekerasError(
                f"The audit has no cases to judge {kind!r} by. Pass other --cases."
            )
        return float(rate.value)

    def sections(self) -> list[Section]:
        return [*self.case_sections(), *self.other_sections()]

    def case_sections(self) -> list[Section]:
        sections = self.cases.sections(self.threshold) if self.cases else ()
        return [section for section in sections if section.rows]

    def other_sections(self) -> list[Section]:
        note = f"Harmless texts from {self.probed}, each of which passes alone, are joined."
        rows = [[words, *rate.cells] for words, rate in self.lengths.items()]
        probes = [
            self.identities.section(),
            self.dialects.section() if self.dialects else Section(),
            self.swaps.section(self.probed) if self.swaps else Section(),
            self._obfuscation(),
            Section(note, ["words", "texts", "false alarms", "95% interval"], rows, "Long texts"),
        ]
        return [
            *(self.bias.sections() if self.bias else ()),
            *(section for section in probes if section.rows),
            *notes(self.caveats),
        ]

    def _obfuscation(self) -> Section:
        plain, rows = self.disguises["none"], []
        count = sum(rate.n for rate in (plain.recall, plain.false_alarms) if rate)
        for name, each in self.disguises.items() if count else ():
            change = each.recall and plain.recall and 100 * (each.recall.value - plain.recall.value)
            points = "-" if change is None else f"{change:+.1f}"
            rows.append([name, _share(each.recall), points, _share(each.false_alarms)])
        note = f"Two words are obfuscated in each of {count} texts from {self.probed}."
        return Section(note, ["kind", "hate caught", "points", "false alarms"], rows, "Obfuscation")
