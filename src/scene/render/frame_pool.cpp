#include "scene/render/frame_pool.h"

#include "base/fail.h"
#include "base/large_vectors.h"
#include "base/ranges.h"
#include "platform/pages.h"

#include <algorithm>

namespace verso::scene {
namespace {

/// The pool forgets a block after this many frames, or once more recent ones add up to this many bytes.
constexpr uint64_t most_frames = 64, most_bytes = 1 << 30;

/// If so, all that frames did with it comes before what the caller does next.
bool is_free(const FramePool::Block& block) {
    if (block.memory.use_count() != 1) return false;
    // Reading the count orders nothing. Dropping a reference does, so take one and drop it.
    std::shared_ptr(block.memory).reset();
    return true;
}

/// Whole pages, since a device takes no less.
std::shared_ptr<std::byte> allocate_pages(size_t size) {
    const std::align_val_t page{platform::page_bytes()};
    const std::span pages(static_cast<std::byte*>(operator new(size, page)), size);
    prefer_huge_pages_within(pages);
    return {pages.data(), [page](std::byte* start) { operator delete(start, page); }};
}

} // namespace

std::shared_ptr<std::byte> allocate_bytes(size_t size) {
    return {static_cast<std::byte*>(operator new(size)), [](std::byte* start) { operator delete(start); }};
}

Result<const FramePool::Block*> FramePool::take(size_t size) {
    size = round_up(size, platform::page_bytes());
    const auto found = std::ranges::find_if(blocks_, [&](const Block& block) {
        return block.size >= size && block.size - size <= size / 4 && is_free(block);
    });
    if (found != blocks_.end()) {
        blocks_.splice(blocks_.begin(), blocks_, found);
    } else {
        std::shared_ptr<std::byte> memory = allocate_pages(size);
        VERSO_TRY_ASSIGN(HostMemory registered, device_.register_memory({memory.get(), size}));
        blocks_.push_front({std::move(memory), std::move(registered), size});
    }
    blocks_.front().last_frame = frames_;
    return &blocks_.front();
}

void FramePool::end_frame() {
    ++frames_;
    uint64_t bytes = 0;
    const auto is_stale = [&](const Block& block) {
        return (bytes += block.size) > most_bytes || frames_ - block.last_frame > most_frames;
    };
    blocks_.erase(std::find_if(blocks_.begin(), blocks_.end(), is_stale), blocks_.end());
}

} // namespace verso::scene
