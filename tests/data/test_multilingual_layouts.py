import zipfile

import numpy as np
import pandas as pd
import pytest

from hatekeras import HatekerasError
from hatekeras.data.catalog import load_dataset
from hatekeras.data.entries import related_names
from hatekeras.data.layouts import LAYOUTS
from hatekeras.data.readiness import ready_for_training, require_positives


def read(layout, folder, *contents):
    paths = [folder / f"{number}.csv" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(LAYOUTS[layout](paths))


def test_turkish_tweets_have_no_header_and_their_quotes_are_text(tmp_path):
    rows = read("offenseval", tmp_path, '7\t"güzel bir gün\tNOT\n8\tsus artık"\tOFF\n')
    assert [tuple(row.values()) for row in rows] == [
        ("7", '"güzel bir gün', "NOT"),
        ("8", 'sus artık"', "OFF"),
    ]


def test_cold_has_its_line_breaks_and_its_finer_labels(tmp_path):
    content = "\ufeff,split,topic,label,fine-grained-label,TEXT\n5,test,race,0,3,别这样\\r\\n说话\n"
    assert read("cold", tmp_path, content) == [
        {"text": "别这样\n说话", "label": "0", "person": "0", "group": "0", "counter_speech": "1"}
    ]


def test_kmhas_has_a_column_for_each_label(tmp_path):
    rows = read("kmhas", tmp_path, 'document\tlabel\n좋아요\t8\n"저리 가"\t3,5\n')
    assert [(row["text"], [name for name in row if row[name] == "1"]) for row in rows] == [
        ("좋아요", ["none"]),
        ("저리 가", ["any", "profanity", "gender"]),
    ]


def test_ulis_questions_are_joined_by_text_and_only_given_answers_count(tmp_path):
    header, first = "text,key,hi_a1,hi_a2,hi_a3\n", "<handle replaced><handle replaced>एक\rबात"
    gendered = f"{header}{first},question_1,1.0,NL,\nदो,question_1,0.0,1.0,\n"
    explicit = f"{header}दो,question_3,1.0,1.0,\n{first},question_3,0.0,,\n"
    assert read("uli", tmp_path, gendered, explicit) == [
        {"text": "@user एक\rबात", "gendered": "1.0", "explicit": "0.0"},
        {"text": "दो", "gendered": "0.5", "explicit": "1.0"},
    ]


def test_mlma_holds_out_what_the_samples_do_however_they_mask_a_link(tmp_path):
    tweets = "HITId,tweet,sentiment\n1,un @url,normal\n2,deux,hateful_normal\n3,trois,abusive\n"
    with zipfile.ZipFile(archive := tmp_path / "mlma.zip", "w") as files:
        files.writestr("hate_speech_mlma/fr_dataset.csv", tweets)
    rows = read("mlma_fr", tmp_path, "text\nun http\n", "text\ndeux\nun\n", archive.read_bytes())
    assert [(row["text"], row["split"], row["hateful"], row["hostile"]) for row in rows] == [
        ("un", "test", "0", "0"),
        ("deux", "validation", "1", ""),
        ("trois", "train", "0", "1"),
    ]


def test_arabic_comments_lose_their_masks_and_hate_leaves_vulgarity_open(tmp_path):
    columns = {
        "Id": [1, 2],
        "Comment": ["@User.IDX مرحبا <url>", '"قال ""لا"""'],
        "Majority_Label": ["Non-Offensive", "Offensive"],
        "Vulgar:V/HateSpeech:HS/None:-": ["-", "HS"],
    }
    pd.DataFrame(columns).to_excel(path := tmp_path / "a.xlsx", index=False, engine="xlsxwriter")
    assert [tuple(row.values()) for row in LAYOUTS["arabic_comments"]([path])] == [
        ("1", "@user مرحبا", "0", "0", "0"),
        ("2", 'قال "لا"', "1", "1", ""),
    ]


@pytest.mark.parametrize(
    ("name", "sizes", "hateful", "toxic", "fingerprint"),
    [
        ("offenseval-tr", [28581, 3175, 3528], 6847, 6847, "19f05e8cd724"),
        ("cold", [25726, 6431, 5323], 18041, 18041, "cca6c2ac8545"),
        ("cold-fine", [0, 0, 5323], 1819, 2107, "b9ff68e791fa"),
        ("kmhas", [7899, 877, 21939], 7121, 14009, "9ad5aa4dbff6"),
        ("uli", [5577, 620, 1516], 2128, 3918, "b70cf425bc97"),
        ("mlma-fr", [1961, 494, 1559], 399, 2890, "712fed60067f"),
        ("mlma-ar", [2017, 305, 1031], 755, 2156, "01c8d5dd59d8"),
        ("arabic-comments", [3200, 400, 400], 180, 675, "3fe624cf19c8"),
        ("toxifrench", [1112, 138, 138], 0, 694, "739c0a5c1e66"),
        ("jigsaw-multilingual", [0, 3956, 4044], 0, 1230, "0fd2e3be184c"),
        ("hatecheck-nl", [0, 0, 3765], 2640, 0, "5669ce02be46"),
        ("hatecheck-pl", [0, 0, 3815], 2678, 0, "c8a2908e4749"),
        ("hatecheck-zh", [0, 0, 3378], 2265, 0, "6d62bac58583"),
    ],
)
def test_each_set_is_whole_and_its_split_never_changes(
    public_data, name, sizes, hateful, toxic, fingerprint
):
    corpus = load_dataset(name)
    assert [np.sum(corpus.splits == split) for split in ("train", "validation", "test")] == sizes
    assert (corpus.is_hateful.sum(), np.sum(corpus.attribute("toxicity") >= 0.5)) == (
        hateful,
        toxic,
    )
    assert corpus.fingerprint().startswith(fingerprint)
    if sizes[0]:
        require_positives(corpus.split("train"), corpus.attributes)
    else:
        with pytest.raises(HatekerasError, match=f"'{name}' is for testing only"):
            ready_for_training(corpus, needs_classes=False)


@pytest.mark.parametrize("code", ["fr", "ar"])
def test_mlma_trains_on_nothing_that_its_sample_holds_out(public_data, code):
    mlma, sample = load_dataset(f"mlma-{code}"), load_dataset(f"ousidhoum-{code}")
    held_out = sample.take(sample.splits != "train").duplicate_keys
    assert set(mlma.split("train").duplicate_keys).isdisjoint(held_out)
    assert related_names(mlma.name) == {mlma.name, sample.name}
