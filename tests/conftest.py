import os
import pickle
import shutil
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from filelock import FileLock
from huggingface_hub import constants
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from hatekeras.runtime import start_tensorflow

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
start_tensorflow()

import tensorflow as tf  # noqa: E402
from support import graded, rude, tiny_bert  # noqa: E402
from support.commands import run_python  # noqa: E402
from support.file_server import FileServer  # noqa: E402

import hatekeras  # noqa: E402
from hatekeras.cli.app import main  # noqa: E402
from hatekeras.recipes.loading import load_recipe  # noqa: E402
from hatekeras.training.planning import make_plan  # noqa: E402

pytest.register_assert_rewrite("support.pinned")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever of our modules earlier tests have imported.
assert callable(providers.is_local_module_file)
providers.is_local_module_file = lambda path: False

PUBLIC_DATA = Path(os.environ.get("HATEKERAS_DATA", "no-such-folder")).resolve()
PUBLIC_FOLDERS = [
    "cad",
    "cmv",
    "convabuse",
    "cssrs",
    "davidson",
    "dynahate",
    "edos",
    "gahd",
    "germeval2018",
    "ghc",
    "goemotions",
    "hatecheck",
    "hatemoji",
    "hateval",
    "hatexplain",
    "implicit-hate",
    "jigsaw",
    "mhs",
    "olid",
    "sbic",
    "told-br",
    "toxic-spans",
    "toxichat",
    "tweeteval",
    "twitteraae",
    "wikitalk",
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
def hub(mirror, tmp_path, monkeypatch):
    """Makes the mirror play Hugging Face too, with an empty cache."""
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, mirror.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", mirror.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps a module's tests on one worker, unless they name a group of their own."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Returns a function that has one worker fill a folder, which all workers then share."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent

    def shared(name, fill):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                (root / name).mkdir(exist_ok=True)
                (root / f"{name}.done").write_bytes(pickle.dumps(fill(root / name)))
        return root / name, pickle.loads((root / f"{name}.done").read_bytes())

    return shared


@pytest.fixture(scope="session")
def trained(made_once, tmp_path_factory, encoder_folder, isolated_downloads):
    """The main job, run once as a user runs it. Its folder, `workdir`, must not be changed."""

    def train(workdir):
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
        return finished

    workdir, finished = made_once("trained", train)
    finished.workdir = workdir
    finished.run = workdir / "runs" / "bert_cnn-sample"
    finished.export = workdir / "saved_models" / "bert_cnn-sample" / "1"
    return finished


@pytest.fixture
def graded_run(made_once, tmp_path):
    """A copy of a run whose score depends on a text's level alone. See `support.graded`."""
    workdir, _ = made_once("graded", graded.train)
    return shutil.copytree(workdir, tmp_path, dirs_exist_ok=True) / "runs" / "graded"


@pytest.fixture
def rude_run(made_once, tmp_path):
    """A copy of a run that scores hate, insult and threat. See `support.rude`."""
    workdir, _ = made_once("rude", rude.train)
    return shutil.copytree(workdir, tmp_path, dirs_exist_ok=True) / "runs" / "rude"


@pytest.fixture(scope="module")
def plain_graphs():
    """Runs graphs unoptimized for the rest of a module, which saves a third of a tiny job's time.

    The last bits of a result can differ from those of another process.
    """
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    yield
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})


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

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return CompletedProcess(arguments, stopped.value.code or 0, *capsys.readouterr())

    return run
