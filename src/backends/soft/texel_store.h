#pragma once

#include "backends/soft/texel_layout.h"

#include <verso/core/texture.h>

#include <array>
#include <memory>
#include <vector>

namespace verso::soft {

constexpr uint32_t max_levels = 16;

/// One level of one layer. A multisampled one is followed by its other samples.
struct Rows {
    std::byte* texels = nullptr;
    size_t row_stride = 0, sample_stride = 0;
};

/// A texture's texels: level after level, each with all its layers in tight rows, which is how a read wants them.
/// So a read can borrow the block itself, and the next write moves to another.
class TexelStore {
public:
    enum class Contents : uint8_t { kept, replaced };

    TexelStore(const TextureInfo& info, TexelLayout layout);

    const TexelLayout& layout() const { return layout_; }
    uint64_t texel_count() const { return level_starts_[info_.levels]; }
    uint64_t first_texel(uint32_t level, uint32_t layer) const;

    const std::byte* data() const { return block_.get(); }
    Rows rows(uint32_t level, uint32_t layer) const;

    /// Call before the first use, and before each write. `replaced` promises to write every texel.
    void make_writable(Contents contents = Contents::kept);
    std::shared_ptr<const std::byte> lend() const { return block_; }

private:
    size_t block_bytes() const;
    std::shared_ptr<std::byte> take_spare();

    TextureInfo info_;
    TexelLayout layout_;
    std::array<uint64_t, max_levels + 1> level_starts_{};
    std::shared_ptr<std::byte> block_;
    std::vector<std::shared_ptr<std::byte>> earlier_blocks_; ///< Lent out, or back and spare.
};

} // namespace verso::soft
