"""Runs the commands of the README and the docs, as they stand there, at a tiny size."""

import csv
import inspect
import json
import re
import runpy
import subprocess
from itertools import pairwise
from pathlib import Path

import openpyxl
import pytest
from sklearn.metrics import roc_auc_score
from support import tiny_families
from support.commands import parse
from support.stores import write_judged_store

import hatekeras
from hatekeras import limits
from hatekeras.data import catalog
from hatekeras.pretrained.sources import ALIASES

pytestmark = pytest.mark.usefixtures("plain_graphs")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "saved_models/README.md", *sorted(ROOT.glob("docs/*.md"))]
# Pages that go on from the runs of the first one.
SEQUELS = {
    "README.md": ["docs/scoring.md", "saved_models/README.md"],
    "docs/moderation.md": ["docs/serving.md"],
}
SEQUENCES = [
    [name, *SEQUELS.get(name, [])]
    for name in (page.relative_to(ROOT).as_posix() for page in PAGES if "```sh" in page.read_text())
    if not any(name in sequels for sequels in SEQUELS.values())
]
# These never end, need other machines or weights, or have tests of their own at full length.
ONLY_PARSED = re.compile(
    r"^serve|^reproduce|^rebuild|multi-worker|elmo-small|moderator-multilingual"
)
TINY = {
    "train": ["--limit=60", "--epochs=1"],
    "tune": ["--limit=60", "--epochs=1", "--trials=1"],
    "distill": ["--limit=60", "--epochs=1", "--variants=1"],
    "pretrain": ["--limit=600", "--epochs=1"],
}
READ = {}
# Bash expands each line. Our commands are printed, and other programs do nothing.
SHELL = r"""
hatekeras() { printf '%s\0' "$@"; printf '\1'; }
python() {
  if [ "$2" = hatekeras.train ]; then hatekeras train "${@:3}"; else test -f "$ROOT/$1"; fi
}
for program in mkdir cp mkdocs pip tox docker curl spark-submit cat; do
  eval "$program() { :; }"
done
"""


def lines_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return "".join(blocks).replace("\\\n", "").splitlines()


def commands_of(line):
    script = f"ROOT='{ROOT}'\n{SHELL}\n{line}"
    printed = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=True)
    return [command.split("\0")[:-1] for command in printed.stdout.split("\1")[:-1]]


