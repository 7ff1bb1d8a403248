// One render pass, gathered whole before any of it is drawn.
#pragma once

#include "raster/pipeline_state.h"
#include "raster/rules/rules.h"
#include "raster/texel_store.h"

#include <algorithm>

namespace verso::raster {

using ShaderFunction = void (*)(Batch& batch);

/// Its size is zero where they do not meet.
constexpr Region overlap(Region a, Region b) {
    const uint32_t left = std::max(a.x, b.x), right = std::min(a.x + a.width, b.x + b.width);
    const uint32_t top = std::max(a.y, b.y), bottom = std::min(a.y + a.height, b.y + b.height);
    return left < right && top < bottom ? Region{left, top, right - left, bottom - top} : Region{};
}

/// One level of one layer of a texture, to be drawn into.
struct RenderTarget {
    TexelStore* store = nullptr;
    Format format = Format::none; ///< The store's own, or its sRGB or linear twin.
    uint32_t level = 0, layer = 0;
    bool read_only = false; ///< Others may be reading it meanwhile.
};

struct Attachment {
    TexelLayout layout;
    uint32_t first_plane = 0;                     ///< In a tile, which holds one plane for each word of each sample.
    TexelRows memory, resolve;                    ///< A transient attachment has no memory until its pass spills.
    std::optional<std::array<uint32_t, 4>> clear; ///< Each channel's bits, as a shader would output them.
    bool keep = false, read_only = false;
    TexelStore* store = nullptr;
};

struct BufferRange {
    const std::byte* data = nullptr;
    uint64_t size = 0;
};

/// All but the constants and counts of a draw. Consecutive draws often share one.
struct DrawState {
    const PipelineState* pipeline = nullptr;
    DescriptorSets sets{};
    std::array<BufferRange, max_vertex_streams> vertex_buffers;
    BufferRange indices;
    IndexFormat index_format = IndexFormat::uint32;
    Viewport viewport;
    Region scissor;
    std::array<float, 4> blend_constant{};
    uint8_t stencil_reference = 0;
    uint64_t* query = nullptr; ///< Set to 1 if any sample passes its tests.

    // The engine works these out.
    TestTime test_time = TestTime::early;
    Region bounds;              ///< The part of the viewport inside the scissor.
    bool narrows_depth = false; ///< It clamps depth to less than the range from 0 to 1, which storing does by itself.
    ShaderFunction vertex_shader = nullptr, fragment_shader = nullptr;
    uint32_t fragment_lanes = 0; ///< The most that a batch of its fragment shader can have.
};

struct DrawCall {
    uint32_t count = 0, first = 0, instances = 0, first_instance = 0;
    int32_t base_vertex = 0;
    bool indexed = false;
    const std::byte* constants = nullptr;
    uint32_t state = 0; ///< In `Pass::states`. `add_draw` sets it.
};

struct Pass {
    /// Forgets the last pass, and keeps its memory.
    void begin(Size pass_size, uint32_t pass_samples);
    /// Color attachments come first. Without `clear`, an attachment is loaded; without `keep`, it is not stored.
    void add_color(const RenderTarget& target, const RenderTarget& resolve,
                   const std::optional<std::array<double, 4>>& clear, bool keep);
    void add_depth(const RenderTarget& target, std::optional<float> clear, bool keep);
    void add_stencil(const RenderTarget& target, std::optional<uint8_t> clear, bool keep);
    /// For the draws that follow.
    void add_state(const DrawState& state);
    void add_draw(DrawCall draw) {
        const DrawState& state = states.back();
        if (draw.count < corners_of(state.pipeline->fixed.topology) || draw.instances == 0 || state.bounds.width == 0)
            return;
        draw.state = uint32_t(states.size() - 1);
        draws.emplace_back() = draw; // Unlike `push_back`, this lets the fields stay in registers.
    }

    const DrawState& state_of(uint32_t draw) const { return states[draws[draw].state]; }

    Size size;
    uint32_t samples = 1;
    uint32_t tile_columns = 0;
    /// The color attachments, then depth, then stencil.
    ShortList<Attachment, max_color_attachments + 2> attachments;
    uint32_t plane_count = 0, depth_plane = 0, stencil_plane = 0;
    Format depth_format = Format::none;

    std::vector<DrawState> states;
    std::vector<DrawCall> draws;
    Bytes constants; ///< Holds those of every draw that has any.

    // The engine's, while it draws the pass.
    size_t shader_scratch_bytes = 0;                ///< The most that any of its shaders needs.
    std::vector<std::shared_ptr<std::byte>> spills; ///< The memory of its transient attachments.
};

/// Some consecutive primitives of a pass, which are binned and then drawn. Most passes are one wave. Where there are
/// more, the tiles spill to memory between them.
struct Wave {
    bool first = true, last = true;
    /// Its fragments are shaded in one order, whatever the number of threads and the width of a vector.
    bool ordered = false;

    bool clears(const Attachment& attachment) const { return first && attachment.clear; }
    bool stores(const Attachment& attachment) const { return !attachment.read_only && (attachment.keep || !last); }
    bool resolves(const Attachment& attachment) const { return last && attachment.resolve.texels != nullptr; }
};

/// Whether a part of the pass with no triangles needs no more than its clears written to memory.
inline bool only_clears(const Pass& pass, Wave wave) {
    return std::ranges::none_of(pass.attachments,
                                [&](const Attachment& one) { return wave.resolves(one) && !wave.clears(one); });
}

} // namespace verso::raster
