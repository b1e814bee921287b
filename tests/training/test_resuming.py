import contextlib
import random
import signal
import time

import pytest
from support.commands import refusal, running_python, snapshot, wait_until
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from hatekeras.runs.run import Run


@pytest.fixture
def command(encoder_folder):
    """Dropout and averaging are on, and there are two folds of several epochs."""
    flags = ["--model", "bert_cnn", "--data", "sample", "--encoder", encoder_folder, "--epochs", 3]
    flags += ["--limit", 200, "--set", "training.folds=2", "--set", "training.batch_size=8"]
    flags += ["--set", "training.average_epochs=1"]
    return ["train", *flags, "--name", "it", "--checkpoint-minutes", 0]


def appears(folder, pattern):
    def look():
        # What is being looked through may be renamed meanwhile.
        with contextlib.suppress(FileNotFoundError):
            return any(folder.glob(pattern))

    return look


@pytest.mark.slow
def test_training_that_is_stopped_at_any_point_ends_as_an_unbroken_run(cli, command, tmp_path):
    assert cli(*command, "--workdir", "whole").returncode == 0
    whole, work = Run.open(tmp_path / "whole/runs/it"), tmp_path / "work"
    command += ["--workdir", work]
    unfinished, delays = "runs/.it.unfinished/*", random.Random(0)

    def stop(pattern, number, most_delay=0.0, meanwhile=lambda: None):
        with running_python("-m", "hatekeras", *command, "--resume", cwd=tmp_path) as process:
            wait_until(appears(work, pattern), process)
            time.sleep(delays.uniform(0, most_delay))
            process.send_signal(signal.SIGSTOP)
            meanwhile()
            process.send_signal(number)
            process.send_signal(signal.SIGCONT)
            return process.wait(60), process.stderr.read()

    def refuses_a_twin():
        assert "Another process is training it" in refusal(cli(*command))

    status, said = stop(f"{unfinished}/fold_1.safetensors", signal.SIGINT, 0, refuses_a_twin)
    assert (status, "with --resume" in said) == (130, True)
    kept = snapshot(work)
    assert "'training.seed'" in refusal(cli(*command, "--resume", "--seed", 1))
    assert "'dataset'" in refusal(cli(*command, "--resume", "--map", "neither=fine"))
    assert snapshot(work) == kept

    for pattern, most_delay in (
        (f"{unfinished}/*.partial", 0),
        (f"{unfinished}/fold_2.safetensors", 0.2),
        ("saved_models/it/.partial-*/variables", 0),
    ):
        assert stop(pattern, signal.SIGKILL, most_delay)[0] == -signal.SIGKILL
    assert not list(work.glob("saved_models/it/[0-9]*"))

    for _ in range(2):
        assert cli(*command, "--resume").returncode == 0
    resumed = Run.open(work / "runs/it")
    assert resumed.manifest.checksums == whole.manifest.checksums
    losses = [[epoch["loss"] for epoch in run.manifest.history] for run in (resumed, whole)]
    assert losses[0] == losses[1]
    assert [path.name for path in (work / "runs").iterdir()] == ["it"]
    assert [path.name for path in work.glob("saved_models/it/[0-9]*")] == ["1"]
    assert "'training.seed'" in refusal(cli(*command, "--resume", "--seed", 1))

    for fold, expected in ((1, losses[0][:3]), (2, losses[0][3:])):
        events = EventAccumulator(str(resumed.folder / f"tensorboard/fold_{fold}")).Reload()
        assert [event.value for event in events.Scalars("loss")] == pytest.approx(expected)


@pytest.mark.slow
def test_an_adapter_that_is_killed_ends_as_an_unbroken_run(cli, command, tmp_path):
    command += ["--set=training.lora_rank=2", "--set=training.folds=1", "--no-export", "--resume"]
    with running_python("-m", "hatekeras", *command, cwd=tmp_path) as process:
        wait_until(appears(tmp_path, "runs/.it.unfinished/*/fold_1.safetensors"), process)
    assert not (tmp_path / "runs/it").exists()
    assert "Going on from step" in cli(*command).stderr
    assert cli(*command, "--workdir=whole").returncode == 0
    resumed, whole = (Run.open(tmp_path / name) for name in ("runs/it", "whole/runs/it"))
    assert resumed.manifest.checksums == whole.manifest.checksums


def test_other_words_or_weights_make_another_training(plan_for, tmp_path):
    def identity(content):
        (tmp_path / "some.vec").write_text(content)
        return plan_for("cnn0", {"encoder.source": str(tmp_path / "some.vec")}).identity

    assert identity("a 1 2\nb 3 4") == identity("a 1 2\nb 3 4") != identity("b 1 2\na 3 4")
    assert identity("a 1 2\nb 3 4") != identity("a 1 2\nb 3 5")


def test_a_student_does_not_resume_with_other_texts(cli, graded_run, tmp_path):
    def distill(text):
        (tmp_path / "more.txt").write_text(text)
        flags = ("--model=cnn0", "--epochs=1", "--variants=0", "--texts=more.txt")
        return cli("distill", graded_run, *flags, "--resume")

    assert distill("one more text").returncode == 0
    assert distill("one more text").returncode == 0
    assert "'texts or variants'" in refusal(distill("another text"))
