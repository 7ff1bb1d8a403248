#include <verso/kit/mip_builder.h>

#include "base/fail.h"
#include "kit_shaders.h"

#include <map>

namespace verso {
namespace {

constexpr std::string_view label = "mip chain";

struct Variant {
    Format format;
    bool is_volume, weighs_by_alpha;
    std::array<bool, 3> is_odd; ///< Along each axis of the level above.

    auto operator<=>(const Variant&) const = default;
};

struct MipConstants {
    std::array<uint32_t, 3> size_above;
    uint32_t slice;
};

Result<void> check_texture(const TextureHandle& texture) {
    if (!texture)
        return fail(ErrorCode::stale_handle, "A mip chain was asked of an empty handle: create the texture first");
    if (const FormatInfo& format = info_of(texture.format()); format.is_integer() || format.is_depth())
        return fail(ErrorCode::invalid_argument, "A mip chain cannot average {}: draw each level yourself",
                    format.name);
    if (!has(texture.info.usage, Usage::sampled) || !has(texture.info.usage, Usage::target))
        return fail(ErrorCode::missing_usage,
                    "A mip chain is drawn: give its texture Usage::sampled and Usage::target, or use build_mip_chain");
    return {};
}

} // namespace

struct MipBuilder::State {
    Result<PipelineHandle> pipeline_for(const Variant& variant);
    Result<Group> group_for(const TextureHandle& texture, uint32_t level, uint32_t layer, Texture& scratch);

    Device& device;
    Sampler sampler;
    std::map<Variant, Pipeline> pipelines;
};

Result<PipelineHandle> MipBuilder::State::pipeline_for(const Variant& variant) {
    Pipeline& pipeline = pipelines[variant];
    if (pipeline) return pipeline.handle();
    PipelineDesc desc{.color = {{variant.format}}, .specialization = {{3, variant.weighs_by_alpha}}, .label = label};
    for (uint32_t axis = 0; axis < 3; ++axis) desc.specialization.push_back({axis, variant.is_odd[axis]});
    VERSO_TRY_ASSIGN(desc.vertex, kit::kit_shaders().shader("screen.vert"));
    VERSO_TRY_ASSIGN(desc.fragment, kit::kit_shaders().shader(variant.is_volume ? "mip_volume.frag" : "mip_flat.frag"));
    VERSO_TRY_ASSIGN(pipeline, device.create_pipeline(desc));
    return pipeline.handle();
}

/// Binds one level: of a whole volume, or else of one layer, as a 2D texture.
Result<Group> MipBuilder::State::group_for(const TextureHandle& texture, uint32_t level, uint32_t layer,
                                           Texture& scratch) {
    if (!sampler) {
        VERSO_TRY_ASSIGN(sampler, device.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}));
    }
    Binding binding{.texture = texture, .sampler = sampler, .first_level = level, .levels = 1};
    const bool has_layers = texture.info.type != TextureType::flat && texture.info.type != TextureType::volume;
    if (has_layers && device.has(Feature::texture_views)) {
        binding.layer = layer;
    } else if (has_layers) {
        if (!scratch) {
            VERSO_TRY_ASSIGN(
                scratch, device.create_texture({.size = texture.size(), .format = texture.format(), .label = label}));
        }
        VERSO_TRY(device.copy_texture(texture, {.level = level, .layer = layer}, scratch));
        binding = {.texture = scratch, .sampler = sampler};
    }
    return device.create_group({{binding}, label});
}

MipBuilder::MipBuilder(Device& device) : state_(new State{device}) {}
MipBuilder::MipBuilder(MipBuilder&&) noexcept = default;
MipBuilder& MipBuilder::operator=(MipBuilder&&) noexcept = default;
MipBuilder::~MipBuilder() = default;

Result<void> MipBuilder::build(const TextureHandle& texture, Alpha alpha) {
    VERSO_TRY(check_texture(texture));
    const TextureInfo& info = texture.info;
    const bool is_volume = info.type == TextureType::volume;
    Texture scratch;
    for (uint32_t above = 0; above + 1 < info.levels; ++above) {
        const Size size = level_size(info.size, above);
        MipConstants constants{{size.width, size.height, is_volume ? info.layers_at(above) : 1}};
        Variant variant{info.format, is_volume, alpha == Alpha::straight};
        for (size_t axis = 0; axis < 3; ++axis)
            variant.is_odd[axis] = constants.size_above[axis] % 2 == 1 && constants.size_above[axis] > 1;
        VERSO_TRY_ASSIGN(const PipelineHandle pipeline, state_->pipeline_for(variant));
        for (uint32_t layer = 0; layer < info.layers_at(above + 1); ++layer) {
            VERSO_TRY_ASSIGN(const Group group, state_->group_for(texture, above, layer, scratch));
            constants.slice = is_volume ? layer : 0;
            RenderPass pass = state_->device.begin_pass(
                {.color = {{.texture = texture, .clear = Color{}, .level = above + 1, .layer = layer}},
                 .label = label});
            pass.draw(
                {.pipeline = pipeline, .groups = {group}, .constants = bytes_of(constants), .mesh = {.count = 3}});
            VERSO_TRY(state_->device.submit(std::move(pass)));
        }
    }
    return {};
}

} // namespace verso
