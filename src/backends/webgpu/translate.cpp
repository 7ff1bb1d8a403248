#include "backends/webgpu/translate.h"

namespace verso::webgpu {
namespace {

WGPUBlendFactor translate(BlendFactor factor) {
    switch (factor) {
    case BlendFactor::zero: return WGPUBlendFactor_Zero;
    case BlendFactor::one: return WGPUBlendFactor_One;
    case BlendFactor::source: return WGPUBlendFactor_Src;
    case BlendFactor::one_minus_source: return WGPUBlendFactor_OneMinusSrc;
    case BlendFactor::source_alpha: return WGPUBlendFactor_SrcAlpha;
    case BlendFactor::one_minus_source_alpha: return WGPUBlendFactor_OneMinusSrcAlpha;
    case BlendFactor::target: return WGPUBlendFactor_Dst;
    case BlendFactor::one_minus_target: return WGPUBlendFactor_OneMinusDst;
    case BlendFactor::target_alpha: return WGPUBlendFactor_DstAlpha;
    case BlendFactor::one_minus_target_alpha: return WGPUBlendFactor_OneMinusDstAlpha;
    case BlendFactor::constant: return WGPUBlendFactor_Constant;
    case BlendFactor::one_minus_constant: return WGPUBlendFactor_OneMinusConstant;
    case BlendFactor::source_alpha_saturated: return WGPUBlendFactor_SrcAlphaSaturated;
    }
    return {};
}

WGPUBlendOperation translate(BlendOp op) {
    switch (op) {
    case BlendOp::add: return WGPUBlendOperation_Add;
    case BlendOp::subtract: return WGPUBlendOperation_Subtract;
    case BlendOp::reverse_subtract: return WGPUBlendOperation_ReverseSubtract;
    case BlendOp::min: return WGPUBlendOperation_Min;
    case BlendOp::max: return WGPUBlendOperation_Max;
    }
    return {};
}

WGPUStencilOperation translate(StencilOp op) {
    switch (op) {
    case StencilOp::keep: return WGPUStencilOperation_Keep;
    case StencilOp::zero: return WGPUStencilOperation_Zero;
    case StencilOp::replace: return WGPUStencilOperation_Replace;
    case StencilOp::increment: return WGPUStencilOperation_IncrementClamp;
    case StencilOp::decrement: return WGPUStencilOperation_DecrementClamp;
    case StencilOp::invert: return WGPUStencilOperation_Invert;
    case StencilOp::increment_wrap: return WGPUStencilOperation_IncrementWrap;
    case StencilOp::decrement_wrap: return WGPUStencilOperation_DecrementWrap;
    }
    return {};
}

} // namespace

WGPUTextureFormat translate(Format format) {
    switch (format) {
    case Format::none: return WGPUTextureFormat_Undefined;
    case Format::r8: return WGPUTextureFormat_R8Unorm;
    case Format::rg8: return WGPUTextureFormat_RG8Unorm;
    case Format::rgba8: return WGPUTextureFormat_RGBA8Unorm;
    case Format::rgba8_srgb: return WGPUTextureFormat_RGBA8UnormSrgb;
    case Format::bgra8: return WGPUTextureFormat_BGRA8Unorm;
    case Format::bgra8_srgb: return WGPUTextureFormat_BGRA8UnormSrgb;
    case Format::rgb10a2: return WGPUTextureFormat_RGB10A2Unorm;
    case Format::r16f: return WGPUTextureFormat_R16Float;
    case Format::rg16f: return WGPUTextureFormat_RG16Float;
    case Format::rgba16f: return WGPUTextureFormat_RGBA16Float;
    case Format::r32f: return WGPUTextureFormat_R32Float;
    case Format::rg32f: return WGPUTextureFormat_RG32Float;
    case Format::rgba32f: return WGPUTextureFormat_RGBA32Float;
    case Format::rg11b10f: return WGPUTextureFormat_RG11B10Ufloat;
    case Format::r8ui: return WGPUTextureFormat_R8Uint;
    case Format::rgba8ui: return WGPUTextureFormat_RGBA8Uint;
    case Format::r16ui: return WGPUTextureFormat_R16Uint;
    case Format::rgba16ui: return WGPUTextureFormat_RGBA16Uint;
    case Format::r32ui: return WGPUTextureFormat_R32Uint;
    case Format::rg32ui: return WGPUTextureFormat_RG32Uint;
    case Format::rgba32ui: return WGPUTextureFormat_RGBA32Uint;
    case Format::r32i: return WGPUTextureFormat_R32Sint;
    case Format::rgba32i: return WGPUTextureFormat_RGBA32Sint;
    case Format::depth16: return WGPUTextureFormat_Depth16Unorm;
    case Format::depth32f: return WGPUTextureFormat_Depth32Float;
    case Format::depth24_stencil8: return WGPUTextureFormat_Depth24PlusStencil8;
    case Format::bc4: return WGPUTextureFormat_BC4RUnorm;
    case Format::bc5: return WGPUTextureFormat_BC5RGUnorm;
    case Format::bc6h: return WGPUTextureFormat_BC6HRGBUfloat;
    case Format::eac_r11: return WGPUTextureFormat_EACR11Unorm;
    case Format::eac_rg11: return WGPUTextureFormat_EACRG11Unorm;
    case Format::bc1: return WGPUTextureFormat_BC1RGBAUnorm;
    case Format::bc1_srgb: return WGPUTextureFormat_BC1RGBAUnormSrgb;
    case Format::bc2: return WGPUTextureFormat_BC2RGBAUnorm;
    case Format::bc2_srgb: return WGPUTextureFormat_BC2RGBAUnormSrgb;
    case Format::bc3: return WGPUTextureFormat_BC3RGBAUnorm;
    case Format::bc3_srgb: return WGPUTextureFormat_BC3RGBAUnormSrgb;
    case Format::bc7: return WGPUTextureFormat_BC7RGBAUnorm;
    case Format::bc7_srgb: return WGPUTextureFormat_BC7RGBAUnormSrgb;
    case Format::etc2_rgb8: return WGPUTextureFormat_ETC2RGB8Unorm;
    case Format::etc2_rgb8_srgb: return WGPUTextureFormat_ETC2RGB8UnormSrgb;
    case Format::etc2_rgb8a1: return WGPUTextureFormat_ETC2RGB8A1Unorm;
    case Format::etc2_rgb8a1_srgb: return WGPUTextureFormat_ETC2RGB8A1UnormSrgb;
    case Format::etc2_rgba8: return WGPUTextureFormat_ETC2RGBA8Unorm;
    case Format::etc2_rgba8_srgb: return WGPUTextureFormat_ETC2RGBA8UnormSrgb;
    default: // Both list ASTC's block sizes in one order, each followed by its sRGB twin.
        static_assert(WGPUTextureFormat_ASTC12x12UnormSrgb - WGPUTextureFormat_ASTC4x4Unorm ==
                      int(Format::astc_12x12_srgb) - int(Format::astc_4x4));
        return WGPUTextureFormat(WGPUTextureFormat_ASTC4x4Unorm + int(format) - int(Format::astc_4x4));
    }
}

WGPUTextureViewDimension translate(TextureType type) {
    switch (type) {
    case TextureType::flat: return WGPUTextureViewDimension_2D;
    case TextureType::array: return WGPUTextureViewDimension_2DArray;
    case TextureType::volume: return WGPUTextureViewDimension_3D;
    case TextureType::cube: return WGPUTextureViewDimension_Cube;
    case TextureType::cube_array: return WGPUTextureViewDimension_CubeArray;
    }
    return {};
}

WGPUAddressMode translate(Wrap wrap) {
    switch (wrap) {
    case Wrap::clamp: return WGPUAddressMode_ClampToEdge;
    case Wrap::repeat: return WGPUAddressMode_Repeat;
    case Wrap::mirror: return WGPUAddressMode_MirrorRepeat;
    }
    return {};
}

WGPUCompareFunction translate(Compare compare) {
    switch (compare) {
    case Compare::never: return WGPUCompareFunction_Never;
    case Compare::less: return WGPUCompareFunction_Less;
    case Compare::equal: return WGPUCompareFunction_Equal;
    case Compare::less_equal: return WGPUCompareFunction_LessEqual;
    case Compare::greater: return WGPUCompareFunction_Greater;
    case Compare::not_equal: return WGPUCompareFunction_NotEqual;
    case Compare::greater_equal: return WGPUCompareFunction_GreaterEqual;
    case Compare::always: return WGPUCompareFunction_Always;
    }
    return {};
}

WGPUVertexFormat translate(VertexFormat format) {
    switch (format) {
    case VertexFormat::float32: return WGPUVertexFormat_Float32;
    case VertexFormat::float32x2: return WGPUVertexFormat_Float32x2;
    case VertexFormat::float32x3: return WGPUVertexFormat_Float32x3;
    case VertexFormat::float32x4: return WGPUVertexFormat_Float32x4;
    case VertexFormat::float16x2: return WGPUVertexFormat_Float16x2;
    case VertexFormat::float16x4: return WGPUVertexFormat_Float16x4;
    case VertexFormat::unorm8x4: return WGPUVertexFormat_Unorm8x4;
    case VertexFormat::snorm8x4: return WGPUVertexFormat_Snorm8x4;
    case VertexFormat::unorm16x2: return WGPUVertexFormat_Unorm16x2;
    case VertexFormat::unorm16x4: return WGPUVertexFormat_Unorm16x4;
    case VertexFormat::snorm16x2: return WGPUVertexFormat_Snorm16x2;
    case VertexFormat::snorm16x4: return WGPUVertexFormat_Snorm16x4;
    case VertexFormat::uint8x4: return WGPUVertexFormat_Uint8x4;
    case VertexFormat::uint16x2: return WGPUVertexFormat_Uint16x2;
    case VertexFormat::uint16x4: return WGPUVertexFormat_Uint16x4;
    case VertexFormat::uint32: return WGPUVertexFormat_Uint32;
    case VertexFormat::uint32x2: return WGPUVertexFormat_Uint32x2;
    case VertexFormat::uint32x3: return WGPUVertexFormat_Uint32x3;
    case VertexFormat::uint32x4: return WGPUVertexFormat_Uint32x4;
    case VertexFormat::sint32: return WGPUVertexFormat_Sint32;
    case VertexFormat::sint32x2: return WGPUVertexFormat_Sint32x2;
    case VertexFormat::sint32x3: return WGPUVertexFormat_Sint32x3;
    case VertexFormat::sint32x4: return WGPUVertexFormat_Sint32x4;
    }
    return {};
}

WGPUIndexFormat translate(IndexFormat format) {
    return format == IndexFormat::uint16 ? WGPUIndexFormat_Uint16 : WGPUIndexFormat_Uint32;
}

WGPUPrimitiveTopology translate(Topology topology) {
    switch (topology) {
    case Topology::triangles: return WGPUPrimitiveTopology_TriangleList;
    case Topology::triangle_strip: return WGPUPrimitiveTopology_TriangleStrip;
    case Topology::lines: return WGPUPrimitiveTopology_LineList;
    case Topology::line_strip: return WGPUPrimitiveTopology_LineStrip;
    case Topology::points: return WGPUPrimitiveTopology_PointList;
    }
    return {};
}

WGPUCullMode translate(Cull cull) {
    switch (cull) {
    case Cull::none: return WGPUCullMode_None;
    case Cull::back: return WGPUCullMode_Back;
    case Cull::front: return WGPUCullMode_Front;
    }
    return {};
}

WGPUBlendComponent translate(const BlendEquation& equation) {
    return {translate(equation.op), translate(equation.source), translate(equation.target)};
}

WGPUStencilFaceState translate(const StencilFace& face) {
    return {translate(face.compare), translate(face.fail), translate(face.depth_fail), translate(face.pass)};
}

} // namespace verso::webgpu
