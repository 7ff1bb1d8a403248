#pragma once

#include "base/fail.h"

#include <cerrno>
#include <system_error>

namespace verso {

/// For the system call that has just failed.
inline Error failure_to(std::string_view verb, const std::string& path) {
    return fail(ErrorCode::io_error, "{}: cannot {} it: {}", path, verb, std::generic_category().message(errno));
}

} // namespace verso
