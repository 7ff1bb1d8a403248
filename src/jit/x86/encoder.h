// x86-64, with SSE4, AVX2 or AVX-512. rax and rcx are the encoder's own, and with SSE4 so is xmm0.
#pragma once

#include "jit/machine/assembly.h"

#include <asmjit/x86.h>

namespace verso::jit::x86 {

namespace isa = asmjit::x86;

/// A vector operation that is one instruction of the form `result = a op b`, or `result = op a`.
struct VectorInstruction {
    asmjit::InstId sse = 0, avx = 0;
    bool commutes = false;
};

/// Has no ids for any other operation.
VectorInstruction simple_instruction(Opcode op);

class Encoder {
public:
    Encoder(const Target& target, const PlacedCode& code);
    Executable run();

private:
    void encode(const PlacedInstruction& instruction);

    // In scalars.cpp.
    void on_scalars(const PlacedInstruction& instruction);
    void copy_scalar(const isa::Gp& to, const Place& from);
    void shift_scalar(asmjit::InstId id, const PlacedInstruction& instruction);
    void call(const PlacedInstruction& instruction);

    // In vectors.cpp.
    void on_masks(const PlacedInstruction& instruction);
    void on_vectors(const PlacedInstruction& instruction);
    void between_banks(const PlacedInstruction& instruction);
    void masked_access(const PlacedInstruction& instruction);
    void load_pieces(const PlacedInstruction& instruction);
    void copy_vector(const Place& to, const Place& from);
    void binary(const VectorInstruction& row, const Place& result, Place a, Place b,
                const asmjit::Operand& immediate = {});
    void shift(const PlacedInstruction& instruction);
    void compare(const PlacedInstruction& instruction);
    void select(const PlacedInstruction& instruction);
    void multiply_high(const PlacedInstruction& instruction);
    void multiply_add(const PlacedInstruction& instruction);
    void emulate_multiply_add(const PlacedInstruction& instruction);

    static isa::Gp scalar(const Place& place, bool wide) {
        return wide ? isa::gpq(place.number).as<isa::Gp>() : isa::gpd(place.number);
    }
    static isa::Mem address_of(const PlacedInstruction& access) {
        return isa::ptr(isa::gpq(access.operands[0].number), access.immediate);
    }
    static isa::Mem indexed_address_of(const PlacedInstruction& access) {
        const auto& [base, index, unused] = access.operands;
        return isa::ptr(isa::gpq(base.number), isa::gpq(index.number), access.variant, access.immediate);
    }
    isa::Vec vector(uint32_t number) const { return isa::Vec(vector_signature_, number); }
    asmjit::Operand operand(const Place& place, bool wide = true) const;
    asmjit::InstId pick(asmjit::InstId sse, asmjit::InstId avx) const { return is_sse_ ? sse : avx; }

    const Target& target_;
    const PlacedCode& code_;
    const bool is_sse_, is_avx512_;
    const asmjit::OperandSignature vector_signature_;
    isa::Assembler as_;
    Assembly assembly_;
};

} // namespace verso::jit::x86
