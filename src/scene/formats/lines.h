// Text as lines of words. Nothing is copied or counted on the way: a message works out its line's number when it is
// made.
#pragma once

#include "scene/files/flaws.h"

#include <charconv>
#include <cstring>

namespace verso::scene {

inline bool is_blank(char letter) { return uint8_t(letter) <= ' '; }

/// A whole file of text, with any system's line ends.
class Text {
public:
    /// Replaces the end of a line that goes on in the next. It reads as a blank, but still counts in line numbers.
    static constexpr char joint = '\v';

    explicit Text(std::string_view all);

    std::string_view all() const { return all_; }
    char line_end() const { return line_end_; }
    /// As in "line 7", for the line that holds a letter.
    std::string place_of(const char* letter) const;
    /// Cuts a part into whole lines for threads to read. Where it cuts depends on the text alone.
    std::vector<std::string_view> cut(std::string_view part) const;

private:
    std::string_view all_;
    char line_end_ = '\n';
};

/// Walks through a part of a text.
class Lines {
public:
    Lines(const Text& text, std::string_view part)
        : text_(text), at_(part.data()), line_end_(at_), next_(at_), end_(at_ + part.size()) {}

    /// Goes to the next line that is not blank, if there is one.
    bool next() {
        while (next_ != end_) {
            at_ = next_;
            const void* found = std::memchr(at_, text_.line_end(), size_t(end_ - at_));
            line_end_ = found != nullptr ? static_cast<const char*>(found) : end_;
            next_ = found != nullptr ? line_end_ + 1 : end_;
            if (has_word()) return true;
        }
        return false;
    }
    /// The lines after this one.
    std::string_view following() const { return {next_, end_}; }

    /// Whether the line has another word. It skips to that.
    bool has_word() {
        while (at_ != line_end_ && is_blank(*at_)) ++at_;
        return at_ != line_end_;
    }
    /// Whether the line has another word before any comment.
    bool has_value() { return has_word() && *at_ != '#'; }
    /// Empty at the line's end.
    std::string_view word() {
        has_word();
        const char* start = at_;
        while (at_ != line_end_ && !is_blank(*at_)) ++at_;
        return {start, at_};
    }
    /// What is left of the line, without the blanks around it.
    std::string_view rest();
    /// The line's next few letters, which are not taken.
    std::string_view peek(size_t most) const { return std::string_view(at_, line_end_).substr(0, most); }

    double number() {
        has_word();
        double value = 0;
        const auto [stop, error] = std::from_chars(at_, line_end_, value);
        if (error != std::errc() || (stop != line_end_ && !is_blank(*stop))) [[unlikely]]
            return unusual_number();
        at_ = stop;
        return value;
    }
    /// Takes the integer that begins right here, if one does.
    bool take(int64_t& value) {
        const auto [stop, error] = std::from_chars(at_ + (at_ != line_end_ && *at_ == '+' ? 1 : 0), line_end_, value);
        if (error == std::errc()) at_ = stop;
        return error == std::errc();
    }
    bool take(char letter) {
        const bool is_next = at_ != line_end_ && *at_ == letter;
        if (is_next) ++at_;
        return is_next;
    }
    bool is_between_words() const { return at_ == line_end_ || is_blank(*at_); }

    const char* position() const { return at_; }
    void go_back_to(const char* position) { at_ = position; }
    std::string place() const { return text_.place_of(at_); }

    /// Refuses the file, with a sentence whose subject is this line.
    template <class... Arguments>
    [[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        refuse(ErrorCode::bad_file, "{} {}", place(), fmt::format(format, std::forward<Arguments>(arguments)...));
    }

private:
    double unusual_number();

    const Text& text_;
    const char *at_, *line_end_, *next_, *end_;
};

/// Also reads a leading plus, a decimal comma, Microsoft's 1.#QNAN, and numbers past a double's range.
std::optional<double> parse_number(std::string_view word);

/// Whether a word is the keyword, ignoring case.
inline bool spells(std::string_view word, std::string_view keyword) {
    if (word.size() != keyword.size()) return false;
    for (size_t index = 0; index < word.size(); ++index)
        if ((word[index] | ' ') != (keyword[index] | ' ')) return false;
    return true;
}

} // namespace verso::scene
