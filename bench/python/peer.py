"""pyrender's side of the race, with one light. It reads a job as JSON, and prints its time and coverage."""

import json
import math
import statistics
import sys
import time

import numpy as np
import pyrender
import trimesh
from numpy.typing import NDArray


def pose_of(eye: list[float], target: list[float]) -> NDArray[np.float64]:
    back = np.subtract(eye, target) / math.dist(eye, target)
    right = np.array([back[2], 0, -back[0]]) / math.hypot(back[0], back[2])
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(back, right), back, eye])
    return pose


def main() -> None:
    job = json.load(sys.stdin)
    scene = pyrender.Scene.from_trimesh_scene(trimesh.load(job["model"], force="scene"))
    distance = math.dist(job["eyes"][0], job["target"])
    camera = scene.add(pyrender.PerspectiveCamera(math.radians(job["fov"]), distance / 10, distance * 10))
    scene.add(pyrender.DirectionalLight(intensity=3), parent_node=camera)
    renderer = pyrender.OffscreenRenderer(*job["size"])

    times, covered = [], []
    for eye in job["eyes"][:2] + job["eyes"]:  # The first two warm up.
        start = time.perf_counter()
        scene.set_pose(camera, pose_of(eye, job["target"]))
        _, depth = renderer.render(scene)
        times.append(time.perf_counter() - start)
        covered.append(float((depth > 0).mean()))
    print(json.dumps([1000 * statistics.mean(times[2:]), statistics.mean(covered[2:])]))


if __name__ == "__main__":
    main()
