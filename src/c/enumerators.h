// Which C++ enumerator each of C's stands for. C's numbers are pinned and C++'s are not, so neither follows from the
// other. tests/c/test_header.py holds these tables to both headers.
#pragma once

#include <verso/c/verso.h>
#include <verso/kit/capture.h>
#include <verso/verso.h>

namespace verso::c {

template <class Enum>
struct Pair {
    uint32_t number;
    Enum value;
};

template <class Enum>
inline constexpr auto pairs = nullptr;

template <>
inline constexpr auto pairs<ErrorCode> = std::to_array<Pair<ErrorCode>>({
    {VERSO_ERROR_INVALID_ARGUMENT, ErrorCode::invalid_argument},
    {VERSO_ERROR_STALE_HANDLE, ErrorCode::stale_handle},
    {VERSO_ERROR_FOREIGN_HANDLE, ErrorCode::foreign_handle},
    {VERSO_ERROR_MISSING_FEATURE, ErrorCode::missing_feature},
    {VERSO_ERROR_MISSING_USAGE, ErrorCode::missing_usage},
    {VERSO_ERROR_LIMIT_EXCEEDED, ErrorCode::limit_exceeded},
    {VERSO_ERROR_TRANSIENT_TEXTURE, ErrorCode::transient_texture},
    {VERSO_ERROR_MULTISAMPLED_TEXTURE, ErrorCode::multisampled_texture},
    {VERSO_ERROR_NOT_2D_TEXTURE, ErrorCode::not_2d_texture},
    {VERSO_ERROR_EMPTY_REGION, ErrorCode::empty_region},
    {VERSO_ERROR_REGION_OUT_OF_BOUNDS, ErrorCode::region_out_of_bounds},
    {VERSO_ERROR_UNREADABLE_FORMAT, ErrorCode::unreadable_format},
    {VERSO_ERROR_SRGB_FORMAT, ErrorCode::srgb_format},
    {VERSO_ERROR_NOTHING_TO_READ, ErrorCode::nothing_to_read},
    {VERSO_ERROR_BAD_RANGE, ErrorCode::bad_range},
    {VERSO_ERROR_UNREADABLE_BUFFER, ErrorCode::unreadable_buffer},
    {VERSO_ERROR_OUTPUT_TOO_SHORT, ErrorCode::output_too_short},
    {VERSO_ERROR_REQUEST_OUTSTANDING, ErrorCode::request_outstanding},
    {VERSO_ERROR_NO_REQUEST, ErrorCode::no_request},
    {VERSO_ERROR_NOT_READY, ErrorCode::not_ready},
    {VERSO_ERROR_WRONG_FACE_COUNT, ErrorCode::wrong_face_count},
    {VERSO_ERROR_WRONG_BYTE_LENGTH, ErrorCode::wrong_byte_length},
    {VERSO_ERROR_TOO_MANY_LEVELS, ErrorCode::too_many_levels},
    {VERSO_ERROR_MISSING_BINDING, ErrorCode::missing_binding},
    {VERSO_ERROR_LAYOUT_MISMATCH, ErrorCode::layout_mismatch},
    {VERSO_ERROR_FEEDBACK_LOOP, ErrorCode::feedback_loop},
    {VERSO_ERROR_BAD_SHADER, ErrorCode::bad_shader},
    {VERSO_ERROR_BAD_FILE, ErrorCode::bad_file},
    {VERSO_ERROR_UNKNOWN_ADAPTER, ErrorCode::unknown_adapter},
    {VERSO_ERROR_BUSY, ErrorCode::busy},
    {VERSO_ERROR_DEVICE_LOST, ErrorCode::device_lost},
    {VERSO_ERROR_OUT_OF_MEMORY, ErrorCode::out_of_memory},
    {VERSO_ERROR_CANCELED, ErrorCode::canceled},
    {VERSO_ERROR_UNAVAILABLE, ErrorCode::unavailable},
    {VERSO_ERROR_IO_ERROR, ErrorCode::io_error},
});

template <>
inline constexpr auto pairs<ErrorKind> = std::to_array<Pair<ErrorKind>>({
    {VERSO_ERROR_KIND_REFUSAL, ErrorKind::refusal},
    {VERSO_ERROR_KIND_BUSY, ErrorKind::busy},
    {VERSO_ERROR_KIND_FAILURE, ErrorKind::failure},
});

template <>
inline constexpr auto pairs<Format> = std::to_array<Pair<Format>>({
    {VERSO_FORMAT_NONE, Format::none},
    {VERSO_FORMAT_R8, Format::r8},
    {VERSO_FORMAT_RG8, Format::rg8},
    {VERSO_FORMAT_RGBA8, Format::rgba8},
    {VERSO_FORMAT_RGBA8_SRGB, Format::rgba8_srgb},
    {VERSO_FORMAT_BGRA8, Format::bgra8},
    {VERSO_FORMAT_BGRA8_SRGB, Format::bgra8_srgb},
    {VERSO_FORMAT_RGB10A2, Format::rgb10a2},
    {VERSO_FORMAT_R16F, Format::r16f},
    {VERSO_FORMAT_RG16F, Format::rg16f},
    {VERSO_FORMAT_RGBA16F, Format::rgba16f},
    {VERSO_FORMAT_R32F, Format::r32f},
    {VERSO_FORMAT_RG32F, Format::rg32f},
    {VERSO_FORMAT_RGBA32F, Format::rgba32f},
    {VERSO_FORMAT_RG11B10F, Format::rg11b10f},
    {VERSO_FORMAT_R8UI, Format::r8ui},
    {VERSO_FORMAT_RGBA8UI, Format::rgba8ui},
    {VERSO_FORMAT_R16UI, Format::r16ui},
    {VERSO_FORMAT_RGBA16UI, Format::rgba16ui},
    {VERSO_FORMAT_R32UI, Format::r32ui},
    {VERSO_FORMAT_RG32UI, Format::rg32ui},
    {VERSO_FORMAT_RGBA32UI, Format::rgba32ui},
    {VERSO_FORMAT_R32I, Format::r32i},
    {VERSO_FORMAT_RGBA32I, Format::rgba32i},
    {VERSO_FORMAT_DEPTH16, Format::depth16},
    {VERSO_FORMAT_DEPTH32F, Format::depth32f},
    {VERSO_FORMAT_DEPTH24_STENCIL8, Format::depth24_stencil8},
    {VERSO_FORMAT_BC1, Format::bc1},
    {VERSO_FORMAT_BC1_SRGB, Format::bc1_srgb},
    {VERSO_FORMAT_BC2, Format::bc2},
    {VERSO_FORMAT_BC2_SRGB, Format::bc2_srgb},
    {VERSO_FORMAT_BC3, Format::bc3},
    {VERSO_FORMAT_BC3_SRGB, Format::bc3_srgb},
    {VERSO_FORMAT_BC4, Format::bc4},
    {VERSO_FORMAT_BC5, Format::bc5},
    {VERSO_FORMAT_BC6H, Format::bc6h},
    {VERSO_FORMAT_BC7, Format::bc7},
    {VERSO_FORMAT_BC7_SRGB, Format::bc7_srgb},
    {VERSO_FORMAT_ETC2_RGB8, Format::etc2_rgb8},
    {VERSO_FORMAT_ETC2_RGB8_SRGB, Format::etc2_rgb8_srgb},
    {VERSO_FORMAT_ETC2_RGB8A1, Format::etc2_rgb8a1},
    {VERSO_FORMAT_ETC2_RGB8A1_SRGB, Format::etc2_rgb8a1_srgb},
    {VERSO_FORMAT_ETC2_RGBA8, Format::etc2_rgba8},
    {VERSO_FORMAT_ETC2_RGBA8_SRGB, Format::etc2_rgba8_srgb},
    {VERSO_FORMAT_EAC_R11, Format::eac_r11},
    {VERSO_FORMAT_EAC_RG11, Format::eac_rg11},
    {VERSO_FORMAT_ASTC_4X4, Format::astc_4x4},
    {VERSO_FORMAT_ASTC_4X4_SRGB, Format::astc_4x4_srgb},
    {VERSO_FORMAT_ASTC_5X4, Format::astc_5x4},
    {VERSO_FORMAT_ASTC_5X4_SRGB, Format::astc_5x4_srgb},
    {VERSO_FORMAT_ASTC_5X5, Format::astc_5x5},
    {VERSO_FORMAT_ASTC_5X5_SRGB, Format::astc_5x5_srgb},
    {VERSO_FORMAT_ASTC_6X5, Format::astc_6x5},
    {VERSO_FORMAT_ASTC_6X5_SRGB, Format::astc_6x5_srgb},
    {VERSO_FORMAT_ASTC_6X6, Format::astc_6x6},
    {VERSO_FORMAT_ASTC_6X6_SRGB, Format::astc_6x6_srgb},
    {VERSO_FORMAT_ASTC_8X5, Format::astc_8x5},
    {VERSO_FORMAT_ASTC_8X5_SRGB, Format::astc_8x5_srgb},
    {VERSO_FORMAT_ASTC_8X6, Format::astc_8x6},
    {VERSO_FORMAT_ASTC_8X6_SRGB, Format::astc_8x6_srgb},
    {VERSO_FORMAT_ASTC_8X8, Format::astc_8x8},
    {VERSO_FORMAT_ASTC_8X8_SRGB, Format::astc_8x8_srgb},
    {VERSO_FORMAT_ASTC_10X5, Format::astc_10x5},
    {VERSO_FORMAT_ASTC_10X5_SRGB, Format::astc_10x5_srgb},
    {VERSO_FORMAT_ASTC_10X6, Format::astc_10x6},
    {VERSO_FORMAT_ASTC_10X6_SRGB, Format::astc_10x6_srgb},
    {VERSO_FORMAT_ASTC_10X8, Format::astc_10x8},
    {VERSO_FORMAT_ASTC_10X8_SRGB, Format::astc_10x8_srgb},
    {VERSO_FORMAT_ASTC_10X10, Format::astc_10x10},
    {VERSO_FORMAT_ASTC_10X10_SRGB, Format::astc_10x10_srgb},
    {VERSO_FORMAT_ASTC_12X10, Format::astc_12x10},
    {VERSO_FORMAT_ASTC_12X10_SRGB, Format::astc_12x10_srgb},
    {VERSO_FORMAT_ASTC_12X12, Format::astc_12x12},
    {VERSO_FORMAT_ASTC_12X12_SRGB, Format::astc_12x12_srgb},
});

template <>
inline constexpr auto pairs<Encoding> = std::to_array<Pair<Encoding>>({
    {VERSO_ENCODING_UNORM, Encoding::unorm},
    {VERSO_ENCODING_SRGB, Encoding::srgb},
    {VERSO_ENCODING_FLOATING, Encoding::floating},
    {VERSO_ENCODING_UNSIGNED_INTEGER, Encoding::unsigned_integer},
    {VERSO_ENCODING_SIGNED_INTEGER, Encoding::signed_integer},
    {VERSO_ENCODING_DEPTH, Encoding::depth},
});

template <>
inline constexpr auto pairs<Compression> = std::to_array<Pair<Compression>>({
    {VERSO_COMPRESSION_NONE, Compression::none},
    {VERSO_COMPRESSION_BC, Compression::bc},
    {VERSO_COMPRESSION_ETC2, Compression::etc2},
    {VERSO_COMPRESSION_ASTC, Compression::astc},
});

template <>
inline constexpr auto pairs<Backend> = std::to_array<Pair<Backend>>({
    {VERSO_BACKEND_AUTOMATIC, Backend::automatic},
    {VERSO_BACKEND_SOFT, Backend::soft},
    {VERSO_BACKEND_VULKAN, Backend::vulkan},
    {VERSO_BACKEND_GLES, Backend::gles},
    {VERSO_BACKEND_WEBGPU, Backend::webgpu},
    {VERSO_BACKEND_CUDA, Backend::cuda},
    {VERSO_BACKEND_FAKE, Backend::fake},
});

template <>
inline constexpr auto pairs<AdapterType> = std::to_array<Pair<AdapterType>>({
    {VERSO_ADAPTER_TYPE_DISCRETE_GPU, AdapterType::discrete_gpu},
    {VERSO_ADAPTER_TYPE_INTEGRATED_GPU, AdapterType::integrated_gpu},
    {VERSO_ADAPTER_TYPE_VIRTUAL_GPU, AdapterType::virtual_gpu},
    {VERSO_ADAPTER_TYPE_CPU, AdapterType::cpu},
});

template <>
inline constexpr auto pairs<Feature> = std::to_array<Pair<Feature>>({
    {VERSO_FEATURE_CUBE_TEXTURES, Feature::cube_textures},
    {VERSO_FEATURE_TEXTURE_VIEWS, Feature::texture_views},
    {VERSO_FEATURE_COMPUTE, Feature::compute},
    {VERSO_FEATURE_VERTEX_STORAGE, Feature::vertex_storage},
    {VERSO_FEATURE_FRAGMENT_STORAGE, Feature::fragment_storage},
    {VERSO_FEATURE_INDIRECT_DRAWS, Feature::indirect_draws},
    {VERSO_FEATURE_OCCLUSION_QUERIES, Feature::occlusion_queries},
    {VERSO_FEATURE_TIMESTAMP_QUERIES, Feature::timestamp_queries},
    {VERSO_FEATURE_FLOAT_TARGETS, Feature::float_targets},
    {VERSO_FEATURE_RG11B10F_TARGETS, Feature::rg11b10f_targets},
    {VERSO_FEATURE_FLOAT32_FILTERING, Feature::float32_filtering},
    {VERSO_FEATURE_FLOAT32_BLENDING, Feature::float32_blending},
    {VERSO_FEATURE_PER_TARGET_BLENDING, Feature::per_target_blending},
    {VERSO_FEATURE_STENCIL_READS, Feature::stencil_reads},
    {VERSO_FEATURE_BC_TEXTURES, Feature::bc_textures},
    {VERSO_FEATURE_ETC2_TEXTURES, Feature::etc2_textures},
    {VERSO_FEATURE_ASTC_TEXTURES, Feature::astc_textures},
    {VERSO_FEATURE_CUBE_ARRAYS, Feature::cube_arrays},
    {VERSO_FEATURE_MULTISAMPLE_FETCH, Feature::multisample_fetch},
    {VERSO_FEATURE_MULTISAMPLED_32_BIT, Feature::multisampled_32_bit},
    {VERSO_FEATURE_PRIMITIVE_ID, Feature::primitive_id},
    {VERSO_FEATURE_CLIP_DISTANCES, Feature::clip_distances},
    {VERSO_FEATURE_DEPTH_CLAMP, Feature::depth_clamp},
    {VERSO_FEATURE_EXTENDED_STORAGE_FORMATS, Feature::extended_storage_formats},
});

template <>
inline constexpr auto pairs<WindowSystem> = std::to_array<Pair<WindowSystem>>({
    {VERSO_WINDOW_SYSTEM_NONE, WindowSystem::none},
    {VERSO_WINDOW_SYSTEM_X11, WindowSystem::x11},
    {VERSO_WINDOW_SYSTEM_WAYLAND, WindowSystem::wayland},
    {VERSO_WINDOW_SYSTEM_CANVAS, WindowSystem::canvas},
    {VERSO_WINDOW_SYSTEM_WIN32, WindowSystem::win32},
});

template <>
inline constexpr auto pairs<Usage> = std::to_array<Pair<Usage>>({
    {VERSO_USAGE_NONE, Usage::none},
    {VERSO_USAGE_SAMPLED, Usage::sampled},
    {VERSO_USAGE_TARGET, Usage::target},
    {VERSO_USAGE_STORAGE, Usage::storage},
    {VERSO_USAGE_VERTEX, Usage::vertex},
    {VERSO_USAGE_INDEX, Usage::index},
    {VERSO_USAGE_UNIFORM, Usage::uniform},
    {VERSO_USAGE_INDIRECT, Usage::indirect},
    {VERSO_USAGE_READBACK, Usage::readback},
});

template <>
inline constexpr auto pairs<TextureType> = std::to_array<Pair<TextureType>>({
    {VERSO_TEXTURE_TYPE_FLAT, TextureType::flat},
    {VERSO_TEXTURE_TYPE_ARRAY, TextureType::array},
    {VERSO_TEXTURE_TYPE_VOLUME, TextureType::volume},
    {VERSO_TEXTURE_TYPE_CUBE, TextureType::cube},
    {VERSO_TEXTURE_TYPE_CUBE_ARRAY, TextureType::cube_array},
});

template <>
inline constexpr auto pairs<Storage> = std::to_array<Pair<Storage>>({
    {VERSO_STORAGE_PERSISTENT, Storage::persistent},
    {VERSO_STORAGE_TRANSIENT, Storage::transient},
});

template <>
inline constexpr auto pairs<Aspect> = std::to_array<Pair<Aspect>>({
    {VERSO_ASPECT_AUTOMATIC, Aspect::automatic},
    {VERSO_ASPECT_COLOR, Aspect::color},
    {VERSO_ASPECT_DEPTH, Aspect::depth},
    {VERSO_ASPECT_STENCIL, Aspect::stencil},
});

template <>
inline constexpr auto pairs<Filter> = std::to_array<Pair<Filter>>({
    {VERSO_FILTER_NEAREST, Filter::nearest},
    {VERSO_FILTER_LINEAR, Filter::linear},
});

template <>
inline constexpr auto pairs<Wrap> = std::to_array<Pair<Wrap>>({
    {VERSO_WRAP_CLAMP, Wrap::clamp},
    {VERSO_WRAP_REPEAT, Wrap::repeat},
    {VERSO_WRAP_MIRROR, Wrap::mirror},
});

template <>
inline constexpr auto pairs<Compare> = std::to_array<Pair<Compare>>({
    {VERSO_COMPARE_NEVER, Compare::never},
    {VERSO_COMPARE_LESS, Compare::less},
    {VERSO_COMPARE_EQUAL, Compare::equal},
    {VERSO_COMPARE_LESS_EQUAL, Compare::less_equal},
    {VERSO_COMPARE_GREATER, Compare::greater},
    {VERSO_COMPARE_NOT_EQUAL, Compare::not_equal},
    {VERSO_COMPARE_GREATER_EQUAL, Compare::greater_equal},
    {VERSO_COMPARE_ALWAYS, Compare::always},
});

template <>
inline constexpr auto pairs<Stage> = std::to_array<Pair<Stage>>({
    {VERSO_STAGE_VERTEX, Stage::vertex},
    {VERSO_STAGE_FRAGMENT, Stage::fragment},
    {VERSO_STAGE_COMPUTE, Stage::compute},
});

template <>
inline constexpr auto pairs<ScalarType> = std::to_array<Pair<ScalarType>>({
    {VERSO_SCALAR_TYPE_FLOATING, ScalarType::floating},
    {VERSO_SCALAR_TYPE_SIGNED_INTEGER, ScalarType::signed_integer},
    {VERSO_SCALAR_TYPE_UNSIGNED_INTEGER, ScalarType::unsigned_integer},
    {VERSO_SCALAR_TYPE_BOOLEAN, ScalarType::boolean},
});

template <>
inline constexpr auto pairs<BindingKind> = std::to_array<Pair<BindingKind>>({
    {VERSO_BINDING_KIND_UNIFORM_BUFFER, BindingKind::uniform_buffer},
    {VERSO_BINDING_KIND_STORAGE_BUFFER, BindingKind::storage_buffer},
    {VERSO_BINDING_KIND_COMBINED_SAMPLER, BindingKind::combined_sampler},
    {VERSO_BINDING_KIND_TEXTURE, BindingKind::texture},
    {VERSO_BINDING_KIND_SAMPLER, BindingKind::sampler},
    {VERSO_BINDING_KIND_STORAGE_IMAGE, BindingKind::storage_image},
});

template <>
inline constexpr auto pairs<VertexFormat> = std::to_array<Pair<VertexFormat>>({
    {VERSO_VERTEX_FORMAT_FLOAT32, VertexFormat::float32},     {VERSO_VERTEX_FORMAT_FLOAT32X2, VertexFormat::float32x2},
    {VERSO_VERTEX_FORMAT_FLOAT32X3, VertexFormat::float32x3}, {VERSO_VERTEX_FORMAT_FLOAT32X4, VertexFormat::float32x4},
    {VERSO_VERTEX_FORMAT_FLOAT16X2, VertexFormat::float16x2}, {VERSO_VERTEX_FORMAT_FLOAT16X4, VertexFormat::float16x4},
    {VERSO_VERTEX_FORMAT_UNORM8X4, VertexFormat::unorm8x4},   {VERSO_VERTEX_FORMAT_SNORM8X4, VertexFormat::snorm8x4},
    {VERSO_VERTEX_FORMAT_UNORM16X2, VertexFormat::unorm16x2}, {VERSO_VERTEX_FORMAT_UNORM16X4, VertexFormat::unorm16x4},
    {VERSO_VERTEX_FORMAT_SNORM16X2, VertexFormat::snorm16x2}, {VERSO_VERTEX_FORMAT_SNORM16X4, VertexFormat::snorm16x4},
    {VERSO_VERTEX_FORMAT_UINT8X4, VertexFormat::uint8x4},     {VERSO_VERTEX_FORMAT_UINT16X2, VertexFormat::uint16x2},
    {VERSO_VERTEX_FORMAT_UINT16X4, VertexFormat::uint16x4},   {VERSO_VERTEX_FORMAT_UINT32, VertexFormat::uint32},
    {VERSO_VERTEX_FORMAT_UINT32X2, VertexFormat::uint32x2},   {VERSO_VERTEX_FORMAT_UINT32X3, VertexFormat::uint32x3},
    {VERSO_VERTEX_FORMAT_UINT32X4, VertexFormat::uint32x4},   {VERSO_VERTEX_FORMAT_SINT32, VertexFormat::sint32},
    {VERSO_VERTEX_FORMAT_SINT32X2, VertexFormat::sint32x2},   {VERSO_VERTEX_FORMAT_SINT32X3, VertexFormat::sint32x3},
    {VERSO_VERTEX_FORMAT_SINT32X4, VertexFormat::sint32x4},
});

template <>
inline constexpr auto pairs<Topology> = std::to_array<Pair<Topology>>({
    {VERSO_TOPOLOGY_TRIANGLES, Topology::triangles},
    {VERSO_TOPOLOGY_TRIANGLE_STRIP, Topology::triangle_strip},
    {VERSO_TOPOLOGY_LINES, Topology::lines},
    {VERSO_TOPOLOGY_LINE_STRIP, Topology::line_strip},
    {VERSO_TOPOLOGY_POINTS, Topology::points},
});

template <>
inline constexpr auto pairs<Cull> = std::to_array<Pair<Cull>>({
    {VERSO_CULL_NONE, Cull::none},
    {VERSO_CULL_BACK, Cull::back},
    {VERSO_CULL_FRONT, Cull::front},
});

template <>
inline constexpr auto pairs<Winding> = std::to_array<Pair<Winding>>({
    {VERSO_WINDING_COUNTER_CLOCKWISE, Winding::counter_clockwise},
    {VERSO_WINDING_CLOCKWISE, Winding::clockwise},
});

template <>
inline constexpr auto pairs<BlendFactor> = std::to_array<Pair<BlendFactor>>({
    {VERSO_BLEND_FACTOR_ZERO, BlendFactor::zero},
    {VERSO_BLEND_FACTOR_ONE, BlendFactor::one},
    {VERSO_BLEND_FACTOR_SOURCE, BlendFactor::source},
    {VERSO_BLEND_FACTOR_ONE_MINUS_SOURCE, BlendFactor::one_minus_source},
    {VERSO_BLEND_FACTOR_SOURCE_ALPHA, BlendFactor::source_alpha},
    {VERSO_BLEND_FACTOR_ONE_MINUS_SOURCE_ALPHA, BlendFactor::one_minus_source_alpha},
    {VERSO_BLEND_FACTOR_TARGET, BlendFactor::target},
    {VERSO_BLEND_FACTOR_ONE_MINUS_TARGET, BlendFactor::one_minus_target},
    {VERSO_BLEND_FACTOR_TARGET_ALPHA, BlendFactor::target_alpha},
    {VERSO_BLEND_FACTOR_ONE_MINUS_TARGET_ALPHA, BlendFactor::one_minus_target_alpha},
    {VERSO_BLEND_FACTOR_CONSTANT, BlendFactor::constant},
    {VERSO_BLEND_FACTOR_ONE_MINUS_CONSTANT, BlendFactor::one_minus_constant},
    {VERSO_BLEND_FACTOR_SOURCE_ALPHA_SATURATED, BlendFactor::source_alpha_saturated},
});

template <>
inline constexpr auto pairs<BlendOp> = std::to_array<Pair<BlendOp>>({
    {VERSO_BLEND_OP_ADD, BlendOp::add},
    {VERSO_BLEND_OP_SUBTRACT, BlendOp::subtract},
    {VERSO_BLEND_OP_REVERSE_SUBTRACT, BlendOp::reverse_subtract},
    {VERSO_BLEND_OP_MIN, BlendOp::min},
    {VERSO_BLEND_OP_MAX, BlendOp::max},
});

template <>
inline constexpr auto pairs<StencilOp> = std::to_array<Pair<StencilOp>>({
    {VERSO_STENCIL_OP_KEEP, StencilOp::keep},
    {VERSO_STENCIL_OP_ZERO, StencilOp::zero},
    {VERSO_STENCIL_OP_REPLACE, StencilOp::replace},
    {VERSO_STENCIL_OP_INCREMENT, StencilOp::increment},
    {VERSO_STENCIL_OP_DECREMENT, StencilOp::decrement},
    {VERSO_STENCIL_OP_INVERT, StencilOp::invert},
    {VERSO_STENCIL_OP_INCREMENT_WRAP, StencilOp::increment_wrap},
    {VERSO_STENCIL_OP_DECREMENT_WRAP, StencilOp::decrement_wrap},
});

template <>
inline constexpr auto pairs<QueryType> = std::to_array<Pair<QueryType>>({
    {VERSO_QUERY_TYPE_OCCLUSION, QueryType::occlusion},
    {VERSO_QUERY_TYPE_TIMESTAMP, QueryType::timestamp},
});

template <>
inline constexpr auto pairs<Store> = std::to_array<Pair<Store>>({
    {VERSO_STORE_KEEP, Store::keep},
    {VERSO_STORE_DISCARD, Store::discard},
});

template <>
inline constexpr auto pairs<IndexFormat> = std::to_array<Pair<IndexFormat>>({
    {VERSO_INDEX_FORMAT_UINT16, IndexFormat::uint16},
    {VERSO_INDEX_FORMAT_UINT32, IndexFormat::uint32},
});

template <>
inline constexpr auto pairs<Alpha> = std::to_array<Pair<Alpha>>({
    {VERSO_ALPHA_PREMULTIPLIED, Alpha::premultiplied},
    {VERSO_ALPHA_STRAIGHT, Alpha::straight},
});

template <>
inline constexpr auto pairs<CaptureFormat> = std::to_array<Pair<CaptureFormat>>({
    {VERSO_CAPTURE_FORMAT_RGBA8, CaptureFormat::rgba8},
    {VERSO_CAPTURE_FORMAT_I420, CaptureFormat::i420},
    {VERSO_CAPTURE_FORMAT_NV12, CaptureFormat::nv12},
});

template <>
inline constexpr auto pairs<YuvMatrix> = std::to_array<Pair<YuvMatrix>>({
    {VERSO_YUV_MATRIX_BT709, YuvMatrix::bt709},
    {VERSO_YUV_MATRIX_BT601, YuvMatrix::bt601},
});

template <>
inline constexpr auto pairs<CapturePolicy> = std::to_array<Pair<CapturePolicy>>({
    {VERSO_CAPTURE_POLICY_LOSSLESS, CapturePolicy::lossless},
    {VERSO_CAPTURE_POLICY_LIVE, CapturePolicy::live},
});

} // namespace verso::c
