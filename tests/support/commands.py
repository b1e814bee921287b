"""Runs the command line in a process of its own."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

# Lets a script in a test import `support`.
_PATH = os.pathsep.join(
    filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
)


def run_python(*arguments, cwd, env=None, **options):
    # The test process has set these for itself; a user's shell would not have them.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TF_", "KERAS_"))}
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=inherited | {"PYTHONPATH": _PATH} | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        **options,
    )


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
