#include "scene/formats/lines.h"

#include "scene/names.h"

#include <algorithm>
#include <cmath>

namespace verso::scene {

Text::Text(std::string_view all) : all_(all) {
    if (all_.starts_with("\xEF\xBB\xBF")) all_.remove_prefix(3);
    // A carriage return before a line feed is only a blank.
    const size_t first = all_.substr(0, 1 << 20).find_first_of("\r\n");
    if (first == std::string_view::npos || all_[first] == '\n') return;
    if (const size_t after = all_.find_first_not_of('\r', first);
        after == std::string_view::npos || all_[after] != '\n')
        line_end_ = '\r';
}

std::string Text::place_of(const char* letter) const {
    const auto before = std::ranges::count_if(all_.substr(0, size_t(letter - all_.data())),
                                              [&](char each) { return each == line_end_ || each == joint; });
    return fmt::format("line {}", before + 1);
}

std::vector<std::string_view> Text::cut(std::string_view part) const {
    constexpr size_t piece_bytes = 512 << 10;
    std::vector<std::string_view> pieces;
    while (!part.empty()) {
        const size_t last = std::min(part.find(line_end_, piece_bytes), part.size() - 1);
        pieces.push_back(part.substr(0, last + 1));
        part.remove_prefix(last + 1);
    }
    return pieces;
}

std::string_view Lines::rest() {
    has_word();
    std::string_view left(at_, line_end_);
    while (!left.empty() && is_blank(left.back())) left.remove_suffix(1);
    at_ = line_end_;
    return left;
}

double Lines::unusual_number() {
    const std::string_view given = word();
    if (given.empty()) reject("has too few numbers");
    const std::optional<double> value = parse_number(given);
    if (!value) reject("has {} where a number should be", quote(given));
    return *value;
}

std::optional<double> parse_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    if (word.find(".#") != std::string_view::npos) return NAN;
    std::string plain(word);
    std::ranges::replace(plain, ',', '.');
    double value = 0;
    const auto [stop, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    if (error == std::errc::invalid_argument || stop != plain.data() + plain.size()) return std::nullopt;
    if (error == std::errc()) return value;
    return plain.find('-', 1) != std::string::npos ? 0 : INFINITY;
}

} // namespace verso::scene
