#pragma once

#include "backends/bridge/copies.h"
#include "backends/bridge/gatherer.h"
#include "backends/cuda/queue.h"
#include "backends/cuda/scout.h"
#include "raster/gpu/engine.h"

namespace verso::cuda {

struct ComputePipeline : core::Native {
    ComputePipeline(const core::PipelineRecord& record, const Card& card)
        : compiled(record.compute, record.desc.specialization, card) {}

    raster::gpu::ComputePipeline compiled;
};

/// Turns commands into work on the card's stream.
class Replayer : public bridge::Copies<raster::gpu::Engine&>, public bridge::Gatherer {
public:
    Replayer(const Card& card, raster::gpu::Engine& engine, Queue& queue)
        : Copies(engine), card_(card), engine_(engine), queue_(queue) {}

    void replay(const core::Submission& submission) {
        submission_ = &submission;
        submission.replay(*this);
    }

    using Copies::operator();
    using Gatherer::operator();

    void operator()(const core::command::DownloadBuffer& download) {
        download.detached ? queue_.detach(download) : Copies::operator()(download);
    }
    void operator()(const core::command::WriteTimestamp& write) {
        engine_.write_timestamp(bridge::answers_of(write.set) + write.index);
    }
    void operator()(const core::command::Dispatch& dispatch) {
        engine_.compute(pipeline().as<ComputePipeline>().compiled, sets(), constants(),
                        {dispatch.x, dispatch.y, dispatch.z});
    }
    void operator()(const core::command::DrawIndirect& draw) {
        add_indirect(draw, counts_in(draw.buffer, draw.offset,
                                     draw.indexed ? sizeof(IndirectIndexedDraw) : sizeof(IndirectDraw)));
    }
    void operator()(const core::command::DispatchIndirect& dispatch) {
        (*this)(dispatch_from(counts_in(dispatch.buffer, dispatch.offset, sizeof(IndirectDispatch))));
        fetched_ = {};
    }
    void operator()(const core::command::EndPass&) {
        fetched_ = {};
        const std::vector<raster::gpu::Step> steps = raster::gpu::steps_of(pass());
        if (!std::ranges::all_of(steps, &raster::gpu::Step::is_loaded)) load_modules_ahead(*submission_, card_);
        engine_.draw(pass(), steps);
    }

private:
    static constexpr uint64_t counts_at_once_bytes = 64 << 10;

    /// Work is planned on the host, so what is indirect waits for the work before it.
    const std::byte* counts_in(const core::BufferRecord* buffer, uint64_t offset, uint64_t bytes) {
        if (buffer != fetched_.buffer || offset < fetched_.start || offset + bytes > fetched_.end) {
            if (!counts_) counts_ = card_.allocate_pinned(counts_at_once_bytes), arrival_ = card_.make_event();
            fetched_ = {buffer, offset, std::min(offset + counts_at_once_bytes, buffer->size)};
            engine_.copy(bridge::bytes_at(buffer, offset), counts_.get(), fetched_.end - fetched_.start);
            card_.record(arrival_, card_.stream());
            card_.wait_for(arrival_);
        }
        return counts_.get() + (offset - fetched_.start);
    }

    const Card& card_;
    raster::gpu::Engine& engine_;
    Queue& queue_;
    const core::Submission* submission_ = nullptr;

    struct {
        const core::BufferRecord* buffer = nullptr;
        uint64_t start = 0, end = 0;
    } fetched_; ///< What `counts_` holds.
    std::shared_ptr<std::byte> counts_;
    Card::Owned<raster::gpu::cu::Event> arrival_;
};

} // namespace verso::cuda
