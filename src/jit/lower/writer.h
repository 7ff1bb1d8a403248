// Appends to a Code. Each operation works in the bank of its operands, and gives its result in a new register.
#pragma once

#include "jit/batch.h"
#include "jit/machine/target.h"

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

namespace verso::jit {

struct Address {
    Register base = no_register;
    int32_t offset = 0;

    Address operator+(size_t bytes) const { return {base, offset + int32_t(bytes)}; }
};

/// A comparison of two scalars.
struct Test {
    Condition condition = Condition::not_equal;
    Register a = no_register, b = no_register;
    bool wide = false;

    Test operator!() const { return {opposite(condition), a, b, wide}; }
};

/// What loads and stores may use of the staging area: five words for each lane of a batch.
constexpr size_t staged_lanes_bytes = 5 * sizeof(Lanes);

class Writer {
public:
    /// Has room for `expected` instructions before it must grow.
    Writer(const Target& target, size_t expected);

    Code finish() { return std::move(code_); }
    Position position() const { return Position(code_.instructions.size()); }

    Register make(Bank bank, bool carried = false);
    /// Stands for memory that does not change from `born` until its last use. Its base is pinned.
    Register make_at(Bank bank, Address home, Position born);
    Bank bank_of(Register id) const { return code_.registers[id].bank; }

    // Constants.
    Register word(uint32_t bits) { return constant(Bank::scalar, bits); }
    Register wide_word(uint64_t bits);
    Register splat(uint32_t bits) { return constant(Bank::vector, bits); }
    Register all_lanes(bool set) { return constant(mask_bank, set ? ~0u : 0); }
    Register constant(Bank bank, uint32_t bits);
    /// The vector that has `lane_bits(lane)` in each lane.
    template <class LaneBits>
    Register lanes(const LaneBits& lane_bits) {
        std::array<uint32_t, 16> words{};
        for (uint32_t lane = 0; lane < width; ++lane) words[lane] = lane_bits(lane);
        return vector_constant(std::span(words).first(width));
    }
    Address table(std::span<const uint32_t> words, uint32_t alignment = 1);
    /// The bits of a constant that is the same in every lane.
    std::optional<uint32_t> bits_of(Register id) const;

    /// The start of the frame, for values that are on their way between vectors and single lanes.
    Address staging(uint32_t bytes);

    // Operations.
    void append(const Instruction& instruction) { code_.instructions.push_back(instruction); }
    Register produce(Bank result_bank, Instruction instruction);
    Register apply(Opcode op, Register a, Register b = no_register, Register c = no_register, uint8_t variant = 0);
    Register apply_wide(Opcode op, Register a, Register b = no_register);
    /// Takes a short cut where `b` is a constant that has one.
    Register integers(Opcode op, Register a, Register b);
    Register shift(Opcode op, Register a, uint32_t count) { return count == 0 ? a : apply(op, a, word(count)); }
    Register convert(Opcode op, Bank result_bank, Register a);
    Register compare(Condition condition, Register a, Register b);
    Register compare_floats(Condition condition, Register a, Register b);
    Register select(Register condition, Register yes, Register no);
    /// The half floats in the low 16 bits of each lane, or with a `half` of 1 in the high ones.
    Register from_half(Register words, uint32_t half);
    /// 1 or 0.
    Register outcome_of(const Test& test);
    Test is_set(Register scalar, bool wide = false) { return {Condition::not_equal, scalar, word(0), wide}; }
    void copy(Register to, Register from);

    // Memory.
    Register load(Bank bank, Address address);
    Register load_wide(Address address);
    Register load_broadcast(Address address);
    /// `Opcode::load_pieces`, of pieces of `bytes`. An index of 1 stands for `unit` bytes.
    Register load_pieces(uint32_t bytes, Register start, uint32_t unit, Address indices);
    /// `Opcode::load_row` or `load_quad`, from `index` units past `start`. A unit has at most 8 bytes.
    Register load_indexed(Opcode op, Address start, Register index, uint32_t unit);
    void prefetch(Register start, Register index, uint32_t unit);
    void store(Address address, Register value, bool wide = false);
    /// The lowest one or two bytes of a scalar.
    void store_narrow(Address address, Register value, uint8_t bytes);
    Register pointer_to(Address address);
    void point(Register pointer, Address address);

    // Masks, laid end to end.
    Register pack(std::span<const Register> masks);
    Test any(std::span<const Register> masks);

    // Control flow.
    Label label() { return code_.labels++; }
    void bind(Label label);
    void jump(Label label) { append({.op = Opcode::jump, .immediate = label}); }
    void branch(const Test& test, Label label);
    /// A branch to the top of a loop.
    void repeat_if(const Test& test, Label top);
    /// What is written between these is put out of the way. It starts at `label`, and goes on at `done`.
    void begin_cold(Label label, Label done);
    void end_cold(Label done);
    /// Runs `usual`, unless the test calls for `unusual`, which is put out of the way.
    template <class Usual, class Unusual>
    void unless(const Test& test, const Usual& usual, const Unusual& unusual) {
        const Label otherwise = label(), done = label();
        branch(test, otherwise);
        usual();
        begin_cold(otherwise, done);
        unusual();
        end_cold(done);
    }

    const Target& target;
    const uint32_t width;
    const Bank mask_bank;

private:
    Register with_home(Bank bank, Place::Kind kind, Address home);
    Register vector_constant(std::span<const uint32_t> words);

    Code code_;
    uint32_t cold_depth_ = 0;
    /// Both halves of a word are mostly wanted, so the latest that were staged are remembered, until the next label.
    std::array<Register, 4> staged_halves_{};
    size_t halves_staged_ = 0;
    std::array<std::unordered_map<uint32_t, Register>, banks.size()> constants_;
    std::unordered_map<std::u32string, Register> vector_constants_;
    std::vector<bool> is_constant_ = std::vector<bool>(pinned::end); ///< By register.
};

} // namespace verso::jit
