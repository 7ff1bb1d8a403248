#include "backends/gles/host_state.h"

#include "bundle/limits.h"

#include <array>
#include <utility>

namespace verso::gles {
namespace {

// Desktop OpenGL's own state, which the ES headers do not name.
namespace desktop {
constexpr GLenum pack_swap_bytes = 0x0D00, unpack_swap_bytes = 0x0CF0, polygon_mode = 0x0B40, fill = 0x1B02;
constexpr GLenum profile_mask = 0x9126, compatibility_bit = 2, alpha_test = 0x0BC0;
constexpr GLenum logic_op = 0x0BF2;
constexpr GLenum line_smooth = 0x0B20, polygon_smooth = 0x0B41, primitive_restart = 0x8F9D;
constexpr GLenum multisample = 0x809D, alpha_to_one = 0x809F, seamless_cubes = 0x884F, program_point_size = 0x8642;
} // namespace desktop

} // namespace

HostState::HostState(const Loader& loader) {
    gl_.load_base(loader);
    load(loader, is_enabled_, "glIsEnabled");
    load(loader, get_floats_, "glGetFloatv");
    load(loader, get_indexed_, "glGetIntegeri_v");
    load(loader, get_indexed_64_, "glGetInteger64i_v");
    load(loader, bind_buffer_base_, "glBindBufferBase");
    load(loader, stencil_mask_, "glStencilMaskSeparate");
    load(loader, line_width_, "glLineWidth");
    load(loader, polygon_mode_, "glPolygonMode");
    is_desktop_ = !gl_.text(GL_VERSION).starts_with("OpenGL ES");
    version_ = gl_.version();
}

void HostState::take_switch(GLenum capability, bool on) {
    const bool was_on = is_enabled_(capability);
    undo_.emplace_back([this, capability, was_on] { gl_.enable_if(capability, was_on); });
    if (on != was_on) gl_.enable_if(capability, on);
}

void HostState::take_pixel_store(GLenum name, GLint value) {
    take_binding(gl_.PixelStorei, name, name);
    gl_.PixelStorei(name, value);
}

template <class Set, class... Names>
void HostState::take(Set set, Names... names) {
    undo_.emplace_back([set, ... values = gl_.integer(names)] { set(values...); });
}

template <class Bind>
void HostState::take_binding(Bind bind, GLenum target, GLenum name) {
    undo_.emplace_back([bind, target, value = gl_.integer(name)] { bind(target, value); });
}

template <size_t Count>
std::array<GLfloat, Count> HostState::floats(GLenum name) const {
    std::array<GLfloat, Count> values{};
    get_floats_(name, values.data());
    return values;
}

void HostState::take_for_transfers() {
    take(gl_.ActiveTexture, GL_ACTIVE_TEXTURE);
    gl_.ActiveTexture(GL_TEXTURE0);
    take_textures();
    take_binding(gl_.BindBuffer, GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING);
    take_binding(gl_.BindBuffer, GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING);
    take_binding(gl_.BindBuffer, GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING);
    take_binding(gl_.BindBuffer, GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING);
    take_binding(gl_.BindFramebuffer, GL_READ_FRAMEBUFFER, GL_READ_FRAMEBUFFER_BINDING);
    take_binding(gl_.BindFramebuffer, GL_DRAW_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER_BINDING);
    take_binding(gl_.BindRenderbuffer, GL_RENDERBUFFER, GL_RENDERBUFFER_BINDING);

    for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) take_pixel_store(name, 1);
    for (const GLenum name :
         {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS, GL_UNPACK_ROW_LENGTH, GL_UNPACK_IMAGE_HEIGHT,
          GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_IMAGES})
        take_pixel_store(name, 0);
    for (const GLenum capability : {GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD, GL_DITHER}) take_switch(capability, false);
    if (!is_desktop_) return;
    for (const GLenum name : {desktop::pack_swap_bytes, desktop::unpack_swap_bytes}) take_pixel_store(name, 0);
    take_switch(GL_FRAMEBUFFER_SRGB_EXT, false);
}

