"""The device from Python: drawing, resources, arguments and shaders."""

import ctypes
import os
import struct
import subprocess
import sys

import numpy as np
import pytest
import verso
from device_steps import READABLE, RED, SCALE, SHOW, TINT, clear, noise, pipeline_of, refusal_of, target_of
from verso import Usage

pytest_plugins = ["device_steps"]


# Computing and drawing.


def test_a_compute_shader_changes_an_array():
    source = SCALE
    device = verso.open_device()
    numbers = device.create_buffer(
        contents=np.arange(256, dtype="f4"), usage=verso.Usage.storage | verso.Usage.readback
    )
    triple = device.create_compute_pipeline(verso.compile_glsl(source, verso.Stage.compute))
    device.dispatch(triple, groups=[device.create_group({0: numbers})], x=4)
    result = device.read_buffer(numbers).numpy("f4")
    assert result.tolist() == list(range(0, 768, 3))


def test_specialization_takes_the_shaders_types_and_bindings_take_ranges(device):
    numbers = device.create_buffer(contents=np.ones(192, "f4"), usage=READABLE)
    shader = verso.compile_glsl(SCALE, "compute")
    scale = device.create_compute_pipeline(shader, specialization={"factor": 5, 2: -1})
    device.dispatch(scale, groups=[device.create_group({0: verso.Binding(buffer=numbers, offset=256, size=256)})])
    assert device.read_buffer(numbers).numpy("f4").tolist() == [1] * 64 + [4] * 64 + [1] * 64
    assert device.read_buffer(numbers, 504, 12).numpy(np.float32).tolist() == [4, 4, 1]
    with pytest.raises(ValueError, match="'facter'"):
        device.create_compute_pipeline(shader, specialization={"facter": 5})
    with pytest.raises(TypeError, match="an int"):
        device.create_compute_pipeline(shader, specialization={"shift": 0.5})


def test_indexed_instances_are_drawn_with_depth(device):
    vertex = """
    layout(location = 0) in vec2 corner;
    layout(location = 1) in vec2 place;
    void main() { gl_Position = vec4(corner.x + place.x, corner.y, place.y, 1); }
    """
    layouts = [
        {"attributes": [{"location": 0, "format": "float32x2"}]},
        {"attributes": [{"location": 1, "format": verso.VertexFormat.float32x2}], "per_instance": True},
    ]
    pipeline = pipeline_of(device, TINT, vertex, vertex_buffers=layouts, depth="depth32f")
    corners = np.array([[9, 9], [0, -1], [1, -1], [1, 1], [0, 1]], "f4")
    places = np.array([[-1, 0.25], [-0.5, 0.5]], "f4")
    mesh = {
        "vertices": [
            (device.create_buffer(contents=corners, usage=Usage.vertex), 8),
            device.create_buffer(contents=places, usage=Usage.vertex),
        ],
        "indices": device.create_buffer(contents=np.array([0, 1, 2, 0, 2, 3], "u2"), usage=Usage.index),
        "index_format": "uint16",
        "count": 6,
    }
    color, depth = target_of(device), device.create_texture((8, 4), "depth32f", usage=Usage.target)
    with device.begin_pass([color], {"texture": depth, "clear": 1}) as render_pass:
        render_pass.draw(pipeline, constants=RED, instances=2, **mesh)
    assert device.readback(color).numpy()[0, :, 0].tolist() == [255] * 6 + [0] * 2
    assert device.read_texels(depth).numpy()[3].tolist() == [0.25] * 4 + [0.5] * 2 + [1] * 2


