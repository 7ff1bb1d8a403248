#include "compiler/wgsl/program.h"

#include "base/fail.h"
#include "bundle/wgsl_interface.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace verso::compiler::wgsl {

void refuse(std::string_view what) { throw Exception(fail(ErrorCode::bad_shader, "WGSL lacks {}", what)); }

std::string joined(const Texts& texts, std::string_view separator) {
    std::string all;
    for (const std::string& text : texts) all.append(all.empty() ? "" : separator).append(text);
    return all;
}

std::string call(std::string_view function, const Texts& arguments) {
    return fmt::format("{}({})", function, joined(arguments));
}

std::string numeric_type(ScalarType scalar, uint32_t components) {
    if (scalar == ScalarType::boolean) return components == 1 ? "bool" : fmt::format("vec{}<bool>", components);
    const char letter = scalar == ScalarType::floating ? 'f' : scalar == ScalarType::signed_integer ? 'i' : 'u';
    return components == 1 ? fmt::format("{}32", letter) : fmt::format("vec{}{}", components, letter);
}

std::string swizzle(uint32_t first, uint32_t count) { return "." + std::string("xyzw").substr(first, count); }

std::string Program::type(Id id) {
    const spirv::Type& described = module.type(id);
    switch (described.kind) {
    case TypeKind::matrix: return fmt::format("mat{}x{}f", described.count, components_of(described.element));
    case TypeKind::array: return fmt::format("array<{}, {}>", type(described.element), size(described.length));
    case TypeKind::structure:
        if (declared_structs_.insert(id).second) {
            Texts members;
            for (const spirv::Member& member : described.members)
                members.push_back(fmt::format("m{}: {}", members.size(), type(member.type)));
            if (members.empty()) members.emplace_back("unused: u32"); // WGSL has no empty struct.
            declare(fmt::format("struct Struct{} {{ {} }}", id, joined(members)));
        }
        return fmt::format("Struct{}", id);
    default: return numeric_type(scalar_of(id), components_of(id));
    }
}

ScalarType Program::scalar_of(Id id) const {
    const spirv::Type& described = module.type(id);
    switch (described.kind) {
    case TypeKind::boolean: return ScalarType::boolean;
    case TypeKind::floating: return ScalarType::floating;
    case TypeKind::integer: return described.is_signed ? ScalarType::signed_integer : ScalarType::unsigned_integer;
    case TypeKind::vector:
    case TypeKind::matrix: return scalar_of(described.element);
    default: refuse("variables that hold pointers, textures or samplers");
    }
}

uint32_t Program::components_of(Id id) const {
    const spirv::Type& described = module.type(id);
    return described.kind == TypeKind::vector ? described.count : 1;
}

std::string Program::part(Id composite, uint32_t index) const {
    const TypeKind kind = module.type(composite).kind;
    if (kind == TypeKind::vector) return swizzle(index, 1);
    return kind == TypeKind::structure ? fmt::format(".m{}", index) : fmt::format("[{}]", index);
}

void Program::define(Id id, const std::string& expression) {
    definitions_[id] = {line(fmt::format("let v{} = {};", id, expression)), scopes_.size() - 1, scopes_.back()};
}

void Program::define_constant(Id id) {
    define(id, literal(id));
    Definition& definition = definitions_[id];
    definition.unused_constant.swap(lines_[definition.line].text);
}

std::string Program::value(Id id) {
    const auto found = definitions_.find(id);
    if (found == definitions_.end()) refuse("a way to pass pointers, textures or samplers around as values");
    Definition& definition = found->second;
    std::string& text = lines_[definition.line].text;
    if (text.empty()) text.swap(definition.unused_constant);

    // In SPIR-V a value outlives its block, so one that is used after it becomes a variable of the function.
    const bool in_scope = definition.depth < scopes_.size() && scopes_[definition.depth] == definition.scope;
    if (!in_scope && !std::exchange(definition.hoisted, true)) {
        text.erase(0, std::string_view("let ").size());
        declare_variable(fmt::format("var v{}: {};", id, type(module.type_id_of(id))));
    }
    return fmt::format("v{}", id);
}