@pytest.fixture
def small_downloads(public_data, encoder_folder, hub, mirror, tmp_path, monkeypatch):
    """Every BERT is the tests' own, and every dataset's file is cut to a sample."""
    read = catalog._read

    def read_some(entry, split, form, paths):
        key = (paths[0], entry.label_columns)
        if key not in READ:
            records = read(entry, split, form, paths)
            # A thousand rows of told-br hold too few of its rare labels to train and calibrate on.
            rows = 5000 if "told-br" in str(paths[0]) else 1000
            READ[key] = records[:: 1 + len(records) // rows]
        return READ[key]

    monkeypatch.setattr(catalog, "_read", read_some)
    for alias in ALIASES:
        mirror.add_repository(alias, encoder_folder)
    toxic = tiny_families.write(tmp_path / "toxic", "bert", tiny_families.JIGSAW)
    mirror.add_repository("unitary/toxic-bert", toxic)


@pytest.fixture
def users_files(tmp_path):
    sample = catalog.load_dataset("sample")
    rows = [
        (text, "hateful" if is_hateful else "not_hateful")
        for text, is_hateful in zip(sample.texts, sample.is_hateful, strict=True)
    ]
    for name in ("comments", "unlabelled", "tweets", "march", "export"):
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            authored = ((*row, f"user{number % 90}") for number, row in enumerate(rows))
            csv.writer(file).writerows([("text", "label", "author"), *authored])
    with (tmp_path / "baseline.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "score"), *((t, len(t) % 10 / 10) for t, _ in rows)])
    with (tmp_path / "targets.csv").open("w", newline="") as file:
        groups = ((*row, ("women", "")[n % 2]) for n, row in enumerate(rows))
        csv.writer(file).writerows([("text", "label", "group"), *groups])
    workbook = openpyxl.Workbook()
    for row in [("text", "label"), *rows]:
        workbook.active.append(row)
    workbook.save(tmp_path / "moderated.xlsx")
    (tmp_path / "comments.jsonl").write_text(json.dumps({"text": "good morning"}))
    policy = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/policy.md").read_text(), re.DOTALL)[0]
    (tmp_path / "policy.yaml").write_text(policy)
    (tmp_path / "comments.txt").write_text("good morning\n")


def test_every_command_parses():
    lines = [line for pages in SEQUENCES for page in pages for line in lines_of(page)]
    assert len([parse(command) for line in lines for command in commands_of(line)]) > 40


def spread(pages):
    slow = [] if pages[0] in ("README.md", "docs/adapting.md") else [pytest.mark.slow]
    return pytest.param(pages, id=pages[0], marks=[pytest.mark.xdist_group(pages[0]), *slow])


@pytest.mark.parametrize("pages", list(map(spread, SEQUENCES)))
def test_the_commands_work(pages, cli, small_downloads, users_files, monkeypatch):
    lines = [line for page in pages for line in lines_of(page)]
    if "docs/review.md" in pages:
        write_judged_store("review.db")
    uses_export = any(re.search("saved_models|predict|evaluate", line) for line in lines)
    for line in lines:
        for command in commands_of(line):
            if ONLY_PARSED.search(" ".join(command)):
                continue
            command += TINY.get(command[0], [])
            command += ["--no-export"] * (command[0] == "train" and not uses_export)
            with Path("comments.txt").open() as piped:
                monkeypatch.setattr("sys.stdin", piped)
                finished = cli(*command)
            assert finished.returncode == misses_a_gate(command, finished), (line, finished.stderr)


def misses_a_gate(command, finished):
    """Whether an audit's own figures are under one of its `--fail-under` shares."""
    gates = [gate.rpartition("=") for flag, gate in pairwise(command) if flag == "--fail-under"]
    cases = json.loads(finished.stdout)["cases"] if gates else {}
    return any(
        100 * cases[kind or "overall"]["value"] < float(share.rstrip("%"))
        for kind, _, share in gates
    )


@pytest.mark.slow
def test_the_python_reference_runs_and_is_whole(
    small_downloads, users_files, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    functions = [getattr(hatekeras, name) for name in hatekeras.__all__]
    for function in filter(inspect.isfunction, functions):
        names = [function.__name__, *inspect.signature(function).parameters]
        unnamed = {name for name in names if not re.search(rf"`[\w.*(, ]*\b{name}\b", page)}
        assert unnamed <= {"reading", "others"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub("```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_the_page_of_limits_states_each_value():
    page = (ROOT / "docs/limits.md").read_text()
    stated = {
        int(digits.replace(",", "")) * (10**6 if megabytes else 1)
        for digits, megabytes in re.findall(r"(\d[\d,]*)( MB)?", page)
    }
    public = {name: value for name, value in vars(limits).items() if re.match("[A-Z]+_", name)}
    assert "MAX_TEXT_BYTES" in public
    assert not {name for name, value in public.items() if value not in stated}


def test_the_results_pages_are_what_the_committed_figures_give():
    script = runpy.run_path(str(ROOT / "benchmarks/write_results.py"))
    pages = script["pages"]()
    assert pages == {path: path.read_text() for path in pages}
    summary = pages[ROOT / "docs/results.md"]
    compared = re.findall(r"\| (0\.\d+) \| (0\.\d+) \|", (ROOT / "README.md").read_text())
    assert len(compared) == 4
    for ours, theirs in compared:
        assert re.search(rf"\| {ours} \(.*\) \| {theirs} \|", summary)


@pytest.fixture
def run_notebook(tmp_path, monkeypatch):
    """Returns a function that runs a notebook as in a clone, and gives its variables."""
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    (tmp_path / "examples").mkdir()
    monkeypatch.chdir(tmp_path / "examples")

    def run(name):
        cells, names = json.loads((ROOT / "examples" / name).read_text())["cells"], {}
        code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        assert set(re.findall(r"(?:from|import) hatekeras\.(\w+)", code)) <= {"sklearn"}
        exec(code, names)
        return names

    return run


def test_the_notebook_that_compares_runs(run_notebook):
    names = run_notebook("compare_and_measure_bias.ipynb")
    assert names["by_fold"].shape == (3, 2)
    assert (names["by_fold"] > 0.6).all(axis=None)
    cells, scored = names["matrix"].columns["dataframe"].cells, names["scored"]
    assert 0 <= cells["tfidf"].auc_gain.p_value <= 1
    expected = roc_auc_score(scored["is_hate"], scored["hate_score"])
    assert cells["study"].roc_auc == pytest.approx(expected, abs=1e-3)
    table = names["audit"].bias.to_frame()
    assert sorted(table.index) == ["faiths", "peoples"]
    assert table.notna().all(axis=None)


@pytest.mark.slow
def test_the_notebook_that_adapts_runs(small_downloads, run_notebook):
    names = run_notebook("adapt_and_audit.ipynb")
    assert names["gain"].difference > 0
    assert set(names["scored"]["decision"]) == {"allow", "review"}
    assert "Neutral mentions" in (names["run"].path / "report.html").read_text()
