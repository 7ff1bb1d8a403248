"""Reads from Python: what their arrays keep alive, awaiting, threads and a lost device."""

import asyncio
import gc
import signal
import sys
import threading
import time
import weakref

import numpy as np
import pytest
import verso
from device_steps import (
    COVER,
    READABLE,
    SPIN,
    TINT,
    clear,
    noise,
    pipeline_of,
    refusal_of,
    slow_read,
    target_of,
)
from verso import Usage

pytest_plugins = ["device_steps"]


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


def test_types_and_shapes_that_would_garble_a_read_are_refused(soft):
    picture, numbers = soft.readback(target_of(soft)), soft.read_buffer(soft.create_buffer(size=32, usage=READABLE))
    for dtype in (float, int, ">f4", object, [("place", float, 2)]):
        for take in (numbers.numpy, numbers.bytes):
            with pytest.raises(TypeError, match="no shader writes"):
                take(dtype)
        for fill in (numbers.copy_to, picture.copy_to, soft.register_memory):
            with pytest.raises(TypeError, match="no shader writes"):
                fill(np.zeros(128, dtype))
    with pytest.raises(ValueError, match="do not make an array"):
        numbers.numpy("S7")
    with pytest.raises(TypeError, match="rgba8 are uint8, not float32"):
        picture.numpy("f4")
    for output in (np.zeros((8, 4, 4), "u1"), np.zeros((4, 9, 4), "u1"), np.zeros((4, 8, 4), "f4")):
        with pytest.raises(ValueError, match=r"8x4 rgba8 is \(4, 8, 4\) of uint8"):
            picture.copy_to(output)
    for output in (bytes(128), np.zeros((16, 16), "u1")[:, :8]):
        with pytest.raises(ValueError, match="writable"):
            picture.copy_to(output)
    assert refusal_of(picture.copy_to, bytearray(127)) == "output_too_short"


def test_a_read_fills_its_own_shape_or_rows_of_a_wider_one(soft):
    pixels, same, wider = noise((4, 8, 4)), np.zeros((4, 8, 4), "u1"), np.zeros((4, 9, 4), "u1")
    ticket = soft.readback(soft.create_texture_from_pixels(pixels))
    ticket.copy_to(same), ticket.copy_to(wider, wider.strides[0])
    assert (same == pixels).all() and (wider[:, :8] == pixels).all() and (ticket.numpy("u1") == pixels).all()
    assert (ticket.bytes("4u1") == pixels.reshape(-1, 4)).all()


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


@pytest.mark.parametrize("seconds", [0, 0.001])
def test_a_canceled_request_frees_its_reader(seconds):
    async def main(device):
        state = device.create_buffer(size=4, usage=READABLE)
        spin = device.create_compute_pipeline(verso.compile_glsl(SPIN, "compute"))
        device.dispatch(spin, groups=[device.create_group({0: state})], constants=np.uint32(100_000_000))
        reader = device.reader(state)
        with pytest.raises(asyncio.TimeoutError) as kept:
            await asyncio.wait_for(reader.resolve(0, 4), seconds)
        assert (await reader.resolve(0, 4)).any() and kept.traceback

    asyncio.run(main(verso.open_device("soft", draw_in_background=True)))


def test_ctrl_c_ends_the_wait_for_a_texture_to_save(tmp_path):
    device = verso.open_device("soft", draw_in_background=True, shader_timeout=1)
    target, busy = target_of(device), slow_read(device, 4_000_000_000)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        verso.save_image(tmp_path / "late.png", device, target)
    assert not busy.ready()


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


def test_loss_is_told_by_a_renderers_call_too():
    losses = []
    device = verso.open_device("soft", shader_timeout=0.2, draw_in_background=True, on_lost=losses.append)
    scene = verso.Renderer(device=device).sample()
    slow_read(device, 4_000_000_000)
    assert refusal_of(scene.render, verso.View(size=(8, 8))) == "device_lost" and len(losses) == 1


def test_a_device_in_a_cycle_with_its_callback_is_collected():
    class Program:
        def __init__(self):
            self.device = verso.open_device("soft", on_lost=lambda _: self)

    program = weakref.ref(Program())
    gc.collect()
    assert program() is None