std::string Program::value_as(Id id, ScalarType scalar) {
    const Id type_id = module.type_id_of(id);
    if (scalar_of(type_id) == scalar) return value(id);
    return fmt::format("bitcast<{}>({})", numeric_type(scalar, components_of(type_id)), value(id));
}

std::string Program::literal(Id constant) {
    return literal(module.type_id_of(constant), module.constant(constant).scalars);
}

std::string Program::literal(Id type_id, std::span<const uint32_t> scalars) {
    const spirv::Type& described = module.type(type_id);
    if (described.kind <= TypeKind::floating) return scalar_literal(scalar_of(type_id), scalars[0]);
    if (std::ranges::all_of(scalars, std::logical_not())) return call(type(type_id), {});
    Texts parts;
    for (uint32_t index = 0; index < described.count; ++index) {
        const Id part_type = module.part_type(type_id, index);
        parts.push_back(
            literal(part_type, scalars.subspan(module.part_start(type_id, index), module.type(part_type).scalars)));
    }
    return call(type(type_id), parts);
}

std::string Program::scalar_literal(ScalarType scalar, uint32_t bits) {
    switch (scalar) {
    case ScalarType::boolean: return bits ? "true" : "false";
    case ScalarType::unsigned_integer: return fmt::format("{}u", bits);
    case ScalarType::signed_integer: return bits == 0x80000000 ? "i32(-0x80000000)" : fmt::format("{}i", int32_t(bits));
    case ScalarType::floating: break;
    }
    // As a double, since the shortest text of the largest float lies just past it.
    if (const double number = std::bit_cast<float>(bits); std::isfinite(number)) return fmt::format("{}f", number);
    declare("fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }");
    return fmt::format("from_bits({:#x}u)", bits);
}

std::string Program::size(Id constant) const {
    if (const auto* fixed = fixed_value(constant)) return std::to_string(fixed->front());
    return bundle::wgsl::specialization_name(module.decorations(constant).specialization_id.value());
}

const std::vector<uint32_t>* Program::fixed_value(Id id) const {
    const auto found = module.constants.find(id);
    return found == module.constants.end() || found->second.specializable ? nullptr : &found->second.scalars;
}

std::string Program::let(const std::string& expression) {
    std::string name = fresh_name("t");
    line(fmt::format("let {} = {};", name, expression));
    return name;
}

void Program::declare(const std::string& text) {
    if (declared_.insert(text).second) declarations_.push_back(text);
}

size_t Program::line(const std::string& text) {
    lines_.push_back({scopes_.size(), text});
    return lines_.size() - 1;
}

void Program::open(const std::string& header) {
    // The limit is 127, and Chromium counts a statement and its block as two.
    if (scopes_.size() > 60) refuse("blocks nested over 60 deep, as in a long chain of `else if` (use `switch`)");
    scopes_.push_back(line(header.empty() ? "{" : header + " {") + 1);
}

void Program::close() {
    scopes_.pop_back();
    line("}");
}

std::string Program::finish(const std::string& signature) const {
    std::string text(reflection.reads_primitive_id ? bundle::wgsl::primitive_id_directive : "");
    if (reflection.clip_distances != 0) text += "enable clip_distances;\n";
    text += joined(declarations_, "\n") + "\n" + signature + " {\n";
    for (const std::string& variable : variables_) text.append(" ").append(variable).append("\n");
    for (const auto& [depth, content] : lines_)
        if (!content.empty()) text.append(depth, ' ').append(content).append("\n");
    return text + "}\n";
}

const bundle::NamedBinding& Program::binding_of(Id variable) const {
    const spirv::Decorations& place = module.decorations(variable);
    for (const bundle::NamedBinding& binding : reflection.bindings)
        if (binding.set == place.set && binding.slot == place.binding) return binding;
    refuse("resources without a binding");
}

} // namespace verso::compiler::wgsl
