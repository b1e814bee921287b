import logging
import os
import shutil
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from hatekeras.runtime import start_tensorflow

os.environ["KERAS_BACKEND"] = "tensorflow"
start_tensorflow()

from support import tiny_bert  # noqa: E402
from support.commands import run_python  # noqa: E402
from support.file_server import FileServer  # noqa: E402

import hatekeras  # noqa: E402
from hatekeras.cli.app import main  # noqa: E402
from hatekeras.recipes.loading import load_recipe  # noqa: E402
from hatekeras.training.plan import make_plan  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever of our modules earlier tests have imported.
assert callable(providers.is_local_module_file)
providers.is_local_module_file = lambda path: False

PUBLIC_DATA = Path(os.environ.get("HATEKERAS_DATA", "no-such-folder")).resolve()
PUBLIC_FOLDERS = [
    "davidson",
    "dynahate",
    "hatecheck",
    "hatemoji",
    "hateval",
    "mhs",
    "olid",
    "tweeteval",
]


@pytest.fixture(scope="session", autouse=True)
def isolated_downloads(tmp_path_factory):
    """Aims every download at an empty server on loopback, and hides the user's files."""
    with FileServer() as empty, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HATEKERAS_MIRROR", empty.url)
        patch.setenv("HATEKERAS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("HATEKERAS_DATA", raising=False)
        yield
        empty.shutdown()


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with FileServer() as server:
        monkeypatch.setenv("HATEKERAS_MIRROR", server.url)
        monkeypatch.setenv("HATEKERAS_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


@pytest.fixture
def public_data(monkeypatch):
    if absent := [name for name in PUBLIC_FOLDERS if not (PUBLIC_DATA / name).is_dir()]:
        pytest.skip(f"needs {absent[0]}/ under $HATEKERAS_DATA")
    monkeypatch.setenv("HATEKERAS_DATA", str(PUBLIC_DATA))
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    tiny_bert.write_hugging_face(folder)
    return folder


@pytest.fixture
def plan_for(encoder_folder, tmp_path):
    """Returns a function that plans a recipe on the tiny encoder and the sample."""

    def plan(model="bert_cnn", overrides=None):
        small = {"head.units": [8, 8]} if model == "bert_lstm" else {}
        chosen = small | {"encoder.source": str(encoder_folder)} | (overrides or {})
        return make_plan(load_recipe(model, chosen), ["sample"], None, tmp_path)

    return plan


@pytest.fixture(scope="session")
def trained(tmp_path_factory, encoder_folder, isolated_downloads):
    """The main job, run once as a user runs it. Its folder, `workdir`, must not be changed."""
    workdir = tmp_path_factory.mktemp("trained")
    encoder = shutil.copytree(encoder_folder, tmp_path_factory.mktemp("copy") / "encoder")
    finished = run_python(
        *("-m", "hatekeras.train", "--model", "bert_cnn", "--data", "sample"),
        *("--encoder", encoder, "--epochs", 18, "--set", "training.learning_rate=0.0005"),
        # With a head as quick as the encoder, some runs stall.
        *("--set", "training.pretrained_learning_rate=0.003"),
        # An encoder that starts from noise needs a few hundred steps to leave its plateau.
        *("--set", "training.batch_size=16", "--set", "training.patience=18"),
        *("--set", "encoder.dropout=0"),
        cwd=workdir,
    )
    assert finished.returncode == 0, finished.stderr
    # Nothing that follows may need the encoder.
    shutil.rmtree(encoder)
    finished.workdir = workdir
    finished.run = workdir / "runs" / "bert_cnn-sample"
    finished.export = workdir / "saved_models" / "bert_cnn-sample" / "1"
    return finished


@pytest.fixture(scope="session")
def classifier(trained):
    return hatekeras.load(trained.export)


@pytest.fixture
def workdir(trained, tmp_path):
    """A copy of the trained folder, free to be changed."""
    return shutil.copytree(trained.workdir, tmp_path / "work")


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Returns a function that runs a command in this process, which is quicker."""
    monkeypatch.chdir(tmp_path)
    for attribute in ("handlers", "propagate"):
        logger = logging.getLogger("hatekeras")
        monkeypatch.setattr(logger, attribute, getattr(logger, attribute))

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return CompletedProcess(arguments, stopped.value.code or 0, *capsys.readouterr())

    return run
