#include "scene/names.h"

#include "base/fail.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace verso::scene {

std::string quote(std::string_view text) {
    constexpr size_t longest = 200;
    return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

Result<uint32_t> find_by_name(std::span<const std::string_view> names, std::string_view wanted, std::string_view kind) {
    if (const auto named = std::ranges::find(names, wanted); named != names.end())
        return uint32_t(named - names.begin());
    uint32_t index = 0;
    const auto [end, error] = std::from_chars(wanted.begin(), wanted.end(), index);
    if (error == std::errc() && end == wanted.end() && index < names.size()) return index;

    constexpr size_t most_listed = 20;
    std::string choices = names.empty() ? "none" : "";
    for (size_t listed = 0; listed < std::min(names.size(), most_listed); ++listed)
        choices += fmt::format("{}{}{}", listed != 0 ? ", " : "", listed,
                               names[listed].empty() ? "" : " " + quote(names[listed]));
    return fail(ErrorCode::invalid_argument, "there is no {} {}; the model has {}{}", kind, quote(wanted), choices,
                names.size() > most_listed ? " and more" : "");
}

std::optional<uint32_t> find_variant(const Model& model, std::string_view wanted) {
    if (wanted.empty()) return std::nullopt;
    const std::vector<std::string_view> names(model.variants.begin(), model.variants.end());
    return find_by_name(names, wanted, "variant").value();
}

} // namespace verso::scene
