#include "scene/gltf/json.h"

#include "scene/names.h"

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace verso::scene::gltf {

namespace dom = simdjson::dom;

namespace {

/// simdjson does not say where a text goes wrong, so a slower parser reads it again.
std::optional<std::string> syntax_error(std::string_view text) {
    try {
        std::ignore = nlohmann::json::parse(text, [](const auto&...) { return false; }); // Keeps none of it.
        return std::nullopt;
    } catch (const nlohmann::json::exception& error) {
        const std::string_view message = error.what(); // "[its code] where and what; the text that was last read"
        const size_t start = message.find("] ") + 2;
        constexpr size_t longest = 200;
        return std::string(message.substr(start, std::min(message.find("; last read") - start, longest)));
    }
}

} // namespace

struct JsonDocument::Parser : dom::parser {};

JsonDocument::JsonDocument(Bytes text) : parser_(std::make_unique<Parser>()) {
    std::string_view view(reinterpret_cast<const char*>(text.data()), text.size());
    if (view.starts_with("\xEF\xBB\xBF")) view.remove_prefix(3);
    view = view.substr(0, view.find_last_not_of('\0') + 1); // Some writers pad a GLB's JSON with zeros.

    dom::element root;
    const simdjson::error_code error = parser_->parse(view.data(), view.size()).get(root);
    if (error == simdjson::UTF8_ERROR)
        refuse(ErrorCode::bad_file, "it is neither a GLB file nor JSON in UTF-8; if it is text, save it as UTF-8");
    if (error == simdjson::DEPTH_ERROR)
        refuse(ErrorCode::limit_exceeded, "its JSON nests deeper than the limit of {} levels", parser_->max_depth());
    if (error)
        refuse(ErrorCode::bad_file, "it is neither a GLB file nor valid JSON: {}",
               syntax_error(view).value_or(simdjson::error_message(error)));
    root_ = Json("", std::bit_cast<Json::Element>(root));
}

JsonDocument::~JsonDocument() = default;

template <class T>
T Json::as(std::string_view expected) const {
    if (!present_) reject("is missing");
    T value{};
    if (std::bit_cast<dom::element>(element_).get(value)) reject("must be {}", expected);
    return value;
}

Json Json::operator[](std::string_view key) const {
    std::string path = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
    if (!present_) return Json(std::move(path));
    constexpr size_t most_members = 1024; // Each look-up walks them.
    const auto object = as<dom::object>("an object");
    if (object.size() > most_members)
        refuse(ErrorCode::limit_exceeded, "the object around {} has more than the limit of {} members", path,
               most_members);
    dom::element member;
    if (object[key].get(member) || member.is_null()) return Json(std::move(path));
    return {std::move(path), std::bit_cast<Element>(member)};
}

size_t Json::length() const {
    constexpr size_t most_items = 4'000'000;
    const size_t count = present_ ? as<dom::array>("a list").size() : 0;
    if (count > most_items)
        refuse(ErrorCode::limit_exceeded, "{} is longer than the limit of {} items", path_, most_items);
    return count;
}

std::vector<Json> Json::items() const {
    std::vector<Json> list;
    if (!present_) return list;
    list.reserve(length());
    for (const dom::element item : as<dom::array>("a list"))
        list.push_back({fmt::format("{}[{}]", path_, list.size()), std::bit_cast<Element>(item)});
    return list;
}

double Json::number(std::optional<double> fallback) const {
    if (!present_ && fallback) return *fallback;
    // Exporters write the largest double for "without end", and most numbers become floats.
    constexpr double largest = std::numeric_limits<float>::max();
    return std::clamp(as<double>("a number"), -largest, largest);
}

uint64_t Json::whole(std::optional<uint64_t> fallback) const {
    if (!present_ && fallback) return *fallback;
    const double value = number();
    if (value < 0 || value > 0x1p53 || value != std::floor(value))
        reject("is {}, and must be a whole number from 0 up", value);
    return uint64_t(value);
}

std::string_view Json::text(std::optional<std::string_view> fallback) const {
    return !present_ && fallback ? *fallback : as<std::string_view>("text");
}

bool Json::flag() const { return present_ && as<bool>("true or false"); }

uint32_t Json::index(size_t count) const {
    const uint64_t value = whole();
    if (value >= count) reject("is {}, but the list that it refers to has {} items", value, count);
    return uint32_t(value);
}

size_t Json::choice(std::initializer_list<std::string_view> names, std::optional<std::string_view> fallback) const {
    const auto* found = std::ranges::find(names, text(fallback));
    if (found != names.end()) return found - names.begin();
    std::string choices;
    for (std::string_view name : names) choices += fmt::format("{}{}", choices.empty() ? "" : ", ", name);
    reject("is {}, and must be one of {}", quote(text()), choices);
}

std::vector<double> Json::numbers(std::optional<size_t> length) const {
    std::vector<double> values;
    for (const Json& item : items()) values.push_back(item.number());
    if (length && values.size() != *length) reject("has {} numbers, and must have {}", values.size(), *length);
    return values;
}

} // namespace verso::scene::gltf
