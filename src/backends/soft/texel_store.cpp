#include "backends/soft/texel_store.h"

#include "backends/soft/memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace verso::soft {
namespace {

/// Enough for a ring of reads to allocate nothing. More are left to their borrowers.
constexpr size_t max_earlier_blocks = 8;

uint64_t area_of(Size size) { return uint64_t(size.width) * size.height; }

} // namespace

TexelStore::TexelStore(const TextureInfo& info, TexelLayout layout) : info_(info), layout_(layout) {
    for (uint32_t level = 0; level < info.levels; ++level)
        level_starts_[level + 1] = first_texel(level, info.layers_at(level));
}

uint64_t TexelStore::first_texel(uint32_t level, uint32_t layer) const {
    return level_starts_[level] + area_of(level_size(info_.size, level)) * info_.samples * layer;
}

Rows TexelStore::rows(uint32_t level, uint32_t layer) const {
    const Size size = level_size(info_.size, level);
    if (!block_) return {};
    return {block_.get() + first_texel(level, layer) * layout_.bytes, size_t(size.width) * layout_.bytes,
            area_of(size) * layout_.bytes};
}

/// The sampler loads whole rows around its taps, one of which may lie past the last.
size_t TexelStore::block_bytes() const { return (texel_count() + info_.size.width) * layout_.bytes; }

std::shared_ptr<std::byte> TexelStore::take_spare() {
    const auto spare = std::ranges::find(earlier_blocks_, 1, &std::shared_ptr<std::byte>::use_count);
    if (spare == earlier_blocks_.end()) return allocate_zeroed(block_bytes());
    std::shared_ptr<std::byte> block = std::move(*spare);
    earlier_blocks_.erase(spare);
    return block;
}

void TexelStore::make_writable(Contents contents) {
    if (!block_) block_ = allocate_zeroed(block_bytes());
    if (block_.use_count() == 1) return;
    std::shared_ptr<std::byte> fresh = take_spare();
    if (contents == Contents::kept) std::memcpy(fresh.get(), block_.get(), block_bytes());
    if (earlier_blocks_.size() == max_earlier_blocks) earlier_blocks_.erase(earlier_blocks_.begin());
    earlier_blocks_.push_back(std::exchange(block_, std::move(fresh)));
}

} // namespace verso::soft