def test_blending_scissor_viewport_and_resolve_are_passed_on(device):
    pipeline = pipeline_of(device, TINT, color=[{"blend": verso.blend_add}], samples=4)
    samples, resolved = device.create_texture((8, 4), samples=4, usage=Usage.target), target_of(device)
    with device.begin_pass([{"texture": samples, "clear": (0, 0, 1, 0), "resolve": resolved}]) as render_pass:
        render_pass.draw(pipeline, constants=RED, count=3, scissor=(1, 0, 2, 1))
        render_pass.draw(pipeline, constants=struct.pack("4f", 0, 1, 0, 0), count=3, viewport=(2, 0, 2, 1))
    row = device.readback(resolved, (0, 0, 4, 1)).numpy()
    assert row.tolist() == [[[0, 0, 255, 0], [255, 0, 255, 255], [255, 255, 255, 255], [0, 255, 255, 0]]]


def test_stencil_masks_a_draw_and_queries_say_so(device):
    formats = {"format": "depth24_stencil8", "compare": "always"}
    write, test = {"pass_": "replace"}, {"compare": "equal"}
    mark = pipeline_of(device, TINT, color=[{"write_mask": 0}], depth=formats, stencil={"front": write, "back": write})
    fill = pipeline_of(device, TINT, depth=formats, stencil={"front": test, "back": test})
    color, queries = target_of(device), device.create_query_set("occlusion", 2)
    stencil = device.create_texture((8, 4), "depth24_stencil8", usage=Usage.target)
    with device.begin_pass([color], stencil, occlusion=queries) as render_pass:
        render_pass.draw(mark, constants=RED, count=3, scissor=(0, 0, 3, 4), stencil_reference=5)
        render_pass.draw(fill, constants=RED, count=3, stencil_reference=6, query=0)
        render_pass.draw(fill, constants=RED, count=3, stencil_reference=5, query=1)
    assert device.readback(color).numpy()[0, :, 0].tolist() == [255] * 3 + [0] * 5
    assert device.read_queries(queries, 0, 2).numpy().tolist() == [0, 1]


def test_a_pass_that_raises_or_is_refused_draws_nothing(soft):
    target, pipeline = target_of(soft), pipeline_of(soft, TINT)
    with pytest.raises(KeyError), soft.begin_pass([{"texture": target, "clear": 1}]):
        raise KeyError
    with pytest.raises(verso.Error, match="draw 1"), soft.begin_pass([target]) as render_pass:
        render_pass.draw(pipeline, constants=RED, count=3)
        render_pass.draw(pipeline, count=3)
    assert not soft.readback(target).numpy().any()
    assert refusal_of(render_pass.draw, pipeline, count=3) == refusal_of(soft.submit, render_pass) == "stale_handle"


# Arrays.


@pytest.mark.parametrize(
    ("shape", "dtype", "format"),
    [
        ((3, 5), "u1", "r8"),
        ((3, 5, 4), "u1", "rgba8"),
        ((3, 5, 2), "f2", "rg16f"),
        ((3, 5), "f4", "r32f"),
        ((3, 5, 4), "u2", "rgba16ui"),
        ((3, 5), "u4", "r32ui"),
        ((3, 5, 4), "i4", "rgba32i"),
    ],
)
def test_an_array_tells_its_format_and_comes_back_the_same(device, shape, dtype, format):
    pixels = noise(shape, dtype)
    texture = device.create_texture_from_pixels(pixels)
    assert (texture.size(), texture.format()) == ((5, 3), format)
    back = device.read_texels(texture).numpy()
    assert (back.dtype, back.tolist()) == (pixels.dtype, pixels.tolist())


def test_arrays_are_read_in_their_own_order(device):
    pixels = noise((8, 4, 4)).transpose(1, 0, 2)[::-1]
    group = device.create_group({0: (device.create_texture_from_pixels(pixels), device.create_sampler())})
    target = target_of(device)
    with device.begin_pass([target]) as render_pass:
        render_pass.draw(pipeline_of(device, SHOW), groups=[group], count=3)
    assert np.array_equal(device.read_pixels(target).numpy(), pixels)


