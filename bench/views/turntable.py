"""Cameras for Python's benchmarks that see as much of a model as the turntable of `verso render` and of C++ does."""

import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import verso


def orbit(program: Path, model: Path, scene: verso.Scene, size: tuple[int, int], count: int) -> verso.Cameras:
    """`program` is `verso`, and `scene` is the model as Python has it."""
    low, high = scene.bounds
    center, distance = (low + high) / 2, float(np.linalg.norm(high - low))

    def cameras(count: int) -> verso.Cameras:
        angles = np.arange(count) * 2.4
        around = np.column_stack([np.sin(angles), np.full(count, 0.32), np.cos(angles)])
        return verso.Cameras.look_at(center + around * distance, center)

    with tempfile.TemporaryDirectory() as folder:
        flags = ["--backend=soft", f"--size={size[0]}x{size[1]}", "--frames=8", f"--ids={folder}/%d.npy"]
        subprocess.run([program, "render", model, *flags], check=True, stderr=subprocess.DEVNULL)
        wanted = np.mean([np.load(path) > 0 for path in Path(folder).iterdir()])
    for _ in range(3):
        ids = scene.render_batch(verso.View(size=size, color=False, ids=True), cameras=cameras(8)).ids
        distance *= math.sqrt(np.mean(ids > 0) / wanted)
    return cameras(count)
