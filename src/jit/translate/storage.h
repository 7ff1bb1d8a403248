// Variables, and pointers into them. A variable that only constants index becomes one Variable for each of its
// scalars. Any other lives in a Memory, where a pointer carries the condition under which it is in range.
#pragma once

#include "bundle/shader_code.h"
#include "jit/translate/values.h"

namespace verso::jit {

class Storage {
public:
    Storage(Values& values, Program& program, const bundle::Reflection& reflection);

    /// For a variable of the Input class, `input` is its value.
    void declare(const spirv::Variable& variable, const Scalars& input = {});

    void access_chain(const spirv::Instruction& instruction);
    Scalars load(spirv::Id id) { return load(pointer(id)); }
    void store(spirv::Id id, const Scalars& scalars) { store(pointer(id), scalars); }
    Scalars atomic(const spirv::Instruction& instruction);
    Value array_length(const spirv::Instruction& instruction);
    /// Whether all that a pointer points to is within its array and its buffer.
    Value is_in_range(spirv::Id id);

    /// Refuses a variable that reflection does not list, since core binds only those that it does.
    const bundle::BindingUse& binding_of(spirv::Id variable) const;

private:
    struct Pointer {
        spirv::Id type = 0;
        std::optional<MemoryId> memory;
        Value offset = 0; ///< In bytes, into the memory or among all Variables.
        Value in_range = true;
        uint64_t reach = 0;    ///< The most that `offset` can be, leaving out a runtime array's index.
        uint64_t limit = 0;    ///< What `reach` may come to without a further check.
        uint32_t stride = 0;   ///< Of the last index that was not a constant.
        bool laid_out = false; ///< By decorations. Otherwise scalars are packed.
        uint32_t planes = 0;   ///< If not 0, it points to an array whose innermost elements have this many words.
        bool row_major = false;
        uint32_t matrix_stride = 0, component_stride = 4;
    };

    /// How the code treats a variable.
    struct Treatment {
        bool indexed = false; ///< By something other than a constant.
        bool written = false; ///< With something other than `contents`.
        spirv::Id contents = 0;
    };

    void study(const spirv::Instruction& instruction, std::map<spirv::Id, spirv::Id>& roots);
    Pointer place(const spirv::Variable& variable, const Scalars& input);
    Pointer in_memory(spirv::Id type, Memory memory);
    Pointer in_shared_memory(spirv::Id type);

    const Pointer& pointer(spirv::Id id) const;
    Pointer part_of(Pointer whole, Value index);
    uint32_t word_distance(const Pointer& pointer) const;
    Value bytes_in(MemoryId memory);
    Value length_of(const Pointer& array);
    Value accessible(const Pointer& pointer, uint32_t words);
    template <class Visit>
    void for_each_run(const Pointer& pointer, const Visit& visit);

    Scalars load(const Pointer& pointer);
    void load_run(const Pointer& pointer, Scalars& scalars);
    void store(const Pointer& pointer, const Scalars& scalars);
    Value may_write(const Pointer& pointer, uint32_t words);

    Values& values_;
    const spirv::Module& module_;
    Builder& builder_;
    Program& program_;
    const bundle::Reflection& reflection_;
    std::map<spirv::Id, Treatment> treatments_;
    std::map<spirv::Id, Pointer> pointers_;
};

/// The lanes whose writes reach buffers and images.
Value writing_lanes(Builder& builder, Stage stage);

} // namespace verso::jit
