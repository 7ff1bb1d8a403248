"""Makes a posed set of views of one model, as nerfstudio reads it: python3 multi_view.py MODEL FOLDER [VIEWS]"""

import functools
import sys
from pathlib import Path

import numpy as np
import verso

SIZE = (256, 256)


@functools.cache
def renderer() -> verso.Renderer:
    return verso.Renderer()


def make_set(model: Path, folder: Path, count: int = 100) -> None:
    scene = renderer().load(model)
    cameras = scene.surround(count, SIZE)
    batch = scene.render_batch(verso.View(size=SIZE, depth=True), cameras=cameras)

    folder.mkdir(parents=True, exist_ok=True)
    pictures, depths = ([f"{view:04}{ending}" for view in range(count)] for ending in (".png", ".depth.npy"))
    points = []
    for view in range(count):
        verso.save_image(folder / pictures[view], batch.color[view])
        np.save(folder / depths[view], batch.depth[view])

        # Each pixel's depth, taken back through its camera, is a point on the model.
        rows, columns = np.nonzero(batch.depth[view])
        rays = np.column_stack([columns, rows, np.ones(len(rows))]) @ np.linalg.inv(cameras[view].intrinsics(SIZE)).T
        pose = cameras[view].camera_to_world("opencv")
        points.append(rays * batch.depth[view, rows, columns, None] @ pose[:3, :3].T + pose[:3, 3])
    np.save(folder / "points.npy", np.concatenate(points))

    # This file comes last, and whole or not at all, so a set that has it is complete.
    cameras.save(folder / "transforms.json", SIZE, pictures, depth_files=depths)


if __name__ == "__main__":
    make_set(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
