#include "jit/compile.h"

#include "base/float_mode.h"
#include "bundle/shader_code.h"
#include "jit/lower/lower.h"
#include "jit/machine/allocate.h"
#include "jit/machine/simplify.h"
#include "jit/passes/passes.h"
#include "jit/translate/translate.h"
#include "spirv/refuse.h"

#include <algorithm>

namespace verso::jit {
namespace {

Target target_for([[maybe_unused]] InstructionSet instruction_set) {
#ifdef __aarch64__
    return arm_target();
#else
    return x86_target(instruction_set);
#endif
}

/// Which of the `count` Lanes at `start` in the Batch a node names, as a mask.
ComponentMask component_of(const Node& node, size_t start, size_t count) {
    const size_t index = (node.immediate - start) / sizeof(Lanes);
    return index < count ? ComponentMask(1) << index : 0;
}

/// A log is its thread's own, so its atomics need no order.
bool is_buffer_atomic(const Program& program, const Node& node) {
    if (node.op != Op::atomic) return false;
    const Memory& memory = program.memories[node.subject];
    return memory.kind == Memory::Kind::buffer && memory.binding.set < max_sets;
}

} // namespace

Interface interface_of(const Program& program) {
    Interface found;
    for (const NodeId id : program.order) {
        const Node& node = program.nodes[id];
        if (node.op == Op::image) found.images.push_back(program.images[node.subject]);
        found.discards |= node.op == Op::discard;
        found.writes_depth |= node.op == Op::output && node.immediate == offsetof(Batch, depth);
        // What an exchange leaves in memory tells which came last.
        found.uses_atomic_results |= is_buffer_atomic(program, node) && Atomic(node.immediate) >= Atomic::exchange;
        for (const NodeId argument : node.arguments) {
            const Node& input = program.nodes[argument];
            found.uses_atomic_results |= is_buffer_atomic(program, input);
            if (input.op != Op::batch_lanes) continue;
            found.inputs |= component_of(input, offsetof(Batch, inputs), 4 * max_locations);
            found.frag_coord |= uint8_t(component_of(input, offsetof(Batch, position), 4));
            found.reads_front_facing |= input.immediate == offsetof(Batch, front_facing);
        }
    }
    std::ranges::sort(found.images);
    found.images.erase(std::ranges::unique(found.images).begin(), found.images.end());
    if (found.images.size() > max_image_uses)
        spirv::refuse("it pairs images and samplers in more than {} ways", max_image_uses);
    return found;
}

Program program_of(const Source& source, const ImageWriter& image_writer) {
    const DefaultFloatMode mode;
    const bundle::ShaderCode& code = source.shader.code();
    const std::vector<uint32_t>& words = source.debug_id && !code.debug.spirv.empty() ? code.debug.spirv : code.spirv;
    Program program = translate(spirv::read_module(words, source.specialization).value(), source, image_writer);
    prune(program);
    check_memory_limit(program);
    return program;
}

MachineCode compile(Program program, InstructionSet instruction_set) {
    const Target target = target_for(instruction_set);
    mask(program, find_divergence(program));
    prune(program);
    arrange_lookups(program);
    const Schedule regions = schedule(program, target.width);

    Code code = lower(std::exchange(program, {}), regions, target); // The later steps reuse the program's memory.
    const Flow flow(code);
    remove_unused(code);
    merge_copies(code, flow);
    const PlacedCode placed = allocate(std::move(code), flow, target);
    return {target.encode(target, placed), size_t(regions.scratch_bytes) + placed.frame_bytes, regions.lanes};
}

} // namespace verso::jit
