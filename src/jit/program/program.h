// The JIT's own form of a shader: a list of operations on single numbers, with structured control flow. `translate`
// writes it as one invocation sees it, the passes make it run many in step, and `lower` writes it for a processor. All
// that decides a bit of the output is settled here, before any instruction set or vector width is known.
#pragma once

#include "jit/batch.h"

#include <verso/base/short_list.h>
#include <verso/bundle/shader.h>

#include <optional>
#include <vector>

namespace verso::jit {

using NodeId = uint32_t;
using VariableId = uint32_t;
using MemoryId = uint32_t;

enum class Type : uint8_t { none, boolean, integer, floating };

enum class Op : uint8_t {
    // Leaves have no place in the order. They are made again wherever they are used, and so hold no register.
    constant,     ///< The bits in `immediate`.
    batch_word,   ///< The word `immediate` bytes into the Batch.
    batch_lanes,  ///< The Lanes there.
    fixed_load,   ///< The word `immediate` bytes into the read-only memory `subject`, known to be in range.
    buffer_bytes, ///< The size of memory `subject`, at most INT32_MAX.
    lane_index,
    running, ///< The lanes that hold an invocation, be it a helper.

    // Arithmetic. Integers are signed for `minimum`, `maximum` and `less`, and otherwise unsigned unless named so.
    add,
    subtract,
    multiply,
    divide,        ///< An integer divisor is never zero.
    multiply_high, ///< The upper half of the 64-bit product.
    multiply_add,  ///< Rounded once.
    negate,
    absolute,
    square_root,
    floor,
    ceil,
    truncate,
    round_even,
    minimum, ///< a < b ? a : b
    maximum, ///< a > b ? a : b
    bit_and,
    bit_or,
    bit_xor,
    shift_left, ///< Shifts are by less than 32.
    shift_right,
    shift_right_signed,
    count_ones,
    leading_zeros,
    dot_halves,  ///< The product of the low 16 bits plus that of the high 16 bits, all signed.
    high_halves, ///< In each 16 bits, the upper half of their unsigned product.
    pick_bytes,  ///< Byte i is the one that bits 4i to 4i + 3 of `immediate` name, or 0 if they are `no_byte`.
    equal,
    less,
    less_equal,
    below, ///< Unsigned `less`.
    select,
    bitcast,
    to_integer, ///< Toward zero. NaN, and whatever does not fit, gives INT32_MIN.
    to_float,
    unsigned_to_float,
    from_half,    ///< The half float in the low 16 bits, or with an `immediate` of 1 in the high ones.
    quad_swizzle, ///< Lane i of each quad takes the lane in bits 2i and 2i + 1 of `immediate`.

    table_entry, ///< One of the first `table_entries` words of the read-only memory `subject`.
    /// The TexelLoad in `immediate`, from memory `subject`. Its arguments are an index that is in range in every lane,
    /// and the uniform distance between rows. Both count texels.
    texels,
    /// Stands for an instruction on `Program::images[subject]`, in a program that is only inspected. It is a store if
    /// `immediate` is set.
    image,
    part, ///< Result `immediate` of the `load` or `texels` just before it.
    live, ///< The lanes whose stores count.
    /// Whether its argument holds in any of the lanes that run together. Before masking, it only ever chooses between
    /// two ways to one result, so any grouping of lanes will do.
    any,
    get, ///< Variable `subject`.
    set,

    // These act in the lanes where their first argument holds. An access's second is its offset into memory `subject`,
    // in the memory's units, and its `immediate` is the distance between lanes' offsets that is worth testing for.
    load,   ///< Of up to four words. Other lanes get zero.
    store,  ///< Of the other arguments.
    atomic, ///< The Atomic in `immediate`, with a value and perhaps a comparand.
    discard,

    output,  ///< To the Lanes `immediate` bytes into the Batch.
    barrier, ///< Every lane of the workgroup gets here before any goes on.
    fence,
    prefetch, ///< Asks for some lanes' texels of memory `subject`, whose indices a later region loads from.
    retire,   ///< Ends the run if no lane is live.

