#include "raster/gpu/engine.h"

#include "base/fail.h"

#include <verso/pixels/blocks.h>

#include <atomic>

namespace verso::raster::gpu {

Engine::Engine(const Card& card, Duration shader_timeout)
    : card_(card),
      shader_timeout_(shader_timeout),
      kernels_(card),
      outbox_(card),
      told_(card.allocate_pinned(sizeof(uint32_t))),
      watch_(card.allocate(sizeof(Watch))),
      passes_(card, kernels_, outbox_, reinterpret_cast<Watch*>(watch_.get())) {
    const Watch watch{uint64_t(shader_timeout.nanoseconds()), 0, new (told_.get()) uint32_t(0)};
    const Outbox::Space space = outbox_.reserve(sizeof watch);
    std::memcpy(space.on_host, &watch, sizeof watch);
    copy(space.on_host, watch_.get(), sizeof watch);
}

Result<void> Engine::outcome() const {
    if (std::atomic_ref(*reinterpret_cast<uint32_t*>(told_.get())).load() == 0) return {};
    return fail(ErrorCode::device_lost,
                "A shader ran for over {} ms; end its loop, or raise DeviceOptions::shader_timeout.",
                shader_timeout_.milliseconds());
}

void Engine::compute(const ComputePipeline& pipeline, const DescriptorSets& sets, const std::byte* constants,
                     std::array<uint32_t, 3> workgroups) {
    const auto [x, y, z] = workgroups;
    if (x == 0 || y == 0 || z == 0) return;
    Module& module = pipeline.module(sets);
    module.load(card_);
    TableWriter writer(card_, outbox_, Bytes(constants, pipeline.argument_use.constants_bytes));
    const ComputeJob job{writer.arguments(sets, constants, pipeline.argument_use),
                         reinterpret_cast<Watch*>(watch_.get())};
    outbox_.send();
    card_.launch(module[0], {x, y, z, pipeline.invocations()}, job);
    outbox_.close();
}

void Engine::copy(SourceRows from, TargetRows to, size_t row_bytes, size_t rows) const {
    if (rows == 1 || (from.stride == row_bytes && to.stride == row_bytes))
        return copy(from.bytes, to.bytes, row_bytes * rows);
    const size_t all_bits = uintptr_t(from.bytes) | uintptr_t(to.bytes) | from.stride | to.stride | row_bytes;
    const uint32_t unit = all_bits % 16 == 0 ? 16 : all_bits % 4 == 0 ? 4 : 1;
    const CopyJob job{from.bytes, to.bytes, from.stride, to.stride, uint32_t(row_bytes / unit), unit};
    card_.launch(kernels_.copy_rows, grid_of_threads(job.row_units, uint32_t(rows)), job);
}

/// On the host, a band of blocks at a time.
void Engine::decode(Format format, SourceRows blocks, const TexelArea& to) {
    const uint32_t block_height = info_of(format).block_height;
    const size_t row_bytes = to.row_bytes();
    const auto band = uint32_t(std::max<size_t>(Outbox::page_bytes / row_bytes / block_height, 1) * block_height);
    const TargetRows texels = to.to_write();
    for (uint32_t top = 0; top < to.region.height; top += band) {
        const uint32_t height = std::min(band, to.region.height - top);
        const Outbox::Space space = outbox_.reserve(height * row_bytes);
        decode_blocks(
            format,
            {blocks.bytes + top / block_height * blocks.stride, divide_up(height, block_height) * blocks.stride},
            blocks.stride, {to.region.width, height}, space.on_host, row_bytes);
        outbox_.send();
        copy({space.on_card, row_bytes}, {texels.bytes + top * texels.stride, texels.stride}, row_bytes, height);
        outbox_.close();
    }
}

} // namespace verso::raster::gpu