/// Of the active unit.
void HostState::take_textures() {
    take_binding(gl_.BindTexture, GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D);
    take_binding(gl_.BindTexture, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY);
    take_binding(gl_.BindTexture, GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D);
    take_binding(gl_.BindTexture, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP);
}

void HostState::take_for_drawing(const Gl& device) {
    if (std::exchange(drawing_, true)) return;
    take(gl_.UseProgram, GL_CURRENT_PROGRAM);
    take(gl_.BindVertexArray, GL_VERTEX_ARRAY_BINDING);
    take_binding(gl_.BindBuffer, GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING);
    take_binding(gl_.BindBuffer, GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING);
    for (const GLenum capability : {GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_POLYGON_OFFSET_FILL,
                                    GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_COVERAGE, GL_PRIMITIVE_RESTART_FIXED_INDEX})
        take_switch(capability, false);
    if (version_ >= 31) take_switch(GL_SAMPLE_MASK, false);
    if (version_ >= 32) take_switch(GL_SAMPLE_SHADING, false);
    if (device.has_depth_clamp) take_switch(gl_depth_clamp, false);
    for (GLenum index = 0; (is_desktop_ || device.has_clip_distances) && index < bundle::clip_distance_count; ++index)
        take_switch(gl_first_clip_distance + index, false);
    take_rasterizer(device);
    if (is_desktop_) take_desktop_rasterizer();
    take_depth_and_stencil();
    take_blending(device);
}

void HostState::take_rasterizer(const Gl& device) {
    take(gl_.CullFace, GL_CULL_FACE_MODE);
    take(gl_.FrontFace, GL_FRONT_FACE);
    undo_.emplace_back([this, view = floats<4>(GL_VIEWPORT), box = floats<4>(GL_SCISSOR_BOX),
                        depths = floats<2>(GL_DEPTH_RANGE), width = floats<1>(GL_LINE_WIDTH),
                        slope = floats<1>(GL_POLYGON_OFFSET_FACTOR), bias = floats<1>(GL_POLYGON_OFFSET_UNITS)] {
        gl_.Viewport(GLint(view[0]), GLint(view[1]), GLint(view[2]), GLint(view[3]));
        gl_.Scissor(GLint(box[0]), GLint(box[1]), GLint(box[2]), GLint(box[3]));
        gl_.DepthRangef(depths[0], depths[1]);
        line_width_(width[0]);
        gl_.PolygonOffset(slope[0], bias[0]);
    });
    line_width_(1);
    if (!device.ClipControl) return;
    take(device.ClipControl, GL_CLIP_ORIGIN_EXT, GL_CLIP_DEPTH_MODE_EXT);
    device.ClipControl(GL_LOWER_LEFT_EXT, GL_ZERO_TO_ONE_EXT);
}

void HostState::take_desktop_rasterizer() {
    using namespace desktop;
    for (const GLenum capability : {logic_op, line_smooth, polygon_smooth, primitive_restart, alpha_to_one})
        take_switch(capability, false);
    for (const GLenum capability : {multisample, seamless_cubes, program_point_size}) take_switch(capability, true);
    if (gl_.integer(profile_mask) & compatibility_bit) take_switch(alpha_test, false);
    undo_.emplace_back([this, mode = floats<2>(polygon_mode)] { polygon_mode_(GL_FRONT_AND_BACK, GLenum(mode[0])); });
    polygon_mode_(GL_FRONT_AND_BACK, fill);
}

void HostState::take_depth_and_stencil() {
    take(gl_.DepthFunc, GL_DEPTH_FUNC);
    take(gl_.DepthMask, GL_DEPTH_WRITEMASK);
    take(std::bind_front(gl_.StencilFuncSeparate, GL_FRONT), GL_STENCIL_FUNC, GL_STENCIL_REF, GL_STENCIL_VALUE_MASK);
    take(std::bind_front(gl_.StencilFuncSeparate, GL_BACK), GL_STENCIL_BACK_FUNC, GL_STENCIL_BACK_REF,
         GL_STENCIL_BACK_VALUE_MASK);
    take(std::bind_front(gl_.StencilOpSeparate, GL_FRONT), GL_STENCIL_FAIL, GL_STENCIL_PASS_DEPTH_FAIL,
         GL_STENCIL_PASS_DEPTH_PASS);
    take(std::bind_front(gl_.StencilOpSeparate, GL_BACK), GL_STENCIL_BACK_FAIL, GL_STENCIL_BACK_PASS_DEPTH_FAIL,
         GL_STENCIL_BACK_PASS_DEPTH_PASS);
    take_binding(stencil_mask_, GL_FRONT, GL_STENCIL_WRITEMASK);
    take_binding(stencil_mask_, GL_BACK, GL_STENCIL_BACK_WRITEMASK);
}