    begin_if, ///< If `immediate` is set, its `else` is seldom taken.
    begin_else,
    begin_scope,
    begin_loop, ///< Repeats until a `leave`.
    end,
    leave, ///< Goes to the end of the scope that node `subject` began. Always last in its block.
};

constexpr bool is_leaf(Op op) { return op <= Op::running; }
constexpr bool is_arithmetic(Op op) { return op >= Op::add && op <= Op::quad_swizzle; }
constexpr bool is_masked(Op op) { return op >= Op::load && op <= Op::discard; }
constexpr bool is_control(Op op) { return op >= Op::begin_if; }
constexpr bool begins_construct(Op op) { return op == Op::begin_if || op == Op::begin_scope || op == Op::begin_loop; }

// clang-format off
enum class Atomic : uint8_t {
    add, subtract, minimum, maximum, unsigned_minimum, unsigned_maximum, bit_and, bit_or, bit_xor,
    exchange, compare_exchange,
};
// clang-format on

constexpr uint32_t no_byte = 8;
constexpr uint32_t table_entries = 16;

/// Loads a few neighboring texels for each lane. Its parts are the words of the first row, and then those of the next.
/// A row of less than four bytes has any bits above them.
struct TexelLoad {
    /// A hint of what neighboring lanes are likely to read.
    enum class Neighbors : uint8_t {
        unrelated,
        adjacent,
        streaming, ///< Adjacent texels, of an image that is too large for the caches.
        distant,   ///< Any texels of such an image.
    };

    uint8_t row_bytes = 4; ///< 1, 2, 4, 8 or 16.
    uint8_t rows = 1;      ///< Or 2.
    /// For rows of two words: the first part holds the low halves of both, and the second their high halves.
    bool zips_halves = false;
    Neighbors neighbors = Neighbors::unrelated;

    uint32_t row_words() const { return (row_bytes + 3u) / 4; }
    bool has_adjacent_lanes() const { return neighbors == Neighbors::adjacent || neighbors == Neighbors::streaming; }
};

/// A store of four words has the most.
using Arguments = ShortList<NodeId, 6>;

struct Node {
    Op op = Op::constant;
    Type type = Type::none;
    uint32_t subject = 0, immediate = 0;
    Arguments arguments;
    uint8_t channels = 0;    ///< A bit for each `part` that is used.
    bool varying = false;    ///< May differ between lanes. Otherwise it is uniform, and is computed once.
    bool collective = false; ///< Waits for all the lanes of a run, not only for those that are in registers.
};

struct Variable {
    enum class Kind : uint8_t {
        local,   ///< Any lane may read it at any time.
        merge,   ///< Carries a value out of a construct, and is read only by lanes that have just set it.
        carried, ///< Carries a value to the top of a loop.
    };

    Type type = Type::none;
    Kind kind = Kind::local;
    bool varying = false;
    bool blended = false; ///< Is somewhere set in some lanes while others keep their value.
};

struct Binding {
    uint32_t set = 0, slot = 0;
    auto operator<=>(const Binding&) const = default;
};

struct Memory {
    /// The last three are what a Descriptor's fields of those names point to.
    enum class Kind : uint8_t { constants, buffer, table, shared, local, image, sampler, texels };

    Kind kind = Kind::buffer;
    uint32_t bytes = 0; ///< For a buffer, the least that it has. Local memory has this much for each lane.
    bool writable = false;
    Binding binding;
    std::vector<uint32_t> contents; ///< Of a table.
    uint32_t word_distance = 4;     ///< In bytes, between the words of one access.
    uint32_t unit = 1;              ///< The bytes that an offset of 1 stands for.

    /// A store then writes less than a word.
    bool has_narrow_texels() const { return kind == Kind::texels && unit < 4; }
};

/// An image, and the sampler that it is read through.
struct ImageUse {
    Binding image;
    std::optional<Binding> sampler;
    auto operator<=>(const ImageUse&) const = default;
};

constexpr size_t max_image_uses = 256;

struct Program {
    Stage stage = Stage::vertex;
    uint32_t invocations = 0; ///< In a workgroup.
    uint32_t row_length = 0;  ///< The workgroup's width.
    bool has_helpers = false;

    std::vector<Node> nodes;
    std::vector<NodeId> prologue; ///< What depends on nothing but the draw or dispatch. It runs once, first.
    std::vector<NodeId> order;    ///< A node is used only later in its own block, or in blocks within that.
    std::vector<Variable> variables;
    std::vector<Memory> memories;
    std::vector<ImageUse> images;

    NodeId add(const Node& node) {
        nodes.push_back(node);
        return NodeId(nodes.size() - 1);
    }

    /// Its type is that of an operation's operands, where the first may be a condition.
    const Node& last_argument(const Node& node) const { return nodes[node.arguments[node.arguments.size() - 1]]; }
    /// Whether `node` varies, given what is known so far of its arguments and variable.
    bool varies(const Node& node) const;
};

} // namespace verso::jit
