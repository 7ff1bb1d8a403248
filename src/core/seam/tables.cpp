// Names and facts of the API's enumerations.
#include <verso/core/adapter.h>

#include <array>

namespace verso {

std::string_view name_of(Backend backend) {
    constexpr std::array names{"auto", "soft", "vulkan", "gles", "webgpu", "cuda", "fake"};
    return names.at(size_t(backend));
}

std::string_view name_of(AdapterType type) {
    constexpr std::array names{"discrete_gpu", "integrated_gpu", "virtual_gpu", "cpu"};
    return names.at(size_t(type));
}

std::string_view name_of(Feature feature) {
    constexpr std::array names{
        "cube_textures",       "texture_views",    "compute",           "vertex_storage",
        "fragment_storage",    "indirect_draws",   "occlusion_queries", "timestamp_queries",
        "float_targets",       "rg11b10f_targets", "float32_filtering", "float32_blending",
        "per_target_blending", "stencil_reads",    "bc_textures",       "etc2_textures",
        "astc_textures",       "cube_arrays",      "multisample_fetch", "multisampled_32_bit",
        "primitive_id",        "clip_distances",   "depth_clamp",       "extended_storage_formats"};
    static_assert(names.size() == feature_count);
    return names.at(size_t(feature));
}

} // namespace verso
