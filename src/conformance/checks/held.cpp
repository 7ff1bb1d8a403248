// Rules that show only while work is pending or goes wrong. They are core's, and the fake provides the occasion.
#include "conformance/check.h"

#include <algorithm>

namespace verso::conformance {
namespace {

Task<void> count_ending(const Readback& ticket, int& endings) {
    [[maybe_unused]] Result<Bytes> bytes = co_await ticket;
    ++endings;
}

Task<Result<void>> resolving_into(BufferReader& reader, MutableBytes output) {
    co_return co_await reader.resolve_into(0, output.size(), output);
}

void no_call_waits_for_the_device(Trial& t) {
    Texture target = t.target();
    t.fake.hold();
    std::array<Readback, 3> reads;
    for (uint32_t i = 0; i < 3; ++i) {
        t.fake.script(pattern(canvas, i).bytes());
        reads[i] = t.device.readback(target).value();
    }
    for (int frame = 0; frame < 3; ++frame) {
        t.clear(target, blue);
        t.device.poll();
    }
    for (const Readback& read : reads) t.expect(!read.ready(), "a held read to be pending");
    t.fake.release();
    for (uint32_t i = 0; i < 3; ++i) t.expect_bytes(reads[i].bytes().value(), pattern(canvas, i).bytes());
}

void a_pending_ticket_gives_no_bytes(Trial& t) {
    t.fake.hold();
    Readback ticket = t.device.readback(t.target()).value();
    Blob output = untouched(128);
    t.expect_error(ticket.bytes(), ErrorCode::not_ready);
    t.expect_error(ticket.copy_to(output), ErrorCode::not_ready);
    t.expect_bytes(output, untouched(128));
}

#ifndef __EMSCRIPTEN__
void a_wait_times_out(Trial& t) {
    t.fake.hold();
    Readback ticket = t.device.readback(t.target()).value();
    t.expect(!ticket.wait(std::chrono::milliseconds(50)), "a held wait to time out");
    t.fake.release();
    t.expect(ticket.wait(std::chrono::milliseconds(50)), "a released wait to succeed");
}
#endif

void work_done_waits_for_earlier_work_only(Trial& t) {
    Texture target = t.target();
    t.fake.hold();
    t.clear(target, red);
    Readback done = t.device.work_done();
    t.expect(!done.ready(), "the ticket to wait for the pass");
    t.clear(target, blue);
    t.device.flush();
    t.fake.release_one();
    t.expect(done.ready(), "the ticket not to wait for a later pass");
}

void coroutines_resume_in_poll_and_not_in_a_submit(Trial& t) {
    Texture target = t.target();
    t.fake.hold();
    Readback ticket = t.device.readback(target).value();
    int endings = 0;
    Task<void> waiting = count_ending(ticket, endings);
    t.fake.release();
    t.clear(target, red);
    t.device.flush();
    t.expect_equal(endings, 0, "the number of resumptions before the poll");
    t.device.poll();
    t.device.poll();
    t.expect_equal(endings, 1, "the number of resumptions");
}

void a_lost_device_ends_each_read_once(Trial& t) {
    int reports = 0, endings = 0;
    Device device = t.fake.open({.on_lost = [&](const Error&) { ++reports; }}).value();
    Texture texture = device.create_texture({.size = canvas}).value();
    t.fake.hold();
    std::array<Readback, 3> reads;
    std::array<Task<void>, 3> waiting;
    for (size_t i = 0; i < 3; ++i) {
        reads[i] = device.readback(texture).value();
        waiting[i] = count_ending(reads[i], endings);
    }
    t.fake.lose_device();
    device.poll();
    t.fake.release();
    device.poll();

    Blob output = untouched(128);
    for (const Readback& read : reads) t.expect_error(read.copy_to(output), ErrorCode::device_lost);
    t.expect_bytes(output, untouched(128));
    t.expect_equal(endings, 3, "the number of endings");
    t.expect_error(device.create_texture({.size = canvas}), ErrorCode::device_lost);
    t.expect_error(device.readback(texture).value().bytes(), ErrorCode::device_lost);
    t.expect(device.lost(), "the loss to be permanent");
    t.expect_equal(reports, 1, "the number of reports");

    Device next = t.fake.open().value();
    t.expect(next.readback(next.create_texture({.size = canvas}).value())->bytes().has_value(), "a new device to work");
}

void a_lost_device_fails_a_reader(Trial& t) {
    Buffer buffer = t.buffer(counting(64));
    BufferReader polled = t.device.reader(buffer), awaited = t.device.reader(buffer);
    Blob output = untouched(8);
    t.fake.hold();
    polled.begin_map(0, 8).value();
    Task<Result<void>> resolving = resolving_into(awaited, output);
    t.fake.lose_device();
    t.device.poll();
    t.expect_error(polled.try_finish_into(output), ErrorCode::device_lost);
    t.expect(resolving.done(), "the coroutine to have resumed");
    if (resolving.done()) t.expect_error(resolving.result(), ErrorCode::device_lost);
    t.expect_bytes(output, untouched(8));
}

void running_out_of_memory_arrives_through_the_ticket(Trial& t) {
    Texture target = t.target();
    t.fake.fail_allocations();
    t.expect_error(t.device.readback(target).value().bytes(), ErrorCode::out_of_memory);
    t.expect_error(t.device.create_texture({.size = canvas}), ErrorCode::out_of_memory);
    t.fake.fail_allocations(0, 0);
    t.expect(t.device.readback(target).value().bytes().has_value(), "the device to recover");
}

void destroying_the_device_cancels_pending_tickets(Trial& t) {
    Texture target = t.target();
    t.fake.script(pattern(canvas).bytes());
    Readback arrived = t.device.readback(target).value();
    t.device.poll();
    t.fake.hold();
    Readback pending = t.device.readback(target).value();
    int endings = 0;
    Task<void> waiting = count_ending(pending, endings);

    t.device = t.fake.open().value();
    t.expect_error(pending.bytes(), ErrorCode::canceled);
    t.expect_equal(endings, 1, "the number of resumptions");
    t.expect_bytes(arrived.bytes().value(), pattern(canvas).bytes());
}

void a_reader_is_pending_until_released(Trial& t) {
    BufferReader reader = t.device.reader(t.buffer(Blob(64)));
    Blob output = untouched(8);
    t.fake.hold();
    t.fake.script(counting(8));
    reader.begin_map(0, 8).value();
    t.clear(t.target(), red);
    t.expect(!reader.try_finish_into(output).value(), "false while pending");
    t.expect_bytes(output, untouched(8));
    t.fake.release();
    t.expect(reader.try_finish_into(output).value(), "true once released");
    t.expect_bytes(output, counting(8));
}

void a_pending_resolve_is_the_outstanding_request(Trial& t) {
    BufferReader reader = t.device.reader(t.buffer(Blob(64)));
    Blob output = untouched(8);
    t.fake.hold();
    Task<Result<void>> resolving = resolving_into(reader, output);
    t.expect_error(reader.begin_map(0, 8), ErrorCode::request_outstanding);

    resolving = {};
    t.fake.release();
    t.device.poll();
    t.expect_bytes(output, untouched(8));
    t.expect(reader.begin_map(0, 8).has_value(), "dropping the awaitable to free the reader");
}

void dropping_a_reader_cancels_its_request(Trial& t) {
    std::optional<BufferReader> reader = t.device.reader(t.buffer(Blob(64)));
    Blob output = untouched(8);
    t.fake.hold();
    Task<Result<void>> resolving = resolving_into(*reader, output);
    reader.reset();
    t.fake.release();
    t.device.poll();
    t.expect(resolving.done(), "the coroutine to have resumed");
    if (resolving.done()) t.expect_error(resolving.result(), ErrorCode::canceled);
    t.expect_bytes(output, untouched(8));
}

void reads_in_a_row_share_one_submission(Trial& t) {
    Texture target = t.target();
    t.device.flush();
    uint64_t before = t.fake.submissions();
    std::array<Readback, 8> reads;
    for (uint32_t x = 0; x < 8; ++x) reads[x] = t.device.readback(target, Region{x, 0, 1, 1}).value();
    for (const Readback& read : reads) read.bytes().value();
    t.expect_equal(t.fake.submissions() - before, 1, "the number of submissions");
}

void resources_last_until_their_work_is_done(Trial& t) {
    t.fake.hold();
    t.clear(t.texture({.size = canvas, .usage = Usage::target, .label = "sky"}), red);
    t.device.poll();
    std::vector<std::string> live = t.fake.live_resources();
    t.expect(live.size() == 1 && live[0].find("sky") != std::string::npos, "a dropped target to last while in use");
    t.fake.release();
    t.device.poll();
    t.expect(t.fake.live_resources().empty(), "it to be freed afterward");
}

void a_refused_pass_reaches_no_driver(Trial& t) {
    Texture target = t.target();
    Draw good{.pipeline = t.pipeline(), .mesh = t.mesh(cover(red))}, bad = good;
    bad.mesh.count = 7;
    auto draws_sent = [&] {
        t.device.flush();
        return std::ranges::count_if(t.fake.take_commands(), [](auto& line) { return line.starts_with("Draw "); });
    };
    t.expect_error(t.try_render(onto(target), {good, bad}), ErrorCode::bad_range);
    t.expect_equal(draws_sent(), 0, "the number of draws sent");
    t.render(onto(target), {good, good});
    t.expect_equal(draws_sent(), 2, "the number of draws sent");
}

void serials_and_generations_pass_32_bits(Trial& t) {
    Fake fake({.near_wrap = true});
    t.device = fake.open().value();
    TextureHandle first = t.target().handle();
    for (uint32_t frame = 0; frame < 1000; ++frame) {
        Texture target = t.target({1, 1});
        Rgba answer = numbered(frame);
        fake.hold();
        fake.script(bytes_of(answer));
        Readback ticket = t.device.readback(target).value();
        t.expect(!ticket.ready(), "a held read to be pending");
        fake.release();
        t.expect_bytes(ticket.bytes().value(), bytes_of(answer));
        t.expect_error(t.device.readback(first), ErrorCode::stale_handle);
    }
}

} // namespace

Chapter held_checks() {
    return {"held",
            {
                VERSO_CHECK(no_call_waits_for_the_device),
                VERSO_CHECK(a_pending_ticket_gives_no_bytes),
#ifndef __EMSCRIPTEN__
                VERSO_CHECK(a_wait_times_out),
#endif
                VERSO_CHECK(work_done_waits_for_earlier_work_only),
                VERSO_CHECK(coroutines_resume_in_poll_and_not_in_a_submit),
                VERSO_CHECK(a_lost_device_ends_each_read_once),
                VERSO_CHECK(a_lost_device_fails_a_reader),
                VERSO_CHECK(running_out_of_memory_arrives_through_the_ticket),
                VERSO_CHECK(destroying_the_device_cancels_pending_tickets),
                VERSO_CHECK(a_reader_is_pending_until_released),
                VERSO_CHECK(a_pending_resolve_is_the_outstanding_request),
                VERSO_CHECK(dropping_a_reader_cancels_its_request),
                VERSO_CHECK(reads_in_a_row_share_one_submission),
                VERSO_CHECK(resources_last_until_their_work_is_done),
                VERSO_CHECK(a_refused_pass_reaches_no_driver),
                VERSO_CHECK(serials_and_generations_pass_32_bits),
            },
            true};
}

} // namespace verso::conformance
