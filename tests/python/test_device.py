import asyncio
import ctypes
import gc
import os
import struct
import subprocess
import sys
import threading
import time
import weakref

import numpy as np
import pytest
import verso
from verso import Usage

COVER = "void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0.5, 1); }"
TINT = """
layout(push_constant) uniform Constants { vec4 tint; };
layout(location = 0) out vec4 color;
void main() { color = tint; }
"""
SHOW = """
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 color;
void main() { color = texelFetch(picture, ivec2(gl_FragCoord.xy), 0); }
"""
SCALE = """
layout(local_size_x = 64) in;
layout(constant_id = 7) const float factor = 3;
layout(constant_id = 2) const int shift = 0;
layout(binding = 0) buffer Numbers { float numbers[]; };
void main() { numbers[gl_GlobalInvocationID.x] = numbers[gl_GlobalInvocationID.x] * factor + shift; }
"""
SPIN = """
layout(local_size_x = 1) in;
layout(push_constant) uniform Constants { uint rounds; };
layout(binding = 0) buffer State { uint state; };
void main() { uint x = state; for (uint i = 0; i < rounds; ++i) x = x * x + i; state = x; }
"""
READABLE = Usage.storage | Usage.readback
RED = np.array([1, 0, 0, 1], "f4")


@pytest.fixture(scope="module", params=["soft", "vulkan", "gles", "webgpu"])
def device(request):
    try:
        return verso.open_device(request.param)
    except verso.Error as error:
        pytest.skip(str(error))


@pytest.fixture
def soft():
    return verso.open_device("soft")


def pipeline_of(device, fragment, vertex=COVER, **options):
    shaders = verso.compile_glsl(vertex, "vertex"), verso.compile_glsl(fragment, "fragment")
    return device.create_pipeline(*shaders, **options)


def target_of(device, size=(8, 4), format="rgba8", **options):
    return device.create_texture(size, format, usage=Usage.target | Usage.sampled, **options)


def clear(device, texture, color):
    device.submit(device.begin_pass([{"texture": texture, "clear": color}]))


def noise(shape, dtype="u1"):
    return np.random.default_rng(1).integers(0, 120, shape).astype(dtype)


def slow_read(device, rounds=100_000_000):
    state = device.create_buffer(size=4, usage=READABLE)
    spin = device.create_compute_pipeline(verso.compile_glsl(SPIN, "compute"))
    device.dispatch(spin, groups=[device.create_group({0: state})], constants=np.uint32(rounds))
    return device.read_buffer(state)


def refusal_of(call, *arguments, **keywords):
    with pytest.raises(verso.Error) as caught:
        call(*arguments, **keywords)
    return caught.value.code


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
    assert refusal_of(render_pass.draw, pipeline) == refusal_of(soft.submit, render_pass) == "stale_handle"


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
    ticket = soft.readback(target_of(soft))
    for dtype in (object, "S7"):
        with pytest.raises(ValueError, match="do not make an array"):
            ticket.numpy(dtype)
    for output in (bytes(128), np.zeros((16, 16), "u1")[:, :8], np.zeros(16, object)):
        with pytest.raises(ValueError, match="writable"):
            ticket.copy_to(output)
    assert refusal_of(ticket.copy_to, bytearray(127)) == "output_too_short"


def test_records_go_in_and_come_back(soft):
    records = np.array([((1, 2, 3), 4)], [("place", "3f4"), ("id", "u4")])
    buffer = soft.create_buffer(contents=records, usage=Usage.readback)
    assert buffer.size() == 16 and soft.read_buffer(buffer).numpy(records.dtype) == records


@pytest.mark.parametrize("take", ["numpy", "pixels", "bytes"])
def test_an_array_outlasts_later_frames_its_ticket_and_its_device(device, take):
    own = verso.open_device(device.adapter().backend)
    target = target_of(own, (256, 256))
    clear(own, target, 1)
    array = getattr(own.readback(target), take)()
    clear(own, target, 0)
    assert not own.readback(target).numpy().any()
    del own, target
    gc.collect()
    assert array.size == 256 * 256 * 4 and (array == 255).all()
    with pytest.raises(ValueError, match="read-only"):
        array[0] = 0


def test_kept_arrays_leave_the_staging_budget_and_borrowed_ones_do_not(device):
    own = verso.open_device(device.adapter().backend, staging_budget=1 << 20)
    target = target_of(own, (256, 256))
    assert len([own.readback(target).numpy() for _ in range(12)]) == 12
    assert refusal_of(lambda: [own.readback(target).pixels() for _ in range(12)]) == "busy"


def test_reads_are_delivered_into_an_array_that_they_keep_alive(device):
    pixels, frames = noise((4, 8, 4)), np.zeros((3, 4, 8, 4), "u1")
    texture, memory = device.create_texture_from_pixels(pixels), device.register_memory(frames)
    buffer = device.create_buffer(contents=pixels, usage=Usage.readback)
    tickets = [
        device.readback_into(memory, texture),
        device.read_texels_into((memory, 128), texture),
        device.read_buffer_into((memory, 256), buffer),
    ]
    kept = weakref.ref(frames)
    del frames, memory
    assert all(ticket.wait() for ticket in tickets) and (kept() == pixels).all()
    del tickets
    assert kept() is None


