// A JSON value that knows where it stands in its file, so that each complaint can say so.
#pragma once

#include "scene/files/flaws.h"

#include <glm/vec2.hpp>

#include <array>
#include <limits>
#include <memory>
#include <span>

namespace verso::scene::gltf {

/// A value, or the place of one that is absent or null. An absent value gives the fallback, where there is one, and has
/// no members and no items. The wrong type is refused, unless it plainly spells the right one, as "1" does.
class Json {
public:
    static constexpr double endless = std::numeric_limits<float>::max();

    explicit operator bool() const { return present_; }
    Json operator[](std::string_view key) const;
    /// A member that holds an index. Many writers put -1 for none, which is absent too.
    Json reference(std::string_view key) const;
    Json extension(std::string_view name) const { return (*this)["extensions"][name]; }
    size_t length() const;
    std::vector<Json> items() const;

    /// From `-endless` to `endless`, since most numbers become floats.
    double number(std::optional<double> fallback = {}) const;
    /// One outside the range is taken as its nearer end.
    double number_within(double least, double most, double fallback) const;
    /// A whole number that is not negative.
    uint64_t whole(std::optional<uint64_t> fallback = {}) const;
    std::string_view text(std::optional<std::string_view> fallback = {}) const;
    bool flag() const;
    /// The member "name", or nothing if that is not text. It is never refused.
    std::string name() const;

    /// An index into a list of `count` things.
    uint32_t index(size_t count) const;
    std::optional<uint32_t> optional_index(size_t count) const {
        return present_ ? std::optional(index(count)) : std::nullopt;
    }
    /// The position of this text among `names`, in any case.
    size_t choice(std::initializer_list<std::string_view> names, std::optional<std::string_view> fallback = {}) const;

    /// Overwrites `values` with this list, which is as long or else empty. An item that is not finite changes nothing.
    void read_numbers(std::span<double> values) const;
    template <glm::length_t Length, class T>
    glm::vec<Length, T> vector(glm::vec<Length, T> fallback) const {
        glm::vec<Length, double> values = fallback;
        read_numbers({&values.x, Length});
        return values;
    }

    const std::string& path() const { return path_; }

    /// Refuses the file, with a sentence whose subject is this value.
    template <class... Arguments>
    [[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        refuse(ErrorCode::bad_file, "{} {}", path_.empty() ? "the JSON" : path_,
               fmt::format(format, std::forward<Arguments>(arguments)...));
    }
    /// The same for a warning, which goes on to say how the value is taken.
    template <class... Arguments>
    void warn(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        const fmt::string_view kind = format;
        warnings_->add({kind.data(), kind.size()},
                       path_ + " " + fmt::format(format, std::forward<Arguments>(arguments)...));
    }

private:
    friend class JsonDocument;
    using Element = std::array<std::byte, 2 * sizeof(size_t)>; ///< simdjson's, whose header is slow to compile.

    Json(Warnings& warnings, std::string path) : warnings_(&warnings), path_(std::move(path)) {}
    void hold(Element element);

    template <class T>
    std::optional<T> get() const;
    template <class T>
    T as(std::string_view expected) const;

    Warnings* warnings_;
    std::string path_;
    Element element_{};
    bool present_ = false;
};

/// Owns what its values refer to.
class JsonDocument {
public:
    JsonDocument(std::string_view text, Warnings& warnings);
    JsonDocument(const JsonDocument&) = delete;
    JsonDocument& operator=(const JsonDocument&) = delete;
    ~JsonDocument();

    const Json& root() const { return root_; }

private:
    struct Parser;
    std::unique_ptr<Parser> parser_;
    Json root_;
};

} // namespace verso::scene::gltf
