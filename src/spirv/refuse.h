#pragma once

#include "base/fail.h"

namespace verso::spirv {

/// Gives up on a shader. The reader and each of its clients catch this at their entry, and return it as an Error.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Exception(format_error(ErrorCode::bad_shader, format, fmt::make_format_args(arguments...)));
}

} // namespace verso::spirv
