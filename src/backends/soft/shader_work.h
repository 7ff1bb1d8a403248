#pragma once

#include "backends/bridge/gatherer.h"
#include "backends/soft/resources.h"
#include "raster/engine.h"

namespace verso::soft {

/// Has the engine run each pass and dispatch.
class ShaderWork : public bridge::Gatherer {
public:
    explicit ShaderWork(raster::Engine& engine) : engine_(engine) {}

    using Gatherer::operator();
    void operator()(const core::command::DrawIndirect& draw) {
        add_indirect(draw, bridge::bytes_at(draw.buffer, draw.offset));
    }
    void operator()(const core::command::EndPass&) {
        if (status_) status_ = engine_.draw(pass(), seat_);
    }
    void operator()(const core::command::Dispatch& dispatch) {
        const jit::Routine& routine = *pipeline().as<ComputeRoutine>().routine;
        if (status_)
            status_ = engine_.compute({routine, sets(), constants(), {dispatch.x, dispatch.y, dispatch.z}}, seat_);
    }
    void operator()(const core::command::DispatchIndirect& dispatch) {
        (*this)(dispatch_from(bridge::bytes_at(dispatch.buffer, dispatch.offset)));
    }

protected:
    ThreadTeam::Seat seat_{};
    Result<void> status_; ///< After an error, no more shaders are run.

private:
    raster::Engine& engine_;
};

} // namespace verso::soft
