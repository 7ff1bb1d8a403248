// The language that core speaks to back ends. Every command is valid, with its defaults filled in. Rectangles are
// measured from the top left.
#pragma once

#include "core/seam/records.h"

namespace verso::core {

/// A rectangle of one level and one layer, face or slice. The aspect is never `automatic`.
struct TextureArea {
    const TextureRecord* texture = nullptr;
    Region region;
    uint32_t level = 0, layer = 0;
    Aspect aspect = Aspect::color;
};

constexpr uint32_t upload_alignment = 16;

/// Bytes on their way to the device. A synchronous back end gets the caller's own, and no staging.
struct UploadSource {
    const StagingRecord* staging = nullptr;
    uint64_t offset = 0; ///< A multiple of `upload_alignment`.
    const std::byte* bytes = nullptr;
};

struct DownloadTarget {
    const StagingRecord* staging = nullptr;
    uint64_t offset = 0; ///< A multiple of 4, and of the texel's size.
};

/// How a resource is used between two barriers, as a set of bits. `none` is contents that nobody wants.
struct Access {
    static constexpr uint16_t none = 0, copy_source = 1 << 0, copy_target = 1 << 1, attachment = 1 << 2,
                              sampled = 1 << 3, storage_read = 1 << 4, storage_write = 1 << 5, vertex = 1 << 6,
                              index = 1 << 7, uniform = 1 << 8, indirect = 1 << 9;
    /// However a host uses its own texture. A foreign texture starts and ends each submission so.
    static constexpr uint16_t host = 1 << 10;
    static constexpr uint16_t writes = host | copy_target | attachment | storage_write;
};

namespace command {

// Outside passes. Barriers come in runs, just before the command that needs them. A texture's `after` is one access,
// or the two storage ones; a volume's barriers cover all its slices, as layer 0.

struct BufferBarrier {
    const BufferRecord* buffer;
    uint16_t before, after;
};
struct TextureBarrier {
    const TextureRecord* texture;
    uint32_t first_level, levels, first_layer, layers;
    uint16_t before, after;
};

/// Both write as `copy_target`. Attachments, which depth and multisampled textures are, are zeroed by a pass instead.
struct ZeroBuffer {
    const BufferRecord* buffer;
    uint64_t offset, size;
};
struct ZeroTexture {
    const TextureRecord* texture; ///< Of an uncompressed color format; compressed ones get an upload of zeros.
    uint32_t level, layer;        ///< All of a volume's slices.
};

struct UploadBuffer {
    UploadSource from;
    const BufferRecord* buffer;
    uint64_t offset, size;
};
struct UploadTexture {
    UploadSource from;
    uint32_t row_stride; ///< Between rows of texels or blocks; a multiple of Traits::upload_row_alignment.
    TextureArea to;
};

struct CopyBuffer {
    const BufferRecord *from, *to;
    uint64_t from_offset, to_offset, size;
};
/// Depth is a whole level, and takes its stencil along.
struct CopyTexture {
    TextureArea from, to;
};
struct CopyBufferToTexture {
    const BufferRecord* buffer;
    uint64_t offset;
    uint32_t row_stride;
    TextureArea to;
};
/// Never for a format in Traits::needs_packing.
struct CopyTextureToBuffer {
    TextureArea from;
    const BufferRecord* buffer;
    uint64_t offset;
    uint32_t row_stride;
};

struct DownloadBuffer {
    const BufferRecord* buffer;
    uint64_t offset, size;
    DownloadTarget to;
    bool detached; ///< Nothing touches the source until the submission is done, so another queue may do the copy.
};

enum class Conversion : uint8_t {
    none,  ///< The stored texels; depth as float32, stencil as a byte.
    rgba8, ///< As `read_pixels` defines it.
};
/// Each row starts at the next multiple of Traits::download_row_alignment, counted from the first. Unless
/// Traits::converts_downloads, this is only a plain copy: of a format that needs no packing, or of a whole level's
/// stencil.
struct DownloadTexture {
    TextureArea from;
    Conversion conversion;
    DownloadTarget to;
};
/// A uint64_t each, as the device counts: core turns samples into 0 or 1, and ticks into nanoseconds. Every query in
/// the range has been written.
struct DownloadQueries {
    const QuerySetRecord* set;
    uint32_t first, count;
    DownloadTarget to;
};

/// Comes before the pass or timestamp that writes these queries.
struct ResetQueries {
    const QuerySetRecord* set;
    uint32_t first, count;
};
struct WriteTimestamp {
    const QuerySetRecord* set;
    uint32_t index;
};

/// All the constants of the next pass or dispatch. Each draw's are at a multiple of Traits::constants_alignment, and
/// the `readable_constants` of its pipeline's can be read from there.
struct LoadConstants {
    Bytes block;
};

// Passes and dispatches. Neither inherits state: core sets all that a draw or dispatch needs, where it has changed.
// SetPipeline comes first, and after each one core sets the binding sets and constants again.

struct BeginPass {
    struct Target {
        const TextureRecord* texture = nullptr;
        Format format = Format::none; ///< The texture's own, or its twin.
        uint32_t level = 0, layer = 0;
    };
    struct ColorTarget {
        Target target, resolve;
        std::optional<Color> clear; ///< Always set for a transient or discarded attachment.
        bool keep = true;
    };
    struct DepthTarget {
        Target target;
        std::optional<float> clear;
        std::optional<uint8_t> clear_stencil;
        bool keep = true;
        bool read_only = false; ///< It is then in Access::sampled, is loaded and kept, and no pipeline writes it.
        bool sampled = false;   ///< By the pass's own draws.
    };

    ShortList<ColorTarget, max_color_targets> color;
    DepthTarget depth;
    Size size;
    uint32_t samples = 1;
    const QuerySetRecord* occlusion = nullptr;
    const char* label = ""; ///< Never null.
};
struct EndPass {};

struct SetPipeline {
    const PipelineRecord* pipeline;
};
/// Not sent for a layout with no entries.
struct SetBindings {
    uint32_t set;
    const BindingSetRecord* bindings;
};
struct SetConstants {
    uint32_t offset; ///< In the last LoadConstants.
};
struct SetVertexBuffer {
    uint32_t index;
    const BufferRecord* buffer;
    uint64_t offset;
};
struct SetIndexBuffer {
    const BufferRecord* buffer;
    uint64_t offset;
    IndexFormat format;
};
struct SetViewport {
    Viewport viewport;
};
struct SetScissor {
    Region region;
};
struct SetBlendConstant {
    std::array<float, 4> color;
};
struct SetStencilReference {
    uint8_t value;
};
struct BeginQuery {
    uint32_t index;
};
struct EndQuery {
    uint32_t index;
};

/// Core has checked every range but the vertices that indices point at: those must not fault.
struct Draw {
    uint32_t count, first, instances, first_instance;
    int32_t base_vertex;
    bool indexed;
};
struct DrawIndirect {
    const BufferRecord* buffer;
    uint64_t offset;
    bool indexed;
};
struct Dispatch {
    uint32_t x, y, z;
};
struct DispatchIndirect {
    const BufferRecord* buffer;
    uint64_t offset;
};

} // namespace command
} // namespace verso::core
