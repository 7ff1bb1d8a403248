import ast
import base64
import gc
import json
import os
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
import verso

K = [[500, 0, 31.25], [0, 400, 20.5], [0, 0, 1]]
SIZE = (64, 48)
QUAD = [[0, 1, 2], [0, 2, 3]]


@pytest.fixture(scope="module")
def renderer():
    return verso.Renderer("soft")


def square(z, half=1.0, **options):
    return verso.Mesh([[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]], QUAD, **options)


def view(**options):
    return verso.View(verso.Camera.opencv(K), SIZE, **options)


@pytest.mark.parametrize("backend", ["soft", "vulkan", "gles", "webgpu"])
def test_outputs_are_aligned_arrays(backend):
    try:
        renderer = verso.Renderer(backend)
    except verso.Error as error:
        pytest.skip(str(error))
    assert renderer.backend == backend
    red = square(5, 0.1, base_color=(1, 0, 0), unlit=True)
    frame = renderer.from_meshes([square(8, 0.3), red]).render(view(depth=True, ids=True, normals=True, tonemap="none"))

    assert (frame.color.shape, frame.color.dtype) == ((48, 64, 4), np.uint8)
    assert set(np.unique(frame.ids)) == {0, 1, 2}
    np.testing.assert_allclose(frame.depth, np.choose(frame.ids, [0, 8, 5]), atol=1e-4)
    np.testing.assert_allclose(frame.normals, (frame.ids > 0)[..., None] * [0, 0, -1], atol=1e-4)
    assert frame.color[20, 31].tolist() == [255, 0, 0, 255]
    assert frame.color[0, 0].tolist() == [0, 0, 0, 0]


def test_a_point_lands_where_opencv_predicts(renderer):
    random = np.random.default_rng(7)
    for _ in range(20):
        rotation, _ = np.linalg.qr(random.normal(size=(3, 3)))
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = rotation * np.linalg.det(rotation), random.normal(size=3)
        column, row, z = random.integers(64), random.integers(48), random.uniform(1, 9)
        pixels = np.array([[column - 0.1, row - 0.1, 1], [column + 0.2, row - 0.1, 1], [column - 0.1, row + 0.3, 1]])
        in_camera = z * pixels @ np.linalg.inv(K).T
        scene = renderer.from_meshes([verso.Mesh((in_camera - pose[:3, 3]) @ pose[:3, :3], [[0, 1, 2]])])
        for given in {"world_to_camera": pose[:3]}, {"camera_to_world": np.linalg.inv(pose)}:
            depth = scene.render(verso.View(verso.Camera.opencv(K, **given), SIZE, color=False, depth=True)).depth
            assert np.argwhere(depth).tolist() == [[row, column]]
            assert depth[row, column] == pytest.approx(z, abs=1e-4)


def test_byte_colors_and_textures_come_back_as_given(renderer):
    orange = np.array([250, 120, 30], np.uint8)
    painted = square(5, colors=np.tile(orange, (4, 1)), unlit=True)
    textured = square(5, uvs=np.zeros((4, 2)), texture=np.tile(orange, (2, 2, 1)), unlit=True)
    for mesh in painted, textured:
        assert renderer.from_meshes([mesh]).render(view(tonemap="none")).color[24, 32].tolist() == [250, 120, 30, 255]


def test_a_mesh_far_from_the_origin_keeps_its_shape(renderer):
    site = np.array([500_000.3, 5_000_000.7, 7_000_000.1])
    corners = np.array([[-0.1, -0.1, 5], [0.1, -0.1, 5], [0.1, 0.1, 5], [-0.1, 0.1, 5]])
    near = renderer.from_meshes([verso.Mesh(corners, QUAD)]).render(view(depth=True)).depth
    assert near.any()

    scene = renderer.from_meshes([verso.Mesh(corners + site, QUAD)])
    pose = np.eye(4)
    pose[:3, 3] = site
    on_site = verso.View(verso.Camera.opencv(K, camera_to_world=pose), SIZE, depth=True)
    np.testing.assert_allclose(scene.render(on_site).depth, near, atol=1e-4)
    scene.place(0, np.linalg.inv(pose))
    np.testing.assert_allclose(scene.render(view(depth=True)).depth, near, atol=1e-4)


