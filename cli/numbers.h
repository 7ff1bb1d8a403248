// Reading the numbers of a flag's value.
#pragma once

#include <glm/vec3.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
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

inline bool parse_point(std::string_view text, std::optional<glm::dvec3>& point) {
    std::array<double, 3> values{};
    if (!parse_list(text, ",", values)) return false;
    point = {values[0], values[1], values[2]};
    return true;
}

/// From #rrggbb, to sRGB from 0 to 1.
inline bool parse_color(std::string_view text, glm::vec3& color) {
    if (text.starts_with('#')) text.remove_prefix(1);
    uint32_t rgb = 0;
    if (text.size() != 6 || std::from_chars(text.begin(), text.end(), rgb, 16).ptr != text.end()) return false;
    color = glm::vec3(rgb >> 16, rgb >> 8 & 255, rgb & 255) / 255.0f;
    return true;
}

} // namespace verso::cli
