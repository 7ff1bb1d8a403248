#include "raster/pass.h"

#include "base/ranges.h"

#include <cmath>

namespace verso::raster {
namespace {

std::array<uint32_t, 4> bits_of(const std::array<double, 4>& color, Format format) {
    const auto bits = [&](double value) {
        return info_of(format).is_integer() ? uint32_t(int64_t(value)) : std::bit_cast<uint32_t>(float(value));
    };
    return {bits(color[0]), bits(color[1]), bits(color[2]), bits(color[3])};
}

float stored_depth(float depth, Format format) {
    return format == Format::depth16 ? std::nearbyint(depth * 65535) / 65535 : depth;
}

TexelRows writable_rows(const RenderTarget& target, bool replaces) {
    const TextureShape& shape = target.store->shape();
    const bool replaces_all = replaces && shape.levels == 1 && shape.layers == 1;
    if (!shape.transient && !target.read_only)
        target.store->make_writable(replaces_all ? TexelStore::Contents::replaced : TexelStore::Contents::kept);
    return target.store->rows(target.level, target.layer);
}

Attachment& attach(Pass& pass, const RenderTarget& target, TexelLayout layout, bool clears, bool keep) {
    pass.attachments.push_back({.layout = layout,
                                .first_plane = pass.plane_count,
                                .memory = writable_rows(target, clears && keep),
                                .keep = keep,
                                .read_only = target.read_only,
                                .store = target.store});
    pass.plane_count += layout.words() * pass.samples;
    return pass.attachments[pass.attachments.size() - 1];
}

} // namespace

void Pass::begin(Size pass_size, uint32_t pass_samples) {
    size = pass_size;
    samples = pass_samples;
    tile_columns = divide_up(size.width, tile_side);
    attachments = {};
    plane_count = 0;
    depth_format = Format::none;
    states.clear();
    draws.clear();
    constants = {};
}

void Pass::add_color(const RenderTarget& target, const RenderTarget& resolve,
                     const std::optional<std::array<double, 4>>& clear, bool keep) {
    Attachment& attachment = attach(*this, target, layout_of(target.format), clear.has_value(), keep);
    if (clear) attachment.clear = bits_of(*clear, target.format);
    if (resolve.store != nullptr) attachment.resolve = writable_rows(resolve, true);
}

void Pass::add_depth(const RenderTarget& target, std::optional<float> clear, bool keep) {
    depth_format = target.format;
    depth_plane = plane_count;
    Attachment& attachment = attach(*this, target, layout_of(target.format), clear.has_value(), keep);
    if (clear) attachment.clear = bits_of({stored_depth(*clear, depth_format)}, Format::r32f);
}

void Pass::add_stencil(const RenderTarget& target, std::optional<uint8_t> clear, bool keep) {
    stencil_plane = plane_count;
    Attachment& attachment = attach(*this, target, stencil_layout, clear.has_value(), keep);
    if (clear) attachment.clear = {*clear};
}

void Pass::add_state(const DrawState& state) {
    DrawState& added = states.emplace_back(state);
    added.bounds = overlap(state.viewport.region, state.scissor);
    added.narrows_depth =
        state.pipeline->fixed.depth.clamp && (state.viewport.min_depth != 0 || state.viewport.max_depth != 1);
    added.test_time = state.pipeline->test_time(state.query != nullptr);
}

} // namespace verso::raster
