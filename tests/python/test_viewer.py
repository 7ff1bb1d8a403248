"""Drives `verso view` with a real mouse and keyboard, on the X server that this runs under."""

import base64
import json
import os
import re
import subprocess
import time

import numpy as np
import pages
import pytest
import verso

PROGRAM = os.environ["VERSO_PROGRAM"]


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True).stdout.strip()


def eventually(probe):
    deadline = time.monotonic() + 60
    while (found := probe()) is None or (isinstance(found, bool | str) and not found):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def write_blue_triangle(path):
    corners = np.array([[-1, -1, 2], [1, -1, 2], [0, 1, 2]], np.float32)
    model = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 36, "uri": "data:;base64," + base64.b64encode(corners).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0.6, 1], "metallicFactor": 0}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "nodes": [{"mesh": 0, "name": 'the "sail"'}],
        "scenes": [{"nodes": [0]}],
    }
    path.write_text(json.dumps(model))


class Viewer:
    def __init__(self, process, folder):
        self.folder, self.shots = folder, 0
        self.window = eventually(lambda: process.poll() is not None or xdotool("search", "--name", " ms - "))
        assert process.poll() is None, process.stderr.read()
        xdotool("windowfocus", self.window)

    def point_at(self, x, y, *then):
        xdotool("mousemove", "--window", self.window, x, y, *then)

    def screenshot(self):
        self.shots += 1
        path = self.folder / f"screenshot-{self.shots}.png"
        xdotool("key", "s")
        eventually(path.exists)
        return verso.load_image(path)

    def screenshot_where(self, condition):
        return eventually(lambda: shot if condition(shot := self.screenshot()) else None)

    def on_screen(self):
        dump = subprocess.check_output(["xwd", "-silent", "-nobdrs", "-id", self.window])
        width, height = np.frombuffer(dump, ">u4", 2, 16)
        return np.frombuffer(dump[-4 * width * height :], np.uint8).reshape(height, width, 4)[..., 2::-1]


def is_blue(pixels):
    return pixels[..., 2] > 1.5 * pixels[..., :2].max(axis=-1)


@pytest.mark.parametrize("backend", ["soft", "vulkan", "gles", "webgpu"])
def test_resize_hover_click_zoom_screenshot_and_close(backend, tmp_path):
    try:
        verso.Renderer(backend)
    except verso.Error as error:
        pytest.skip(str(error))
    write_blue_triangle(tmp_path / "sail.gltf")
    xdotool("mousemove", 1270, 1020)
    command = [PROGRAM, "view", "sail.gltf", "--backend", backend]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            viewer = Viewer(process, tmp_path)
            assert re.fullmatch(rf'"sail.gltf" - [\d.]+ ms - {backend} on .+', xdotool("getwindowname", viewer.window))

            xdotool("windowsize", viewer.window, 200, 150)
            plain = viewer.screenshot_where(lambda shot: shot.shape == (150, 200, 4))
            assert is_blue(plain[90, 100]) and not is_blue(plain[2, 2])
            eventually(lambda: bool(verso.compare(viewer.on_screen(), viewer.screenshot(), "exact")))

            viewer.point_at(100, 90)
            viewer.screenshot_where(lambda shot: shot[90, 100, 0] > plain[90, 100, 0] + 30.0)
            viewer.point_at(2, 2, "click", 1)
            viewer.point_at(100, 90, "click", 1)
            clicked = re.fullmatch(r'node 0 "the \\"sail\\"" at (.+), (.+), (.+)\n', process.stdout.readline())
            x, y, z = map(float, clicked.groups())
            assert abs(x) < 0.5 and -1 < y < 0.5 and z == pytest.approx(2, abs=1e-3)

            viewer.point_at(2, 2, "click", "--repeat", 6, "--delay", 1, 5)
            viewer.screenshot_where(lambda shot: 0 < is_blue(shot).sum() < is_blue(plain).sum() / 3)

            xdotool("key", "Escape")
            assert process.wait(60) == 0
            assert process.stdout.read() == ""
        finally:
            process.kill()


@pytest.mark.parametrize("command", pages.commands("viewer"))
def test_the_manuals_command_opens_a_window(command, tmp_path):
    with subprocess.Popen([PROGRAM, *command.split()[2:]], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        try:
            assert Viewer(process, tmp_path).screenshot().any()
        finally:
            process.kill()


def test_without_a_display_it_says_so():
    result = subprocess.run([PROGRAM, "view", "sample"], env={}, capture_output=True, text=True)
    assert result.returncode == 1
    assert "DISPLAY" in result.stderr
