#include "backends/gles/passes.h"

#include "backends/gles/pipeline_state.h"
#include "base/ranges.h"

namespace verso::gles {
namespace {

Attachment attachment_of(const command::BeginPass::Target& target) {
    return target.texture ? object_of<Texture>(target.texture).attachment(target.level, target.layer, target.format)
                          : Attachment{};
}

template <class T>
std::array<T, 4> channels_of(const Color& color) {
    return {T(color.r), T(color.g), T(color.b), T(color.a)};
}

} // namespace

void Passes::operator()(const command::ZeroTexture& zero) {
    gpu_.context.will_draw(gpu_.gl);
    Texture& texture = object_of<Texture>(zero.texture);
    const uint32_t slices = texture.info.type == TextureType::volume ? texture.info.layers_at(zero.level) : 1;
    gl_.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    for (uint32_t slice = 0; slice < slices; ++slice) {
        gpu_.framebuffers.destination.bind(texture.attachment(zero.level, zero.layer + slice));
        clear(0, texture.info.format, {});
    }
}

void Passes::operator()(const command::BeginPass& pass) {
    gpu_.context.will_draw(gpu_.gl);
    if (gl_.PushDebugGroup && *pass.label)
        gl_.PushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, GLsizei(strnlen(pass.label, gl_.longest_label)), pass.label);
    pass_ = &pass;
    pipeline_ = nullptr;
    attachments_ = {.depth = attachment_of(pass.depth.target)};
    if (const auto& [texture, format, level, layer] = pass.depth.target; pass.depth.sampled) {
        // GL calls it a feedback loop, even when nothing is written.
        transfers_.copy_level(object_of<Texture>(texture), level, layer, depth_copy_);
        attachments_.depth = depth_copy_->attachment(0, 0);
    }
    for (size_t index = 0; index < pass.color.size(); ++index)
        attachments_.color[index] = attachment_of(pass.color[index].target);
    if (pass.depth.target.texture && !pass.depth.clear) gpu_.framebuffers.pass.expect_stored_depth(attachments_.depth);
    gpu_.framebuffers.pass.bind(attachments_);
    if (gpu_.is_desktop) gl_.Enable(GL_FRAMEBUFFER_SRGB_EXT);
    clear(pass);

    gl_.Enable(GL_SCISSOR_TEST);
    bindings_.forget();
    geometry_.begin_pass();
}

void Passes::operator()(const command::EndPass& /*end*/) {
    gl_.UseProgram(0); // NVIDIA checks a program left in use against whatever is bound at the next clear.
    set_clip_distances(0);
    gl_.Disable(GL_SCISSOR_TEST);
    gl_.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE); // Some drivers mask blits.
    resolve(*pass_);
    discard(*pass_);
    if (gpu_.is_desktop) gl_.Disable(GL_FRAMEBUFFER_SRGB_EXT);
    if (gl_.PopDebugGroup && *pass_->label) gl_.PopDebugGroup();
    pass_ = nullptr;
}

void Passes::clear(GLint draw_buffer, Format format, const Color& color) const {
    switch (info_of(format).encoding) {
    case Encoding::unsigned_integer:
        return gl_.ClearBufferuiv(GL_COLOR, draw_buffer, channels_of<GLuint>(color).data());
    case Encoding::signed_integer: return gl_.ClearBufferiv(GL_COLOR, draw_buffer, channels_of<GLint>(color).data());
    default: return gl_.ClearBufferfv(GL_COLOR, draw_buffer, channels_of<GLfloat>(color).data());
    }
}

// Clears obey the write masks and the draw buffers.
void Passes::clear(const command::BeginPass& pass) const {
    set_draw_buffers(gl_, (1u << pass.color.size()) - 1);
    gl_.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    for (size_t index = 0; index < pass.color.size(); ++index)
        if (const auto& color = pass.color[index]; color.clear) clear(GLint(index), color.target.format, *color.clear);
    if (pass.depth.clear && attachments_.depth.aspects & GL_DEPTH_BUFFER_BIT) {
        gl_.DepthMask(GL_TRUE);
        gl_.ClearBufferfv(GL_DEPTH, 0, &*pass.depth.clear);
    }
    if (pass.depth.clear_stencil && attachments_.depth.aspects & GL_STENCIL_BUFFER_BIT) {
        const GLint value = *pass.depth.clear_stencil;
        gl_.StencilMask(0xff);
        gl_.ClearBufferiv(GL_STENCIL, 0, &value);
    }
}

void Passes::resolve(const command::BeginPass& pass) {
    for (size_t index = 0; index < pass.color.size(); ++index) {
        if (!pass.color[index].resolve.texture) continue;
        gpu_.framebuffers.source.bind(attachments_.color[index]);
        gpu_.framebuffers.destination.bind(attachment_of(pass.color[index].resolve));
        blit(gl_, whole(pass.size), whole(pass.size), GL_COLOR_BUFFER_BIT);
    }
}

