"""Scenes of several objects, meshes that change, and their labels."""

import json

import numpy as np
import pytest
import verso

CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
QUAD = [[0, 1, 2], [0, 2, 3]]
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
OUTPUTS = ("color", "depth", "ids", "normals", "albedo", "uvs", "triangle_ids", "instance_ids", "object_ids")
CAMERA = verso.Camera.look_at((0, 0, 9), (0, 0, 0), ortho_height=3)
VIEW = verso.View(CAMERA, (27, 9), **dict.fromkeys(OUTPUTS, True))


@pytest.fixture(scope="module")
def renderer():
    return verso.Renderer("soft")


def moved(x, z=0.0):
    matrix = np.eye(4)
    matrix[:3, 3] = x, 0, z
    return matrix


def row(scene, output="object_ids"):
    """At x of -3, 0 and 3."""
    return getattr(scene.render(VIEW), output)[4, [4, 13, 22]].tolist()


def assert_same(got, wanted, index=...):
    for output in OUTPUTS:
        assert np.array_equal(getattr(got, output)[index], getattr(wanted, output)), output


def test_models_and_meshes_are_added_placed_hidden_and_removed(renderer):
    model = renderer.from_bytes(b"o tile\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4")
    scene = renderer.scene()
    assert row(scene) == [0, 0, 0]
    left, middle = scene.add(model, moved(-3)), scene.add(verso.Mesh(CORNERS, QUAD, name="mesh"))
    right = scene.add(left, moved(3))
    assert row(scene) == [left.id, middle.id, right.id] == [1, 2, 3]
    assert (scene.objects, scene.node_names) == ([left, middle, right], ["tile", "mesh", "tile"])
    assert scene.bounds.tolist() == [[-4, -1, 0], [4, 1, 0]]

    left.visible = False
    middle.remove()
    right.place(moved(0))
    assert row(scene) == [0, 3, 0] and np.array_equal(right.to_world, moved(0))
    assert row(model) == [0, 1, 0]
    with pytest.raises(verso.Error, match="removed"):
        middle.place(moved(1))
    with pytest.raises(IndexError, match="removed"):
        scene.place(1, moved(1))
    with pytest.raises(ValueError, match="another renderer"):
        scene.add(verso.Renderer("soft").scene())


def test_nodes_tell_their_parents_and_matrices(renderer):
    nodes = [{"children": [1], "translation": [1, 0, 0]}, {"translation": [0, 0, 2]}]
    scene = renderer.from_meshes([verso.Mesh(CORNERS, QUAD)])
    added = scene.add(
        renderer.from_bytes(json.dumps({"asset": {"version": "2.0"}, "nodes": nodes}).encode()), moved(10)
    )
    assert (added.nodes, scene.node_parents) == (range(1, 3), [None, None, 1])
    assert np.array_equal(scene.node_matrices, [moved(0), moved(11), moved(11, 2)])
    scene.place(1, moved(5))
    assert np.array_equal(scene.node_matrices[1:], [moved(5), moved(5, 2)])
    added.place(moved(20))
    assert np.array_equal(scene.node_matrices[1:], [moved(15), moved(15, 2)])


def test_new_vertices_change_one_object_and_keep_a_surveys_precision(renderer):
    far = np.array([1e7, 0, 0])
    mesh = verso.Mesh(CORNERS + far, QUAD, smooth=True)
    scene = renderer.scene()
    first, _ = scene.add(mesh, moved(-1e7 - 3)), scene.add(mesh, moved(-1e7))
    tilted = CORNERS + far + CORNERS[:, :1] * (0.01, 0, 1.01)
    scene.update_vertices(first.nodes[0], tilted)
    scene.add(mesh, moved(-1e7 + 3))
    assert np.allclose(scene.positions(0), tilted, rtol=0, atol=1e-6)
    assert np.allclose(row(scene, "normals"), [[-(0.5**0.5), 0, 0.5**0.5], [0, 0, 1], [0, 0, 1]], atol=1e-4)
    with pytest.raises(ValueError, match=r"must be \(4, 3\)"):
        scene.update_vertices(0, CORNERS[:3])
    with pytest.raises(verso.Error, match="the mesh has 0"):
        scene.update_vertices(0, uvs=UVS)


def test_a_batch_places_and_hides_objects_as_the_calls_do(renderer):
    scene = renderer.scene()
    a, b = (scene.add(verso.Mesh(CORNERS, QUAD, uvs=UVS), moved(x)) for x in (1, 2))
    places, poses, shown = [moved(x, 1) for x in (-3, 0, 2)], [[moved(x)] for x in (3, 1, -2)], [True, False, True]
    batch = scene.render_batch(VIEW, placements={a: places}, visible={a: shown}, poses=poses, nodes=b.nodes)
    for index in range(3):
        a.place(places[index])
        a.visible = shown[index]
        scene.place(b.nodes[0], poses[index][0])
        assert_same(batch, scene.render(VIEW), index)


