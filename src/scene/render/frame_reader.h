// Starts the reads of one frame, and chooses where each picture's bytes land:
//
//   A whole texture of the software back end   In that texture's own memory, which the frame then keeps.
//   A small picture                            On the heap, by a copy that costs less than registering would.
//   Any other                                  In one block of the pool, however many pieces it comes in.
#pragma once

#include "scene/render/frame_pool.h"
#include "scene/render/targets.h"

namespace verso::scene {

class FrameReader {
public:
    FrameReader(Device& device, FramePool& pool, const View& view, uint32_t view_count);
    FrameReader(const FrameReader&) = delete;
    FrameReader& operator=(const FrameReader&) = delete;
    ~FrameReader() { pool_.end_frame(); }

    /// Reads the top left of each target that the view asks for, as that region of the frame's pictures.
    Result<void> read(const Targets& targets, Region region);
    /// Waits for the pieces so far, which frees their staging.
    Result<void> collect() { return pending_.collect(); }
    PendingFrame take() { return std::move(pending_); }

private:
    Result<void> read(const TextureHandle& texture, size_t output, Region region);

    Device& device_;
    FramePool& pool_;
    Outputs wanted_;
    PendingFrame pending_;
    std::array<HostMemoryHandle, all_outputs.size()> blocks_{}; ///< Of the outputs that are in the pool.
};

Error no_memory_for(Size picture);

} // namespace verso::scene
