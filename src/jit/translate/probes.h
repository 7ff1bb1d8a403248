#pragma once

#include "jit/log.h"
#include "jit/translate/values.h"

#include <map>

namespace verso::jit {

/// The code that a shader gains when it is compiled for debugging. It writes the records of `jit/log.h`, and changes no
/// result.
class Probes {
public:
    /// `invocation` is as in a LogRecord.
    Probes(Values& values, Stage stage, uint32_t shader, Scalars invocation);

    /// Takes the instruction if it is part of a print.
    bool take_print(const spirv::Instruction& instruction);
    void check_access(const spirv::Instruction& instruction, Value is_in_range);
    /// Notes where an invocation's first NaN comes from.
    void watch(const spirv::Instruction& instruction, const Scalars& results);
    /// Of what goes to a buffer or an image.
    void check_store(const spirv::Instruction& instruction, const Scalars& scalars);
    /// After the shader's last instruction. `offset` is in the Batch.
    void check_output(size_t offset, const Scalars& scalars);

private:
    VariableId counter();
    void log_if(Value condition, Event event, Value instruction, Value detail, const Scalars& scalars = {});

    Values& values_;
    Builder& builder_;
    Stage stage_;
    uint32_t shader_;
    Scalars invocation_;
    VariableId prints_ = counter(), strayed_ = counter(), stored_nan_ = counter(), first_nan_ = counter();
    std::map<spirv::Id, uint32_t> print_members_; ///< By pointer.
    Scalars printed_;                             ///< So far, of the print in hand.
};

} // namespace verso::jit
