#include "core/on_fake.h"

#include <thread>

namespace verso::test {
namespace {

using namespace std::chrono_literals;

Readback scripted_read(OnFake& on, const TextureHandle& texture, uint32_t word) {
    on.fake.script(bytes_of(word));
    return on.device->readback(texture).value();
}

Task<ErrorCode> await_code(Readback ticket) { co_return code_of(co_await ticket); }

TEST(Tickets, StayPendingWhileWorkIsHeldAndNoCallWaits) {
    OnFake on;
    const Texture texture = on.target();
    on.fake.hold();
    std::vector<Readback> tickets;
    for (uint32_t frame = 0; frame < 6; ++frame) {
        on.clear(texture).value();
        if (frame < 3) tickets.push_back(scripted_read(on, texture, frame));
        on.device->flush();
    }
    for (const Readback& ticket : tickets) EXPECT_EQ(code_of(ticket.bytes()), ErrorCode::not_ready);
    EXPECT_FALSE(tickets[0].wait(5ms));

    on.fake.release_one();
    EXPECT_TRUE(tickets[0].ready());
    EXPECT_FALSE(tickets[1].ready());
    on.fake.release();
    for (uint32_t frame = 0; frame < 3; ++frame) EXPECT_EQ(word_of(tickets[frame]), frame);
}

TEST(Tickets, AskedBackToBackTravelInOneSubmission) {
    OnFake on;
    const Texture texture = on.target();
    const Readback first = scripted_read(on, texture, 1), second = scripted_read(on, texture, 2);
    EXPECT_EQ(on.fake.submissions(), 0u);
    EXPECT_EQ(word_of(second), 2u);
    EXPECT_EQ(word_of(first), 1u);
    EXPECT_EQ(on.fake.submissions(), 1u);
}

TEST(Tickets, ALargeReadStartsAtOnce) {
    OnFake on;
    const Readback ticket = on.device->readback(on.target({1024, 1024})).value();
    EXPECT_EQ(on.fake.submissions(), 1u);
}

TEST(Tickets, LossEndsEachOnceAndIsReportedOnce) {
    int reports = 0;
    OnFake on({}, {.on_lost = [&](const Error&) { ++reports; }});
    const Texture texture = on.target();
    const Readback arrived = scripted_read(on, texture, 7);
    ASSERT_TRUE(arrived.ready());
    on.fake.hold();
    const Readback sent = on.device->readback(texture).value();
    on.device->flush();
    const Readback held_back = on.device->readback(texture).value();
    on.fake.lose_device();

    ByteVector output(64, std::byte{0xaa});
    EXPECT_EQ(code_of(sent.copy_to(output)), ErrorCode::device_lost);
    EXPECT_EQ(code_of(held_back.copy_to(output)), ErrorCode::device_lost);
    EXPECT_EQ(code_of(on.device->readback(texture).value().bytes()), ErrorCode::device_lost);
    EXPECT_EQ(code_of(on.clear(texture)), ErrorCode::device_lost);
    EXPECT_EQ(output, ByteVector(64, std::byte{0xaa}));
    EXPECT_EQ(word_of(arrived), 7u);
    EXPECT_TRUE(on.device->lost());
    on.device.reset();
    EXPECT_EQ(code_of(sent.bytes()), ErrorCode::device_lost);
    EXPECT_EQ(reports, 1);
    EXPECT_FALSE(on.fake.open().value().lost());
}

TEST(Tickets, OutliveTheirSourceAndTheirDevice) {
    OnFake on;
    const Readback small = scripted_read(on, on.target(), 1), large = scripted_read(on, on.target({256, 256}), 2);
    ASSERT_TRUE(large.ready());
    on.fake.hold();
    const Readback pending = scripted_read(on, on.target(), 3);
    on.device->flush();
    on.device.reset();
    EXPECT_EQ(word_of(small), 1u);
    EXPECT_EQ(word_of(large), 2u);
    EXPECT_EQ(code_of(pending.bytes()), ErrorCode::canceled);
    EXPECT_EQ(on.fake.live_resources(), Lines{});
}

TEST(Tickets, OverTheBudgetAreBusyUntilOneIsDropped) {
    OnFake on({}, {.staging_budget = 512 << 10});
    const Texture texture = on.target({256, 256});
    Readback first = on.device->readback(texture).value();
    const Readback second = on.device->readback(texture).value();
    EXPECT_EQ(code_of(on.device->readback(texture)), ErrorCode::busy);
    EXPECT_EQ(code_of(on.device->read_pixels(texture)), no_error);
    first = {};
    EXPECT_EQ(code_of(on.device->readback(texture)), no_error);
}

TEST(Tickets, ALoneReadMayPassTheBudget) {
    OnFake on({}, {.staging_budget = 1});
    EXPECT_EQ(word_of(scripted_read(on, on.target({256, 256}), 5)), 5u);
}

TEST(Tickets, SmallOnesThatAreKeptPinNoStaging) {
    OnFake on;
    const Texture texture = on.target();
    std::vector<Readback> kept;
    for (uint32_t index = 0; index < 500; ++index) kept.emplace_back(scripted_read(on, texture, index)).wait();
    EXPECT_LE(on.device->memory_use().staging_bytes, 256u << 10);
    for (uint32_t index = 0; index < 500; ++index) ASSERT_EQ(word_of(kept[index]), index);
}

TEST(Tickets, IdleStagingMakesWayWithinTheBudget) {
    OnFake on({}, {.staging_budget = 4 << 20});
    for (uint32_t side = 200; side < 900; side += 20) {
        on.device->readback(on.target({side, side})).value().wait();
        EXPECT_LE(on.device->memory_use().staging_bytes, 4u << 20);
    }
}

TEST(Tickets, SerialsAndGenerationsPassTheirWrapPoint) {
    OnFake on({.near_wrap = true});
    std::vector<TextureHandle> stale;
    for (uint32_t frame = 0; frame < 10; ++frame) {
        const Texture texture = on.target();
        for (const TextureHandle& old : stale) EXPECT_EQ(code_of(on.device->readback(old)), ErrorCode::stale_handle);
        stale.push_back(texture);
        on.fake.hold();
        const Readback ticket = scripted_read(on, texture, frame);
        EXPECT_FALSE(ticket.ready());
        on.fake.release();
        EXPECT_EQ(word_of(ticket), frame);
    }
}

TEST(Tickets, CopyToSpreadsALargePictureAndLeavesItsGaps) {
    OnFake on;
    constexpr size_t row = 4 * 701, stride = row + 3, rows = 500;
    ByteVector picture(row * rows), output(stride * rows, std::byte{0xaa});
    for (size_t at = 0; at < picture.size(); ++at) picture[at] = std::byte(at % 251);
    on.fake.script(picture);
    const Readback ticket = on.device->readback(on.target({701, rows})).value();
    EXPECT_EQ(code_of(ticket.copy_to(output, row - 1)), ErrorCode::invalid_argument);
    EXPECT_EQ(code_of(ticket.copy_to(output, SIZE_MAX)), ErrorCode::output_too_short);
    ticket.copy_to(output, stride).value();
    for (size_t y = 0; y < rows; ++y) {
        ASSERT_TRUE(std::equal(&picture[y * row], &picture[y * row] + row, &output[y * stride])) << y;
        ASSERT_EQ(output[y * stride + row], std::byte{0xaa});
    }
}

TEST(Tickets, QueriesAnswerYesOrNoAndZeroIfNeverAsked) {
    OnFake on;
    const QuerySet queries = on.device->create_query_set({.count = 3}).value();
    const Texture texture = on.target();
    const Buffer vertices = on.buffer(Usage::vertex);
    const Pipeline pipeline = on.device->create_pipeline(pipeline_desc()).value();
    RenderPass pass = on.device->begin_pass({.color = {{.texture = texture}}, .occlusion = queries});
    pass.draw({.pipeline = pipeline, .constants = bytes_of(white), .mesh = {.vertices = {vertices}}, .query = 1});
    on.device->submit(std::move(pass)).value();
    on.fake.script(bytes_of(uint64_t(1234)));
    std::array<uint64_t, 3> answers{9, 9, 9};
    on.device->read_queries(queries, 0, 3).value().copy_to(mutable_bytes_of(answers)).value();
    EXPECT_EQ(answers, (std::array<uint64_t, 3>{0, 1, 0}));
}

TEST(Coroutines, ResumeInPollButNotInReadyOrFlush) {
    OnFake on;
    on.fake.hold();
    Task<ErrorCode> task = await_code(on.device->work_done());
    const Readback other = on.device->work_done();
    on.fake.release();
    on.device->flush();
    EXPECT_TRUE(other.ready());
    EXPECT_FALSE(task.done());
    on.device->poll();
    ASSERT_TRUE(task.done());
    EXPECT_EQ(task.result(), no_error);
}

TEST(Coroutines, OneMayDestroyAnotherThatWasAboutToResume) {
    OnFake on;
    on.fake.hold();
    Task<ErrorCode> second;
    const auto destroy = [](Readback ticket, Task<ErrorCode>& other) -> Task<> {
        (co_await ticket).value();
        other = {};
    };
    const Task<> first = destroy(on.device->work_done(), second);
    second = await_code(on.device->work_done());
    on.fake.release();
    on.device->poll();
    EXPECT_TRUE(first.done());
    EXPECT_FALSE(second.done());
}

TEST(Coroutines, SeveralMayAwaitOneTicketAndEachOther) {
    OnFake on;
    on.fake.hold();
    const Readback ticket = scripted_read(on, on.target(), 4);
    const auto size_of = [](const Readback& ticket) -> Task<size_t> { co_return (co_await ticket).value().size(); };
    const auto sum = [](Task<size_t> a, Task<size_t> b) -> Task<size_t> { co_return co_await a + co_await b; };
    Task<size_t> both = sum(size_of(ticket), size_of(ticket));
    on.fake.release();
    ticket.wait();
    ASSERT_TRUE(both.done());
    EXPECT_EQ(both.result(), 128u);
}

TEST(Coroutines, OneMayBeDestroyedWhileItAwaitsAnother) {
    OnFake on;
    on.fake.hold();
    Task<ErrorCode> inner = await_code(on.device->work_done());
    int resumed = 0;
    const auto await = [](Task<ErrorCode>& task, int& count) -> Task<> {
        co_await task;
        ++count;
    };
    Task<> outer = await(inner, resumed);
    outer = {};
    outer = await(inner, resumed);
    on.fake.release();
    on.device->poll();
    EXPECT_TRUE(outer.done());
    EXPECT_EQ(resumed, 1);
}

TEST(Coroutines, ResumeCanceledWhenTheDeviceIsDestroyed) {
    OnFake on;
    on.fake.hold();
    Task<ErrorCode> task = await_code(on.device->work_done());
    on.device.reset();
    ASSERT_TRUE(task.done());
    EXPECT_EQ(task.result(), ErrorCode::canceled);
}

TEST(Readers, DroppingTheHandleOrTheAwaitableCancels) {
    OnFake on;
    on.fake.hold();
    uint32_t output = 9;
    const auto resolve = [](BufferReader& reader, uint32_t& output) -> Task<ErrorCode> {
        co_return code_of(co_await reader.resolve_into(0, 4, mutable_bytes_of(output)));
    };
    const Buffer buffer = on.buffer(Usage::readback);
    std::optional<BufferReader> reader = on.device->reader(buffer);
    Task<ErrorCode> task = resolve(*reader, output);
    EXPECT_EQ(code_of(reader->begin_map(0, 4)), ErrorCode::request_outstanding);
    EXPECT_EQ(code_of(reader->try_finish_into(mutable_bytes_of(output))), ErrorCode::request_outstanding);
    task = {};
    task = resolve(*reader, output);
    EXPECT_FALSE(task.done());
    reader.reset();
    on.device->poll();
    ASSERT_TRUE(task.done());
    EXPECT_EQ(task.result(), ErrorCode::canceled);
    on.fake.release();
    on.device->poll();
    EXPECT_EQ(output, 9u);
}

TEST(Readers, ARingMovesOnPastAFailedRequest) {
    OnFake on;
    ReadbackRing ring = on.device->reader_ring(on.buffer(Usage::readback), 2);
    on.fake.fail_allocations(0, 1);
    ring.begin_map(0, 4).value();
    on.fake.script(bytes_of(6));
    ring.begin_map(0, 4).value();
    EXPECT_EQ(code_of(ring.begin_map(0, 4)), ErrorCode::busy);
    int output = 0;
    EXPECT_EQ(code_of(ring.try_finish_into(mutable_bytes_of(output))), ErrorCode::out_of_memory);
    EXPECT_TRUE(ring.try_finish_into(mutable_bytes_of(output)).value());
    EXPECT_EQ(output, 6);
}

TEST(RegisteredMemory, IsNotWrittenAfterItsTicketIsDropped) {
    OnFake on;
    const Texture texture = on.target();
    ByteVector memory(64, std::byte{0xaa});
    const HostMemory registered = on.device->register_memory(memory).value();
    EXPECT_EQ(code_of(on.device->readback_into({registered, 4}, texture)), ErrorCode::output_too_short);
    EXPECT_EQ(code_of(on.device->readback_into({registered, 2}, texture, Region{0, 0, 1, 1})), ErrorCode::bad_range);
    on.device->readback_into(registered, texture).value();
    on.device->work_done().wait();
    EXPECT_EQ(memory, ByteVector(64, std::byte{0xaa}));
}

TEST(RegisteredMemory, DroppingATicketWaitsWhileTheDeviceWritesThere) {
    OnFake on({.manner = FakeManner::vulkan});
    const Buffer buffer = on.buffer(Usage::readback);
    uint32_t word = 0;
    const HostMemory registered = on.device->register_memory(mutable_bytes_of(word)).value();
    on.fake.hold();
    on.fake.script(bytes_of(8));
    Readback ticket = on.device->read_buffer_into(registered, buffer, 0, 4).value();
    std::atomic<bool> released = false;
    const std::jthread releaser([&] {
        std::this_thread::sleep_for(5ms);
        released = true;
        on.fake.release();
    });
    ticket = {};
    EXPECT_TRUE(released);
    EXPECT_EQ(word, 8u);
    EXPECT_EQ(on.device->memory_use().staging_bytes, 0u);
}

TEST(RegisteredMemory, ThatCannotBeImportedIsFilledByACopy) {
    OnFake on({.manner = FakeManner::vulkan});
    uint32_t word = 0;
    on.fake.fail_allocations(0, 1);
    const HostMemory registered = on.device->register_memory(mutable_bytes_of(word)).value();
    on.fake.script(bytes_of(8));
    on.device->read_buffer_into(registered, on.buffer(Usage::readback), 0, 4).value().wait();
    EXPECT_EQ(word, 8u);
}

TEST(Routes, ALonePixelIsAPlainCopyAndManyAreOneGather) {
    OnFake on({.manner = FakeManner::vulkan});
    const Texture texture = on.target({64, 64}, Format::bgra8);
    on.fake.script(bytes_of(0x11223344));
    EXPECT_EQ(word_of(on.device->readback(texture, Region{3, 4, 1, 1}).value()), 0x11443322u);
    EXPECT_EQ(on.commands("Download"), Lines{"DownloadTexture \"target\" 1x1 at (3, 4) level=0 layer=0"});
    std::array<Readback, 50> tickets;
    for (uint32_t x = 0; x < 50; ++x) tickets[x] = on.device->readback(texture, Region{x, 0, 1, 1}).value();
    EXPECT_EQ(on.commands("Download"), Lines{"DownloadBuffer \"scratch\" offset=0 size=200"});
}

TEST(Routes, ALargeReadIsDetachedFromItsSource) {
    OnFake on({.manner = FakeManner::vulkan});
    const Readback ticket = on.device->read_pixels(on.target({512, 512}, Format::rgba16f)).value();
    EXPECT_EQ(on.fake.submissions(), 1u);
    EXPECT_EQ(on.commands("Download"), Lines{"DownloadBuffer \"scratch\" offset=0 size=1048576 detached"});
    EXPECT_EQ(on.device->memory_use().live_bytes, 0u);
}

TEST(Routes, WithoutComputeFloatsAreConvertedByADraw) {
    OnFake on({.manner = FakeManner::webgl});
    const Readback ticket = on.device->read_pixels(on.target({50, 50}, Format::rgba16f)).value();
    EXPECT_EQ(on.commands("Download"), (Lines{"DownloadTexture \"scratch\" 1024x2 at (0, 0) level=0 layer=0",
                                              "DownloadTexture \"scratch\" 452x1 at (0, 0) level=0 layer=0"}));
}

TEST(Routes, PaddedRowsArriveTight) {
    OnFake on({.manner = FakeManner::webgpu});
    std::array<uint32_t, 65> padded{1};
    padded[64] = 2;
    on.fake.script(bytes_of(padded));
    std::array<uint32_t, 2> tight{};
    on.device->readback(on.target({1, 2})).value().copy_to(mutable_bytes_of(tight)).value();
    EXPECT_EQ(tight, (std::array<uint32_t, 2>{1, 2}));
}

TEST(Staging, TinyBatchesInFlightTakeOnlyAPageEach) {
    OnFake on;
    const Buffer buffer = on.buffer(Usage::readback);
    std::vector<Readback> tickets;
    on.fake.hold();
    for (uint32_t index = 0; index < 2000; ++index) {
        on.fake.script(bytes_of(index));
        on.device->write_buffer(buffer, 0, bytes_of(index)).value();
        tickets.push_back(on.device->read_buffer(buffer, 0, 4).value());
        on.device->flush();
    }
    EXPECT_LE(on.device->memory_use().staging_bytes, 40u << 20);
    on.fake.release();
    EXPECT_EQ(word_of(tickets.back()), 1999u);
}

} // namespace
} // namespace verso::test
