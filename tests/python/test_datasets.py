"""Formats, cameras, and the examples that make datasets of them."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import verso

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/datasets"
SIZE = (48, 32)
# The points where |x - 5| / 1 + |y| / 2 + |z| / 3 is 1.
DIAMOND = b"""v 6 0 0\nv 4 0 0\nv 5 2 0\nv 5 -2 0\nv 5 0 3\nv 5 0 -3
f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6"""


def assert_on_diamond(points):
    assert len(points) > 500
    assert np.abs((np.abs(points - (5, 0, 0)) / (1, 2, 3)).sum(axis=1) - 1).max() < 2e-3


def points_of(folder):
    """From the files alone, with nerfstudio's conventions."""
    described = json.loads((folder / "transforms.json").read_text())
    points = []
    for frame in described["frames"]:
        depth = np.load(folder / frame["depth_file_path"])
        assert verso.load_image(folder / frame["file_path"]).shape == (described["h"], described["w"], 4)
        rows, columns = np.nonzero(depth)
        x, y = (columns + 0.5 - described["cx"]) / described["fl_x"], (rows + 0.5 - described["cy"]) / described["fl_y"]
        pose = np.array(frame["transform_matrix"])
        points.append(
            np.column_stack([x, -y, -np.ones_like(x)]) * depth[rows, columns, None] @ pose[:3, :3].T + pose[:3, 3]
        )
    return np.concatenate(points)


@pytest.fixture(scope="module")
def renderer():
    return verso.Renderer("soft")


def test_bytes_load_as_files_do(renderer, tmp_path):
    (tmp_path / "a.obj").write_bytes(DIAMOND)
    for scene in renderer.load(tmp_path / "a.obj"), renderer.from_bytes(memoryview(DIAMOND)):
        assert scene.bounds.tolist() == [[4, -2, -3], [6, 2, 3]]
    assert np.allclose(renderer.from_bytes(DIAMOND, up="z").bounds, [[4, -3, -2], [6, 3, 2]])
    with pytest.raises(verso.Error, match="line 1 has too few"):
        renderer.from_bytes(b"v 1 2")
    with pytest.raises(TypeError):
        renderer.from_bytes("v 1 2 3")


def test_points_have_a_size(renderer):
    view = verso.View(verso.Camera.look_at((0.001, 0.001, 5), (0.001, 0.001, 0)), SIZE, ids=True)
    areas = [renderer.from_bytes(b"v 0 0 0", point_size=size).render(view).ids.sum() for size in (None, 1, 10)]
    assert areas == [9, 1, 100]


def test_cameras_are_sliced_as_lists_are(renderer):
    cameras = renderer.from_bytes(DIAMOND).surround(9)
    for part in slice(None, None, 4), slice(7, 2, -2), slice(3, 3):
        assert np.array_equal(cameras[part].camera_to_world("opengl"), cameras.camera_to_world("opengl")[part])


def test_a_camera_is_made_again_from_what_it_tells(renderer):
    scene = renderer.from_bytes(DIAMOND)
    camera = scene.fit_camera(SIZE, azimuth=50, elevation=-20, fov=45)
    copies = [
        verso.Camera.opencv(camera.intrinsics(SIZE), world_to_camera=camera.world_to_camera("opencv")),
        verso.Camera.opengl(camera_to_world=camera.camera_to_world("opengl"), fov=45),
        verso.Camera.opengl(world_to_camera=camera.world_to_camera("opengl"), intrinsics=camera.intrinsics(SIZE)),
    ]
    depths = scene.render_batch(verso.View(size=SIZE, depth=True), cameras=verso.Cameras([camera, *copies])).depth
    assert depths[0].any() and np.allclose(depths, depths[0], atol=1e-3)
    assert np.array_equal(
        scene.render(verso.View(scene.fit_camera(SIZE), SIZE)).color, scene.render(verso.View(size=SIZE)).color
    )
    with pytest.raises(verso.Error, match="orthographic"):
        scene.fit_camera(ortho=True).intrinsics(SIZE)


