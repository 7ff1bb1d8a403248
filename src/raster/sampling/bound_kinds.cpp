#include "raster/sampling/bound_kinds.h"

#include "raster/sampling/image.h"
#include "raster/sampling/lookup.h"

#include <algorithm>

namespace verso::raster {
namespace {

constexpr uint64_t cached_bytes = 256 << 10;

struct Bound {
    const BoundImage& image;
    const SamplerState* sampler;

    bool addresses_like(const Bound& other) const {
        return image.shape == other.image.shape &&
               (sampler == nullptr || other.sampler == nullptr ? sampler == other.sampler : *sampler == *other.sampler);
    }
};

Bound bound_at(const jit::ImageUse& use, const DescriptorSets& sets) {
    return {*sets[use.image.set][use.image.slot].image,
            use.sampler ? sets[use.sampler->set][use.sampler->slot].sampler : nullptr};
}

LookupKind kind_of(const Bound& bound) {
    const auto [packing, bytes, channels, blue_first] = bound.image.layout;
    const ImageSize& size = bound.image.shape.size;
    LookupKind kind{packing, bytes, channels, blue_first, size.type, size.levels > 1};
    kind.is_large = uint64_t(size.width) * size.height * bytes > cached_bytes;
    if (bound.sampler == nullptr) return kind;

    const SamplerState& sampler = *bound.sampler;
    if (size.type != TextureType::cube)
        kind.wraps = {sampler.wrap_u, sampler.wrap_v, size.type == TextureType::volume ? sampler.wrap_w : Wrap::clamp};
    if (bound.image.layout.is_integer()) return kind;

    kind.unorm_depth = bound.image.unorm_depth && sampler.compare != Compare::always;
    kind.magnify = sampler.magnify;
    kind.minify = sampler.minify;
    kind.mip = kind.has_levels ? sampler.mip : Filter::nearest;
    kind.compare = sampler.compare;
    kind.is_anisotropic = sampler.anisotropy > 1 && (size.type == TextureType::flat || size.type == TextureType::array);
    return kind;
}

} // namespace

BoundKinds::BoundKinds(std::span<const jit::ImageUse> uses, const DescriptorSets& sets) : uses_(uses) {
    for (size_t index = 0; index < uses.size(); ++index) {
        const Bound bound = bound_at(uses[index], sets);
        size_t twin = 0;
        while (twin < index && !bound.addresses_like(bound_at(uses[twin], sets))) ++twin;
        kinds_[index] = kind_of(bound);
        kinds_[index].twin = uint8_t(twin);
        kinds_[index].has_twins = kinds_[twin].has_twins = twin != index;
    }
}

jit::ImageWriter BoundKinds::writer() const {
    return [this](jit::Builder& builder, const jit::ImageInstruction& instruction) -> std::optional<jit::Texel> {
        const auto use = std::ranges::find(uses_, instruction.use);
        if (use == uses_.end()) return std::nullopt;
        const LookupKind& kind = kinds_[size_t(use - uses_.begin())];
        return write_lookup(builder, instruction, kind, uses_[kind.twin]);
    };
}

} // namespace verso::raster
