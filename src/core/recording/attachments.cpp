#include "core/recording/attachments.h"

#include "core/resources/format_rules.h"
#include "core/resources/textures.h"

#include <cfloat>
#include <cmath>

namespace verso::core {
namespace {

TextureArea area_of(const command::BeginPass::Target& target) {
    return {target.texture, whole(level_size(target.texture->info.size, target.level)), target.level, target.layer};
}

bool keeps(const command::BeginPass::Target& target, Store store) {
    return store == Store::keep && target.texture->info.storage != Storage::transient;
}

bool is_volume(const command::BeginPass::Target& target) { return target.texture->info.type == TextureType::volume; }

Result<void> check_clear(const TextureResource& texture, const Color& color) {
    const FormatInfo& format = info_of(texture.info.format);
    const std::array channels{color.r, color.g, color.b, color.a};
    for (const double value : channels) // WebGPU takes no other, even for a channel that the format lacks.
        if (!(std::abs(value) <= FLT_MAX))
            return refuse(ErrorCode::invalid_argument, texture, "it cannot be cleared to {}; use a finite float",
                          value);
    if (!format.is_integer()) return {};
    const auto values = double(uint64_t(1) << 8 * format.block_bytes / format.channels);
    const double least = format.encoding == Encoding::signed_integer ? -values / 2 : 0;
    for (const double value : std::span(channels).first(format.channels))
        if (!(value >= least && value < least + values) || value != std::trunc(value))
            return refuse(ErrorCode::invalid_argument, texture,
                          "{} cannot be cleared to {}; use a whole number from {} to {}", format.name, value, least,
                          least + values - 1);
    return {};
}

} // namespace

Result<void> Attachments::take(Factory& factory, const Subject& pass, const PassDesc& desc) {
    begin_ = {.samples = 0};
    formats_ = {};
    if (desc.color.overflowed())
        return refuse(ErrorCode::limit_exceeded, pass, "it has more than {} color attachments; split the pass",
                      max_color_targets);
    if (desc.color.empty() && !desc.depth.texture)
        return refuse(ErrorCode::invalid_argument, pass, "it needs a color or a depth attachment");
    for (const ColorAttachment& attachment : desc.color) VERSO_TRY(take_color(factory, pass, attachment));
    if (desc.depth.texture) VERSO_TRY(take_depth(factory, pass, desc.depth));
    formats_.samples = uint8_t(begin_.samples);
    return check_targets(factory.adapter().limits, pass, formats_.color);
}

Result<Attachments::Target> Attachments::attach(Factory& factory, const Subject& pass, const TextureHandle& handle,
                                                uint32_t level, uint32_t layer) {
    VERSO_TRY_ASSIGN(TextureResource * texture, factory.find<TextureResource>(handle.id));
    if (!has(texture->usage, Usage::target))
        return refuse(ErrorCode::missing_usage, *texture, "a pass needs it to have Usage::target");
    VERSO_TRY(check_level_and_layer(*texture, level, layer));
    const Format format = format_seen(*texture, handle);
    if (format != texture->info.format)
        VERSO_TRY(check_twin(factory.adapter(), *texture, "drawing through its twin format"));

    const Size size = level_size(texture->info.size, level);
    if (held_.empty()) begin_.size = size;
    if (size != begin_.size)
        return refuse(ErrorCode::invalid_argument, pass, "{} is {}x{}, but {} is {}x{}; attachments are all one size",
                      describe(*texture), size.width, size.height, describe(*held_.front()), begin_.size.width,
                      begin_.size.height);
    held_.emplace_back(texture);
    return Target{texture, format, level, layer};
}

Result<void> Attachments::check_samples(const Subject& pass, const Target& target) {
    const uint32_t samples = target.texture->info.samples;
    if (begin_.samples == 0) begin_.samples = samples;
    if (samples == begin_.samples) return {};
    return refuse(ErrorCode::invalid_argument, pass,
                  "{} has {} samples, but the first attachment has {}; make them agree",
                  describe(resource_of(target.texture)), samples, begin_.samples);
}

Result<void> Attachments::take_color(Factory& factory, const Subject& pass, const ColorAttachment& attachment) {
    command::BeginPass::ColorTarget color{.clear = attachment.clear};
    VERSO_TRY_ASSIGN(color.target, attach(factory, pass, attachment.texture, attachment.level, attachment.layer));
    const TextureResource& texture = resource_of(color.target.texture);
    if (info_of(color.target.format).is_depth())
        return refuse(ErrorCode::invalid_argument, texture, "it holds depth; attach it as the pass's `depth`");
    VERSO_TRY(check_samples(pass, color.target));
    if (color.clear) VERSO_TRY(check_clear(texture, *color.clear));
    color.keep = keeps(color.target, attachment.store);

    if (attachment.resolve) {
        if (texture.info.samples == 1)
            return refuse(ErrorCode::invalid_argument, texture, "it has one sample; leave `resolve` out");
        if (const FormatInfo& format = info_of(color.target.format); format.is_integer() || is_float32(format))
            return refuse(ErrorCode::invalid_argument, texture,
                          "{} cannot be resolved; read its samples with texelFetch", format.name);
        VERSO_TRY_ASSIGN(color.resolve,
                         attach(factory, pass, attachment.resolve, attachment.resolve_level, attachment.resolve_layer));
        const TextureResource& resolved = resource_of(color.resolve.texture);
        VERSO_TRY(check_copyable(resolved, resolved.info));
        if (color.resolve.format != color.target.format || is_volume(color.resolve))
            return refuse(ErrorCode::invalid_argument, resolved, "to resolve {} it must be {}, and not a volume",
                          describe(texture), info_of(color.target.format).name);
        if (color.resolve.layer != 0 && factory.faults().resolves_into_layer_0)
            VERSO_TRY(detour(factory, color.resolve));
    }
    formats_.color[begin_.color.size()] = color.target.format;
    begin_.color.push_back(color);
    return {};
}

Result<void> Attachments::detour(Factory& factory, Target& resolve) {
    VERSO_TRY_ASSIGN(Ref<TextureResource> scratch, factory.make_scratch_texture(size(), resolve.format, Usage::target));
    detours_.push_back({{scratch.get(), resolve.format}, resolve});
    resolve = detours_.back().scratch;
    held_.push_back(std::move(scratch));
    return {};
}

Result<void> Attachments::take_depth(Factory& factory, const Subject& pass, const DepthAttachment& attachment) {
    VERSO_TRY_ASSIGN(const Target target,
                     attach(factory, pass, attachment.texture, attachment.level, attachment.layer));
    const FormatInfo& format = info_of(target.format);
    if (!format.is_depth())
        return refuse(ErrorCode::invalid_argument, resource_of(target.texture),
                      "{} cannot be a depth attachment; use a depth format", format.name);
    VERSO_TRY(check_samples(pass, target));
    if (attachment.clear && !(*attachment.clear >= 0 && *attachment.clear <= 1))
        return refuse(ErrorCode::invalid_argument, pass, "depth cannot be cleared to {}; use 0 to 1",
                      *attachment.clear);
    begin_.depth = {target, attachment.clear, format.stencil ? attachment.clear_stencil : std::nullopt,
                    keeps(target, attachment.store), attachment.read_only};
    if (const auto& depth = begin_.depth; depth.read_only && (depth.clear || depth.clear_stencil || !depth.keep))
        return refuse(ErrorCode::invalid_argument, resource_of(target.texture),
                      "it is attached read-only, so it cannot be cleared, discarded or transient; draw it in an "
                      "earlier pass");
    formats_.depth = target.format;
    return {};
}

command::BeginPass Attachments::open(Encoder& encoder) {
    command::BeginPass begin = begin_;
    for (command::BeginPass::ColorTarget& color : begin.color) {
        if (!color.clear && !Tracker::is_filled(area_of(color.target))) color.clear = Color{};
        color.keep |= is_volume(color.target); // Its slice is zeroed afterward instead.
        encoder.use(area_of(color.target), Access::attachment, true);
        if (color.resolve.texture) encoder.use(area_of(color.resolve), Access::attachment, true);
    }
    if (command::BeginPass::DepthTarget& depth = begin.depth; depth.read_only) {
        depth.sampled = Tracker::is_wanted(area_of(depth.target));
        encoder.use(area_of(depth.target), Access::sampled);
    } else if (depth.target.texture) {
        if (!Tracker::is_filled(area_of(depth.target))) {
            depth.clear = depth.clear.value_or(0);
            if (info_of(depth.target.format).stencil) depth.clear_stencil = depth.clear_stencil.value_or(0);
        }
        encoder.use(area_of(depth.target), Access::attachment, true);
    }
    for (const Detour& detour : detours_) encoder.use(area_of(detour.wanted), Access::attachment, true);
    return begin;
}

void Attachments::close(Encoder& encoder) {
    for (const Detour& detour : detours_) encoder.copy(area_of(detour.scratch), area_of(detour.wanted));
    for (const command::BeginPass::ColorTarget& color : begin_.color)
        if (!color.keep) encoder.discard(area_of(color.target));
    if (!begin_.depth.keep) encoder.discard(area_of(begin_.depth.target));
}

} // namespace verso::core