def test_cubes_levels_writes_and_copies_reach_their_parts(device):
    faces, halves = noise((6, 4, 4, 4)), noise((6, 2, 2, 4)) + 1
    cube = device.create_cube_texture_from_pixels(faces, mip_levels=[halves])
    assert (cube.info().type, cube.info().layers, cube.info().levels) == (verso.TextureType.cube, 6, 2)
    flat = device.create_texture_from_pixels(bytes(64), size=(4, 4), format="rgba8", mip_levels=[halves[1]])
    device.copy_texture(cube, flat, {"x": 2}, level=1, layer=4)
    device.write_texture(flat, faces[5, :1, :3], (1, 3, 3, 1))
    expected = np.zeros((4, 4, 4), "u1")
    expected[:2, 2:], expected[3, 1:] = halves[4], faces[5, 0, :3]
    assert np.array_equal(device.read_texels(flat).numpy(), expected)

    first, second = (device.create_buffer(size=1024, usage=Usage.readback) for _ in range(2))
    device.copy_texture_to_buffer(flat, first, 256, level=1)
    device.copy_buffer(first, (second, 256), 512)
    device.write_buffer(second, 256, bytearray([7] * 4))
    device.copy_buffer_to_texture((second, 256), 256, flat, (0, 0, 2, 2))
    halves[1, 0, 0] = 7
    assert np.array_equal(device.read_texels(flat, (0, 0, 2, 2)).numpy(), halves[1])


def test_arrays_that_would_be_misread_are_refused(soft):
    for contents in (np.zeros(4), np.arange(4), np.zeros(4, ">f4"), np.zeros(4, bool), np.array([None])):
        with pytest.raises(TypeError, match="astype"):
            soft.create_buffer(contents=contents)
    with pytest.raises(TypeError, match="NumPy array or bytes, not list"):
        soft.create_buffer(contents=[1, 2])
    with pytest.raises(ValueError, match="fourth channel"):
        soft.create_texture_from_pixels(noise((2, 2, 3)))
    for texels in (noise((8, 4, 4)), noise((4, 8), "f4")):
        with pytest.raises(ValueError, match=r"8x4 rgba8 is \(4, 8, 4\) of uint8"):
            soft.write_texture(target_of(soft), texels)


@pytest.mark.parametrize("part", ["f8", "3f8", ">f4", "?", "O", [("inner", "i8")], ([("inner", "f8")], 2)])
def test_records_with_a_field_that_would_be_misread_are_refused(soft, part):
    with pytest.raises(TypeError, match="no shader reads"):
        soft.create_buffer(contents=np.zeros(4, [("place", "3f4"), ("other", np.dtype(part))]))


def test_a_plain_buffer_is_read_as_it_lies_and_an_array_in_c_order(soft):
    columns = np.arange(4, dtype="f4").reshape(2, 2).T  # PyGLM's matrices have such strides.
    for contents, expected in [(memoryview(columns), [0, 1, 2, 3]), (columns, [0, 2, 1, 3])]:
        buffer = soft.create_buffer(contents=contents, usage=Usage.readback)
        assert soft.read_buffer(buffer).numpy("f4").tolist() == expected


def test_a_draw_needs_a_count_even_if_it_is_zero(soft):
    pipeline = pipeline_of(soft, TINT)
    with soft.begin_pass([target_of(soft)]) as render_pass:
        render_pass.draw(pipeline, constants=RED, count=0)
        with pytest.raises(TypeError, match="needs `count` or `indirect`"):
            render_pass.draw(pipeline, constants=RED)


def test_records_go_in_and_come_back(soft):
    records = np.array([((1, 2, 3), 4)], [("place", "3f4"), ("id", "u4")])
    buffer = soft.create_buffer(contents=records, usage=Usage.readback)
    assert buffer.size() == 16 and soft.read_buffer(buffer).numpy(records.dtype) == records


def test_an_adapter_tells_its_features_and_limits():
    device = verso.open_device(verso.Backend.soft, disabled_features={"compute"})
    adapter = device.adapter()
    assert adapter.backend == "soft" and adapter.type is verso.AdapterType.cpu and adapter.limits.texture_side >= 2048
    assert verso.Feature.cube_textures in adapter.features and not device.has("compute")
    assert refusal_of(device.create_buffer, size=4, usage=Usage.storage) == "missing_feature"
    (chosen,) = [report for report in verso.list_adapters("soft") if not report.passed_over]
    assert chosen.usable and chosen.adapter.name == adapter.name


