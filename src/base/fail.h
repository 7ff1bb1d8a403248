// Making errors and passing them up.
#pragma once

#include <verso/base/result.h>

#include <fmt/core.h>

namespace verso {

[[gnu::cold]] Error format_error(ErrorCode code, fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
Error fail(ErrorCode code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return format_error(code, format, fmt::make_format_args(arguments...));
}

} // namespace verso

/// Returns the Result's error from the enclosing function, if it has one.
#define VERSO_TRY(...)                                                                                                 \
    do {                                                                                                               \
        if (auto tried = (__VA_ARGS__); !tried) [[unlikely]]                                                           \
            return std::move(tried.error());                                                                           \
    } while (false)

/// As VERSO_TRY, and otherwise assigns the value: `VERSO_TRY_ASSIGN(Buffer buffer, device.create_buffer(desc));`
#define VERSO_TRY_ASSIGN(target, ...) VERSO_TRY_ASSIGN_VIA(VERSO_PASTE(tried_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define VERSO_TRY_ASSIGN_VIA(result, target, ...)                                                                      \
    auto result = (__VA_ARGS__);                                                                                       \
    if (!result) [[unlikely]]                                                                                          \
        return std::move(result.error());                                                                              \
    target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define VERSO_PASTE(a, b) VERSO_PASTE_EXPANDED(a, b)
#define VERSO_PASTE_EXPANDED(a, b) a##b
