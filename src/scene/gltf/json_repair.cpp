#include "scene/gltf/json_repair.h"

#include "scene/files/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace verso::scene::gltf {
namespace {

constexpr std::string_view blanks = " \t\r\n";

/// The number of the escape \uXXXX that starts `text`, if one does.
std::optional<uint32_t> escaped_unit(std::string_view text) {
    uint32_t unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u") ||
        std::from_chars(&text[2], text.data() + 6, unit, 16).ptr != text.data() + 6)
        return std::nullopt;
    return unit;
}

/// As printf, Python, JavaScript or old Visual C++ (1.#INF, -1.#IND) would spell it.
std::optional<double> parse_number(std::string_view word) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    const std::string_view rest(end, word.end());
    if (error == std::errc::invalid_argument) return std::nullopt;
    if (rest.starts_with("#INF")) return value * infinity;
    if (rest.starts_with("#IND") || rest.starts_with("#QNAN")) return std::numeric_limits<double>::quiet_NaN();
    if (!rest.empty()) return std::nullopt;
    if (error != std::errc::result_out_of_range) return value;
    return word.find('-', 1) != std::string_view::npos ? 0 : word[0] == '-' ? -infinity : infinity;
}

class Repairer {
public:
    Repairer(std::string_view text, Warnings& warnings) : rest_(text), warnings_(warnings) {}

    std::string run() {
        while (!rest_.empty()) {
            if (rest_[0] == '"')
                string();
            else if (rest_.starts_with("//") || rest_.starts_with("/*"))
                comment();
            else if (const size_t length = rest_.find_first_of("\"/{}[]:, \t\r\n"); length != 0)
                word(take(length));
            else
                punctuation(take(1)[0]);
        }
        return std::move(out_);
    }

private:
    std::string_view take(size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void warn(std::string_view kind) { warnings_.add(kind, fmt::format("line {} has {}", line_, kind)); }

    void punctuation(char mark) {
        if (mark == ']' || mark == '}') {
            if (const size_t last = out_.find_last_not_of(blanks); last != std::string::npos && out_[last] == ',') {
                warn("a comma with nothing after it, which is ignored");
                out_[last] = ' ';
            }
        }
        line_ += mark == '\n';
        out_ += mark;
    }

    void comment() {
        warn("a comment, which is ignored");
        const size_t end = rest_[1] == '/' ? rest_.find('\n') : std::min(rest_.find("*/", 2), rest_.size()) + 2;
        for (const char letter : take(end)) punctuation(letter == '\n' ? letter : ' ');
    }

    void word(std::string_view spelling) {
        const std::optional<double> value = parse_number(spelling);
        if (!value) {
            out_ += spelling;
        } else if (std::isnan(*value)) {
            warn("NaN, which is taken as no value");
            out_ += "null";
        } else if (std::isinf(*value)) {
            warn("an infinite number");
            out_ += *value < 0 ? "-1e308" : "1e308";
        } else {
            // The shortest spelling of a double has an exponent before it outgrows 64 bits.
            const std::string shortest = fmt::format("{}", *value);
            out_ += fmt::format("{:<{}}", shortest, spelling.size());
        }
    }

    void string() {
        std::string content(take(1));
        while (!rest_.empty() && rest_[0] != '"' && rest_[0] != '\n') {
            if (rest_[0] == '\\') {
                content += escape();
            } else if (uint8_t(rest_[0]) < ' ') {
                warn("a control character in a string, which is kept");
                content += fmt::format("\\u{:04x}", int(take(1)[0]));
            } else {
                content += take(1)[0];
            }
        }
        const std::string valid = to_utf8(content);
        if (valid != content) warn("text that is not UTF-8, which is taken as Latin-1");
        out_ += valid;
        if (rest_.starts_with('"')) out_ += take(1);
    }

    std::string_view escape() {
        const std::optional<uint32_t> unit = escaped_unit(rest_);
        if (!unit) {
            if (rest_.substr(1, 1).find_first_of("\"\\/bfnrt") == 0) return take(2);
            warn("a backslash that starts no escape, which is kept");
            take(1);
            return "\\\\";
        }
        constexpr uint32_t high_half = 0xd800 >> 10, low_half = 0xdc00 >> 10;
        if (*unit >> 10 == high_half && escaped_unit(rest_.substr(6)).value_or(0) >> 10 == low_half) return take(12);
        if (*unit >> 10 != high_half && *unit >> 10 != low_half) return take(6);
        warn("half of a character, which is replaced");
        take(6);
        return "\\ufffd";
    }

    std::string_view rest_;
    Warnings& warnings_;
    std::string out_;
    size_t line_ = 1;
};

} // namespace

std::string repair_json(std::string_view text, Warnings& warnings) { return Repairer(text, warnings).run(); }

} // namespace verso::scene::gltf