def test_wrong_arguments_are_named(soft):
    target = target_of(soft)
    for error, message, call in [
        (TypeError, "has no `sise`; its keywords are: size, usage", lambda: soft.create_buffer(sise=4)),
        (TypeError, "takes 0 arguments by position", lambda: soft.create_buffer(4)),
        (TypeError, "needs `size`", lambda: soft.create_texture()),
        (TypeError, "`size` twice", lambda: soft.create_texture((1, 1), size=(1, 1))),
        (TypeError, "`color` has no `claer`", lambda: soft.begin_pass([{"texture": target, "claer": 0}])),
        (TypeError, "`color` takes a list", lambda: soft.begin_pass(target)),
        (TypeError, "`texture` takes a verso.Texture, not NoneType", lambda: soft.readback(None)),
        (TypeError, "verso.Usage", lambda: soft.create_buffer(size=4, usage=8)),
        (TypeError, "doesn't apply", lambda: verso.Device.flush(None)),
        (ValueError, "`size` holds -4", lambda: soft.create_buffer(size=-4)),
        (ValueError, "from 0 to 4294967295", lambda: soft.create_texture((2**32 + 1, 1))),
        (ValueError, "`clear` has 3 items; give 4", lambda: clear(soft, target, (1, 0, 0))),
        (ValueError, "'wrap'; use one of clamp, repeat, mirror", lambda: soft.create_sampler(wrap_u="wrap")),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert refusal_of(verso.open_device("soft").readback, target) == "foreign_handle"


def test_a_renderer_shares_a_device(device):
    renderer = verso.Renderer(device=device)
    scene, view = renderer.sample(), verso.View(size=(64, 48))
    texture = scene.draw(view)
    scene.draw(verso.View(size=(64, 48), exposure=3))
    target = target_of(device, (64, 48))
    with device.begin_pass([target]) as render_pass:
        group = device.create_group({0: (texture, device.create_sampler())})
        render_pass.draw(pipeline_of(device, SHOW), groups=[group], count=3)
    assert renderer.device is device and np.array_equal(device.readback(target).numpy(), scene.render(view).color)
    with pytest.raises(ValueError, match="leave them out"):
        verso.Renderer("gles", device=device)


def test_a_forked_child_is_told_and_can_drop_everything():
    program = """
import os, verso
device = verso.open_device("soft", draw_in_background=True)
target = device.create_texture((256, 256), usage=verso.Usage.target)
held = [device.begin_pass([target]), device.readback(target)]
if os.fork() == 0:
    for call in (device.flush, held[1].numpy, lambda: verso.Renderer(device=device)):
        try:
            call()
        except verso.Error as error:
            print("forked" in str(error))
    del device, target, held, call
else:
    print(os.wait()[1], held[1].numpy().shape)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60)
    assert output == "True\nTrue\nTrue\n0 (256, 256, 4)\n"


@pytest.mark.skipif("DISPLAY" not in os.environ, reason="it needs an X server")
def test_a_texture_is_presented():
    x11, address, number = ctypes.CDLL("libX11.so.6"), ctypes.c_void_p, ctypes.c_ulong
    for function in (x11.XOpenDisplay, x11.XDefaultRootWindow, x11.XCreateSimpleWindow, x11.XGetImage, x11.XGetPixel):
        function.restype = number
    display = address(x11.XOpenDisplay(None))
    root = number(x11.XDefaultRootWindow(display))
    window = number(x11.XCreateSimpleWindow(display, root, 0, 0, 8, 4, 0, number(0), number(0)))
    x11.XMapWindow(display, window), x11.XSync(display, 0)

    native = verso.NativeWindow(system="x11", display=display.value, x11_window=window.value)
    device = verso.open_device("soft", window=native)
    surface, target = device.create_surface(native, vsync=False), target_of(device)
    clear(device, target, (1, 0, 1, 1))
    device.present(surface, target)
    image = address(x11.XGetImage(display, window, 0, 0, 8, 4, number(0xFFFFFF), 2))
    assert x11.XGetPixel(image, 7, 3) == 0xFF00FF


# Shaders.


def test_a_compile_error_gives_its_line():
    with pytest.raises(verso.Error, match=r"mine\.frag:2") as caught:
        verso.compile_glsl("void main() {\n nothing(); }", "fragment", "mine.frag")
    assert caught.value.code == "bad_shader"


def test_shaders_come_from_files_spirv_and_bundles(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/size.glsl").write_text("layout(local_size_x = WIDTH) in;")
    (tmp_path / "a.comp").write_text('#include "size.glsl"\nvoid main() {}')
    shader = verso.compile_file(tmp_path / "a.comp", defines=["WIDTH=24"], include_directories=[tmp_path / "more"])
    loaded = verso.ShaderBundle.load(verso.ShaderBundle([shader]).save())
    assert [it.name() for it in loaded.shaders()] == ["a.comp"]
    assert loaded.shader("a.comp").reflection().workgroup_size == (24, 1, 1)
    assert refusal_of(verso.ShaderBundle.load, b"nothing") == "bad_file"

    (tmp_path / "b.comp").write_text("#version 450\n" + SCALE)
    subprocess.run(["glslangValidator", "-V", "b.comp", "-o", "b.spv"], cwd=tmp_path, check=True)
    reflection = verso.compile_spirv((tmp_path / "b.spv").read_bytes()).reflection()
    assert [it.stage() for it in verso.compile_entry_points(tmp_path / "b.spv")] == [verso.Stage.compute]
    (binding,) = reflection.bindings
    assert (binding.name, binding.kind, binding.written) == ("Numbers", "storage_buffer", True)
    assert reflection.structs[binding.struct_index].members[0].arrays == (verso.ShaderArray(length=0, stride=4),)


def test_a_mip_chain_is_built_on_the_device(device):
    texture = target_of(device, (4, 2), levels=3)
    device.write_texture(texture, np.tile(np.array([0, 40, 80, 120], "u1")[:, None], (2, 1, 4)))
    verso.MipBuilder(device).build(texture)
    assert device.read_texels(texture, level=1).numpy()[0, :, 0].tolist() == [20, 100]
    assert device.read_texels(texture, level=2).numpy().tolist() == [[[60] * 4]]


def test_a_dispatch_takes_its_counts_from_a_buffer(device):
    numbers = device.create_buffer(contents=np.ones(256, "f4"), usage=READABLE)
    counts = device.create_buffer(contents=np.array([9, 2, 1, 1], "u4"), usage=Usage.indirect)
    triple = device.create_compute_pipeline(verso.compile_glsl(SCALE, "compute"))
    device.dispatch(triple, groups=[device.create_group({0: numbers})], indirect=(counts, 4))
    assert device.read_buffer(numbers).numpy("f4").tolist() == [3] * 128 + [1] * 128


def test_the_debugger_reports_through_the_callback():
    heard = []
    device = verso.open_device("soft", driver_validation=True, on_driver_message=heard.append)
    with device.begin_pass([target_of(device)]) as render_pass:
        render_pass.draw(pipeline_of(device, TINT), constants=np.full(4, np.nan, "f4"), count=3)
    device.readback(target_of(device)).numpy()
    assert len(heard) == 1
    assert "pixel (0, 0): `color` is NaN" in heard[0]


def test_messages_go_to_standard_error_once_their_callback_is_gone(capsys):
    renderer = verso.Renderer(device=verso.open_device("soft", driver_validation=True, on_driver_message=id))
    device = renderer.device
    with device.begin_pass([target_of(device)]) as render_pass:
        render_pass.draw(pipeline_of(device, TINT), constants=np.full(4, np.nan, "f4"), count=3)
    assert "`color` is NaN" in capsys.readouterr().err
