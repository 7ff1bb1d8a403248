// The rasterizer: it draws passes and runs compute shaders on the processor's cores, to the same bytes on any of them.
//
// It knows nothing of devices, handles or commands. Its caller, the software back end, keeps texels in a TexelStore,
// makes a Pipeline of each pipeline, gathers a Pass, and hands that to the Engine. Everything that it is given has
// been validated and is within `limits.h`, and the caller holds a DefaultFloatMode. What shaders compute is not
// trusted: no index or coordinate reaches outside its buffer or image.
//
//   rules/      the arithmetic that decides each bit, for any number of lanes
//   geometry/   from draws to triangles, sorted by tile
//   tiles/      from a tile's triangles to its pixels
//   sampling/   the texture lookups of shaders, which it writes into their code
//   simd/       the vector operations that the first three are written in
//
// A *kernel* is code of those rooms that is compiled for each instruction set. A *lane* is one vertex, pixel or
// invocation in a vector, and a *batch* is the lanes that a shader runs on at once. A caller that does not want to
// wait puts its calls into a TaskGraph, which makes them on the engine's threads.
#pragma once

#include "jit/jit.h"
#include "raster/renderer_pool.h"

namespace verso::raster {

class Engine;

struct Pipeline : PipelineState {
    /// Compiles the shaders. Throws an Exception if one is refused.
    Pipeline(const PipelineSource& source, Engine& engine);

    std::shared_ptr<const jit::Routine> vertex, fragment; ///< The second only if it `shades_fragments`.
};

/// A grid of workgroups of one compute shader.
struct Dispatch {
    const jit::Routine& routine;
    DescriptorSets sets;
    const std::byte* constants;
    std::array<uint32_t, 3> workgroups;
};

class Engine {
public:
    /// 0 threads is all that the process may use. With a `listener`, shaders are debugged, and it hears what they log.
    Engine(InstructionSet set, uint32_t threads, std::chrono::milliseconds shader_timeout, Debugger::Listener listener);

    /// Throws an Exception if the shader is refused.
    std::shared_ptr<const jit::Routine> compile(const Shader& shader, std::span<const Specialization> specialization,
                                                jit::ComponentMask wanted_outputs = 0);
    /// Null without a listener. With one, calls of `draw` and `compute` must not overlap.
    Debugger* debugger() const { return debugger_.get(); }
    ThreadTeam& threads() { return workers_.threads(); }

    /// Both return when the work is done, with the calling thread as one of the workers. Calls from different seats may
    /// overlap. Their error is `device_lost`, for a shader that runs for too long. They may throw std::bad_alloc.
    Result<void> draw(Pass& pass, ThreadTeam::Seat seat);
    Result<void> compute(const Dispatch& dispatch, ThreadTeam::Seat seat);

private:
    Result<void> outcome();

    std::unique_ptr<Debugger> debugger_;
    WorkerPool workers_;
    jit::Jit jit_;
    RendererPool renderers_;
};

} // namespace verso::raster