def test_a_view_keeps_its_texture(soft):
    view = soft.create_texture_from_pixels(noise((2, 2, 4)), format="rgba8_srgb").linear_view()
    assert np.array_equal(soft.readback(view).numpy(), noise((2, 2, 4)))
    assert soft.memory_use().live_bytes == 16
    del view
    assert soft.memory_use().live_bytes == 0


def test_depth_is_saved_to_be_looked_at(device, tmp_path):
    depth = device.create_texture((4, 1), "depth32f", usage=Usage.target)
    pipeline = device.create_pipeline(verso.compile_glsl(COVER, "vertex"), color=[], depth="depth32f")
    with device.begin_pass(depth={"texture": depth, "clear": 1}) as render_pass:
        for x, at in enumerate([1 - 5 / 4096, 1 - 1 / 4096, 1 - 3 / 4096]):
            render_pass.draw(pipeline, count=3, viewport={"region": (x, 0, 1, 1), "min_depth": at, "max_depth": at})

    def saved(**options):
        verso.save_image(tmp_path / "depth.png", device, depth, **options)
        return verso.load_image(tmp_path / "depth.png")[0, :, 0].tolist()

    assert saved() == [8192, 57343, 32768, 65535]
    assert saved(region=(1, 0, 2, 1), range=(1, 1 - 4 / 4096), show_as=verso.ShowAs.range) == [16384, 49151]
    with pytest.raises(TypeError, match="no `levle`"):
        saved(levle=0)


# Waiting.


def test_awaiting_a_ticket_lets_other_tasks_run():
    async def main():
        ticket = slow_read(verso.open_device("soft", draw_in_background=True))
        waiting = asyncio.ensure_future(ticket)
        await asyncio.sleep(0)
        assert not ticket.wait(0) and not waiting.done()
        assert await waiting is ticket and ticket.ready()

    asyncio.run(main())


def test_readers_poll_and_resolve(device):
    buffer = device.create_buffer(contents=np.arange(8, dtype="u4"), usage=Usage.readback)
    ring, output = device.reader_ring(buffer, 2), np.zeros(2, "u4")
    ring.begin_map(8, 4), ring.begin_map(16, 8)
    assert ring.outstanding() == 2 and refusal_of(ring.begin_map, 0, 4) == "busy"
    for expected in ([2, 0], [4, 5]):
        while not ring.try_finish_into(output):
            pass
        assert output.tolist() == expected

    async def main(reader):
        assert (await reader.resolve(24, 8)).view("u4").tolist() == [6, 7]
        await reader.resolve_into(0, 4, output)
        assert output.tolist() == [0, 5]
        with pytest.raises(verso.Error, match="unaligned"):
            await reader.resolve(4, 4)

    asyncio.run(main(device.reader(buffer)))


def test_a_canceled_request_frees_its_reader():
    async def main(device):
        state = device.create_buffer(size=4, usage=READABLE)
        spin = device.create_compute_pipeline(verso.compile_glsl(SPIN, "compute"))
        device.dispatch(spin, groups=[device.create_group({0: state})], constants=np.uint32(100_000_000))
        reader = device.reader(state)
        with pytest.raises(asyncio.TimeoutError) as kept:
            await asyncio.wait_for(reader.resolve(0, 4), 0.001)
        assert (await reader.resolve(0, 4)).any() and kept.traceback

    asyncio.run(main(verso.open_device("soft", draw_in_background=True)))


def test_other_threads_run_while_a_shader_does(soft):
    state = soft.create_buffer(size=4, usage=READABLE)
    spin, group = soft.create_compute_pipeline(verso.compile_glsl(SPIN, "compute")), soft.create_group({0: state})
    inside, seen_inside = False, threading.Event()

    def watch():
        while not inside:
            time.sleep(0.001)
        if inside == "now":
            seen_inside.set()

    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(100)  # So that only a call that gives up the GIL lets the watcher run.
    try:
        watcher.start()
        inside = "now"
        soft.dispatch(spin, groups=[group], constants=np.uint32(100_000_000))
        inside = "no more"
    finally:
        sys.setswitchinterval(interval)
    watcher.join()
    assert seen_inside.is_set()


def test_threads_share_a_device(device):
    pipeline, shades = pipeline_of(device, TINT), {}

    def draw(shade):
        target = target_of(device)
        for _ in range(20):
            with device.begin_pass([target]) as render_pass:
                render_pass.draw(pipeline, constants=np.full(4, shade / 255, "f4"), count=3)
            shades.setdefault(shade, set()).update(device.readback(target).numpy().flat)

    threads = [threading.Thread(target=draw, args=[shade]) for shade in range(4)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert shades == {shade: {shade} for shade in range(4)}


# Devices.


def test_loss_is_told_once_and_fails_tickets():
    losses = []
    device = verso.open_device("soft", shader_timeout=0.01, draw_in_background=True, on_lost=losses.append)
    ticket = slow_read(device, 4_000_000_000)

    async def main():
        await ticket

    assert refusal_of(asyncio.run, main()) == refusal_of(ticket.numpy) == "device_lost"
    assert device.lost() and [loss.code for loss in losses] == ["device_lost"]


def test_a_device_in_a_cycle_with_its_callback_is_collected():
    class Program:
        def __init__(self):
            self.device = verso.open_device("soft", on_lost=lambda _: self)

    program = weakref.ref(Program())
    gc.collect()
    assert program() is None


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
