import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from hatekeras.data.loading import load_data
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.audit.bias import measure_bias
from hatekeras.evaluation.audit.identity_columns import read_identities
from hatekeras.evaluation.audit.mentions import find_mentions
from hatekeras.files.tables.table import DataOptions, FrameSource


def test_the_aucs_and_the_combined_score_worked_out_on_paper():
    # Each row stands ten times. The scores of group a are too high, and those of b are mixed up.
    #         a: harmless, hateful   b: harmless, hateful   no group: harmless, hateful
    scores = [0.6, 0.8, 0.9, 0.7,    0.1, 0.4, 0.3, 0.4,    0.2, 0.5]  # fmt: skip
    is_hateful = np.repeat([0, 0, 1, 1, 0, 0, 1, 1, 0, 1], 10) == 1
    members = {"a": list(range(40)), "b": list(range(40, 80))}
    found = measure_bias(np.repeat(scores, 10), is_hateful, members, data="made-up")
    # These are the pairs in which the hateful row scores higher, with a tie as half a pair.
    expected = {"a": [3 / 4, 0 / 6, 6 / 6], "b": [2.5 / 4, 6 / 6, 2 / 6]}
    table = found.to_frame()[["subgroup_auc", "bpsn_auc", "bnsp_auc"]]
    assert table.T.to_dict("list") == {name: pytest.approx(row) for name, row in expected.items()}
    assert found.overall_auc.value == pytest.approx(16.5 / 25)
    # The power means of the three columns are 0.671033, 0 and 0.382585.
    combined = (0.66 + 0.671033 + 0 + 0.382585) / 4
    assert found.combined_score.value == pytest.approx(combined, abs=1e-6)
    assert found.groups["a"].bnsp_auc.interval == pytest.approx((0.8389, 1), abs=1e-4)


def test_the_intervals_match_resampling_rows_that_are_in_several_groups():
    rng = np.random.default_rng(0)
    is_hateful, inside = rng.random(900) < 0.4, rng.random((3, 900)) < 0.3
    scores = 1.5 * is_hateful + inside[0] - 0.5 * inside[1] + rng.normal(size=900)

    def measured(rows):
        members = {str(n): np.flatnonzero(group[rows]) for n, group in enumerate(inside)}
        found = measure_bias(scores[rows], is_hateful[rows], members, data="made-up")
        return found.combined_score, found.groups["0"].bpsn_auc

    combined, bpsn = measured(np.arange(900))
    rows = inside[0] != is_hateful
    assert bpsn.value == pytest.approx(roc_auc_score(is_hateful[rows], scores[rows]))
    draws = [[each.value for each in measured(rows)] for rows in rng.choice(900, (300, 900))]
    widths = [np.diff(each.interval)[0] for each in (combined, bpsn)]
    assert widths == pytest.approx(2 * 1.96 * np.std(draws, axis=0), rel=0.1)


def test_a_small_group_keeps_the_aucs_that_it_has_rows_for_and_stays_out_of_the_score():
    is_hateful = np.arange(200) < 100
    scores = is_hateful + np.random.default_rng(0).normal(size=200)
    large = {"large": list(range(50, 150))}
    members = large | {"little hate": list(range(91, 110)), "tiny": [0, 199]}
    found, alone = (measure_bias(scores, is_hateful, m, data="x") for m in (members, large))
    assert found.combined_score == alone.combined_score
    measured = found.to_frame()[["subgroup_auc", "bpsn_auc", "bnsp_auc"]].notna()
    assert measured.loc["little hate"].tolist() == [False, True, False]
    assert not measured.loc["tiny"].any()
    assert "too few for any: 'tiny'" in str(found)
    assert "not measured" in str(measure_bias(scores, np.zeros(200, bool), members, data="x"))


def test_a_nearly_perfect_small_group_is_not_certain():
    scores = np.array([*range(100, 109), 98.5, *range(100)])
    found = measure_bias(scores, np.arange(110) < 10, {"few": list(range(10))}, data="x")
    auc = found.groups["few"].bnsp_auc
    assert (auc.value, auc.interval[0]) == pytest.approx((0.999, 9.99 / 11))