def test_alpha_blends_but_cuts_holes_in_a_mostly_opaque_texture(renderer):
    def alpha(**options):
        return renderer.from_meshes([square(5, unlit=True, **options)]).render(view()).color[20, 31, 3]

    assert alpha(colors=np.full((4, 4), 0.2)) == 51
    texture = np.full((1, 3, 4), 102, np.uint8)
    assert alpha(uvs=np.full((4, 2), 0.5), texture=texture) == 102
    texture[0, [0, 2]] = 255
    assert alpha(uvs=np.full((4, 2), 0.5), texture=texture) == 0
    texture[0, 1] = 140
    assert alpha(uvs=np.full((4, 2), 0.5), texture=texture) == 255


def test_placing_a_node_moves_it_alone(renderer):
    scene = renderer.from_meshes([square(8, name="wall"), square(5, 0.1, name="tile")])
    scene.place(1, [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2], [0, 0, 0, 1]])
    assert scene.node_names == ["wall", "tile"]
    assert scene.bounds.tolist() == [[-1, -1, 7], [1, 1, 8]]
    assert scene.render(view(depth=True)).depth[[20, 0], [31, 0]] == pytest.approx([7, 8], abs=1e-4)


@pytest.mark.parametrize("unused", [0, np.nan, 1e300])
def test_an_unused_vertex_costs_a_survey_no_precision(renderer, unused):
    place = np.array([5e5, 4.6e6, 100])
    corners = np.array([[-0.1, -0.1, 0], [0.1, -0.1, 0], [0.1, 0.1, 0], [-0.1, 0.1, 0]]) + place
    scene = renderer.from_meshes([verso.Mesh([*corners, [unused] * 3], QUAD)])
    np.testing.assert_allclose(scene.bounds, corners[[0, 2]], rtol=0, atol=1e-6)
    assert scene.render(verso.View(size=SIZE, ids=True)).ids[24, 32] == 1


def moved(x, scale=1):
    return [[scale, 0, 0, x], [0, scale, 0, 0], [0, 0, scale, 0]]