/// Saves a tiled GPU from writing them to memory.
void Passes::discard(const command::BeginPass& pass) {
    ShortList<GLenum, max_color_targets + 1> points;
    for (GLenum index = 0; index < pass.color.size(); ++index)
        if (!pass.color[index].keep) points.push_back(GL_COLOR_ATTACHMENT0 + index);
    if (pass.depth.target.texture && !pass.depth.keep)
        points.push_back(attachments_.depth.aspects & GL_STENCIL_BUFFER_BIT ? GL_DEPTH_STENCIL_ATTACHMENT
                                                                            : GL_DEPTH_ATTACHMENT);
    if (points.empty()) return;
    gpu_.framebuffers.pass.bind(attachments_);
    gl_.InvalidateFramebuffer(GL_DRAW_FRAMEBUFFER, GLsizei(points.size()), points.begin());
}

void Passes::operator()(const command::SetPipeline& set) {
    Program& program = object_of<Program>(set.pipeline);
    pipeline_ = set.pipeline;
    program_ = &program;
    sets_changed_ = true;
    gl_.UseProgram(program.name);
    if (pipeline_->compute) return;
    set_pipeline_state(gpu_, pipeline_->desc);
    set_stencil_test(gl_, pipeline_->desc.stencil, stencil_reference_);
    set_clip_distances(pipeline_->desc.vertex.code().reflection.clip_distances);
    tell_scissor_corner();
    geometry_.use(pipeline_->desc, program);
}

void Passes::set_clip_distances(uint32_t count) {
    for (; clip_distances_ < count; ++clip_distances_) gl_.Enable(gl_first_clip_distance + clip_distances_);
    while (clip_distances_ > count) gl_.Disable(gl_first_clip_distance + --clip_distances_);
}

void Passes::operator()(const command::SetBindings& set) {
    sets_[set.set] = set.bindings;
    sets_changed_ = true;
}

void Passes::operator()(const command::SetConstants& set) {
    const auto give = [&](GLint location, uint32_t bytes) {
        if (location < 0) return;
        gl_.Uniform4uiv(location, GLsizei(divide_up(bytes, 16)),
                        reinterpret_cast<const GLuint*>(constants_ + set.offset));
    };
    give(program_->constants, std::min(pipeline_->constants_bytes, bundle::short_constants_bytes));
    give(program_->long_constants, pipeline_->constants_bytes);
}

void Passes::operator()(const command::SetViewport& set) {
    const Region& region = set.viewport.region;
    gl_.Viewport(GLint(region.x), GLint(region.y), GLsizei(region.width), GLsizei(region.height));
    gl_.DepthRangef(set.viewport.min_depth, set.viewport.max_depth);
}

void Passes::operator()(const command::SetScissor& set) {
    scissor_ = set.region;
    gl_.Scissor(GLint(scissor_.x), GLint(scissor_.y), GLsizei(scissor_.width), GLsizei(scissor_.height));
    tell_scissor_corner();
}

void Passes::tell_scissor_corner() const {
    if (program_->scissor_corner >= 0) gl_.Uniform2f(program_->scissor_corner, float(scissor_.x), float(scissor_.y));
}

void Passes::operator()(const command::SetBlendConstant& set) {
    gl_.BlendColor(set.color[0], set.color[1], set.color[2], set.color[3]);
}

void Passes::operator()(const command::SetStencilReference& set) {
    stencil_reference_ = set.value;
    if (pipeline_) set_stencil_test(gl_, pipeline_->desc.stencil, set.value);
}

void Passes::copy_for_sampling(const core::TextureView& view) {
    if (pass_) {
        gl_.Disable(GL_SCISSOR_TEST);
        gl_.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    }
    bindings_.sample_from(transfers_.copy_levels(view), view.texture);
    if (!pass_) return;
    gpu_.framebuffers.pass.bind(attachments_);
    gl_.Enable(GL_SCISSOR_TEST);
    set_pipeline_state(gpu_, pipeline_->desc);
}

void Passes::apply_bindings() {
    if (!std::exchange(sets_changed_, false)) return;
    for (const core::TextureView& view : bindings_.views_to_copy(*program_, sets_)) copy_for_sampling(view);
    bindings_.apply(*program_, sets_);
}

void Passes::operator()(const command::Draw& draw) {
    apply_bindings();
    geometry_.draw(draw);
}

void Passes::operator()(const command::DrawIndirect& draw) {
    apply_bindings();
    geometry_.draw(draw);
}

void Passes::before_dispatch() {
    // llvmpipe 22 starts a dispatch without finishing the drawing before it, unless its bindings have changed.
    if (gpu_.adapter.type == AdapterType::cpu) gl_.MemoryBarrier(GL_ALL_BARRIER_BITS);
    bindings_.forget();
    apply_bindings();
}

void Passes::operator()(const command::Dispatch& dispatch) {
    before_dispatch();
    gl_.DispatchCompute(dispatch.x, dispatch.y, dispatch.z);
    gl_.UseProgram(0);
}

void Passes::operator()(const command::DispatchIndirect& dispatch) {
    before_dispatch();
    gl_.BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, object_of<Buffer>(dispatch.buffer).name());
    gl_.DispatchComputeIndirect(GLintptr(dispatch.offset));
    gl_.UseProgram(0);
}

} // namespace verso::gles
