// What only a browser can show: that nothing waits on its one thread.
#include "load.h"

#include <emscripten/em_js.h>

#include <cstdio>

// clang-format off
EM_JS(int, count_stalls, (), { return watched.stalls; });
EM_JS(int, count_fetches, (), { return watched.fetches; });
EM_JS(void, lose_context, (), { watched.gl.getExtension('WEBGL_lose_context').loseContext(); });
EM_JS(void, lose_and_restore_context, (), {
    const extension = watched.gl.getExtension('WEBGL_lose_context');
    watched.gl.canvas.addEventListener('webglcontextlost', () => setTimeout(() => extension.restoreContext()));
    extension.loseContext();
});
EM_JS(bool, is_context_lost, (), { return watched.gl.isContextLost(); });
EM_JS(void, lose_device, (), { watched.device.destroy(); });
// clang-format on

namespace verso::test {
namespace {

constexpr uint32_t heavy = 100;

void require(bool condition, const char* otherwise) {
    if (!condition) throw std::runtime_error(otherwise);
}

Readback ask_for_id(Device& device, const Load& load) {
    return device.read_texels(load.ids, {.region = Region{7, 9, 1, 1}}).value();
}

uint32_t word_in(const Readback& ticket) {
    uint32_t word = 0;
    ticket.copy_to(mutable_bytes_of(word)).value();
    return word;
}

Task<> a_pixel_a_frame_is_fetched_after_its_fence(Device& device) {
    Load load(device);
    const int stalls = count_stalls(), fetches = count_fetches();
    std::vector<Readback> tickets;
    for (uint32_t number = 1; number <= 10; ++number) {
        co_await NextFrame();
        load.draw(number, heavy);
        tickets.push_back(ask_for_id(device, load));
        require(!tickets.back().ready(), "a ticket was ready before control returned to the browser");
    }
    (co_await tickets.back()).value(); // No frame follows, and nobody polls.
    for (uint32_t index = 0; index < tickets.size(); ++index)
        require(word_in(tickets[index]) == index + 1, "a ticket holds another frame's pixel");
    require(count_stalls() == stalls, "a read waited for the GPU");
    require(device.adapter().backend != Backend::gles || count_fetches() > fetches, "the page saw no fetch");
}

Task<> frames_are_drawn_while_a_pick_and_a_reader_are_pending(Device& device) {
    Load load(device);
    const uint32_t stored = 77;
    const Buffer buffer = device.create_buffer({.usage = Usage::readback, .contents = bytes_of(stored)}).value();
    BufferReader reader = device.reader(buffer);
    Picker picker(device);

    // The frame that is asked about gets heavier until this machine is slow enough at it.
    for (uint32_t steps = heavy, frames_meanwhile = 0; frames_meanwhile < 3; steps *= 2) {
        require(steps < 1 << 16, "no frame was drawn while the answers were pending");
        load.draw(1, steps);
        picker.click(load.frame(), {7, 9}).value();
        reader.begin_map(0, sizeof stored).value();

        std::optional<Pick> pick;
        uint32_t read = 0;
        for (frames_meanwhile = 0; !pick || read == 0; frames_meanwhile += !pick && read == 0) {
            co_await NextFrame();
            load.draw(2, 0);
            if (!pick) pick = picker.take_click().value();
            if (read == 0) reader.try_finish_into(mutable_bytes_of(read)).value();
        }
        require(pick->id == 1 && pick->depth == 0.5f, "the pick is not of the frame that was asked about");
        require(read == stored, "the reader's bytes are wrong");
    }
}

Task<> a_lost_device_ends_pending_tickets(Device& device) {
    Load load(device);
    load.draw(1, heavy);
    const Readback ticket = ask_for_id(device, load);
    device.flush();
    device.adapter().backend == Backend::gles ? lose_context() : lose_device();
    const Result<Bytes> bytes = co_await ticket;
    require(!bytes && bytes.error().code == ErrorCode::device_lost, "the ticket did not end as lost");
    require(device.lost(), "the device does not say that it is lost");
}

DeviceOptions on_canvas(const char* selector) {
    return {.backend = Backend::gles, .window = {.system = WindowSystem::canvas, .canvas = selector}};
}

Task<> a_restored_canvas_takes_a_new_device(Device& old) {
    std::optional<Load> old_load(old);
    old_load->draw(1, 0);
    const Readback drawn = old.work_done();
    (co_await drawn).value(); // It now sleeps through the loss.
    lose_and_restore_context();
    require(!open_device(on_canvas("#screen")), "a device opened on a lost context");
    for (int frames = 0; is_context_lost(); co_await NextFrame()) require(++frames < 600, "the context stays lost");

    Device device = open_device(on_canvas("#screen")).value();
    Load load(device);
    load.draw(2, 0);
    old.poll();
    require(old.lost(), "the old device does not know that it is lost");
    old_load.reset();
    old = open_device({.backend = Backend::gles}).value();

    load.draw(3, 0);
    const Readback ticket = ask_for_id(device, load);
    (co_await ticket).value();
    require(word_in(ticket) == 3, "closing the old device harmed the new one");
}

Task<> a_malformed_selector_is_refused(Device& /*device*/) {
    require(!open_device(on_canvas("##")), "a device opened on no canvas");
    co_return;
}

Task<> run(const char* name, Task<> (*test)(Device&), DeviceOptions options) {
    try {
        Device device = (co_await request_device(options)).value();
        co_await test(device);
        std::printf("pass live.%s\n", name);
    } catch (const std::exception& error) {
        std::printf("fail live.%s %s\n", name, error.what());
    }
}

} // namespace

Task<> run_live_tests(Backend backend) {
    const DeviceOptions options{.backend = backend};
    co_await run("a_lost_device_ends_pending_tickets", a_lost_device_ends_pending_tickets, options);
    co_await run("a_pixel_a_frame_is_fetched_after_its_fence", a_pixel_a_frame_is_fetched_after_its_fence, options);
    co_await run("frames_are_drawn_while_a_pick_and_a_reader_are_pending",
                 frames_are_drawn_while_a_pick_and_a_reader_are_pending, options);
    if (backend != Backend::gles) co_return;
    co_await run("a_restored_canvas_takes_a_new_device", a_restored_canvas_takes_a_new_device, on_canvas("#screen"));
    co_await run("a_malformed_selector_is_refused", a_malformed_selector_is_refused, options);
}

} // namespace verso::test
