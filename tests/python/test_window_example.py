"""Drives examples/window with a real mouse, on the X server that this runs under."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import verso
from test_viewer import Viewer, eventually, xdotool

PROGRAM = Path(os.environ["VERSO_PROGRAM"]).with_name("example-window")
SKY, BOX, SUN_SLIDERS_END = (470, 290), (283, 215), (222, 46)


class Window(Viewer):
    def __init__(self, process):
        self.window = eventually(lambda: process.poll() is not None or xdotool("search", "--name", "Verso's boxes"))
        assert process.poll() is None
        xdotool("windowsize", self.window, 480, 300, "windowfocus", self.window)

    def color_at(self, place):
        return self.on_screen()[place[1], place[0]].astype(int)

    def wait_until(self, place, condition):
        eventually(lambda: bool(condition(self.color_at(place))))


def near(*settled):
    """Exposure takes a while, so each color is the one that it settles on."""
    return lambda color: abs(color - settled).max() < 12


@pytest.mark.parametrize("backend", ["soft", "vulkan", "gles", "webgpu"])
def test_hover_click_and_a_slider_that_exposure_follows(backend):
    try:
        verso.open_device(backend)
    except verso.Error as error:
        pytest.skip(str(error))
    xdotool("mousemove", 1270, 1020)
    with subprocess.Popen([PROGRAM, backend], stdout=subprocess.PIPE, text=True) as process:
        try:
            window = Window(process)
            window.wait_until(SKY, near(91, 104, 119))
            window.wait_until(BOX, near(181, 160, 149))

            window.point_at(*BOX)
            window.wait_until(BOX, near(215, 200, 191))
            xdotool("click", 1)
            _, number, _, *place = process.stdout.readline().split()
            row, column = divmod(int(number) - 1, 5)
            np.testing.assert_allclose([float(place[0]), float(place[2])], [column - 2, row - 2], atol=0.39)
            window.wait_until(BOX, lambda color: color[0] > 2 * color[2])

            # 256 times the light whitens the picture of the scene before exposure, and in the end nothing else.
            window.point_at(*SUN_SLIDERS_END, "click", 1)
            window.wait_until((20, 145), lambda color: color.min() == 255)
            window.wait_until(SKY, near(91, 104, 119))

            xdotool("key", "Escape")
            assert process.wait(60) == 0
            assert process.stdout.read() == ""  # The click on the slider picked nothing.
        finally:
            process.kill()


def test_a_back_end_that_cannot_present_is_a_message():
    ended = subprocess.run([PROGRAM, "cuda"], capture_output=True, text=True, check=False)
    assert ended.returncode == 1 and "cuda" in ended.stderr
