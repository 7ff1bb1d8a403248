// What a back end sees of a resource. Core has validated all of it, and keeps it alive until its last use is done.
#pragma once

#include "bundle/shader_code.h"
#include "state/vertex_format.h"

#include <verso/core/pass.h>
#include <verso/core/surface.h>

#include <memory>
#include <string>

namespace verso::core {

/// A back end's own side of a resource. Core destroys it after its last work, and before the back end itself.
struct Native {
    Native() = default;
    Native(const Native&) = delete;
    Native& operator=(const Native&) = delete;
    virtual ~Native() = default;
};

struct Record {
    std::string label;
    bool internal = false;  ///< Core's own, not the caller's.
    bool abandoned = false; ///< Its native side is going with the device, while the caller still holds it.
    std::unique_ptr<Native> native;

    template <class T>
    T& as() const {
        return static_cast<T&>(*native);
    }
};

struct BufferRecord : Record {
    uint64_t size = 0; ///< A multiple of 4.
    Usage usage = Usage::none;
    bool detached_reads = false; ///< Core's own scratch, the source of detached downloads.
};

/// What a host may have made its texture without.
struct TextureAbilities {
    bool takes_copies = true, has_twin = true;
};

struct TextureRecord : Record {
    TextureInfo info;
    bool foreign = false; ///< A host's own, which core samples only if its usage says so.
    TextureAbilities abilities;
};

struct SamplerRecord : Record {
    SamplerDesc desc;
};

struct QuerySetRecord : Record {
    QueryType type = QueryType::occlusion;
    uint32_t count = 0;
};

/// The bindings of one set, merged over a pipeline's stages. Equal layouts are one object.
struct LayoutRecord : Record {
    struct Entry {
        bundle::BindingUse use;
        bool vertex = false, fragment = false, compute = false;
        bool operator==(const Entry&) const = default;
    };
    std::vector<Entry> entries; ///< By slot.
};

/// Some levels and layers of a texture, seen as `type` and `format`.
struct TextureView {
    const TextureRecord* texture = nullptr;
    Format format = Format::none;
    TextureType type = TextureType::flat;
    uint32_t first_level = 0, levels = 1, first_layer = 0, layers = 1;
};

/// A group fitted to one layout.
struct BindingSetRecord : Record {
    struct Entry {
        const BufferRecord* buffer = nullptr;
        uint64_t offset = 0, size = 0;
        TextureView view;
        const SamplerRecord* sampler = nullptr;
    };
    const LayoutRecord* layout = nullptr;
    std::vector<Entry> entries; ///< One for each of the layout's.
};

/// A render pipeline, or a compute pipeline if `compute` is set.
struct PipelineRecord : Record {
    /// Strides are filled in, attributes that the shader ignores are gone, and so are depth and stencil settings that
    /// have no attachment. A compute pipeline has only `specialization`.
    PipelineDesc desc;
    Shader compute;
    std::array<const LayoutRecord*, max_groups> layouts{}; ///< Never null; an unused set has no entries.
    uint32_t constants_bytes = 0;
    bool scissors_in_shader = false; ///< The driver's own scissor would be half a pixel off.
};

enum class Direction : uint8_t { upload, download };

/// Host memory that the device can reach. One submission uses it at a time, and none while a caller borrows it.
struct StagingRecord : Record {
    uint64_t size = 0;
    Direction direction = Direction::upload;
    /// The caller's `size` bytes to import, both ends at multiples of Traits::import_alignment. Many submissions may
    /// download to them at once, and they are never mapped: the bytes must be there when a serial is reported done.
    std::byte* imported = nullptr;
};

struct SurfaceRecord : Record {
    NativeWindow window;
    bool vsync = true;
};

/// Limits::color_target_bytes, for an API that takes the widest format in every target.
constexpr uint32_t unlimited_target_bytes = 16 * max_color_targets;

inline bool is_32_bit_color(const FormatInfo& format) {
    return !format.is_depth() && !format.is_compressed() && format.block_bytes == 4 * format.channels;
}

inline bool is_float32(const FormatInfo& format) {
    return format.encoding == Encoding::floating && is_32_bit_color(format);
}

} // namespace verso::core
