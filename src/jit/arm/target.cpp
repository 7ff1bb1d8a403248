// AArch64 with NEON. x16 and x17 are the encoder's own.
#include "jit/machine/assembly.h"

#include <asmjit/arm/a64assembler.h>

#include <bit>

namespace verso::jit {
namespace {

namespace isa = asmjit::a64;
using asmjit::InstId;
using isa::Inst;

constexpr uint32_t own_operand = 16, own_address = 17, link_register = 30;
/// Conditional branches reach 1 MiB, and no operation takes more than 64 bytes.
constexpr size_t most_operations_in_reach = (1 << 20) / 64;

asmjit::Environment environment() {
    asmjit::Environment host = asmjit::Environment::host();
    host.setArch(asmjit::Arch::kAArch64);
    return host;
}

asmjit::arm::CondCode condition_code(Condition condition) {
    using enum asmjit::arm::CondCode;
    constexpr std::array codes{kEQ, kNE, kLT, kGE, kLE, kGT, kLO, kHS};
    return codes[size_t(condition)];
}

InstId scalar_instruction(Opcode op) {
    switch (op) {
    case Opcode::add: return Inst::kIdAdd;
    case Opcode::subtract: return Inst::kIdSub;
    case Opcode::multiply: return Inst::kIdMul;
    case Opcode::bit_and: return Inst::kIdAnd;
    case Opcode::bit_or: return Inst::kIdOrr;
    case Opcode::bit_xor: return Inst::kIdEor;
    case Opcode::shift_left: return Inst::kIdLsl;
    case Opcode::shift_right: return Inst::kIdLsr;
    default: return Inst::kIdAsr;
    }
}

/// For operations of the form `result = a op b`, or `result = op a`, on four words.
InstId vector_instruction(const PlacedInstruction& instruction) {
    constexpr std::array roundings{Inst::kIdFrintn_v, Inst::kIdFrintm_v, Inst::kIdFrintp_v, Inst::kIdFrintz_v};
    switch (instruction.op) {
    case Opcode::add: return Inst::kIdAdd_v;
    case Opcode::subtract: return Inst::kIdSub_v;
    case Opcode::multiply: return Inst::kIdMul_v;
    case Opcode::absolute: return Inst::kIdAbs_v;
    case Opcode::minimum: return Inst::kIdSmin_v;
    case Opcode::maximum: return Inst::kIdSmax_v;
    case Opcode::add_floats: return Inst::kIdFadd_v;
    case Opcode::subtract_floats: return Inst::kIdFsub_v;
    case Opcode::multiply_floats: return Inst::kIdFmul_v;
    case Opcode::divide_floats: return Inst::kIdFdiv_v;
    case Opcode::square_root: return Inst::kIdFsqrt_v;
    case Opcode::round: return roundings[instruction.variant];
    case Opcode::to_integer: return Inst::kIdFcvtzs_v;
    case Opcode::to_float: return Inst::kIdScvtf_v;
    case Opcode::unsigned_to_float: return Inst::kIdUcvtf_v;
    case Opcode::zip_low: return Inst::kIdZip1_v;
    case Opcode::zip_high: return Inst::kIdZip2_v;
    case Opcode::unzip_even: return Inst::kIdUzp1_v;
    case Opcode::unzip_odd: return Inst::kIdUzp2_v;
    default: return Inst::kIdNone;
    }
}

/// It tests whether its second operand meets `condition` with its first.
InstId comparison(Condition condition, bool floats) {
    switch (condition) {
    case Condition::equal: return floats ? Inst::kIdFcmeq_v : Inst::kIdCmeq_v;
    case Condition::less: return floats ? Inst::kIdFcmgt_v : Inst::kIdCmgt_v;
    case Condition::less_equal: return floats ? Inst::kIdFcmge_v : Inst::kIdCmge_v;
    default: return Inst::kIdCmhi_v;
    }
}

isa::Gp scalar(uint32_t number, bool wide) { return wide ? isa::x(number).as<isa::Gp>() : isa::w(number); }
isa::Vec words(const Place& place) { return isa::v(place.number).s4(); }
isa::Vec bytes(const Place& place) { return isa::v(place.number).b16(); }

class Encoder {
public:
    Encoder(const Target& target, const PlacedCode& code)
        : code_(code),
          batch_(isa::x(target.pinned_numbers[pinned::batch])),
          data_(isa::x(target.pinned_numbers[pinned::data])),
          is_long_(code.hot.size() + code.cold.size() > most_operations_in_reach),
          assembly_(as_, environment(), code) {}