def test_a_stream_shows_the_scene_as_it_was_when_each_view_was_taken(renderer):
    def views(scene):
        mesh = verso.Mesh(CORNERS, QUAD)
        for step in range(24):
            if step % 6 == 0:
                added = scene.add(mesh)
            added.place(moved(step % 7 - 3, step / 10))
            if step % 6 == 5:
                scene.objects[0].remove()
            elif step > 12:
                scene.update_vertices(added.nodes[0], CORNERS * step / 20)
            yield VIEW

    streamed, single = renderer.scene(), renderer.scene()
    for frame, view in zip(list(streamed.stream(views(streamed))), views(single), strict=True):
        assert_same(frame, single.render(view))


def test_labels_have_their_shapes_and_values(renderer):
    texture = np.full((2, 2, 3), (200, 100, 50), np.uint8)
    frame = renderer.from_meshes([verso.Mesh(CORNERS, QUAD, uvs=UVS, texture=texture)]).render(VIEW)
    assert frame.albedo[4, 13].tolist() == [200, 100, 50, 255]
    assert np.allclose(frame.uvs[4, 13:15], [[0.5, 0.5], [2 / 3, 0.5]], atol=1e-3)
    assert (frame.triangle_ids[5, 14], frame.triangle_ids[3, 12], frame.triangle_ids[0, 0]) == (1, 2, 0)


@pytest.mark.parametrize(
    ("name", "factors", "same"),
    [
        ("metallic_roughness", {}, {"metallic": 0.2, "roughness": 0.2}),
        ("emissive", {}, {"emissive": [0.033105] * 3}),
        ("occlusion", {"occlusion_strength": 0}, {}),
        ("clearcoat", {}, {"clearcoat": 0.2}),
        ("clearcoat_roughness", {"clearcoat": 1}, {"clearcoat": 1, "clearcoat_roughness": 0.2}),
        ("iridescence", {}, {"iridescence": 0.2}),
        ("iridescence_thickness", {"iridescence": 1}, {"iridescence": 1, "iridescence_thickness_max": 160}),
        ("glossiness", {}, {"roughness": 0.8}),
        ("specular", {}, {"specular": 0.2}),
        ("transmission", {}, {"transmission": 0.2}),
    ],
)
def test_an_even_map_is_its_factor(renderer, name, factors, same):
    def light(**options):
        scene = renderer.from_meshes([verso.Mesh(CORNERS, QUAD, uvs=UVS, base_color=(0.1, 0.2, 0.3), **options)])
        return scene.render(verso.View(CAMERA, (9, 9), linear=True)).color[4, 4]

    assert np.allclose(light(maps={name: np.full((2, 2), 51, np.uint8)}, **factors), light(**same), rtol=2e-3)


def test_a_materials_mistakes_are_named():
    gray = np.zeros((1, 1), np.uint8)
    for options, kind, message in [
        ({"maps": {"bump": gray}}, ValueError, "'normal'"),
        ({"maps": {"clearcoat_normal": gray}}, ValueError, "would not show"),
        ({"roughnes": 1}, TypeError, "roughnes"),
        ({"emissive": (1, -1, 0)}, ValueError, "0 or more"),
    ]:
        with pytest.raises(kind, match=message):
            verso.Mesh(CORNERS, QUAD, uvs=UVS, **options)


def test_lights_shine_as_their_units_say_and_cast_shadows(renderer):
    scene = renderer.from_meshes([verso.Mesh(CORNERS * 9, QUAD, specular=0)])

    def light(*lights):
        return scene.render(verso.View(CAMERA, (27, 27), linear=True, lights=lights, environment_intensity=0)).color

    lights = [
        verso.Light.directional((-1, 0, -1), 2**0.5 * np.pi, color=(1, 0.5, 0)),
        verso.Light.point((3, 0, 3), 18 * 2**0.5 * np.pi, color=(1, 0.5, 0)),
        verso.Light.spot((3, 0, 3), (-1, 0, -1), 18 * 2**0.5 * np.pi, cone=10, color=(1, 0.5, 0)),
    ]
    for each in lights:
        assert np.allclose(light(each)[13, 13], [1, 0.5, 0, 1], atol=0.01)
    assert not light(lights[2])[0, 13, :3].any()
    scene.add(verso.Mesh(CORNERS / 2, QUAD), moved(1.5, 1.5))
    assert not light(*lights)[13, 13, :3].any()
    assert light(verso.Light.directional((-1, 0, -1), shadows=False))[13, 13, 0] > 0.5


