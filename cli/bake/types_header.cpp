// Every gap in a block becomes a member, so that a struct's layout does not depend on the compiler's rules.
#include "types_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace verso {
namespace {

constexpr uint64_t scalar_bytes = 4;

constexpr std::string_view preamble = R"(// Written by verso-bake.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace {} {{

/// An element of an array, or a column of a matrix, that a gap follows.
template <class T, std::size_t Stride>
struct Padded {{
    constexpr Padded() = default;
    constexpr Padded(const T& given) : value(given) {{}}

    T value{{}};
    std::array<std::byte, Stride - sizeof(T)> padding{{}};
}};
)";

/// Names that C++ cannot use: its keywords, the macros of common systems, and those that the header itself takes.
/// The keyword for assembly is left out, as GLSL and HLSL reserve it too.
constexpr std::string_view forbidden_names =
    " alignas alignof and and_eq auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor"
    " xor_eq errno far linux near NULL unix Padded std ";

/// Hands out identifiers that differ from each other.
class Scope {
public:
    Scope(std::initializer_list<std::string> taken = {}) : taken_(taken) {}

    std::string add(std::string_view wanted, std::string_view otherwise = "unnamed") {
        std::string stem;
        for (const char letter : wanted) {
            if (std::isalnum(static_cast<unsigned char>(letter)))
                stem += letter;
            else if (!stem.empty() && !stem.ends_with('_'))
                stem += '_';
        }
        if (stem.ends_with('_') && !wanted.ends_with('_')) stem.pop_back();
        if (stem.empty()) stem = otherwise;
        if (std::isdigit(static_cast<unsigned char>(stem[0]))) stem.insert(0, "n");
        if (forbidden_names.find(' ' + stem + ' ') != std::string_view::npos) stem += '_';
        std::string name = stem;
        for (int count = 2; !taken_.insert(name).second; ++count)
            name = fmt::format("{}{}{}", stem, stem.ends_with('_') ? "" : "_", count);
        return name;
    }

private:
    std::set<std::string> taken_;
};

struct Type {
    std::string text;
    uint64_t bytes = 0;
};

/// Nothing where C++ cannot say it, as when HLSL packs a member into the gap that ends an array.
using MaybeType = std::optional<Type>;

MaybeType element_of(const MaybeType& type, uint32_t stride) {
    if (!type || type->bytes > stride) return {};
    return Type{type->bytes == stride ? type->text : fmt::format("Padded<{}, {}>", type->text, stride), stride};
}

MaybeType array_of(const MaybeType& element, uint32_t length) {
    if (!element) return {};
    return Type{fmt::format("std::array<{}, {}>", element->text, length), element->bytes * length};
}

bool is_open_ended(const ShaderMember& member) { return !member.arrays.empty() && member.arrays[0].length == 0; }

class ShaderWriter {
public:
    ShaderWriter(std::string scope, ShaderReflection reflection)
        : scope_(std::move(scope)),
          reflection_(std::move(reflection)),
          names_{scope_, "set", "slot", "input", "output", "constant_id"} {}

    std::string write() {
        text_ = fmt::format("\nnamespace {} {{\n", scope_);
        for (const ShaderStruct& holder : reflection_.structs) note_strides(holder);
        for (uint32_t index = 0; index < reflection_.structs.size(); ++index) structs_.push_back(write_struct(index));
        write_numbers("set", reflection_.bindings, &ShaderBinding::set);
        write_numbers("slot", reflection_.bindings, &ShaderBinding::slot);
        write_numbers("input", reflection_.inputs, &ShaderVariable::location);
        write_numbers("output", reflection_.outputs, &ShaderVariable::location);
        write_numbers("constant_id", reflection_.specialization, &ShaderConstant::id);
        return text_ + fmt::format("\n}} // namespace {}\n", scope_);
    }

private:
    /// Of one element, for a member that runs to the buffer's end.
    MaybeType type_of(const ShaderMember& member) const {
        constexpr std::array scalars{"float", "std::int32_t", "std::uint32_t"};
        MaybeType type = Type{scalars.at(size_t(member.type)), scalar_bytes};
        if (member.struct_index) type = structs_[*member.struct_index];
        const bool by_rows = member.row_major;
        if (member.components > 1) type = array_of(type, by_rows ? member.columns : member.components);
        if (member.columns > 1)
            type = array_of(element_of(type, member.matrix_stride), by_rows ? member.components : member.columns);
        for (auto array = member.arrays.rbegin(); array != member.arrays.rend(); ++array) {
            type = element_of(type, array->stride);
            if (array->length != 0) type = array_of(type, array->length);
        }
        return type;
    }