def test_up_turns_the_picture_and_planes_cut_it(renderer):
    scene = renderer.from_bytes(DIAMOND)

    def depth(**options):
        camera = verso.Camera.look_at((5, 0, 10), (5, 0, 0), ortho_height=5, **options)
        return scene.render(verso.View(camera, (33, 33), depth=True)).depth

    assert np.allclose(depth(up=(1, 0, 0)), depth().T, atol=1e-3)
    assert [round(depth(**planes)[16, 16]) for planes in ({}, {"near": 10}, {"far": 6})] == [7, 13, 0]
    with pytest.raises(ValueError, match="along the line"):
        depth(up=(0, 0, 2))


def test_the_example_and_the_program_make_sets_whose_depth_lies_on_the_model(tmp_path):
    (tmp_path / "a.obj").write_bytes(DIAMOND)
    subprocess.run([sys.executable, EXAMPLES / "multi_view.py", "a.obj", "example", "5"], cwd=tmp_path, check=True)
    assert_on_diamond(np.load(tmp_path / "example/points.npy"))
    assert_on_diamond(points_of(tmp_path / "example"))
    flags = "--views 9 --size 96x64 -o {name}/images/%d.webp --depth depth/ --cameras-out {name}/transforms.json"
    subprocess.run([os.environ["VERSO_PROGRAM"], "render", "a.obj", *flags.split()], cwd=tmp_path, check=True)
    assert_on_diamond(points_of(tmp_path / "a"))


def test_on_dask_a_bad_model_or_a_killed_worker_costs_no_other(tmp_path, monkeypatch, capsys):
    if not os.environ.get("CI"):
        pytest.importorskip("distributed")
    monkeypatch.syspath_prepend(EXAMPLES)
    import distributed
    import on_dask

    models = tmp_path / "models"
    sets = models / "sets"  # Its folders are named as models are, and a second run must not take them for such.
    models.mkdir()
    names = [f"{index}.obj" for index in range(6)]
    for name in names:
        (models / name).write_bytes(DIAMOND)
    (models / "2 bad.ply").write_bytes(b"ply\n")

    def renderers_made():
        return sys.modules["multi_view"].renderer.cache_info().misses if "multi_view" in sys.modules else 0

    options = {"dashboard_address": None, "host": "127.0.0.1", "local_directory": tmp_path}
    with distributed.Client(n_workers=2, threads_per_worker=1, **options) as client:
        worker = min(client.run(os.getpid).values())

        def kill_once_work_has_begun():
            while not sets.exists():
                time.sleep(0.005)
            os.kill(worker, signal.SIGKILL)

        killer = threading.Thread(target=kill_once_work_has_begun, daemon=True)
        killer.start()
        failures = on_dask.make_sets(client, models, sets, 8)
        killer.join(5)
        assert worker not in client.run(os.getpid).values()
        assert list(failures) == [Path("2 bad.ply")] and "cut short" in str(failures[Path("2 bad.ply")])
        assert max(client.run(renderers_made).values()) == 1
        for name in names:
            assert_on_diamond(points_of(sets / name))

        (sets / names[3] / "transforms.json").unlink()
        on_dask.make_sets(client, models, sets, 8)
    assert capsys.readouterr().out.splitlines() == [
        "6 made, 0 done before, 1 failed",
        "1 made, 5 done before, 1 failed",
    ]


def test_the_cluttered_example_makes_pictures_with_shadows_and_a_mask_for_each_object(tmp_path):
    (tmp_path / "a.obj").write_bytes(DIAMOND)
    (tmp_path / "b.obj").write_bytes(b"v 0 0 0\nv 900 0 0\nv 0 900 0\nv 0 0 900\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 3 4")
    subprocess.run([sys.executable, EXAMPLES / "cluttered.py", "out", "2", "a.obj", "b.obj"], cwd=tmp_path, check=True)
    for name in ("0000", "0001"):
        masks, picture = np.load(tmp_path / f"out/{name}.masks.npy"), verso.load_image(tmp_path / f"out/{name}.png")
        assert masks.shape == (9, 480, 640) and masks.sum(axis=0).max() == 1 and masks.sum(axis=(1, 2)).min() > 300
        # Only the edge of a shadow can change the ground's light abruptly.
        ground, light = ~masks.any(axis=0), picture[..., 1].astype(int)
        far_from_objects = np.all([np.roll(ground, (y, x), (0, 1)) for y in (-9, 0, 9) for x in (-9, 0, 9)], axis=0)
        assert (np.abs(light[:, 6:] - light[:, :-6]) > 15)[far_from_objects[:, 3:-3]].sum() > 300
