// A program of its own, since it counts the whole process's allocations, and fails them.
#include "core/typical_frame.h"

#include <cstdlib>
#include <malloc.h>
#include <random>

namespace {

std::atomic<uint64_t> allocations = 0, frees = 0;
std::atomic<uint64_t> first_failure = 0, failures = 0, most_bytes = UINT64_MAX;

void* allocate(size_t size, size_t alignment) {
    void* memory = nullptr;
    if (++allocations - first_failure >= failures && size <= most_bytes &&
        posix_memalign(&memory, alignment, size) == 0)
        return memory;
    ++frees;
    throw std::bad_alloc();
}

void release(void* memory) {
    frees += memory != nullptr;
    std::free(memory);
}

} // namespace

void* operator new(size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(size_t size, std::align_val_t alignment) { return allocate(size, size_t(alignment)); }
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { release(memory); }

namespace verso::test {
namespace {

size_t heap_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/// Fails `count` allocations in a row, from each step of a frame in turn.
void expect_errors_and_no_leaks(uint64_t count) {
    for (const FakeManner manner : all_manners) {
        OnFake first({.manner = manner});
        typical_frame(*first.device); // Loads the baked shaders, which stay.
        uint64_t step = 1;
        for (bool reached = true; reached; ++step) {
            const uint64_t live = allocations - frees;
            {
                int losses = 0;
                OnFake on({.manner = manner}, {.on_lost = [&](const Error&) { ++losses; }});
                on.fake.record(false);
                first_failure = allocations + step;
                failures = count;
                const Errors errors = typical_frame(*on.device);
                const bool lost = on.device->lost();
                on.device.reset();
                failures = 0;
                reached = allocations >= first_failure;
                EXPECT_TRUE(errors.empty() || kind_of(errors[0]) == ErrorKind::failure) << step;
                EXPECT_EQ(losses, lost) << step;
                EXPECT_EQ(on.fake.live_resources(), Lines{}) << step;
            }
            ASSERT_EQ(allocations - frees, live) << step;
        }
        EXPECT_GT(step, 100u);
    }
}

TEST(HostMemory, EachFailedAllocationIsAnErrorAndLeaksNothing) { expect_errors_and_no_leaks(1); }
TEST(HostMemory, SoIsMemoryThatNeverComesBack) { expect_errors_and_no_leaks(1'000'000); }

TEST(HostMemory, NoRoomForALargeReadOrPassCostsOnlyThat) {
    OnFake on({.manner = FakeManner::webgpu});
    on.fake.record(false);
    const Texture padded = on.target({999, 999}, Format::r32f), color = on.target();
    const Buffer buffer = on.buffer(Usage::vertex | Usage::readback, 2 << 20);
    const Pipeline pipeline = on.device->create_pipeline(pipeline_desc()).value();
    BufferReader reader = on.device->reader(buffer);
    const Readback lent = on.device->read_buffer(buffer, 0, 2 << 20).value();
    const auto resolve = [&]() -> Task<ErrorCode> { co_return code_of(co_await reader.resolve(0, 2 << 20)); };
    ASSERT_EQ(resolve().result(), no_error);
    on.fake.hold();
    const Readback tightened = on.device->read_texels(padded).value();

    most_bytes = 1 << 20;
    on.fake.release();
    EXPECT_EQ(code_of(tightened.bytes()), ErrorCode::out_of_memory);
    EXPECT_EQ(resolve().result(), ErrorCode::out_of_memory);
    RenderPass pass = on.device->begin_pass({.color = {{.texture = color}}});
    for (int draw = 0; draw < 100'000; ++draw)
        pass.draw({.pipeline = pipeline, .constants = bytes_of(white), .mesh = {{buffer}, {}, {}, 3}});
    EXPECT_EQ(code_of(on.device->submit(std::move(pass))), ErrorCode::out_of_memory);
    EXPECT_TRUE(on.clear(color));
    EXPECT_TRUE(lent.bytes());
    on.device.reset();
    EXPECT_EQ(code_of(lent.bytes()), ErrorCode::out_of_memory);
    most_bytes = UINT64_MAX;
}

TEST(SteadyState, FramesWithEveryKindOfReadAllocateNothing) {
    for (const FakeManner manner : all_manners) {
        OnFake on({.manner = manner});
        on.fake.record(false);
        const Texture color = on.target({128, 128}), floats = on.target({99, 99}, Format::rgba16f);
        const Buffer buffer = on.buffer(Usage::vertex | Usage::readback);
        const Pipeline pipeline = on.device->create_pipeline(pipeline_desc()).value();
        ReadbackRing ring = on.device->reader_ring(buffer);
        std::array<std::array<Readback, 12>, 3> tickets;
        on.fake.hold();

        uint64_t before = 0;
        for (uint32_t frame = 0; frame < 2600; ++frame) {
            if (frame == 100) before = allocations;
            on.device->write_buffer(buffer, 0, bytes_of(frame)).value();
            on.draw(color, {.pipeline = pipeline, .constants = bytes_of(white), .mesh = {{buffer}, {}, {}, 3}}).value();
            std::array<Readback, 12>& asked = tickets[frame % 3];
            asked[0] = on.device->readback(color).value();
            asked[1] = on.device->read_pixels(floats).value();
            for (uint32_t x = 2; x < 12; ++x) asked[x] = on.device->readback(color, Region{x, 0, 1, 1}).value();
            ring.begin_map(0, 4).value();
            on.device->flush();
            if (frame < 2) continue;
            on.fake.release_one();
            uint32_t word = 0;
            ASSERT_TRUE(ring.try_finish_into(mutable_bytes_of(word)).value());
            for (const Readback& ticket : tickets[(frame + 1) % 3]) ASSERT_TRUE(ticket.bytes());
        }
        EXPECT_EQ(allocations - before, 0u) << "manner " << int(manner);
    }
}

TEST(SteadyState, AMillionMixedReadsLeaveMemoryFlat) {
    OnFake on({.manner = FakeManner::vulkan, .near_wrap = true});
    on.fake.record(false);
    const Texture color = on.target({128, 128}, Format::bgra8), floats = on.target({16, 16}, Format::rgba16f);
    const Buffer buffer = on.buffer(Usage::readback);
    std::array<Readback, 16> tickets;
    std::minstd_rand random(1);
    size_t before = 0;
    for (uint32_t read = 0; read < 1'000'000; ++read) {
        if (read == 200'000) before = heap_bytes();
        const auto roll = uint32_t(random() % 100);
        const uint32_t side = roll == 0 ? 1 + uint32_t(random() % 128) : 1;
        Readback& ticket = tickets[random() % tickets.size()];
        ticket = (roll < 60   ? on.device->readback(color, Region{0, 0, side, side})
                  : roll < 70 ? on.device->read_pixels(floats)
                  : roll < 80 ? on.device->read_texels(floats)
                              : on.device->read_buffer(buffer, 0, 4 * roll))
                     .value();
        if (roll % 8 == 0) {
            ASSERT_TRUE(ticket.bytes());
        }
    }
    EXPECT_LT(heap_bytes(), before + (1 << 20));
}

} // namespace
} // namespace verso::test
