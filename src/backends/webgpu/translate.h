// Verso's enumerations in WebGPU's terms.
#pragma once

#include "backends/webgpu/api.h"

#include <verso/core/pass.h>

namespace verso::webgpu {

WGPUTextureFormat translate(Format format);
WGPUTextureViewDimension translate(TextureType type);
WGPUAddressMode translate(Wrap wrap);
WGPUCompareFunction translate(Compare compare);
WGPUVertexFormat translate(VertexFormat format);
WGPUIndexFormat translate(IndexFormat format);
WGPUPrimitiveTopology translate(Topology topology);
WGPUCullMode translate(Cull cull);
WGPUBlendComponent translate(const BlendEquation& equation);
WGPUStencilFaceState translate(const StencilFace& face);

} // namespace verso::webgpu
