#pragma once

#include <verso/core/buffer.h>
#include <verso/core/sampler.h>
#include <verso/core/texture.h>

#include <array>

namespace verso {

constexpr uint32_t max_groups = 3;
constexpr uint32_t max_slots = 32;

/// What a shader finds at `layout(binding = slot)`: a buffer, a texture, a sampler, or a texture with its sampler.
struct Binding {
    uint32_t slot = 0;
    BufferHandle buffer{};
    uint64_t offset = 0; ///< A multiple of 256.
    uint64_t size = 0;   ///< 0 is the rest of the buffer.
    TextureHandle texture{};
    SamplerHandle sampler{};
    uint32_t first_level = 0;
    uint32_t levels = 0;             ///< 0 is the rest of the chain. A storage image is its first level alone.
    std::optional<uint32_t> layer{}; ///< Binds one layer or face as a 2D texture. Needs Feature::texture_views.
};

/// One descriptor set. A group is immutable, keeps its resources alive, and fits any pipeline whose bindings it covers.
struct GroupDesc {
    std::vector<Binding> bindings{};
    std::string_view label{};
};

using GroupHandle = Handle<struct GroupKind>;
using Group = Owned<GroupHandle>;
/// Indexed by `layout(set = ...)`.
using Groups = std::array<GroupHandle, max_groups>;

} // namespace verso