// The calls for all draw buffers overwrite what a host has set for each.
void HostState::take_blending(const Gl& device) {
    undo_.emplace_back([this, color = floats<4>(GL_BLEND_COLOR)] { std::apply(gl_.BlendColor, color); });
    if (!device.IsEnabledi) {
        take_switch(GL_BLEND, false);
        take(gl_.BlendEquationSeparate, GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA);
        take(gl_.BlendFuncSeparate, GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA);
        undo_.emplace_back([this, mask = floats<4>(GL_COLOR_WRITEMASK)] { std::apply(gl_.ColorMask, mask); });
        return;
    }
    for (GLuint index = 0, count = GLuint(gl_.integer(GL_MAX_DRAW_BUFFERS)); index < count; ++index) {
        const auto get = [&](GLenum name) {
            std::array<GLint, 4> values{};
            get_indexed_(name, index, values.data());
            return values;
        };
        const std::array blend{get(GL_BLEND_EQUATION_RGB)[0], get(GL_BLEND_EQUATION_ALPHA)[0],
                               get(GL_BLEND_SRC_RGB)[0],      get(GL_BLEND_DST_RGB)[0],
                               get(GL_BLEND_SRC_ALPHA)[0],    get(GL_BLEND_DST_ALPHA)[0]};
        undo_.emplace_back(
            [&device, index, blend, on = device.IsEnabledi(GL_BLEND, index), mask = get(GL_COLOR_WRITEMASK)] {
                (on ? device.Enablei : device.Disablei)(GL_BLEND, index);
                device.BlendEquationSeparatei(index, blend[0], blend[1]);
                device.BlendFuncSeparatei(index, blend[2], blend[3], blend[4], blend[5]);
                device.ColorMaski(index, mask[0], mask[1], mask[2], mask[3]);
            });
    }
}

void HostState::take_binding_points(uint32_t texture_units, uint32_t uniform_buffers) {
    for (; texture_units_ < texture_units; ++texture_units_) {
        const GLuint unit = texture_units_;
        undo_.emplace_back([this] { gl_.ActiveTexture(GL_TEXTURE0); });
        gl_.ActiveTexture(GL_TEXTURE0 + unit);
        take_textures();
        take_binding(gl_.BindSampler, unit, GL_SAMPLER_BINDING);
        undo_.emplace_back([this, unit] { gl_.ActiveTexture(GL_TEXTURE0 + unit); });
        gl_.ActiveTexture(GL_TEXTURE0);
    }
    for (; uniform_buffers_ < uniform_buffers; ++uniform_buffers_) {
        const GLuint point = uniform_buffers_;
        GLint buffer = 0;
        GLint64 start = 0, size = 0;
        get_indexed_(GL_UNIFORM_BUFFER_BINDING, point, &buffer);
        get_indexed_64_(GL_UNIFORM_BUFFER_START, point, &start);
        get_indexed_64_(GL_UNIFORM_BUFFER_SIZE, point, &size);
        undo_.emplace_back([this, point, buffer, start, size] {
            if (size == 0) return bind_buffer_base_(GL_UNIFORM_BUFFER, point, GLuint(buffer));
            gl_.BindBufferRange(GL_UNIFORM_BUFFER, point, GLuint(buffer), start, size);
        });
    }
}

void HostState::give_back() {
    for (; !undo_.empty(); undo_.pop_back()) undo_.back()();
    drawing_ = false;
    texture_units_ = uniform_buffers_ = 0;
}

} // namespace verso::gles
