// The commands of render passes and dispatches. Core measures from the top left, and so does GL here, since textures
// hold their top row first: no rectangle is flipped.
#pragma once

#include "backends/gles/bindings.h"
#include "backends/gles/geometry.h"
#include "backends/gles/transfers.h"

namespace verso::gles {

class Passes {
public:
    Passes(DeviceContext& gpu, Transfers& transfers)
        : gpu_(gpu), gl_(gpu.gl), transfers_(transfers), bindings_(gpu), geometry_(gpu) {}

    void operator()(const command::ZeroTexture& zero);
    void operator()(const command::BeginPass& pass);
    void operator()(const command::EndPass& end);

    void operator()(const command::LoadConstants& load) { constants_ = load.block.data(); }
    void operator()(const command::SetPipeline& set);
    void operator()(const command::SetBindings& set);
    void operator()(const command::SetConstants& set);
    void operator()(const command::SetVertexBuffer& set) { geometry_(set); }
    void operator()(const command::SetIndexBuffer& set) { geometry_(set); }
    void operator()(const command::SetViewport& set);
    void operator()(const command::SetScissor& set);
    void operator()(const command::SetBlendConstant& set);
    void operator()(const command::SetStencilReference& set);

    void operator()(const command::Draw& draw);
    void operator()(const command::DrawIndirect& draw);
    void operator()(const command::Dispatch& dispatch);
    void operator()(const command::DispatchIndirect& dispatch);

private:
    void clear(GLint draw_buffer, Format format, const Color& color) const;
    void clear(const command::BeginPass& pass) const;
    void resolve(const command::BeginPass& pass);
    void discard(const command::BeginPass& pass);
    void tell_scissor_corner() const;
    void copy_for_sampling(const core::TextureView& view);
    void apply_bindings();
    void set_clip_distances(uint32_t count);
    void before_dispatch();

    DeviceContext& gpu_;
    const Gl& gl_;
    Transfers& transfers_;
    Bindings bindings_;
    Geometry geometry_;

    const command::BeginPass* pass_ = nullptr;
    Framebuffer::Attachments attachments_;
    const core::PipelineRecord* pipeline_ = nullptr;
    const Program* program_ = nullptr;
    const std::byte* constants_ = nullptr;
    BindingSets sets_{};
    bool sets_changed_ = false;
    std::unique_ptr<Texture> depth_copy_; ///< Attached in place of depth that the pass samples.
    uint32_t clip_distances_ = 0;
    Region scissor_;
    uint8_t stencil_reference_ = 0;
};

} // namespace verso::gles
