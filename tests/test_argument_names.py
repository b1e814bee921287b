import ast
import re
from pathlib import Path

import pandas as pd
import pytest
from support.commands import refusal

import hatekeras
from hatekeras import HatekerasError
from hatekeras.argument_names import with_argument_names

ROOT = Path(__file__).parents[1]
ONLY_FOR_COMMANDS = {"argument_names.py", "cli", "experiments", "rebuild", "review", "server"}


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("--seeds got 0.", "`seeds` got 0."),
        ("--from needs --data: rows.", "`start_from` needs `data`: rows."),
        ("Pass --split-column none to go on.", "Pass `split_column='none'` to go on."),
        ("Try --encoder roberta-base.", "Try `encoder='roberta-base'`."),
        ("Use --map 'very bad=CLASS'.", "Use `map='very bad=CLASS'`."),
        ("Leave --engine out.", "Leave `engine` out."),
        ("Pass --no-header --text-column 2.", "Pass `no_header=True, text_column=2`."),
        ("Pass --label-column x --label-column y.", "Pass `label_column=['x', 'y']`."),
        ("Pass --set output.strict=false.", "Pass `settings={'output.strict': False}`."),
        ("Try --set a.b=2e-05 or less.", "Try `settings={'a.b': 2e-05}` or less."),
        ("Pass --set a.b=[insult].", "Pass `settings={'a.b': ['insult']}`."),
        ("--set: unknown setting", "`settings`: unknown setting"),
        ("The run's --name and the others' --data.", "The run's `name` and the others' `data`."),
    ],
)
def test_a_flag_becomes_an_argument(written, in_python):
    assert with_argument_names(written, {"no_header"}) == in_python


@pytest.mark.parametrize(
    "message",
    [
        "Run 'hatekeras export runs/a --force'.",
        "It has no column '--name'.",
        'It has no column "it\'s --name".',
        "There is no folder hub/models--owner--name or runs/--x.",
    ],
)
def test_commands_values_and_paths_stay(message):
    assert with_argument_names(message) == message


def test_no_word_of_a_sentence_is_taken_for_a_value():
    """A real value is shown as code somewhere in the manual, and a word such as "needs" is not."""
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    code = re.findall(r"```sh.*?```|`[^`\n]+`", manual, re.DOTALL)
    values = {
        value
        for path in ROOT.glob("hatekeras/**/*.py")
        if path.relative_to(ROOT).parts[1] not in ONLY_FOR_COMMANDS
        for statement in ast.walk(ast.parse(path.read_text()))
        if isinstance(statement, ast.Raise | ast.Return | ast.Assign)
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant) and "--" in str(node.value)
        for value in re.findall(r"\w='([a-z]+)'", with_argument_names(str(node.value)))
    }
    assert {"all", "mean"} <= values
    unknown = values - set(re.findall("[a-z]+", " ".join(code)))
    assert not unknown, "Add these to _SENTENCE_WORDS in hatekeras/argument_names.py."


def test_python_gets_the_argument_and_the_command_line_the_flag(cli, tmp_path):
    pd.DataFrame({"text": ["hello"], "mood": ["fine"]}).to_csv(tmp_path / "posts.csv")
    finished = cli("train", "--model=ngrams", "--data=posts.csv")
    assert "Name one with --label-column, where" in refusal(finished)
    with pytest.raises(HatekerasError, match="Name one with `label_column`, where"):
        hatekeras.fit("ngrams", "posts.csv")
    with pytest.raises(HatekerasError, match=r"Leave out `paper=True`\."):
        hatekeras.fit("moderator", paper=True)
    with pytest.raises(HatekerasError, match="leave `engine` out"):
        hatekeras.load(ROOT / "tests/fixtures/format_2/onnx/site", "tensorflow")
