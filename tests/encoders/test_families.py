"""Each family's tokenizer and classifier, against numbers that transformers gave."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import tiny_families
from support.pinned import assert_tensorflow_matches, assert_transformers_matches
from support.tiny_families import FAMILIES, TEXTS

from hatekeras.api.locating import import_into
from hatekeras.data.published_labels import HeadOptions

pytestmark = pytest.mark.usefixtures("plain_graphs")

PINNED = Path(__file__).parents[1] / "fixtures/families.json"


@pytest.mark.parametrize("family", FAMILIES)
def test_an_import_gives_the_ids_and_probabilities_of_transformers(family, tmp_path):
    expected = json.loads(PINNED.read_text())[family]
    folder = tiny_families.write(tmp_path / family, family)
    run = import_into(tmp_path, str(folder), folder, None, HeadOptions())
    scores = assert_tensorflow_matches(run, TEXTS, expected)
    assert np.ptp(scores) > 0.01


@pytest.mark.parity
def test_the_pinned_numbers_are_those_of_transformers(tmp_path):
    for family in FAMILIES:
        tiny_families.write(tmp_path / family, family)
    assert_transformers_matches(tmp_path, FAMILIES, TEXTS, PINNED)