    /// A struct that arrays hold is padded to their least stride, so that its elements need no wrapper.
    void note_strides(const ShaderStruct& holder) {
        for (const ShaderMember& member : holder.members) {
            if (!member.struct_index || member.arrays.empty()) continue;
            const uint32_t stride = member.arrays.back().stride;
            uint32_t& least = strides_.try_emplace(*member.struct_index, stride).first->second;
            least = std::min(least, stride);
        }
    }

    MaybeType write_struct(uint32_t index) {
        const std::string name = names_.add(reflection_.structs[index].name, "Block");
        std::vector<ShaderMember> members = reflection_.structs[index].members;
        std::ranges::sort(members, {}, &ShaderMember::offset);

        Scope fields{name};
        std::string body, assertions;
        uint64_t end = 0;
        const auto pad_to = [&](uint64_t offset) {
            if (offset > end)
                body += fmt::format("    std::array<std::byte, {}> {}{{}};\n", offset - end,
                                    fields.add(fmt::format("padding_{}", end)));
            end = std::max(end, offset);
        };
        for (const ShaderMember& member : members) {
            const MaybeType type = type_of(member);
            const std::string field = fields.add(member.name, fmt::format("at_{}", member.offset));
            if (!type || member.offset < end) {
                text_ +=
                    fmt::format("\nstruct {}; // No C++ struct has this layout: `{}` overlaps a gap.\n", name, field);
                return {};
            }
            pad_to(member.offset);
            if (is_open_ended(member)) {
                body += fmt::format("    using {} = {};\n    static constexpr std::size_t {} = {};\n",
                                    fields.add(field + "_element"), type->text, fields.add(field + "_offset"), end);
                continue;
            }
            body += fmt::format("    {} {}{{}};{}\n", type->text, field, member.row_major ? " // Row by row." : "");
            assertions += fmt::format("static_assert(offsetof({}, {}) == {});\n", name, field, member.offset);
            end += type->bytes;
        }
        pad_to(strides_[index]);
        if (end != 0) assertions += fmt::format("static_assert(sizeof({}) == {});\n", name, end);
        text_ += fmt::format("\nstruct {} {{\n{}}};\n{}", name, body, assertions);
        // By its full name, since a member may be named as its type is.
        return end != 0 ? MaybeType({scope_ + "::" + name, end}) : std::nullopt;
    }

    template <class Item>
    void write_numbers(std::string_view group, const std::vector<Item>& items, uint32_t Item::* number) {
        if (items.empty()) return;
        Scope names;
        text_ += fmt::format("\nnamespace {} {{\n", group);
        for (const Item& item : items)
            text_ += fmt::format("inline constexpr std::uint32_t {} = {};\n", names.add(item.name), item.*number);
        text_ += fmt::format("}} // namespace {}\n", group);
    }

    std::string scope_;
    ShaderReflection reflection_;
    Scope names_;
    std::vector<MaybeType> structs_;
    std::map<uint32_t, uint32_t> strides_; ///< By the place of a struct.
    std::string text_;
};

} // namespace

std::string types_header(const std::string& scope, std::span<const Shader> shaders) {
    std::string text = fmt::format(fmt::runtime(preamble), scope);
    Scope names;
    for (const Shader& shader : shaders) text += ShaderWriter(names.add(shader.name()), shader.reflection()).write();
    return text + fmt::format("\n}} // namespace {}\n", scope);
}

} // namespace verso
