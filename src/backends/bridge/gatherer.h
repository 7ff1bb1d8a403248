#pragma once

#include "core/seam/commands.h"
#include "raster/pass.h"

namespace verso::bridge {

/// Gathers the commands of each pass and dispatch. A back end adds those that start work or read memory: EndPass,
/// Dispatch, DrawIndirect and DispatchIndirect.
class Gatherer {
public:
    void operator()(const core::command::LoadConstants& load) { constants_block_ = load.block; }
    void operator()(const core::command::SetConstants& set) {
        pass_.constants = constants_block_;
        constants_ = constants_block_.data() + set.offset;
    }
    void operator()(const core::command::SetPipeline& set);
    void operator()(const core::command::SetBindings& set);

    void operator()(const core::command::BeginPass& begin);
    void operator()(const core::command::SetVertexBuffer& set);
    void operator()(const core::command::SetIndexBuffer& set);
    void operator()(const core::command::SetViewport& set) { changed().viewport = set.viewport; }
    void operator()(const core::command::SetScissor& set) { changed().scissor = set.region; }
    void operator()(const core::command::SetBlendConstant& set) { changed().blend_constant = set.color; }
    void operator()(const core::command::SetStencilReference& set) { changed().stencil_reference = set.value; }
    void operator()(const core::command::BeginQuery& begin) { changed().query = answers_ + begin.index; }
    void operator()(const core::command::EndQuery&) { changed().query = nullptr; }
    void operator()(const core::command::Draw& draw);

protected:
    /// `bytes` are the draw's counts, where the host can read them.
    void add_indirect(const core::command::DrawIndirect& draw, const std::byte* bytes);

    /// Likewise. Past the limit it is empty, as in WebGPU.
    static core::command::Dispatch dispatch_from(const std::byte* bytes);

    raster::Pass& pass() { return pass_; }
    // For a dispatch.
    const core::PipelineRecord& pipeline() const { return *pipeline_; }
    const raster::DescriptorSets& sets() const { return state_.sets; }
    const std::byte* constants() const { return constants_; }

private:
    raster::DrawState& changed() {
        state_is_listed_ = false;
        return state_;
    }

    raster::Pass pass_;
    uint64_t* answers_ = nullptr;
    const core::PipelineRecord* pipeline_ = nullptr;
    raster::DrawState state_;
    bool state_is_listed_ = false;
    Bytes constants_block_;
    const std::byte* constants_ = nullptr;
};

} // namespace verso::bridge
