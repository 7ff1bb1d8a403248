// A composite input or output becomes a private variable, copied from or to one new variable for each location by a
// wrapper around the entry point. The optimizer then dissolves the wrapper and the copies.
#include "compiler/interface.h"

#include "bundle/limits.h"

#include <algorithm>
#include <bit>

namespace verso::compiler {
namespace {

using bundle::Interpolation;

class LeafFinder {
public:
    explicit LeafFinder(const Module& module) : module_(module) {}

    void visit(Leaf leaf, Subject subject) {
        if (leaves.size() > bundle::location_count || module_.decoration(subject, spv::DecorationBuiltIn)) return;
        next_location_ = module_.decoration(subject, spv::DecorationLocation).value_or(next_location_);
        if (module_.decoration(subject, spv::DecorationCentroid) && leaf.variable.interpolation != Interpolation::flat)
            leaf.variable.interpolation = Interpolation::centroid;
        if (module_.decoration(subject, spv::DecorationFlat)) leaf.variable.interpolation = Interpolation::flat;

        const Instruction& type = module_[leaf.type];
        const std::vector<Id> parts = module_.parts(leaf.type, bundle::location_count + 1);
        for (uint32_t index = 0; index < parts.size(); ++index) {
            const bool is_member = type.op == spv::OpTypeStruct;
            Leaf part = leaf;
            part.type = parts[index];
            part.path.push_back(index);
            if (is_member && !part.variable.name.empty()) part.variable.name += '.';
            part.variable.name += is_member ? module_.name({type.id, index}) : '[' + std::to_string(index) + ']';
            visit(std::move(part), is_member ? Subject(type.id, index) : Subject(0));
        }
        if (!parts.empty() || type.op == spv::OpTypeStruct) return;

        leaf.variable.location = next_location_++;
        leaf.variable.components = type.op == spv::OpTypeVector ? type[1] : 1;
        leaf.variable.type = scalar_type_of(module_, leaf.type);
        leaves.push_back(std::move(leaf));
    }

