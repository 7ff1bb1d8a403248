// A program of its own, since it counts the whole process's allocations.
#include "core/on_fake.h"

#include <cstdlib>
#include <malloc.h>
#include <random>

namespace {
std::atomic<uint64_t> allocations = 0;
}

void* operator new(size_t size) {
    ++allocations;
    if (void* memory = std::malloc(size)) return memory;
    throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace verso::test {
namespace {

size_t heap_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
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
