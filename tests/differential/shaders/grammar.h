// The GLSL that random shaders are made of. Whatever they compute has one right answer on every device:
//  - Floats in variables are multiples of 1/4 within 8 of zero, and `tame` brings each product back to that. So
//    arithmetic is exact however it is ordered or fused, and may steer control flow.
//  - Functions that are not exact only feed `note`, which sums their results beside the error that they are allowed.
//  - Nothing that GLSL leaves undefined can come up: indices, shifts and divisors are forced into range.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace verso::test {

/// What must hold where a rule is used.
enum Needs : uint8_t {
    anywhere = 0,
    in_loop = 1 << 0,
    in_main = 1 << 1,
    in_helper = 1 << 2,
    in_fragment = 1 << 3,
    in_compute = 1 << 4,
    may_stop = 1 << 5, ///< No barrier or derivative is yet to come.
};

// A rule's text is GLSL with these in it:
//   $f $i $u $b  a float, int, uint or bool expression as wide as the rule, or as a digit after it says
//   $m           a square matrix, likewise
//   $s           statements; $l those of a loop's body; $t those that every invocation reaches together
//   $F $I $U $B $M  the type's name
//   $R $W        a swizzle to read, or to write
//   $K $T        the counter of a loop at this depth, in $s and in $t
//   #6           a digit below 6
struct Rule {
    std::string_view text;
    std::string_view widths = "1234";
    uint8_t needs = anywhere;
};

/// The rules for `symbol`, one of "fiubmst". Leaves have no expression or statement in them.
std::span<const Rule> leaves_for(char symbol);
std::span<const Rule> rules_for(char symbol);

} // namespace verso::test