def test_an_environment_is_made_of_an_array_and_chosen_for_each_view(renderer):
    panorama = np.zeros((8, 16, 3))
    panorama[:, :8, 0], panorama[:, 8:, 2] = 2, 3  # Red on -Z, and blue on +Z.
    environments = [renderer.environment(panorama), renderer.environment(np.full((2, 4, 3), 188, np.uint8))]
    choices = [(0, 0, 1), (0, 180, 0.5), (1, 0, 1)]
    options = {"background": "sky", "linear": True}
    views = [
        verso.View(
            CAMERA,
            (3, 3),
            environment=environments[which],
            environment_rotation=turn,
            environment_intensity=k,
            **options,
        )
        for which, turn, k in choices
    ]
    skies = renderer.scene().render_batch(views).color[:, 1, 1, :3]
    assert np.allclose(skies, [[2, 0, 0], [0, 0, 1.5], [0.5, 0.5, 0.5]], atol=0.01)
    own = verso.Renderer("soft", environment=panorama).scene().render(verso.View(CAMERA, (3, 3), **options))
    assert np.array_equal(own.color[1, 1, :3], skies[0])


def test_a_contact_shadow_follows_the_scene_unless_it_is_given_a_floor(renderer):
    scene = renderer.sample()
    camera = scene.fit_camera((48, 48), shadow=True)

    def alpha(**options):
        return int(scene.render(verso.View(camera, (48, 48), **options)).color[..., 3].sum())

    assert alpha(shadow=True) > alpha() + 1000
    assert alpha(shadow=True, floor=scene.bounds[0, 1]) == alpha(shadow=True)
    assert alpha(shadow=True, floor=-99) == alpha()
    assert np.array_equal(*(scene.render(verso.View(each, (48, 48), shadow=True)).color for each in (camera, None)))


def test_a_files_variants_are_listed_and_chosen(renderer):
    variants = {"KHR_materials_variants": {"variants": [{"name": "Oak"}, {"name": "Ash"}]}}
    data = json.dumps({"asset": {"version": "2.0"}, "extensions": variants}).encode()
    assert renderer.from_bytes(data, variant=1).variants == ["Oak", "Ash"]
    with pytest.raises(verso.Error, match="Oak"):
        renderer.from_bytes(data, variant="Yew")


@pytest.mark.parametrize("seed", range(24))
def test_shadows_lie_where_rays_to_the_light_are_blocked(renderer, seed):
    random, size = np.random.default_rng(seed), (160, 120)
    cube = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)])
    sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    lows = np.vstack([random.uniform((-6, 0, -6), (5, 1, 5), (9, 3)), (-300, -(seed % 2), -300)])
    sizes = np.vstack([random.uniform(0.7, 2, (9, 3)), (600, seed % 2, 600)])
    faces = np.array(sides)[:, QUAD].reshape(-1, 3)
    scene = renderer.from_meshes([verso.Mesh(low + cube * each, faces) for low, each in zip(lows, sizes, strict=True)])
    camera = verso.Camera.look_at(random.uniform((-9, 3.5, -9), (9, 8, 9)), (0, 0, 0), fov=random.uniform(30, 80))
    place = random.uniform((-7, 3.2, -7), (7, 7, 7))

    def draw(shadows):
        light = [
            verso.Light.directional(-place, shadows=shadows),
            verso.Light.point(place, 99, shadows=shadows),
            verso.Light.spot(place, -place, 99, cone=60, shadows=shadows),
        ][seed % 3]
        return scene.render(verso.View(camera, size, depth=True, linear=True, lights=[light], environment_intensity=0))

    frame, full = draw(True), draw(False).color[..., 1]
    pixels = np.dstack([*np.meshgrid(*map(np.arange, size)), np.ones(size[::-1])])
    pose = camera.camera_to_world("opencv")
    points = pixels @ np.linalg.inv(camera.intrinsics(size)).T * frame.depth[..., None] @ pose[:3, :3].T + pose[:3, 3]
    rays = (place * 99 if seed % 3 == 0 else place - points) + np.zeros_like(points)
    ends = (np.stack([lows + 0.01, lows + sizes - 0.01])[:, :9] - points[..., None, None, :]) / rays[..., None, None, :]
    blocked = (np.maximum(ends.min(axis=2).max(axis=-1), 0) < np.minimum(ends.max(axis=2).min(axis=-1), 1)).any(axis=-1)

    # Away from the edges of shadows and of faces.
    state = np.where((full > 0.01) & (frame.depth > 0), blocked, 2)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(state, 5, constant_values=2), (11, 11))
    sure = (windows == state[..., None, None]).all(axis=(2, 3)) & (state != 2)
    wrong = np.abs(frame.color[..., 1][sure] / full[sure] - (1 - state[sure])) > 0.5
    assert sure.sum() > 500 and wrong.mean() < 0.01
