#include "spirv/module.h"

#include "spirv/refuse.h"

namespace verso::spirv {

uint32_t Instruction::operand(size_t index) const {
    if (index >= operands.size()) refuse("a SPIR-V instruction with opcode {} is too short", uint32_t(op));
    return operands[index];
}

const Type& Module::type(Id id) const {
    const auto found = types.find(id);
    if (found == types.end()) refuse("SPIR-V id {} is not a type", id);
    return found->second;
}

const Constant& Module::constant(Id id) const {
    const auto found = constants.find(id);
    if (found == constants.end()) refuse("SPIR-V id {} is not a constant", id);
    return found->second;
}

Id Module::type_id_of(Id value) const {
    if (value >= value_types.size() || value_types[value] == 0) refuse("SPIR-V id {} is not a value", value);
    return value_types[value];
}

Id Module::part_type(Id composite, uint32_t index) const {
    const Type& whole = type(composite);
    if (whole.kind == TypeKind::runtime_array) return whole.element;
    if (index >= whole.count) refuse("SPIR-V type {} has no part {}", composite, index);
    return whole.kind == TypeKind::structure ? whole.members[index].type : whole.element;
}

uint32_t Module::part_start(Id composite, uint32_t index) const {
    const Type& whole = type(composite);
    const Type& part = type(part_type(composite, index));
    if (whole.kind != TypeKind::structure) return index * part.scalars;
    uint32_t start = 0;
    for (const Member& member : std::span(whole.members).first(index)) start += type(member.type).scalars;
    return start;
}

const Decorations& Module::decorations(Id id) const {
    static const Decorations none;
    const auto found = decorated.find(id);
    return found == decorated.end() ? none : found->second;
}

} // namespace verso::spirv
