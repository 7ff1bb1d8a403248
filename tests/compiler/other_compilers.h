// Draws and dispatches, small enough to compare word for word, on each back end.
#pragma once

#include "compiler/spirv_of.h"
#include "kit/on_each_backend.h"

namespace verso::test {

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

inline std::string error_of(const Result<Shader>& shader) { return shader ? "no error" : shader.error().message; }

class OtherCompilers : public OnEachBackend {
protected:
    /// One row of 2x2 pixels, as RGBA8 words.
    Words drawn(const Shader& vertex, const Shader& fragment, const std::vector<Binding>& bindings,
                uint32_t first = 0) {
        const Pipeline pipeline = device().create_pipeline({.vertex = vertex, .fragment = fragment}).value();
        const Group group = device().create_group({bindings}).value();
        const Texture target = device().create_texture({.size = {2, 2}, .usage = Usage::target}).value();
        RenderPass pass = device().begin_pass({.color = {{.texture = target}}});
        pass.draw({.pipeline = pipeline, .groups = {group}, .mesh = {.count = 3, .first = first}});
        device().submit(std::move(pass)).value();
        return download<uint32_t>(target, {.region = Region{0, 0, 2, 1}});
    }

    /// What one workgroup makes of the words, which are bound to slot 0.
    Words computed(const ComputePipelineDesc& desc, Words words, std::vector<Binding> bindings = {}) {
        const Buffer buffer =
            device().create_buffer({.usage = Usage::storage | Usage::readback, .contents = bytes_of(words)}).value();
        bindings.push_back({.buffer = buffer});
        const ComputePipeline pipeline = device().create_compute_pipeline(desc).value();
        const Group group = device().create_group({bindings}).value();
        device().dispatch({.pipeline = pipeline, .groups = {group}}).value();
        const Readback ticket = device().read_buffer(buffer, 0, bytes_of(words).size()).value();
        ticket.wait();
        ticket.copy_to(mutable_bytes_of(words)).value();
        return words;
    }

    static Shader cover() {
        return compile_glsl(
                   "void main() { gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }",
                   Stage::vertex)
            .value();
    }
};

} // namespace verso::test
