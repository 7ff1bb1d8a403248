#include "raster/engine.h"

#include "base/fail.h"
#include "raster/sampling/bound_kinds.h"

#include <set>

namespace verso::raster {
namespace {

const jit::MachineCode& code_for(const jit::Routine& routine, const DescriptorSets& sets) {
    const BoundKinds kinds(routine.interface().images, sets);
    return routine.variant(kinds.key(), kinds.writer());
}

struct Variant {
    const jit::Routine* routine;
    const DescriptorSets* sets;
};

/// Gives each draw its shaders' code, for the kinds of images that it is drawn with. Returns what has yet to be
/// compiled.
std::vector<Variant> find_shaders(Pass& pass) {
    std::vector<Variant> missing;
    std::set<std::pair<const jit::Routine*, std::string>> listed;
    pass.shader_scratch_bytes = 0;
    const auto find = [&](const jit::Routine* routine, const DescriptorSets& sets) -> const jit::MachineCode* {
        if (routine == nullptr) return nullptr;
        const BoundKinds kinds(routine->interface().images, sets);
        const jit::MachineCode* code = routine->compiled_variant(kinds.key());
        if (code != nullptr)
            pass.shader_scratch_bytes = std::max(pass.shader_scratch_bytes, code->scratch_bytes);
        else if (listed.emplace(routine, kinds.key()).second)
            missing.push_back({routine, &sets});
        return code;
    };
    const DrawState* last = nullptr;
    const jit::MachineCode *vertex = nullptr, *fragment = nullptr;
    for (DrawState& state : pass.states) {
        if (last == nullptr || last->pipeline != state.pipeline || last->sets != state.sets) {
            const auto& pipeline = static_cast<const Pipeline&>(*state.pipeline);
            vertex = find(pipeline.vertex.get(), state.sets);
            fragment = find(pipeline.fragment.get(), state.sets);
        }
        if (vertex != nullptr) state.vertex_shader = vertex->function();
        if (fragment != nullptr) state.fragment_shader = fragment->function(), state.fragment_lanes = fragment->lanes;
        last = &state;
    }
    return missing;
}

} // namespace

Pipeline::Pipeline(const PipelineSource& source, Engine& engine) {
    plan(source, [&](const Shader& shader, jit::ComponentMask wanted) {
        std::shared_ptr<const jit::Routine>& routine = shader.code().stage == Stage::vertex ? vertex : fragment;
        routine = engine.compile(shader, source.specialization, wanted);
        return routine->interface();
    });
    if (!shades_fragments) fragment = nullptr;
    debugger = engine.debugger();
    if (debugger == nullptr) return;
    vertex_debug_id = debugger->id_of(source.vertex);
    shares_vertices = false; // Or it might tell of a vertex that no index names.
}

Engine::Engine(InstructionSet set, uint32_t threads, std::chrono::milliseconds shader_timeout,
               Debugger::Listener listener)
    : debugger_(listener ? std::make_unique<Debugger>(std::move(listener)) : nullptr),
      workers_(set, threads, shader_timeout, debugger_.get()),
      jit_(set),
      renderers_(workers_) {}

std::shared_ptr<const jit::Routine> Engine::compile(const Shader& shader,
                                                    std::span<const Specialization> specialization,
                                                    jit::ComponentMask wanted_outputs) {
    const std::optional<uint32_t> debug_id = debugger_ ? std::optional(debugger_->id_of(shader)) : std::nullopt;
    return jit_.request(shader, specialization, wanted_outputs, debug_id).value();
}

Result<void> Engine::outcome() {
    if (debugger_) debugger_->report();
    if (!workers_.watchdog().expired()) return {};
    return fail(ErrorCode::device_lost,
                "A shader ran for over {} ms; end its loop, or raise DeviceOptions::shader_timeout.",
                workers_.watchdog().limit().count());
}

Result<void> Engine::draw(Pass& pass, ThreadTeam::Seat seat) {
    if (const std::vector<Variant> missing = find_shaders(pass); !missing.empty()) {
        workers_.for_each(seat, missing.size(), 1, 0,
                          [&](size_t index, Worker&) { code_for(*missing[index].routine, *missing[index].sets); });
        if (!find_shaders(pass).empty()) return outcome(); // Another pass has run for too long meanwhile.
    }
    renderers_.render(pass, seat);
    return outcome();
}

Result<void> Engine::compute(const Dispatch& dispatch, ThreadTeam::Seat seat) {
    const jit::MachineCode& code = code_for(dispatch.routine, dispatch.sets);
    const ShaderFunction shader = code.function();
    const uint32_t across = dispatch.workgroups[0], down = dispatch.workgroups[1];
    const uint64_t count = uint64_t(across) * down * dispatch.workgroups[2];
    if (count == 0) return {};
    const uint64_t at_once =
        dispatch.routine.interface().uses_atomic_results ? count : count / (16 * workers_.size()) + 1;
    const auto run_workgroup = [&](size_t index, Worker& worker) {
        worker.bind(dispatch.sets, dispatch.constants);
        worker.lane_count = batch_lanes;
        worker.workgroup_count = dispatch.workgroups;
        worker.workgroup_id = {uint32_t(index % across), uint32_t(index / across % down),
                               uint32_t(index / across / down)};
        shader(worker);
    };
    workers_.for_each(seat, count, at_once, code.scratch_bytes, run_workgroup);
    return outcome();
}

} // namespace verso::raster
