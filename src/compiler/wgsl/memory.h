// Variables, pointers and atomics.
//
// WGSL's buffer types cannot describe std140 arrays, a mat2 or a row-major matrix, and its atomics are types of their
// own. So a buffer is declared as plain words, and each load and store is spelled out at the offsets that the SPIR-V
// gives. Shared variables that have atomics are treated the same way.
#pragma once

#include "compiler/wgsl/program.h"

namespace verso::compiler::wgsl {

class Memory {
public:
    Memory(Program& program, Stage stage);

    /// Returns false for an instruction that does not touch memory.
    bool translate(const Instruction& instruction);
    void store(Id pointer, const std::string& value);
    Id pointee_of(Id pointer) const { return module_.type_of(pointer).element; }
    /// The variable that a pointer leads into.
    const spirv::Variable& variable_of(Id pointer) const { return *pointers_.at(pointer).variable; }

    /// The constant that a variable starts with, if any.
    Id initializer_of(const spirv::Variable& variable) const;

    static std::string name_of(Id variable) { return fmt::format("m{}", variable); }

private:
    struct Pointer {
        const spirv::Variable* variable = nullptr;
        std::vector<Id> indices;
    };

    /// A value's position in a variable of words.
    struct Place {
        const spirv::Variable* variable = nullptr;
        Id type = 0;
        uint32_t word = 0;
        std::string more_words;   ///< Known only at run time, if there are any.
        bool keeps_lane = true;   ///< Those are a multiple of 4.
        uint32_t column_step = 0; ///< Of the matrix that this is, or is an array of.
        uint32_t component_step = 1;
    };

    void share_tables();
    void trace(const Instruction& instruction);
    bool is_words(const spirv::Variable& variable) const;
    std::string rows_in(const bundle::BindingUse& uniform) const;
    std::string words_in(Id shared_type) const;
    void declare(const spirv::Variable& variable);

    std::string reference(const Pointer& pointer);
    Place locate(const Pointer& pointer);
    uint32_t step_of(const Place& place) const;
    Place part_of(Place place, uint32_t index) const;
    std::string word_at(const Place& place) const;

    std::string load(Id pointer);
    std::string load(const Place& place) const;
    void store(const Place& place, const std::string& value);
    void change_atomically(const Instruction& instruction);

    Program& program_;
    const spirv::Module& module_;
    Stage stage_;
    std::map<Id, Pointer> pointers_;
    std::map<Id, Id> tables_; ///< Variables that only ever hold one constant, and that constant.
    std::set<Id> atomic_variables_;
};

} // namespace verso::compiler::wgsl