    std::vector<Leaf> leaves;

private:
    const Module& module_;
    uint32_t next_location_ = 0;
};

/// A part of a variable that has become private, and the input or output that stands for it.
struct Copy {
    Id whole;
    Words path;
    Id part;
};

bool describes_interface(spv::Decoration decoration) {
    return decoration == spv::DecorationLocation || decoration == spv::DecorationFlat ||
           decoration == spv::DecorationCentroid || decoration == spv::DecorationInvariant ||
           decoration == spv::DecorationBuiltIn || decoration == spv::DecorationBlock ||
           decoration == spv::DecorationComponent;
}

void split_locations(Module& module, Id variable, std::vector<Copy>& copies) {
    const auto storage = spv::StorageClass(module[variable][0]);
    for (const Leaf& leaf : leaves_of(module, variable)) {
        const Id part = module.add_variable(storage, leaf.type);
        module.decorate(part, spv::DecorationLocation, {leaf.variable.location});
        if (leaf.variable.interpolation == Interpolation::flat) module.decorate(part, spv::DecorationFlat);
        if (leaf.variable.interpolation == Interpolation::centroid) module.decorate(part, spv::DecorationCentroid);
        copies.push_back({variable, leaf.path, part});
    }
}

bool is_reached(const Module& module, Id variable, uint32_t member) {
    return std::ranges::any_of(module.code, [&](const Instruction& chain) {
        return (chain.op == spv::OpAccessChain || chain.op == spv::OpInBoundsAccessChain) && chain[0] == variable &&
               chain.operands.size() > 1 && bits_of(module[chain[1]]) == member;
    });
}

/// Of gl_PerVertex, only the position has any effect, and the clip distances if the shader mentions them. Those may
/// also stand alone.
void split_built_ins(Module& module, Id variable, std::vector<Copy>& copies) {
    const auto split = [&](Words path, Id type, spv::BuiltIn built_in) {
        copies.push_back({variable, std::move(path), module.add_variable(spv::StorageClassOutput, type)});
        module.decorate(copies.back().part, spv::DecorationBuiltIn, {built_in});
    };
    const Instruction& type = module[module.pointee(variable)];
    if (module.decoration(variable, spv::DecorationBuiltIn) == spv::BuiltInClipDistance && module.first_use(variable))
        split({}, type.id, spv::BuiltInClipDistance);
    for (uint32_t member = 0; type.op == spv::OpTypeStruct && member < type.operands.size(); ++member) {
        const auto built_in = module.decoration({type.id, member}, spv::DecorationBuiltIn);
        if (built_in == spv::BuiltInClipDistance && is_reached(module, variable, member))
            split({member}, type[member], spv::BuiltInClipDistance);
        if (built_in != spv::BuiltInPosition) continue;
        split({member}, type[member], spv::BuiltInPosition);
        if (module.decoration({type.id, member}, spv::DecorationInvariant))
            module.decorate(copies.back().part, spv::DecorationInvariant);
    }
}

std::vector<Id> variables_in(const Module& module, spv::StorageClass storage) {
    std::vector<Id> variables;
    for (const Instruction& global : module.globals)
        if (global.op == spv::OpVariable && global[0] == uint32_t(storage)) variables.push_back(global.id);
    return variables;
}

/// Adds what has lost its place in the interface to `retired`.
std::vector<Copy> split_variables(Module& module, spv::StorageClass storage, std::vector<Id>& retired) {
    std::vector<Copy> copies;
    for (const Id variable : variables_in(module, storage)) {
        const Id type = module.pointee(variable);
        const auto built_in = module.decoration(variable, spv::DecorationBuiltIn);
        const bool is_idle = module.model() == spv::ExecutionModelFragment && !module.first_use(variable);
        const bool stays_whole = module.parts(type, 1).empty() || (built_in && storage == spv::StorageClassInput);
        if (stays_whole && built_in != spv::BuiltInPointSize && !is_idle) continue;
        if (!is_idle) split_locations(module, variable, copies);
        split_built_ins(module, variable, copies);
        module.move_variable(variable, spv::StorageClassPrivate);
        Id block = type;
        while (module[block].op == spv::OpTypeArray) block = module[block][0];
        retired.insert(retired.end(), {variable, block});
    }
    return copies;
}

void set_point_size(Module& module) {
    const Id real = module.declare(spv::OpTypeFloat, 0, {32});
    const Id size = module.add_variable(spv::StorageClassOutput, real);
    module.decorate(size, spv::DecorationBuiltIn, {spv::BuiltInPointSize});
    module.store(size, module.declare(spv::OpConstant, real, {std::bit_cast<uint32_t>(1.0f)}));
}

/// Where a built-in variable's value is in the push constants. A draw is never one of many, so its index has no place.
struct DrawParameter {
    Id variable;
    std::optional<uint32_t> offset;
};

std::vector<DrawParameter> retire_draw_parameters(Module& module, std::vector<Id>& retired) {
    std::vector<DrawParameter> parameters;
    for (const Id variable : variables_in(module, spv::StorageClassInput)) {
        switch (module.decoration(variable, spv::DecorationBuiltIn).value_or(spv::BuiltInMax)) {
        case spv::BuiltInBaseVertex: parameters.push_back({variable, bundle::base_vertex_offset}); break;
        case spv::BuiltInBaseInstance: parameters.push_back({variable, bundle::base_instance_offset}); break;
        case spv::BuiltInDrawIndex: parameters.push_back({variable}); break;
        default: continue;
        }
        module.move_variable(variable, spv::StorageClassPrivate);
        retired.push_back(variable);
    }
    module.preamble.remove_if([](const Instruction& instruction) {
        return instruction.op == spv::OpCapability && instruction[0] == spv::CapabilityDrawParameters;
    });
    return parameters;
}

/// From a block of its own, which `flatten_blocks` later joins to any other.
Id load_draw_parameter(Module& module, const DrawParameter& parameter) {
    const Id type = module.pointee(parameter.variable);
    if (!parameter.offset) return module.declare(spv::OpConstant, type, {0});
    const Id block = module.add_global(spv::OpTypeStruct, 0, {type});
    module.decorate(block, spv::DecorationBlock);
    module.decorate({block, 0}, spv::DecorationOffset, {*parameter.offset});
    return module.load(module.access(module.add_variable(spv::StorageClassPushConstant, block), {0}, type));
}

/// Before SPIR-V 1.3, a storage buffer is a uniform whose type says otherwise.
void modernize_storage_buffers(Module& module) {
    for (const Id variable : variables_in(module, spv::StorageClassUniform))
        if (module.decoration(module.pointee(variable), spv::DecorationBufferBlock))
            module.move_variable(variable, spv::StorageClassStorageBuffer);
    for (Instruction& note : module.decorations)
        if (note.op == spv::OpDecorate && note[1] == spv::DecorationBufferBlock)
            note.operands[1] = spv::DecorationBlock;
}

} // namespace

std::vector<Leaf> leaves_of(const Module& module, Id variable) {
    LeafFinder finder(module);
    finder.visit({.variable = {{.name = module.name(variable)}}, .type = module.pointee(variable)}, variable);
    return std::move(finder.leaves);
}

bundle::ScalarType scalar_type_of(const Module& module, Id scalar_or_vector) {
    const Instruction& type = module[scalar_or_vector];
    switch (type.op) {
    case spv::OpTypeVector: return scalar_type_of(module, type[0]);
    case spv::OpTypeInt: return type[1] ? bundle::ScalarType::signed_integer : bundle::ScalarType::unsigned_integer;
    case spv::OpTypeBool: return bundle::ScalarType::boolean;
    default: return bundle::ScalarType::floating;
    }
}

void normalize_interface(Module& module) {
    modernize_storage_buffers(module);

    std::vector<Id> retired;
    const std::vector<DrawParameter> parameters = retire_draw_parameters(module, retired);
    const std::vector<Copy> inputs = split_variables(module, spv::StorageClassInput, retired);
    const std::vector<Copy> outputs = split_variables(module, spv::StorageClassOutput, retired);
    module.undecorate(retired, describes_interface);

    const auto within_whole = [&](const Copy& copy) {
        return module.access(copy.whole, copy.path, module.pointee(copy.part));
    };
    const auto copy_in = [&] {
        for (const DrawParameter& parameter : parameters)
            module.store(parameter.variable, load_draw_parameter(module, parameter));
        for (const Copy& copy : inputs) {
            const Id value = module.load(copy.part);
            module.store(within_whole(copy), value);
        }
    };
    const auto copy_out = [&] {
        for (const Copy& copy : outputs) module.store(copy.part, module.load(within_whole(copy)));
        if (module.model() == spv::ExecutionModelVertex) set_point_size(module);
    };
    module.wrap_entry_point(copy_in, copy_out);
}

bool mark_unwritten_storage(Module& module, const bundle::Reflection& reflection) {
    if (module.model() == spv::ExecutionModelGLCompute) return false;
    const size_t decorations = module.decorations.size();
    for (const Instruction& global : module.globals) {
        const auto slot = module.decoration(global.id, spv::DecorationBinding);
        if (!slot || module.decoration(global.id, spv::DecorationNonWritable)) continue;
        const uint32_t set = module.decoration(global.id, spv::DecorationDescriptorSet).value_or(0);
        const auto stores = [&](const bundle::BindingUse& use) {
            return use.set == set && use.slot == slot && use.written;
        };
        const Instruction& type = module[module.pointee(global.id)];
        const bool is_storage =
            global[0] == spv::StorageClassStorageBuffer || (type.op == spv::OpTypeImage && type[5] == 2);
        if (is_storage && std::ranges::none_of(reflection.bindings, stores))
            module.decorate(global.id, spv::DecorationNonWritable);
    }
    return module.decorations.size() != decorations;
}

} // namespace verso::compiler
