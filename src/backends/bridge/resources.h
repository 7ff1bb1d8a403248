// The bridge is what the two back ends of our own rasterizer, `soft` and `cuda`, have in common: it turns core's
// records and commands into the plain state of `src/raster`. It works out addresses but never follows them, so they may
// be a GPU's. This file has the rasterizer's side of each resource.
#pragma once

#include "base/fail.h"
#include "core/seam/driver.h"
#include "raster/pipeline_state.h"
#include "raster/sampling/image.h"

namespace verso::bridge {

static_assert(max_color_targets <= raster::max_color_attachments && max_vertex_buffers <= raster::max_vertex_streams);
static_assert(max_groups <= raster::max_sets && max_slots <= raster::max_set_slots);
static_assert(bundle::clip_distance_count == raster::max_clip_distances);

/// Goes up whenever the same calls would give other bytes. The changelog says when.
constexpr int output_version = 2;

Limits limits();

/// The rasterizer throws when memory runs out, and when it cannot compile a shader.
template <class Work>
auto catching_exhaustion(const Work& work) -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return fail(ErrorCode::out_of_memory, "The host is out of memory.");
    } catch (const Exception& refusal) {
        return Error{refusal.code(), refusal.what()};
    }
}

template <class T, class... Arguments>
core::NativeResult make(Arguments&&... arguments) {
    return catching_exhaustion(
        [&]() -> core::NativeResult { return std::make_unique<T>(std::forward<Arguments>(arguments)...); });
}

/// A buffer, staging, or a query set's answers.
struct LinearMemory : core::Native {
    explicit LinearMemory(std::shared_ptr<std::byte> block) : owned(std::move(block)), bytes(owned.get()) {}
    explicit LinearMemory(std::byte* imported) : bytes(imported) {}

    std::shared_ptr<std::byte> owned;
    std::byte* bytes;
};

inline std::byte* bytes_at(const core::Record* record, uint64_t offset) {
    return record->as<LinearMemory>().bytes + offset;
}
inline uint64_t* answers_of(const core::QuerySetRecord* set) { return reinterpret_cast<uint64_t*>(bytes_at(set, 0)); }

struct TextureMemory : core::Native {
    TextureMemory(const TextureInfo& info, const raster::TexelStore::Allocate& allocate);

    raster::TexelStore texels; ///< Color or depth.
    std::optional<raster::TexelStore> stencil;
};

inline raster::TexelStore& store_of(const core::TextureRecord* texture, Aspect aspect = Aspect::color) {
    auto& memory = texture->as<TextureMemory>();
    return aspect == Aspect::stencil ? *memory.stencil : memory.texels;
}

/// A group, as shaders index it.
struct BindingTable : core::Native {
    explicit BindingTable(const core::BindingSetRecord& record);

    /// Call before work that uses the table.
    void prepare_storage_images() const;

    std::array<raster::Descriptor, max_slots> descriptors;

private:
    std::vector<raster::BoundImage> images_;
    std::vector<raster::SamplerState> samplers_;
    std::vector<raster::TexelStore*> written_;
};

raster::PipelineSource source_of(const PipelineDesc& desc);

struct RenderPipeline : core::Native {
    /// `Pipeline` is an engine's own kind of state.
    template <class Pipeline, class Compiler>
    RenderPipeline(std::in_place_type_t<Pipeline>, const PipelineDesc& desc, Compiler& compiler)
        : state(std::make_shared<Pipeline>(source_of(desc), compiler)) {}

    std::shared_ptr<const raster::PipelineState> state;
};

} // namespace verso::bridge
