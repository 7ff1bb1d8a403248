"""Runs the manual's `verso` commands, each in an empty folder."""

import os
import subprocess
from pathlib import Path

import pages
import pytest


@pytest.mark.parametrize("command", pages.commands("program"))
def test_it_runs(command, tmp_path):
    path = f"{Path(os.environ['VERSO_PROGRAM']).parent}:{os.environ['PATH']}"
    script = ["bash", "-o", "pipefail", "-c", command.replace("./dev run", "verso")]
    done = subprocess.run(script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
