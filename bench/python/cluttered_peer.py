"""pyrender's side of the race: color with shadows, and then masks. It reads a job as JSON, and prints its figures."""

import json
import math
import statistics
import sys
import time

import numpy as np
import pyrender
import trimesh
from peer import pose_of


def main() -> None:
    job = json.load(sys.stdin)
    scene = pyrender.Scene(ambient_light=[0.2] * 3)
    scene.add(pyrender.Mesh.from_trimesh(trimesh.Trimesh(job["ground"], [[0, 1, 2], [0, 2, 3]])))
    models = [pyrender.Mesh.from_trimesh(list(trimesh.load(path, force="scene").dump())) for path in job["models"]]
    objects = [scene.add(models[index % len(models)]) for index in range(len(job["frames"][0]["places"]))]
    colors = {node: (index + 1, 0, 0) for index, node in enumerate(objects)}
    aimed = {
        "eye": scene.add(pyrender.PerspectiveCamera(math.radians(job["fov"]), 0.5, 50)),
        "sun": scene.add(pyrender.DirectionalLight(intensity=2)),
        "spot": scene.add(pyrender.SpotLight(intensity=40, innerConeAngle=0.6)),
    }
    renderer = pyrender.OffscreenRenderer(*job["size"])

    times, covered = [], []
    for frame in job["frames"][:2] + job["frames"]:  # The first two warm up.
        start = time.perf_counter()
        for node, matrix in zip(objects, frame["places"], strict=True):
            scene.set_pose(node, np.array(matrix))
        for name, node in aimed.items():
            scene.set_pose(node, pose_of(frame[name], [0, 0, 0]))
        renderer.render(scene, pyrender.RenderFlags.SHADOWS_DIRECTIONAL | pyrender.RenderFlags.SHADOWS_SPOT)
        masks, _ = renderer.render(scene, pyrender.RenderFlags.SEG, colors)
        times.append(time.perf_counter() - start)
        covered.append(float((masks[..., 0] > 0).mean()))
    print(json.dumps([1000 * statistics.mean(times[2:]), statistics.mean(covered[2:])]))


if __name__ == "__main__":
    main()
