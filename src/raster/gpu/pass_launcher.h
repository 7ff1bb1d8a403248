#pragma once

#include "raster/gpu/fixed_kernels.h"
#include "raster/gpu/table_writer.h"

namespace verso::raster::gpu {

/// Launches the kernels of passes, and keeps the memory that they work in. It never waits for the card.
class PassLauncher {
public:
    PassLauncher(const Card& card, const FixedKernels& kernels, Outbox& outbox, Watch* watch)
        : card_(card), kernels_(kernels), outbox_(outbox), watch_(watch) {}

    void launch(Pass& pass, std::span<const Step> steps);

private:
    /// It only grows, and starts as all `byte`.
    struct Scratch {
        uint8_t byte = 0;
        size_t size = 0;
        std::shared_ptr<std::byte> memory;
    };
    template <class T>
    T* reserve(Scratch& scratch, size_t count);

    DrawJob job_for(const Pass& pass);
    void clear(const Pass& pass, const Attachment* spared) const;
    void resolve(const Pass& pass) const;
    void list_packets(DrawTable& table, const Step& step);
    ClipTable clip_table(const Step& step);
    void draw_in_order(DrawJob job, const Step::Batch& batch);
    void draw_opaque(DrawJob job, const Pass& pass, const Step& step);

    const Card& card_;
    const FixedKernels& kernels_;
    Outbox& outbox_;
    Watch* watch_;
    Scratch lists_, boxes_, kept_, keys_{.byte = 0xff}, touched_, deferred_, quads_, counts_, clipped_;
    uint64_t steps_ = 0;
};

} // namespace verso::raster::gpu
