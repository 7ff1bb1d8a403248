// A JSON value that knows where it stands in its file, so that each complaint can say so.
//
// Nearly every line of the importer can meet a bad file. They all throw `Exception`, and `load_gltf` alone catches it.
#pragma once

#include <verso/base/bytes.h>

#include "base/fail.h"

#include <glm/vec2.hpp>

#include <array>
#include <memory>
#include <optional>
#include <vector>

namespace verso::scene::gltf {

template <class... Arguments>
[[noreturn]] void refuse(ErrorCode code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Exception(fail(code, format, std::forward<Arguments>(arguments)...));
}

/// A value, or the place of one that is absent. Asking for the wrong type is refused. An absent value gives the
/// fallback, where there is one, and has no members and no items.
class Json {
public:
    explicit operator bool() const { return present_; }
    Json operator[](std::string_view key) const;
    Json extension(std::string_view name) const { return (*this)["extensions"][name]; }
    size_t length() const;
    std::vector<Json> items() const;

    double number(std::optional<double> fallback = {}) const;
    /// A whole number that is not negative.
    uint64_t whole(std::optional<uint64_t> fallback = {}) const;
    std::string_view text(std::optional<std::string_view> fallback = {}) const;
    bool flag() const;

    /// An index into a list of `count` things.
    uint32_t index(size_t count) const;
    std::optional<uint32_t> optional_index(size_t count) const {
        return present_ ? std::optional(index(count)) : std::nullopt;
    }
    /// The position of this text among `names`.
    size_t choice(std::initializer_list<std::string_view> names, std::optional<std::string_view> fallback = {}) const;

    std::vector<double> numbers(std::optional<size_t> length = {}) const;
    template <glm::length_t Length, class T>
    glm::vec<Length, T> vector(glm::vec<Length, T> fallback) const {
        if (!present_) return fallback;
        const std::vector<double> values = numbers(Length);
        for (glm::length_t i = 0; i < Length; ++i) fallback[i] = T(values[i]);
        return fallback;
    }

    const std::string& path() const { return path_; }

    /// Refuses the file, with a sentence whose subject is this value.
    template <class... Arguments>
    [[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        refuse(ErrorCode::bad_file, "{} {}", path_.empty() ? "the JSON" : path_,
               fmt::format(format, std::forward<Arguments>(arguments)...));
    }

private:
    friend class JsonDocument;
    using Element = std::array<std::byte, 2 * sizeof(size_t)>; ///< simdjson's, whose header is slow to compile.

    explicit Json(std::string path) : path_(std::move(path)) {}
    Json(std::string path, Element element) : path_(std::move(path)), element_(element), present_(true) {}

    template <class T>
    T as(std::string_view expected) const;

    std::string path_;
    Element element_{};
    bool present_ = false;
};

/// Owns what its values refer to.
class JsonDocument {
public:
    explicit JsonDocument(Bytes text);
    JsonDocument(const JsonDocument&) = delete;
    JsonDocument& operator=(const JsonDocument&) = delete;
    ~JsonDocument();

    const Json& root() const { return root_; }

private:
    struct Parser;
    std::unique_ptr<Parser> parser_;
    Json root_{""};
};

} // namespace verso::scene::gltf