    Executable run() {
        const asmjit::Label start = as_.newLabel();
        as_.bind(start);
        assembly_.enter(1u << batch_.id() | 1u << data_.id() | 1u << link_register);
        as_.mov(batch_, isa::x(assembly_.argument(0)));
        as_.adr(data_, start);
        offset(data_, data_, -int32_t(Executable::data_bytes(code_.data)));

        for (const PlacedInstruction& instruction : code_.hot) encode(instruction);
        assembly_.leave();
        for (const PlacedInstruction& instruction : code_.cold) encode(instruction);
        return assembly_.finish();
    }

private:
    void encode(const PlacedInstruction& instruction) {
        instruction.bank == Bank::scalar ? on_scalars(instruction) : on_vectors(instruction);
    }

    // Addresses.

    static bool is_short(int32_t immediate) { return immediate >= 0 && immediate < 4096; }

    void offset(const isa::Gp& result, const isa::Gp& base, int32_t distance) {
        if (is_short(distance)) {
            as_.add(result, base, distance);
        } else {
            as_.mov(isa::x(own_address), int64_t(distance));
            as_.add(result, base, isa::x(own_address));
        }
    }

    /// An instruction has room for 12 bits of offset, in units of what it moves.
    isa::Mem address(uint32_t base, int32_t distance, int32_t size) {
        if (distance % size == 0 && is_short(distance / size)) return isa::ptr(isa::x(base), distance);
        as_.mov(isa::x(own_address), int64_t(distance));
        return isa::ptr(isa::x(base), isa::x(own_address));
    }
    isa::Mem address(const Place& place, int32_t size) { return address(place.number, place.value, size); }
    isa::Mem address(const PlacedInstruction& access, int32_t size) {
        return address(access.operands[0].number, access.immediate, size);
    }
    /// Leaves all of it but its `immediate` in `own_address`.
    void find_indexed_address(const PlacedInstruction& access) {
        const auto& [base, index, unused] = access.operands;
        as_.add(isa::x(own_address), isa::x(base.number), isa::x(index.number), asmjit::arm::lsl(access.variant));
    }

    // Scalars.

    void copy_scalar(uint32_t to, const Place& from) {
        if (from.kind == Place::Kind::immediate)
            as_.mov(isa::x(to), uint32_t(from.value));
        else if (from.is_register())
            as_.mov(isa::x(to), isa::x(from.number));
        else
            as_.ldr(isa::x(to), address(from, 8));
    }

    asmjit::Operand second_operand(const PlacedInstruction& instruction) {
        const Place& b = instruction.operands[1];
        if (b.is_register()) return scalar(b.number, instruction.wide);
        const bool takes_immediate = instruction.op != Opcode::multiply && instruction.op > Opcode::bit_xor;
        if (b.kind == Place::Kind::immediate && takes_immediate && is_short(b.value)) return asmjit::Imm(b.value);
        copy_scalar(own_operand, b);
        return scalar(own_operand, instruction.wide);
    }

    void compare_scalars(const PlacedInstruction& instruction) {
        const asmjit::Operand b = second_operand(instruction);
        as_.emit(Inst::kIdCmp, scalar(instruction.operands[0].number, instruction.wide), b);
    }

    void branch(Condition condition, const asmjit::Label& label) {
        if (!is_long_) {
            as_.b(condition_code(condition), label);
            return;
        }
        const asmjit::Label past = as_.newLabel();
        as_.b(condition_code(opposite(condition)), past);
        as_.b(label);
        as_.bind(past);
    }

    void atomic(const PlacedInstruction& instruction) {
        const auto& [pointer, value, comparand] = instruction.operands;
        const isa::Gp old = isa::w(instruction.result.number), failed = isa::w(own_address);
        const isa::Mem word = isa::ptr(isa::x(pointer.number));
        const asmjit::Label again = as_.newLabel(), done = as_.newLabel();
        as_.bind(again);
        as_.ldaxr(old, word);
        if (instruction.op == Opcode::fetch_add) {
            as_.add(isa::w(own_operand), old, isa::w(value.number));
            as_.stlxr(failed, isa::w(own_operand), word);
        } else {
            as_.cmp(old, isa::w(comparand.number));
            as_.b_ne(done);
            as_.stlxr(failed, isa::w(value.number), word);
        }
        as_.cbnz(failed, again);
        as_.bind(done);
    }

