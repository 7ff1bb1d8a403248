#include "raster/print_format.h"

#include <fmt/printf.h>

#include <bit>
#include <cmath>

namespace verso::raster {
namespace {

struct Conversion {
    std::string spec; ///< For one number, as C has it.
    size_t components = 1;
    size_t length = 0; ///< In the format.
};

/// `text` starts with a percent sign.
std::optional<Conversion> conversion_at(std::string_view text) {
    size_t at = 1;
    const auto skip = [&](std::string_view letters, size_t most) {
        const size_t start = at;
        while (at - start < most && at < text.size() && letters.find(text[at]) != std::string_view::npos) ++at;
        return at != start;
    };
    constexpr std::string_view digits = "0123456789";
    skip("-+ #0", 5), skip(digits, 2);
    if (skip(".", 1)) skip(digits, 2);
    Conversion conversion{std::string(text.substr(0, at))};
    if (skip("v", 1)) {
        if (!skip("234", 1)) return std::nullopt;
        conversion.components = size_t(text[at - 1] - '0');
    }
    if (!skip("diuoxXaAeEfFgG", 1)) return std::nullopt;
    conversion.spec += text[at - 1];
    conversion.length = at;
    return conversion;
}

std::string format_number(const std::string& spec, ScalarType type, uint32_t bits) {
    const bool is_float = type == ScalarType::floating;
    const double value = is_float                             ? double(std::bit_cast<float>(bits))
                         : type == ScalarType::signed_integer ? double(int32_t(bits))
                                                              : bits;
    if (std::isnan(value)) return "nan"; // Its sign depends on the processor.
    const char letter = spec.back();
    if (std::string_view("diuoxX").find(letter) == std::string_view::npos) return fmt::sprintf(spec, value);
    if (is_float) return fmt::format("{}", float(value));
    return letter == 'd' || letter == 'i' ? fmt::sprintf(spec, int32_t(bits)) : fmt::sprintf(spec, bits);
}

} // namespace

std::string format_print(const bundle::Print& print, std::span<const uint32_t> scalars) {
    const size_t count = std::min(scalars.size(), print.scalars.size());
    std::string text;
    size_t next = 0;
    for (std::string_view rest = print.format; !rest.empty();) {
        const std::optional<Conversion> conversion = rest[0] == '%' ? conversion_at(rest) : std::nullopt;
        if (!conversion || conversion->components > count - next) {
            text += rest[0];
            rest.remove_prefix(rest.starts_with("%%") ? 2 : 1);
            continue;
        }
        for (size_t component = 0; component < conversion->components; ++component, ++next)
            text.append(component == 0 ? "" : ", ")
                .append(format_number(conversion->spec, print.scalars[next], scalars[next]));
        rest.remove_prefix(conversion->length);
    }
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

} // namespace verso::raster
