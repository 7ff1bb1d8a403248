// Finds the loops that count from one constant to another. Written out, their iterations share what they have in
// common, as the taps of a blur share their rows and columns, and all that depends on the counter folds.
#pragma once

#include "jit/translate/values.h"

#include <functional>

namespace verso::jit {

/// How often the loop passes its one test, if that is known and at most `most`. `first_value` gives what one of its
/// phis starts as.
std::optional<size_t> count_iterations(const spirv::Statement& loop, size_t most, Values& values,
                                       const std::function<Value(spirv::Id phi)>& first_value);

} // namespace verso::jit
