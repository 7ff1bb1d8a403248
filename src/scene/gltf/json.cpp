#include "scene/gltf/json.h"

#include "scene/files/text.h"
#include "scene/gltf/json_repair.h"
#include "scene/names.h"

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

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

JsonDocument::JsonDocument(std::string_view text, Warnings& warnings)
    : parser_(std::make_unique<Parser>()), root_(warnings, "") {
    dom::element root;
    simdjson::error_code error = parser_->parse(text.data(), text.size()).get(root);
    std::string repaired;
    if (error && error != simdjson::DEPTH_ERROR) {
        repaired = repair_json(text, warnings);
        error = parser_->parse(repaired).get(root);
    }
    if (error == simdjson::DEPTH_ERROR)
        refuse(ErrorCode::limit_exceeded, "its JSON nests deeper than the limit of {} levels", parser_->max_depth());
    if (error)
        refuse(ErrorCode::bad_file, "it is not valid JSON: {}",
               syntax_error(repaired).value_or(simdjson::error_message(error)));
    root_.hold(std::bit_cast<Json::Element>(root));
}

JsonDocument::~JsonDocument() = default;

void Json::hold(Element element) {
    element_ = element;
    present_ = !std::bit_cast<dom::element>(element).is_null();
}

template <class T>
std::optional<T> Json::get() const {
    T value{};
    if (!present_ || std::bit_cast<dom::element>(element_).get(value)) return std::nullopt;
    return value;
}

template <class T>
T Json::as(std::string_view expected) const {
    if (const std::optional<T> value = get<T>()) return *value;
    if (!present_) reject("is missing");
    reject("must be {}", expected);
}

Json Json::operator[](std::string_view key) const {
    Json member(*warnings_, {});
    member.path_.reserve(path_.size() + 1 + key.size());
    member.path_.append(path_).append(path_.empty() ? "" : ".").append(key);
    // Languages with one kind of table write an empty object as [], and an empty list as {}.
    if (const auto list = get<dom::array>(); !present_ || (list && list->size() == 0)) return member;

    constexpr size_t most_members = 1024; // Each look-up walks them.
    const auto object = as<dom::object>("an object");
    if (object.size() > most_members)
        refuse(ErrorCode::limit_exceeded, "the object around {} has more than the limit of {} members", member.path_,
               most_members);
    if (dom::element found; !object[key].get(found)) member.hold(std::bit_cast<Element>(found));
    return member;
}

Json Json::reference(std::string_view key) const {
    Json member = (*this)[key];
    if (member.get<double>() == -1.0) {
        member.warn("is -1, which is taken as none");
        member.present_ = false;
    }
    return member;
}

size_t Json::length() const {
    if (const auto object = get<dom::object>(); !present_ || (object && object->size() == 0)) return 0;
    constexpr size_t most_items = 4'000'000;
    const size_t count = as<dom::array>("a list").size();
    if (count > most_items)
        refuse(ErrorCode::limit_exceeded, "{} is longer than the limit of {} items", path_, most_items);
    return count;
}

std::vector<Json> Json::items() const {
    std::vector<Json> list;
    if (length() == 0) return list;
    list.reserve(length());
    for (const dom::element item : as<dom::array>("a list")) {
        list.push_back({*warnings_, path_ + '[' + std::to_string(list.size()) + ']'});
        list.back().hold(std::bit_cast<Element>(item));
    }
    return list;
}

double Json::number(std::optional<double> fallback) const {
    if (!present_ && fallback) return *fallback;
    double value = 0;
    if (const std::optional<std::string_view> digits = get<std::string_view>()) {
        const auto [end, error] = std::from_chars(digits->begin(), digits->end(), value);
        if (error != std::errc() || end != digits->end() || (std::isnan(value) && !fallback))
            reject("is {}, and must be a number", quote(*digits));
        if (std::isnan(value)) value = *fallback;
        warn("is text, and is taken as the number {}", value);
    } else {
        value = as<double>("a number");
    }
    return std::clamp(value, -endless, endless);
}

double Json::number_within(double least, double most, double fallback) const {
    const double value = number(fallback), nearest = std::clamp(value, least, most);
    constexpr double rounding = 1e-4;
    if (std::abs(value - nearest) > rounding) warn("is {}, which is out of range, and is taken as {}", value, nearest);
    return nearest;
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

bool Json::flag() const {
    const std::optional<double> number = get<double>();
    const std::string word = ascii_lower(get<std::string_view>().value_or(""));
    const bool yes = number == 1.0 || word == "true", no = number == 0.0 || word == "false";
    if (!yes && !no) return present_ && as<bool>("true or false");
    warn("is a number or text, and is taken as {}", yes);
    return yes;
}

std::string Json::name() const {
    std::string_view name;
    if (!present_ || std::bit_cast<dom::element>(element_)["name"].get(name)) return {};
    return std::string(name);
}

uint32_t Json::index(size_t count) const {
    const uint64_t value = whole();
    if (value >= count) reject("is {}, but the list that it refers to has {} items", value, count);
    return uint32_t(value);
}

size_t Json::choice(std::initializer_list<std::string_view> names, std::optional<std::string_view> fallback) const {
    const std::string_view given = text(fallback);
    if (const auto* found = std::ranges::find(names, given); found != names.end()) return found - names.begin();
    if (const auto* found = std::ranges::find(names, ascii_lower(given), ascii_lower); found != names.end()) {
        warn("is {}, which is taken as {}", quote(given), *found);
        return found - names.begin();
    }
    std::string choices;
    for (std::string_view name : names) choices += fmt::format("{}{}", choices.empty() ? "" : ", ", name);
    reject("is {}, and must be one of {}", quote(given), choices);
}

void Json::read_numbers(std::span<double> values) const {
    const std::vector<Json> list = items();
    if (!list.empty() && list.size() != values.size())
        reject("has {} numbers, and must have {}", list.size(), values.size());
    for (size_t index = 0; index < list.size(); ++index) {
        // JavaScript writes null for NaN and for infinity.
        if (const double value = list[index].number(endless); std::abs(value) < endless)
            values[index] = value;
        else
            list[index].warn("is not a finite number, and is taken as {}", values[index]);
    }
}

} // namespace verso::scene::gltf
