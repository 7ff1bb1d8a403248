// Reading the numbers of a flag's value.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

namespace verso::cli {

/// Exactly `Count` finite numbers, with one of `separators` between each two.
template <class T, size_t Count>
bool parse_list(std::string_view text, std::string_view separators, std::array<T, Count>& values) {
    for (size_t index = 0; index < Count; ++index) {
        const size_t end = index + 1 < Count ? text.find_first_of(separators) : text.size();
        if (end == std::string_view::npos) return false;
        std::string_view item = text.substr(0, end);
        item.remove_prefix(std::min(item.find_first_not_of(" +"), item.size()));
        const auto [stop, error] = std::from_chars(item.begin(), item.end(), values[index]);
        if (error != std::errc() || stop != item.end() || !std::isfinite(double(values[index]))) return false;
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return true;
}

template <class T>
bool parse_within(std::string_view text, T& value, std::type_identity_t<T> least, std::type_identity_t<T> most) {
    std::array<T, 1> values{};
    if (!parse_list(text, "", values)) return false;
    value = values[0];
    return value >= least && value <= most;
}

} // namespace verso::cli
