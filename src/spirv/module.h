// A SPIR-V module as types, constants, variables and a tree of statements. The JIT and the WGSL writer both start
// here, and neither sees a control-flow graph.
#pragma once

#include <verso/base/result.h>

#include <spirv/unified1/spirv.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace verso::spirv {

/// Of control flow. Clients recurse as deep as the tree goes.
constexpr uint32_t max_nesting = 256;

/// 0 is none.
using Id = uint32_t;

struct Decorations {
    std::string name;
    std::optional<uint32_t> location, specialization_id;
    std::optional<spv::BuiltIn> built_in;
    uint32_t component = 0, set = 0, binding = 0;
    uint32_t offset = 0, array_stride = 0, matrix_stride = 0;
    bool row_major = false, block = false, buffer_block = false;
    bool flat = false, centroid = false, no_perspective = false, invariant = false;
    bool non_readable = false, non_writable = false, no_contraction = false;
};

// clang-format off
enum class TypeKind : uint8_t {
    nothing, boolean, integer, floating, vector, matrix, array, runtime_array, structure,
    pointer, image, sampler, sampled_image, function,
};
// clang-format on

struct Member {
    Id type = 0;
    Decorations decorations;
};

struct ImageType {
    spv::Dim dim = spv::Dim2D;
    bool depth = false, arrayed = false, multisampled = false, storage = false;
    spv::ImageFormat format = spv::ImageFormatUnknown;
};

/// Every number is 32 bits wide. A type refers only to types declared before it.
struct Type {
    TypeKind kind = TypeKind::nothing;
    bool is_signed = false;
    /// A vector's component, a matrix's column, an array's element, a pointer's target, an image's scalar, or a
    /// sampled image's image.
    Id element = 0;
    uint32_t count = 0;   ///< Of components, columns, elements or members.
    Id length = 0;        ///< The constant that gave an array its `count`.
    uint32_t scalars = 0; ///< In one value. A runtime array has none.
    std::vector<Member> members;
    spv::StorageClass storage = spv::StorageClassFunction; ///< Of a pointer.
    ImageType image;
};

struct Instruction {
    spv::Op op = spv::OpNop;
    Id type = 0, result = 0;
    std::vector<uint32_t> operands; ///< The words after the type and the result.
    uint32_t ordinal = 0;           ///< How many instructions come before it, from the first OpFunction on.

    /// Throws an Exception past the last.
    uint32_t operand(size_t index) const;
};

/// OpUndef counts as a constant, of zeros.
struct Constant {
    Instruction definition;
    std::vector<uint32_t> scalars; ///< Its value once specialized, flattened depth first. A Boolean is 0 or 1.
    bool specializable = false;
};

struct Variable {
    Id id = 0;
    Id type = 0; ///< Of what it holds, not of the pointer.
    spv::StorageClass storage = spv::StorageClassFunction;
    Id initializer = 0;
};

struct Statement;
/// Nothing follows a jump (a break, continue, return or discard) in its block. Values keep SPIR-V's scope, which is
/// dominance: one made inside a loop, or in the only arm that goes on, may be used after it.
using Block = std::vector<Statement>;

/// As in C, a case that does not end in a jump falls into the next. The last never falls.
struct Case {
    std::vector<uint32_t> values;
    bool is_default = false; ///< Exactly one case is. It may have values too.
    Block body;
};

// Each phi has a variable of its own, which `assign` writes. The OpPhi stays where it was, without operands, and
// reads that variable. So assignments may run one after another, even those that swap two phis.
enum class StatementKind : uint8_t {
    instruction,
    assign, ///< `value` to the variable of `phi`.
    branch, ///< If `value` then `body`, else `otherwise`.
    /// Repeats `body` and `continuing`. The only jump out of `continuing` is a `break_loop` in a branch at its top
    /// level, after which come only assignments.
    loop,
    choose,        ///< A switch on `value`, among `cases`.
    break_loop,    ///< Leaves the innermost loop, even from inside a switch.
    break_switch,  ///< Leaves the innermost switch. No loop lies between.
    continue_loop, ///< Goes to the innermost loop's `continuing`, as does the end of its body.
    return_,       ///< Also stands for OpUnreachable. The end of the function's body needs none.
    discard,
};

struct Statement {
    StatementKind kind = StatementKind::instruction;
    Instruction instruction; ///< An OpExtInst is always of GLSL.std.450: set, instruction, arguments.
    Id value = 0, phi = 0;
    Block body, otherwise, continuing;
    std::vector<Case> cases;
};

struct Module {
    spv::ExecutionModel model = spv::ExecutionModelVertex;
    std::array<uint32_t, 3> workgroup_size{1, 1, 1}; ///< Once specialized.
    bool early_fragment_tests = false;

    std::map<Id, Type> types;
    std::map<Id, Constant> constants;
    std::vector<Variable> variables; ///< Global, then local. Their OpVariables are not in `body`.
    std::vector<Id> declarations;    ///< Types and constants, each after all that it refers to.
    std::vector<Id> phis;
    std::vector<Id> value_types; ///< By id. Its size is the bound on ids.
    std::map<Id, Decorations> decorated;
    Block body;

    // The reader checks structure, not the meaning of operands. So these throw an Exception when `id` is not what they
    // need, and a client turns that into its Error.
    const Type& type(Id id) const;
    const Constant& constant(Id id) const;
    Id type_id_of(Id value) const;
    const Type& type_of(Id value) const { return type(type_id_of(value)); }
    /// The type of a composite's part.
    Id part_type(Id composite, uint32_t index) const;
    /// How many scalars come before that part.
    uint32_t part_start(Id composite, uint32_t index) const;

    /// Defaults, for an id that has none.
    const Decorations& decorations(Id id) const;
};

/// Reads a module whose entry point calls nothing, but for functions that only discard. `specialization` gives bits by
/// constant id. Refuses anything else as `bad_shader`.
Result<Module> read_module(std::span<const uint32_t> words, const std::map<uint32_t, uint32_t>& specialization = {});

/// Calls `visit` on each statement, outer ones first.
template <class Visit>
void for_each_statement(const Block& block, const Visit& visit) {
    for (const Statement& statement : block) {
        visit(statement);
        for (const Block* inner : {&statement.body, &statement.otherwise, &statement.continuing})
            for_each_statement(*inner, visit);
        for (const Case& option : statement.cases) for_each_statement(option.body, visit);
    }
}

} // namespace verso::spirv
