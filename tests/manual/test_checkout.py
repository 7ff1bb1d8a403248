"""Runs the manual's commands for a checkout, in this one. `./dev test manual` starts it."""

import re
import subprocess
import urllib.request

import pages
import pytest

# A later option overrides an earlier one.
SHORTENINGS = {
    r"(bench raster.*)": r"\1 --rounds 1 --seconds 0.001",
    r"(bench readback.*)": r"\1 --seconds 0.001 --only 256x256",
    r"(bench jobs.*)": r"\1 --rounds 1 --env-models 1",
    r"(bench windows.*)": r"\1 --rounds 1 --seconds 0.001",
    r"(bench (?:python|scenes).*)": r"\1 --rounds 1",
    r"(bench moderngl.*)": r"\1 --rounds 1 --seconds 0.001",
    r"(bench views.*)": r"\1 --seconds 0.01 --size 64x64",
    r"(VERSO_STREAMS|VERSO_FUZZ_SEEDS)=\d+": r"\1=2",
    r"(VERSO_SHADER_SEEDS)=(\d+):\d+": lambda seeds: f"{seeds[1]}={seeds[2]}:{int(seeds[2]) + 2}",
}


def changes():
    return subprocess.check_output(["git", "status", "--porcelain"], cwd=pages.ROOT, text=True)


@pytest.mark.parametrize("command", pages.commands("checkout"))
def test_it_runs_and_changes_no_source(command):
    for pattern, shorter in SHORTENINGS.items():
        command = re.sub(pattern, shorter, command)
    before = changes()
    subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=pages.ROOT, check=True)
    assert changes() == before


@pytest.mark.parametrize("command", pages.commands("demo"))
def test_the_demo_is_served(command):
    with subprocess.Popen(command.split(), cwd=pages.ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            (address,) = re.findall(r"http://127\.0\.0\.1:\S+\.html", server.stdout.readline())
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                assert b"<canvas" in page.read()
        finally:
            server.terminate()
