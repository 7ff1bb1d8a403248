#include "compiler/wgsl/arithmetic.h"

#include "compiler/wgsl/formulas.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/GLSL.std.450.h>

namespace verso::compiler::wgsl {
namespace {

using Ids = std::span<const uint32_t>;
using enum bundle::ScalarType;

class Arithmetic {
public:
    Arithmetic(Program& program, Memory& memory, Id result_type)
        : program_(program), module_(program.module), memory_(memory), type_(result_type) {}

    std::string operation(spv::Op op, Ids operands) {
        if (const Formula* formula = operator_formula(op)) return apply(*formula, operands);
        switch (op) {
        case spv::OpExtInst: return function(operands[1], operands.subspan(2));
        case spv::OpCompositeConstruct: return construct(values(operands));
        case spv::OpCompositeExtract: return program_.value(operands[0]) + path(operands[0], operands.subspan(1));
        case spv::OpCompositeInsert: return insert(operands[1], path(operands[1], operands.subspan(2)), operands[0]);
        case spv::OpVectorInsertDynamic:
            return insert(operands[0], "[" + program_.value(operands[2]) + "]", operands[1]);
        case spv::OpVectorShuffle: return shuffle(operands[0], operands[1], operands.subspan(2));
        case spv::OpOuterProduct: return outer_product(operands[0], operands[1]);
        case spv::OpUMulExtended:
        case spv::OpSMulExtended: return wide_product(operands[0], operands[1], op == spv::OpSMulExtended);
        default: refuse(fmt::format("SPIR-V's Op{}", spvOpcodeString(op)));
        }
    }

private:
    std::string function(uint32_t opcode, Ids operands) {
        if (const Formula* formula = glsl_formula(opcode)) return apply(*formula, operands);
        const std::string first = program_.value(operands[0]);
        switch (opcode) {
        case GLSLstd450MatrixInverse: return inverse(first);
        case GLSLstd450Modf:
            memory_.store(operands[1], program_.let(call("trunc", {first})));
            return fmt::format("{0} - trunc({0})", first);
        case GLSLstd450Frexp: {
            const std::string parts = program_.let(call("frexp", {first}));
            memory_.store(operands[1], call(program_.type(memory_.pointee_of(operands[1])), {parts + ".exp"}));
            return parts + ".fract";
        }
        default: refuse("functions on 64-bit numbers, and interpolateAt");
        }
    }

    std::string apply(const Formula& formula, Ids operands) {
        std::optional<ScalarType> cast;
        if (formula.operands == Operands::as_result) cast = program_.scalar_of(type_);
        if (formula.operands == Operands::as_signed) cast = signed_integer;
        if (formula.operands == Operands::as_unsigned) cast = unsigned_integer;
        const uint32_t width = program_.components_of(module_.type_id_of(operands[0]));
        const bool widens = formula.operands == Operands::as_vectors && width == 1;

        std::array<std::string, 4> texts;
        for (size_t i = 0; i < operands.size(); ++i) {
            texts.at(i) = cast ? program_.value_as(operands[i], *cast) : program_.value(operands[i]);
            const bool is_ratio = formula.opcode == GLSLstd450Refract && i == 2;
            if (widens && !is_ratio) texts[i] = fmt::format("vec2f({}, 0)", texts[i]);
        }
        std::string text = fmt::format(
            fmt::runtime(formula.text), texts[0], texts[1], texts[2], texts[3], fmt::arg("T", program_.type(type_)),
            fmt::arg("I", numeric_type(signed_integer, width)), fmt::arg("U", numeric_type(unsigned_integer, width)));
        if (widens) return text + ".x";
        if (!cast) return text;
        const ScalarType result = program_.scalar_of(type_);
        const bool casts_back = result != *cast && (result == signed_integer || result == unsigned_integer);
        return casts_back ? construct({text}) : text;
    }

    Texts values(Ids ids) {
        Texts texts;
        for (Id id : ids) texts.push_back(program_.value(id));
        return texts;
    }

