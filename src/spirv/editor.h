// SPIR-V as lists of instructions that can be searched and edited. The compiler prepares shaders with it, and a few
// changes are made to finished ones when a pipeline is created. It takes modules of any shape, where module.h needs
// one structured function.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace verso::spirv::editing {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

struct Instruction {
    spv::Op op = spv::OpNop;
    Id type = 0, id = 0; ///< 0 where it has none.
    Words operands;
    Id file = 0; ///< Where in the source it came from, if that is known.
    uint32_t line = 0;

    uint32_t operator[](size_t operand) const { return operands[operand]; }
    /// The string that starts at an operand.
    const char* text(size_t operand) const { return reinterpret_cast<const char*>(&operands[operand]); }
};

/// Names a whole id, or one member of a struct type.
struct Subject {
    static constexpr uint32_t whole = UINT32_MAX;
    Subject(Id id, uint32_t member = whole) : id(id), member(member) {}
    Id id;
    uint32_t member;
};

class Editor {
public:
    using Place = std::list<Instruction>::iterator;

    /// The words must be valid.
    explicit Editor(std::span<const uint32_t> words);
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    Words words() const;

    std::list<Instruction> preamble; ///< From capabilities to names.
    std::list<Instruction> decorations;
    std::list<Instruction> globals; ///< Types, constants and variables.
    std::list<Instruction> code;

    const Instruction& operator[](Id id) const { return *definitions_.at(id); }
    const Instruction& entry_point() const { return *entry_point_; }
    spv::ExecutionModel model() const { return spv::ExecutionModel(entry_point()[0]); }

    /// A decoration's first value, or 0 if it takes none.
    std::optional<uint32_t> decoration(Subject subject, spv::Decoration decoration) const;
    std::string name(Subject subject) const;
    /// The type of what a variable or pointer points to.
    Id pointee(Id pointer) const { return (*this)[(*this)[pointer].type][1]; }
    /// The variable that a pointer, an image or a sampler came from.
    Id origin(Id value) const;

    /// Finds or adds a type or constant.
    Id declare(spv::Op op, Id type, const Words& operands);
    /// Adds a type, constant or variable, even if there is one like it.
    Id add_global(spv::Op op, Id type, Words operands);
    /// Moves a type or constant before all the others.
    void declare_first(Id id);
    Id add_variable(spv::StorageClass storage, Id type);
    Id uint_type() { return declare(spv::OpTypeInt, 0, {32, 0}); }
    Id uint_constant(uint32_t value) { return declare(spv::OpConstant, uint_type(), {value}); }
    void decorate(Subject subject, spv::Decoration decoration, const Words& values = {});
    void undecorate(std::vector<Id> ids, const std::function<bool(spv::Decoration)>& unwanted);
    /// Changes a variable's storage class, and with it that of the pointers into it.
    void move_variable(Id variable, spv::StorageClass storage);

    /// Appends to the code, and gives the result's id.
    Id emit(spv::Op op, Id type, Words operands) { return emit_before(code.end(), op, type, std::move(operands)); }
    Id emit_before(Place place, spv::Op op, Id type, Words operands);
    /// For a label, which is named before it is emitted.
    Id new_id() { return bound_++; }
    void store(Id pointer, Id value) { code.push_back({spv::OpStore, 0, 0, {pointer, value}}); }
    Id load(Id pointer) { return emit(spv::OpLoad, pointee(pointer), {pointer}); }
    /// A pointer to the part of `variable`, of type `type`, that constant indices lead to.
    Id access(Id variable, const Words& path, Id type);
    void discard_if(Id condition);
    /// Names it "main", and lists every input and output as its interface.
    void set_entry_point(Id function);
    /// Makes a new entry point named "main", which runs the old one between the code that the two callbacks emit.
    void wrap_entry_point(const std::function<void()>& before, const std::function<void()>& after);

protected:
    /// Starts empty, for a caller that parses the words itself.
    explicit Editor(Id bound) : bound_(bound) {}
    /// Adds the next instruction that was parsed to the list where it belongs.
    Instruction& append(Instruction instruction);

private:
    Instruction& add(std::list<Instruction>& section, Instruction instruction);

    Id bound_;
    Instruction* entry_point_ = nullptr;
    std::unordered_map<Id, Instruction*> definitions_;
    std::unordered_multimap<Id, const Instruction*> notes_; ///< Names and decorations, by their subject.
};

} // namespace verso::spirv::editing
