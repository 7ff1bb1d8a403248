// A module as some compiler wrote it, which may not be valid, and what Verso's compiler asks of it.
#pragma once

#include "spirv/editor.h"

namespace verso::compiler {

using spirv::editing::Id;
using spirv::editing::Instruction;
using spirv::editing::Subject;
using spirv::editing::Words;

class Module : public spirv::editing::Editor {
public:
    /// Reads up to the first instruction that is malformed. Only the four lists are of use if the words are not valid.
    explicit Module(std::span<const uint32_t> words);

    /// As `words`, without names, and with the instructions' lines.
    Words words_with_lines() const;

    /// The first instruction in a function that mentions an id, as parsed; null if none does.
    const Instruction* first_use(Id id) const;
    /// How often an id is mentioned past the preamble, as parsed.
    uint32_t count_uses(Id id) const;
    /// The types of a composite's members, columns or elements; at most `limit` of them.
    std::vector<Id> parts(Id type, uint32_t limit) const;
    /// What a type takes in a buffer, at most UINT32_MAX. A runtime array counts as one element.
    /// `place` is the struct member that it is or lies in, which holds a matrix's layout.
    uint32_t byte_size(Id type, Subject place = 0) const { return uint32_t(layout_of(type, place).bytes); }
    /// From one element to the next, in an array of this type outside a buffer.
    uint32_t byte_stride(Id type) const;
    bool is_specialized(Id constant) const;
    /// Whether it leads into a uniform or storage buffer, or the push constants.
    bool is_in_buffer(Id pointer) const;

private:
    struct Layout {
        uint64_t bytes;
        uint32_t alignment;
    };

    Layout layout_of(Id type, Subject place) const;

    std::unordered_map<Id, const Instruction*> first_uses_;
    std::unordered_map<Id, uint32_t> use_counts_;
    mutable std::unordered_map<Id, Layout> struct_layouts_;
};

/// The value of a scalar constant, or a specialization constant's default. A Boolean is 0 or 1.
uint32_t bits_of(const Instruction& constant);

/// Where the mask of an image instruction's optional operands is, if it has one.
std::optional<size_t> image_mask_place(const Instruction& instruction);
/// The texel offset of an instruction whose mask says that it has one.
Id image_offset(const Instruction& instruction);

} // namespace verso::compiler