@pytest.mark.parametrize(
    ("placements", "start"),
    [
        ([(0, moved(5))], 5),
        ([(1, moved(5))], 5),
        ([(2, moved(5))], 5),
        ([(1, moved(9, 0)), (1, moved(5))], 5),
        ([(0, moved(5)), (3, moved(7))], 7),
        ([(3, moved(7)), (0, moved(5))], 7),
    ],
)
def test_placing_a_node_moves_its_children_and_its_skin(renderer, tmp_path, placements, start):
    data = np.float32([0, 0, 0, 1, 0, 0, 0, 1, 0, *[1, 0, 0, 0] * 3]).tobytes()
    floats = {"bufferView": 0, "componentType": 5126, "count": 3}
    model = {
        "asset": {"version": "2.0"},
        "nodes": [{"children": [1, 2]}, {"mesh": 0, "skin": 0}, {"children": [3]}, {}],
        "skins": [{"joints": [3]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 2}}]}],
        "accessors": [
            floats | {"type": "VEC3"},
            floats | {"type": "VEC4", "byteOffset": 36},
            {"componentType": 5121, "count": 3, "type": "VEC4"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 84}],
        "buffers": [{"byteLength": 84, "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(model))
    scene = renderer.load(tmp_path / "a.gltf")
    for node, matrix in placements:
        scene.place(node, matrix)
        scene.render(view())
    np.testing.assert_allclose(scene.bounds, [[start, 0, 0], [start + 1, 1, 0]])


@pytest.mark.parametrize("fails", [False, True])
def test_a_stream_in_a_reference_cycle_is_collected(renderer, fails):
    class Dataset:
        def __init__(self):
            self.frames = renderer.from_meshes([square(5)]).stream(self.views())

        def views(self):
            yield view()
            if fails:
                raise KeyError(self)
            yield from [view()] * 9

    dataset = Dataset()
    next(dataset.frames)
    alive = weakref.ref(dataset)
    del dataset
    gc.collect()
    assert alive() is None


def test_sixteen_bit_pictures_keep_their_bits(tmp_path):
    deep = np.random.default_rng(1).integers(0, 65535, (5, 7, 4), np.uint16)
    verso.save_image(tmp_path / "deep.png", deep)
    loaded = verso.load_image(tmp_path / "deep.png")
    assert loaded.dtype == np.uint16
    assert np.array_equal(loaded, deep)
    assert verso.compare(deep, loaded + 1, "exact").different == 35
    verso.save_image(tmp_path / "gray.jpg", np.full((8, 8, 3), 25700, np.uint16))
    assert verso.load_image(tmp_path / "gray.jpg")[0, 0].tolist() == [100, 100, 100, 255]


def test_a_stream_gives_each_frame_in_order_and_then_its_error(renderer):
    scene = renderer.from_meshes([square(0)])
    views = [verso.View(verso.Camera.look_at((0, 0, z), (0, 0, 0)), SIZE, depth=True) for z in range(1, 9)]
    depths = []
    with pytest.raises(verso.Error, match="0x0 picture"):
        for frame in scene.stream([*views, verso.View(size=(0, 0))]):
            depths.append(frame.depth[24, 32])
    assert depths == pytest.approx(range(1, 9), abs=1e-4)


def test_a_stream_draws_each_view_in_the_pose_and_size_that_it_was_taken_with(renderer):
    scene = renderer.from_meshes([square(5)])

    def views():
        for step in range(200):
            if step % 3 == 0:
                scene.place(0, [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, step]])
            yield verso.View(verso.Camera.opencv(K), (64, 48 if step < 150 else 30), depth=True)
        yield verso.View(size=(64, 30), depth=True, exposure=100)

    depths = []
    with pytest.raises(verso.Error, match=r"^the exposure"):
        depths.extend(frame.depth for frame in scene.stream(views()))
    assert [len(depth) for depth in depths] == [48] * 150 + [30] * 50
    assert [depth[20, 31] for depth in depths] == pytest.approx([5 + step // 3 * 3 for step in range(200)], abs=1e-2)


def test_arrays_and_scenes_outlive_their_renderer():
    scene = verso.Renderer("soft").from_meshes([square(5)])
    gc.collect()
    depth = scene.render(view(depth=True)).depth
    del scene
    gc.collect()
    assert depth == pytest.approx(5, abs=1e-4)


def test_python_runs_while_a_frame_is_drawn(renderer):
    scene, drawing, turns = renderer.sample(), threading.Event(), 0

    def draw():
        drawing.set()
        scene.render()

    thread = threading.Thread(target=draw)
    thread.start()
    drawing.wait()
    while thread.is_alive():
        turns += 1
    assert turns > 100


def test_threads_may_share_a_renderer(renderer):
    found = {}

    def draw(z):
        scene = renderer.from_meshes([square(z)])
        found[z] = [round(frame.depth[24, 32]) for frame in scene.stream([view(depth=True)] * 10)]

    threads = [threading.Thread(target=draw, args=[z]) for z in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {z: [z] * 10 for z in range(1, 5)}


def test_a_forked_worker_is_told_to_make_its_own_renderer(renderer):
    scene = renderer.from_meshes([square(5)])
    child = os.fork()
    if child == 0:
        told = False
        try:
            scene.render(view())
        except verso.Error as error:
            del scene
            own = verso.Renderer("soft").from_meshes([square(5)]).render(view(ids=True))
            told = "forked" in str(error) and own.ids.all()
        finally:
            os._exit(0 if told else 1)
    assert os.waitpid(child, 0)[1] == 0


def run_program(code):
    start = "import collections, itertools, signal, threading, verso\nscene = verso.Renderer('soft').sample()\n"
    start += "view = verso.View(size=(8, 8))\nframes = scene.stream(itertools.repeat(view))\n"
    return subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True, timeout=60)


def test_threads_may_make_a_programs_first_arrays_at_once():
    done = run_program("for _ in range(4): threading.Thread(target=scene.render, args=[view]).start()")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_interrupt_stops_a_stream_that_c_code_consumes():
    done = run_program(
        "signal.signal(signal.SIGALRM, signal.default_int_handler)\n"
        "signal.setitimer(signal.ITIMER_REAL, 0.05)\n"
        "collections.deque(frames, 0)"
    )
    assert done.stderr.endswith("KeyboardInterrupt\n")


def test_a_program_may_end_while_a_daemon_thread_draws():
    done = run_program(
        "next(frames)\nthreading.Thread(target=collections.deque, args=(frames, 0), daemon=True).start()\nscene.bounds"
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_linear_light_is_saved_as_it_is(renderer, tmp_path):
    light = renderer.sample().render(verso.View(size=SIZE, linear=True)).color
    for given in light, light[::-1].astype(np.float64):
        verso.save_image(tmp_path / "light.exr", given)
        assert np.array_equal(verso.load_image(tmp_path / "light.exr"), given)


def test_pictures_are_saved_loaded_and_compared(renderer, tmp_path):
    color = renderer.sample().render(verso.View(size=(96, 64))).color
    verso.save_image(tmp_path / "ünï.png", color)
    assert verso.compare(color, verso.load_image(tmp_path / "ünï.png"), "exact")
    nudged = color.copy()
    nudged[32, 48, 0] ^= 1
    assert verso.compare(color, nudged)
    assert verso.compare(color, nudged, "exact").different == 1
    assert not verso.compare(color, color[::-1])


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda r: r.load("absent.glb"), verso.Error, "absent.glb"),
        (lambda r: r.load(__file__), verso.Error, "test_module.py"),
        (lambda r: r.sample().camera("absent"), verso.Error, "absent"),
        (lambda r: r.sample().animate(0, 1.0), verso.Error, "animation"),
        (lambda r: r.from_meshes([square(1)]).render(view()).depth, AttributeError, r"View\(depth=True\)"),
        (lambda r: r.from_meshes([square(1)]).place(1, np.eye(4)), IndexError, "no node 1"),
        (lambda r: next(r.from_meshes([square(1)]).stream([1])), TypeError, "View"),
        (lambda r: verso.Renderer("metal"), ValueError, "'metal'; use one of 'auto'"),
        (
            lambda r: verso.Mesh(np.zeros((4, 2)), QUAD),
            ValueError,
            r"positions has shape \(4, 2\); it must be \(N, 3\)",
        ),
        (lambda r: verso.Mesh(np.zeros((3, 3)), QUAD), ValueError, "index 3, but there are 3"),
        (lambda r: verso.Mesh(np.zeros((3, 3)), [[0.5, 1, 2]]), ValueError, "integers"),
        (lambda r: square(1, colors=np.full((4, 3), 128.0)), ValueError, "colors has the value 128"),
        (lambda r: square(1, base_color=(200, 0, 0)), ValueError, "base_color has the value 200"),
        (lambda r: square(1, roughness=np.nan), ValueError, "roughness has the value nan"),
        (lambda r: square(1, colors=[[255, 0, 0]] * 4), ValueError, "uint8"),
        (lambda r: verso.Camera.opencv(K, world_to_camera=np.diag([2, 2, 2, 1])), ValueError, "no scale"),
        (lambda r: verso.Camera.opencv(np.transpose(K)), ValueError, "fx, 0, cx"),
        (lambda r: verso.View(background=(255, 255, 255)), ValueError, "0 to 1"),
        (lambda r: verso.View(background="#ff0000"), ValueError, "red, green, blue"),
        (lambda r: r.sample().animate(0, np.nan), ValueError, "finite"),
        (lambda r: r.sample().place(0, np.full((3, 4), np.inf)), ValueError, "not finite"),
        (lambda r: verso.save_image("absent/a.exr", np.zeros((1, 1, 4), np.uint8)), ValueError, "linear=True"),
        (lambda r: verso.save_image("absent/a.npy", np.zeros((1, 1, 3), np.uint8)), ValueError, "numpy.save"),
    ],
)
def test_mistakes_are_named(renderer, call, kind, message):
    with pytest.raises(kind, match=message):
        call(renderer)


def test_the_stubs_name_what_the_module_has():
    stubs = ast.parse(Path(verso.__file__).with_name("_native.pyi").read_text())
    declared = {node.name: node for node in stubs.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    assert {*declared, "__version__"} == set(verso.__all__) & set(dir(verso._native))
    for name, node in declared.items():
        if isinstance(node, ast.ClassDef) and name != "Error":
            names = [member.name for member in node.body if isinstance(member, ast.FunctionDef)]
            names += [member.target.id for member in node.body if isinstance(member, ast.AnnAssign)]
            members = {member for member in names if not member.startswith("_")}
            assert members == {member for member in dir(getattr(verso, name)) if not member.startswith("_")}