    void call(const PlacedInstruction& instruction) {
        as_.mov(isa::x(assembly_.argument(0)), batch_);
        for (size_t i = 0; i < instruction.operands.size() && instruction.operands[i].kind != Place::Kind::none; ++i)
            copy_scalar(assembly_.argument(i + 1), instruction.operands[i]);
        as_.ldr(isa::x(own_operand), address(batch_.id(), instruction.immediate, 8));
        as_.blr(isa::x(own_operand));
        if (instruction.result.is_register()) as_.and_(isa::w(instruction.result.number), isa::w0, 1);
    }

    void on_scalars(const PlacedInstruction& instruction) {
        const auto& [a, b, c] = instruction.operands;
        const bool wide = instruction.wide;
        const isa::Gp result = scalar(instruction.result.number, wide), first = scalar(a.number, wide);
        const auto condition = Condition(instruction.variant);
        constexpr uint32_t inner_shareable = 0b1011;
        switch (instruction.op) {
        case Opcode::copy:
            if (instruction.result.is_register()) return copy_scalar(result.id(), a);
            as_.str(first.x(), address(instruction.result, 8));
            break;
        case Opcode::load: as_.ldr(result, address(instruction, wide ? 8 : 4)); break;
        case Opcode::store:
            if (instruction.variant == 0) as_.str(scalar(b.number, wide), address(instruction, wide ? 8 : 4));
            if (instruction.variant == 1) as_.strb(scalar(b.number, false), address(instruction, 1));
            if (instruction.variant == 2) as_.strh(scalar(b.number, false), address(instruction, 2));
            break;
        case Opcode::address: return offset(result, first, instruction.immediate);
        case Opcode::sign_extend: as_.sxtw(result, first.w()); break;
        case Opcode::lowest_bit:
            as_.rbit(result, first);
            as_.clz(result, result);
            break;
        case Opcode::compare:
            compare_scalars(instruction);
            as_.cset(result.w(), condition_code(condition));
            break;
        case Opcode::select:
            as_.cmp(first, 0);
            as_.csel(result, isa::x(b.number), isa::x(c.number), condition_code(Condition::not_equal));
            break;
        case Opcode::fetch_add:
        case Opcode::compare_exchange: return atomic(instruction);
        case Opcode::prefetch: // PRFM PLDL1KEEP, which asmjit lacks.
            find_indexed_address(instruction);
            as_.embedUInt32(0xf980'0000 | own_address << 5);
            break;
        case Opcode::fence: as_.dmb(inner_shareable); break;
        case Opcode::call: return call(instruction);
        case Opcode::label: as_.bind(assembly_.label(instruction.immediate)); break;
        case Opcode::jump: as_.b(assembly_.label(instruction.immediate)); break;
        case Opcode::branch:
            compare_scalars(instruction);
            return branch(condition, assembly_.label(instruction.immediate));
        default: as_.emit(scalar_instruction(instruction.op), result, first, second_operand(instruction));
        }
    }

    // Vectors.

    void copy_vector(const Place& to, const Place& from) {
        if (!to.is_register())
            as_.str(isa::v(from.number), address(to, 16));
        else if (!from.is_register())
            as_.ldr(isa::v(to.number), address(from, 16));
        else if (to != from)
            as_.mov(bytes(to), bytes(from));
    }

    /// By a vector, there are only shifts to the left, which take negative counts.
    void shift(const PlacedInstruction& instruction, const Place& temporary) {
        const auto& [a, count, unused] = instruction.operands;
        const bool left = instruction.op == Opcode::shift_left,
                   is_signed = instruction.op == Opcode::shift_right_signed;
        const isa::Vec result = words(instruction.result);
        if (count.kind == Place::Kind::immediate) {
            as_.emit(left        ? Inst::kIdShl_v
                     : is_signed ? Inst::kIdSshr_v
                                 : Inst::kIdUshr_v,
                     result, words(a), count.value);
            return;
        }
        if (!count.is_register()) copy_vector(temporary, count);
        const Place& loaded = count.is_register() ? count : temporary;
        if (!left) as_.neg(words(temporary), words(loaded));
        as_.emit(is_signed ? Inst::kIdSshl_v : Inst::kIdUshl_v, result, words(a), words(left ? loaded : temporary));
    }

    /// There is an instruction for overwriting each of the three.
    void select(const Place& result, const Place& mask, const Place& yes, const Place& no) {
        if (result == no) {
            as_.bit(bytes(result), bytes(yes), bytes(mask));
        } else if (result == yes) {
            as_.bif(bytes(result), bytes(no), bytes(mask));
        } else {
            copy_vector(result, mask);
            as_.bsl(bytes(result), bytes(yes), bytes(no));
        }
    }

    void multiply_add(const PlacedInstruction& instruction) {
        const auto& [a, b, c] = instruction.operands;
        const isa::Vec result = words(instruction.result);
        if (instruction.variant & negate_addend)
            as_.fneg(result, words(c));
        else
            copy_vector(instruction.result, c);
        as_.emit(instruction.variant & negate_product ? Inst::kIdFmls_v : Inst::kIdFmla_v, result, words(a), words(b));
    }

    void quad_swizzle(const Place& result, const Place& a, uint32_t pattern) {
        const auto source = [&](uint32_t lane) { return pattern >> 2 * lane & 3; };
        as_.dup(words(result), words(a).s(source(0)));
        for (uint32_t lane = 1; lane < 4; ++lane)
            if (source(lane) != source(0)) as_.ins(words(result).s(lane), words(a).s(source(lane)));
    }

    /// Narrows the lanes to 16 bits each, and then folds one bit of each down to the bottom.
    void pack(const isa::Gp& result, const Place& mask, const Place& temporary) {
        as_.xtn(words(temporary).h4(), words(mask));
        as_.fmov(result, words(temporary).d());
        as_.and_(result, result, 0x0001'0001'0001'0001);
        as_.orr(result, result, result, isa::lsr(15));
        as_.orr(result, result, result, isa::lsr(30));
        as_.and_(result, result, 0b1111);
    }

    void load_halves(const PlacedInstruction& instruction) {
        const uint32_t number = instruction.result.number;
        as_.ldr(isa::d(number), address(instruction, 8));
        as_.embedUInt32(0x0e21'7800 | number << 5 | number); // FCVTL, whose half-precision form asmjit refuses.
    }

    void load_pieces(const PlacedInstruction& instruction) {
        const auto pieces = std::bit_cast<Pieces>(instruction.variant);
        const isa::Vec result = words(instruction.result);
        const isa::Gp piece_start = isa::x(own_operand);
        for (uint32_t piece = 0; piece < 16u >> pieces.log_bytes; ++piece) {
            as_.ldr(piece_start.w(),
                    address(instruction.operands[1].number, instruction.immediate + int32_t(4 * piece), 4));
            as_.add(piece_start, isa::x(instruction.operands[0].number), piece_start, isa::lsl(pieces.log_scale));
            if (pieces.log_bytes == 4)
                as_.ldr(isa::v(result.id()), isa::ptr(piece_start));
            else
                as_.ld1(pieces.log_bytes == 3 ? result.d(piece) : result.s(piece), isa::ptr(piece_start));
        }
    }

    /// Multiplies 16-bit numbers into 32 bits: the lower four into `low`, and the upper four into `high`.
    void multiply_halves(bool is_signed, const Place& low, const Place& high, const Place& a, const Place& b) {
        as_.emit(is_signed ? Inst::kIdSmull_v : Inst::kIdUmull_v, words(low), words(a).h4(), words(b).h4());
        as_.emit(is_signed ? Inst::kIdSmull2_v : Inst::kIdUmull2_v, words(high), words(a).h8(), words(b).h8());
    }

    void on_vectors(const PlacedInstruction& instruction) {
        const auto& [a, b, c] = instruction.operands;
        const Place& result = instruction.result;
        const Place temporary = Place::in(Bank::vector, uint32_t(std::countr_zero(instruction.temporaries)));
        if (const InstId id = vector_instruction(instruction); id != Inst::kIdNone) {
            b.is_register() ? as_.emit(id, words(result), words(a), words(b)) : as_.emit(id, words(result), words(a));
            return;
        }
        switch (instruction.op) {
        case Opcode::copy: return copy_vector(result, a);
        case Opcode::load: as_.ldr(isa::v(result.number), address(instruction, 16)); break;
        case Opcode::load_row:
        case Opcode::load_quad:
            find_indexed_address(instruction);
            as_.ldur(isa::v(result.number), isa::ptr(isa::x(own_address), instruction.immediate));
            break;
        case Opcode::store: as_.str(isa::v(b.number), address(instruction, 16)); break;
        case Opcode::bit_and: as_.and_(bytes(result), bytes(a), bytes(b)); break;
        case Opcode::bit_or: as_.orr(bytes(result), bytes(a), bytes(b)); break;
        case Opcode::bit_xor: as_.eor(bytes(result), bytes(a), bytes(b)); break;
        case Opcode::and_not: as_.bic(bytes(result), bytes(b), bytes(a)); break;
        case Opcode::compare:
        case Opcode::compare_floats:
            as_.emit(comparison(Condition(instruction.variant), instruction.op == Opcode::compare_floats),
                     words(result), words(b), words(a));
            break;
        case Opcode::select: return select(result, a, b, c);
        case Opcode::multiply_add: return multiply_add(instruction);
        case Opcode::multiply_high:
            as_.umull(words(temporary).d2(), words(a).s2(), words(b).s2());
            as_.umull2(words(result).d2(), words(a), words(b));
            as_.uzp2(words(result), words(temporary), words(result));
            break;
        case Opcode::quad_swizzle: return quad_swizzle(result, a, instruction.variant);
        case Opcode::dot_halves:
            multiply_halves(true, temporary, result, a, b);
            as_.addp(words(result), words(temporary), words(result));
            break;
        case Opcode::high_halves:
            multiply_halves(false, temporary, result, a, b);
            as_.uzp2(words(result).h8(), words(temporary).h8(), words(result).h8());
            break;
        case Opcode::shuffle_bytes: as_.tbl(bytes(result), bytes(a), bytes(b)); break;
        case Opcode::load_halves: return load_halves(instruction);
        case Opcode::load_pieces: return load_pieces(instruction);
        case Opcode::broadcast:
            a.bank == Bank::vector ? as_.dup(words(result), words(a).s(0)) : as_.dup(words(result), isa::w(a.number));
            break;
        case Opcode::load_broadcast:
            as_.ldr(isa::s(result.number), address(instruction, 4));
            as_.dup(words(result), words(result).s(0));
            break;
        case Opcode::first_lane: as_.fmov(isa::w(result.number), isa::s(a.number)); break;
        case Opcode::pack: return pack(isa::x(result.number), a, temporary);
        case Opcode::any:
            as_.umaxv(isa::s(temporary.number), words(a));
            as_.fmov(isa::w(result.number), isa::s(temporary.number));
            break;
        default: return shift(instruction, temporary);
        }
    }

    const PlacedCode& code_;
    const isa::Gp batch_, data_;
    const bool is_long_;
    isa::Assembler as_;
    Assembly assembly_;
};

Form form_of(const Target&, const Instruction& instruction) {
    constexpr uint8_t none = 0, a = 1, b = 2, c = 4;
    const bool on_scalars = instruction.bank == Bank::scalar;
    switch (instruction.op) {
    case Opcode::copy: return {a, a, true};
    case Opcode::select: return {.overwrites = !on_scalars};
    case Opcode::multiply_add: return {.reusable = c, .overwrites = true};
    case Opcode::quad_swizzle:
    case Opcode::fetch_add:
    case Opcode::compare_exchange: return {.reusable = none};
    case Opcode::multiply_high:
    case Opcode::dot_halves:
    case Opcode::high_halves:
    case Opcode::pack:
    case Opcode::any: return {.temporaries = 1};
    case Opcode::shift_left:
    case Opcode::shift_right:
    case Opcode::shift_right_signed: return {.foldable = b, .temporaries = !on_scalars};
    case Opcode::store: return {};
    default: return {on_scalars ? b : none};
    }
}

} // namespace

Target arm_target() {
    return {.instruction_set = InstructionSet::neon,
            .width = 4,
            .allocatable = {0xffff, 0xffff'ffff, 0},
            .pinned_numbers = {0, 19, 20, 21, 22, 23},
            .has_lane_shifts = true,
            .has_half_floats = true,
            .has_negations = true,
            .has_unsigned = true,
            .form_of = form_of,
            .encode = [](const Target& target, const PlacedCode& code) { return Encoder(target, code).run(); }};
}

} // namespace verso::jit
