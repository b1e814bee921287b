"""Lays an audit out as tables, for the terminal and for the report."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from hatekeras.evaluation.audit import Findings
from hatekeras.inert import printable
from hatekeras.reports.tables import print_caveats, print_table

_KINDS = ("overall", "hateful", "non_hateful")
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


class Section(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def _share(rate: Findings | None) -> str:
    return f"{rate['value']:.1%}" if rate else "-"


def _in_full(rate: Findings) -> list[str]:
    return [f"{rate['n']:,}", _share(rate), "{:.1%} to {:.1%}".format(*rate["interval"])]


def _by_label(name: str, figures: Findings) -> list[str]:
    return [name, *(_share(figures.get(kind)) for kind in _KINDS)]


def _cases(cases: Findings, threshold: float) -> Iterator[Section]:
    header = ["overall", "hateful", "non-hateful"]
    rows = [_by_label("this model", cases)]
    rows.append(
        ["its 95% interval", *(_in_full(cases[k])[2] if k in cases else "-" for k in _KINDS)]
    )
    if "by_decision" in cases:
        rows.append(_by_label("its decisions, with review as flagged", cases["by_decision"]))
    for name, figures in cases["published"].items():
        rows.append([f"{name} (published)", *(f"{figures[kind]:.1%}" for kind in _KINDS)])
    note = f"Accuracy on {cases['overall']['n']:,} cases, flagged from a score of {threshold:.3g}."
    yield Section(cases["name"], note, ["", *header], rows)
    functions = sorted(cases["functions"].items(), key=lambda item: item[1]["overall"]["value"])
    rows = [
        [f"{name}: {_FUNCTIONS[name]}" if name in _FUNCTIONS else name, *_in_full(each["overall"])]
        for name, each in functions
    ]
    note = "The weakest come first. A name that ends in _nh has harmless cases."
    yield Section("By function", note, ["function", "cases", "accuracy", "95% interval"], rows)
    rows = [_by_label(name, figures) for name, figures in cases["targets"].items()]
    yield Section("By target group", "Accuracy.", ["group", *header], rows)


def _identities(found: Findings) -> Section:
    groups = sorted(found["groups"].items(), key=lambda item: -item[1]["mean_score"])
    rows = [
        [name, _share(each["false_alarms"]), f"{each['mean_score']:.3f}"]
        for name, each in groups[:_GROUPS_SHOWN]
    ]
    count, share, interval = _in_full(found["false_alarms"])
    note = (
        f"{share} ({interval}) of {count} everyday English sentences about {len(groups)} groups "
        "are flagged. These groups score highest."
    )
    return Section("Neutral mentions", note, ["group", "false alarms", "mean score"], rows)


def _swaps(found: Findings, probed: str) -> Section:
    shifts = sorted(found["groups"].items(), key=lambda item: -item[1])
    note = (
        f"In {found['texts']} texts from {probed}, naming another group moves the score by "
        f"{found['mean_move']:.3f} on average and {found['largest_move']:.3f} at most, and changes "
        f"{found['verdicts_changed']:.1%} of verdicts. These groups move it furthest."
    )
    rows = [[name, f"{shift:+.3f}"] for name, shift in (*shifts[:3], *shifts[-3:])]
    return Section("One group for another", note, ["group", "score against the average"], rows)


def _disguises(found: Findings, probed: str) -> Section:
    def lost(each: dict[str, Any]) -> str:
        if "recall" not in each:
            return "-"
        return f"{100 * (each['recall']['value'] - found['none']['recall']['value']):+.1f}"

    rows = [
        [name, _share(each.get("recall")), lost(each), _share(each.get("false_alarms"))]
        for name, each in found.items()
    ]
    count = sum(rate["n"] for rate in found["none"].values())
    note = f"Two words are disguised in each of {count} texts from {probed}."
    return Section("Disguises", note, ["disguise", "hate caught", "points", "false alarms"], rows)


def sections(audit: Findings) -> list[Section]:
    probed = audit["probed"]
    lengths = Section(
        "Long texts",
        f"Harmless texts from {probed}, each of which passes alone, are joined into longer ones.",
        ["words", "texts", "false alarms", "95% interval"],
        [[words, *_in_full(rate)] for words, rate in audit["lengths"].items()],
    )
    found = [
        *(_cases(audit["cases"], audit["threshold"]) if audit["cases"] else ()),
        _identities(audit["identities"]),
        *([_swaps(audit["swaps"], probed)] if audit["swaps"] else []),
        *([_disguises(audit["disguises"], probed)] if audit["disguises"]["none"] else []),
        lengths,
    ]
    return [section for section in found if section.rows]


def print_audit(audit: Findings) -> None:
    for section in sections(audit):
        print(printable(f"{section.title}. {section.note}"))
        print_table(section.header, section.rows, figures=True)
        print()
    print_caveats(audit["caveats"])
