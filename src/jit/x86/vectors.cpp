// Operations on vectors and masks. SSE4's instructions overwrite their first operand; the others have one for the
// result.
#include "jit/x86/encoder.h"

#include <bit>

namespace verso::jit::x86 {
namespace {

using asmjit::Imm;
namespace Inst = isa::Inst;

constexpr bool commutes = true;
constexpr uint32_t without_exceptions = 8; // In a rounding instruction's immediate.

/// Takes the next of an instruction's temporaries.
uint32_t next_of(uint32_t& temporaries) {
    const auto number = uint32_t(std::countr_zero(temporaries));
    temporaries &= temporaries - 1;
    return number;
}

constexpr VectorInstruction row_for(Opcode op) {
    switch (op) {
    case Opcode::bit_and: return {Inst::kIdAndps, Inst::kIdVandps, commutes};
    case Opcode::bit_or: return {Inst::kIdOrps, Inst::kIdVorps, commutes};
    case Opcode::bit_xor: return {Inst::kIdXorps, Inst::kIdVxorps, commutes};
    case Opcode::and_not: return {Inst::kIdAndnps, Inst::kIdVandnps};
    case Opcode::add: return {Inst::kIdPaddd, Inst::kIdVpaddd, commutes};
    case Opcode::subtract: return {Inst::kIdPsubd, Inst::kIdVpsubd};
    case Opcode::multiply: return {Inst::kIdPmulld, Inst::kIdVpmulld, commutes};
    case Opcode::dot_halves: return {Inst::kIdPmaddwd, Inst::kIdVpmaddwd, commutes};
    case Opcode::high_halves: return {Inst::kIdPmulhuw, Inst::kIdVpmulhuw, commutes};
    case Opcode::shuffle_bytes: return {Inst::kIdPshufb, Inst::kIdVpshufb};
    case Opcode::absolute: return {Inst::kIdPabsd, Inst::kIdVpabsd};
    case Opcode::minimum: return {Inst::kIdPminsd, Inst::kIdVpminsd, commutes};
    case Opcode::maximum: return {Inst::kIdPmaxsd, Inst::kIdVpmaxsd, commutes};
    case Opcode::add_floats: return {Inst::kIdAddps, Inst::kIdVaddps, commutes};
    case Opcode::subtract_floats: return {Inst::kIdSubps, Inst::kIdVsubps};
    case Opcode::multiply_floats: return {Inst::kIdMulps, Inst::kIdVmulps, commutes};
    case Opcode::divide_floats: return {Inst::kIdDivps, Inst::kIdVdivps};
    case Opcode::square_root: return {Inst::kIdSqrtps, Inst::kIdVsqrtps};
    case Opcode::minimum_floats: return {Inst::kIdMinps, Inst::kIdVminps};
    case Opcode::maximum_floats: return {Inst::kIdMaxps, Inst::kIdVmaxps};
    case Opcode::to_integer: return {Inst::kIdCvttps2dq, Inst::kIdVcvttps2dq};
    case Opcode::to_float: return {Inst::kIdCvtdq2ps, Inst::kIdVcvtdq2ps};
    case Opcode::unsigned_to_float: return {Inst::kIdNone, Inst::kIdVcvtudq2ps};
    case Opcode::zip_low: return {Inst::kIdUnpcklps, Inst::kIdVunpcklps};
    case Opcode::zip_high: return {Inst::kIdUnpckhps, Inst::kIdVunpckhps};
    case Opcode::permute: return {Inst::kIdNone, Inst::kIdVpermd};
    default: return {};
    }
}

} // namespace

/// From a table, since opcodes follow each other in no order that a processor could predict.
VectorInstruction simple_instruction(Opcode op) {
    static constexpr auto rows = [] {
        std::array<VectorInstruction, size_t(Opcode::branch) + 1> all{};
        for (size_t each = 0; each < all.size(); ++each) all[each] = row_for(Opcode(each));
        return all;
    }();
    return rows[size_t(op)];
}

void Encoder::on_masks(const PlacedInstruction& instruction) {
    const asmjit::Operand result = operand(instruction.result);
    const asmjit::Operand a = operand(instruction.operands[0]), b = operand(instruction.operands[1]);
    switch (instruction.op) {
    case Opcode::copy: as_.emit(Inst::kIdKmovw, result, a); break;
    case Opcode::load: as_.emit(Inst::kIdKmovw, result, address_of(instruction)); break;
    case Opcode::store: as_.emit(Inst::kIdKmovw, address_of(instruction), b); break;
    case Opcode::bit_and: as_.emit(Inst::kIdKandw, result, a, b); break;
    case Opcode::bit_or: as_.emit(Inst::kIdKorw, result, a, b); break;
    case Opcode::bit_xor: as_.emit(Inst::kIdKxorw, result, a, b); break;
    default: as_.emit(Inst::kIdKandnw, result, a, b);
    }
}

void Encoder::on_vectors(const PlacedInstruction& instruction) {
    const auto& [a, b, c] = instruction.operands;
    const asmjit::Operand result = operand(instruction.result);
    const asmjit::InstId move = pick(Inst::kIdMovups, Inst::kIdVmovups);
    constexpr VectorInstruction shuffle{Inst::kIdShufps, Inst::kIdVshufps};
    switch (instruction.op) {
    case Opcode::copy: return copy_vector(instruction.result, a);
    case Opcode::load: as_.emit(move, result, address_of(instruction)); break;
    case Opcode::store: as_.emit(move, address_of(instruction), operand(b)); break;
    case Opcode::shift_left:
    case Opcode::shift_right:
    case Opcode::shift_right_signed: return shift(instruction);
    case Opcode::compare:
    case Opcode::compare_floats: return compare(instruction);
    case Opcode::select: return select(instruction);
    case Opcode::multiply_high: return multiply_high(instruction);
    case Opcode::multiply_add: return is_sse_ ? emulate_multiply_add(instruction) : multiply_add(instruction);
    case Opcode::round:
        as_.emit(is_avx512_ ? asmjit::InstId(Inst::kIdVrndscaleps) : pick(Inst::kIdRoundps, Inst::kIdVroundps), result,
                 operand(a), instruction.variant | without_exceptions);
        break;
    case Opcode::quad_swizzle:
        as_.emit(pick(Inst::kIdPshufd, Inst::kIdVpshufd), result, operand(a), instruction.variant);
        break;
    case Opcode::unzip_even: return binary(shuffle, instruction.result, a, b, Imm(0b10'00'10'00));
    case Opcode::unzip_odd: return binary(shuffle, instruction.result, a, b, Imm(0b11'01'11'01));
    case Opcode::load_halves: as_.emit(Inst::kIdVcvtph2ps, result, address_of(instruction)); break;
    case Opcode::evens_first: as_.emit(Inst::kIdVpermq, result, operand(a), 0b11'01'10'00); break;
    case Opcode::load_pieces: return load_pieces(instruction);
    case Opcode::load_row: as_.emit(move, result, indexed_address_of(instruction)); break;
    case Opcode::load_quad:
        as_.emit(is_avx512_ ? asmjit::InstId(Inst::kIdVbroadcasti32x4) : pick(Inst::kIdMovups, Inst::kIdVbroadcasti128),
                 result, indexed_address_of(instruction));
        break;
    case Opcode::masked_load:
    case Opcode::masked_store:
    case Opcode::gather: return masked_access(instruction);
    default: {
        const VectorInstruction row = simple_instruction(instruction.op);
        if (row.avx == Inst::kIdNone) return between_banks(instruction);
        if (b.kind != Place::Kind::none) return binary(row, instruction.result, a, b);
        as_.emit(pick(row.sse, row.avx), result, operand(a));
    }
    }
}

void Encoder::between_banks(const PlacedInstruction& instruction) {
    const Place &result = instruction.result, &a = instruction.operands[0];
    const isa::Xmm low = isa::xmm(result.number);
    const asmjit::InstId move_word = pick(Inst::kIdMovd, Inst::kIdVmovd);
    switch (instruction.op) {
    case Opcode::broadcast:
        if (a.bank == Bank::vector) {
            is_sse_ ? as_.pshufd(low, isa::xmm(a.number), 0)
                    : as_.vpbroadcastd(vector(result.number), isa::xmm(a.number));
            break;
        }
        if (is_avx512_) {
            as_.vpbroadcastd(vector(result.number), scalar(a, false));
            break;
        }
        as_.emit(move_word, low, scalar(a, false));
        is_sse_ ? as_.pshufd(low, low, 0) : as_.vpbroadcastd(vector(result.number), low);
        break;
    case Opcode::load_broadcast:
        as_.emit(pick(Inst::kIdMovd, Inst::kIdVbroadcastss), operand(result), address_of(instruction));
        if (is_sse_) as_.pshufd(low, low, 0);
        break;
    case Opcode::first_lane: as_.emit(move_word, scalar(result, false), isa::xmm(a.number)); break;
    case Opcode::unpack: as_.kmovw(isa::k(result.number), scalar(a, false)); break;
    default:
        as_.emit(is_avx512_ ? asmjit::InstId(Inst::kIdKmovw) : pick(Inst::kIdMovmskps, Inst::kIdVmovmskps),
                 scalar(result, false), operand(a));
    }
}

void Encoder::masked_access(const PlacedInstruction& instruction) {
    const auto& [base, b, mask] = instruction.operands;
    const isa::Vec result = vector(instruction.result.number);
    const isa::Mem address = address_of(instruction);
    if (instruction.op == Opcode::masked_load) {
        is_avx512_ ? as_.k(isa::k(mask.number)).z().vmovups(result, address)
                   : as_.vpmaskmovd(result, vector(mask.number), address);
    } else if (instruction.op == Opcode::masked_store) {
        is_avx512_ ? as_.k(isa::k(mask.number)).vmovups(address, vector(b.number))
                   : as_.vpmaskmovd(address, vector(mask.number), vector(b.number));
    } else {
        // A gather clears its mask as it goes.
        const Place pending = Place::in(mask.bank, uint32_t(std::countr_zero(instruction.temporaries)));
        const isa::Mem addresses = isa::ptr(isa::gpq(base.number), vector(b.number), 0, instruction.immediate);
        as_.emit(is_avx512_ ? Inst::kIdKmovw : Inst::kIdVmovaps, operand(pending), operand(mask));
        as_.vxorps(result.xmm(), result.xmm(), result.xmm());
        is_avx512_ ? as_.k(isa::k(pending.number)).vpgatherdd(result, addresses)
                   : as_.vpgatherdd(result, addresses, vector(pending.number));
    }
}

/// Plain loads beat the processors' own gathers, and on some by far.
void Encoder::load_pieces(const PlacedInstruction& instruction) {
    const auto pieces = std::bit_cast<Pieces>(instruction.variant);
    const uint32_t bytes = 1u << pieces.log_bytes, in_quad = 16 / bytes;
    const auto address_of_piece = [&](uint32_t quad, uint32_t piece) {
        const isa::Gp indices = isa::gpq(instruction.operands[1].number);
        as_.mov(isa::eax, isa::dword_ptr(indices, instruction.immediate + int32_t(16 * quad + 4 * piece)));
        if (pieces.log_scale == 4) as_.add(isa::eax, isa::eax); // An address scales by at most 8.
        return isa::ptr(isa::gpq(instruction.operands[0].number), isa::rax, std::min<uint32_t>(pieces.log_scale, 3));
    };
    const isa::Vec result = vector(instruction.result.number);
    const isa::Vec spare = vector(uint32_t(std::countr_zero(instruction.temporaries)));

    const asmjit::InstId insert_quad = is_avx512_ ? Inst::kIdVinsertf32x4 : Inst::kIdVinsertf128;
    for (uint32_t quad = 0; quad < target_.width / 4; ++quad) {
        if (quad != 0 && in_quad == 1) {
            as_.emit(insert_quad, result, result, address_of_piece(quad, 0), quad);
            continue;
        }
        const isa::Xmm filled = quad == 0 ? result.xmm() : spare.xmm();
        const asmjit::InstId first = bytes == 4   ? pick(Inst::kIdMovss, Inst::kIdVmovss)
                                     : bytes == 8 ? pick(Inst::kIdMovq, Inst::kIdVmovq)
                                                  : pick(Inst::kIdMovups, Inst::kIdVmovups);
        as_.emit(first, filled, address_of_piece(quad, 0));
        for (uint32_t piece = 1; piece < in_quad; ++piece) {
            const isa::Mem address = address_of_piece(quad, piece);
            if (bytes == 8)
                is_sse_ ? as_.movhps(filled, address) : as_.vmovhps(filled, filled, address);
            else
                is_sse_ ? as_.insertps(filled, address, piece << 4)
                        : as_.vinsertps(filled, filled, address, piece << 4);
        }
        if (quad != 0) as_.emit(insert_quad, result, result, filled, quad);
    }
}

void Encoder::copy_vector(const Place& to, const Place& from) {
    if (from.kind == Place::Kind::repeated)
        as_.vbroadcastss(vector(to.number), isa::dword_ptr(isa::gpq(from.number), from.value));
    else if (from != to)
        as_.emit(pick(Inst::kIdMovaps, Inst::kIdVmovaps), operand(to), operand(from));
}

void Encoder::binary(const VectorInstruction& row, const Place& result, Place a, Place b,
                     const asmjit::Operand& immediate) {
    if (row.commutes && (!a.is_register() || (is_sse_ && b == result))) std::swap(a, b);
    if (is_sse_) {
        copy_vector(result, a);
        as_.emit(row.sse, operand(result), operand(b), immediate);
    } else {
        as_.emit(row.avx, operand(result), operand(a), operand(b), immediate);
    }
}

void Encoder::shift(const PlacedInstruction& instruction) {
    constexpr std::array<VectorInstruction, 3> by_one_count{
        {{Inst::kIdPslld, Inst::kIdVpslld}, {Inst::kIdPsrld, Inst::kIdVpsrld}, {Inst::kIdPsrad, Inst::kIdVpsrad}}};
    constexpr std::array<VectorInstruction, 3> by_lane{
        {{.avx = Inst::kIdVpsllvd}, {.avx = Inst::kIdVpsrlvd}, {.avx = Inst::kIdVpsravd}}};
    const auto& [a, count, unused] = instruction.operands;
    const size_t kind = size_t(instruction.op) - size_t(Opcode::shift_left);
    binary((count.bank == Bank::scalar ? by_one_count : by_lane)[kind], instruction.result, a, count);
}

void Encoder::compare(const PlacedInstruction& instruction) {
    const auto& [a, b, unused] = instruction.operands;
    const auto condition = Condition(instruction.variant);
    const Imm predicate(condition == Condition::equal ? 0 : condition == Condition::less_equal ? 2 : 1);
    if (instruction.op == Opcode::compare_floats)
        binary({Inst::kIdCmpps, Inst::kIdVcmpps}, instruction.result, a, b, predicate);
    else if (is_avx512_)
        binary({.avx = condition == Condition::below ? Inst::kIdVpcmpud : Inst::kIdVpcmpd}, instruction.result, a, b,
               predicate);
    else if (condition == Condition::equal)
        binary({Inst::kIdPcmpeqd, Inst::kIdVpcmpeqd}, instruction.result, a, b);
    else
        binary({Inst::kIdPcmpgtd, Inst::kIdVpcmpgtd}, instruction.result, a, b);
}

void Encoder::select(const PlacedInstruction& instruction) {
    const auto& [mask, yes, no] = instruction.operands;
    const asmjit::Operand result = operand(instruction.result);
    if (is_avx512_) {
        as_.k(isa::k(mask.number)).emit(Inst::kIdVblendmps, result, operand(no), operand(yes));
    } else if (!is_sse_) {
        as_.emit(Inst::kIdVblendvps, result, operand(no), operand(yes), operand(mask));
    } else {
        copy_vector(Place::in(Bank::vector, 0), mask);
        copy_vector(instruction.result, no);
        as_.emit(Inst::kIdBlendvps, result, operand(yes), isa::xmm0);
    }
}

/// The instruction multiplies only the even lanes, into 64 bits each.
void Encoder::multiply_high(const PlacedInstruction& instruction) {
    const auto& [a, b, unused] = instruction.operands;
    const Place& result = instruction.result;
    uint32_t temporaries = instruction.temporaries;
    const Place odd_a = Place::in(Bank::vector, next_of(temporaries));
    const Place odd_b = Place::in(Bank::vector, next_of(temporaries));
    constexpr VectorInstruction multiply{Inst::kIdPmuludq, Inst::kIdVpmuludq};
    const asmjit::InstId swizzle = pick(Inst::kIdPshufd, Inst::kIdVpshufd);

    as_.emit(swizzle, operand(odd_a), operand(a), 0b11'11'01'01);
    as_.emit(swizzle, operand(odd_b), operand(b), 0b11'11'01'01);
    binary(multiply, odd_a, odd_a, odd_b);
    binary(multiply, result, a, b);
    binary({Inst::kIdShufps, Inst::kIdVshufps}, result, result, odd_a, Imm(0b11'01'11'01));
    as_.emit(swizzle, operand(result), operand(result), 0b11'01'10'00);
}

/// The instruction overwrites one of its operands, and only its last may be in memory. Its name gives their order.
void Encoder::multiply_add(const PlacedInstruction& instruction) {
    struct Orders {
        asmjit::InstId result_times_last, result_times_second, result_added;
    };
    constexpr std::array<Orders, 4> by_negations{{
        {Inst::kIdVfmadd132ps, Inst::kIdVfmadd213ps, Inst::kIdVfmadd231ps},
        {Inst::kIdVfnmadd132ps, Inst::kIdVfnmadd213ps, Inst::kIdVfnmadd231ps},
        {Inst::kIdVfmsub132ps, Inst::kIdVfmsub213ps, Inst::kIdVfmsub231ps},
        {Inst::kIdVfnmsub132ps, Inst::kIdVfnmsub213ps, Inst::kIdVfnmsub231ps},
    }};
    const Orders& orders = by_negations[instruction.variant];
    const Place& result = instruction.result;
    auto [a, b, c] = instruction.operands;
    if (a != result && b != result && c != result) {
        Place& copied = !a.is_register() ? a : !b.is_register() ? b : c;
        copy_vector(result, copied);
        copied = result;
    }
    if (b == result || !a.is_register()) std::swap(a, b);
    if (a != result)
        as_.emit(orders.result_added, operand(c), operand(a), operand(b));
    else if (c.is_register())
        as_.emit(orders.result_times_last, operand(a), operand(c), operand(b));
    else
        as_.emit(orders.result_times_second, operand(a), operand(b), operand(c));
}

/// A product of floats is exact as a double. If the sum is rounded to odd, rounding it again to a float gives what
/// rounding once would (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008).
void Encoder::emulate_multiply_add(const PlacedInstruction& instruction) {
    uint32_t temporaries = instruction.temporaries;
    const auto temporary = [&] { return isa::xmm(next_of(temporaries)); };
    const isa::Xmm product = temporary(), addend = temporary(), sum = temporary(), part = temporary();
    const isa::Xmm other = isa::xmm0, result = isa::xmm(instruction.result.number);

    for (const bool upper : {false, true}) {
        const auto widen = [&](const isa::Xmm& to, const Place& from) {
            if (upper) as_.pshufd(to, isa::xmm(from.number), 0b11'10'11'10);
            as_.cvtps2pd(to, upper ? to : isa::xmm(from.number));
        };
        widen(product, instruction.operands[0]);
        widen(other, instruction.operands[1]);
        widen(addend, instruction.operands[2]);
        as_.mulpd(product, other);
        as_.movaps(sum, product);
        as_.addpd(sum, addend);

        // The error is what the sum lost of each term.
        const isa::Xmm& error = product;
        as_.movaps(part, sum);
        as_.subpd(part, product);
        as_.subpd(addend, part);
        as_.movaps(other, sum);
        as_.subpd(other, part);
        as_.subpd(product, other);
        as_.addpd(error, addend);

        // Its square is above 0 unless it is 0 or NaN.
        const isa::Xmm &inexact = other, &overshot = error;
        as_.movaps(part, error);
        as_.mulpd(part, error);
        as_.xorps(inexact, inexact);
        as_.cmppd(inexact, part, 1);
        as_.psrlq(inexact, 63);
        as_.xorps(overshot, sum);
        as_.psrlq(overshot, 63);
        as_.pand(overshot, inexact);
        as_.psubq(sum, overshot);
        as_.por(sum, inexact);

        as_.cvtpd2ps(upper ? sum : result, sum);
    }
    as_.movlhps(result, sum);
}

} // namespace verso::jit::x86
