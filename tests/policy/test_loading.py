import re

import pytest

from hatekeras.errors import HatekerasError
from hatekeras.limits import MAX_POLICY_BYTES
from hatekeras.policy.loading import load_policy, parse_policy
from hatekeras.tasks import HATEFUL_OR_NOT

TASK = HATEFUL_OR_NOT.with_attributes(["insult"])


def parsed(text, encoding="utf-8"):
    policy = parse_policy(text.encode(encoding), "site.yaml")
    policy.check(TASK)
    return policy


def test_words_and_sections_stay_the_text_that_was_typed():
    policy = parsed("words:\n  block: [no, 007, 1.10, null, 1_000, 12:30]\nsections:\n  010:\n")
    assert policy.settings.words.block == ("no", "007", "1.10", "null", "1_000", "12:30")
    assert list(policy.settings.sections) == ["010"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ntreshold: {}", "line 2: unknown key 'treshold'. Did you mean 'thresholds'?"),
        ("words:\n  blok: [a]", "line 2: unknown key 'blok'. Did you mean 'block'?"),
        ("thresholds:\n  hate:\n    reveiw: 1", "line 3: unknown key 'reveiw'. Did you mean 'rev"),
        (
            "sections:\n a:\n  words:\n   alow: []",
            "line 4: unknown key 'alow'. Did you mean 'allow",
        ),
        ("sections:\n a:\n  sections: {}", "line 3: unknown key 'sections'. Choose from: thresh"),
        ("thresholds:\n insults: off", "line 2: the model does not score 'insults'. Did you mean"),
        ("sections:\n a:\n  thresholds: {threat: off}", "line 3: the model does not score 'threat"),
        ("thresholds:\n hate: {block: 80}", "line 2: thresholds.hate.block is '80'. Give a score"),
        ("thresholds:\n hate: {block: nan}", "line 2: thresholds.hate.block is 'nan'"),
        ("thresholds:\n hate: 0.8", "line 2: thresholds.hate is '0.8'. Write it as {review"),
        ("unreadable: blok", "line 1: unreadable cannot be 'blok'. Did you mean 'block'?"),
        ("words:\n block: spam", "line 2: words.block takes a list"),
        ("words:\n block:\n  - a\n  - #tag", "line 4: words.block has an entry that is empty"),
        ("words:\n block:\n  - note: this", "line 3: words.block has an entry"),
        ("words:\n block:\n  - !buy now", "line 3: put quotes around"),
        ("words:\n allow: [Spam]\n block: [spam]", "line 1: words both allows and holds 'spam'"),
        ("words:\n block: [甲，乙]", "line 2: words.block has '甲，乙' as one entry"),
        ("words: {}\nwords: {}", "line 2: 'words' appears twice"),
        ("words:\n\tblock: []", "line 2: indent with spaces"),
        ("words: [a]", "line 1: words takes lines of the form 'key: value'"),
        ("spam\neggs", "line 1: a policy takes lines of the form"),
        ("words: &a {block: [*a]}", "words.block has an entry"),
    ],
)
def test_a_mistake_names_its_line_and_its_cause(text, message):
    with pytest.raises(HatekerasError, match=f"^site.yaml.*{re.escape(message)}"):
        parsed(text)


def test_the_name_goes_by_the_rules_alone():
    text = "thresholds: {insult: off}\r\nwords:\r\n  block: [café, 1488]  # spam\r\n"
    same = {"words": {"block": [1488, "café"], "review": []}, "thresholds": {"insult": False}}
    names = {parsed(text, each).name for each in ("utf-8", "utf-8-sig", "utf-16")}
    assert names == {load_policy(same).name}
    assert parsed(text.replace("block", "review")).name not in names
    assert parsed("# Nothing yet.").name == "default"


def test_a_file_that_cannot_be_used_is_refused(tmp_path):
    with pytest.raises(HatekerasError, match="Cannot read the policy"):
        load_policy(path := tmp_path / "policy.yaml")
    path.write_bytes("words: {block: [café]}".encode("cp1252"))
    with pytest.raises(HatekerasError, match="Save it as UTF-8"):
        load_policy(path)
    path.write_bytes(b"#" * (MAX_POLICY_BYTES + 1))
    with pytest.raises(HatekerasError, match="over the limit"):
        load_policy(path)


@pytest.mark.parametrize(
    ("entries", "remedy"),
    [
        ("- “scam”", "straight quotes"),
        ("- scam, spam", "a line of its own"),
        ("- scam\n      - spam", "indent the two alike"),
        ("- free #crypto", "put quotes around"),
    ],
)
def test_a_slip_that_would_leave_another_entry_is_refused(tmp_path, entries, remedy):
    path = tmp_path / "policy.yaml"
    path.write_text(f"words:\n  block:\n    {entries}\n", "utf-8")
    with pytest.raises(HatekerasError, match=f"line 3.*{remedy}"):
        load_policy(path)
    path.write_text('words:\n  block:\n    - "scam, spam"\n    - free  # of charge\n')
    assert load_policy(path).settings.words.block == ("scam, spam", "free")
