#include "scene/files/flaws.h"

#include <algorithm>

namespace verso::scene {

void Warnings::add(std::string_view kind, std::string line) {
    constexpr size_t most_of_a_kind = 8;
    size_t& count = counts_[kind];
    if (count > most_of_a_kind || std::ranges::find(lines_, line) != lines_.end()) return;
    lines_.push_back(++count <= most_of_a_kind ? std::move(line) : line + " (any more like this are not listed)");
}

void Warnings::leave_out(std::string_view part, const Error& flaw) {
    add("left out", fmt::format("{} is left out: {}", part, flaw.message));
}

} // namespace verso::scene
