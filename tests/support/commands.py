"""Runs the command line in a process of its own."""

import hashlib
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import typer

from hatekeras.cli.app import app

# Lets a script in a test import `support`.
_PATH = os.pathsep.join(
    filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
)


def _process_options(cwd, env):
    # The test process has set these for itself; a user's shell would not have them.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TF_", "KERAS_"))}
    return {"cwd": cwd, "env": inherited | {"PYTHONPATH": _PATH} | (env or {}), "encoding": "utf-8"}


def run_python(*arguments, cwd, env=None, **options):
    command = [sys.executable, *map(str, arguments)]
    options |= _process_options(cwd, env)
    return subprocess.run(command, capture_output=True, timeout=600, **options)


@contextmanager
def running_python(*arguments, cwd, env=None, **given):
    """Yields a process whose standard error can be read, and kills it if it outlives the block."""
    command = [sys.executable, *map(str, arguments)]
    options = {"stderr": subprocess.PIPE} | given | _process_options(cwd, env)
    # A job in the background ignores Ctrl-C, and its children would inherit that.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def parse(arguments):
    """Returns the values of a command's flags, and fails where the command line would."""
    command, arguments = typer.main.get_command(app), list(arguments)
    while hasattr(command, "commands"):
        command = command.commands[arguments.pop(0)]
    return command.make_context(command.name, arguments).params


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.stderr and process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def refusal(finished):
    """Returns the message of a command that must have failed with exactly one."""
    errors = [line for line in finished.stderr.splitlines() if line.startswith("Error: ")]
    assert (finished.returncode, len(errors)) == (2, 1), finished.stderr
    assert finished.stderr.splitlines()[-1] == errors[0]
    assert "Traceback" not in finished.stderr
    return errors[0]


def snapshot(folder):
    """Returns a digest of each file under `folder`."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder): hashlib.sha256(p.read_bytes()).digest() for p in files}


@contextmanager
def full_disk(room):
    """Makes any file that grows past `room` bytes fail."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
