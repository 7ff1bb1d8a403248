#pragma once

#include <verso/core/pipeline.h>

namespace verso::test {

/// For the shaders of version_1.bundle.
inline PipelineDesc shapes_pipeline(std::span<const Shader> shaders) {
    VertexBufferLayout vertices;
    for (uint32_t location = 0; location < 5; ++location)
        vertices.attributes.push_back({location, VertexFormat::float32x4, 16 * location});
    return {.vertex = shaders[0],
            .fragment = shaders[1],
            .vertex_buffers = {vertices},
            .color = {{.format = Format::rgba8}, {.format = Format::rgba8}}};
}

} // namespace verso::test