def groups_in(source, *asked):
    rows = load_data([source], DataOptions(), "standard")
    found = read_identities(rows, [source], asked, DataOptions())
    return {group: "".join(rows.texts[indices]) for group, indices in found.items()}


def table(**columns):
    # The second row has no label, so a row's place in the corpus is not its place in the table.
    return pd.DataFrame({"text": list("axbcd"), "hate": [1, None, 0, 1, 0], **columns})


@pytest.mark.parametrize(
    "columns",
    [
        {"g": ["Women", "women", "women; Jews", "jews", None]},
        {"g": ["women ", "", "women,Jews", "Jews|none", "No_race"]},
        {"g": [["women"], [], ["women", "jews"], ["jews"], []]},
        {"g1": ["women", "", "women", "-", "notgiven"], "g2": ["", "", "jews", "jews", "n/a"]},
        {"women": [0.5, 1, 0.83, 0.49, None], "jews": [0, 1, 1, 0.6, 0.1]},
        {"women": [True, True, True, False, False], "jews": ["", "", "x", "X", ""]},
        {"women": ["50%", "", "0,9", "0", ""], "jews": ["no", "no", "Yes", "yes", "no"]},
    ],
)
@pytest.mark.parametrize("is_file", [True, False])
def test_each_layout_of_identities(columns, is_file, tmp_path):
    table(**columns).to_csv(path := tmp_path / "mine.csv", index=False)
    source = str(path) if is_file else FrameSource(table(**columns))
    assert groups_in(source, *columns) == {"women": "ab", "jews": "bc"}


def test_columns_may_be_listed_or_matched_by_a_pattern():
    source = FrameSource(table(t_a=[1, 0, 0, 0, 0], t_b=[0, 0, 1, 0, 0]))
    assert groups_in(source, "t_*") == groups_in(source, "t_a, T_b") == {"t_a": "a", "t_b": "b"}


def test_half_of_the_raters_must_name_a_group(tmp_path):
    rated = {"text": list("aaabbb"), "hate": [1, 1, 1, 0, 0, 0], "annotator": [1, 2, 3] * 2}
    rated |= {"g": ["women", "none", "none", "none", "women", "women"], "jews": [0, 1, 1, 1, 0, 0]}
    assert groups_in(FrameSource(pd.DataFrame(rated)), "g", "jews") == {"women": "b", "jews": "a"}

    def post(text, label, *targets):
        raters = [{"label": label, "target": each} for each in targets]
        return json.dumps({"post_tokens": [text], "annotators": raters}) + "\n"

    lines = post("a", "hatespeech", ["Arab", "Men"], ["Arab"], ["None"]) + post("b", "normal", [])
    (path := tmp_path / "posts.jsonl").write_text(lines)
    assert groups_in(str(path), "annotators.target") == {"arab": "a"}


def test_each_of_several_tables_gives_its_own_rows_groups():
    sources = [FrameSource(table(g=[name, "", "", "", ""]), n) for n, name in enumerate("pq")]
    sources[1].frame["text"] = list("efghi")
    rows = load_data(sources, DataOptions(), "standard")
    found = read_identities(rows, sources, ["g"], DataOptions())
    assert {name: list(rows.texts[own]) for name, own in found.items()} == {"p": ["a"], "q": ["e"]}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (FrameSource(table(group=list("abcde"))), "no column 'groups' .* Did you mean 'group'"),
        (FrameSource(table(groups=[1, 2, 3, 0, 1])), "'3' is not a share"),
        (FrameSource(table(groups=[0.2, 1, "ask Jo", 0, 1])), "'ask jo' is not a share"),
        (FrameSource(table(groups=[[f"g{n}" for n in range(1001)]] * 5)), "over the limit"),
        ("sample", "one table of your own"),
    ],
)
def test_a_column_that_is_not_of_groups_is_refused(source, message):
    with pytest.raises(HatekerasError, match=message):
        groups_in(source, "groups")


def test_groups_are_found_by_their_names_and_not_by_colours_or_parts_of_words():
    texts = ["Black women's choir", "a Muslim and a Jew", "black jewellery, a white menu, transit"]
    assert find_mentions(texts) == {"women": [0], "black people": [0], "Muslims": [1], "Jews": [1]}