    std::string construct(const Texts& parts) { return call(program_.type(type_), parts); }

    std::string path(Id composite, Ids indices) const {
        std::string text;
        Id type = module_.type_id_of(composite);
        for (uint32_t index : indices) {
            text += program_.part(type, index);
            type = module_.part_type(type, index);
        }
        return text;
    }

    std::string insert(Id composite, const std::string& path, Id part) {
        std::string copy = program_.fresh_name("copy");
        program_.line(fmt::format("var {} = {};", copy, program_.value(composite)));
        program_.line(fmt::format("{}{} = {};", copy, path, program_.value(part)));
        return copy;
    }

    std::string shuffle(Id first, Id second, Ids picks) {
        const uint32_t split = module_.type_of(first).count;
        Texts components;
        for (uint32_t pick : picks) {
            if (pick == ~0u) pick = 0; // Undefined.
            components.push_back(program_.value(pick < split ? first : second) +
                                 swizzle(pick < split ? pick : pick - split, 1));
        }
        return construct(components);
    }

    std::string outer_product(Id column, Id row) {
        Texts columns(module_.type(type_).count);
        for (uint32_t i = 0; i < columns.size(); ++i)
            columns[i] = fmt::format("{} * {}{}", program_.value(column), program_.value(row), swizzle(i, 1));
        return construct(columns);
    }

    /// The low and high words of a product, by long multiplication of 16-bit halves.
    std::string wide_product(Id left, Id right, bool is_signed) {
        const Id half_type = module_.type_id_of(left);
        const std::string words = numeric_type(unsigned_integer, program_.components_of(half_type));
        const std::string a = program_.let(program_.value_as(left, unsigned_integer));
        const std::string b = program_.let(program_.value_as(right, unsigned_integer));
        auto low = [&](const std::string& word) { return fmt::format("({} & {}(0xffffu))", word, words); };
        auto high = [&](const std::string& word) { return fmt::format("({} >> {}(16u))", word, words); };
        const std::string lowest = program_.let(low(a) + " * " + low(b));
        const std::string first = program_.let(high(a) + " * " + low(b) + " + " + high(lowest));
        const std::string second = program_.let(low(a) + " * " + high(b) + " + " + low(first));
        std::string top = high(a) + " * " + high(b) + " + " + high(first) + " + " + high(second);
        if (is_signed) top += fmt::format(" - ({0} >> {2}(31u)) * {1} - ({1} >> {2}(31u)) * {0}", a, b, words);
        const std::string half = program_.type(half_type);
        return construct({call(half, {a + " * " + b}), call(half, {top})});
    }

    /// The adjugate over the determinant.
    std::string inverse(const std::string& matrix) {
        const uint32_t side = module_.type(type_).count;
        auto minor = [&](uint32_t without_column, uint32_t without_row) {
            Texts rest;
            for (uint32_t column = 0; column < side; ++column)
                for (uint32_t row = 0; row < side; ++row)
                    if (column != without_column && row != without_row)
                        rest.push_back(fmt::format("{}[{}][{}]", matrix, column, row));
            return side == 2 ? rest[0] : fmt::format("determinant(mat{0}x{0}f({1}))", side - 1, joined(rest));
        };
        Texts cofactors;
        for (uint32_t column = 0; column < side; ++column)
            for (uint32_t row = 0; row < side; ++row)
                cofactors.push_back(((column + row) % 2 ? "-" : "") + minor(row, column));
        return fmt::format("{} * (1 / determinant({}))", construct(cofactors), matrix);
    }

    Program& program_;
    const spirv::Module& module_;
    Memory& memory_;
    Id type_;
};

} // namespace

void translate_arithmetic(Program& program, Memory& memory, const Instruction& instruction) {
    program.define(instruction.result,
                   Arithmetic(program, memory, instruction.type).operation(instruction.op, instruction.operands));
}

} // namespace verso::compiler::wgsl
