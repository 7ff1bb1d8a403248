import os
from pathlib import Path

import verso


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_a_hundred_thousand_renders_leave_memory_flat():
    scene = verso.Renderer("soft").from_meshes([verso.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]])])
    view = verso.View(size=(16, 16), depth=True)

    def render(count):
        for frame in scene.stream([view] * (count // 2)):
            assert frame.depth.any() and scene.render(view).color.any()

    render(20_000)  # By then its shaders have been compiled for the last time.
    before = resident_bytes()
    render(100_000)
    assert resident_bytes() - before < 2 << 20
