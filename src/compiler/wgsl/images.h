// Textures, samplers and storage images.
#pragma once

#include "compiler/wgsl/memory.h"

namespace verso::compiler::wgsl {

class Images {
public:
    Images(Program& program, Memory& memory) : program_(program), memory_(memory) {}

    /// Returns false for an instruction that has nothing to do with them.
    bool translate(const Instruction& instruction);

private:
    /// The variables behind a value. A combined sampler is both.
    struct Source {
        Id texture = 0, sampler = 0;
    };

    std::string texture_of(Id value);
    std::string sampler_of(Id value);
    const bundle::BindingUse& use_of(Id value) const { return program_.binding_of(sources_.at(value).texture); }

    std::string sample(const Instruction& instruction);
    std::string sample_integers(Id image, Texts arguments, const std::string& offset);
    Texts texel_arguments(Id image, Id coordinates, Id offset);
    std::string fetch(const Instruction& instruction);
    std::string size(const Instruction& instruction);

    Program& program_;
    Memory& memory_;
    std::map<Id, Source> sources_;
};

} // namespace verso::compiler::wgsl
