#pragma once

#include <verso/base/api.h>
#include <verso/pixels/format.h>

#include <array>
#include <initializer_list>
#include <string>

namespace verso {

enum class Backend : uint8_t { automatic, soft, vulkan, gles, webgpu, cuda, fake };
enum class AdapterType : uint8_t { discrete_gpu, integrated_gpu, virtual_gpu, cpu };

/// What a back end may lack. It works, or it is refused under this name.
enum class Feature : uint8_t {
    cube_textures,
    texture_views,    ///< Sampling one layer as 2D; sampling or drawing through the sRGB twin.
    compute,          ///< With storage buffers and images.
    vertex_storage,   ///< Reading those in a vertex shader.
    fragment_storage, ///< Reading and writing them in a fragment shader.
    indirect_draws,   ///< And dispatches.
    occlusion_queries,
    timestamp_queries,
    float_targets,
    rg11b10f_targets,
    float32_filtering,
    float32_blending,
    per_target_blending, ///< Blends or write masks that differ between a pipeline's targets.
    stencil_reads,
    bc_textures,
    etc2_textures,
    astc_textures,
    cube_arrays,
    multisample_fetch,   ///< `texelFetch` of a multisampled texture, and multisampled integers of 8 and 16 bits.
    multisampled_32_bit, ///< Multisampled color whose channels have 32 bits.
    primitive_id,        ///< gl_PrimitiveID, in a fragment shader.
    clip_distances,      ///< gl_ClipDistance, in a vertex shader.
    depth_clamp,
    extended_storage_formats, ///< Storage images of r8, rg8, r16f, rg16f, rg32f, rgb10a2, rg11b10f, r8ui, r16ui,
                              ///< rg32ui.
};
constexpr size_t feature_count = size_t(Feature::extended_storage_formats) + 1;

class Features {
public:
    constexpr Features() = default;
    constexpr Features(std::initializer_list<Feature> features) {
        for (Feature feature : features) set(feature);
    }
    static constexpr Features all() {
        Features features;
        features.bits_ = (1u << feature_count) - 1;
        return features;
    }

    constexpr bool has(Feature feature) const { return (bits_ >> unsigned(feature) & 1) != 0; }
    constexpr void set(Feature feature, bool present = true) {
        bits_ = (bits_ & ~(1u << unsigned(feature))) | unsigned(present) << unsigned(feature);
    }
    bool operator==(const Features&) const = default;

private:
    uint32_t bits_ = 0;
};

/// The defaults are what the weakest API guarantees.
struct Limits {
    uint32_t texture_side = 2048, cube_side = 2048, volume_side = 256, array_layers = 256;
    uint64_t buffer_bytes = 256 << 20;
    uint32_t uniform_binding_bytes = 16 << 10;
    uint64_t storage_binding_bytes = 128 << 20;
    uint32_t textures_per_stage = 16, uniform_buffers_per_stage = 11;
    uint32_t storage_buffers_per_stage = 4, storage_images_per_stage = 4;
    uint32_t anisotropy = 1;
    uint32_t workgroup_invocations = 128;
    std::array<uint32_t, 3> workgroup_size{128, 128, 64};
    uint32_t workgroups = 65535; ///< Along each axis of a dispatch.
    uint32_t shared_memory_bytes = 16 << 10;
    uint32_t color_targets = 4;
    uint32_t color_target_bytes = 32; ///< Of one sample of all of a pass's targets. RGBA8 counts as 8, as in WebGPU.
};

struct AdapterInfo {
    Backend backend = Backend::automatic;
    AdapterType type = AdapterType::cpu;
    std::string name{}, driver{};
    std::string uuid{};        ///< Lower-case 8-4-4-4-12 hex, where the API tells it.
    std::string pci_address{}; ///< As in "0000:65:00.0", where the API tells it.
    Features features{};
    Limits limits{};
    bool precise_depth = true; ///< Float depth keeps its precision near 0, as reversed depth needs.
};

VERSO_API std::string_view name_of(Backend backend);
VERSO_API std::string_view name_of(AdapterType type);
VERSO_API std::string_view name_of(Feature feature);

} // namespace verso
