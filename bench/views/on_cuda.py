#!/usr/bin/env python3
"""Views a second on the CUDA back end, from Python, in batches that PyTorch takes on the card."""

import argparse
import json
import tempfile
import time
from pathlib import Path

import torch
import verso
from turntable import orbit

BATCHES = {(128, 128): 1024, (512, 512): 64, (1920, 1080): 8}


def load_with_one_texture(renderer: verso.Renderer, model: Path) -> verso.Scene:
    """Every part of a `.gltf` gets the first material's base color, and no other map or layer."""
    document = json.loads(model.read_text())
    texture = document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    surface = {"baseColorTexture": texture, "metallicFactor": 0}
    document["materials"] = [{"pbrMetallicRoughness": surface, "doubleSided": True} for _ in document["materials"]]
    with tempfile.TemporaryDirectory() as folder:
        for file in model.parent.iterdir():
            (Path(folder) / file.name).write_bytes(
                json.dumps(document).encode() if file == model else file.read_bytes()
            )
        return renderer.load(Path(folder) / model.name)


def on_a_ground(renderer: verso.Renderer, model: verso.Scene) -> verso.Scene:
    """The ground reaches behind every camera, so it must be clipped, and fills most of the picture."""
    low, high = model.bounds
    reach = 100 * max(high - low)
    corners = [[x, low[1], z] for x, z in [(-reach, reach), (reach, reach), (reach, -reach), (-reach, -reach)]]
    scene = renderer.scene()
    scene.add(model)
    scene.add(verso.Mesh(corners, [[0, 1, 2], [0, 2, 3]]))
    return scene


def views_a_second(
    scene: verso.Scene, cameras: verso.Cameras, size: tuple[int, int], labels: bool, seconds: float
) -> float:
    view = verso.View(size=size, color=not labels, depth=labels, ids=labels)

    def draw(batches: int) -> float:
        start = time.perf_counter()
        for _ in range(batches):
            frame = scene.draw_batch(view, cameras=cameras)
            for array in [frame.depth, frame.ids] if labels else [frame.color]:
                torch.from_dlpack(array)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / batches

    draw(2)  # Compiles the pipelines, and fills the pools.
    return len(cameras) / draw(round(seconds / draw(2)) + 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=0.3, help="for each figure, at least")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parent / "../../build/release/bin")
    options = parser.parse_args()

    four, one = verso.Renderer("cuda", samples=4), verso.Renderer("cuda", samples=1)
    print(f"| Views a second on {one.adapter} | Size | Batch | Full | One texture | Ids and depth | On a ground |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for model in options.models:
        full, plain = four.load(model), load_with_one_texture(one, model)
        cases = [(full, False), (plain, False), (plain, True), (on_a_ground(four, full), False)]
        for size, batch in BATCHES.items():
            cameras = orbit(options.bin / "verso", model, plain, size, batch)
            rates = " | ".join(
                f"{views_a_second(scene, cameras, size, labels, options.seconds):,.0f}" for scene, labels in cases
            )
            print(f"| {model.stem} | {size[0]}x{size[1]} | {batch} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
