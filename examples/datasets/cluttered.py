"""Strews models over a ground under random lights, with masks: python3 cluttered.py FOLDER PICTURES MODEL..."""

import sys
from pathlib import Path

import numpy as np
import verso
from numpy.typing import NDArray

SIZE = (640, 480)
GROUND = verso.Mesh([[-99, 0, 99], [99, 0, 99], [99, 0, -99], [-99, 0, -99]], [[0, 1, 2], [0, 2, 3]], roughness=0.9)


def standing(bounds: NDArray[np.float64], x: float, z: float, angle: float) -> NDArray[np.float64]:
    """Scales a model to a diagonal of 1.5, turns it, and stands it on the ground there."""
    cos, sin, (low, high) = np.cos(angle), np.sin(angle), bounds
    axes = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) * 1.5 / np.linalg.norm(high - low)
    return np.column_stack([axes, (x, 0, z) - axes @ np.where([1, 0, 1], (low + high) / 2, low)])


def make_pictures(folder: Path, count: int, paths: list[str]) -> None:
    renderer, random = verso.Renderer(), np.random.default_rng(0)
    models = [(model, model.bounds) for model in map(renderer.load, paths)]
    folder.mkdir(parents=True, exist_ok=True)
    for picture in range(count):
        scene = renderer.scene()
        scene.add(GROUND)
        for cell in random.choice(12, 9, replace=False):
            model, bounds = models[random.integers(len(models))]
            x, z = 1.3 * np.array([cell % 4 - 1.5, cell // 4 - 1]) + random.uniform(-0.2, 0.2, 2)
            scene.add(model, standing(bounds, x, z, random.uniform(0, 2 * np.pi)))

        sun = verso.Light.directional(random.uniform((-1, -1.5, -1), (1, -0.5, 1)), random.uniform(1, 2))
        lamp = verso.Light.point(random.uniform((-4, 2, -4), (4, 4, 4)), 12, color=random.uniform(0.5, 1, 3))
        camera = verso.Camera.look_at(random.uniform((-3, 3, 5), (3, 5, 6)), (0, 0.2, 0), fov=40)
        view = verso.View(camera, SIZE, object_ids=True, lights=[sun, lamp], environment_intensity=0.2)
        frame = scene.render(view)
        verso.save_image(folder / f"{picture:04}.png", frame.color)
        np.save(folder / f"{picture:04}.masks.npy", [frame.object_ids == each.id for each in scene.objects[1:]])


if __name__ == "__main__":
    make_pictures(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
