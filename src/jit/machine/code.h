// A shader as a flat list of operations that are about one machine instruction each. `lower/` writes them on any number
// of virtual registers, `allocate` puts those in real ones, and `x86/` or `arm/` encodes the result.
//
// The code uses no stack. What does not fit in registers goes to its frame, which follows the schedule's part of
// scratch, and its constants are in a block of data that is loaded with it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace verso::jit {

/// The kinds of register. Without AVX-512, a mask is a vector whose lanes are all ones or zero.
enum class Bank : uint8_t { scalar, vector, mask };
constexpr std::array<Bank, 3> banks{Bank::scalar, Bank::vector, Bank::mask};

/// The operands are a, b and c. An access is to the address a + `immediate`.
enum class Opcode : uint8_t {
    nothing,

    // In any bank.
    copy,
    load,
    bit_and,
    bit_or,
    bit_xor,

    // On integers, in scalars or vectors. A shift is by less than the integer's width.
    add,
    subtract,
    multiply,
    shift_left,
    shift_right,
    shift_right_signed,
    compare, ///< By the Condition in `variant`. A scalar result is 0 or 1, and a vector's is a mask.
    select,  ///< a ? b : c

    // On scalars.
    address,     ///< a + `immediate`
    sign_extend, ///< From 32 bits to 64.
    lowest_bit,  ///< The index of the lowest bit that is set. There is one.

    // On vectors.
    and_not, ///< ~a & b, also on masks.
    multiply_high,
    dot_halves,
    high_halves,
    absolute,
    minimum,
    maximum,
    add_floats,
    subtract_floats,
    multiply_floats,
    divide_floats,
    multiply_add, ///< With the Negations in `variant`.
    square_root,
    round,          ///< By the Rounding in `variant`.
    minimum_floats, ///< a < b ? a : b
    maximum_floats, ///< a > b ? a : b
    compare_floats,
    to_integer,
    to_float,
    unsigned_to_float,

    // Between lanes. A quad is four neighboring ones.
    quad_swizzle,  ///< Lane i of each quad takes the lane in bits 2i and 2i + 1 of `variant`.
    zip_low,       ///< a0 b0 a1 b1, in each quad.
    zip_high,      ///< a2 b2 a3 b3
    unzip_even,    ///< a0 a2 b0 b2
    unzip_odd,     ///< a1 a3 b1 b3
    permute,       ///< Lane i takes lane a[i] of b.
    evens_first,   ///< Of a vector of 8 lanes: the first pair of each quad, and then the second.
    shuffle_bytes, ///< In each quad, byte i takes byte b[i] of a, or 0 if that is `cleared_byte`.

    // Between banks.
    broadcast, ///< Of a scalar, or of a vector's first lane.
    load_broadcast,
    load_halves, ///< A half float for each lane.
    load_row,    ///< A whole vector. This, the next, and `prefetch` add b to the address, shifted left by `variant`.
    load_quad,   ///< The same 16 bytes, in every quad.
    /// Fills each quad with the Pieces in `variant`, each from a + its own index. The indices of quad q start 16q bytes
    /// past b + `immediate`.
    load_pieces,
    first_lane,
    pack,   ///< A mask as a bit for each lane.
    unpack, ///< The reverse, from the low bits of a scalar.
    any,    ///< Other than 0 if a mask holds any lane.

    // In the lanes of the mask c. Loads give zero in the others, whose memory is not touched.
    masked_load,
    gather, ///< Each lane adds its own offset, in b.

    // From here on, operations have effects, and are kept whether or not their results are used.
    masked_store,
    store,            ///< Of b. A scalar whose `variant` is 1 or 2 stores only so many bytes.
    fetch_add,        ///< Atomically adds b to the word at a, and gives what was there.
    compare_exchange, ///< Atomically puts b there if it holds c, and gives what was there.
    prefetch,         ///< From any address.
    fence,
    call, ///< The function `immediate` bytes into the Batch, with the Batch and the operands. It may return a bool.

    // The label is in `immediate`.
    label,  ///< If `variant` is set, the code from here on is seldom run.
    jump,   ///< A jump or branch backward makes a loop. Loops nest, and are entered only at the top.
    branch, ///< If the scalars a and b meet the Condition in `variant`.
};

constexpr bool has_effect(Opcode op) { return op >= Opcode::masked_store; }

/// Each is next to its opposite. `below` and `not_below` are unsigned.
enum class Condition : uint8_t { equal, not_equal, less, greater_equal, less_equal, greater, below, not_below };
constexpr Condition opposite(Condition condition) { return Condition(uint8_t(condition) ^ 1); }

enum class Rounding : uint8_t { nearest_even, down, up, toward_zero };
enum Negations : uint8_t { negate_product = 1, negate_addend = 2 };

constexpr uint32_t cleared_byte = 0x80;

struct Pieces {
    uint8_t log_bytes : 4; ///< 2, 3 or 4.
    uint8_t log_scale : 4; ///< Of the indices.
};

using Label = int32_t;
/// An index into the list of instructions.
using Position = uint32_t;

/// A virtual register.
using Register = uint32_t;
constexpr Register no_register = 0;

/// Scalar registers that are never given to anything else.
namespace pinned {
constexpr Register batch = 1, frame = 2, data = 3;
/// The Batch and scratch, moved on by a word for each lane before the present step.
constexpr Register batch_step = 4, scratch_step = 5;
constexpr Register end = 6;
} // namespace pinned

/// Where a value is once registers are allocated.
struct Place {
    enum class Kind : uint8_t {
        none,
        in_register,
        memory,    ///< `value` bytes past the address in the scalar register `number`.
        repeated,  ///< The same, of one word that stands for every lane.
        immediate, ///< `value` itself.
    };

    Kind kind = Kind::none;
    Bank bank = Bank::scalar;
    uint8_t number = 0;
    int32_t value = 0;

    static Place in(Bank bank, uint32_t number) { return {Kind::in_register, bank, uint8_t(number)}; }
    bool is_register() const { return kind == Kind::in_register; }
    bool operator==(const Place&) const = default;
};

template <class Operand>
struct BasicInstruction {
    Opcode op = Opcode::nothing;
    Bank bank = Bank::scalar; ///< Of the values that it works on.
    uint8_t variant = 0;
    bool wide = false; ///< Scalars have 64 bits. Otherwise they have 32, and a result's upper half is zero.
    Operand result{};
    std::array<Operand, 3> operands{};
    int32_t immediate = 0;
};

using Instruction = BasicInstruction<Register>;

struct PlacedInstruction : BasicInstruction<Place> {
    uint32_t temporaries = 0; ///< A bit for each register that it may overwrite.
};

struct RegisterInfo {
    Bank bank = Bank::scalar;
    /// Holds a value for the top of a loop. After its last use there, nothing needs it until it is set again.
    bool carried = false;
    /// A register with a home is never set. Its value can be had from there at any time after `born`.
    Place home;
    Position born = 0;

    bool has_home() const { return home.kind != Place::Kind::none; }
};

/// It ends by running past its last instruction.
struct Code {
    std::vector<Instruction> instructions;
    std::vector<RegisterInfo> registers = std::vector<RegisterInfo>(pinned::end);
    Label labels = 0;
    std::vector<uint32_t> data;
    uint32_t frame_bytes = 0;
};

struct PlacedCode {
    std::vector<PlacedInstruction> hot, cold; ///< The function returns after the first.
    Label labels = 0;
    std::vector<uint32_t> data;
    uint32_t frame_bytes = 0;
};

} // namespace verso::jit
