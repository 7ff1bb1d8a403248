#include "backends/gles/pipeline_state.h"
#include "state/topology.h"

#include <algorithm>

#include <bit>

namespace verso::gles {
namespace {

GLenum gl_factor(BlendFactor factor) {
    // clang-format off
    constexpr std::array<GLenum, 13> factors{
        GL_ZERO, GL_ONE, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA,
        GL_DST_COLOR, GL_ONE_MINUS_DST_COLOR, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA,
        GL_CONSTANT_COLOR, GL_ONE_MINUS_CONSTANT_COLOR, GL_SRC_ALPHA_SATURATE};
    // clang-format on
    return factors[size_t(factor)];
}

GLenum gl_equation(BlendOp op) {
    constexpr std::array<GLenum, 5> ops{GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX};
    return ops[size_t(op)];
}

GLenum gl_stencil_op(StencilOp op) {
    constexpr std::array<GLenum, 8> ops{GL_KEEP, GL_ZERO,   GL_REPLACE,   GL_INCR,
                                        GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP};
    return ops[size_t(op)];
}

/// Takes GL's calls for all targets, or those for one along with its index.
void set_target(const ColorTarget& target, auto enable, auto disable, auto mask, auto equations, auto factors,
                auto... index) {
    const auto writes = [&](int channel) { return GLboolean(target.write_mask >> channel & 1); };
    mask(index..., writes(0), writes(1), writes(2), writes(3));
    (target.blend ? enable : disable)(GL_BLEND, index...);
    if (!target.blend) return;
    const auto& [color, alpha] = *target.blend;
    equations(index..., gl_equation(color.op), gl_equation(alpha.op));
    factors(index..., gl_factor(color.source), gl_factor(color.target), gl_factor(alpha.source),
            gl_factor(alpha.target));
}

// WebGL refuses a draw that has a draw buffer with no output, so a target with nothing to write has none.
void set_targets(const Gl& gl, const PipelineDesc& desc) {
    const ColorTarget* first = nullptr;
    uint32_t written = 0;
    for (GLuint index = 0; index < desc.color.size(); ++index) {
        const ColorTarget& target = desc.color[index];
        const bool gives_coverage = index == 0 && desc.alpha_to_coverage;
        if (target.write_mask == 0 && !gives_coverage) continue;
        written |= 1u << index;
        if (!first) {
            first = &target;
            set_target(target, gl.Enable, gl.Disable, gl.ColorMask, gl.BlendEquationSeparate, gl.BlendFuncSeparate);
        } else if (target.blend != first->blend || target.write_mask != first->write_mask) {
            set_target(target, gl.Enablei, gl.Disablei, gl.ColorMaski, gl.BlendEquationSeparatei, gl.BlendFuncSeparatei,
                       index);
        }
    }
    set_draw_buffers(gl, written);
}

void set_depth_and_stencil(const Gl& gl, const DepthState& depth, const StencilState& stencil) {
    gl.enable_if(GL_DEPTH_TEST, depth.format != Format::none);
    gl.enable_if(GL_STENCIL_TEST, stencil.enabled());
    if (depth.format == Format::none) return;
    gl.DepthFunc(gl_compare(depth.compare));
    gl.DepthMask(depth.write);
    const bool biased = depth.bias != 0 || depth.slope_bias != 0;
    gl.enable_if(GL_POLYGON_OFFSET_FILL, biased);
    if (biased) gl.PolygonOffset(depth.slope_bias, float(depth.bias));

    if (!stencil.enabled()) return;
    gl.StencilMask(stencil.write_mask);
    for (const auto& [side, face] : {std::pair(GL_FRONT, stencil.front), std::pair(GL_BACK, stencil.back)})
        gl.StencilOpSeparate(side, gl_stencil_op(face.fail), gl_stencil_op(face.depth_fail), gl_stencil_op(face.pass));
}

} // namespace

void set_pipeline_state(const DeviceContext& gpu, const PipelineDesc& desc) {
    const Gl& gl = gpu.gl;
    gl.FrontFace(desc.front == Winding::counter_clockwise ? GL_CW : GL_CCW); // The vertex stage mirrors Y.
    gl.enable_if(GL_CULL_FACE, desc.cull != Cull::none);
    if (desc.cull != Cull::none) gl.CullFace(desc.cull == Cull::back ? GL_BACK : GL_FRONT);
    gl.enable_if(GL_SAMPLE_ALPHA_TO_COVERAGE, desc.alpha_to_coverage);
    if (gpu.context.owner != Context::Owner::browser) // There it is always on.
        gl.enable_if(GL_PRIMITIVE_RESTART_FIXED_INDEX, is_strip(desc.topology));
    if (gl.has_depth_clamp) gl.enable_if(gl_depth_clamp, desc.depth.clamp);
    set_depth_and_stencil(gl, desc.depth, desc.stencil);
    set_targets(gl, desc);
}

void set_stencil_test(const Gl& gl, const StencilState& stencil, uint8_t reference) {
    if (!stencil.enabled()) return;
    gl.StencilFuncSeparate(GL_FRONT, gl_compare(stencil.front.compare), reference, stencil.read_mask);
    gl.StencilFuncSeparate(GL_BACK, gl_compare(stencil.back.compare), reference, stencil.read_mask);
}

void set_draw_buffers(const Gl& gl, uint32_t mask) {
    std::array<GLenum, max_color_targets> buffers{};
    for (uint32_t index = 0; index < max_color_targets; ++index)
        buffers[index] = mask >> index & 1 ? GL_COLOR_ATTACHMENT0 + index : GL_NONE;
    gl.DrawBuffers(GLsizei(std::bit_width(mask | 1)), buffers.data());
}

GLenum gl_mode(Topology topology) {
    constexpr std::array<GLenum, 5> modes{GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_LINES, GL_LINE_STRIP, GL_POINTS};
    return modes[size_t(topology)];
}

} // namespace verso::gles
