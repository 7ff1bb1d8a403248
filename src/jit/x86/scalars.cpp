// The function's outline, its control flow, and operations on scalars.
#include "jit/x86/encoder.h"

namespace verso::jit::x86 {
namespace {

namespace Inst = isa::Inst;

asmjit::OperandSignature signature_of_vectors(uint32_t width) {
    return {width == 16 ? isa::Zmm::kSignature : width == 8 ? isa::Ymm::kSignature : isa::Xmm::kSignature};
}

asmjit::Environment environment() {
    asmjit::Environment host = asmjit::Environment::host();
    host.setArch(asmjit::Arch::kX64);
    return host;
}

isa::CondCode condition_code(uint8_t condition) {
    using enum isa::CondCode;
    constexpr std::array codes{kE, kNE, kL, kGE, kLE, kG, kB, kAE};
    return codes[condition];
}

asmjit::InstId scalar_instruction(Opcode op) {
    switch (op) {
    case Opcode::add: return Inst::kIdAdd;
    case Opcode::subtract: return Inst::kIdSub;
    case Opcode::multiply: return Inst::kIdImul;
    case Opcode::bit_and: return Inst::kIdAnd;
    case Opcode::bit_or: return Inst::kIdOr;
    default: return Inst::kIdXor;
    }
}

} // namespace

Encoder::Encoder(const Target& target, const PlacedCode& code)
    : target_(target),
      code_(code),
      is_sse_(target.instruction_set == InstructionSet::sse4),
      is_avx512_(target.instruction_set == InstructionSet::avx512),
      vector_signature_(signature_of_vectors(target.width)),
      assembly_(as_, environment(), code) {}

Executable Encoder::run() {
    const asmjit::Label start = as_.newLabel();
    const isa::Gp batch = isa::gpq(target_.pinned_numbers[pinned::batch]);
    const isa::Gp data = isa::gpq(target_.pinned_numbers[pinned::data]);
    as_.bind(start);
    assembly_.enter(1u << batch.id() | 1u << data.id());
    as_.mov(batch, isa::gpq(assembly_.argument(0)));
    as_.lea(data, isa::ptr(start, -int32_t(Executable::data_bytes(code_.data))));

    for (const PlacedInstruction& instruction : code_.hot) encode(instruction);
    if (!is_sse_) as_.vzeroupper();
    assembly_.leave();
    for (const PlacedInstruction& instruction : code_.cold) encode(instruction);
    return assembly_.finish();
}

void Encoder::encode(const PlacedInstruction& instruction) {
    switch (instruction.bank) {
    case Bank::scalar: return on_scalars(instruction);
    case Bank::vector: return on_vectors(instruction);
    case Bank::mask: return on_masks(instruction);
    }
}

asmjit::Operand Encoder::operand(const Place& place, bool wide) const {
    switch (place.kind) {
    case Place::Kind::none: return {};
    case Place::Kind::immediate: return asmjit::Imm(place.value);
    case Place::Kind::memory: return isa::ptr(isa::gpq(place.number), place.value);
    case Place::Kind::repeated: return isa::dword_ptr(isa::gpq(place.number), place.value)._1to16();
    default: break;
    }
    if (place.bank == Bank::scalar) return scalar(place, wide);
    if (place.bank == Bank::vector) return vector(place.number);
    return isa::k(place.number);
}

/// Leaves the flags alone.
void Encoder::copy_scalar(const isa::Gp& to, const Place& from) {
    if (from.kind == Place::Kind::immediate)
        as_.mov(to.r32(), uint32_t(from.value));
    else if (!from.is_register() || from.number != to.id())
        as_.emit(Inst::kIdMov, to.r64(), operand(from));
}

void Encoder::shift_scalar(asmjit::InstId id, const PlacedInstruction& instruction) {
    const Place& count = instruction.operands[1];
    const isa::Gp result = scalar(instruction.result, instruction.wide);
    copy_scalar(result, instruction.operands[0]);
    if (count.kind == Place::Kind::immediate) {
        as_.emit(id, result, count.value);
    } else {
        copy_scalar(isa::rcx, count);
        as_.emit(id, result, isa::cl);
    }
}

void Encoder::call(const PlacedInstruction& instruction) {
    const isa::Gp batch = isa::gpq(target_.pinned_numbers[pinned::batch]);
    as_.mov(isa::gpq(assembly_.argument(0)), batch);
    for (size_t i = 0; i < instruction.operands.size() && instruction.operands[i].kind != Place::Kind::none; ++i)
        copy_scalar(isa::gpq(assembly_.argument(i + 1)), instruction.operands[i]);
    if (!is_sse_) as_.vzeroupper();
    as_.call(isa::qword_ptr(batch, instruction.immediate));
    if (instruction.result.is_register()) as_.movzx(scalar(instruction.result, false), isa::al);
}

void Encoder::on_scalars(const PlacedInstruction& instruction) {
    auto [a, b, c] = instruction.operands;
    const bool wide = instruction.wide;
    const isa::Gp result = scalar(instruction.result, wide);
    switch (instruction.op) {
    case Opcode::copy:
        if (instruction.result.is_register()) return copy_scalar(result, a);
        as_.emit(Inst::kIdMov, operand(instruction.result), operand(a));
        break;
    case Opcode::load: as_.mov(result, address_of(instruction)); break;
    case Opcode::store:
        if (instruction.variant == 0) as_.mov(address_of(instruction), scalar(b, wide));
        if (instruction.variant == 1) as_.mov(address_of(instruction), isa::gpb_lo(b.number));
        if (instruction.variant == 2) as_.mov(address_of(instruction), isa::gpw(b.number));
        break;
    case Opcode::address: as_.lea(result, address_of(instruction)); break;
    case Opcode::sign_extend: as_.movsxd(result, scalar(a, false)); break;
    case Opcode::lowest_bit: as_.tzcnt(result, scalar(a, wide)); break; // Older processors read it as `bsf`.
    case Opcode::shift_left: return shift_scalar(Inst::kIdShl, instruction);
    case Opcode::shift_right: return shift_scalar(Inst::kIdShr, instruction);
    case Opcode::shift_right_signed: return shift_scalar(Inst::kIdSar, instruction);
    case Opcode::compare:
        as_.emit(Inst::kIdCmp, scalar(a, wide), operand(b, wide));
        as_.set(condition_code(instruction.variant), isa::al);
        as_.movzx(result.r32(), isa::al);
        break;
    case Opcode::select:
        as_.test(scalar(a, true), scalar(a, true));
        copy_scalar(result, c);
        as_.cmovne(result, scalar(b, true));
        break;
    case Opcode::fetch_add:
        as_.mov(isa::eax, scalar(b, false));
        as_.lock().xadd(address_of(instruction), isa::eax);
        as_.mov(result, isa::eax);
        break;
    case Opcode::compare_exchange:
        as_.mov(isa::eax, scalar(c, false));
        as_.lock().cmpxchg(address_of(instruction), scalar(b, false));
        as_.mov(result, isa::eax);
        break;
    case Opcode::prefetch: as_.prefetcht0(indexed_address_of(instruction)); break;
    case Opcode::fence: break; // x86 keeps loads and stores in the order that acquiring and releasing need.
    case Opcode::call: return call(instruction);
    case Opcode::label: as_.bind(assembly_.label(instruction.immediate)); break;
    case Opcode::jump: as_.jmp(assembly_.label(instruction.immediate)); break;
    case Opcode::branch:
        as_.emit(Inst::kIdCmp, scalar(a, wide), operand(b, wide));
        as_.j(condition_code(instruction.variant), assembly_.label(instruction.immediate));
        break;
    default:
        if (instruction.op != Opcode::subtract && (b == instruction.result || !a.is_register())) std::swap(a, b);
        copy_scalar(result, a);
        as_.emit(scalar_instruction(instruction.op), result, operand(b, wide));
    }
}

} // namespace verso::jit::x86
