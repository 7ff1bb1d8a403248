// The sizes that specialization constants decide: lengths of arrays, and sides of the workgroup.
//
// The compiler takes the arithmetic of each out of the code, as a list of steps, and leaves in its place a
// specialization constant of its own. When a pipeline is made, core runs the steps, checks the sizes against the
// device's limits, and gives them to the back end among the caller's constants.
#pragma once

#include "bundle/integer_ops.h"

#include <verso/bundle/shader.h>

namespace verso::bundle {

struct SizeStep {
    IntegerOp op = IntegerOp::literal;
    /// The places of earlier steps. A `literal` has its value here, and a `constant` its id and its default.
    std::array<uint32_t, 3> operands{};
};

/// A variable that is an array of such a length, or a buffer that ends in one.
struct SizedArray {
    enum class Home : uint8_t { invocation, workgroup, buffer };

    std::string name;
    Home home = Home::invocation;
    uint32_t set = 0, slot = 0, offset = 0; ///< Of a buffer, and of the array in it.
    uint32_t stride = 0;                    ///< Of its innermost elements.
    std::vector<uint32_t> lengths;          ///< The step that gives each.

    /// At most UINT32_MAX, given the value of each step.
    uint32_t bytes(std::span<const uint32_t> values) const {
        uint64_t all = stride;
        for (const uint32_t step : lengths) all = std::min<uint64_t>(all * values[step], UINT32_MAX);
        return uint32_t(std::min<uint64_t>(offset + all, UINT32_MAX));
    }
};

struct Sizing {
    std::vector<SizeStep> steps; ///< None if specialization sizes nothing.
    std::vector<uint32_t> sizes; ///< The steps that the code has a constant for.
    std::vector<SizedArray> arrays;
    std::vector<uint32_t> workgroup; ///< The step that gives each side, or none if all are fixed.
};

/// No shader's own constant has this id, or a later one.
constexpr uint32_t first_size_id = 1'000'000'000;
/// The id of the constant that holds a step's value. A pipeline's stages share its constants, so theirs differ.
constexpr uint32_t size_id(Stage stage, uint32_t step) { return first_size_id + 3 * step + uint32_t(stage); }

/// The value of each step, where a `constant` gives its default.
inline std::vector<uint32_t> run_steps(std::span<const SizeStep> steps) {
    std::vector<uint32_t> values;
    for (const auto& [op, operands] : steps) {
        const auto [a, b, c] = operands;
        values.push_back(op == IntegerOp::literal    ? a
                         : op == IntegerOp::constant ? b
                                                     : evaluate(op, values[a], values[b], values[c]).value_or(0));
    }
    return values;
}

} // namespace verso::bundle
