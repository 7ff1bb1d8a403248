"""The Python module, through pip. `./dev test package` puts pip and scikit-build-core on PYTHONPATH."""

import shutil
import sys

import pages
import pytest

PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--no-index", "--no-deps"]
BUILDING = ["--no-build-isolation", "--config-settings=build-dir=build/release"]
PROGRAM = """
import verso
frame = verso.Renderer().sample().render(verso.View(size=(192, 192)))
verso.save_image("out.png", frame.color)
"""


@pytest.fixture
def install_and_render(workspace, tmp_path, expect_sample):
    def check(*arguments, cwd=None):
        site = tmp_path / "site"
        workspace.run(*PIP, "install", *OFFLINE, "--target", site, *arguments, cwd=cwd)
        assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"verso"}
        assert (site / "verso/py.typed").exists() and (site / "verso/_native.pyi").exists()
        workspace.run(sys.executable, "-c", PROGRAM, cwd=tmp_path, PYTHONPATH=site)
        expect_sample(tmp_path / "out.png")

    return check


@pytest.mark.parametrize("command", pages.commands("pip"))
def test_the_manuals_command(workspace, tmp_path, install_and_render, command):
    install_and_render(*BUILDING, *command.split()[2:], cwd=workspace.clone(tmp_path.name))


def test_a_wheel(workspace, tmp_path, install_and_render):
    source = workspace.clone("wheel")
    workspace.run(*PIP, "wheel", *OFFLINE, *BUILDING, "--wheel-dir", tmp_path, source)
    shutil.rmtree(source)
    install_and_render(*tmp_path.glob("*.whl"))


def test_a_git_url(workspace, install_and_render):
    install_and_render(*BUILDING, f"git+{workspace.url}")
