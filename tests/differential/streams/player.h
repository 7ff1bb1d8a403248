#pragma once

#include <verso/verso.h>

#include "script.h"

namespace verso::streams {

/// What a script did on one device.
struct Performance {
    enum class Kind : uint8_t { colors, depths, exact };
    struct Answer {
        std::string question;
        Kind kind;
        std::vector<std::byte> bytes;
    };

    std::string calls; ///< A line each.
    std::vector<Answer> answers;
};

/// Makes the script's calls, and then reads every resource.
Performance play(Device& device, const Script& script);

/// The first answer that differs by more than rounding, or nothing.
std::string difference(const Performance& actual, const Performance& expected);

} // namespace verso::streams
