import re
from pathlib import Path

import pytest
from support.commands import run_python

from hatekeras import HatekerasError
from hatekeras.encoders import load_bert

PAGE = Path(__file__).parent.parent / "docs" / "layers.md"


def test_the_manuals_model_trains_and_reloads(encoder_folder, tmp_path):
    (program,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    # The tiny test encoder starts from noise, so it needs more steps.
    program = program.replace("bert-tiny", str(encoder_folder)).replace("epochs=20", "epochs=150")
    finished = run_python("-c", program, cwd=tmp_path)
    assert finished.stdout == "[0 0 1 1]\n", finished.stderr


def test_the_tokenizer_cuts_and_pads(encoder_folder):
    tokenize, _ = load_bert(str(encoder_folder), max_length=8)
    assert tokenize(["a " * 20, ""])["padding_mask"].sum(axis=1).tolist() == [8, 2]
    with pytest.raises(TypeError, match="list of texts"):
        tokenize("one text")
    with pytest.raises(HatekerasError, match="not a BERT"):
        load_bert("words")
