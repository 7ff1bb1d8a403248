#pragma once

#include "jit/program/images.h"
#include "jit/translate/storage.h"

namespace verso::jit {

/// Reads image instructions, and has them written by an ImageWriter. With none, each is left as one `Op::image`.
class Images {
public:
    Images(Values& values, Program& program, const Storage& storage, const ImageWriter& writer)
        : values_(values), program_(program), storage_(storage), writer_(writer) {}

    /// For an instruction whose result is an image, a sampler or both, or a pointer to one.
    void define_handle(const spirv::Instruction& instruction);
    /// A fetch or a store also sets `is_inside`, if that is given.
    Scalars translate(const spirv::Instruction& instruction, Value* is_inside);

private:
    /// The variables that an id stands for.
    struct Handle {
        spirv::Id image = 0, sampler = 0;
    };

    Handle handle(spirv::Id id) const;
    Binding binding_of(spirv::Id variable, std::initializer_list<bundle::BindingKind> kinds) const;
    Texel write(const ImageInstruction& instruction);
    Texel leave_unwritten(const ImageInstruction& instruction);
    Value is_in_image(const ImageInstruction& access);

    Values& values_;
    Program& program_;
    const Storage& storage_;
    const ImageWriter& writer_;
    std::map<spirv::Id, Handle> handles_;
    uint32_t count_ = 0;
};

} // namespace verso::jit
