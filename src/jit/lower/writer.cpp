#include "jit/lower/writer.h"

#include "base/ranges.h"

#include <algorithm>
#include <bit>

namespace verso::jit {

Writer::Writer(const Target& target, size_t expected)
    : target(target), width(target.width), mask_bank(target.has_mask_bank ? Bank::mask : Bank::vector) {
    code_.instructions.reserve(expected);
    code_.registers.reserve(expected);
}

Register Writer::make(Bank bank, bool carried) {
    code_.registers.push_back({bank, carried});
    is_constant_.push_back(false);
    return Register(code_.registers.size() - 1);
}

Register Writer::with_home(Bank bank, Place::Kind kind, Address home) {
    const Register id = make(bank);
    code_.registers[id].home = {kind, bank, target.pinned_numbers[home.base], home.offset};
    return id;
}

Register Writer::make_at(Bank bank, Address home, Position born) {
    const Register id = with_home(bank, Place::Kind::memory, home);
    code_.registers[id].born = born;
    return id;
}

Address Writer::table(std::span<const uint32_t> words, uint32_t alignment) {
    const size_t start = round_up(code_.data.size(), alignment);
    code_.data.resize(start);
    code_.data.insert(code_.data.end(), words.begin(), words.end());
    return Address{pinned::data} + start * sizeof(uint32_t);
}

Register Writer::constant(Bank bank, uint32_t bits) {
    Register& id = constants_[size_t(bank)][bits];
    if (id != no_register) return id;
    if (bank == Bank::scalar)
        id = with_home(bank, Place::Kind::immediate, {no_register, int32_t(bits)});
    else if (target.has_mask_bank)
        id = with_home(bank, bank == Bank::mask ? Place::Kind::memory : Place::Kind::repeated, table({&bits, 1}));
    else
        id = with_home(bank, Place::Kind::memory, table(std::vector(width, bits), width));
    is_constant_[id] = true;
    return id;
}

Register Writer::wide_word(uint64_t bits) {
    if (bits <= INT32_MAX) return word(uint32_t(bits));
    return with_home(Bank::scalar, Place::Kind::memory, table(std::bit_cast<std::array<uint32_t, 2>>(bits), 2));
}

Register Writer::vector_constant(std::span<const uint32_t> words) {
    Register& id = vector_constants_[{words.begin(), words.end()}];
    if (id == no_register) id = with_home(Bank::vector, Place::Kind::memory, table(words, width));
    return id;
}

std::optional<uint32_t> Writer::bits_of(Register id) const {
    if (!is_constant_[id]) return std::nullopt;
    const Place& home = code_.registers[id].home;
    return home.kind == Place::Kind::immediate ? uint32_t(home.value) : code_.data[home.value / sizeof(uint32_t)];
}

Address Writer::staging(uint32_t bytes) {
    code_.frame_bytes = std::max(code_.frame_bytes, bytes);
    return {pinned::frame};
}

Register Writer::produce(Bank result_bank, Instruction instruction) {
    instruction.result = make(result_bank);
    append(instruction);
    return instruction.result;
}

Register Writer::apply(Opcode op, Register a, Register b, Register c, uint8_t variant) {
    return produce(bank_of(a), {.op = op, .bank = bank_of(a), .variant = variant, .operands = {a, b, c}});
}

Register Writer::apply_wide(Opcode op, Register a, Register b) {
    return produce(Bank::scalar, {.op = op, .wide = true, .operands = {a, b}});
}

Register Writer::integers(Opcode op, Register a, Register b) {
    const bool commutes = op != Opcode::subtract;
    if (commutes && bits_of(a)) std::swap(a, b);
    const std::optional<uint32_t> bits = bits_of(b);
    if (!bits) return apply(op, a, b);
    if (op == Opcode::bit_xor && bits_of(a)) return constant(bank_of(a), *bits_of(a) ^ *bits);
    if (op == Opcode::multiply && std::has_single_bit(*bits))
        return shift(Opcode::shift_left, a, uint32_t(std::countr_zero(*bits)));
    const uint32_t neutral = op == Opcode::bit_and ? ~0u : op == Opcode::multiply ? 1 : 0;
    return *bits == neutral ? a : apply(op, a, b);
}

Register Writer::convert(Opcode op, Bank result_bank, Register a) {
    return produce(result_bank, {.op = op, .bank = Bank::vector, .operands = {a}});
}

Register Writer::compare(Condition condition, Register a, Register b) {
    if (bank_of(a) == Bank::scalar) return outcome_of({condition, a, b});
    if (!target.has_unsigned) {
        const auto biased = [&](Register x) { return integers(Opcode::bit_xor, x, splat(0x8000'0000)); };
        switch (condition) {
        case Condition::less: return compare(Condition::greater, b, a);
        case Condition::less_equal: return apply(Opcode::bit_xor, compare(Condition::greater, a, b), all_lanes(true));
        case Condition::below: {
            const Register biased_a = biased(a);
            return compare(Condition::less, biased_a, biased(b));
        }
        default: break;
        }
    }
    return produce(mask_bank, {Opcode::compare, Bank::vector, uint8_t(condition), false, no_register, {a, b}});
}

Register Writer::compare_floats(Condition condition, Register a, Register b) {
    return produce(mask_bank, {Opcode::compare_floats, Bank::vector, uint8_t(condition), false, no_register, {a, b}});
}

Register Writer::select(Register condition, Register yes, Register no) {
    const Bank bank = bank_of(yes);
    if (bank != Bank::scalar && bits_of(condition)) return bits_of(condition) != 0 ? yes : no;
    if (bank != Bank::scalar && bank == bank_of(condition)) {
        if (bits_of(no) == 0) return apply(Opcode::bit_and, condition, yes);
        if (bits_of(yes) == 0) return apply(Opcode::and_not, condition, no);
        if (bits_of(yes) == ~0u) return apply(Opcode::bit_or, condition, no);
    }
    if (bank != Bank::mask)
        return produce(bank, {.op = Opcode::select, .bank = bank, .wide = true, .operands = {condition, yes, no}});
    const Register chosen = apply(Opcode::bit_and, condition, yes);
    return apply(Opcode::bit_or, chosen, apply(Opcode::and_not, condition, no));
}

/// The conversion is twice as fast from memory, where the low halves of all lanes are put, and then the high ones.
Register Writer::from_half(Register words, uint32_t half) {
    auto slot = size_t(std::ranges::find(staged_halves_, words) - staged_halves_.begin());
    const size_t vector_bytes = width * sizeof(float);
    const Address slots =
        staging(uint32_t(staged_lanes_bytes + staged_halves_.size() * vector_bytes)) + staged_lanes_bytes;
    if (slot == staged_halves_.size()) {
        slot = halves_staged_++ % staged_halves_.size();
        staged_halves_[slot] = words;
        constexpr std::array<uint32_t, 4> low_then_high{0x0504'0100, 0x0d0c'0908, 0x0706'0302, 0x0f0e'0b0a};
        Register apart =
            apply(Opcode::shuffle_bytes, words, lanes([&](uint32_t lane) { return low_then_high[lane % 4]; }));
        if (width == 8) apart = apply(Opcode::evens_first, apart);
        if (width == 16)
            apart = apply(Opcode::permute,
                          lanes([](uint32_t lane) { return lane % 8 / 2 * 4 + lane / 8 * 2 + lane % 2; }), apart);
        store(slots + slot * vector_bytes, apart);
    }
    const Address halves = slots + (slot * vector_bytes + half * vector_bytes / 2);
    return produce(
        Bank::vector,
        {.op = Opcode::load_halves, .bank = Bank::vector, .operands = {halves.base}, .immediate = halves.offset});
}

Register Writer::outcome_of(const Test& test) {
    return produce(Bank::scalar,
                   {Opcode::compare, Bank::scalar, uint8_t(test.condition), test.wide, no_register, {test.a, test.b}});
}

void Writer::copy(Register to, Register from) {
    append({.op = Opcode::copy, .bank = bank_of(to), .wide = true, .result = to, .operands = {from}});
}

Register Writer::load(Bank bank, Address address) {
    return produce(bank, {.op = Opcode::load, .bank = bank, .operands = {address.base}, .immediate = address.offset});
}

Register Writer::load_wide(Address address) {
    return produce(Bank::scalar,
                   {.op = Opcode::load, .wide = true, .operands = {address.base}, .immediate = address.offset});
}

Register Writer::load_broadcast(Address address) {
    return produce(Bank::vector,
                   {Opcode::load_broadcast, Bank::vector, 0, false, no_register, {address.base}, address.offset});
}

Register Writer::load_pieces(uint32_t bytes, Register start, uint32_t unit, Address indices) {
    const Pieces pieces{uint8_t(std::countr_zero(bytes)), uint8_t(std::countr_zero(unit))};
    return produce(Bank::vector, {Opcode::load_pieces,
                                  Bank::vector,
                                  std::bit_cast<uint8_t>(pieces),
                                  false,
                                  no_register,
                                  {start, indices.base},
                                  indices.offset});
}

Register Writer::load_indexed(Opcode op, Address start, Register index, uint32_t unit) {
    return produce(
        Bank::vector,
        {op, Bank::vector, uint8_t(std::countr_zero(unit)), false, no_register, {start.base, index}, start.offset});
}

void Writer::prefetch(Register start, Register index, uint32_t unit) {
    constexpr uint32_t greatest_scale = 8;
    if (unit > greatest_scale) return prefetch(start, apply_wide(Opcode::add, index, index), unit / 2);
    append({.op = Opcode::prefetch, .variant = uint8_t(std::countr_zero(unit)), .operands = {start, index}});
}

void Writer::store(Address address, Register value, bool wide) {
    append({Opcode::store, bank_of(value), 0, wide, no_register, {address.base, value}, address.offset});
}

void Writer::store_narrow(Address address, Register value, uint8_t bytes) {
    append({Opcode::store, Bank::scalar, bytes, false, no_register, {address.base, value}, address.offset});
}

void Writer::point(Register pointer, Address address) {
    append({Opcode::address, Bank::scalar, 0, true, pointer, {address.base}, address.offset});
}

Register Writer::pointer_to(Address address) {
    if (address.offset == 0) return address.base;
    const Register pointer = make(Bank::scalar);
    point(pointer, address);
    return pointer;
}

Register Writer::pack(std::span<const Register> masks) {
    Register packed = convert(Opcode::pack, Bank::scalar, masks[0]);
    for (uint32_t i = 1; i < masks.size(); ++i) {
        const Register bits = convert(Opcode::pack, Bank::scalar, masks[i]);
        packed = apply_wide(Opcode::bit_or, packed, apply_wide(Opcode::shift_left, bits, word(i * width)));
    }
    return packed;
}

Test Writer::any(std::span<const Register> masks) {
    Register either = masks[0];
    for (const Register mask : masks.subspan(1)) either = apply(Opcode::bit_or, either, mask);
    return is_set(convert(Opcode::any, Bank::scalar, either));
}

void Writer::bind(Label label) {
    staged_halves_ = {};
    append({.op = Opcode::label, .variant = cold_depth_ != 0, .immediate = label});
}

void Writer::begin_cold(Label label, Label done) {
    jump(done);
    ++cold_depth_;
    bind(label);
}

void Writer::end_cold(Label done) {
    jump(done);
    --cold_depth_;
    bind(done);
}

void Writer::branch(const Test& test, Label label) {
    append({Opcode::branch, Bank::scalar, uint8_t(test.condition), test.wide, no_register, {test.a, test.b}, label});
}

void Writer::repeat_if(const Test& test, Label top) {
    branch(test, top);
    bind(label()); // Where the allocator learns what only the loop needed.
}

} // namespace verso::jit
